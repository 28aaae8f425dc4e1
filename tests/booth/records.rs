//! Guarantees of the store: every receipt resolves, erasure is permanent, and a visit without donation stores nothing.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Duration;

use gaitbooth::capture::LaneSide;
use gaitbooth::sim::SimulationRng;
use gaitbooth::store::{Store, StoreKind};
use gaitbooth::visit::{Challenge, Purpose, Screen, Touch};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use rand::{RngExt, SeedableRng};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::harness::{
    DEBOUNCE_DELAY_S, TestBooth, TestDirectory, create_crossing, generate_person, list_files_recursively,
    parse_json_lines, parse_receipts, parse_record_id,
};

/// `record` is the output of `records show --json`. The date is in the system time zone.
fn parse_creation_date(record: &Value) -> Date {
    let creation_time: Timestamp = record["made"].as_str().unwrap().parse().unwrap();
    creation_time.to_zoned_datetime(TimeZone::system()).date()
}

#[test]
fn rehearsal_receipts_resolve_unless_erased() {
    let directory = TestDirectory::new();
    let output = directory.run_for_stdout("rehearse --visits 120 --faults --seed 3 --json");
    let visits = parse_json_lines(&output);
    let erased_receipts: Vec<&str> = visits.iter().filter_map(|visit| visit["erased"].as_str()).collect();
    for outcome in ["measured", "abandoned", "not_walking", "erased"] {
        assert!(
            visits.iter().any(|visit| visit["outcome"] == outcome),
            "no visit ended as {outcome}"
        );
    }
    assert_eq!(visits.len(), 120);
    assert_eq!(
        directory.count_records(),
        parse_receipts(&output).len() - erased_receipts.len()
    );
    let mut store = Store::open(&directory.resolve_path("data"), None).unwrap();
    for receipt in parse_receipts(&output) {
        assert_eq!(
            store.load_record(parse_record_id(&receipt)).is_ok(),
            !erased_receipts.contains(&receipt.as_str())
        );
    }
}

#[test]
fn record_includes_consent_and_can_be_found_copied_and_erased() {
    let directory = TestDirectory::new();
    let receipts = directory.simulate_visits("--visits 8");
    let record = directory.run_for_json(&format!(
        "records show {} --out copy",
        receipts[0].to_lowercase().replace('-', "")
    ));
    let consent = &record["grounds"]["consent"];
    assert!(
        consent["wording"]["text"]
            .as_str()
            .unwrap()
            .starts_with("We keep your silhouettes")
    );
    assert!(consent["wording"]["keeper"].as_str().unwrap().contains("730 days") && consent["purposes"]["age"] == true);
    assert!(
        record["passes"][0]["silhouette_times_s"].as_array().unwrap().len() > 30 && record["calibration"].is_object()
    );
    assert!(list_files_recursively(&directory.resolve_path("copy")).len() > 30);

    let day = parse_creation_date(&record);
    let number = record["number"].as_str().unwrap();
    assert!(
        directory
            .run_for_stdout(&format!("records find {day} --age {}", record["stated_age"]))
            .contains(number)
    );
    directory.run_for_stdout(&format!("records erase {number}"));
    directory.assert_command_fails(&format!("records show {}", receipts[0]), "no record has this code");
    directory.assert_command_fails(&format!("records erase {}", receipts[0]), "no record has this code");
    directory.assert_command_fails("records show ABCD-EFGH-JKMN-PQRS", "mistyped");
    assert_eq!(directory.count_records(), receipts.len() - 1);
    let log = directory.read_file("data/audit.log");
    assert!(
        ["donation", "erasure", "copy"]
            .iter()
            .all(|action| log.contains(action))
            && !log.contains(number)
    );
}

#[test]
fn random_kills_lose_no_receipted_record_and_leave_no_partial_record() {
    let directory = TestDirectory::new();
    let mut rng = SimulationRng::seed_from_u64(1);
    let mut receipts = Vec::new();
    for kill_index in 0..200 {
        let mut child = directory
            .build_command(&format!("rehearse --visits 99 --json --seed {kill_index}"))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut stdout_lines = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .map_while(Result::ok);
        // Every fourth kill occurs during start-up, and the others after the first visit.
        let mut printed_lines = Vec::new();
        let max_delay_us = if kill_index % 4 == 0 {
            400_000
        } else {
            printed_lines.extend(stdout_lines.next());
            assert!(
                !printed_lines.is_empty(),
                "`rehearse` did not start after {kill_index} kills"
            );
            120_000
        };
        std::thread::sleep(Duration::from_micros(rng.random_range(0..max_delay_us)));
        child.kill().and_then(|()| child.wait()).unwrap();
        printed_lines.extend(stdout_lines);
        receipts.extend(parse_receipts(&printed_lines.join("\n")));
    }
    directory.run_for_stdout("records verify");
    let mut store = Store::open(&directory.resolve_path("data"), None).unwrap();
    assert!(receipts.len() > 50, "only {} donations were made", receipts.len());
    assert!(
        receipts
            .iter()
            .all(|receipt| store.load_record(parse_record_id(receipt)).is_ok())
    );
}

#[test]
fn erasure_removes_record_key_from_every_file() {
    let directory = TestDirectory::new();
    let receipts = directory.simulate_visits("--visits 8");
    directory.copy_path("data", "before");
    directory.run_for_stdout(&format!("records erase {}", receipts[1]));
    let keys_before = directory.read_bytes("before/keys");
    let keys_after = directory.read_bytes("data/keys");
    let (slot, _) = keys_before
        .chunks(128)
        .zip(keys_after.chunks(128))
        .find(|(old_slot, new_slot)| old_slot != new_slot)
        .unwrap();
    let wrapped_key = &slot[56..104];
    for path in list_files_recursively(&directory.resolve_path("data")) {
        assert!(
            memchr::memmem::find(&std::fs::read(&path).unwrap(), wrapped_key).is_none(),
            "{}",
            path.display()
        );
    }
    // The remaining keys must not decrypt a copy of the ciphertext from before the erasure.
    directory.write_file("before/keys", keys_after);
    directory.assert_command_fails(
        &format!("records show {} --data-dir before", receipts[1]),
        "no record has this code",
    );
    directory.run_for_stdout(&format!("records show {} --data-dir before", receipts[0]));
}

#[test]
fn no_file_contains_plaintext_and_key_files_are_private() {
    let directory = TestDirectory::new();
    let output = directory.run_command("rehearse --visits 8 --json");
    let receipts = parse_receipts(&String::from_utf8_lossy(&output.stdout));
    directory.run_for_stdout("records backup backups");
    directory.run_for_stdout("records export out");
    // An exported record is the plaintext of its summary, then of its deflated body. Slots hold only its first bytes.
    let mut secrets: Vec<Vec<u8>> = Vec::new();
    for path in list_files_recursively(&directory.resolve_path("out/booth")) {
        let plaintext = std::fs::read(path).unwrap();
        let offsets = [20, plaintext.len() / 2, plaintext.len() - 32];
        secrets.extend(offsets.map(|offset| plaintext[offset..offset + 32].to_vec()));
    }
    assert_eq!(secrets.len(), 3 * receipts.len());
    secrets.extend(
        receipts
            .iter()
            .flat_map(|receipt| [receipt.clone(), receipt.replace('-', "")])
            .map(String::into_bytes),
    );
    for path in ["data", "backups"]
        .into_iter()
        .flat_map(|name| list_files_recursively(&directory.resolve_path(name)))
    {
        let bytes = std::fs::read(&path).unwrap();
        assert!(
            secrets
                .iter()
                .all(|secret| memchr::memmem::find(&bytes, secret).is_none()),
            "{}",
            path.display()
        );
    }
    assert!(
        secrets
            .iter()
            .all(|secret| memchr::memmem::find(&output.stderr, secret).is_none())
    );
    let get_permissions = |name: &str| directory.resolve_path(name).metadata().unwrap().permissions().mode() & 0o777;
    for (name, expected_permissions) in [
        ("data", 0o750),
        ("data/master.key", 0o600),
        ("data/keys", 0o600),
        ("data/spare/keys", 0o600),
        ("data/pin.json", 0o600),
        ("data/control.sock", 0o660),
    ] {
        assert_eq!(get_permissions(name), expected_permissions, "{name}");
    }
}

#[test]
fn visits_without_donation_store_only_counters() {
    let mut booth = TestBooth::start_with_defaults();
    let read_data_files = |directory: &TestDirectory| {
        let mut paths = list_files_recursively(&directory.resolve_path("data"));
        paths.retain(|path| !path.ends_with("counts.json") && !path.to_string_lossy().contains("/.tmp"));
        paths.sort();
        paths
            .into_iter()
            .map(|path| (std::fs::read(&path).unwrap(), path))
            .collect::<Vec<_>>()
    };
    booth.wait_for_status("0 stored");
    std::thread::sleep(Duration::from_millis(1200));
    assert!(booth.get_view().can_donate);
    let initial_files = read_data_files(&booth.directory);

    let press_buttons = |booth: &mut TestBooth, touches: &[Touch]| {
        booth.send_touches(touches);
        booth.driver.advance_time(DEBOUNCE_DELAY_S);
    };
    let reveal_touches = [Touch::Key('3'), Touch::Key('0'), Touch::Next, Touch::Next];
    // A player who gives their age, then visitors who decline, leave a ticked form, and act a second walk.
    for touches in [
        &[][..],
        &[Touch::Donate, Touch::Toggle(Purpose::Age), Touch::Decline],
        &[Touch::Donate, Touch::Toggle(Purpose::Age)],
        &[Touch::OpenChallenges, Touch::Challenge(Challenge::Older)],
    ] {
        let crossing = create_crossing(generate_person(30.0, 1), LaneSide::Left, 1.0);
        booth.simulate_crossings([crossing.clone()]);
        press_buttons(&mut booth, &reveal_touches);
        assert!(matches!(booth.get_view().screen, Screen::Result(_)));
        press_buttons(&mut booth, touches);
        if matches!(booth.get_view().screen, Screen::Walk(_)) {
            booth.simulate_crossings([crossing]);
        }
        booth.driver.advance_time(62.0);
        assert!(matches!(booth.get_view().screen, Screen::Welcome));
    }
    drop(booth.station);
    assert!(read_data_files(&booth.directory) == initial_files);
    let counts: Value = serde_json::from_str(&booth.directory.read_file("data/counts.json")).unwrap();
    assert_eq!(counts["by_outcome"], serde_json::json!({ "measured": 4 }));
    assert_eq!(counts.as_object().unwrap().len(), 2);
}

#[test]
fn simulated_and_real_records_never_mix() {
    let directory = TestDirectory::new();
    directory.simulate_visits("--visits 4");
    directory.run_for_stdout("records export out");
    directory.create_directory("real");
    Store::open_or_create(&directory.resolve_path("real"), None)
        .unwrap()
        .assign_or_check_kind(StoreKind::Real)
        .unwrap();
    directory.assert_command_fails("rehearse --visits 1 --data-dir real", "this store is for real walks");
    directory.assert_command_fails("records import out --data-dir real", "these are simulated walks");
    let output = directory.build_command("run").env("DISPLAY", "none").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("this store is for simulated walks"));
}

#[test]
fn commands_work_while_booth_is_running() {
    let mut booth = TestBooth::start_with_defaults();
    let receipts = booth.simulate_visits(10);
    let directory = &booth.directory;
    directory.run_for_stdout(&format!("records show {}", receipts[0]));
    directory.run_for_stdout(&format!("records erase {}", receipts[0]));
    directory.run_for_stdout("records backup backups");
    assert_eq!(directory.count_records(), receipts.len() - 1);
    assert_eq!(
        directory.run_for_json("records export out")["records"],
        receipts.len() - 1
    );
    directory.assert_command_fails("rehearse --visits 1", "another gaitbooth is using these records");
    booth.wait_for_status(&format!("{} stored", receipts.len() - 1));
    assert!(
        booth
            .directory
            .capture_stdout("status --prometheus")
            .contains("gaitbooth_up 1")
    );
    drop(booth.station);
    assert_eq!(booth.directory.run_command("status").status.code(), Some(2));
}

#[test]
fn records_expire_after_retention_period_but_not_on_clock_jump() {
    let mut booth = TestBooth::start_with_settings(|settings| settings.consent.retention_days = Some(8));
    let donation_count = booth.simulate_visits(6).len();
    drop(booth.station);
    let count_records_at = |time| {
        booth
            .directory
            .run_at_time(time, "records count")
            .trim()
            .parse::<usize>()
            .unwrap()
    };
    assert_eq!(
        ["+10 years", "1970-01-02", "+6 days", "+9 days"].map(count_records_at),
        [donation_count, donation_count, donation_count, 0]
    );
    assert_eq!(
        count_records_at("+0 days"),
        donation_count,
        "`records count` must not erase expired records"
    );
    assert_eq!(count_records_at("+6 days"), donation_count);
    assert!(
        booth
            .directory
            .run_at_time("+9 days", "records scrub")
            .contains(&format!("{donation_count} expired records are erased"))
    );
    assert_eq!(count_records_at("+0 days"), 0);
    assert!(booth.directory.read_file("data/audit.log").contains("expiry"));
}

#[test]
fn find_and_erase_accept_input_variants_and_invalid_settings() {
    let directory = TestDirectory::new();
    let receipts = directory.simulate_visits("--visits 6");
    let day = parse_creation_date(&directory.run_for_json(&format!("records show {}", receipts[0])));
    for date_format in ["%Y-%-m-%-d", "%Y/%m/%d", "%d.%m.%Y"] {
        assert_ne!(
            directory.run_for_json(&format!("records find {}", day.strftime(date_format)))[0]["number"],
            Value::Null
        );
    }
    assert!(
        directory
            .capture_stderr("records find 04/01/2027")
            .contains("write the year first")
    );

    directory.write_file(
        "booth.toml",
        "[records]\nbackup_dir = 'unmounted'\n[hours]\nopen = '9:30'\nclose = '5:30'",
    );
    let findings = directory.capture_stdout("doctor");
    for finding in [
        "used for a rehearsal",
        "unmounted cannot be written",
        "the next morning",
    ] {
        assert!(findings.contains(finding), "{findings}");
    }
    directory.write_file("booth.toml", "[consent]\nretention_day = 3");
    directory.run_for_stdout(&format!(
        "records erase {}",
        receipts[0].to_lowercase().replace('-', " ")
    ));
    directory.write_file("booth.toml", "");
    assert_eq!(directory.count_records(), receipts.len() - 1);
}

#[test]
fn rehearsal_rejects_directory_set_up_for_real_booth() {
    let directory = TestDirectory::new();
    directory.run_for_stdout("setup --pin 2580");
    directory.assert_command_fails("rehearse --visits 1", "this directory is set up for a real booth");
    assert_eq!(
        Store::open(&directory.resolve_path("data"), None).unwrap().get_kind(),
        None
    );
}

#[test]
fn import_over_record_limit_fails_before_reading_records() {
    let directory = TestDirectory::new();
    let donation_count = directory.simulate_visits("--visits 4").len();
    directory.run_for_stdout("records export out");
    let manifest = directory
        .read_file("out/export.json")
        .replace(&format!("\"records\": {donation_count}"), "\"records\": 2000001");
    let checksum = data_encoding::HEXLOWER.encode(&Sha256::digest(&manifest));
    directory.write_file("out/export.json", manifest);
    directory.write_file("out/SHA256SUMS", format!("{checksum}  export.json\n"));
    directory.assert_command_fails("records import out --data-dir new", "at most 2000000 records");
}
