//! A damaged store reports the damage, loses no other record, and leaves the booth usable without donations.

use std::process::{Command, Output};

use gaitbooth::io::clock::StationClock;
use gaitbooth::settings::Settings;
use gaitbooth::station::{Appearance, Station, StationConfig};
use gaitbooth::store::StoreKind;

use crate::harness::{TestDirectory, parse_json_lines, parse_receipts, wait_until};

const REHEARSE_ARGUMENTS: &str = "rehearse --visits 8 --json";
/// The size in bytes of a key file's header, and of each slot after it.
const KEY_BLOCK_SIZE: usize = 128;

fn create_store_with_backup() -> (TestDirectory, Vec<String>) {
    let directory = TestDirectory::new();
    let receipts = directory.simulate_visits("--visits 10");
    directory.run_for_stdout("records backup backups");
    (directory, receipts)
}

/// Asserts that a rehearsal measured at least five visits and logged `expected_message`. Returns its receipts.
#[track_caller]
fn assert_visits_measured(output: Output, expected_message: &str) -> Vec<String> {
    let stdout = String::from_utf8(output.stdout).unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(log.contains(expected_message), "{log}");
    let visits = parse_json_lines(&stdout);
    let measured_count = visits.iter().filter(|visit| visit["outcome"] == "measured").count();
    assert!(measured_count >= 5, "{stdout}");
    parse_receipts(&stdout)
}

pub fn damage_first_slot_in_both_files(directory: &TestDirectory) {
    for name in ["data/keys", "data/spare/keys"] {
        directory.modify_file(name, |bytes| bytes[KEY_BLOCK_SIZE + 70] ^= 0xff);
    }
}

#[test]
fn damaged_record_is_quarantined_and_repaired_from_backup() {
    let (directory, receipts) = create_store_with_backup();
    let database = sled::Config::new()
        .path(directory.resolve_path("data/records"))
        .segment_size(4 << 20)
        .open()
        .unwrap();
    let (key, _) = database.last().unwrap().unwrap();
    database
        .insert(key, &b"rot"[..])
        .and_then(|_| database.flush())
        .unwrap();
    drop(database);
    assert_eq!(
        directory.run_for_stdout("records verify"),
        format!("All {} records are whole.", receipts.len()),
        "the replica must replace the damaged record"
    );
    directory.remove_directory("data/records");
    directory.write_file(&format!("data/spare/0000/{:03}", receipts.len() - 1), "rot");
    directory.assert_command_fails("records verify", "1 damaged and set aside");
    directory.assert_command_fails(&format!("records show {}", receipts[receipts.len() - 1]), "is damaged");
    assert_eq!(
        directory.run_for_json("records export out")["records"],
        receipts.len() - 1
    );
    assert!(!assert_visits_measured(directory.run_command(REHEARSE_ARGUMENTS), "1 damaged and set aside").is_empty());
    assert_eq!(directory.run_for_json("records restore backups")["mended"], 1);
    directory.run_for_stdout("records verify");
}

#[test]
fn damaged_key_slot_loses_one_record_until_restored() {
    let (directory, receipts) = create_store_with_backup();
    damage_first_slot_in_both_files(&directory);
    directory.assert_command_fails("records verify", "1 damaged and set aside");
    let manifest = directory.run_for_json("records export out");
    assert_eq!([&manifest["records"], &manifest["damaged"]], [receipts.len() - 1, 1]);
    assert!(directory.read_file("out/DATASHEET.md").contains("1 more were damaged"));
    for receipt in &receipts[1..] {
        directory.run_for_stdout(&format!("records show {receipt}"));
    }
    directory.assert_command_fails(&format!("records show {}", receipts[0]), "whose key is damaged");
    assert_eq!(directory.run_for_json("records restore backups")["added"], 1);
    directory.run_for_stdout("records verify");
}

#[test]
fn erasure_survives_damage_to_either_key_file() {
    let (directory, receipts) = create_store_with_backup();
    directory.copy_path("backups", "drawer");
    let older_keys = directory.read_bytes("data/keys");
    directory.run_for_stdout(&format!("records erase {}", receipts[0]));
    let withdrawals = directory.run_for_stdout("records withdrawn");
    directory.write_file("data/keys", older_keys);
    assert_eq!(directory.count_records(), receipts.len() - 1);
    for (key_file, block_index) in [
        ("data/spare/keys", 0),
        ("data/keys", 1),
        ("data/spare/keys", 1),
        ("data/keys", 1),
    ] {
        directory.modify_file(key_file, |bytes| {
            bytes[KEY_BLOCK_SIZE * block_index..][..KEY_BLOCK_SIZE].fill(0)
        });
        assert_eq!(
            directory.run_for_stdout("records verify"),
            format!("All {} records are whole.", receipts.len() - 1)
        );
        assert_eq!(directory.run_for_stdout("records withdrawn"), withdrawals);
    }
    assert_eq!(directory.run_for_json("records restore drawer")["added"], 0);
    directory.assert_command_fails(&format!("records show {}", receipts[0]), "no record has this code");
}

#[test]
fn flipped_byte_in_sled_file_loses_no_record() {
    let directory = TestDirectory::new();
    let receipts = directory.simulate_visits("--visits 40");
    directory.copy_path("data", "fresh");
    // After the store is reopened, a snapshot covers the log, and sled has different failure modes.
    directory.run_for_stdout("records verify");
    for (case_index, source) in (0..14).zip(["fresh", "data"].into_iter().cycle()) {
        directory.copy_path(source, &case_index.to_string());
        let mut bytes = directory.read_bytes(&format!("{case_index}/records/db"));
        let last_used_offset = bytes.iter().rposition(|&byte| byte > 16).unwrap();
        bytes[(last_used_offset * (case_index / 2) / 6).max(30)] ^= 0xff;
        directory.write_file(&format!("{case_index}/records/db"), bytes);
        let new_receipts = directory.simulate_visits(&format!("--visits 3 --data-dir {case_index}"));
        assert!(!new_receipts.is_empty(), "no donation was stored in case {case_index}");
        assert_eq!(
            directory.run_for_stdout(&format!("records verify --data-dir {case_index}")),
            format!("All {} records are whole.", receipts.len() + new_receipts.len())
        );
    }
}

#[test]
fn incomplete_sled_snapshot_is_removed() {
    let (directory, receipts) = create_store_with_backup();
    directory.write_file("data/records/snap.00000000000000FF.generating", "");
    let new_receipts = assert_visits_measured(
        directory.run_command(REHEARSE_ARGUMENTS),
        "removed a snapshot that was cut short",
    );
    assert_eq!(
        directory.run_for_stdout("records verify"),
        format!("All {} records are whole.", receipts.len() + new_receipts.len())
    );
}

#[test]
fn missing_master_key_allows_visits_and_erasure_and_is_not_regenerated() {
    let (directory, receipts) = create_store_with_backup();
    let recovery_key = directory.read_file("data/master.key");
    directory.remove_file("data/master.key");
    assert_eq!(
        assert_visits_measured(directory.run_command(REHEARSE_ARGUMENTS), "the master key is missing"),
        [""; 0]
    );
    directory.assert_command_fails(&format!("records show {}", receipts[0]), "the master key is missing");
    directory.run_for_stdout(&format!("records erase {}", receipts[0]));
    directory.run_for_stdout(&format!("setup --recovery-key {}", recovery_key.trim()));
    assert_eq!(
        directory.run_for_stdout("records verify"),
        format!("All {} records are whole.", receipts.len() - 1)
    );
}

#[test]
fn missing_key_files_cause_no_deletion() {
    let (directory, receipts) = create_store_with_backup();
    directory.rename_path("data/keys", "keys");
    directory.remove_file("data/spare/keys");
    directory.assert_command_fails("records verify", "the record keys are missing");
    let config = StationConfig::new(
        Appearance::from_settings(Settings::default()).unwrap(),
        directory.resolve_path("data"),
        StoreKind::Real,
        StationClock::new_simulated(),
    );
    let station = Station::start(config).unwrap();
    wait_until("the booth reports the missing keys", || {
        directory
            .capture_stdout("status")
            .contains("the record keys are missing")
    });
    drop(station);
    directory.rename_path("keys", "data/keys");
    assert_eq!(
        directory.run_for_stdout("records verify"),
        format!("All {} records are whole.", receipts.len())
    );
}

/// Uses a 64 MiB tmpfs in a private mount namespace.
#[test]
fn full_disk_allows_visits_and_erasure() {
    let (directory, receipts) = create_store_with_backup();
    let script = r#"set -e
        mkdir small; mount -t tmpfs -o size=64m tmpfs small; cp -a data small/; cat /dev/zero > small/filler 2> /dev/null || true
        "$0" rehearse --visits 8 --json --data-dir small/data
        "$0" records erase "$1" --data-dir small/data > /dev/null
        "$0" records backup rescued --data-dir small/data > /dev/null 2>&1
        rm small/filler; "$0" records verify --data-dir small/data > verdict"#;
    let output = Command::new("unshare")
        .args([
            "--map-root-user",
            "--mount",
            "sh",
            "-c",
            script,
            env!("CARGO_BIN_EXE_gaitbooth"),
            &receipts[0],
        ])
        .current_dir(directory.resolve_path(""))
        .output();
    assert_eq!(
        assert_visits_measured(output.unwrap(), "the disk is full, so nothing is being saved"),
        [""; 0]
    );
    assert_eq!(
        directory.list_restorable_receipts("rescued", &directory.read_recovery_key(), &receipts),
        receipts[1..]
    );
    assert_eq!(
        directory.read_file("verdict").trim(),
        format!("All {} records are whole.", receipts.len() - 1)
    );
}
