//! The counts of a range of dates.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::daily::{DailyCounts, DateRange, DayCounts, NamedCounts, VisitDetails, add_counts, get_count};
use crate::visit::VisitOutcome;

#[derive(Clone, Default)]
pub struct PeriodCounts {
    pub range: DateRange,
    pub days: BTreeMap<Date, DayCounts>,
    /// Includes `undated_visit_count`.
    pub visit_count: u64,
    /// The results that the booth showed before it kept dates. They belong only to an unbounded range.
    pub undated_visit_count: u64,
    pub details: VisitDetails,
    pub available_s: u64,
    pub downtime_s: NamedCounts,
}

impl PeriodCounts {
    pub fn from_daily_counts(counts: &DailyCounts, range: DateRange) -> Self {
        let mut period = Self {
            range,
            ..Self::default()
        };
        for (&date, day) in counts.days.iter().filter(|&(&date, _)| range.contains_date(date)) {
            period.visit_count += day.visits;
            period.available_s += day.available_s;
            add_counts(&mut period.downtime_s, &day.downtime_s);
            if let Some(details) = &day.details {
                period.details.add_details(details);
            }
            period.days.insert(date, day.clone());
        }
        if range == DateRange::default() {
            period.add_undated_outcomes(&counts.undated_outcomes);
        }
        period
    }

    fn add_undated_outcomes(&mut self, outcomes: &NamedCounts) {
        let measured_count = get_count(outcomes, VisitOutcome::Measured.get_name());
        self.undated_visit_count = measured_count + get_count(outcomes, VisitOutcome::Silhouette.get_name());
        self.visit_count += self.undated_visit_count;
        self.details.add_details(&VisitDetails {
            pooled_visits: self.undated_visit_count,
            measured: measured_count,
            outcomes: outcomes.clone(),
            ..VisitDetails::default()
        });
    }

    /// The fraction of the opening hours in which the booth could take visitors.
    pub fn compute_availability(&self) -> Option<f64> {
        let open_s = self.available_s + self.downtime_s.values().sum::<u64>();
        (open_s > 0).then(|| self.available_s as f64 / open_s as f64)
    }
}
