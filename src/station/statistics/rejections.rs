//! Compares the recent rate of rejected walks with the booth's usual one.

use super::daily::{NamedCounts, get_count};
use crate::gait::RejectionReason;
use crate::visit::VisitOutcome;

pub const RECENT_WALK_CAPACITY: usize = 40;
const MIN_RECENT_WALK_COUNT: u64 = 20;
/// A booth without a history is assumed to have this rate, with the weight of `PRIOR_WALK_COUNT` walks.
const PRIOR_REJECTION_RATE: f64 = 0.15;
const PRIOR_WALK_COUNT: f64 = 20.0;
/// A rise must exceed both limits. The second keeps chance from causing a warning on most busy days.
const MIN_RATE_RISE: f64 = 0.2;
const MIN_RISE_STANDARD_ERRORS: f64 = 3.0;
/// A booth that has always been this bad has no rise, and still needs attention.
const MAX_ACCEPTABLE_RATE: f64 = 0.6;

#[derive(Clone, Copy, Debug)]
pub struct RejectionTrend {
    pub walk_count: u64,
    pub rejected_count: u64,
    pub usual_rate: f64,
    /// The reason whose count exceeds its usual share the most or, without a rise, the most frequent one.
    pub main_reason: RejectionReason,
}

fn count_rejections(outcomes: &NamedCounts) -> u64 {
    RejectionReason::ALL
        .into_iter()
        .map(|reason| get_count(outcomes, reason.get_name()))
        .sum()
}

fn count_walks(outcomes: &NamedCounts) -> u64 {
    count_rejections(outcomes) + get_count(outcomes, VisitOutcome::Measured.get_name())
}

impl RejectionTrend {
    /// `total_outcomes` include `recent_outcomes`. Returns `None` if those are too few.
    pub fn from_outcomes(recent_outcomes: &NamedCounts, total_outcomes: &NamedCounts) -> Option<Self> {
        let walk_count = count_walks(recent_outcomes);
        if walk_count < MIN_RECENT_WALK_COUNT {
            return None;
        }
        let subtract_recent =
            |(name, count): (&String, &u64)| (name.clone(), count.saturating_sub(get_count(recent_outcomes, name)));
        let earlier_outcomes: NamedCounts = total_outcomes.iter().map(subtract_recent).collect();
        let earlier_walk_count = count_walks(&earlier_outcomes) as f64 + PRIOR_WALK_COUNT;
        let find_main_reason = |usual_weight: f64| {
            let compute_excess = |reason: &RejectionReason| {
                let usual_share = get_count(&earlier_outcomes, reason.get_name()) as f64 / earlier_walk_count;
                get_count(recent_outcomes, reason.get_name()) as f64 - usual_weight * usual_share
            };
            RejectionReason::ALL
                .into_iter()
                .max_by(|first, second| compute_excess(first).total_cmp(&compute_excess(second)))
        };
        let mut trend = Self {
            walk_count,
            rejected_count: count_rejections(recent_outcomes),
            usual_rate: (count_rejections(&earlier_outcomes) as f64 + PRIOR_REJECTION_RATE * PRIOR_WALK_COUNT)
                / earlier_walk_count,
            main_reason: find_main_reason(0.0)?,
        };
        if trend.has_risen() {
            trend.main_reason = find_main_reason(walk_count as f64)?;
        }
        Some(trend)
    }

    fn compute_rate(&self) -> f64 {
        self.rejected_count as f64 / self.walk_count as f64
    }

    fn has_risen(&self) -> bool {
        let standard_error = (self.usual_rate * (1.0 - self.usual_rate) / self.walk_count as f64).sqrt();
        self.compute_rate() - self.usual_rate > MIN_RATE_RISE.max(MIN_RISE_STANDARD_ERRORS * standard_error)
    }

    pub fn exceeds_threshold(&self) -> bool {
        self.has_risen() || self.compute_rate() >= MAX_ACCEPTABLE_RATE
    }
}
