//! Backups, the recovery key, and erasure from old copies.

use std::ops::Range;

use gaitbooth::station::rpc::RpcClient;
use gaitbooth::store::{StoreApi, list_dated_backups};

use crate::harness::{TestBooth, TestDirectory, expect_string, parse_record_id, wait_until};
use crate::store_corruption::damage_first_slot_in_both_files;

#[test]
fn recovery_key_alone_restores_on_new_machine() {
    let old_machine = TestDirectory::new();
    let new_machine = TestDirectory::new();
    let receipts = old_machine.simulate_visits("--visits 8");
    let recovery_key = old_machine
        .run_for_stdout("setup --pin 2580")
        .lines()
        .last()
        .unwrap()
        .to_lowercase();
    old_machine.run_for_stdout("records backup backups");
    new_machine.copy_path(old_machine.resolve_path("backups"), "stick");
    new_machine.assert_command_fails("records restore stick", "give its recovery key");
    new_machine.assert_command_fails(
        &format!("records restore stick --recovery-key {}", &recovery_key[1..]),
        "mistyped",
    );
    assert_eq!(
        new_machine.run_for_json(&format!("records restore stick --recovery-key {recovery_key}"))["added"],
        receipts.len()
    );
    for receipt in receipts {
        assert_eq!(
            new_machine.run_for_json(&format!("records show {receipt}")),
            old_machine.run_for_json(&format!("records show {receipt}"))
        );
    }
    assert_eq!(new_machine.run_for_json("records restore stick")["added"], 0);
}

#[test]
fn old_backup_or_export_does_not_restore_erased_record() {
    let directory = TestDirectory::new();
    let receipts = directory.simulate_visits("--visits 8");
    let first_backup = expect_string(&directory.run_for_json("records backup backups")["path"]);
    directory.copy_path(&first_backup, "forgotten");
    directory.run_for_stdout("records export out");
    directory.run_for_stdout(&format!("records erase {}", receipts[0]));
    for subcommand in ["restore forgotten", "import out"] {
        assert_eq!(directory.run_for_json(&format!("records {subcommand}"))["withdrawn"], 1);
    }
    // Without its metadata the export looks like a licensed data set. It must still not restore the record.
    for name in ["export.json", "withdrawn.csv", "booth"] {
        std::fs::rename(directory.resolve_path("out").join(name), directory.resolve_path(name)).unwrap();
    }
    assert_eq!(directory.run_for_json("records import out")["added"], 0);

    directory.run_for_stdout("records backup backups");
    directory.copy_path(&first_backup, "scrubbed");
    directory.run_for_stdout(&format!(
        "records restore scrubbed --data-dir new --recovery-key {}",
        directory.read_recovery_key()
    ));
    directory.assert_command_fails(
        &format!("records show {} --data-dir new", receipts[0]),
        "no record has this code",
    );
    assert_eq!(directory.count_records(), receipts.len() - 1);
}

#[test]
fn running_booth_backs_up_automatically_and_scrubs_on_erasure() {
    let directory = TestDirectory::new();
    let receipts = directory.simulate_visits("--visits 8");
    let backup_directory = directory.resolve_path("backups");
    std::fs::create_dir(&backup_directory).unwrap();
    let booth = TestBooth::start_in_directory(
        directory,
        |settings| settings.records.backup_dir = Some(backup_directory.clone()),
        |_| {},
    );
    wait_until("a backup is made", || {
        booth.directory.read_file("data/audit.log").contains("backup")
    });
    let recovery_key = booth.directory.read_recovery_key();
    assert_eq!(
        booth
            .directory
            .list_restorable_receipts("backups", &recovery_key, &receipts),
        receipts
    );
    // Erase through RPC, because `records erase` would scrub the backup itself.
    let mut client = RpcClient::connect(&booth.directory.resolve_path("data"))
        .unwrap()
        .unwrap();
    client.erase_record(parse_record_id(&receipts[0])).unwrap();
    wait_until("only the erased record is missing from the backup", || {
        booth
            .directory
            .list_restorable_receipts("backups", &recovery_key, &receipts)
            == receipts[1..]
    });
}

#[test]
fn newer_incomplete_backup_neither_hides_nor_prunes_older_records() {
    let directory = TestDirectory::new();
    let receipts = directory.simulate_visits("--visits 8");
    directory.run_for_stdout("records backup backups");
    // The disk is replaced, and the booth backs up before anyone restores.
    directory.create_directory("new");
    directory.copy_path("data/master.key", "new");
    directory.simulate_visits("--visits 0 --data-dir new");
    directory.run_for_stdout("records backup backups --data-dir new");
    directory.run_for_stdout("records prune backups --keep 1 --data-dir new");
    assert_eq!(
        directory.run_for_json("records restore backups --data-dir new")["added"],
        receipts.len()
    );
    directory.run_for_stdout("records backup backups --data-dir new");
    directory.run_for_stdout("records prune backups --keep 1 --data-dir new");
    assert_eq!(directory.resolve_path("backups").read_dir().unwrap().count(), 1);
}

#[test]
fn record_erased_with_damaged_key_is_not_restored() {
    let directory = TestDirectory::new();
    let receipts = directory.simulate_visits("--visits 8");
    directory.run_for_stdout("records backup backups");
    damage_first_slot_in_both_files(&directory);
    directory.run_for_stdout(&format!("records erase {}", receipts[0]));
    assert_eq!(directory.run_for_json("records restore backups")["added"], 0);
}

struct BackupCorruption {
    byte_range: Range<usize>,
    fill_value: u8,
    lost_count: usize,
}

#[test]
fn backup_damage_loses_only_affected_records() {
    let directory = TestDirectory::new();
    let donation_count = directory.simulate_visits("--visits 14").len();
    let setup_output = directory.run_for_stdout("setup --pin 2580");
    let backup = directory.run_for_json("records backup disk");
    let path = directory.resolve_path(backup["path"].as_str().unwrap()).join("sealed");
    let intact_bytes = std::fs::read(&path).unwrap();
    let second_record_offset = 4 + u32::from_le_bytes(intact_bytes[..4].try_into().unwrap()) as usize;
    let corruptions = [
        // A length prefix that is too large.
        BackupCorruption {
            byte_range: 3..4,
            fill_value: 1,
            lost_count: 0,
        },
        // A length prefix that is too small.
        BackupCorruption {
            byte_range: 1..2,
            fill_value: 0,
            lost_count: 1,
        },
        // A zeroed sector that spans two records.
        BackupCorruption {
            byte_range: second_record_offset - 256..second_record_offset + 256,
            fill_value: 0,
            lost_count: 2,
        },
    ];
    for (case_index, corruption) in corruptions.into_iter().enumerate() {
        let mut damaged_bytes = intact_bytes.clone();
        damaged_bytes[corruption.byte_range].fill(corruption.fill_value);
        std::fs::write(&path, damaged_bytes).unwrap();
        let restore_output = directory.run_command(&format!(
            "records restore disk --recovery-key {} --data-dir new{case_index}",
            setup_output.lines().last().unwrap()
        ));
        let restored_count: usize = directory
            .run_for_stdout(&format!("records count --data-dir new{case_index}"))
            .parse()
            .unwrap();
        assert_eq!(restored_count, donation_count - corruption.lost_count);
        assert_eq!(restore_output.status.success(), corruption.lost_count == 0);
    }
}

#[test]
fn erasure_scrubs_every_registered_directory_and_reports_unmounted_ones() {
    let directory = TestDirectory::new();
    let receipts = directory.simulate_visits("--visits 8");
    let recovery_key = directory.read_recovery_key();
    let restore_and_count = |backup_directory: &str, data_directory: &str| {
        directory.run_for_json(&format!(
            "records restore {backup_directory} --data-dir {data_directory} --recovery-key {recovery_key}"
        ))["added"]
            .clone()
    };
    directory.run_for_stdout("records backup archive");
    directory.run_for_stdout("records backup stick");
    directory.copy_path("data", "practice");
    directory.write_file("archive.toml", "[records]\nbackup_dir = 'archive'");
    let erase_output = directory.run_for_stdout(&format!(
        "records erase {} --data-dir practice --config archive.toml",
        receipts[1]
    ));
    assert!(erase_output.contains("is a copy of"), "{erase_output}");

    // An unplugged disk leaves its mount point behind.
    directory.rename_path("stick", "drawer");
    directory.create_directory("stick");
    let backups = &directory.run_for_json(&format!("records erase {}", receipts[0]))["backups"];
    assert!(
        backups["reached"].to_string().contains("/archive") && backups["unreached"].to_string().contains("/stick: ")
    );
    assert_eq!(restore_and_count("archive", "a"), receipts.len() - 1);
    assert_eq!(restore_and_count("drawer", "b"), receipts.len());

    // A restored store registers the backup directory, and keeps it after being moved. A drill does not register it.
    directory.run_for_stdout(&format!(
        "records restore archive --drill --data-dir drill --recovery-key {recovery_key}"
    ));
    directory.run_for_stdout(&format!(
        "records erase {} --data-dir drill --config archive.toml",
        receipts[1]
    ));
    directory.rename_path("a", "moved");
    directory.run_for_stdout(&format!("records erase {} --data-dir moved", receipts[2]));
    assert_eq!(restore_and_count("archive", "c"), receipts.len() - 2);
    assert!(
        directory
            .run_for_stdout("records scrub archive --data-dir drill")
            .contains("No backup in")
    );
    directory.remove_directory("archive");
    assert!(
        directory
            .run_for_stdout("records scrub --data-dir moved")
            .contains("is not there")
    );
    assert_eq!(
        directory.run_for_stdout("records scrub archive --forget --data-dir moved"),
        "The booth knows of no backups."
    );
    let backup = list_dated_backups(&directory.resolve_path("drawer"))
        .unwrap()
        .remove(0)
        .path;
    directory.assert_command_fails(
        &format!(
            "records count --data-dir drawer/{}",
            backup.file_name().unwrap().display()
        ),
        "this is a backup",
    );

    directory.rename_path("drawer", "stick");
    let booth = TestBooth::start_in_directory(directory, |_| {}, |_| {});
    wait_until("the booth scrubs the remounted backup directory", || {
        booth
            .directory
            .list_restorable_receipts("stick", &recovery_key, &receipts)
            == receipts[1..]
    });
}

/// Returns the number of records that a new machine restores from `backup_directory`.
fn count_restorable_records(directory: &TestDirectory, backup_directory: &str) -> usize {
    let new_machine = TestDirectory::new();
    let recovery_key = directory.read_recovery_key();
    new_machine.copy_path(directory.resolve_path(backup_directory), "stick");
    new_machine.run_for_stdout(&format!("records restore stick --recovery-key {recovery_key}"));
    new_machine.count_records()
}

#[test]
fn running_drill_does_not_modify_nightly_backups() {
    let directory = TestDirectory::new();
    let drill_machine = TestDirectory::new();
    let receipts = directory.simulate_visits("--visits 8");
    let recovery_key = directory.read_recovery_key();
    directory.run_for_stdout("records backup nightly");
    directory.run_for_stdout("records backup safe");
    directory.assert_command_fails("records restore safe --drill", "a drill needs a new directory");

    let nightly_directory = directory.resolve_path("nightly");
    drill_machine.write_file(
        "booth.toml",
        format!("[records]\nbackup_dir = '{}'", nightly_directory.display()),
    );
    drill_machine.copy_path(directory.resolve_path("safe"), "safe");
    drill_machine.run_for_stdout(&format!("records restore safe --drill --recovery-key {recovery_key}"));
    drill_machine.run_for_stdout(&format!("records erase {}", receipts[0]));
    let mut booth = TestBooth::start_in_directory(
        drill_machine,
        |settings| settings.records.backup_dir = Some(nightly_directory),
        |_| {},
    );
    booth.wait_for_status("this data directory is a copy");
    assert_eq!(count_restorable_records(&directory, "nightly"), receipts.len());
}

#[test]
fn erasure_scrubs_renamed_backups_and_reports_damaged_one() {
    let directory = TestDirectory::new();
    let receipts = directory.simulate_visits("--visits 8");
    let backup_paths =
        [0; 4].map(|_| directory.resolve_path(directory.run_for_json("records backup disk")["path"].as_str().unwrap()));
    std::fs::rename(&backup_paths[0], directory.resolve_path("disk/before-upgrade")).unwrap();
    directory.create_directory("disk/old");
    directory.copy_path(&backup_paths[1], "disk/old/copy");
    for name in ["keys", "keys.replica"] {
        std::fs::write(backup_paths[2].join(name), "rot").unwrap();
    }
    assert!(
        directory
            .run_for_stdout(&format!("records erase {}", receipts[0]))
            .contains("erasures cannot reach it; delete it")
    );
    assert_eq!(
        count_restorable_records(&directory, "disk/before-upgrade"),
        receipts.len() - 1
    );
    assert_eq!(count_restorable_records(&directory, "disk/old"), receipts.len() - 1);
    directory.create_directory("safe");
    directory.copy_path("disk/before-upgrade", "safe/last spring");
    assert_eq!(count_restorable_records(&directory, "safe"), receipts.len() - 1);
    assert_eq!(directory.run_for_json("records prune disk --keep 1")["pruned"], 1);
    assert_eq!(backup_paths.map(|backup| backup.exists()), [false, false, true, true]);
}

#[test]
fn restore_under_wrong_clock_expires_nothing_without_confirmation() {
    let directory = TestDirectory::new();
    let receipts = directory.simulate_visits("--visits 8");
    let recovery_key = directory.read_recovery_key();
    directory.run_for_stdout("records backup disk");
    directory.write_file("booth.toml", "[records]\nbackup_dir = 'disk'");
    let restore_at = |time, data_directory| {
        directory.run_at_time(
            time,
            &format!("records restore disk --recovery-key {recovery_key} --data-dir {data_directory}"),
        )
    };
    assert!(restore_at("+10 years", "new").contains(&format!("{} of these records have expired", receipts.len())));
    let run_ten_years_later =
        |subcommand: &str| directory.run_at_time("+10 years", &format!("records {subcommand} --data-dir new"));
    run_ten_years_later("backup disk");
    assert!(run_ten_years_later("scrub").contains("have expired, but are unknown here"));
    assert!(
        restore_at("+10 years", "new").contains("--date-is-right"),
        "the new store's own empty backup must not confirm the date"
    );
    assert!(restore_at("+30 days", "later").starts_with(&format!("Added {} records", receipts.len())));
    assert!(restore_at("+10 years", "new --date-is-right").starts_with("Added 0 records"));
    assert_eq!(count_restorable_records(&directory, "disk"), 0);
}
