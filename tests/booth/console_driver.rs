//! Drives the staff console by message id, in any of its languages.

use std::path::Path;

use eframe::egui::{Event, Key, Vec2, vec2};
use egui_kittest::kittest::Queryable;
use gaitbooth::gait::CameraProjection;
use gaitbooth::io::clock::StationClock;
use gaitbooth::settings::Settings;
use gaitbooth::sim::SimulatedLaneConfig;
use gaitbooth::sim::visitor::SIMULATED_STAFF_PIN;
use gaitbooth::station::simulation::SimulationDriver;
use gaitbooth::station::{Appearance, Station, StationConfig};
use gaitbooth::store::StoreKind;

use crate::harness::{SCENE_SETTINGS, TestBooth, TestDirectory, wait_until};
use crate::snapshot::{LANDSCAPE_SIZE, PORTRAIT_SIZE};
use crate::ui_driver::UiDriver;

pub const DONATION_SETTINGS: &str =
    "[museum]\nname = 'Museum'\ncontact = 'desk'\n[consent]\nretention_days = 30\nwording.en = 'We keep it.'\n";
/// The lateral offset and the height of each calibration point, in metres.
pub const CALIBRATION_POINTS_M: [(f64, f64); 4] = [(-1.0, 0.0), (1.0, 0.0), (-1.0, 1.5), (1.0, 1.5)];
/// If this variable names a directory, each screen is saved there for proofreading.
pub const SCREENSHOT_DIRECTORY_VARIABLE: &str = "GAITBOOTH_SCREENSHOTS";

/// Calls `run_tour` with each of the console's languages, in each orientation.
pub fn for_each_layout(run_tour: impl Fn(&str, Vec2)) {
    for language_code in ["en", "de", "ja", "es"] {
        for screen_size in [LANDSCAPE_SIZE, PORTRAIT_SIZE] {
            run_tour(language_code, screen_size);
        }
    }
}

/// Starts a station on `booth.toml` as `run` does, without setting a PIN.
pub fn start_unprepared_booth(directory: TestDirectory) -> TestBooth {
    let settings_file = directory.resolve_path("booth.toml");
    let appearance = Appearance::load_file(&settings_file).unwrap();
    let data_directory = directory.resolve_path("data");
    let station = Station::start(StationConfig {
        settings_file: Some(settings_file),
        clock_socket: Some(directory.resolve_path("clock")),
        offers_wizard: true,
        ..StationConfig::new(
            appearance,
            data_directory,
            StoreKind::Simulated,
            StationClock::new_simulated(),
        )
    })
    .unwrap();
    let mut driver = SimulationDriver::new(station.handle.clone(), 1);
    driver.simulate_frames(2.2);
    TestBooth {
        driver,
        station,
        directory,
    }
}

/// Starts a calibrated booth with a staff PIN, whose settings file ends with `settings_text`.
pub fn start_configured_booth(directory: TestDirectory, settings_text: &str) -> TestBooth {
    directory.write_file("booth.toml", format!("{SCENE_SETTINGS}{settings_text}"));
    directory.run_for_stdout(&format!("setup --pin {SIMULATED_STAFF_PIN}"));
    start_unprepared_booth(directory)
}

impl UiDriver {
    /// In the booth's first language.
    pub fn get_console_text(&self, message_id: &str) -> String {
        self.booth.get_view().appearance.console_languages[0].get_text(message_id)
    }

    /// Presses the buttons labelled with the space-separated `message_ids`.
    #[track_caller]
    pub fn press_console_buttons(&mut self, message_ids: &str) -> &mut Self {
        for message_id in message_ids.split(' ') {
            self.press_button(&self.get_console_text(message_id));
        }
        self
    }

    #[track_caller]
    pub fn wait_for_message(&mut self, message_id: &str) -> &mut Self {
        self.wait_for_text(&self.get_console_text(message_id))
    }

    /// Presses the last button whose label contains `text`.
    #[track_caller]
    pub fn press_button_containing(&mut self, text: &str) -> &mut Self {
        self.wait_for_text(text).wait_for_debounce();
        self.harness.get_all_by_label_contains(text).last().unwrap().click();
        self.harness.step();
        self.wait_for_debounce();
        self
    }

    /// Opens the editor of the setting whose name is the message `message_id`.
    #[track_caller]
    pub fn open_field(&mut self, message_id: &str) -> &mut Self {
        self.press_button_containing(&format!("{}: ", self.get_console_text(message_id)))
    }

    /// As from a physical keyboard.
    pub fn type_text(&mut self, text: &str) -> &mut Self {
        self.harness.event(Event::Text(text.into()));
        self.harness.run_steps(2);
        self
    }

    pub fn submit_text(&mut self, text: &str) -> &mut Self {
        self.type_text(text).harness.key_press(Key::Enter);
        self.harness.run_steps(2);
        self
    }

    #[track_caller]
    pub fn unlock_with_pin(&mut self, pin: &str) -> &mut Self {
        self.press_console_buttons("staff-button")
            .submit_text(pin)
            .wait_for_message("staff-close")
    }

    /// Waits until the station has loaded settings that satisfy `condition`.
    #[track_caller]
    pub fn wait_for_settings(&mut self, condition: impl Fn(&Settings) -> bool) -> &mut Self {
        wait_until("the station has the expected settings", || {
            self.harness.step();
            condition(&self.booth.get_view().appearance.settings)
        });
        self.harness.run_steps(2);
        self
    }

    /// Touches the camera picture one pixel to the right of a point above the lane's centre line.
    pub fn touch_lane_point(&mut self, (along_m, height_m): (f64, f64)) -> &mut Self {
        let projection = CameraProjection::new(SimulatedLaneConfig::default().geometry, (640, 480));
        let point = projection.project_point(along_m, height_m, 4.0);
        let picture_area = self
            .harness
            .get_by_label(&self.get_console_text("staff-camera-picture"))
            .rect();
        let position =
            picture_area.min + vec2(point.column as f32 + 1.0, point.row as f32) * picture_area.width() / 640.0;
        self.harness.drag_at(position);
        self.harness.drop_at(position);
        self
    }

    /// Asserts that every text on the screen is a known message with all its variables.
    #[track_caller]
    pub fn check_screen(&mut self, name: &str) -> &mut Self {
        self.harness.remove_cursor();
        self.harness.run_steps(2);
        self.assert_text_absent("{");
        if let Some(directory) = std::env::var_os(SCREENSHOT_DIRECTORY_VARIABLE) {
            let image = self.harness.render().unwrap();
            let view = self.booth.get_view();
            let language_code = view.appearance.console_languages[0].get_code();
            let file_name = format!("{language_code}-{}-{name}.png", image.width());
            image.save(Path::new(&directory).join(file_name)).unwrap();
        }
        self
    }
}
