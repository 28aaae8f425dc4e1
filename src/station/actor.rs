//! The station's state. Each `handle_*` method applies one input, and passes the resulting effects to the workers.

use std::time::{Duration, Instant};

use jiff::{Timestamp, ZonedDateTime};
use tokio::sync::{mpsc, watch};

use super::appearance::Appearance;
use super::camera_shift::{CameraShiftDetector, CameraState};
use super::config::StationConfig;
use super::display_power::DisplayPower;
use super::handle::SharedWindowState;
use super::health::{CameraActivity, HealthInput, HealthMonitor, HealthReport, SettingsWatcher};
use super::jobs::{Job, JobResult};
use super::laptop::LaptopSession;
use super::message::StationMessage;
use super::printer::PrintRequest;
use super::recent_results::RecentResults;
use super::staff::pin::{self, PinState};
use super::staff::setup::{SetupState, first_start};
use super::staff::{BoothStatus, CommandContext, ConsoleAccess, ConsoleEffect, ConsoleState, StaffCommand};
use super::statistics::DowntimeCause;
use super::view::StationView;
use super::vision_worker::{VisionConfig, VisionSnapshot};
use super::workers::Workers;
use crate::io::clock::StationClock;
use crate::settings::{ExhibitMode, Settings};
use crate::store::StoreError;
use crate::visit::{
    RequestId, UnavailableReason, Visit, VisitConfig, VisitEffect, VisitEvent, VisitOutcome, VisitRequest,
    VisitResponse, VisitResult, VisitSummary, WalkAttempt,
};

pub struct StationActor {
    visit: Visit,
    console: ConsoleState,
    laptop: Option<LaptopSession>,
    wall: RecentResults,
    health: HealthMonitor,
    settings_watcher: SettingsWatcher,
    shift_detector: CameraShiftDetector,
    display_power: Option<DisplayPower>,
    /// From the arrival of the latest attempt's last frame to its result.
    latency_ms: f64,
    /// Replaces `[exhibit] mode` while the demo plays a class.
    demo_mode: Option<ExhibitMode>,
    clock: StationClock,
    workers: Workers,
}

impl StationActor {
    /// The workers send their events and job results to `inbox`.
    pub fn start_workers(config: StationConfig, inbox: mpsc::Sender<StationMessage>) -> Result<Self, StoreError> {
        let now = config.clock.now();
        // Opening the store would make a new data directory look used.
        let wizard_offer = first_start::prepare_offer(&config);
        let workers = Workers::spawn_threads(&config, inbox)?;
        let wizard_offer = wizard_offer.filter(|_| first_start::has_empty_store(&workers.records));
        let setup = SetupState::new(wizard_offer, config.clock_socket);
        let visit_config = VisitConfig {
            unavailable_reason: Some(UnavailableReason::CameraNotReady),
            ..VisitConfig::default()
        };
        let console_access = if config.is_console_unlocked {
            ConsoleAccess::Unrestricted
        } else {
            ConsoleAccess::PinRequired
        };
        Ok(Self {
            visit: Visit::new(visit_config, now),
            laptop: config
                .is_laptop
                .then(|| LaptopSession::new(crate::capture::list_cameras, now)),
            console: ConsoleState::new(console_access, setup, now),
            wall: RecentResults::default(),
            health: HealthMonitor::default(),
            settings_watcher: SettingsWatcher::new(
                config.appearance,
                config.settings_file,
                config.settings_error,
                config.snapshot_text,
            ),
            shift_detector: CameraShiftDetector::load_from_directory(&config.data_directory),
            display_power: config.display_socket.map(DisplayPower::new),
            latency_ms: 0.0,
            demo_mode: None,
            clock: config.clock,
            workers,
        })
    }

    pub fn get_workers(&self) -> &Workers {
        &self.workers
    }

    pub fn is_laptop(&self) -> bool {
        self.laptop.is_some()
    }

    pub fn subscribe_to_health(&self) -> watch::Receiver<HealthReport> {
        self.health.subscribe_to_reports()
    }

    pub fn handle_visit_event(&mut self, event: VisitEvent) {
        for effect in self.visit.handle_event(event, self.clock.now()) {
            match effect {
                VisitEffect::SendRequest(request_id, request) => self.handle_visit_request(request_id, request),
                VisitEffect::RecordOutcome(outcome) => self.count_outcome(outcome),
                VisitEffect::RecordVisit(summary) => self.count_visit(summary),
                VisitEffect::ShowOnWall(result, record_id) => self.wall.add_result(result, record_id, self.clock.now()),
                VisitEffect::PlaySound(sound) => {
                    let exhibit = &self.settings_watcher.get_settings().exhibit;
                    if let Some(speaker) = &self.workers.speaker
                        && exhibit.sound
                    {
                        speaker.play_sound(sound, exhibit.sound_device.clone());
                    }
                }
            }
        }
    }

    fn count_outcome(&self, outcome: VisitOutcome) {
        let counters = &self.workers.visit_counters;
        if self.visit.get_config().is_walk_through {
            counters.record_walk_through_outcome(outcome, Timestamp::now());
        } else {
            counters.record_outcome(outcome, Timestamp::now());
        }
    }

    fn count_visit(&self, summary: VisitSummary) {
        let languages = &self.settings_watcher.get_settings().museum.languages;
        let language_code = languages.get(summary.language_index).map(String::as_str);
        self.workers
            .visit_counters
            .record_visit(summary, language_code, Timestamp::now());
    }

    fn handle_visit_request(&mut self, request_id: RequestId, request: VisitRequest) {
        let time = self.clock.now();
        let job = match request {
            VisitRequest::ComputeResult(walks) => {
                let result = VisitResult::from_walks(walks, &self.workers.records.model.read());
                let response = VisitResponse::ResultComputed(result.into());
                return self.handle_visit_event(VisitEvent::Response(request_id, response));
            }
            VisitRequest::VerifyPin(pin) => Job::VerifyVisitPin { request_id, pin, time },
            VisitRequest::SaveDonation(donation) => Job::SaveDonation {
                request_id,
                donation,
                time,
            },
            VisitRequest::FindRecord(receipt) => Job::FindRecord { request_id, receipt },
            VisitRequest::EraseRecord(receipt) => Job::EraseRecord { request_id, receipt },
        };
        self.workers.spawn_job(job);
    }

    /// `arrival_time` is when the attempt's last frame entered the vision queue.
    pub fn handle_walk_attempt(&mut self, attempt: WalkAttempt, arrival_time: Instant) {
        self.console.record_attempt(&attempt);
        if let Some(laptop) = &mut self.laptop {
            laptop.handle_attempt(&attempt, self.clock.now());
        }
        self.wall.record_crossing(&attempt, self.clock.now());
        self.handle_visit_event(VisitEvent::Attempt(attempt));
        self.latency_ms = 1000.0 * arrival_time.elapsed().as_secs_f64();
    }

    pub fn handle_staff_command(&mut self, command: StaffCommand) {
        let time = self.clock.now();
        if let (Some(laptop), &StaffCommand::Laptop(command)) = (&mut self.laptop, &command) {
            return laptop.handle_command(command, time);
        }
        let context = CommandContext {
            now: time,
            today: ZonedDateTime::now().date(),
            settings: self.settings_watcher.get_settings(),
            settings_file: self.settings_watcher.get_path(),
            valid_text: self.settings_watcher.get_valid_text(),
            camera_controls: self.workers.vision.get_snapshot().camera_controls,
            visit_counters: &self.workers.visit_counters,
        };
        match self.console.handle_command(command, &context) {
            Some(ConsoleEffect::VerifyPin(pin)) => self.workers.spawn_job(Job::VerifyConsolePin { pin, time }),
            Some(ConsoleEffect::RunJob(job)) => self.workers.spawn_job(Job::Console(job)),
            Some(ConsoleEffect::SaveCalibration(update)) => self.workers.spawn_job(Job::SaveCalibration(update)),
            Some(ConsoleEffect::ClearWall) => self.wall.clear_entries(),
            None => {}
        }
    }

    pub fn set_demo_mode(&mut self, mode: Option<ExhibitMode>) {
        self.demo_mode = mode;
    }

    pub fn handle_print_request(&self, request: PrintRequest) {
        self.workers.printer.submit_request(request);
    }

    pub fn handle_job_result(&mut self, result: JobResult) {
        match result {
            JobResult::VisitResponse(request_id, response) => {
                self.handle_visit_event(VisitEvent::Response(request_id, response));
            }
            JobResult::ConsolePinVerified(verdict) => self.console.handle_pin_result(verdict),
            JobResult::Console(result) => {
                // The console displays a saved setting together with the result of its job.
                self.reload_settings();
                self.console.handle_job_result(result);
            }
            JobResult::CalibrationSaved(result) => {
                if result.is_ok() {
                    self.shift_detector.reset_reference();
                }
                self.console.handle_calibration_result(result);
            }
            JobResult::CameraReferenceSaved | JobResult::SettingsSnapshotSaved => {}
        }
    }

    /// Brings the workers, the health report, the wall and the visit up to date with the time, the settings and the
    /// latest vision snapshot.
    pub fn handle_tick(&mut self, window: &SharedWindowState) {
        let now = self.clock.now();
        let local_time = ZonedDateTime::now().datetime();
        // Settings that are reloaded during this tick take effect in the next one.
        let appearance = self.settings_watcher.get_appearance();
        self.console.handle_tick(now, local_time.date());
        let mut settings = self.console.apply_overrides(&appearance.settings);
        if let Some(laptop) = &mut self.laptop {
            laptop.handle_tick(&self.workers.vision.get_snapshot(), now);
            laptop.override_settings(&mut settings);
        }
        let is_open = self.console.is_unlocked() || settings.hours.is_open(local_time);
        if let Some(devices) = &self.workers.devices {
            devices.set_config(is_open.then_some(&settings.camera), &settings.beams);
        }
        if let Some(power) = &mut self.display_power {
            if is_open || !settings.display.off_when_closed {
                power.keep_on();
            } else {
                let idle_timeout = Duration::from_secs_f64(settings.display.off_after_s);
                power.turn_off_if_idle(idle_timeout, window.get_last_input_time());
            }
        }

        let snapshot = self.workers.vision.get_snapshot();
        if let Some(geometry) = appearance.settings.scene.get_geometry()
            && let Some(reference) = self.shift_detector.update_state(geometry, &snapshot)
        {
            self.workers.spawn_job(Job::SaveCameraReference(Box::new(reference)));
        }
        self.workers.vision.set_config(self.build_vision_config(&settings));

        let camera_activity = if is_open {
            CameraActivity::from_snapshot(&snapshot, now)
        } else {
            CameraActivity::Off
        };
        if self.health.start_check_if_due() {
            self.reload_settings();
            if self.console.is_awaiting_first_pin() && first_start::has_pin_or_records(&self.workers.records) {
                self.console.handle_external_setup();
            }
            if !self.is_laptop() {
                self.publish_health(&settings, &snapshot, camera_activity);
            }
            self.health
                .notify_watchdog(snapshot.last_heartbeat, window.get_last_heartbeat());
        }

        let unavailable_reason = self.find_unavailable_reason(&snapshot, camera_activity);
        let downtime_cause = unavailable_reason.as_ref().and_then(DowntimeCause::from_reason);
        self.workers
            .visit_counters
            .record_availability(downtime_cause, &settings.hours, Timestamp::now());
        let visit_config = self.build_visit_config(&appearance, &settings, unavailable_reason);
        self.wall
            .remove_stale_entries(now, &self.workers.records.take_destroyed_ids());
        if !is_open {
            self.wall.clear_entries();
        }
        self.handle_visit_event(if visit_config == *self.visit.get_config() {
            VisitEvent::Tick
        } else {
            VisitEvent::ConfigChanged(visit_config)
        });
    }

    fn reload_settings(&mut self) {
        let watcher = &mut self.settings_watcher;
        if watcher.reload_if_changed()
            && let Some((path, text)) = watcher.get_path().zip(watcher.get_valid_text())
        {
            if let Some(jobs) = &self.workers.background_jobs {
                jobs.set_settings(watcher.get_settings());
            }
            self.workers.spawn_job(Job::SaveSettingsSnapshot {
                settings_file: path.into(),
                text: text.into(),
            });
        }
    }

    /// Discards the current visit, whose state may be inconsistent after a panic in a `handle_*` method.
    pub fn recover_from_panic(&mut self) {
        self.visit = Visit::new(self.visit.get_config().clone(), self.clock.now());
        self.health.record_actor_restart();
    }

    /// Must follow every input, so that the printer cancels the jobs of a visit that has ended.
    pub fn update_printer_context(&self) {
        let queue_name = self.settings_watcher.get_settings().exhibit.printer.as_deref();
        self.workers.printer.update_context(queue_name, self.visit.get_id());
    }

    pub fn build_view(&self) -> StationView {
        let appearance = self.settings_watcher.get_appearance();
        let store_status = self.workers.records.get_status();
        let visit_config = self.visit.get_config();
        let language_index = self.visit.get_language_index();
        let staff = self.console.build_view(&BoothStatus {
            findings: &self.health.get_report().findings,
            is_walk_through: visit_config.is_walk_through,
            unconfirmed_expiry_count: store_status.unconfirmed_expiry_count,
            settings_problem: self.settings_watcher.get_problem(),
        });
        StationView {
            screen: self.visit.get_screen().clone(),
            visit_id: self.visit.get_id(),
            screen_entry_time: self.visit.get_screen_entry_time(),
            imminent_deadline: self.visit.get_imminent_deadline(),
            is_waiting: self.visit.is_waiting(),
            language_index: language_index.min(appearance.languages.len() - 1),
            appearance,
            can_donate: visit_config.terms.get(language_index).is_some_and(Option::is_some),
            is_saving_unavailable: store_status.donation_error.is_some()
                || self.settings_watcher.is_consent_unverified(),
            walk_ownership: self.visit.get_ownership(),
            today: ZonedDateTime::now().date(),
            latest_crossing: self.wall.get_latest_crossing(),
            has_printer: visit_config.has_printer,
            wall_results: self.wall.list_results(),
            staff,
            laptop: self.laptop.as_ref().map(LaptopSession::build_view),
            is_simulated: self.workers.records.is_simulated(),
            latency_ms: self.latency_ms,
        }
    }

    fn build_vision_config(&self, settings: &Settings) -> VisionConfig {
        let is_aligned = self.shift_detector.get_state() == CameraState::Aligned;
        let mut config = VisionConfig {
            is_geometry_trusted: is_aligned || self.console.has_trial_geometry(),
            is_preview_enabled: self.console.has_full_access(),
            background_version: self.console.get_background_version(),
            ..VisionConfig::from_settings(settings)
        };
        if let Some(laptop) = &self.laptop {
            laptop.override_vision_config(&mut config);
        }
        config
    }

    fn build_visit_config(
        &self,
        appearance: &Appearance,
        settings: &Settings,
        unavailable_reason: Option<UnavailableReason>,
    ) -> VisitConfig {
        let can_save = self.workers.records.get_status().donation_error.is_none()
            && !self.settings_watcher.is_consent_unverified()
            && !self.console.is_awaiting_first_pin();
        let languages = appearance.languages.iter();
        VisitConfig {
            terms: languages
                .map(|language| language.build_consent_terms(settings).filter(|_| can_save))
                .collect(),
            pass_count: settings.exhibit.passes.into(),
            timeout_s: settings.exhibit.timeout_s,
            is_walk_through: self.demo_mode.unwrap_or(settings.exhibit.mode) == ExhibitMode::WalkThrough,
            has_printer: settings.exhibit.printer.is_some() && self.workers.printer.get_queue_status() == Some(Ok(())),
            unavailable_reason,
        }
    }

    fn find_unavailable_reason(
        &self,
        snapshot: &VisionSnapshot,
        camera_activity: CameraActivity,
    ) -> Option<UnavailableReason> {
        if let Some(error) = self.settings_watcher.get_fatal_error() {
            return Some(UnavailableReason::InvalidSettings(error.into()));
        }
        let is_setting_up = self.laptop.as_ref().is_some_and(|laptop| !laptop.is_finished());
        if self.console.is_paused() || self.console.is_unlocked() || is_setting_up {
            return Some(UnavailableReason::Paused);
        }
        match camera_activity {
            CameraActivity::Off => Some(UnavailableReason::Closed),
            CameraActivity::Live if snapshot.has_background => None,
            CameraActivity::Live | CameraActivity::Stalled => Some(UnavailableReason::CameraNotReady),
        }
    }

    fn publish_health(&self, settings: &Settings, snapshot: &VisionSnapshot, camera_activity: CameraActivity) {
        let records = &self.workers.records;
        let pin_state = if records.is_simulated() {
            PinState::Set
        } else {
            pin::read_state(&records.data_directory)
        };
        self.health.publish_report(&HealthInput {
            settings,
            settings_findings: self.settings_watcher.list_findings(),
            snapshot,
            camera_activity,
            camera_state: self.shift_detector.get_state(),
            pin_state,
            is_recovery_key_unconfirmed: first_start::is_recovery_key_unconfirmed(&records.data_directory),
            store_status: records.get_status(),
            rejection_trend: self.workers.visit_counters.compute_rejection_trend(),
            printer_error: self.workers.printer.get_queue_status().and_then(Result::err),
            is_paused: self.console.is_paused(),
            is_simulated: records.is_simulated(),
        });
    }
}
