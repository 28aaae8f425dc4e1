//! Files as people save or edit them give the same result as the originals, or an error that names the cause.

use std::fs::File;

use gaitbooth::gait::JointCurves;

use crate::harness::TestDirectory;
use crate::store_formats::unpack_fixture;

const FIXTURE_NAME: &str = "format-2-record-2";

#[test]
fn saved_output_of_setup_serves_as_recovery_key() {
    let (directory, _) = unpack_fixture(FIXTURE_NAME);
    let text = directory.run_for_stdout("setup --pin 2468").replace('\n', "\r\n");
    let utf16_bytes: Vec<u8> = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for bytes in [text.into_bytes(), utf16_bytes] {
        directory.write_file("key.txt", bytes);
        directory.remove_file("data/master.key");
        let mut command = directory.build_command("setup --recovery-key -");
        let key_file = File::open(directory.resolve_path("key.txt")).unwrap();
        let output = command.stdin(key_file).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

#[test]
fn state_file_may_start_with_byte_order_mark() {
    let (directory, _) = unpack_fixture(FIXTURE_NAME);
    let expected_days = directory.run_for_json("stats")["days"].clone();
    for name in ["data/counts.json", "data/daily/counts.json"] {
        directory.write_file(name, format!("\u{feff}{}", directory.read_file(name)));
    }
    assert_eq!(directory.run_for_json("stats")["days"], expected_days);
}

#[test]
fn import_needs_checksum_of_every_record_in_any_line_format() {
    let (directory, _) = unpack_fixture(FIXTURE_NAME);
    let checksums = directory.read_file("export/SHA256SUMS");
    directory.write_file("export/SHA256SUMS", checksums.replacen("  booth/", " booth/", 1));
    directory.assert_command_fails(
        "records import export --data-dir other",
        ".record: the file does not match its checksum in SHA256SUMS, or has none",
    );
    directory.write_file("export/SHA256SUMS", checksums.replace('\n', " \r"));
    assert_eq!(
        directory.run_for_json("records import export --data-dir other")["added"],
        2
    );
}

#[test]
fn invalid_withdrawal_names_its_column() {
    let (directory, _) = unpack_fixture(FIXTURE_NAME);
    directory.write_file("export/withdrawn.csv", "ID,Record,Fingerprint\n1,r12,f34\n");
    directory.assert_command_fails("records import export --data-dir other", "line 2: Record is \"r12\"");
}

#[test]
fn refit_rejects_totals_other_units_and_empty_tables() {
    let directory = TestDirectory::new();
    directory.create_directory("snyder1977");
    for (row, expected_message) in [
        ("Total,9500,2.1,0.4", "line 2: age_y is 9500, but must be at most 120"),
        ("F,9,132,0.2", "line 2: height_m is 132, but must be at most 3"),
    ] {
        directory.write_file(
            "snyder1977/children.csv",
            format!("sex,age_y,height_m,head_height_m\n{row}"),
        );
        directory.assert_command_fails("refit .", expected_message);
    }
    for (row, expected_message) in [
        ("", "thigh_deg has 0 values, but needs at least 9"),
        ("8850,1500", "line 2: cycle_pct is 8850, but must be from 0 to 100"),
    ] {
        directory.write_file("curves.csv", format!("cycle_pct,thigh_deg\n{row}"));
        let error = JointCurves::fit(&directory.resolve_path("curves.csv")).err().unwrap();
        assert!(error.to_string().contains(expected_message), "{error}");
    }
}
