//! Wrong clocks, damaged files and shared disks, which must neither destroy a record nor keep an erased one.

use std::assert_matches;
use std::io::Write;
use std::process::{Command, Stdio};

use gaitbooth::io::clock::StationClock;
use gaitbooth::settings::Settings;
use gaitbooth::station::rpc::RpcClient;
use gaitbooth::station::{Appearance, Station, StationConfig};
use gaitbooth::store::{RegistryUpdate, Store, StoreApi, StoreError, StoreKind, list_dated_backups};
use gaitbooth::visit::receipt::Receipt;

use crate::harness::{TestBooth, TestDirectory, expect_string, list_files_recursively, wait_until};

const WRONG_CLOCK_OFFSET: &str = "+10 years";

fn create_store() -> (TestDirectory, Vec<String>) {
    let directory = TestDirectory::new();
    let receipts = directory.simulate_visits("--visits 8");
    (directory, receipts)
}

fn overwrite_key_files(directory: &TestDirectory, content: &str) {
    directory.write_file("data/keys", content);
    directory.write_file("data/spare/keys", content);
}

#[test]
fn import_under_a_wrong_clock_erases_nothing_anywhere() {
    let (directory, receipts) = create_store();
    directory.write_file("booth.toml", "[records]\nbackup_dir = 'backups'");
    directory.run_for_stdout("records backup backups");
    directory.run_for_stdout("records export first");
    let output = directory.run_at_time(WRONG_CLOCK_OFFSET, "records import first --data-dir other");
    assert!(
        output.contains(&format!("{} have expired by today", receipts.len())),
        "{output}"
    );
    assert_eq!(
        directory.list_restorable_receipts("backups", &directory.read_recovery_key(), &receipts),
        receipts
    );
    assert_eq!(
        directory.run_for_json("records import first --data-dir other")["added"],
        receipts.len()
    );
}

#[test]
fn expiry_reaches_only_own_backups_and_a_corrected_clock_undoes_it() {
    let (directory, receipts) = create_store();
    directory.write_file("booth.toml", "[records]\nbackup_dir = 'shared'");
    directory.run_for_stdout("records backup shared");
    directory.run_for_stdout("records export first");
    directory.run_for_stdout("records import first --data-dir other");
    directory.run_for_stdout("records backup shared --data-dir other");
    let other_key = directory.read_file("other/master.key");

    directory.run_at_time(WRONG_CLOCK_OFFSET, "setup --date-is-right --data-dir other");
    directory.run_at_time(WRONG_CLOCK_OFFSET, "records scrub --data-dir other");
    assert_eq!(
        directory.list_restorable_receipts("shared", &other_key, &receipts),
        [""; 0]
    );
    directory.run_for_stdout("records export second --data-dir other");
    assert_eq!(directory.run_for_json("records import second")["erased"], 0);
    assert_eq!(directory.run_for_json("records restore shared")["erased"], 0);
    assert_eq!(
        directory.list_restorable_receipts("shared", &directory.read_recovery_key(), &receipts),
        receipts
    );

    // Erasing an expired record is still a withdrawal, which propagates through exports.
    directory.assert_command_fails(
        &format!("records erase {} --data-dir other", receipts[0]),
        "no record has this code",
    );
    assert_eq!(
        directory.run_for_json("records import first --data-dir other")["added"],
        receipts.len() - 1
    );
    directory.run_for_stdout("records export third --data-dir other");
    assert_eq!(directory.run_for_json("records import third")["erased"], 1);
}

#[test]
fn lost_time_reference_expires_nothing() {
    let (directory, receipts) = create_store();
    for content in ["", "rot"] {
        for command in [
            "records count",
            "records scrub",
            "records backup backups",
            "rehearse --visits 1",
        ] {
            directory.write_file("data/last-seen", content);
            directory.run_at_time(WRONG_CLOCK_OFFSET, command);
        }
        assert_eq!(directory.list_readable_receipts("data", &receipts), receipts);
    }
    directory.write_file("data/last-seen", "");
    assert!(
        !directory.simulate_visits("--visits 4").is_empty(),
        "with a correct clock, the key file's time must replace `last-seen`"
    );
}

#[test]
fn reading_commands_destroy_nothing() {
    let (directory, receipts) = create_store();
    let number = expect_string(&directory.run_for_json(&format!("records show {}", receipts[0]))["number"]);
    directory.write_file("table.csv", "height_m\n1.2");
    let keys = directory.read_bytes("data/keys");
    // The clock is trusted, and every record has expired by it.
    let run_after_expiry = |arguments: &str| {
        directory.write_file("data/last-seen", "2040-01-01T00:00:00Z");
        directory.run_at_time("2040-01-02", arguments)
    };
    assert_eq!(run_after_expiry("records count").trim(), "0");
    let output = run_after_expiry(&format!("records show {number}"));
    assert!(output.contains("no record has this code"), "{output}");
    for command in [
        "records verify",
        "records find today",
        "records export out",
        "records backup backups",
    ] {
        run_after_expiry(command);
    }
    for command in ["records withdrawn", "estimate table.csv", "evaluate age", "doctor"] {
        run_after_expiry(command);
    }
    assert!(directory.read_bytes("data/keys") == keys);
    assert_eq!(directory.list_readable_receipts("data", &receipts), receipts);
}

#[test]
fn date_confirmation_states_its_effect_and_asks_on_a_terminal() {
    let (directory, receipts) = create_store();
    let answer_on_terminal = |answer: &str| {
        let command = r#"faketime 2040-03-14 "$BOOTH" --config booth.toml --data-dir data setup --date-is-right"#;
        let mut script = Command::new("script");
        script
            .args(["--quiet", "--return", "--command", command, "/dev/null"])
            .current_dir(directory.resolve_path(""));
        script
            .env("BOOTH", env!("CARGO_BIN_EXE_gaitbooth"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = script.spawn().unwrap();
        writeln!(child.stdin.as_ref().unwrap(), "{answer}").unwrap();
        let input = child.stdin.take();
        let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        drop(input);
        assert!(
            output.contains("14 March 2040") && output.contains(&format!("{} records", receipts.len())),
            "{output}"
        );
        assert!(output.contains("Is that date right?"), "{output}");
    };
    answer_on_terminal("");
    assert_eq!(directory.count_records(), receipts.len());
    answer_on_terminal("y");
    assert_eq!(directory.count_records(), 0);
}

#[test]
fn either_key_file_alone_suffices_in_a_store_and_a_backup() {
    let (directory, receipts) = create_store();
    let backup = expect_string(&directory.run_for_json("records backup backups")["path"]);
    directory.run_for_stdout(&format!("records erase {}", receipts[0]));
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes[100] ^= 1,
        |bytes| bytes[..512].fill(0),
        |bytes| bytes.truncate(300),
        Vec::clear,
    ];
    for name in [
        "data/keys",
        "data/spare/keys",
        &format!("{backup}/keys"),
        &format!("{backup}/keys.replica"),
    ] {
        let intact = directory.read_bytes(name);
        for damage in damages {
            directory.modify_file(name, damage);
            assert_eq!(
                directory.list_readable_receipts("data", &receipts),
                receipts[1..],
                "{name}"
            );
            assert_eq!(
                directory.list_restorable_receipts("backups", &directory.read_recovery_key(), &receipts),
                receipts[1..]
            );
            directory.run_for_stdout(if name.starts_with("data") {
                "records verify"
            } else {
                "records scrub"
            });
            assert!(directory.read_bytes(name) == intact, "{name} was not repaired");
        }
    }
}

#[test]
fn two_booths_sharing_a_directory_each_back_up_and_prune_only_their_own() {
    let disk = TestDirectory::new();
    let start_booth = |seed: u32| {
        let directory = TestDirectory::new();
        let receipts = directory.simulate_visits(&format!("--visits 6 --seed {seed}"));
        let configure = |settings: &mut Settings| {
            settings.records.backup_dir = Some(disk.resolve_path(""));
            settings.records.backups_kept = 1;
        };
        let booth = TestBooth::start_in_directory(directory, configure, |_| {});
        wait_until("the booth makes a backup", || {
            booth.directory.read_file("data/audit.log").contains("backup")
        });
        (booth, receipts)
    };
    let booths = [1, 2].map(start_booth);
    for (booth, _) in &booths {
        std::os::unix::fs::symlink(disk.resolve_path(""), booth.directory.resolve_path("shared")).unwrap();
    }
    for _ in 0..4 {
        std::thread::scope(|scope| {
            for directory in booths.iter().map(|(booth, _)| &booth.directory) {
                scope.spawn(|| {
                    directory.run_for_stdout("records backup shared");
                    directory.run_for_stdout("records prune shared --keep 1");
                });
            }
        });
    }
    assert_eq!(list_dated_backups(&disk.resolve_path("")).unwrap().len(), 2);
    for (booth, receipts) in &booths {
        assert_eq!(
            &disk.list_restorable_receipts("", &booth.directory.read_recovery_key(), receipts),
            receipts
        );
    }
}

#[test]
fn verify_rebuilds_either_copy_and_fails_without_a_store() {
    let (directory, receipts) = create_store();
    directory.remove_directory("data/spare");
    assert_eq!(directory.run_for_json("records verify")["repaired"], receipts.len() + 1);
    directory.modify_file("data/spare/0000/001", |bytes| bytes[999] ^= 1);
    assert_eq!(directory.run_for_json("records verify")["repaired"], 1);
    directory.remove_directory("data/records");
    directory.run_for_stdout("records verify");
    directory.remove_directory("data/spare");
    assert_eq!(directory.list_readable_receipts("data", &receipts), receipts);

    directory.create_directory("mount-point");
    for data_directory in ["missing", "mount-point"] {
        directory.assert_command_fails(
            &format!("records verify --data-dir {data_directory}"),
            "there is no record store",
        );
    }
    assert!(
        !directory.resolve_path("missing").exists()
            && list_files_recursively(&directory.resolve_path("mount-point")).is_empty()
    );
}

#[test]
fn read_only_disk_can_be_backed_up_and_exported() {
    let (directory, receipts) = create_store();
    // This record is then only in sled, which cannot open a read-only directory.
    directory.remove_file("data/spare/0000/001");
    let script = r#"mount --bind data data && mount -o remount,ro,bind data && exec "$@""#;
    let run_read_only = |arguments: &str| {
        directory.run_with_wrapper(
            &["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"],
            arguments,
        )
    };
    for arguments in ["records backup backups", "records export out"] {
        let output = run_read_only(arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    assert_eq!(
        directory.list_restorable_receipts("backups", &directory.read_recovery_key(), &receipts),
        receipts
    );
    assert_eq!(
        directory.run_for_json("records import out --data-dir other")["added"],
        receipts.len()
    );
    let erasure = run_read_only(&format!("records erase {}", receipts[0]));
    assert!(!erasure.status.success() && String::from_utf8_lossy(&erasure.stderr).contains("read-only"));
}

#[test]
fn damaged_backup_registry_is_never_read_as_empty() {
    let (directory, receipts) = create_store();
    let recovery_key = directory.read_recovery_key();
    directory.run_for_stdout("records backup backups");
    directory.write_file("data/backup-folders.json", "{");
    directory.run_for_stdout(&format!("records erase {}", receipts[0]));
    assert_eq!(
        directory.list_restorable_receipts("backups", &recovery_key, &receipts),
        receipts[1..]
    );

    directory.write_file("data/backup-folders.json", "{");
    directory.write_file("data/spare/backup-folders.json", "");
    directory.assert_command_fails(
        &format!("records erase {}", receipts[1]),
        "the list of backups is damaged",
    );
    assert_eq!(directory.list_readable_receipts("data", &receipts), receipts[2..]);
    directory.run_for_stdout("records backup elsewhere");
    directory.assert_command_fails(
        "records scrub backups",
        "backup-folders.json.damaged: the list of backups is damaged",
    );
    assert_eq!(
        directory.list_restorable_receipts("backups", &recovery_key, &receipts),
        receipts[2..]
    );
    directory.remove_file("data/backup-folders.json.damaged");
    assert_eq!(
        directory.run_for_json("records scrub")["backups"]["reached"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn damaged_json_files_are_reported_and_not_overwritten() {
    let (directory, _) = create_store();
    for name in ["counts.json", "landmarks.json", "pin.json"] {
        directory.modify_file(&format!("data/{name}"), |bytes| _ = bytes.pop());
    }
    let counts = directory.read_file("data/counts.json");
    let findings = directory.capture_stdout("doctor");
    assert!(
        findings.contains("pin.json cannot be read") && findings.contains("landmarks.json is damaged"),
        "{findings}"
    );
    let landmarks = directory.read_file("data/landmarks.json");
    directory.simulate_visits("--visits 2");
    assert_eq!(directory.read_file("data/landmarks.json"), landmarks);
    let is_kept_copy = |path: &std::path::PathBuf| std::fs::read_to_string(path).is_ok_and(|text| text == counts);
    assert!(
        list_files_recursively(&directory.resolve_path("data"))
            .iter()
            .any(is_kept_copy)
    );
}

#[test]
fn simulation_never_starts_on_a_real_store_that_it_cannot_open() {
    let damages: [fn(&TestDirectory); 3] = [
        |_| {},
        |directory| overwrite_key_files(directory, "rot"),
        |directory| overwrite_key_files(directory, ""),
    ];
    for damage in damages {
        let directory = TestDirectory::new();
        directory.run_for_stdout("setup --pin 2580");
        let appearance = Appearance::from_settings(Settings::default()).unwrap();
        drop(
            Station::start(StationConfig::new(
                appearance,
                directory.resolve_path("data"),
                StoreKind::Real,
                StationClock::new_simulated(),
            ))
            .unwrap(),
        );
        let pin = directory.read_file("data/pin.json");
        damage(&directory);
        let output = directory.build_command("demo").env("DISPLAY", "none").output().unwrap();
        assert!(!output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("simulation"));
        assert!(!directory.run_command("rehearse --visits 1").status.success());
        assert_eq!(directory.read_file("data/pin.json"), pin);
    }
}

#[test]
fn rpc_client_receives_the_same_error_variants_as_a_local_store() {
    let unknown_id = Receipt::generate_random().to_record_id();
    let check_errors = |store: &mut dyn StoreApi| {
        assert_matches!(store.erase_record(unknown_id), Err(StoreError::UnknownRecord { .. }));
        assert_matches!(
            store.adopt_recovery_key("typo".into()),
            Err(StoreError::MistypedRecoveryKey)
        );
    };
    let booth = TestBooth::start_with_defaults();
    check_errors(
        &mut RpcClient::connect(&booth.directory.resolve_path("data"))
            .unwrap()
            .unwrap(),
    );
    check_errors(&mut Store::open_or_create(&booth.directory.resolve_path("other"), None).unwrap());
}

#[test]
fn backup_dated_by_a_wrong_clock_does_not_corroborate_that_clock() {
    let (directory, receipts) = create_store();
    let recovery_key = directory.read_recovery_key();
    directory.run_for_stdout("records backup backups");
    directory.write_file("data/last-seen", "2040-01-01T00:00:00Z");
    directory.run_at_time("2040-01-01", "records backup backups");
    for time in ["2040-01-01", "2035-01-01"] {
        let arguments = format!("records restore backups --recovery-key {recovery_key} --data-dir new");
        assert!(directory.run_at_time(time, &arguments).contains("--date-is-right"));
    }
    assert_eq!(
        directory.list_restorable_receipts("backups", &recovery_key, &receipts),
        receipts
    );
}

#[test]
fn command_under_a_fast_clock_does_not_stop_donations() {
    let (directory, _) = create_store();
    directory.run_at_time("+6 days", "records count");
    assert!(!directory.simulate_visits("--visits 4").is_empty());
}

#[test]
fn registry_damage_that_is_valid_json_is_detected() {
    let (directory, receipts) = create_store();
    directory.run_for_stdout("records backup disk2");
    let damaged_text = directory
        .read_file("data/backup-folders.json")
        .replace("/disk2/", "/disk3/");
    directory.write_file("data/backup-folders.json", damaged_text);
    assert_eq!(directory.run_for_json("records verify")["repaired"], 1);
    directory.run_for_stdout(&format!("records erase {}", receipts[0]));
    assert_eq!(
        directory.list_restorable_receipts("disk2", &directory.read_recovery_key(), &receipts),
        receipts[1..]
    );
}

#[test]
fn empty_mount_point_of_an_interrupted_backup_is_not_reported_as_reached() {
    let (directory, receipts) = create_store();
    directory.create_directory("disk");
    let mut store = Store::open(&directory.resolve_path("data"), None).unwrap();
    let mount_point = directory.resolve_path("disk").canonicalize().unwrap();
    store
        .update_backup_registry(RegistryUpdate::MarkPending { directory: mount_point })
        .unwrap();
    drop(store);
    let output = directory.run_for_stdout(&format!("records erase {}", receipts[0]));
    assert!(
        output.contains("was interrupted") && !output.contains("No backup in"),
        "{output}"
    );
}

#[test]
fn withdrawal_reaches_a_booth_that_shares_the_backup_directory() {
    let (directory, receipts) = create_store();
    directory.run_for_stdout("records export out");
    directory.run_for_stdout("records import out --data-dir other");
    directory.run_for_stdout("records backup shared");
    directory.run_for_stdout("records backup shared --data-dir other");
    directory.run_for_stdout(&format!("records erase {}", receipts[0]));
    directory.run_for_stdout("records backup shared --data-dir other");
    assert_eq!(
        directory.run_for_json("records prune shared --keep 1 --data-dir other")["pruned"],
        1
    );
    assert_eq!(directory.list_readable_receipts("other", &receipts), receipts[1..]);
}

#[test]
fn damaged_newest_backup_prunes_nothing_and_is_named() {
    let (directory, _) = create_store();
    directory.run_for_stdout("records backup backups");
    let newest_path = expect_string(&directory.run_for_json("records backup backups")["path"]).to_owned();
    directory.modify_file(&format!("{newest_path}/sealed"), |bytes| {
        bytes.truncate(bytes.len() / 2)
    });
    assert_eq!(directory.run_for_json("records prune backups --keep 1")["pruned"], 0);
    for name in ["keys", "keys.replica"] {
        directory.modify_file(&format!("{newest_path}/{name}"), |bytes| bytes[252] ^= 0xff);
    }
    assert!(
        directory
            .run_for_stdout("records scrub")
            .contains("erasures cannot reach it")
    );
}

#[test]
fn donation_syncs_database_and_replica_before_its_key() {
    let directory = TestDirectory::new();
    let strace = [
        "strace",
        "--seccomp-bpf",
        "-f",
        "-y",
        "-e",
        "trace=fsync,fdatasync",
        "-o",
        "trace.txt",
    ];
    assert!(
        directory
            .run_with_wrapper(&strace, "rehearse --visits 6")
            .status
            .success()
    );
    let trace = directory.read_file("trace.txt");
    let synced_names: Vec<&str> = trace
        .lines()
        .filter_map(|line| Some(line.split_once("/data/")?.1.split_once('>')?.0))
        .filter(|name| ["records/db", "keys"].contains(name) || name.starts_with("spare/0000/"))
        .map(|name| name.split('/').next().unwrap())
        .collect();
    let commit_count = synced_names
        .array_windows()
        .filter(|&names| names == &["records", "spare", "keys"])
        .count();
    assert!(commit_count >= directory.count_records().max(1), "{synced_names:?}");
}
