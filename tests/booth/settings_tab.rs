//! The Settings tab, and the rest of the console in each of its languages.

use eframe::egui::{Key, Role, Vec2};
use egui_kittest::kittest::Queryable;
use gaitbooth::capture::SignalLevel;
use gaitbooth::settings::{DayOfWeek, ExhibitMode};
use gaitbooth::sim::MotionType;
use gaitbooth::sim::visitor::SIMULATED_STAFF_PIN;
use gaitbooth::visit::Screen;
use tempfile::NamedTempFile;

use crate::console_driver::{DONATION_SETTINGS, for_each_layout, start_configured_booth};
use crate::harness::{TestBooth, TestDirectory, wait_until};
use crate::ui_driver::UiDriver;
use crate::usb_stick::SimulatedStick;

fn create_stick_file(ui: &UiDriver, suffix: &str) -> NamedTempFile {
    tempfile::Builder::new()
        .prefix("file")
        .suffix(suffix)
        .tempfile_in(ui.booth.directory.resolve_path("media/stick"))
        .unwrap()
}

fn pick_file(ui: &mut UiDriver, file: &NamedTempFile) {
    let file_name = file.path().file_name().unwrap().to_str().unwrap();
    ui.press_console_buttons("setup-from-stick")
        .wait_for_text(file_name)
        .check_screen("file-picker")
        .press_button(file_name);
}

fn change_appearance(ui: &mut UiDriver) {
    let logo_file = create_stick_file(ui, ".png");
    image::RgbImage::from_pixel(60, 20, [200, 40, 40].into())
        .save(&logo_file)
        .unwrap();
    ui.press_console_buttons("setup-look");
    pick_file(ui, &logo_file);
    ui.wait_for_message("setup-remove-logo");
    drop(logo_file);
    ui.press_console_buttons("setup-palette-light").wait_for_text("#faf7f0");
    ui.check_screen("look")
        .open_field("setup-colour-accent")
        .press_console_buttons("setup-key-clear");
    ui.submit_text("#ffffee")
        .wait_for_text("has a contrast of")
        .check_screen("look-error");
    ui.press_console_buttons("setup-key-clear").submit_text("004488");
    ui.wait_for_settings(|settings| settings.museum.accent.0 == [0x00, 0x44, 0x88]);
    assert!(ui.booth.get_view().appearance.logo.is_some());
    ui.press_console_buttons("setup-palette-standard staff-back");
}

fn change_wording(ui: &mut UiDriver, language_code: &str) {
    let text_file = create_stick_file(ui, ".txt");
    std::fs::write(&text_file, format!("\u{feff}{}\r\n", "保存します。".repeat(116))).unwrap();
    ui.press_console_buttons("setup-wording").open_field("language");
    pick_file(ui, &text_file);
    ui.wait_for_text("696").harness.key_press(Key::ArrowLeft);
    ui.type_text("12345")
        .wait_for_text("701")
        .press_console_buttons("staff-save staff-delete");
    ui.check_screen("long-wording").press_console_buttons("staff-save");
    ui.wait_for_settings(|settings| settings.consent.version == "2");
    assert!(ui.booth.get_view().appearance.settings.consent.wording[language_code].ends_with("ます1234。"));
    ui.press_console_buttons("staff-back");
}

fn change_seasonal_settings(language_code: &str, screen_size: Vec2) {
    let directory = TestDirectory::new();
    directory.create_directory("media");
    let _stick = SimulatedStick::mount_at(&directory.resolve_path("media/stick"));
    let donation_settings = DONATION_SETTINGS
        .replace("wording.en", &format!("wording.{language_code}"))
        .replace("[museum]", &format!("[museum]\nlanguages = ['{language_code}']"));
    let settings_text = format!(
        "{donation_settings}[beams]\ndriver = 'rppal'\n[exhibit]\nusb_dir = '{}'\nsound = true # Ask Kim first\n",
        directory.resolve_path("media").display()
    );
    let mut ui = UiDriver::new(start_configured_booth(directory, &settings_text), screen_size);
    ui.unlock_with_pin(SIMULATED_STAFF_PIN)
        .press_console_buttons("staff-tab-settings")
        .check_screen("settings");
    change_appearance(&mut ui);
    change_wording(&mut ui, language_code);

    ui.press_console_buttons("setup-beams setup-swap-beams")
        .wait_for_settings(|settings| settings.beams.left_line == 27);
    ui.press_console_buttons("setup-invert-beams")
        .wait_for_settings(|settings| settings.beams.broken_when == SignalLevel::Low);
    ui.check_screen("beams")
        .press_console_buttons("staff-back setup-backup")
        .wait_for_text("stick")
        .check_screen("backup");

    ui.press_console_buttons("staff-back setup-hours setup-fixed-hours")
        .wait_for_text("17:30");
    ui.press_button(&format!("+15 {}", ui.get_console_text("setup-unit-minutes")))
        .wait_for_text("17:45");
    ui.press_console_buttons("staff-monday")
        .wait_for_settings(|settings| settings.hours.closed_on == [DayOfWeek::Monday]);
    ui.press_console_buttons("staff-monday")
        .wait_for_settings(|settings| settings.hours.closed_on.is_empty());
    ui.press_console_buttons(
        "setup-all-day staff-back setup-visit setup-sound-off setup-motion-reduced setup-mode-walk-through",
    );
    ui.wait_for_settings(|settings| {
        settings.hours.open.is_none()
            && settings.exhibit.reduce_motion
            && !settings.exhibit.sound
            && settings.exhibit.mode == ExhibitMode::WalkThrough
    });
    ui.check_screen("visit").press_console_buttons("staff-back staff-close");
    // Depending on the time of day, the fixed hours switched the camera off.
    wait_until("the walk-through is shown", || {
        ui.booth.driver.simulate_frames(0.2);
        matches!(ui.booth.get_view().screen, Screen::WalkThrough(_))
    });
    assert!(
        ui.booth
            .directory
            .read_file("booth.toml")
            .contains("sound = false # Ask Kim first")
    );
}

#[test]
fn settings_tab_writes_settings_file_in_every_language_and_orientation() {
    for_each_layout(change_seasonal_settings);
}

#[test]
fn beams_page_completes_once_both_beams_are_broken() {
    let booth = start_configured_booth(TestDirectory::new(), "[beams]\ndriver = 'rppal'\n");
    let mut ui = UiDriver::with_landscape_screen(booth);
    ui.unlock_with_pin(SIMULATED_STAFF_PIN)
        .press_console_buttons("staff-tab-settings setup-beams")
        .wait_for_message("setup-beams-loss");
    ui.simulate_walk(30.0, MotionType::Walk);
    ui.wait_for_debounce();
    ui.wait_for_text("Right beam: clear").assert_text_absent(", 0 breaks");
    let loss_text = ui.get_console_text("setup-beams-loss");
    ui.assert_text_absent(&loss_text);
}

#[test]
fn languages_page_keeps_at_least_one_language() {
    let booth = start_configured_booth(TestDirectory::new(), "[museum]\nlanguages = ['en']\n");
    let mut ui = UiDriver::with_landscape_screen(booth);
    ui.unlock_with_pin(SIMULATED_STAFF_PIN)
        .press_console_buttons("staff-tab-settings setup-languages");
    ui.wait_for_text("Deutsch").wait_for_debounce();
    for (name, expected_codes) in [
        ("English", &["en"][..]),
        ("Deutsch", &["en", "de"]),
        ("English", &["de"]),
    ] {
        ui.harness.get_by_role_and_label(Role::CheckBox, name).click();
        ui.wait_for_settings(|settings| settings.museum.languages == expected_codes);
    }
    ui.wait_for_text("Sprachen");
}

#[test]
fn record_tabs_fit_in_every_language_and_orientation() {
    for_each_layout(|language_code, screen_size| {
        let mut booth =
            TestBooth::start_with_settings(|settings| settings.museum.languages = vec![language_code.into()]);
        let receipt = std::iter::repeat_with(|| booth.simulate_visits(1))
            .flatten()
            .next()
            .unwrap();
        let mut ui = UiDriver::new(booth, screen_size);
        ui.press_console_buttons("staff-button")
            .check_screen("pin-pad")
            .submit_text(SIMULATED_STAFF_PIN);
        ui.press_console_buttons("staff-tab-camera").check_screen("camera");
        ui.press_console_buttons("staff-tab-review")
            .wait_for_message("staff-review-accept")
            .check_screen("review");
        ui.press_console_buttons("staff-tab-records staff-receipt-lost")
            .wait_for_message("staff-search-about")
            .check_screen("search");
        ui.press_console_buttons("staff-back")
            .type_text(&receipt)
            .check_screen("records")
            .press_console_buttons("staff-find");
        ui.wait_for_message("staff-copy")
            .check_screen("record")
            .press_console_buttons("staff-erase")
            .check_screen("erase");
        ui.press_console_buttons("staff-erase-confirm")
            .wait_for_message("staff-erased");
    });
}

#[test]
fn console_language_is_switchable_and_independent_of_visitors() {
    let mut ui = UiDriver::with_landscape_screen(TestBooth::start_with_defaults());
    ui.unlock_console()
        .press_button("English")
        .press_button("日本語")
        .wait_for_text("Personalkonsole");
    ui.press_button("Schließen")
        .press_button("Personal")
        .wait_for_text("Nur für Personal");
    assert_eq!(ui.booth.get_view().language_index, 0);
}
