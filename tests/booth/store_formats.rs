//! The stores, backups and exports of every format in `tests/fixtures` load completely, and erased records stay erased.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::harness::{TestDirectory, assert_process_succeeds};
use crate::interruption::check_every_kill_point;

/// Each receipt's `records show --json`, or `None` if it was erased.
pub type ExpectedRecords = BTreeMap<String, Option<Value>>;

pub fn unpack_fixture(name: &str) -> (TestDirectory, ExpectedRecords) {
    let directory = TestDirectory::new();
    let fixture_directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name);
    assert_process_succeeds(
        Command::new("tar")
            .args(["--no-same-owner", "-xzf"])
            .arg(fixture_directory.join("booth.tar.gz"))
            .current_dir(directory.resolve_path("")),
    );
    let expected_json = std::fs::read(fixture_directory.join("expected.json")).unwrap();
    let mut expected: ExpectedRecords = serde_json::from_slice(&expected_json).unwrap();
    expected.values_mut().flatten().for_each(add_missing_fields);
    (directory, expected)
}

/// Record version 1 has no joint ranges, so they must load as `null`. It took each age before the walk.
fn add_missing_fields(record: &mut Value) {
    let fields = record.as_object_mut().unwrap();
    fields.entry("age_stated_after_reveal").or_insert(false.into());
    for pass in record["passes"].as_array_mut().unwrap() {
        for name in ["hip_range_deg", "knee_range_deg"] {
            pass["measures"]
                .as_object_mut()
                .unwrap()
                .entry(name)
                .or_insert(Value::Null);
        }
    }
}

#[track_caller]
fn assert_store_matches(directory: &TestDirectory, data_directory: &str, expected: &ExpectedRecords) {
    for (receipt, expected_record) in expected {
        let output = directory.run_command(&format!("records show {receipt} --json --data-dir {data_directory}"));
        assert_eq!(
            &serde_json::from_slice::<Value>(&output.stdout).ok(),
            expected_record,
            "{data_directory}"
        );
    }
    let report = directory.run_for_json(&format!("records verify --data-dir {data_directory}"));
    assert_eq!(report["whole"], expected.values().flatten().count());
}

#[test]
fn every_format_loads_completely() {
    for name in ["format-1", "format-1-erased", "format-2", "format-2-record-2"] {
        let (directory, expected) = unpack_fixture(name);
        directory.run_for_stdout("records import export --data-dir imported");
        directory.run_for_stdout(&format!(
            "records restore backups --recovery-key {} --data-dir restored",
            directory.read_recovery_key()
        ));
        // The first `verify` migrates the store, so `data` is checked in both formats.
        for data_directory in ["data", "data", "imported", "restored"] {
            assert_store_matches(&directory, data_directory, &expected);
            if directory.resolve_path("unscrubbed").exists() {
                let recovery_key = directory.read_recovery_key();
                let arguments = format!("records restore unscrubbed --recovery-key {recovery_key} --data-dir copy");
                _ = std::fs::remove_dir_all(directory.resolve_path("copy"));
                directory.copy_path(data_directory, "copy");
                directory.copy_path("unscrubbed", "unscrubbed.original");
                assert_eq!(
                    directory.run_for_json(&arguments)["added"],
                    0,
                    "an old backup restored an erased record"
                );
                directory.remove_directory("unscrubbed");
                directory.rename_path("unscrubbed.original", "unscrubbed");
            }
        }
    }
}

#[test]
fn reading_does_not_migrate_a_format_1_store() {
    let (directory, _) = unpack_fixture("format-1-erased");
    let read_key_files = || ["data/keys", "data/spare/keys"].map(|name| directory.read_bytes(name));
    let original_key_files = read_key_files();
    for command in ["count", "find today", "withdrawn", "export out", "backup new"] {
        directory.run_for_stdout(&format!("records {command}"));
    }
    assert!(read_key_files() == original_key_files);
}

#[test]
fn migration_survives_a_kill_at_any_point() {
    let (directory, expected) = unpack_fixture("format-1-erased");
    let receipts: Vec<String> = expected.keys().cloned().collect();
    let live_receipts: Vec<String> = receipts
        .iter()
        .filter(|receipt| expected[*receipt].is_some())
        .cloned()
        .collect();
    let withdrawals = directory.run_for_stdout("records withdrawn");
    // The erased record's slot is damaged, so only format 1's list of erasures records the erasure.
    directory.modify_file("data/keys", |bytes| bytes[128..256].fill(0));
    check_every_kill_point(&directory, "records verify", |directory| {
        assert_eq!(directory.list_readable_receipts("data", &receipts), live_receipts);
        assert_eq!(directory.run_for_stdout("records withdrawn"), withdrawals);
        directory.run_for_stdout("records verify");
        assert!(directory.read_bytes("data/keys") == directory.read_bytes("data/spare/keys"));
    });
}

#[test]
fn flipped_bit_in_a_format_1_header_loses_nothing() {
    let (directory, expected) = unpack_fixture("format-1-erased");
    let receipts: Vec<String> = expected.keys().cloned().collect();
    let live_receipts = directory.list_readable_receipts("data", &receipts);
    let backup_name = directory
        .resolve_path("backups")
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .file_name();
    let key_files = ["data/keys".into(), format!("backups/{}/keys", backup_name.display())];
    // The magic, the version, the slot count, the kind, the key check, the padding and the checksum; then a whole byte.
    for (offset, mask) in [
        (0, 1),
        (8, 2),
        (9, 4),
        (11, 1),
        (20, 128),
        (100, 1),
        (127, 8),
        (9, 0xff),
    ] {
        let flip_bits = || {
            for name in &key_files {
                directory.modify_file(name, |bytes| bytes[offset] ^= mask);
            }
        };
        flip_bits();
        assert_eq!(
            directory.list_restorable_receipts("backups", &directory.read_recovery_key(), &receipts),
            live_receipts,
            "offset {offset}"
        );
        directory.copy_path("data", "copy");
        assert_eq!(
            directory.list_readable_receipts("copy", &receipts),
            live_receipts,
            "offset {offset}"
        );
        directory.remove_directory("copy");
        flip_bits();
    }
}

#[test]
fn backup_that_format_1_left_half_pruned_erases_nothing() {
    let (directory, expected) = unpack_fixture("format-1-erased");
    directory.copy_path("half-pruned/.", "backups");
    assert_eq!(directory.run_for_json("records restore backups")["erased"], 0);
    assert_store_matches(&directory, "data", &expected);
    assert_eq!(directory.run_for_json("records prune backups --keep 1")["pruned"], 1);
}
