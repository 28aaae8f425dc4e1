//! What `status`, `doctor` and the console's Status tab say about backups, the PIN, rejections and the exchange.

use gaitbooth::gait::RejectionReason;
use gaitbooth::visit::VisitOutcome;
use jiff::Timestamp;
use serde_json::Value;

use crate::harness::{TestBooth, TestDirectory};
use crate::snapshot::{LANDSCAPE_SIZE, PORTRAIT_SIZE};
use crate::statistics::{create_time, load_real_counters};
use crate::ui_driver::UiDriver;

const NO_CAMERA_SETTINGS: &str = "[camera]\ndevice = 'no-camera'\n";

/// Returns the level, the state and the remedy of `part`, when the clock is `time_offset` ahead.
fn get_doctor_finding(directory: &TestDirectory, time_offset: &str, part: &str) -> String {
    let output = directory.run_with_wrapper(&["faketime", time_offset], "doctor --json");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let finding = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .find(|finding| finding["part"] == part)
        .unwrap();
    ["level", "state", "remedy"]
        .map(|field| finding[field].as_str().unwrap())
        .join(": ")
}

fn record_walks(directory: &TestDirectory, time: Timestamp, walks: &[(VisitOutcome, usize)]) {
    let counters = load_real_counters(directory);
    for &(outcome, count) in walks {
        (0..count).for_each(|_| counters.record_walk_through_outcome(outcome, time));
    }
    counters.save_if_changed();
}

#[test]
fn doctor_warns_of_missing_pin_and_of_missing_old_or_deleted_backup() {
    let directory = TestDirectory::new();
    directory.write_file("booth.toml", NO_CAMERA_SETTINGS);
    let assert_finding = |time_offset, part, expected_prefix: &str| {
        let finding = get_doctor_finding(&directory, time_offset, part);
        assert!(finding.starts_with(expected_prefix), "{finding}");
    };
    assert_finding("+0 days", "pin", "warning: there is no staff PIN");
    assert_finding("+0 days", "backup", "ok: none is needed");
    assert!(!directory.simulate_visits("--visits 8").is_empty());
    assert_finding("+0 days", "backup", "warning: there is none");
    let backup = directory.run_for_json("records backup disk");
    assert_finding("+36 hours", "backup", "ok: the latest was made a day ago");
    directory.remove_directory(backup["path"].as_str().unwrap());
    assert_finding("+108 hours", "backup", "warning: the latest is 4 days old");
    directory.write_file("disk/other", "");
    assert_finding("+36 hours", "backup", "warning: there is none");
}

#[test]
fn doctor_warns_of_unconfirmed_recovery_key() {
    let directory = TestDirectory::new();
    directory.write_file("booth.toml", NO_CAMERA_SETTINGS);
    directory.create_directory("data");
    directory.write_file("data/setup.json", "\"awaiting_recovery_key\"");
    assert!(get_doctor_finding(&directory, "+0 days", "recovery").starts_with("warning: not confirmed"));
}

#[test]
fn rise_in_rejections_names_the_reason_that_rose() {
    let directory = TestDirectory::new();
    directory.write_file("booth.toml", NO_CAMERA_SETTINGS);
    let crowding = VisitOutcome::Rejected(RejectionReason::SeveralPeople);
    let lighting = VisitOutcome::Rejected(RejectionReason::PoorSilhouette);
    let get_day = |day_index: i8| create_time(1 + day_index, 12, 0);
    record_walks(
        &directory,
        get_day(0),
        &[(crowding, 300), (VisitOutcome::Measured, 700)],
    );
    record_walks(&directory, get_day(1), &[(crowding, 40), (VisitOutcome::Measured, 60)]);
    assert!(get_doctor_finding(&directory, "+0 days", "walks").starts_with("ok: 40 of the last 100"));
    record_walks(
        &directory,
        get_day(2),
        &[(VisitOutcome::Measured, 42), (crowding, 30), (lighting, 28)],
    );
    let finding = get_doctor_finding(&directory, "+0 days", "walks");
    assert!(
        finding.starts_with("warning: 58 of the last 100") && finding.contains("Check the lights"),
        "{finding}"
    );
}

#[test]
fn status_follows_backups_and_unsent_withdrawals() {
    let mut booth = TestBooth::start_with_defaults();
    let receipt = std::iter::repeat_with(|| booth.simulate_visits(1))
        .flatten()
        .next()
        .unwrap();
    booth.wait_for_status("a failed disk would lose every donation");
    assert_eq!(booth.directory.run_command("status").status.code(), Some(1));
    booth.directory.run_for_stdout("records backup disk");
    booth.wait_for_status("the latest was made under a day ago");

    booth.directory.run_for_stdout("records exchange stick");
    booth.directory.rename_path("stick", "pocket");
    booth.directory.run_for_stdout(&format!("records erase {receipt}"));
    booth.wait_for_status("erasures that have not reached the other booths: 1");
    booth.directory.run_for_stdout("records exchange pocket");
    booth.wait_for_status("the last round was under a day ago");
}

/// The driver fails on any clipped text.
#[test]
fn status_and_figures_fit_in_every_language() {
    for screen_size in [LANDSCAPE_SIZE, PORTRAIT_SIZE] {
        let directory = TestDirectory::new();
        let crowding = VisitOutcome::Rejected(RejectionReason::SeveralPeople);
        record_walks(
            &directory,
            Timestamp::now(),
            &[(VisitOutcome::Measured, 1000), (crowding, 2000)],
        );
        let exchange_directory = directory.resolve_path("stick");
        let booth = TestBooth::start_in_directory(
            directory,
            |settings| settings.records.exchange_dir = Some(exchange_directory),
            |_| {},
        );
        let appearance = booth.get_view().appearance.clone();
        let mut ui = UiDriver::new(booth, screen_size);
        ui.unlock_console();
        for language in &appearance.console_languages {
            ui.wait_for_text(&language.get_text("health-backup-none"))
                .wait_for_text(&language.get_text("health-exchange-unjoined-remedy"))
                .assert_text_absent("{");
            ui.press_button(&language.get_text("status-more"))
                .wait_for_text(&language.get_text("health-part-records"))
                .press_button(&language.get_text("staff-tab-figures"))
                .wait_for_text(&language.get_text("figures-hours"))
                .assert_text_absent("{");
            ui.press_button(&language.get_text("staff-tab-status"))
                .press_button(&language.get_text("language"));
        }
    }
}
