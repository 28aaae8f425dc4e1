use super::*;
use crate::visit::PinResult;

#[test]
fn unrestricted_console_keeps_trial_camera_after_lock_timeout() {
    let mut console = ConsoleState::new(
        ConsoleAccess::Unrestricted,
        SetupState::default(),
        MonotonicTime::default(),
    );
    console.trial_camera = Some(CameraSettings {
        exposure_ms: Some(8.0),
        ..CameraSettings::default()
    });
    console.handle_tick(MonotonicTime::from_seconds(3600.0), Date::default());
    let settings = console.apply_overrides(&Settings::default());
    assert_eq!(settings.camera.exposure_ms, Some(8.0));
}

#[test]
fn calibration_locks_every_control_that_camera_reports() {
    let create_reading = |value| capture::ControlReading {
        value: Some(value),
        ..capture::ControlReading::default()
    };
    let mut console = ConsoleState {
        trial_camera: Some(CameraSettings::default()),
        ..ConsoleState::default()
    };
    console.lock_exposure(CameraControls {
        exposure: create_reading(80),
        gain: create_reading(64),
        focus: create_reading(30),
        ..CameraControls::default()
    });
    let expected = CameraSettings {
        exposure_ms: Some(8.0),
        gain: Some(64),
        focus: Some(30),
        ..CameraSettings::default()
    };
    assert_eq!(console.trial_camera, Some(expected));
}

#[test]
fn late_incorrect_pin_result_leaves_console_unlocked() {
    let mut console = ConsoleState::default();
    console.handle_pin_result(Err(PinResult::Incorrect));
    assert!(!console.is_unlocked());
    console.handle_pin_result(Ok(ConsoleRole::Staff));
    console.handle_pin_result(Err(PinResult::Incorrect));
    assert!(console.is_unlocked());

    console.lock_session();
    console.handle_pin_result(Err(PinResult::Incorrect));
    assert!(!console.is_unlocked());
}

#[test]
fn walk_through_override_expires_on_next_day() {
    let monday = jiff::civil::date(2027, 1, 4);
    let mut console = ConsoleState::default();
    console.override_mode(ExhibitMode::WalkThrough, monday);
    let mut get_mode_on = |day| {
        console.handle_tick(MonotonicTime::default(), day);
        console.apply_overrides(&Settings::default()).exhibit.mode
    };
    assert_eq!(get_mode_on(monday), ExhibitMode::WalkThrough);
    assert_eq!(get_mode_on(monday.tomorrow().unwrap()), ExhibitMode::Visit);
}
