//! Staff review of donated records: applies a decision, and selects the next record.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::sync::Arc;

use super::command::ReviewDecision;
use super::label_suggestion::suggest_carrying_label;
use crate::gait::CarryingLabel;
use crate::station::record_service::RecordService;
use crate::store::{Record, Review, ReviewStatus, StoreApi, StoreError};
use crate::visit::receipt::RecordId;

pub struct ReviewStep {
    /// The record to which `decision` applies. `None` if no record was displayed.
    pub record_id: Option<RecordId>,
    pub decision: ReviewDecision,
    /// `None` keeps the record's current label.
    pub carrying: Option<CarryingLabel>,
    pub required_check_count: u8,
    /// The records that this session has reviewed, including `record_id`.
    pub reviewed_ids: HashSet<RecordId>,
}

impl ReviewStep {
    pub fn apply_decision(&self, records: &RecordService) -> Result<(), StoreError> {
        let Some(id) = self.record_id else { return Ok(()) };
        match self.decision {
            ReviewDecision::Skip => Ok(()),
            ReviewDecision::Erase => records.with_store(|store| store.erase_record(id)),
            ReviewDecision::Accept | ReviewDecision::Reject => {
                records.with_store(|store| store.update_review(id, |review| self.add_check(review)))
            }
        }
    }

    fn add_check(&self, review: &mut Review) {
        review.checks.push(self.decision == ReviewDecision::Accept);
        review.required_check_count = self.required_check_count;
        review.carrying = self.carrying.or(review.carrying);
    }
}

pub struct ReviewQueue {
    /// Includes `next_record`.
    pub pending_count: usize,
    pub next_record: Option<Arc<Record>>,
    /// For `next_record`.
    pub suggested_carrying: Option<CarryingLabel>,
}

impl ReviewQueue {
    /// Orders the pending records that are not in `reviewed_ids` by review status, and then oldest first.
    pub fn load_from_records(records: &RecordService, reviewed_ids: &HashSet<RecordId>) -> Result<Self, StoreError> {
        let mut pending = BinaryHeap::from(records.collect_from_metadata(|summary| {
            let status = summary.review.get_status();
            let is_pending =
                summary.is_donated() && status < ReviewStatus::Accepted && !reviewed_ids.contains(&summary.id);
            is_pending.then_some(Reverse(((status, summary.creation_time), summary.id)))
        })?);
        // A record that cannot be loaded is skipped, so that it does not block the queue.
        let next_record = std::iter::from_fn(|| pending.pop())
            .find_map(|Reverse((_, id))| records.with_store(|store| store.load_record(id)).ok());
        Ok(Self {
            pending_count: pending.len() + usize::from(next_record.is_some()),
            suggested_carrying: next_record
                .as_ref()
                .and_then(|record| suggest_carrying_label(records, record)),
            next_record: next_record.map(Arc::new),
        })
    }
}
