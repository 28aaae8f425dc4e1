//! `run` without a settings file: the set-up from one walk, and that nothing is stored.

use std::path::Path;

use gaitbooth::capture::LaneSide;
use gaitbooth::gait::{CameraGeometry, WALKING_HEIGHT_RATIO};
use gaitbooth::settings::Settings;
use gaitbooth::sim::{GaitGroundTruth, MotionType, SimulatedLane, SimulatedLaneConfig};
use gaitbooth::station::{Appearance, LaptopStep, StationConfig};
use gaitbooth::vision::Backdrop;
use gaitbooth::visit::Screen;
use nix::sys::signal::{self, SIGTERM};
use nix::unistd::Pid;

use crate::harness::{TestBooth, TestDirectory, create_crossing, generate_person, list_files_recursively, wait_until};
use crate::ui_driver::UiDriver;
use crate::virtual_display::{ChildGuard, VirtualDisplay};

/// Unlike the values that the calibration assumes.
const TRUE_GEOMETRY: CameraGeometry = CameraGeometry {
    camera_height_m: 1.1,
    lane_distance_m: 3.4,
    horizontal_fov_deg: 68.0,
    tilt_deg: 3.0,
};

fn start_laptop(backdrop: Backdrop) -> UiDriver {
    let use_laptop_config = |config: &mut StationConfig| {
        let settings = Settings {
            vision: config.appearance.settings.vision.clone(),
            ..Settings::default()
        };
        *config = StationConfig::for_laptop(Appearance::from_settings(settings).unwrap(), config.clock.clone());
    };
    let directory = TestDirectory::new();
    directory.create_directory("data");
    let mut booth = TestBooth::start_in_directory(directory, |_| {}, use_laptop_config);
    *booth.driver.get_lane_mut() = SimulatedLane::new(
        SimulatedLaneConfig {
            backdrop,
            geometry: TRUE_GEOMETRY,
            ..SimulatedLaneConfig::default()
        },
        1,
    );
    UiDriver::with_landscape_screen(booth)
}

fn wait_for_step(ui: &mut UiDriver, expected_step: LaptopStep) {
    wait_until(&format!("the set-up is at {expected_step:?}"), || {
        ui.booth.driver.simulate_frames(0.5);
        ui.harness.step();
        ui.booth.get_view().laptop.as_ref().unwrap().step == expected_step
    });
}

#[test]
fn one_walk_calibrates_laptop_without_cloth() {
    let mut ui = start_laptop(Backdrop::None);
    ui.wait_for_text("There is no green or blue cloth");
    let standing_height_m = GaitGroundTruth::from_person(&generate_person(30.0, 1)).height_m / WALKING_HEIGHT_RATIO;
    ui.press_button("Calibrate")
        .type_on_keypad(&format!("{:.0}", 100.0 * standing_height_m))
        .press_button("Next")
        .wait_for_text("Step out");
    wait_for_step(&mut ui, LaptopStep::Walking { last_rejection: None });
    ui.simulate_walk(30.0, MotionType::Run)
        .wait_for_text("Once more")
        .simulate_walk(30.0, MotionType::Walk);
    wait_for_step(&mut ui, LaptopStep::Finished);

    let child = generate_person(7.0, 4);
    let expected_height_m = GaitGroundTruth::from_person(&child).height_m;
    ui.booth
        .simulate_crossings([create_crossing(child, LaneSide::Right, 0.5)]);
    let Screen::WalkThrough(entries) = ui.booth.get_view().screen.clone() else {
        panic!("expected `Screen::WalkThrough`")
    };
    let result = &entries[0].result;
    let height_m = result.observation.measures.height_m.unwrap();
    println!("measured {height_m} m, expected {expected_height_m} m");
    assert!(
        (height_m - expected_height_m).abs() < 0.03,
        "measured {height_m} m, expected {expected_height_m} m"
    );
    assert!((result.age.unwrap().0.estimate - 7.0).abs() < 3.0);
    assert!(ui.booth.station.handle.vision.get_snapshot().preview_image.is_none());
    ui.press_button("Staff").wait_for_text("Aim the camera");
}

#[test]
fn laptop_finds_cloth_and_runs_visits_without_calibration_or_donation() {
    let mut ui = start_laptop(Backdrop::Blue);
    ui.wait_for_text("A cloth is in view").press_button("Hands-free");
    for language in &ui.booth.get_view().appearance.clone().console_languages {
        ui.wait_for_text(&language.get_text("laptop-cloth"))
            .press_button(&language.get_text("language"));
    }
    ui.press_button("Skip calibration");
    wait_for_step(&mut ui, LaptopStep::Finished);
    wait_until("the welcome is shown", || {
        ui.booth.driver.simulate_frames(0.2);
        matches!(ui.booth.get_view().screen, Screen::Welcome)
    });
    assert!(!ui.booth.get_view().can_donate);
    let record_label = ui.booth.get_view().appearance.languages[0].get_text("my-record");
    ui.wait_for_text("Start").assert_text_absent(&record_label);
}

#[test]
fn run_without_settings_opens_window_and_creates_no_file() {
    assert!(
        !Path::new("/etc/gaitbooth/gaitbooth.toml").exists(),
        "this test needs a machine without an installed booth"
    );
    let directory = TestDirectory::new();
    let display = VirtualDisplay::start_server();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_gaitbooth"));
    command
        .args(["run", "--data-dir", "data"])
        .current_dir(directory.resolve_path(""))
        .env("DISPLAY", &display.name)
        .env_remove("WAYLAND_DISPLAY");
    for variable in ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "TMPDIR"] {
        command.env(variable, directory.resolve_path(""));
    }
    let mut booth = ChildGuard(command.spawn().unwrap());
    wait_until("the window is open", || {
        let mut search = std::process::Command::new("xdotool");
        search
            .args(["search", "--name", "^gaitbooth$"])
            .env("DISPLAY", &display.name)
            .output()
            .unwrap()
            .status
            .success()
    });
    signal::kill(Pid::from_raw(booth.0.id() as i32), SIGTERM).unwrap();
    assert!(booth.0.wait().unwrap().success());
    assert!(!directory.resolve_path("data").exists());
    assert_eq!(
        list_files_recursively(&directory.resolve_path("")),
        [directory.resolve_path("booth.toml")]
    );
}
