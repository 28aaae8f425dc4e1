//! Field failures of camera kiosks. The cases that need real drivers are in `tests/drivers`.

use std::process::Command;

use gaitbooth::capture::{BeamEdge, Frame, LaneSide};
use gaitbooth::settings::ExhibitMode;
use gaitbooth::sim::{LaneCrossing, MotionType, SimulatedLane, SimulatedLaneConfig, SimulatedPerson};
use gaitbooth::visit::{Screen, Touch, UnavailableReason};

use crate::harness::{
    SCENE_SETTINGS, TestBooth, TestDirectory, create_crossing, generate_person, parse_receipts, wait_until,
};

fn start_walk_through_booth() -> TestBooth {
    TestBooth::start_with_settings(|settings| settings.exhibit.mode = ExhibitMode::WalkThrough)
}

/// Returns the measured height of each walk-through entry, oldest first, or `None` for an entry without one.
fn list_measured_heights(booth: &TestBooth) -> Vec<Option<f64>> {
    let Screen::WalkThrough(entries) = &booth.get_view().screen else {
        panic!("expected `Screen::WalkThrough`")
    };
    assert!(entries.iter().all(|entry| entry.rejection.is_none()));
    entries
        .iter()
        .rev()
        .map(|entry| entry.result.observation.measures.height_m)
        .collect()
}

/// Advances the clock by three seconds without sending a frame.
fn simulate_camera_outage(booth: &TestBooth) {
    let handle = &booth.station.handle;
    handle.clock.wait_until(handle.clock.now().add_seconds(3.0));
    handle.vision.flush_queue();
}

fn create_adult_crossing() -> LaneCrossing {
    create_crossing(generate_person(30.0, 1), LaneSide::Left, 0.0)
}

#[test]
fn walks_four_seconds_apart_each_get_one_result_and_are_not_stored() {
    let mut booth = start_walk_through_booth();
    let children = [(6.0, 1), (9.0, 2), (7.0, 3), (11.0, 4)].map(|(age, seed)| generate_person(age, seed));
    booth.simulate_crossings(
        (0..)
            .zip(children.clone())
            .map(|(child_index, child)| create_crossing(child, LaneSide::Left, 4.0 * f64::from(child_index))),
    );
    let heights = list_measured_heights(&booth);
    assert_eq!(heights.len(), 4, "{heights:?}");
    for (height, child) in heights.iter().zip(children) {
        assert!((height.unwrap() / child.stature_m - 1.0).abs() < 0.04, "{heights:?}");
    }
    assert_eq!(booth.directory.count_records(), 0);
}

#[test]
fn clip_is_extended_for_slow_walk() {
    let mut booth = TestBooth::start_with_settings(|settings| {
        settings.exhibit.mode = ExhibitMode::WalkThrough;
        settings.clip.length_s = 1.5;
    });
    booth.simulate_crossings([create_crossing(
        SimulatedPerson {
            period_s: 2.0,
            speed_mps: 0.45,
            ..generate_person(85.0, 1)
        },
        LaneSide::Right,
        0.0,
    )]);
    assert!(matches!(list_measured_heights(&booth)[..], [Some(_)]));
}

#[test]
fn booth_is_unavailable_until_camera_frames_resume() {
    let mut booth = TestBooth::start_with_defaults();
    simulate_camera_outage(&booth);
    assert!(matches!(
        booth.get_view().screen,
        Screen::Unavailable(UnavailableReason::CameraNotReady)
    ));
    booth.driver.simulate_frames(0.5);
    assert!(matches!(booth.get_view().screen, Screen::Welcome));
}

#[test]
fn vision_worker_restarts_after_panic() {
    let mut booth = start_walk_through_booth();
    let start_time = booth.station.handle.clock.now();
    for frame_index in 0..30 {
        booth.station.handle.vision.send_frame(Frame {
            index: 0,
            time: start_time.add_seconds(f64::from(frame_index) / 10.0),
            image: image::RgbImage::new(1, 1),
        });
    }
    booth.driver.advance_time(3.0);
    booth.wait_for_status("was restarted");
    booth.driver.simulate_frames(4.0);
    booth.simulate_crossings([create_adult_crossing()]);
    assert_eq!(list_measured_heights(&booth).len(), 1);
}

#[test]
fn dead_and_stuck_beams_are_reported_and_camera_triggers_instead() {
    let mut booth = start_walk_through_booth();
    booth.driver.set_beams_disconnected(true);
    for _ in 0..3 {
        booth.simulate_crossings([create_adult_crossing()]);
    }
    assert_eq!(list_measured_heights(&booth).len(), 3);
    booth.wait_for_status("the left beam misses people");
    booth.station.handle.vision.send_edges(vec![BeamEdge {
        side: LaneSide::Right,
        is_broken: true,
        time: booth.station.handle.clock.now(),
    }]);
    // This also outlasts the finale of the first three walks.
    booth.driver.advance_time(75.0);
    booth.wait_for_status("the right beam is always broken");
    booth.simulate_crossings([LaneCrossing {
        entry_side: LaneSide::Right,
        ..create_adult_crossing()
    }]);
    assert_eq!(list_measured_heights(&booth).len(), 1);
}

#[test]
fn stationary_person_triggers_no_walk() {
    let mut booth = start_walk_through_booth();
    let start_time = booth.station.handle.clock.now();
    booth.driver.get_lane_mut().add_crossing(LaneCrossing {
        motion_type: MotionType::Stand(0.1),
        start_time,
        ..create_adult_crossing()
    });
    booth.driver.simulate_frames(25.0);
    assert_eq!(list_measured_heights(&booth), []);
}

#[test]
fn camera_shift_disables_lengths_until_camera_is_realigned() {
    let mut booth = start_walk_through_booth();
    booth.driver.simulate_frames(3.0);
    let mut shifted_config = SimulatedLaneConfig::default();
    shifted_config.geometry.tilt_deg = 1.0;
    *booth.driver.get_lane_mut() = SimulatedLane::new(shifted_config, 1);
    booth.driver.simulate_frames(10.0);
    booth.wait_for_status("the camera has moved");
    booth.driver.simulate_frames(10.0);
    booth.simulate_crossings([create_adult_crossing()]);
    assert_eq!(list_measured_heights(&booth), [None]);
    *booth.driver.get_lane_mut() = SimulatedLane::new(SimulatedLaneConfig::default(), 1);
    booth.wait_for_status("calibration  done");
}

#[test]
fn error_screen_lasts_until_first_valid_settings_which_then_reload_live() {
    let directory = TestDirectory::new();
    let settings_file = directory.resolve_path("booth.toml");
    directory.write_file("booth.toml", "[scene");
    let mut booth = TestBooth::start_in_directory(
        directory,
        |_| {},
        |config| {
            config.settings_file = Some(settings_file);
            config.settings_error = Some("line 1: unclosed table".into());
        },
    );
    let mut apply_and_wait = |settings: &str, is_expected_screen: fn(&Screen) -> bool| {
        booth
            .directory
            .write_file("booth.toml", format!("{SCENE_SETTINGS}{settings}"));
        wait_until(&format!("the screen reflects {settings:?}"), || {
            booth.driver.simulate_frames(0.2);
            is_expected_screen(&booth.get_view().screen)
        });
    };
    apply_and_wait("[exhibit]\npases = 3", |screen| match screen {
        Screen::Unavailable(UnavailableReason::InvalidSettings(message)) => {
            message.contains("line 7: unknown field `pases`")
        }
        _ => false,
    });
    apply_and_wait("[exhibit]\nmode = 'walk_through'", |screen| {
        matches!(screen, Screen::WalkThrough(_))
    });
    let always_closed_settings =
        "[hours]\nclosed_on = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday']";
    apply_and_wait(always_closed_settings, |screen| {
        matches!(screen, Screen::Unavailable(UnavailableReason::Closed))
    });
    apply_and_wait("", |screen| matches!(screen, Screen::Welcome));
}

#[test]
fn touch_while_unavailable_is_ignored() {
    let mut booth = TestBooth::start_with_defaults();
    simulate_camera_outage(&booth);
    booth.station.handle.send_touch(Touch::Start);
    booth.driver.simulate_frames(1.0);
    assert!(matches!(booth.get_view().screen, Screen::Welcome));
}

#[test]
fn logs_contain_no_receipt_and_no_age() {
    let directory = TestDirectory::new();
    let output = directory
        .build_command("rehearse --visits 30 --faults --json")
        .env("RUST_LOG", "gaitbooth=trace")
        .output()
        .unwrap();
    let receipts = parse_receipts(&String::from_utf8_lossy(&output.stdout));
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && receipts.len() > 5 && !log.is_empty());
    for text in [log, directory.read_file("data/audit.log")] {
        assert!(
            receipts
                .iter()
                .all(|receipt| !text.replace('-', "").contains(&receipt.replace('-', "")[..8])),
            "{text}"
        );
        assert!(
            !text
                .split(|character: char| !character.is_alphabetic())
                .any(|word| ["age", "years", "estimate"].contains(&word)),
            "{text}"
        );
    }
}

#[test]
fn search_uses_local_day_across_midnight_and_daylight_saving_change() {
    let directory = TestDirectory::new();
    let run_in_central_europe = |time: &str, arguments: &str| {
        let mut command = Command::new("faketime");
        command
            .args([time, env!("CARGO_BIN_EXE_gaitbooth")])
            .args(arguments.split(' '))
            .arg("--data-dir")
            .arg(directory.resolve_path("data"));
        let output = command
            .env("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
            .env("FAKETIME_DONT_FAKE_MONOTONIC", "1")
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    // 31 October 2027 has 25 hours in this time zone. Its first hour is still 30 October in UTC.
    let donate_at = |time: &str, seed: u32| {
        let output = run_in_central_europe(time, &format!("rehearse --json --visits 4 --seed {seed}"));
        parse_receipts(&output).len()
    };
    let donation_counts = [
        donate_at("2027-10-30 23:30", 0),
        donate_at("2027-10-31 00:30", 1),
        donate_at("2027-10-31 23:30", 2),
    ];
    let count_matches = |day: &str| {
        let output = run_in_central_europe("2027-11-01 09:00", &format!("records find {day}"));
        output.lines().count() - 1
    };
    assert!(donation_counts.iter().all(|&count| count > 0), "{donation_counts:?}");
    assert_eq!(count_matches("2027-10-30"), donation_counts[0]);
    assert_eq!(count_matches("2027-10-31"), donation_counts[1] + donation_counts[2]);
    assert_eq!(count_matches("2027-11-01"), 0);
}

#[test]
fn store_opens_once_settings_name_key_file() {
    let directory = TestDirectory::new();
    let donation_count = directory.simulate_visits("--visits 6").len();
    let settings_file = directory.resolve_path("booth.toml");
    directory.rename_path("data/master.key", "elsewhere.key");
    let mut booth =
        TestBooth::start_in_directory(directory, |_| {}, |config| config.settings_file = Some(settings_file));
    booth.wait_for_status("the master key is missing");
    booth
        .directory
        .write_file("booth.toml", "[records]\nkey_file = 'elsewhere.key'");
    booth.wait_for_status(&format!("{donation_count} stored"));
}
