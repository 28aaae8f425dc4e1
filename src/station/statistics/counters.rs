//! Visit counts, which are the only data stored about visitors who do not donate.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::availability::{DowntimeCause, ObservedInterval};
use super::daily::{DailyCounts, MIN_GROUP_SIZE, NamedCounts, VisitDetails, add_count};
use super::rejections::{RECENT_WALK_CAPACITY, RejectionTrend};
use crate::io::files::{self, FileError, PathContext};
use crate::settings::OpeningHours;
use crate::store::{EARLIEST_PLAUSIBLE_TIME, StoreKind};
use crate::visit::{VisitOutcome, VisitSummary};

const TOTALS_FILE: &str = "counts.json";
const DAILY_FILE: &str = "daily/counts.json";
const FILE_MODE: u32 = 0o640;
/// How often an idle booth saves its available time. A power cut turns at most this much into downtime.
const IDLE_SAVE_INTERVAL: SignedDuration = SignedDuration::from_mins(5);

/// Totals since the first start. The two tables are separate, so that no outcome can be linked to a time.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CountTotals {
    /// The number of results displayed, by local hour of the day.
    pub by_hour: [u64; 24],
    pub by_outcome: NamedCounts,
}

#[derive(Clone, Default)]
pub struct VisitCounts {
    pub totals: CountTotals,
    pub daily: DailyCounts,
    /// Up to when the opening hours are accounted for.
    last_observation_time: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
struct DailyFile {
    counts: DailyCounts,
    observed_until: Option<Timestamp>,
}

impl VisitCounts {
    /// Changes no file, and fails on a damaged one.
    pub fn read_from_directory(data_directory: &Path) -> Result<Self, FileError> {
        let totals = files::read_json(&data_directory.join(TOTALS_FILE))?;
        Ok(Self::from_files(
            totals,
            files::read_json(&data_directory.join(DAILY_FILE))?,
        ))
    }

    fn from_files(totals: Option<CountTotals>, daily_file: Option<DailyFile>) -> Self {
        let totals = totals.unwrap_or_default();
        let daily_file = daily_file.unwrap_or_else(|| DailyFile {
            counts: DailyCounts {
                undated_outcomes: totals.by_outcome.clone(),
                ..DailyCounts::default()
            },
            observed_until: None,
        });
        Self {
            totals,
            daily: daily_file.counts,
            last_observation_time: daily_file.observed_until,
        }
    }

    fn write_to_directory(self, data_directory: &Path) -> Result<(), FileError> {
        let daily_path = data_directory.join(DAILY_FILE);
        // A failure shows in the write that follows.
        _ = std::fs::create_dir(files::get_parent_directory(&daily_path));
        let daily_file = DailyFile {
            counts: self.daily,
            observed_until: self.last_observation_time,
        };
        // Written first: without it, the totals would be taken for undated counts.
        files::write_json(&daily_path, &daily_file, FILE_MODE).with_path(&daily_path)?;
        let totals_path = data_directory.join(TOTALS_FILE);
        files::write_json(&totals_path, &self.totals, FILE_MODE).with_path(&totals_path)
    }

    /// From the counts of the latest day and the pending ones, for a booth that has seen few walks since it started.
    pub fn compute_rejection_trend(&self) -> Option<RejectionTrend> {
        let latest_details = self.daily.days.values().rev().find_map(|day| day.details.as_ref());
        let mut recent_details = latest_details.cloned().unwrap_or_default();
        recent_details.add_details(&self.daily.pending);
        RejectionTrend::from_outcomes(&recent_details.outcomes, &self.totals.by_outcome)
    }
}

#[derive(Default)]
struct CounterState {
    counts: VisitCounts,
    /// Newest first, and only in memory. On overflow, the oldest is dropped.
    recent_walks: VecDeque<VisitOutcome>,
    has_visit_measured_walk: bool,
    has_unsaved_changes: bool,
    last_idle_save_time: Timestamp,
}

#[derive(Default)]
pub struct VisitCounters {
    /// `None` keeps the counts in memory.
    data_directory: Option<PathBuf>,
    min_pool_size: u64,
    state: Mutex<CounterState>,
    /// Held while the files are written, so that `state` never waits for the disk.
    write_lock: Mutex<()>,
}

impl VisitCounters {
    /// Simulated visitors need no protection, so their counts are dated at once.
    pub fn load_from_directory(data_directory: &Path, kind: StoreKind) -> Self {
        let counts = VisitCounts::from_files(
            read_or_quarantine_file(&data_directory.join(TOTALS_FILE)),
            read_or_quarantine_file(&data_directory.join(DAILY_FILE)),
        );
        Self {
            data_directory: Some(data_directory.into()),
            min_pool_size: if kind == StoreKind::Real { MIN_GROUP_SIZE } else { 0 },
            state: Mutex::new(CounterState {
                counts,
                ..CounterState::default()
            }),
            write_lock: Mutex::default(),
        }
    }

    pub fn record_outcome(&self, outcome: VisitOutcome, time: Timestamp) {
        let state = &mut *self.state.lock();
        let totals = &mut state.counts.totals;
        add_count(&mut totals.by_outcome, outcome.get_name(), 1);
        if matches!(outcome, VisitOutcome::Measured | VisitOutcome::Silhouette) {
            totals.by_hour[TimeZone::system().to_datetime(time).hour() as usize] += 1;
        }
        if matches!(outcome, VisitOutcome::Measured | VisitOutcome::Rejected(_)) {
            state.recent_walks.push_front(outcome);
            state.recent_walks.truncate(RECENT_WALK_CAPACITY);
        }
        state.has_visit_measured_walk |= outcome == VisitOutcome::Measured;
        let details = VisitDetails {
            outcomes: [(outcome.get_name().into(), 1)].into(),
            ..VisitDetails::default()
        };
        self.add_details(state, &details, time);
    }

    /// In a walk-through, each result is a visit, with no language and no length.
    pub fn record_walk_through_outcome(&self, outcome: VisitOutcome, time: Timestamp) {
        self.record_outcome(outcome, time);
        if outcome == VisitOutcome::Measured {
            self.complete_visit(VisitDetails::default(), time);
        }
    }

    pub fn record_visit(&self, summary: VisitSummary, language_code: Option<&str>, time: Timestamp) {
        let mut details = VisitDetails {
            donations: summary.has_donation.into(),
            repeat_walks: summary.repeat_walk_count.into(),
            languages: language_code.map(|code| (code.into(), 1)).into_iter().collect(),
            ..VisitDetails::default()
        };
        details.add_duration(summary.duration_s);
        self.complete_visit(details, time);
    }

    fn complete_visit(&self, details: VisitDetails, time: Timestamp) {
        let state = &mut *self.state.lock();
        let measured = std::mem::take(&mut state.has_visit_measured_walk).into();
        self.add_details(
            state,
            &VisitDetails {
                pooled_visits: 1,
                measured,
                ..details
            },
            time,
        );
    }

    fn add_details(&self, state: &mut CounterState, details: &VisitDetails, time: Timestamp) {
        // An implausible `time` falls back to the last observation time.
        let fallback_time = state
            .counts
            .last_observation_time
            .filter(|_| time < EARLIEST_PLAUSIBLE_TIME);
        let date = TimeZone::system().to_datetime(fallback_time.unwrap_or(time)).date();
        state.counts.daily.add_details(date, details, self.min_pool_size);
        state.has_unsaved_changes = true;
    }

    /// Accounts for the time since the previous call, which may have been before a restart.
    pub fn record_availability(&self, downtime_cause: Option<DowntimeCause>, hours: &OpeningHours, time: Timestamp) {
        if time < EARLIEST_PLAUSIBLE_TIME {
            return;
        }
        let state = &mut *self.state.lock();
        match state.counts.last_observation_time.replace(time) {
            Some(start_time) => ObservedInterval {
                start_time,
                end_time: time,
                downtime_cause,
                hours,
            }
            .add_to_counts(&mut state.counts.daily),
            None => state.last_idle_save_time = time,
        }
        if time.duration_since(state.last_idle_save_time).abs() > IDLE_SAVE_INTERVAL {
            state.last_idle_save_time = time;
            state.has_unsaved_changes = true;
        }
    }

    pub fn get_counts(&self) -> VisitCounts {
        self.state.lock().counts.clone()
    }

    /// Returns `None` if there are too few recent walks.
    pub fn compute_rejection_trend(&self) -> Option<RejectionTrend> {
        let state = self.state.lock();
        let mut recent_outcomes = NamedCounts::new();
        for outcome in &state.recent_walks {
            add_count(&mut recent_outcomes, outcome.get_name(), 1);
        }
        RejectionTrend::from_outcomes(&recent_outcomes, &state.counts.totals.by_outcome)
            .or_else(|| state.counts.compute_rejection_trend())
    }

    /// If the write fails, as on a full disk, the next call retries it.
    pub fn save_if_changed(&self) {
        if std::mem::take(&mut self.state.lock().has_unsaved_changes) {
            self.save_counts();
        }
    }

    /// Also saves the available time since the last save.
    pub fn save_counts(&self) {
        let Some(data_directory) = &self.data_directory else {
            return;
        };
        let _guard = self.write_lock.lock();
        if self.get_counts().write_to_directory(data_directory).is_err() {
            self.state.lock().has_unsaved_changes = true;
        }
    }
}

/// Keeps a damaged file for manual recovery, as the next save would overwrite it.
fn read_or_quarantine_file<T: DeserializeOwned>(path: &Path) -> Option<T> {
    files::read_json(path).unwrap_or_else(|error| {
        let damaged_path = path.with_added_extension(format!("damaged-{}", Timestamp::now().as_second()));
        _ = std::fs::rename(path, &damaged_path);
        tracing::warn!(
            "{error}; counting starts again, and the file is kept as {}",
            damaged_path.display()
        );
        None
    })
}
