//! The set-up wizard, from a new booth to its first visitor.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;
use std::thread::JoinHandle;

use eframe::egui::{Role, Vec2};
use egui_kittest::kittest::Queryable;
use gaitbooth::gait::WALKING_HEIGHT_RATIO;
use gaitbooth::settings::{EXAMPLE_TOML, Settings};
use gaitbooth::sim::{GaitGroundTruth, MotionType};
use gaitbooth::station::StaffCommand;
use gaitbooth::station::staff::setup::{KeyChallenge, SetupCommand};
use gaitbooth::visit::{Screen, VisitOutcome};

use crate::console_driver::{CALIBRATION_POINTS_M, DONATION_SETTINGS, for_each_layout, start_unprepared_booth};
use crate::harness::{TestBooth, TestDirectory, generate_person, wait_until};
use crate::statistics::{load_real_counters, record_visits};
use crate::ui_driver::UiDriver;
use crate::usb_stick::SimulatedStick;

/// Stands in for `gaitbooth-clock.socket`. The thread returns the first two requests.
fn spawn_clock_service(directory: &TestDirectory) -> JoinHandle<Vec<String>> {
    let listener = UnixListener::bind(directory.resolve_path("clock")).unwrap();
    std::thread::spawn(move || {
        let answer_request = |_| {
            let (mut connection, _) = listener.accept().unwrap();
            let request = BufReader::new(&connection).lines().next().unwrap().unwrap();
            writeln!(connection, "ok").unwrap();
            request
        };
        (0..2).map(answer_request).collect()
    })
}

fn restart_booth(booth: TestBooth) -> TestBooth {
    let TestBooth {
        driver,
        station,
        directory,
    } = booth;
    drop((driver, station));
    start_unprepared_booth(directory)
}

fn complete_clock_step(ui: &mut UiDriver) {
    let clock_service = spawn_clock_service(&ui.booth.directory);
    ui.check_screen("02-clock").press_console_buttons("setup-change-zone");
    ui.type_on_keypad("to")
        .check_screen("02-zone")
        .type_text("ky")
        .press_button("Asia/Tokyo");
    ui.press_console_buttons("setup-change-time").check_screen("02-time");
    ui.press_button(&format!("+1 {}", ui.get_console_text("setup-day")));
    ui.press_console_buttons("staff-save")
        .wait_for_message("setup-clock-about");
    let requests = clock_service.join().unwrap();
    assert_eq!(requests[0], "zone Asia/Tokyo");
    let requested_time_s: i64 = requests[1].strip_prefix("time ").unwrap().parse().unwrap();
    let offset_h = (requested_time_s - jiff::Timestamp::now().as_second()) / 3600;
    assert!((22..=25).contains(&offset_h), "{offset_h}");
    // The label of the forward button depends on this machine's time zone.
    let is_zone_set = jiff::tz::TimeZone::system()
        .iana_name()
        .is_some_and(|name| !name.ends_with("UTC"));
    ui.press_console_buttons(if is_zone_set { "setup-next-step" } else { "setup-later" });
}

fn complete_pin_and_key_steps(ui: &mut UiDriver) {
    ui.wait_for_message("setup-pins-loss")
        .check_screen("03-pins")
        .press_console_buttons("setup-staff-pin-set");
    ui.submit_text("4711")
        .submit_text("4712")
        .wait_for_message("setup-pin-mismatch");
    ui.submit_text("4711")
        .type_text("4711")
        .check_screen("03-pin-entry")
        .press_console_buttons("staff-save setup-approval-pin-set");
    ui.submit_text("4711")
        .submit_text("4711")
        .wait_for_message("setup-pins-must-differ");
    ui.submit_text("1234")
        .submit_text("1234")
        .wait_for_message("setup-approval-pin-remove");

    ui.press_console_buttons("setup-next-step")
        .check_screen("04-key")
        .press_console_buttons("setup-show-key");
    let key = ui.booth.directory.read_recovery_key();
    ui.wait_for_text(&key[..19])
        .check_screen("04-key-shown")
        .press_console_buttons("setup-key-written");
    ui.assert_text_absent(&key[..9]);
    let KeyChallenge {
        group_numbers,
        expected_input,
    } = KeyChallenge::from_key(&key);
    let groups: Vec<&str> = key.split('-').collect();
    assert_eq!(group_numbers.map(|number| groups[number - 1]).concat(), expected_input);
    let wrong_symbol = if expected_input.as_bytes()[3] == b'2' { "3" } else { "2" };
    ui.check_screen("04-key-prompt")
        .type_text(&format!("{}{wrong_symbol}XXXX", &expected_input[..3]))
        .wait_for_message("setup-key-group-wrong");
    ui.check_screen("04-key-entry").press_console_buttons("staff-delete");
    ui.type_text(&expected_input[3..].to_lowercase())
        .wait_for_message("setup-key-confirmed");
    ui.booth
        .station
        .handle
        .send_command(StaffCommand::Setup(SetupCommand::ShowRecoveryKey));
    ui.wait_for_text("already been confirmed")
        .press_console_buttons("setup-next-step");
}

fn complete_lane_steps(ui: &mut UiDriver) {
    ui.check_screen("05-camera").press_console_buttons("setup-next-step");
    ui.wait_for_message("setup-beams-loss")
        .check_screen("06-beams")
        .press_console_buttons("setup-later");
    ui.check_screen("07-calibration").press_console_buttons("staff-next");
    let walking_height_m = GaitGroundTruth::from_person(&generate_person(30.0, 1)).height_m;
    for length_cm in [
        100.0,
        400.0,
        200.0,
        150.0,
        (100.0 * walking_height_m / WALKING_HEIGHT_RATIO).round(),
    ] {
        ui.check_screen("07-length").submit_text(&length_cm.to_string());
    }
    for point_m in CALIBRATION_POINTS_M {
        ui.touch_lane_point(point_m)
            .press_console_buttons("staff-left")
            .check_screen("07-point")
            .press_console_buttons("staff-next");
    }
    ui.booth.driver.simulate_frames(2.2);
    ui.simulate_walk(30.0, MotionType::Walk)
        .wait_for_message("staff-check-good");
    ui.check_screen("07-check")
        .press_console_buttons("staff-save setup-next-step");
}

fn complete_museum_steps(ui: &mut UiDriver) {
    ui.check_screen("08-museum").open_field("setup-museum-name");
    ui.press_console_buttons("setup-key-shift")
        .type_on_keypad("Ha")
        .press_button("äñ#")
        .type_on_keypad("ö");
    ui.press_button("かな")
        .type_on_keypad("か”")
        .check_screen("08-keyboard")
        .press_console_buttons("staff-save");
    ui.open_field("setup-museum-contact").submit_text("desk@example.org");
    ui.open_field("setup-retention")
        .type_text("365")
        .check_screen("08-number")
        .press_console_buttons("staff-save setup-next-step");

    ui.open_field("language")
        .press_console_buttons("setup-use-example")
        .check_screen("09-editor");
    ui.press_console_buttons("staff-save")
        .wait_for_message("setup-wording-loss")
        .check_screen("09-wording");
    ui.press_console_buttons("setup-later setup-fixed-hours")
        .wait_for_text("17:30")
        .check_screen("10-hours");
    ui.press_console_buttons("setup-all-day setup-later")
        .wait_for_message("setup-no-drive");
    ui.check_screen("11-backup").press_console_buttons("setup-later");
}

fn run_wizard(language_code: &str, screen_size: Vec2) {
    let directory = TestDirectory::new();
    directory.write_file(
        "booth.toml",
        EXAMPLE_TOML.replace("usb_dir = \"/media\"", "usb_dir = \"/nonexistent\""),
    );
    let mut ui = UiDriver::new(start_unprepared_booth(directory), screen_size);
    let view = ui.booth.get_view();
    let language = view
        .appearance
        .console_languages
        .iter()
        .find(|language| language.get_code() == language_code);
    ui.wait_for_message("setup-first-language").wait_for_debounce();
    ui.harness
        .get_all_by_role_and_label(Role::RadioButton, &language.unwrap().get_text("language"))
        .next()
        .unwrap()
        .click();
    ui.wait_for_settings(|settings| settings.museum.languages[0] == language_code);
    ui.check_screen("01-languages").press_console_buttons("setup-next-step");
    complete_clock_step(&mut ui);
    complete_pin_and_key_steps(&mut ui);
    complete_lane_steps(&mut ui);
    complete_museum_steps(&mut ui);
    ui.booth.driver.simulate_frames(2.2);
    ui.simulate_walk(9.0, MotionType::Walk)
        .wait_for_message("setup-walk-measured");
    ui.check_screen("12-test-walk").press_console_buttons("setup-finish");
    wait_until("a visitor can donate", || {
        ui.booth.driver.simulate_frames(0.2);
        let view = ui.booth.get_view();
        matches!(view.screen, Screen::Welcome) && view.can_donate
    });

    let settings = Settings::load_file(&ui.booth.directory.resolve_path("booth.toml")).unwrap();
    assert_eq!(settings.museum.name, "Haöが");
    assert_eq!(
        (settings.consent.retention_days, settings.consent.version.as_str()),
        (Some(365), "1")
    );
    assert!(settings.scene.get_geometry().is_some());
    let saved_text = ui.booth.directory.read_file("booth.toml");
    for (_, comment) in EXAMPLE_TOML.lines().filter_map(|line| line.split_once("# ")) {
        assert!(saved_text.contains(comment), "the comment {comment:?} was lost");
    }
}

#[test]
fn wizard_sets_up_new_booth_in_every_language_and_orientation() {
    for_each_layout(run_wizard);
}

#[test]
fn wizard_without_pin_takes_no_donations_and_returns_briefly_until_first_visit() {
    let directory = TestDirectory::new();
    directory.write_file("booth.toml", DONATION_SETTINGS);
    let mut ui = UiDriver::with_landscape_screen(start_unprepared_booth(directory));
    ui.booth
        .station
        .handle
        .send_command(StaffCommand::Setup(SetupCommand::ShowRecoveryKey));
    ui.wait_for_message("staff-needs-staff-pin");
    ui.booth.wait_for_status("not confirmed");
    let stick_path = ui.booth.directory.resolve_path("stick");
    let _stick = SimulatedStick::mount_at(&stick_path);
    ui.booth
        .station
        .handle
        .send_command(StaffCommand::Setup(SetupCommand::UseBackupDrive(stick_path)));
    ui.wait_for_settings(|settings| settings.records.backup_dir.is_some());
    ui.press_console_buttons("setup-skip-all")
        .wait_for_message("setup-pins-loss");
    ui.press_console_buttons("setup-finish staff-button")
        .submit_text("0000")
        .wait_for_message("staff-pin-not-set");
    assert!(!ui.booth.get_view().can_donate);

    let UiDriver { harness, booth } = ui;
    drop(harness);
    let mut booth = restart_booth(booth);
    assert!(booth.get_view().staff.setup.is_wizard_open);
    booth.driver.advance_time(121.0);
    assert!(!booth.get_view().staff.is_unlocked);

    // Once the public has used the booth, a restart must not let a visitor set the PIN.
    booth.simulate_visits(3);
    assert!(!restart_booth(booth).get_view().staff.is_unlocked);
}

#[test]
fn setting_pin_by_command_closes_wizard_for_good() {
    let mut booth = start_unprepared_booth(TestDirectory::new());
    assert!(booth.get_view().staff.setup.is_wizard_open);
    booth.directory.run_for_stdout("setup --pin 4711");
    wait_until("the wizard is closed", || !booth.get_view().staff.is_unlocked);

    booth.directory.write_file("data/pin.json", "{");
    booth = restart_booth(booth);
    assert!(!booth.get_view().staff.is_unlocked, "with a damaged PIN file");
    booth.directory.remove_file("data/pin.json");
    assert!(!restart_booth(booth).get_view().staff.is_unlocked, "without a PIN file");
}

#[test]
fn used_or_configured_booth_opens_no_wizard() {
    let prepare_directories: [fn(&TestDirectory); 8] = [
        |directory| _ = directory.simulate_visits("--visits 4"),
        |directory| {
            directory.simulate_visits("--visits 4");
            directory.write_file("data/setup.json", "\"awaiting_pin\"");
        },
        |directory| {
            directory.create_directory("data");
            directory.write_file("data/landmarks.json", "{}");
        },
        |directory| {
            directory.write_file("booth.toml", "records.key_file = 'master.key'");
        },
        |directory| directory.write_file("booth.toml", "records.backup_dir = 'unmounted/backups'"),
        |directory| directory.write_file("booth.toml", "records.exchange_dir = 'unmounted/exchange'"),
        |directory| {
            directory.create_directory("data");
            directory.write_file("data/setup.json", "\"awaiting_pin\"");
            directory.write_file("booth.toml", "records.backup_dir = 'unmounted/backups'");
        },
        |directory| {
            record_visits(&load_real_counters(directory), 1, 1, VisitOutcome::Measured, "en");
            directory.write_file("data/setup.json", "\"awaiting_pin\"");
        },
    ];
    for (case_index, prepare_directory) in prepare_directories.into_iter().enumerate() {
        let directory = TestDirectory::new();
        prepare_directory(&directory);
        assert!(
            !start_unprepared_booth(directory).get_view().staff.is_unlocked,
            "case {case_index}"
        );
    }
}
