//! Reports the camera's mode and its locks, and the effect of each lock that is missing.

use crate::capture::{CameraControls, CameraMode, CameraSettings, LockStatus};
use crate::station::health::{HealthFinding, Severity};

/// The texts of one control's finding.
struct LockDescription {
    part: &'static str,
    setting_key: &'static str,
    /// What happens without the lock.
    consequence: &'static str,
    unsupported_level: Severity,
    unsupported_state: &'static str,
}

const EXPOSURE: LockDescription = LockDescription {
    part: "exposure",
    setting_key: "exposure_ms",
    consequence: "it shifts as people pass",
    unsupported_level: Severity::Warning,
    unsupported_state: "the camera cannot lock it, so it shifts as people pass, feet may blur, and more walks are rejected",
};
const WHITE_BALANCE: LockDescription = LockDescription {
    part: "colour",
    setting_key: "white_balance_k",
    consequence: "the cloth's colour shifts as people pass",
    unsupported_level: Severity::Warning,
    unsupported_state: "the camera cannot lock its white balance, so colours may shift as people pass, and spoil outlines",
};
const GAIN: LockDescription = LockDescription {
    part: "gain",
    setting_key: "gain",
    consequence: "brightness and noise shift as people pass",
    unsupported_level: Severity::Ok,
    unsupported_state: "the camera has no such control; if it varies its own gain, brightness shifts as people pass",
};
const FOCUS: LockDescription = LockDescription {
    part: "focus",
    setting_key: "focus",
    consequence: "the picture may blur and change scale as people pass",
    unsupported_level: Severity::Ok,
    unsupported_state: "the camera has no such control, as with a fixed lens; check that the lane is sharp",
};

/// `mode` is `None` for a video file.
pub fn check_camera_setup(
    mode: Option<CameraMode>,
    controls: &CameraControls,
    settings: &CameraSettings,
) -> Vec<HealthFinding> {
    let Some(mode) = mode else {
        return vec![Severity::Ok.create_finding("exposure", "a video file has none to lock", "")];
    };
    let exposure = controls
        .get_exposure_ms()
        .map(|exposure_ms| format!("{exposure_ms} ms"));
    let white_balance = controls.get_white_balance_k().map(|kelvin| format!("{kelvin} K"));
    vec![
        check_mode(mode, settings),
        check_lock(&EXPOSURE, controls.exposure.status, exposure),
        check_lock(&WHITE_BALANCE, controls.white_balance.status, white_balance),
        check_lock(
            &GAIN,
            controls.gain.status,
            controls.gain.value.map(|value| value.to_string()),
        ),
        check_lock(
            &FOCUS,
            controls.focus.status,
            controls.focus.value.map(|value| value.to_string()),
        ),
        check_frame_rate_lock(controls),
    ]
}

fn check_mode(mode: CameraMode, settings: &CameraSettings) -> HealthFinding {
    if !mode.has_configured_size(settings) {
        Severity::Warning.create_finding(
            "mode",
            format!("{mode}, as the camera has no {}×{}", settings.width, settings.height),
            "Set [camera] width and height to this size, and calibrate.",
        )
    } else if mode.is_too_slow(settings) {
        Severity::Warning.create_finding(
            "mode",
            format!("{mode}, the fastest at this size"),
            "Set a smaller [camera] width and height, and format = \"auto\". A USB 3 port may be faster.",
        )
    } else {
        Severity::Ok.create_finding("mode", mode.to_string(), "")
    }
}

fn check_lock(description: &LockDescription, status: LockStatus, value: Option<String>) -> HealthFinding {
    let LockDescription {
        part,
        setting_key,
        consequence,
        ..
    } = description;
    let reading_suffix = value
        .as_ref()
        .map(|value| format!(", and reports {value}"))
        .unwrap_or_default();
    let value_suffix = value.map(|value| format!(" at {value}")).unwrap_or_default();
    let remedy = format!("Calibrate, or set [camera] {setting_key}.");
    let create_warning = |state: String| Severity::Warning.create_finding(part, state, &remedy);
    match status {
        LockStatus::Locked => Severity::Ok.create_finding(part, format!("locked{value_suffix}"), ""),
        LockStatus::Held => create_warning(format!("held{value_suffix}, but it may differ after a restart")),
        LockStatus::Automatic => create_warning(format!("not locked, so {consequence}")),
        LockStatus::Rejected => create_warning(format!("the camera did not keep the setting{reading_suffix}")),
        LockStatus::Unsupported if description.unsupported_level == Severity::Ok => {
            Severity::Ok.create_finding(part, description.unsupported_state, "")
        }
        LockStatus::Unsupported => description.unsupported_level.create_finding(
            part,
            description.unsupported_state,
            "Keep the light bright and steady, or use a camera with manual controls.",
        ),
    }
}

/// A locked exposure fixes the frame rate too.
fn check_frame_rate_lock(controls: &CameraControls) -> HealthFinding {
    if [controls.frame_rate.status, controls.exposure.status].contains(&LockStatus::Locked) {
        Severity::Ok.create_finding("rate", "locked", "")
    } else {
        Severity::Warning.create_finding(
            "rate",
            "the camera cannot lock it, so it may fall in dim light, which makes step times less exact",
            "Lock the exposure, or add light.",
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capture::{ControlReading, FrameInterval, PixelEncoding};

    const MODE: CameraMode = CameraMode {
        encoding: PixelEncoding::Yuyv,
        width: 640,
        height: 480,
        interval: FrameInterval {
            numerator: 1001,
            denominator: 30000,
        },
    };

    fn list_warning_parts(mode: CameraMode, status: LockStatus) -> Vec<String> {
        let reading = ControlReading { status, value: None };
        let controls = CameraControls {
            exposure: reading,
            white_balance: reading,
            gain: reading,
            focus: reading,
            frame_rate: reading,
        };
        let mut findings = check_camera_setup(Some(mode), &controls, &CameraSettings::default());
        findings.retain(|finding| finding.level != Severity::Ok);
        assert!(
            findings
                .iter()
                .all(|finding| finding.level == Severity::Warning && !finding.remedy.is_empty())
        );
        findings.into_iter().map(|finding| finding.part).collect()
    }

    #[test]
    fn missing_controls_are_warnings_only_where_they_degrade_measurements() {
        assert_eq!(list_warning_parts(MODE, LockStatus::Locked), [""; 0]);
        assert_eq!(
            list_warning_parts(MODE, LockStatus::Unsupported),
            ["exposure", "colour", "rate"]
        );
        assert_eq!(
            list_warning_parts(MODE, LockStatus::Rejected),
            ["exposure", "colour", "gain", "focus", "rate"]
        );
    }

    #[test]
    fn substituted_size_and_slow_mode_are_warnings() {
        let other_size = CameraMode { height: 360, ..MODE };
        let slow_mode = CameraMode {
            interval: FrameInterval::from_fps(15),
            ..MODE
        };
        assert_eq!(list_warning_parts(other_size, LockStatus::Locked), ["mode"]);
        assert_eq!(list_warning_parts(slow_mode, LockStatus::Locked), ["mode"]);
    }
}
