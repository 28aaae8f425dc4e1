//! Runs the health checks periodically, logs each change of severity, and publishes the report.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::checks::{self, CameraActivity};
use super::store_checks::check_store;
use super::watchdog::SystemdWatchdog;
use crate::settings::Settings;
use crate::station::camera_shift::CameraState;
use crate::station::finding::{FindingMessage, HealthFinding, Severity};
use crate::station::record_service::StoreStatus;
use crate::station::staff::pin::PinState;
use crate::station::statistics::RejectionTrend;
use crate::station::vision_worker::VisionSnapshot;

const CHECK_INTERVAL: Duration = Duration::from_millis(500);

/// Its field names are those of `status --json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HealthReport {
    pub findings: Vec<HealthFinding>,
    pub records: usize,
    pub records_held_for_review: usize,
    pub fps: f64,
    pub frames: u64,
    pub dropped_frames: u64,
    pub damaged_frames: u64,
    pub restarts: u64,
}

/// The station's state that the checks read.
pub struct HealthInput<'a> {
    pub settings: &'a Settings,
    pub settings_findings: Vec<HealthFinding>,
    pub snapshot: &'a VisionSnapshot,
    pub camera_activity: CameraActivity,
    pub camera_state: CameraState,
    pub pin_state: PinState,
    pub is_recovery_key_unconfirmed: bool,
    pub store_status: StoreStatus,
    pub rejection_trend: Option<RejectionTrend>,
    pub printer_error: Option<String>,
    pub is_paused: bool,
    pub is_simulated: bool,
}

#[derive(Default)]
pub struct HealthMonitor {
    report_sender: watch::Sender<HealthReport>,
    last_check_time: Option<Instant>,
    /// The number of panics that the actor has recovered from.
    actor_restart_count: u64,
    watchdog: SystemdWatchdog,
}

impl HealthMonitor {
    pub fn subscribe_to_reports(&self) -> watch::Receiver<HealthReport> {
        self.report_sender.subscribe()
    }

    pub fn get_report(&self) -> watch::Ref<'_, HealthReport> {
        self.report_sender.borrow()
    }

    pub fn record_actor_restart(&mut self) {
        self.actor_restart_count += 1;
    }

    /// Returns true at most once in each [`CHECK_INTERVAL`].
    pub fn start_check_if_due(&mut self) -> bool {
        let is_due = self.last_check_time.is_none_or(|time| time.elapsed() >= CHECK_INTERVAL);
        if is_due {
            self.last_check_time = Some(Instant::now());
        }
        is_due
    }

    pub fn publish_report(&self, input: &HealthInput) {
        let snapshot = input.snapshot;
        let restart_count = snapshot.restart_count + self.actor_restart_count;
        let findings = collect_findings(input, restart_count);
        // The camera's finding is not logged during startup, before the background model exists.
        let is_camera_starting = snapshot.camera_error.is_none() && !snapshot.has_background;
        for finding in &findings {
            // A simulation has no backup directory, and needs none.
            let is_expected =
                is_camera_starting && finding.part == "camera" || input.is_simulated && finding.part == "backup";
            if !is_expected {
                self.log_if_severity_changed(finding);
            }
        }
        self.report_sender.send_replace(HealthReport {
            findings,
            records: input.store_status.record_count,
            records_held_for_review: input.store_status.held_for_review_count,
            fps: snapshot.fps,
            frames: snapshot.frame_count,
            dropped_frames: snapshot.dropped_frame_count,
            damaged_frames: snapshot.damaged_frame_count,
            restarts: restart_count,
        });
    }

    pub fn notify_watchdog(&mut self, vision_heartbeat: Option<Instant>, window_heartbeat: Option<Instant>) {
        self.watchdog.notify_if_alive(&[vision_heartbeat, window_heartbeat]);
    }

    fn log_if_severity_changed(&self, finding: &HealthFinding) {
        let previous_severity = self
            .get_report()
            .findings
            .iter()
            .find(|previous| previous.part == finding.part)
            .map_or(Severity::Ok, |previous| previous.level);
        match finding.level {
            severity if severity == previous_severity => {}
            Severity::Ok => tracing::info!("{}: {}", finding.part, finding.state),
            _ => tracing::warn!("{}: {}. {}", finding.part, finding.state, finding.remedy),
        }
    }
}

fn collect_findings(input: &HealthInput, restart_count: u64) -> Vec<HealthFinding> {
    let settings = input.settings;
    let mut findings = vec![
        checks::check_camera(input.snapshot, input.camera_activity, settings),
        checks::check_beams(input.snapshot, settings),
        checks::check_calibration(settings, input.camera_state),
        checks::check_walks(input.rejection_trend),
        checks::check_donations(settings),
        checks::check_pin(input.pin_state),
    ];
    findings.extend(checks::check_recovery_key(input.is_recovery_key_unconfirmed));
    findings.extend(check_store(&input.store_status, settings, jiff::Timestamp::now()));
    if input.is_paused {
        findings.push(FindingMessage::new("visits-paused").into_finding(Severity::Warning, "visits"));
    }
    findings.extend_from_slice(&input.settings_findings);
    if settings.exhibit.printer.is_some()
        && let Some(error) = &input.printer_error
    {
        let message = FindingMessage::new("printer-error").with_text("error", error);
        findings.push(message.into_finding(Severity::Warning, "printer"));
    }
    if restart_count > 0 {
        let message = FindingMessage::new("software-restarted").with_count("count", restart_count);
        findings.push(message.into_finding(Severity::Warning, "software"));
    }
    findings
}
