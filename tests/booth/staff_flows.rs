//! End-to-end flows through the staff console.

use eframe::egui::{Rect, pos2};
use egui_kittest::kittest::Queryable;
use gaitbooth::gait::{CarryingLabel, WALKING_HEIGHT_RATIO};
use gaitbooth::settings::Settings;
use gaitbooth::sim::{CarriedObject, GaitGroundTruth, MotionType, SimulatedPerson};
use gaitbooth::visit::Screen;

use crate::console_driver::CALIBRATION_POINTS_M;
use crate::harness::{TestBooth, TestDirectory, generate_person, wait_until};
use crate::ui_driver::UiDriver;

// Areas of the staff console that differ between runs and are masked in snapshots, in pixels at 1280×720.
const STATUS_FRAME_RATE_AREA: Rect = Rect::from_min_max(pos2(225.0, 178.0), pos2(880.0, 222.0));
const CAMERA_FRAME_RATE_AREA: Rect = Rect::from_min_max(pos2(780.0, 180.0), pos2(1240.0, 216.0));
const VISITS_BY_HOUR_AREA: Rect = Rect::from_min_max(pos2(45.0, 114.0), pos2(470.0, 290.0));
const PERIOD_AREA: Rect = Rect::from_min_max(pos2(960.0, 76.0), pos2(1240.0, 345.0));
/// The estimates depend on when the background refit finishes.
const ACCURACY_AREA: Rect = Rect::from_min_max(pos2(500.0, 372.0), pos2(920.0, 575.0));
const REVIEW_ANIMATION_AREA: Rect = Rect::from_min_max(pos2(45.0, 90.0), pos2(270.0, 570.0));

#[test]
fn staff_pause_review_and_erase_after_entering_pin() {
    let mut booth = TestBooth::start_with_defaults();
    let receipts = booth.simulate_visits(14);
    let mut ui = UiDriver::with_landscape_screen(booth);
    ui.press_button("Staff")
        .type_on_keypad("9999")
        .press_button("Unlock")
        .wait_for_text("That PIN is not right")
        .assert_snapshot("staff-pin", &[])
        .press_button("Back");
    ui.unlock_console()
        .wait_for_text(&format!("{} stored", receipts.len()))
        .assert_snapshot("staff-status", &[STATUS_FRAME_RATE_AREA])
        .press_button("Camera")
        .wait_for_text("Left beam")
        .assert_snapshot("staff-camera", &[CAMERA_FRAME_RATE_AREA]);
    ui.press_button("Figures")
        .wait_for_text("Visits by hour")
        .assert_snapshot("staff-figures", &[VISITS_BY_HOUR_AREA, ACCURACY_AREA, PERIOD_AREA]);
    ui.press_button("Review")
        .wait_for_text(&format!("{} left", receipts.len()))
        .press_button("On the back")
        .press_button("Accept");
    ui.wait_for_text(&format!("{} left", receipts.len() - 1))
        .press_button("Reject")
        .wait_for_text(&format!("{} left", receipts.len() - 2));
    let records: Vec<_> = receipts
        .iter()
        .map(|receipt| ui.booth.directory.run_for_json(&format!("records show {receipt}")))
        .collect();
    assert!(
        records
            .iter()
            .any(|record| record["review"] == "accepted" && record["carrying"] == "BaCO")
    );
    assert_eq!(
        ui.booth.directory.run_for_json("records export out")["records"],
        receipts.len() - 1
    );

    ui.press_button("Records")
        .wait_for_text("Find a record")
        .assert_snapshot("staff-records", &[])
        .type_on_keypad(&receipts[0])
        .press_button("Find")
        .press_button("Copy to a USB stick")
        .wait_for_text("no USB stick");
    ui.press_button("Erase")
        .press_button("Yes, erase it")
        .wait_for_text("The record is erased");
    assert_eq!(ui.booth.directory.count_records(), receipts.len() - 1);
    ui.press_button("Status")
        .press_button("Pause the booth")
        .press_button("Close")
        .wait_for_text("Back soon")
        .unlock_console()
        .wait_for_text("paused by staff")
        .press_button("Resume the booth")
        .press_button("Close")
        .wait_for_text("Start");
}

#[test]
fn guided_calibration_reports_verdict_and_is_saved() {
    let directory = TestDirectory::new();
    directory.write_file("booth.toml", "# Ours\n[scene]\nbackdrop = 'green'\n");
    let settings_file = directory.resolve_path("booth.toml");
    let person = generate_person(30.0, 1);
    let mut ui = UiDriver::with_landscape_screen(TestBooth::start_in_directory(
        directory,
        |_| {},
        |config| config.settings_file = Some(settings_file.clone()),
    ));
    ui.unlock_console()
        .press_button("Calibrate")
        .press_button("Next")
        .press_button("Next");
    let stature_cm = (100.0 * GaitGroundTruth::from_person(&person).height_m / WALKING_HEIGHT_RATIO).round() as u32;
    for centimetres in [100, 400, 200, 150, stature_cm] {
        ui.type_on_keypad(&centimetres.to_string()).press_button("Next");
    }
    // Pressing a tab by accident must not discard the entered values.
    ui.press_button("Calibrate")
        .wait_for_text("Point 1")
        .press_button("Figures")
        .press_button("Calibrate");
    for _ in 0..7 {
        ui.press_button("Next");
    }
    for point_m in CALIBRATION_POINTS_M {
        ui.touch_lane_point(point_m).press_button("Left");
        if point_m == CALIBRATION_POINTS_M[0] {
            ui.assert_snapshot("staff-calibrate", &[]);
        }
        ui.press_button("Next");
    }
    ui.simulate_walk(12.0, MotionType::Walk)
        .wait_for_text("The walker's height is the likely cause");
    ui.simulate_walk(30.0, MotionType::Walk)
        .wait_for_text("Good")
        .press_button("Save")
        .wait_for_text("The calibration is saved");
    let geometry = Settings::load_file(&settings_file)
        .unwrap()
        .scene
        .get_geometry()
        .unwrap();
    assert!(
        (geometry.horizontal_fov_deg - 60.0).abs() < 0.2 && geometry.tilt_deg.abs() < 0.1,
        "{geometry:?}"
    );
    assert!(ui.booth.directory.read_file("booth.toml").starts_with("# Ours"));
}

#[test]
fn review_shows_walk_beside_its_labels() {
    let mut booth = TestBooth::start_with_defaults();
    while booth.simulate_visits(1).is_empty() {}
    UiDriver::with_landscape_screen(booth)
        .unlock_console()
        .press_button("Review")
        .wait_for_text("1 left")
        .press_button("On the back")
        .assert_snapshot("staff-review", &[REVIEW_ANIMATION_AREA])
        .press_button("Skip")
        .wait_for_text("All done");
}

#[test]
fn review_erases_child_who_stated_adult_age() {
    let mut ui = UiDriver::with_landscape_screen(TestBooth::start_with_defaults());
    ui.complete_donation(&[generate_person(6.0, 1)])
        .wait_for_text("Thank you")
        .press_localised_buttons("finish");
    ui.booth.wait_for_status("1 held for review");
    ui.unlock_console()
        .press_button("Review")
        .wait_for_text("Flagged")
        .press_button("Erase")
        .wait_for_text("No, keep it")
        .wait_for_debounce();
    // The second touch of a double tap hits "Accept", and must be ignored.
    for label in ["No, keep it", "Accept"] {
        ui.harness.get_by_label(label).click();
        ui.harness.run_steps(2);
    }
    assert_eq!(ui.booth.directory.count_records(), 1);
    ui.press_button("Erase")
        .press_button("Yes, erase it")
        .wait_for_text("The record is erased")
        .wait_for_text("All done");
    assert_eq!(ui.booth.directory.count_records(), 0);
}

#[test]
fn held_record_is_exported_only_once_accepted() {
    let mut ui = UiDriver::with_landscape_screen(TestBooth::start_with_defaults());
    ui.complete_donation(&[generate_person(6.0, 1)])
        .press_localised_buttons("finish");
    ui.booth.wait_for_status("1 stored; 1 held for review");
    let directory = &ui.booth.directory;
    let manifest = directory.run_for_json("records export held");
    assert_eq!([&manifest["records"], &manifest["held_for_review"]], [0, 1]);
    assert!(!directory.resolve_path("held/booth").exists());
    let metrics = directory.capture_stdout("status --prometheus");
    assert!(metrics.contains("gaitbooth_records_held_for_review 1"), "{metrics}");

    ui.unlock_console()
        .press_button("Review")
        .wait_for_text("Flagged")
        .press_button("Accept")
        .wait_for_text("All done");
    assert_eq!(ui.booth.directory.run_for_json("records export accepted")["records"], 1);
    wait_until("no record is held", || {
        ui.booth.driver.simulate_frames(0.2);
        ui.booth
            .directory
            .capture_stdout("status --prometheus")
            .contains("held_for_review 0")
    });
}

#[test]
fn search_by_day_and_age_finds_every_donor() {
    let mut ui = UiDriver::with_landscape_screen(TestBooth::start_with_defaults());
    for seed in 0..9 {
        ui.complete_donation(&[generate_person(30.0, seed)])
            .wait_for_text("Thank you")
            .press_localised_buttons("finish");
    }
    ui.unlock_console()
        .press_button("Records")
        .press_button("Receipt lost")
        .wait_for_text("Nothing found");
    ui.press_button("+10 years")
        .press_button("+10 years")
        .wait_for_text("9 found")
        .press_button("Later")
        .wait_for_debounce();
    let last_summary = ui.booth.get_view().staff.search_results.as_ref().unwrap()[8].clone();
    let open_last_result = |ui: &mut UiDriver| {
        ui.wait_for_debounce();
        ui.harness.get_all_by_label_contains("guessed ").last().unwrap().click();
        ui.wait_for_text("agreed to age and recognition");
        assert_eq!(
            ui.booth.get_view().staff.record.as_ref().unwrap().summary.id,
            last_summary.id
        );
    };
    open_last_result(&mut ui);
    open_last_result(ui.press_button("Back").wait_for_text("9 found"));
    ui.press_button("Erase")
        .press_button("Yes, erase it")
        .wait_for_text("8 found")
        .press_button("Back")
        .wait_for_text("Find a record");
    let output = ui.booth.directory.run_for_stdout("records find today --age 30");
    assert!(
        output.starts_with("8 found") && !output.contains(&format!("{:08}", last_summary.number)),
        "{output}"
    );
}

#[test]
fn review_suggests_label_once_two_labels_have_ten_examples() {
    let mut ui = UiDriver::with_landscape_screen(TestBooth::start_with_defaults());
    let carried_objects = [CarriedObject::None, CarriedObject::Backpack];
    let labels = [CarryingLabel::Nothing, CarryingLabel::Back];
    let mut geis = Vec::new();
    for (seed, carried_object) in (0..24).zip(carried_objects.into_iter().cycle()) {
        ui.complete_donation(&[SimulatedPerson {
            carried_object,
            ..generate_person(30.0, seed)
        }]);
        let Screen::Result(screen) = &ui.booth.get_view().screen else {
            panic!("expected `Screen::Result`")
        };
        geis.push(screen.result.get_main_walk().gei.clone());
        ui.wait_for_text("Thank you").press_localised_buttons("finish");
    }

    ui.unlock_console().press_button("Review");
    let mut example_counts = [0, 0];
    let mut suggestion_count = 0;
    for remaining_count in (1..=24).rev() {
        ui.wait_for_text(&format!("{remaining_count} left"));
        let staff_view = ui.booth.get_view().staff.clone();
        let reviewed_gei = &staff_view.record.as_ref().unwrap().body.passes[0].gei;
        let label_index = geis.iter().position(|gei| gei == reviewed_gei).unwrap() % 2;
        let label = labels[label_index];
        let has_enough_examples = example_counts.iter().all(|&count| count >= 10);
        assert_eq!(staff_view.suggested_carrying, has_enough_examples.then_some(label));
        if staff_view.suggested_carrying.is_some() {
            ui.wait_for_text(&format!("Suggestion: {}", label.get_description()));
            suggestion_count += 1;
        }
        ui.press_button(label.get_description()).press_button("Accept");
        example_counts[label_index] += 1;
    }
    assert!(suggestion_count >= 2);
}

#[test]
fn untrusted_date_requires_staff_confirmation() {
    let directory = TestDirectory::new();
    let donation_count = directory.simulate_visits("--visits 6").len();
    directory.write_file("data/last-seen", "2024-06-01T00:00:00Z");
    let mut ui = UiDriver::with_landscape_screen(TestBooth::start_in_directory(directory, |_| {}, |_| {}));
    ui.unlock_console()
        .press_button("Check the date")
        .wait_for_text("Is today")
        .press_button("No, go back")
        .wait_for_text("hard to believe");
    ui.press_button("Check the date")
        .press_button("That date is right")
        .wait_for_text(&format!("{donation_count} stored"));
}
