//! The running booth's rounds: at its start, after each erasure, when the directory's disk returns, and at intervals.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::record_service::RecordService;
use crate::store::RecordSettings;
use crate::store::exchange::shared::{self, ExchangeConnection, SharingError};

/// Short, so that a receipt soon works at the other booths. A round with nothing new reads no record.
const ROUND_INTERVAL: Duration = Duration::from_secs(600);
/// How soon a stick that has been plugged in is noticed.
const PRESENCE_CHECK_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct ExchangeSchedule {
    last_check_time: Option<Instant>,
    last_attempt_time: Option<Instant>,
    last_directory: Option<PathBuf>,
    was_present: bool,
    /// Whether the last attempt ended before the round began, which costs little to repeat.
    was_unconnected: bool,
}

impl ExchangeSchedule {
    pub fn run_if_due(&mut self, records: &RecordService, settings: &RecordSettings) {
        let directory = select_directory(records, settings);
        let has_changed = records.needs_exchange.swap(false, Ordering::Relaxed) || self.last_directory != directory;
        if !has_changed
            && self
                .last_check_time
                .is_some_and(|time| time.elapsed() < PRESENCE_CHECK_INTERVAL)
        {
            return;
        }
        self.last_check_time = Some(Instant::now());
        if self.last_directory != directory {
            self.last_directory.clone_from(&directory);
            records.status.lock().exchange.error = None;
        }
        if let Some(directory) = &directory {
            records.status.lock().exchange.access_start_time = Some(Instant::now());
            self.check_directory(records, directory, has_changed);
            let status = &mut records.status.lock().exchange;
            status.access_start_time = None;
            status.is_running = false;
        }
    }

    /// Runs a round if one is due. Blocks for as long as `directory` does.
    fn check_directory(&mut self, records: &RecordService, directory: &Path, has_changed: bool) {
        let is_present = shared::contains_exchange(directory);
        let has_presence_changed = std::mem::replace(&mut self.was_present, is_present) != is_present;
        let is_overdue = self
            .last_attempt_time
            .is_none_or(|time| time.elapsed() > ROUND_INTERVAL);
        if has_changed || has_presence_changed || is_overdue || self.was_unconnected {
            self.last_attempt_time = Some(Instant::now());
            let error = self.attempt_round(records, directory);
            records.update_exchange_status();
            records.status.lock().exchange.error = error;
        }
    }

    /// Returns why the round failed.
    fn attempt_round(&mut self, mut records: &RecordService, directory: &Path) -> Option<String> {
        let connection = ExchangeConnection::open_joined(&mut records, directory);
        self.was_unconnected = connection.is_err();
        let result = connection.and_then(|connection| {
            records.status.lock().exchange.is_running = true;
            shared::run_round(&mut records, &connection, &ProgressBar::hidden())
        });
        match result {
            Ok(report) if report.unsupported_count > 0 => {
                Some(format!("{} records need a newer gaitbooth", report.unsupported_count))
            }
            // A stick is absent for most of the time. The health check reports both from the last round.
            Ok(_) | Err(SharingError::NoExchange { .. } | SharingError::NotJoined { .. }) => None,
            Err(error) => Some(error.to_string()),
        }
    }
}

/// Returns `exchange_dir`, or else the directory of the last round. A simulation accesses only what its settings name.
fn select_directory(records: &RecordService, settings: &RecordSettings) -> Option<PathBuf> {
    let last_directory = records.get_status().exchange.last_round_directory;
    (settings.exchange_dir.clone()).or(last_directory.filter(|_| !records.is_simulated()))
}
