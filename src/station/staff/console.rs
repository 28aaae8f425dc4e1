//! The staff console's state machine. Commands and job results go in; effects and a [`StaffView`] come out.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::civil::Date;

use super::command::{ReviewDecision, StaffCommand};
use super::jobs::{ConsoleJob, ConsoleJobError, ConsoleJobOutput};
use super::notice::StaffNotice;
use super::pin::PinVerdict;
use super::review::ReviewStep;
use super::role::ConsoleRole;
use super::setup::{SetupCommand, SetupState};
use super::view::StaffView;
use crate::capture::{self, CameraControls, CameraSettings};
use crate::gait::{CameraGeometry, CarryingLabel, RejectionReason, SceneSettings};
use crate::io::clock::MonotonicTime;
use crate::settings::{ExhibitMode, Settings, SettingsError};
use crate::station::finding::HealthFinding;
use crate::station::settings_problem::SettingsProblem;
use crate::station::statistics::{PeriodCounts, VisitCounters};
use crate::visit::WalkAttempt;
use crate::visit::receipt::RecordId;

/// The console locks after this long without a command.
const LOCK_TIMEOUT_S: f64 = 180.0;
/// Longer during a calibration, to leave time for laying out the tape.
const CALIBRATION_LOCK_TIMEOUT_S: f64 = 900.0;
const MIN_EXPOSURE_MS: f64 = 0.1;
/// Longer exposures blur a swinging foot. A multiple of 10 ms would hide 50 Hz flicker, but vision compensates for it.
const MAX_EXPOSURE_MS: f64 = 16.6;
/// A reported white balance outside this range is not locked.
const WHITE_BALANCE_RANGE_K: RangeInclusive<u32> = 2000..=10_000;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum ConsoleAccess {
    #[default]
    PinRequired,
    /// The console was opened from a shell, and never locks.
    Unrestricted,
}

/// The station's state that a command may read.
pub struct CommandContext<'a> {
    pub now: MonotonicTime,
    pub today: Date,
    /// Without the console's overrides.
    pub settings: &'a Settings,
    pub settings_file: Option<&'a Path>,
    /// The last valid content of `settings_file`.
    pub valid_text: Option<&'a str>,
    pub camera_controls: CameraControls,
    pub visit_counters: &'a VisitCounters,
}

/// The station's state that an unlocked console displays.
pub struct BoothStatus<'a> {
    pub findings: &'a [HealthFinding],
    pub is_walk_through: bool,
    pub unconfirmed_expiry_count: Option<usize>,
    pub settings_problem: Option<&'a SettingsProblem>,
}

pub enum ConsoleEffect {
    /// The result goes to [`ConsoleState::handle_pin_result`].
    VerifyPin(String),
    /// The result goes to [`ConsoleState::handle_job_result`].
    RunJob(ConsoleJob),
    /// The result goes to [`ConsoleState::handle_calibration_result`].
    SaveCalibration(Box<CalibrationUpdate>),
    ClearWall,
}

pub struct CalibrationUpdate {
    pub settings_file: PathBuf,
    /// The last valid content of `settings_file`.
    pub valid_text: Option<String>,
    pub scene: SceneSettings,
    pub camera: CameraSettings,
}

/// Valid only on `day`: walk-through mode that is left on would prevent the next day's donations.
#[derive(Clone, Copy)]
struct ModeOverride {
    mode: ExhibitMode,
    day: Date,
}

#[derive(Default)]
pub struct ConsoleState {
    view: StaffView,
    access: ConsoleAccess,
    setup: SetupState,
    last_command_time: MonotonicTime,
    is_paused: bool,
    mode_override: Option<ModeOverride>,
    background_version: u32,
    trial_camera: Option<CameraSettings>,
    trial_geometry: Option<CameraGeometry>,
    /// The records reviewed since the console was unlocked. A second check must come from another session.
    reviewed_ids: HashSet<RecordId>,
}

impl ConsoleState {
    pub fn new(access: ConsoleAccess, setup: SetupState, now: MonotonicTime) -> Self {
        let is_first_start = setup.is_awaiting_first_pin();
        Self {
            view: StaffView {
                is_unlocked: is_first_start || access == ConsoleAccess::Unrestricted,
                role: if is_first_start {
                    ConsoleRole::Installer
                } else {
                    ConsoleRole::Staff
                },
                ..StaffView::default()
            },
            access,
            setup,
            last_command_time: now,
            ..Self::default()
        }
    }

    pub fn is_unlocked(&self) -> bool {
        self.view.is_unlocked
    }

    pub fn has_full_access(&self) -> bool {
        self.is_unlocked() && self.view.role != ConsoleRole::Approver
    }

    pub fn is_awaiting_first_pin(&self) -> bool {
        self.setup.is_awaiting_first_pin()
    }

    /// Closes the first-start wizard, because the booth has got a PIN or records by another route, such as a command.
    pub fn handle_external_setup(&mut self) {
        if self.setup.end_first_start() {
            self.lock_session();
        }
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    pub fn has_trial_geometry(&self) -> bool {
        self.trial_geometry.is_some()
    }

    pub fn get_background_version(&self) -> u32 {
        self.background_version
    }

    #[must_use]
    pub fn handle_command(&mut self, command: StaffCommand, context: &CommandContext) -> Option<ConsoleEffect> {
        let is_poll = matches!(command, StaffCommand::Setup(SetupCommand::RefreshInventory));
        if !is_poll {
            self.last_command_time = context.now;
        }
        if !is_poll && !matches!(command, StaffCommand::KeepAlive) {
            self.view.notice = None;
            self.view.pin_result = None;
        }
        let request_job = |job| Some(ConsoleEffect::RunJob(job));
        match command {
            StaffCommand::Unlock(pin) => return Some(ConsoleEffect::VerifyPin(pin)),
            _ if !self.is_unlocked() => {}
            _ if !command.is_permitted_for(self.view.role) => {
                self.view.notice = Some(StaffNotice::new("staff-needs-staff-pin"));
            }

            StaffCommand::Laptop(_) => {}
            StaffCommand::KeepAlive => self.setup.record_input(),
            StaffCommand::Lock => self.lock_session(),
            StaffCommand::ClearView => self.clear_view(),
            StaffCommand::Pause => self.is_paused = true,
            StaffCommand::Resume => self.is_paused = false,
            StaffCommand::OverrideMode(mode) => self.override_mode(mode, context.today),
            StaffCommand::ResetBackground => self.background_version += 1,
            StaffCommand::ClearWall => return Some(ConsoleEffect::ClearWall),
            StaffCommand::ConfirmDate => return request_job(ConsoleJob::ConfirmDate),
            StaffCommand::CopyReportToUsb(range) => {
                let period = PeriodCounts::from_daily_counts(&context.visit_counters.get_counts().daily, range);
                return request_job(ConsoleJob::CopyReportToUsb(
                    Box::new(period),
                    Box::new(context.settings.clone()),
                ));
            }
            StaffCommand::LoadStatistics => {
                let visit_counts = Box::new(context.visit_counters.get_counts());
                return request_job(ConsoleJob::ComputeStatistics(visit_counts));
            }

            StaffCommand::OpenRecord(id) => return request_job(ConsoleJob::LoadRecord(id)),
            StaffCommand::CloseRecord => self.view.record = None,
            StaffCommand::FindRecords(query) => {
                self.view.search_query = Some(query);
                self.view.search_results = None;
                return request_job(ConsoleJob::FindRecords(query));
            }
            StaffCommand::EraseRecord(id) => return request_job(ConsoleJob::EraseRecord(id)),
            StaffCommand::CopyToUsb(id) => {
                return request_job(ConsoleJob::CopyToUsb(id, Box::new(context.settings.clone())));
            }
            StaffCommand::ReviewRecord(decision, carrying) => {
                let step = self.start_review_step(decision, carrying, context.settings);
                return request_job(ConsoleJob::Review(step));
            }

            StaffCommand::SetTrialCamera(device) => self.set_trial_camera(device, &context.settings.camera),
            StaffCommand::LockExposure => self.lock_exposure(context.camera_controls),
            StaffCommand::SetTrialGeometry(geometry) => {
                self.trial_geometry = Some(geometry);
                self.view.checked_height_m = None;
            }
            StaffCommand::SaveCalibration => return self.request_calibration_save(context),

            StaffCommand::Setup(command) => {
                let job =
                    self.setup
                        .handle_command(command, context.settings, context.settings_file, context.valid_text)?;
                return request_job(ConsoleJob::Setup(Box::new(job)));
            }
        }
        None
    }

    /// A result that arrives after the console has unlocked is discarded: verifications can complete out of order.
    pub fn handle_pin_result(&mut self, verdict: PinVerdict) {
        if self.is_unlocked() {
            return;
        }
        self.view.pin_result = verdict.err();
        self.view.is_unlocked = verdict.is_ok();
        self.view.role = verdict.unwrap_or_default();
    }

    /// A result that arrives after the console has locked is discarded, also if an approver has unlocked it since.
    pub fn handle_job_result(&mut self, result: Result<ConsoleJobOutput, ConsoleJobError>) {
        if !self.has_full_access() {
            return;
        }
        let view = &mut self.view;
        match result {
            Ok(ConsoleJobOutput::DateConfirmed) => {}
            Ok(ConsoleJobOutput::Setup(output)) => {
                view.notice = self.setup.handle_job_output(*output).or(view.notice.take());
                if !self.setup.is_awaiting_first_pin() {
                    view.role = ConsoleRole::Staff;
                }
            }
            Ok(ConsoleJobOutput::StatisticsComputed(statistics)) => view.statistics = Some(statistics),
            Ok(ConsoleJobOutput::RecordLoaded(record)) => {
                view.record = Some(record);
                view.pending_review_count = None;
            }
            Ok(ConsoleJobOutput::RecordsFound { query, summaries }) => {
                if view.search_query == Some(query) {
                    view.search_results = Some(Arc::new(summaries));
                }
            }
            Ok(ConsoleJobOutput::RecordErased(id)) => {
                if let Some(summaries) = &mut view.search_results {
                    Arc::make_mut(summaries).retain(|summary| summary.id != id);
                }
                view.record = None;
                view.notice = Some(StaffNotice::new("staff-erased"));
            }
            Ok(ConsoleJobOutput::CopiedToUsb) => view.notice = Some(StaffNotice::new("staff-copied")),
            Ok(ConsoleJobOutput::Reviewed { decision, queue }) => {
                view.notice = (decision == ReviewDecision::Erase).then(|| StaffNotice::new("staff-erased"));
                view.pending_review_count = Some(queue.pending_count);
                view.suggested_carrying = queue.suggested_carrying;
                view.record = queue.next_record;
            }
            Err(error) => view.notice = Some(error.to_notice()),
        }
    }

    pub fn handle_calibration_result(&mut self, result: Result<(), SettingsError>) {
        self.view.notice = Some(match result {
            Ok(()) => StaffNotice::new("staff-calibration-saved"),
            Err(error) => StaffNotice::with_detail("staff-not-saved", error),
        });
    }

    /// Locks an idle console, and removes a mode override that was set on another day.
    pub fn handle_tick(&mut self, now: MonotonicTime, today: Date) {
        let timeout_s = match self.trial_camera {
            Some(_) => CALIBRATION_LOCK_TIMEOUT_S,
            None => self.setup.get_lock_timeout_s().unwrap_or(LOCK_TIMEOUT_S),
        };
        let is_idle = now.get_seconds_since(self.last_command_time) > timeout_s;
        if is_idle && self.is_unlocked() && self.access == ConsoleAccess::PinRequired {
            self.lock_session();
        }
        self.mode_override.take_if(|mode_override| mode_override.day != today);
    }

    /// Displays `attempt` as the test walk and, during a calibration, the height measured from it.
    pub fn record_attempt(&mut self, attempt: &WalkAttempt) {
        self.setup.record_attempt(attempt);
        if self.has_trial_geometry() {
            let reason = attempt.rejection.unwrap_or(RejectionReason::PoorSilhouette);
            self.view.checked_height_m = Some(attempt.walk.measures.height_m.ok_or(reason));
        }
    }

    /// Returns `settings` with the trial camera, the trial geometry and the mode override applied.
    pub fn apply_overrides(&self, settings: &Settings) -> Settings {
        let mut settings = settings.clone();
        if let Some(camera) = &self.trial_camera {
            settings.camera = camera.clone();
        }
        if let Some(geometry) = self.trial_geometry {
            settings.scene = SceneSettings::new(settings.scene.backdrop, geometry);
        }
        if let Some(mode_override) = self.mode_override {
            settings.exhibit.mode = mode_override.mode;
        }
        settings
    }

    pub fn build_view(&self, status: &BoothStatus) -> StaffView {
        if !self.is_unlocked() {
            return StaffView {
                pin_result: self.view.pin_result,
                ..StaffView::default()
            };
        }
        StaffView {
            findings: status.findings.to_vec(),
            is_paused: self.is_paused,
            is_walk_through: status.is_walk_through,
            unconfirmed_expiry_count: status.unconfirmed_expiry_count.filter(|_| self.has_full_access()),
            setup: self
                .setup
                .build_view(status.settings_problem.filter(|_| self.has_full_access())),
            ..self.view.clone()
        }
    }

    fn clear_view(&mut self) {
        self.view = StaffView {
            is_unlocked: self.view.is_unlocked,
            role: self.view.role,
            ..StaffView::default()
        };
        self.setup.clear_page();
        self.trial_camera = None;
        self.trial_geometry = None;
    }

    fn lock_session(&mut self) {
        self.clear_view();
        self.view.is_unlocked = self.access == ConsoleAccess::Unrestricted;
        self.setup.end_session();
        self.reviewed_ids.clear();
    }

    fn override_mode(&mut self, mode: ExhibitMode, day: Date) {
        self.mode_override = Some(ModeOverride { mode, day });
    }

    fn start_review_step(
        &mut self,
        decision: ReviewDecision,
        carrying: Option<CarryingLabel>,
        settings: &Settings,
    ) -> ReviewStep {
        let record_id = self.view.record.take().map(|record| record.summary.id);
        self.view.pending_review_count = None;
        self.reviewed_ids.extend(record_id);
        ReviewStep {
            record_id,
            decision,
            carrying,
            required_check_count: settings.records.review_checks,
            reviewed_ids: self.reviewed_ids.clone(),
        }
    }

    fn set_trial_camera(&mut self, device: Option<PathBuf>, configured_camera: &CameraSettings) {
        self.trial_camera = Some(CameraSettings {
            device: device.unwrap_or_else(|| configured_camera.device.clone()),
            exposure_ms: None,
            white_balance_k: None,
            gain: None,
            focus: None,
            ..configured_camera.clone()
        });
        self.view.camera_paths = capture::list_cameras();
    }

    fn lock_exposure(&mut self, controls: CameraControls) {
        let Some(camera) = &mut self.trial_camera else { return };
        camera.exposure_ms = controls
            .get_exposure_ms()
            .map(|exposure_ms| exposure_ms.clamp(MIN_EXPOSURE_MS, MAX_EXPOSURE_MS));
        camera.white_balance_k = controls
            .get_white_balance_k()
            .filter(|kelvin| WHITE_BALANCE_RANGE_K.contains(kelvin));
        // Automatic exposure would override the gain.
        camera.gain = camera.exposure_ms.and(controls.gain.value);
        camera.focus = controls.focus.value;
    }

    fn request_calibration_save(&mut self, context: &CommandContext) -> Option<ConsoleEffect> {
        let Some(settings_file) = context.settings_file else {
            self.view.notice = Some(StaffNotice::new("staff-no-settings-file"));
            return None;
        };
        let settings = self.apply_overrides(context.settings);
        Some(ConsoleEffect::SaveCalibration(Box::new(CalibrationUpdate {
            settings_file: settings_file.into(),
            valid_text: context.valid_text.map(Into::into),
            scene: settings.scene,
            camera: settings.camera,
        })))
    }
}

#[cfg(test)]
mod tests;
