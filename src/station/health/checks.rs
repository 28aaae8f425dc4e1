//! One function for each component, from its state to a finding. The texts are in `assets/languages/status`.

use crate::capture::{BeamDriver, MIN_FRAME_RATE_RATIO};
use crate::io::clock::MonotonicTime;
use crate::settings::Settings;
use crate::station::camera_shift::CameraState;
use crate::station::devices::FRAME_TIMEOUT;
use crate::station::finding::{FindingMessage, HealthFinding, Severity};
use crate::station::staff::pin::PinState;
use crate::station::statistics::RejectionTrend;
use crate::station::vision_worker::VisionSnapshot;

/// If this many geometry keys are missing from `[scene]`, the booth has never been calibrated.
const GEOMETRY_KEY_COUNT: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum CameraActivity {
    /// Switched off outside opening hours.
    Off,
    Live,
    /// The camera reports an error, or has delivered no recent frame.
    Stalled,
}

impl CameraActivity {
    /// For a camera that is switched on.
    pub fn from_snapshot(snapshot: &VisionSnapshot, now: MonotonicTime) -> Self {
        let has_recent_frame = snapshot
            .last_frame_time
            .is_some_and(|time| time.get_duration_until(now) < FRAME_TIMEOUT);
        if has_recent_frame && snapshot.camera_error.is_none() {
            Self::Live
        } else {
            Self::Stalled
        }
    }
}

pub fn check_camera(snapshot: &VisionSnapshot, activity: CameraActivity, settings: &Settings) -> HealthFinding {
    let (width, height) = snapshot.frame_size;
    let is_slow = snapshot.fps < MIN_FRAME_RATE_RATIO * f64::from(settings.camera.fps);
    let is_mode_slow = snapshot
        .camera_mode
        .is_some_and(|mode| mode.is_too_slow(&settings.camera));
    let rejected_controls = snapshot.camera_controls.list_rejected_names();
    let (level, name) = match &snapshot.camera_error {
        _ if activity == CameraActivity::Off => (Severity::Ok, "camera-off"),
        Some(_) if settings.camera.file.is_some() => (Severity::Fault, "camera-file-error"),
        Some(_) => (Severity::Fault, "camera-error"),
        None if activity == CameraActivity::Stalled => (Severity::Fault, "camera-stalled"),
        None if !snapshot.has_background => (Severity::Warning, "camera-learning"),
        None if !rejected_controls.is_empty() => (Severity::Warning, "camera-unlocked"),
        None if is_mode_slow => (Severity::Warning, "camera-slow-mode"),
        None if is_slow && settings.camera.file.is_none() => (Severity::Warning, "camera-slow"),
        None => (Severity::Ok, "camera-live"),
    };
    FindingMessage::new(name)
        .with_text("error", snapshot.camera_error.as_deref().unwrap_or_default())
        .with_text("controls", rejected_controls.join(" or "))
        .with_text("size", format!("{width}×{height}"))
        .with_text("fps", format!("{:.0}", snapshot.fps))
        .into_finding(level, "camera")
}

pub fn check_beams(snapshot: &VisionSnapshot, settings: &Settings) -> HealthFinding {
    let (level, message) = if settings.beams.driver == BeamDriver::Virtual {
        (Severity::Ok, FindingMessage::new("beams-virtual"))
    } else if let Some(error) = &snapshot.beam_error {
        (
            Severity::Warning,
            FindingMessage::new("beams-error").with_text("error", error),
        )
    } else if let Some(side) = snapshot.stuck_beams.first() {
        (
            Severity::Warning,
            FindingMessage::new("beams-stuck").with_text("side", side),
        )
    } else if let Some(side) = snapshot.unresponsive_beams.first() {
        (
            Severity::Warning,
            FindingMessage::new("beams-unresponsive").with_text("side", side),
        )
    } else {
        let [left_count, right_count] = snapshot.beam_break_counts;
        (
            Severity::Ok,
            FindingMessage::new("beams-working")
                .with_count("left", left_count)
                .with_count("right", right_count),
        )
    };
    message.into_finding(level, "beams")
}

pub fn check_calibration(settings: &Settings, camera_state: CameraState) -> HealthFinding {
    let missing_keys = settings.scene.list_missing_geometry_keys();
    let (level, name) = match (missing_keys.len(), camera_state) {
        (GEOMETRY_KEY_COUNT, _) => (Severity::Warning, "calibration-none"),
        (1.., _) => (Severity::Warning, "calibration-partial"),
        (0, CameraState::ReferenceDamaged) => (Severity::Warning, "calibration-damaged"),
        (0, CameraState::Moved) => (Severity::Warning, "calibration-moved"),
        (0, CameraState::Aligned) => (Severity::Ok, "calibration-done"),
    };
    FindingMessage::new(name)
        .with_text("keys", missing_keys.join(", "))
        .into_finding(level, "calibration")
}

pub fn check_donations(settings: &Settings) -> HealthFinding {
    match settings.list_missing_donation_keys()[..] {
        [] => FindingMessage::new("donations-complete").into_finding(Severity::Ok, "donations"),
        ref missing_keys => FindingMessage::new("donations-incomplete")
            .with_text("keys", missing_keys.join(", "))
            .into_finding(Severity::Warning, "donations"),
    }
}

pub fn check_pin(pin_state: PinState) -> HealthFinding {
    let (level, name) = match pin_state {
        PinState::Set => (Severity::Ok, "pin-set"),
        PinState::Missing => (Severity::Warning, "pin-missing"),
        PinState::Damaged => (Severity::Warning, "pin-damaged"),
    };
    FindingMessage::new(name).into_finding(level, "pin")
}

pub fn check_recovery_key(is_unconfirmed: bool) -> Option<HealthFinding> {
    is_unconfirmed.then(|| FindingMessage::new("recovery-unconfirmed").into_finding(Severity::Warning, "recovery"))
}

/// `trend` is `None` if there are too few recent walks.
pub fn check_walks(trend: Option<RejectionTrend>) -> HealthFinding {
    let Some(trend) = trend else {
        return FindingMessage::new("walks-few").into_finding(Severity::Ok, "walks");
    };
    let (level, name) = if trend.exceeds_threshold() {
        (Severity::Warning, "walks-rejected")
    } else {
        (Severity::Ok, "walks-usual")
    };
    FindingMessage::new(name)
        .with_count("rejected", trend.rejected_count)
        .with_count("count", trend.walk_count)
        .with_count("usual", (100.0 * trend.usual_rate).round() as u64)
        .with_text("reason", trend.main_reason.get_name())
        .into_finding(level, "walks")
}
