//! Predicates on record summaries.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::{RecordMetadata, RecordSummary, ReviewStatus};
use crate::age::StatedAge;
use crate::visit::Purpose;

/// Finds the record of a donor who has lost the receipt.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct RecordQuery {
    pub start_time: Timestamp,
    pub end_time: Timestamp,
    pub age: Option<StatedAge>,
}

impl RecordQuery {
    /// `day` is in the system time zone.
    pub fn for_day(day: Date, age: Option<StatedAge>) -> Result<Self, jiff::Error> {
        let get_start_time = |day: Date| day.to_zoned_datetime(TimeZone::system()).map(|start| start.timestamp());
        Ok(Self {
            start_time: get_start_time(day)?,
            end_time: get_start_time(day.tomorrow()?)?,
            age,
        })
    }

    /// Records of a licensed set never match: their creation time is that of the import.
    pub(super) fn matches_summary(&self, summary: &RecordMetadata) -> bool {
        summary.is_donated()
            && (self.start_time..self.end_time).contains(&summary.creation_time)
            && self.age.is_none_or(|age| age == summary.age)
    }
}

/// Selects the records that may be exported or evaluated.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ResearchFilter {
    pub purpose: Purpose,
    /// The wall time, trusted or not: excluding a record destroys nothing.
    pub time: Timestamp,
    pub excludes_licensed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Eligibility {
    Eligible,
    /// Given for another purpose, rejected in review, or licensed.
    Excluded,
    Expired,
    HeldForReview,
}

impl ResearchFilter {
    pub(super) fn classify_summary<Observation>(&self, summary: &RecordSummary<Observation>) -> Eligibility {
        let is_in_scope =
            summary.purposes.has_purpose(self.purpose) && (summary.is_donated() || !self.excludes_licensed);
        match summary.review.get_status() {
            _ if !is_in_scope => Eligibility::Excluded,
            ReviewStatus::Rejected => Eligibility::Excluded,
            _ if summary.is_expired_at(self.time) => Eligibility::Expired,
            ReviewStatus::HeldBack => Eligibility::HeldForReview,
            ReviewStatus::Unchecked | ReviewStatus::Accepted => Eligibility::Eligible,
        }
    }
}

/// The result of applying a [`ResearchFilter`] to a store.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct SelectionCounts {
    pub eligible_count: usize,
    pub expired_count: usize,
    pub held_for_review_count: usize,
}

impl SelectionCounts {
    pub(super) fn add_record(&mut self, eligibility: Eligibility) {
        match eligibility {
            Eligibility::Eligible => self.eligible_count += 1,
            Eligibility::Expired => self.expired_count += 1,
            Eligibility::HeldForReview => self.held_for_review_count += 1,
            Eligibility::Excluded => {}
        }
    }
}
