//! Counts by date. They hold no time of day and no order, and what happened in a visit is dated only together with
//! enough other visits.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

/// No figure describes a smaller group of visits or of donors.
pub const MIN_GROUP_SIZE: u64 = 5;
/// The upper limits of all bins of visit length but the last.
pub const DURATION_LIMITS_S: [u64; 4] = [30, 60, 120, 300];

pub type NamedCounts = BTreeMap<String, u64>;

/// The field names in this file are those of the stored counts and of `stats --json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct VisitDetails {
    /// The number of visits that the other fields describe.
    pub pooled_visits: u64,
    /// Visits with at least one measured walk.
    pub measured: u64,
    pub donations: u64,
    pub repeat_walks: u64,
    /// Counts walks, and abandoned visits.
    pub outcomes: NamedCounts,
    pub languages: NamedCounts,
    /// Binned by [`DURATION_LIMITS_S`].
    pub visits_by_length: [u64; DURATION_LIMITS_S.len() + 1],
    pub total_length_s: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DayCounts {
    pub visits: u64,
    /// Opening time in which the booth could take visitors.
    pub available_s: u64,
    /// Opening time in which it could not, by cause.
    pub downtime_s: NamedCounts,
    /// The pools that were completed on this day, which may include earlier days' visits. `None` if there is none.
    pub details: Option<VisitDetails>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DailyCounts {
    pub days: BTreeMap<Date, DayCounts>,
    /// The latest visits, which are too few to be dated. They are saved, so that a restart loses no count, and no command
    /// prints them.
    pub pending: VisitDetails,
    /// The outcomes that the booth had counted before it kept dates.
    pub undated_outcomes: NamedCounts,
}

/// Inclusive, in the booth's time zone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct DateRange {
    pub from: Option<Date>,
    pub until: Option<Date>,
}

impl DateRange {
    pub fn contains_date(self, date: Date) -> bool {
        self.from.is_none_or(|from| from <= date) && self.until.is_none_or(|until| date <= until)
    }
}

pub fn get_count(counts: &NamedCounts, name: &str) -> u64 {
    counts.get(name).copied().unwrap_or(0)
}

pub fn add_count(counts: &mut NamedCounts, name: &str, count: u64) {
    *counts.entry(name.into()).or_default() += count;
}

pub fn add_counts(counts: &mut NamedCounts, other: &NamedCounts) {
    other.iter().for_each(|(name, &count)| add_count(counts, name, count));
}

impl VisitDetails {
    pub fn add_details(&mut self, other: &Self) {
        self.pooled_visits += other.pooled_visits;
        self.measured += other.measured;
        self.donations += other.donations;
        self.repeat_walks += other.repeat_walks;
        add_counts(&mut self.outcomes, &other.outcomes);
        add_counts(&mut self.languages, &other.languages);
        for (count, other_count) in self.visits_by_length.iter_mut().zip(other.visits_by_length) {
            *count += other_count;
        }
        self.total_length_s += other.total_length_s;
    }

    pub fn add_duration(&mut self, duration_s: f64) {
        let duration_s = duration_s.round() as u64;
        self.visits_by_length[DURATION_LIMITS_S.partition_point(|&limit_s| limit_s <= duration_s)] += 1;
        self.total_length_s += duration_s;
    }

    pub fn compute_mean_length_s(&self) -> Option<f64> {
        let timed_count: u64 = self.visits_by_length.iter().sum();
        (timed_count > 0).then(|| self.total_length_s as f64 / timed_count as f64)
    }
}

impl DailyCounts {
    /// Adds `details` to `date`, once they and the pending ones describe at least `min_pool_size` visits.
    pub fn add_details(&mut self, date: Date, details: &VisitDetails, min_pool_size: u64) {
        let day = self.days.entry(date).or_default();
        day.visits += details.pooled_visits;
        self.pending.add_details(details);
        if self.pending.pooled_visits >= min_pool_size {
            day.details
                .get_or_insert_default()
                .add_details(&std::mem::take(&mut self.pending));
        }
    }
}
