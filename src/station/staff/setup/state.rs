//! The console's set-up state, and what the set-up pages display of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::command::SetupCommand;
use super::first_start::WizardOffer;
use super::inventory::BoothInventory;
use super::jobs::{SetupJob, SetupJobOutput, SetupOutcome};
use crate::gait::{GaitMeasures, RejectionReason};
use crate::settings::Settings;
use crate::station::settings_problem::SettingsProblem;
use crate::station::staff::notice::StaffNotice;
use crate::station::staff::pin::PinKind;
use crate::visit::WalkAttempt;

/// Leaves time for wiring a beam or copying the recovery key.
const SETUP_LOCK_TIMEOUT_S: f64 = 900.0;
/// How long a [`WizardOffer::Repeated`] waits for its first input before the booth opens to visitors.
const REPEATED_OFFER_TIMEOUT_S: f64 = 120.0;

#[derive(Clone, Default)]
pub struct SetupView {
    pub is_wizard_open: bool,
    /// `None` until the first scan has completed.
    pub inventory: Option<Arc<BoothInventory>>,
    pub latest_job_number: u64,
    /// That of the latest change that succeeded. A dialog stays open until its own has, so a failure loses no input.
    pub saved_job_number: u64,
    pub recovery_key: Option<String>,
    pub loaded_text: Option<String>,
    /// The latest walk since the page was opened.
    pub test_walk: Option<Result<GaitMeasures, RejectionReason>>,
    pub can_set_clock: bool,
    pub settings_problem: Option<SettingsProblem>,
}

#[derive(Default)]
pub struct SetupState {
    view: SetupView,
    clock_socket: Option<PathBuf>,
    is_awaiting_first_pin: bool,
    /// The offer with which the wizard opened, until its first input.
    unanswered_offer: Option<WizardOffer>,
    /// The sequence number of the running job that sets the first PIN.
    first_pin_job_number: Option<u64>,
    latest_job_number: u64,
    latest_completed_job_number: u64,
}

impl SetupState {
    pub fn new(wizard_offer: Option<WizardOffer>, clock_socket: Option<PathBuf>) -> Self {
        Self {
            view: SetupView {
                is_wizard_open: wizard_offer.is_some(),
                ..SetupView::default()
            },
            clock_socket,
            is_awaiting_first_pin: wizard_offer.is_some(),
            unanswered_offer: wizard_offer,
            ..Self::default()
        }
    }

    /// Remains true after the wizard has closed without a PIN.
    pub fn is_awaiting_first_pin(&self) -> bool {
        self.is_awaiting_first_pin
    }

    /// Returns `false`, and does nothing, while the wizard itself is setting the PIN.
    pub fn end_first_start(&mut self) -> bool {
        self.is_awaiting_first_pin &= self.first_pin_job_number.is_some();
        !self.is_awaiting_first_pin
    }

    /// Returns `None` if the console's usual timeout applies.
    pub fn get_lock_timeout_s(&self) -> Option<f64> {
        match self.unanswered_offer {
            Some(WizardOffer::FirstStart) => Some(f64::INFINITY),
            Some(WizardOffer::Repeated) => Some(REPEATED_OFFER_TIMEOUT_S),
            None => (self.view.is_wizard_open || self.view.recovery_key.is_some()).then_some(SETUP_LOCK_TIMEOUT_S),
        }
    }

    pub fn record_input(&mut self) {
        self.unanswered_offer = None;
    }

    pub fn record_attempt(&mut self, attempt: &WalkAttempt) {
        if self.view.is_wizard_open {
            self.view.test_walk = Some(attempt.rejection.map_or(Ok(attempt.walk.measures), Err));
        }
    }

    pub fn handle_command(
        &mut self,
        command: SetupCommand,
        settings: &Settings,
        settings_file: Option<&Path>,
        valid_text: Option<&str>,
    ) -> Option<SetupJob> {
        let job_number = self.latest_job_number + 1;
        match command {
            // A drive that hangs must not fill the blocking pool with scans.
            SetupCommand::RefreshInventory if self.latest_completed_job_number < self.latest_job_number => return None,
            SetupCommand::OpenWizard => self.view.is_wizard_open = true,
            SetupCommand::SetPin(PinKind::Staff, _) if self.first_pin_job_number.is_some() => return None,
            SetupCommand::SetPin(PinKind::Staff, _) if self.is_awaiting_first_pin => {
                self.first_pin_job_number = Some(job_number)
            }
            _ => {}
        }
        self.latest_job_number = job_number;
        Some(SetupJob {
            command,
            settings: settings.clone(),
            settings_file: settings_file.map(Into::into),
            valid_text: valid_text.map(Into::into),
            clock_socket: self.clock_socket.clone(),
            is_first_start: self.is_awaiting_first_pin,
            sequence_number: job_number,
        })
    }

    pub fn handle_job_output(&mut self, output: SetupJobOutput) -> Option<StaffNotice> {
        self.first_pin_job_number
            .take_if(|number| *number == output.sequence_number);
        if output.sequence_number > self.latest_completed_job_number {
            self.latest_completed_job_number = output.sequence_number;
            self.view.inventory = Some(Arc::new(output.inventory));
        }
        match output.result {
            Ok(SetupOutcome::InventoryRefreshed) => {}
            Ok(SetupOutcome::RecoveryKeyLoaded(key)) => self.view.recovery_key = Some(key),
            Ok(SetupOutcome::TextLoaded(text)) => self.view.loaded_text = Some(text),
            Ok(outcome @ (SetupOutcome::Saved | SetupOutcome::FirstPinSet)) => {
                self.is_awaiting_first_pin &= !matches!(outcome, SetupOutcome::FirstPinSet);
                self.view.saved_job_number = self.view.saved_job_number.max(output.sequence_number);
                return Some(StaffNotice::new("setup-saved"));
            }
            Err(notice) => return Some(notice),
        }
        None
    }

    pub fn clear_page(&mut self) {
        self.view.recovery_key = None;
        self.view.loaded_text = None;
        self.view.test_walk = None;
    }

    /// The results of running jobs are discarded.
    pub fn end_session(&mut self) {
        self.view = SetupView::default();
        self.unanswered_offer = None;
        self.first_pin_job_number = None;
        self.latest_completed_job_number = self.latest_job_number;
    }

    pub fn build_view(&self, settings_problem: Option<&SettingsProblem>) -> SetupView {
        SetupView {
            latest_job_number: self.latest_job_number,
            can_set_clock: self.clock_socket.is_some(),
            settings_problem: settings_problem.cloned(),
            ..self.view.clone()
        }
    }
}
