//! Edits to the settings file, and to the files that it names, while the booth runs.

use gaitbooth::sim::visitor::SIMULATED_STAFF_PIN;
use gaitbooth::station::{Appearance, SettingsSnapshot, StationView};
use gaitbooth::visit::Screen;

use crate::console_driver::{DONATION_SETTINGS, for_each_layout, start_configured_booth};
use crate::harness::{TestBooth, TestDirectory, wait_until};
use crate::ui_driver::UiDriver;

#[track_caller]
fn wait_for_view(booth: &mut TestBooth, condition: impl Fn(&StationView) -> bool) {
    wait_until("the station's view is as expected", || {
        booth.driver.simulate_frames(0.1);
        condition(&booth.get_view())
    });
}

fn wait_for_snapshot(directory: &TestDirectory, condition: impl Fn(SettingsSnapshot) -> bool) {
    wait_until("the last good settings are saved", || {
        SettingsSnapshot::load_saved(&directory.resolve_path("data")).is_some_and(&condition)
    });
}

#[test]
fn invalid_edit_keeps_booth_open_and_stops_donations_only_if_consent_is_unverified() {
    let mut booth = start_configured_booth(TestDirectory::new(), DONATION_SETTINGS);
    let valid_text = booth.directory.read_file("booth.toml");
    for (invalid_text, expected_error, can_donate) in [
        (
            format!("{valid_text}[exhibit]\npases = 3"),
            "line 13: unknown field `pases`",
            true,
        ),
        (valid_text.replace("= 30", "= thirty days"), "line 10", false),
        (
            valid_text.replace("[museum]", "[museum]\nlogo = 'gone.png'"),
            "gone.png",
            true,
        ),
        (String::new(), "the file is empty", false),
    ] {
        booth.directory.write_file("edit.toml", invalid_text);
        booth.directory.rename_path("edit.toml", "booth.toml");
        booth.wait_for_status(expected_error);
        wait_for_view(&mut booth, |view| {
            matches!(view.screen, Screen::Welcome) && view.can_donate == can_donate
        });
    }
    booth.directory.write_file("booth.toml", valid_text);
    wait_for_view(&mut booth, |view| view.can_donate);
}

#[test]
fn settings_tab_names_line_and_undoes_edit_in_every_language() {
    for_each_layout(|language_code, screen_size| {
        let settings_text = format!("[museum]\nlanguages = ['{language_code}']\n");
        let mut ui = UiDriver::new(
            start_configured_booth(TestDirectory::new(), &settings_text),
            screen_size,
        );
        wait_for_snapshot(&ui.booth.directory, |_| true);
        // The undo does not depend on the snapshot.
        ui.booth.directory.remove_directory("data/last-good-settings");
        let valid_text = ui.booth.directory.read_file("booth.toml");
        let invalid_text = format!("{valid_text}contcat = 'desk'\n");
        ui.booth.directory.write_file("booth.toml", &invalid_text);
        ui.unlock_with_pin(SIMULATED_STAFF_PIN)
            .press_console_buttons("staff-tab-settings");
        ui.wait_for_text("line 8: unknown field `contcat`")
            .check_screen("invalid-settings");
        ui.press_console_buttons("setup-revert").wait_for_message("setup-saved");
        wait_for_view(&mut ui.booth, |view| view.staff.setup.settings_problem.is_none());
        assert_eq!(ui.booth.directory.read_file("booth.toml"), valid_text);
        assert_eq!(ui.booth.directory.read_file("booth.toml.invalid"), invalid_text);
    });
}

#[test]
fn change_on_screen_restores_deleted_settings_file() {
    let mut ui = UiDriver::with_landscape_screen(start_configured_booth(TestDirectory::new(), DONATION_SETTINGS));
    wait_for_snapshot(&ui.booth.directory, |_| true);
    ui.booth.directory.remove_file("booth.toml");
    ui.unlock_with_pin(SIMULATED_STAFF_PIN)
        .press_console_buttons("staff-tab-settings setup-visit setup-motion-reduced")
        .wait_for_settings(|settings| settings.exhibit.reduce_motion);
    assert!(ui.booth.directory.read_file("booth.toml").contains(DONATION_SETTINGS));
}

#[test]
fn edits_to_language_file_and_logo_apply_and_last_good_copies_are_kept() {
    let directory = TestDirectory::new();
    directory.create_directory("languages");
    let save_logo = |directory: &TestDirectory, height| {
        image::GrayImage::new(512, height)
            .save(directory.resolve_path("logo.png"))
            .unwrap()
    };
    save_logo(&directory, 100);
    let settings_text =
        DONATION_SETTINGS.replace("[museum]", "[museum]\nlanguage_dir = 'languages'\nlogo = 'logo.png'");
    let mut booth = start_configured_booth(directory, &settings_text);

    booth
        .directory
        .write_file("languages/en.ftl", "start = Go\nnxet = On\n");
    save_logo(&booth.directory, 200);
    let has_edits = |appearance: &Appearance| {
        appearance.languages[0].get_text("start") == "Go" && appearance.logo.as_ref().unwrap().height() == 200
    };
    wait_for_view(&mut booth, |view| has_edits(&view.appearance) && view.can_donate);
    wait_for_snapshot(&booth.directory, |snapshot| has_edits(&snapshot.appearance));
    let mut ui = UiDriver::with_landscape_screen(booth);
    ui.unlock_console().press_console_buttons("staff-tab-settings");
    ui.wait_for_text("en.ftl, line 2: there is no text \"nxet\"; the nearest is \"next\"")
        .check_screen("unknown-text");

    ui.booth.directory.write_file("languages/en.ftl", "start Go\n");
    ui.wait_for_text("en.ftl: line 1").press_button("Close");
    wait_for_view(&mut ui.booth, |view| {
        matches!(view.screen, Screen::Welcome) && has_edits(&view.appearance) && !view.can_donate
    });
    ui.booth.directory.remove_file("logo.png");
    wait_for_snapshot(&ui.booth.directory, |snapshot| {
        snapshot.is_original_unusable() && has_edits(&snapshot.appearance)
    });
}
