//! The approval PIN, and the keypad that PINs are typed on.

use eframe::egui::Role;
use egui_kittest::kittest::Queryable;
use gaitbooth::sim::MotionType;
use gaitbooth::sim::visitor::SIMULATED_STAFF_PIN;
use gaitbooth::station::StaffCommand;
use gaitbooth::visit::Screen;

use crate::harness::{TestBooth, TestDirectory, parse_record_id};
use crate::ui_driver::UiDriver;

const APPROVAL_PIN: &str = "1357";

fn start_booth_with_approval_pin() -> TestBooth {
    let booth = TestBooth::start_with_defaults();
    let output = booth
        .directory
        .run_for_stdout(&format!("setup --approval-pin {APPROVAL_PIN}"));
    assert_eq!(output, "The approval PIN is set.");
    booth
}

#[test]
fn approval_pin_pauses_and_starts_walk_through_but_opens_no_record() {
    let mut booth = start_booth_with_approval_pin();
    let receipt = std::iter::repeat_with(|| booth.simulate_visits(1))
        .flatten()
        .next()
        .unwrap();
    let mut ui = UiDriver::with_landscape_screen(booth);
    ui.unlock_with_pin(APPROVAL_PIN).check_screen("approver");
    assert_eq!(
        ui.harness.query_all_by_role(Role::RadioButton).count(),
        1,
        "only the Status tab is offered"
    );
    let record_id = parse_record_id(&receipt);
    for command in [
        StaffCommand::OpenRecord(record_id),
        StaffCommand::EraseRecord(record_id),
        StaffCommand::LoadStatistics,
    ] {
        ui.booth.station.handle.send_command(command);
    }
    ui.wait_for_message("staff-needs-staff-pin");
    assert!(ui.booth.get_view().staff.record.is_none());
    assert!(ui.booth.station.handle.vision.get_snapshot().preview_image.is_none());
    assert_eq!(ui.booth.directory.count_records(), 1);

    ui.press_button("Pause the booth").press_button("Close");
    assert!(matches!(ui.booth.get_view().screen, Screen::Unavailable(_)));
    let start_date = jiff::ZonedDateTime::now().date();
    ui.unlock_with_pin(APPROVAL_PIN)
        .press_button("Resume the booth")
        .press_button("Start walk-through")
        .press_button("Close");
    let is_walk_through = matches!(ui.booth.get_view().screen, Screen::WalkThrough(_));
    // The mode override expires at midnight.
    assert!(is_walk_through || jiff::ZonedDateTime::now().date() != start_date);
}

#[test]
fn either_pin_confirms_guardian() {
    for pin in [APPROVAL_PIN, SIMULATED_STAFF_PIN] {
        let mut ui = UiDriver::with_landscape_screen(start_booth_with_approval_pin());
        ui.press_localised_buttons("start")
            .simulate_walk(8.0, MotionType::Walk)
            .type_on_keypad("8")
            .press_localised_buttons("seal skip donate female purpose-age agree-guardian");
        ui.type_on_keypad("0000")
            .press_localised_buttons("confirm-pin")
            .wait_for_text("That PIN is not right");
        assert_eq!(ui.booth.directory.count_records(), 0);
        ui.type_on_keypad(pin)
            .press_localised_buttons("confirm-pin")
            .wait_for_receipt();
        assert_eq!(ui.booth.directory.count_records(), 1);
    }
}

#[test]
fn held_key_looks_like_other_keys() {
    let mut ui = UiDriver::with_landscape_screen(TestBooth::start_with_defaults());
    ui.press_button("Staff");
    let key_area = ui.harness.get_by_label("5").rect();
    let render_key = |ui: &mut UiDriver| {
        ui.harness.run_steps(3);
        let image = ui.harness.render().unwrap();
        // The upper half of the key, as the harness draws a cursor below its centre.
        let area = key_area.expand(8.0);
        image::imageops::crop_imm(&image, area.left() as u32, area.top() as u32, area.width() as u32, 40).to_image()
    };
    let idle_image = render_key(&mut ui);
    ui.harness.hover_at(key_area.center());
    ui.harness.drag_at(key_area.center());
    assert!(render_key(&mut ui) == idle_image, "the held key is highlighted");
    ui.harness.drop_at(key_area.center());
    ui.wait_for_text("•");
}

#[test]
fn setup_command_keeps_pins_distinct() {
    let directory = TestDirectory::new();
    directory.assert_command_fails("setup --approval-pin 1357", "needs a staff PIN");
    directory.run_for_stdout("setup --pin 2580 --approval-pin 1357");
    directory.assert_command_fails("setup --approval-pin 2580", "must differ");
    directory.assert_command_fails("setup --pin 1357", "must differ");
    directory.run_for_stdout("setup --approval-pin none");
    directory.run_for_stdout("setup --pin 1357");
}
