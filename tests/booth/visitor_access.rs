//! The visitor screens by keyboard, screen reader and unsteady touch, in another language, and with reduced motion.

use std::time::Duration;

use eframe::egui::accesskit::Live;
use eframe::egui::{Key, Role, ViewportId, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use gaitbooth::sim::MotionType;

use crate::harness::{TestBooth, wait_until};
use crate::ui_driver::UiDriver;

/// More than any screen has controls.
const MAX_FOCUS_STEP_COUNT: usize = 24;

/// Uses only the right arrow and Enter, as two of three arcade buttons would.
#[track_caller]
fn activate_by_keys(ui: &mut UiDriver, label: &str) {
    ui.wait_for_text(label).wait_for_debounce();
    for _ in 0..MAX_FOCUS_STEP_COUNT {
        ui.harness.key_press(Key::ArrowRight);
        ui.harness.run_steps(2);
        if (ui.harness.get_all_by_label(label)).any(|node| node.accesskit_node().is_focused()) {
            ui.harness.key_press(Key::Enter);
            ui.harness.step();
            return ui.wait_for_debounce();
        }
    }
    panic!("{label:?} never had the focus");
}

#[test]
fn three_buttons_reach_every_step_of_a_visit() {
    let mut ui = UiDriver::with_landscape_screen(TestBooth::start_with_defaults());
    activate_by_keys(&mut ui, "Start");
    ui.simulate_walk(30.0, MotionType::Walk);
    for label in [
        "3",
        "0",
        "Seal it and show me",
        "Skip",
        "Look closer",
        "Move through your stride",
    ] {
        activate_by_keys(&mut ui, label);
    }
    let read_phase = |ui: &UiDriver| {
        let node = ui.harness.get_by_role(Role::Slider);
        node.accesskit_node().numeric_value().unwrap()
    };
    let phase = read_phase(&ui);
    ui.harness.key_press(Key::Enter);
    ui.wait_for_debounce();
    assert!(((read_phase(&ui) - phase).rem_euclid(1.0) - 0.125).abs() < 1e-3);

    let purpose = "Research on recognising people by their walk";
    for label in [
        "My poster",
        "Join the parade",
        "Donate my walk",
        "Female",
        purpose,
        "I agree",
    ] {
        activate_by_keys(&mut ui, label);
    }
    ui.wait_for_receipt();
    for label in ["Change language", "Deutsch", "Weiter"] {
        activate_by_keys(&mut ui, label);
    }
    ui.wait_for_text("Mach ein Foto");
}

#[test]
fn slow_drifting_press_is_accepted_and_timeout_can_be_extended() {
    let mut ui = UiDriver::with_landscape_screen(TestBooth::start_with_defaults());
    ui.wait_for_debounce();
    let button_centre = ui.harness.get_by_label("Start").rect().center();
    ui.harness.drag_at(button_centre);
    ui.harness.run_steps(12);
    ui.harness.hover_at(button_centre + vec2(35.0, 12.0));
    ui.harness.drop_at(button_centre + vec2(35.0, 12.0));
    ui.wait_for_text("Off you go!");
    ui.booth.driver.advance_time(45.0);
    ui.wait_for_text("Are you still there?");
    let is_number = |label: String| label.parse::<u32>().is_ok();
    assert_eq!(
        (ui.harness.query_all_by(|node| node.value().is_some_and(is_number))).count(),
        0,
        "a number could be taken for an age"
    );
    ui.press_localised_buttons("more-time").wait_for_text("Off you go!");
}

#[test]
fn accessibility_tree_has_roles_focus_and_announcements() {
    let mut ui = UiDriver::with_landscape_screen(TestBooth::start_with_defaults());
    let get_role = |ui: &UiDriver, label| ui.harness.get_by_label(label).accesskit_node().role();
    let is_announced = |ui: &UiDriver, label| ui.harness.get_by_label(label).accesskit_node().live() == Live::Polite;
    ui.wait_for_debounce();
    assert_eq!(get_role(&ui, "Start"), Role::Button);
    assert_eq!(get_role(&ui, "Deutsch"), Role::RadioButton);
    assert!(is_announced(&ui, "How old is your walk?"));
    ui.harness.key_press(Key::ArrowRight);
    ui.wait_for_debounce();
    assert!(ui.harness.get_by_label("Start").accesskit_node().is_focused());

    ui.harness.get_by_label("Start").click_accesskit();
    ui.wait_for_text("Off you go!")
        .simulate_walk(30.0, MotionType::Walk)
        .press_localised_buttons("reveal skip");
    assert!(is_announced(&ui, "My guess is"));
    ui.press_localised_buttons("was-i-right");
    assert!(ui.harness.get_by_label("Next").accesskit_node().is_disabled());
    ui.type_on_keypad("30").press_localised_buttons("next donate");
    assert!(is_announced(&ui, "Before you donate"));
    assert_eq!(
        get_role(&ui, "Research on recognising people by their walk"),
        Role::CheckBox
    );
}

#[test]
fn reduced_motion_shows_still_pictures_and_draws_few_frames() {
    let mut ui = UiDriver::with_landscape_screen(TestBooth::start_with_settings(|settings| {
        settings.exhibit.reduce_motion = true;
    }));
    let assert_still = |ui: &mut UiDriver| {
        ui.harness.remove_cursor();
        let [first_image, second_image] = [0.0, 0.37].map(|delay_s| {
            ui.booth.driver.advance_time(delay_s + 0.01);
            ui.harness.run_steps(2);
            ui.harness.render().unwrap()
        });
        assert!(first_image == second_image);
        wait_until("the window stops requesting frames at the animation rate", || {
            ui.harness.step();
            ui.harness.output().viewport_output[&ViewportId::ROOT].repaint_delay > Duration::from_millis(400)
        });
    };
    assert_still(&mut ui);
    ui.simulate_walk(30.0, MotionType::Walk);
    for message_id in ["reveal", "skip", "look-closer", "challenge"] {
        assert_still(&mut ui);
        ui.press_localised_buttons(message_id);
    }
}
