//! The recent walks that the idle screens show: the latest crossing, and the wall of those who chose to appear.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use crate::io::clock::MonotonicTime;
use crate::visit::receipt::RecordId;
use crate::visit::{CapturedWalk, VisitResult, WalkAttempt};

/// On overflow, the oldest entry is dropped.
const WALL_CAPACITY: usize = 12;
/// An entry is removed at the latest when its visitor is likely to have left the hall.
const ENTRY_LIFETIME_S: f64 = 1800.0;

#[derive(Default)]
pub struct RecentResults {
    /// Newest first.
    entries: VecDeque<RecentResult>,
    latest_crossing: Option<LatestCrossing>,
}

/// A crossing that has just ended, whose poses the lane screen merges into a GEI.
#[derive(Clone)]
pub struct LatestCrossing {
    pub walk: Arc<CapturedWalk>,
    pub end_time: MonotonicTime,
}

impl LatestCrossing {
    pub const LIFETIME_S: f64 = 6.0;
}

struct RecentResult {
    result: Arc<VisitResult>,
    /// Set if the walk was donated. Destroying that record removes the entry.
    record_id: Option<RecordId>,
    creation_time: MonotonicTime,
}

impl RecentResults {
    /// Ignores a partial crossing.
    pub fn record_crossing(&mut self, attempt: &WalkAttempt, now: MonotonicTime) {
        if !attempt.is_partial() {
            self.latest_crossing = Some(LatestCrossing {
                walk: attempt.walk.clone(),
                end_time: now,
            });
        }
    }

    pub fn get_latest_crossing(&self) -> Option<LatestCrossing> {
        self.latest_crossing.clone()
    }

    /// Replaces any entry for the same `result`.
    pub fn add_result(&mut self, result: Arc<VisitResult>, record_id: Option<RecordId>, now: MonotonicTime) {
        self.entries.retain(|entry| !Arc::ptr_eq(&entry.result, &result));
        self.entries.push_front(RecentResult {
            result,
            record_id,
            creation_time: now,
        });
        self.entries.truncate(WALL_CAPACITY);
    }

    /// Removes each entry that has reached [`ENTRY_LIFETIME_S`], or whose record is in `destroyed_ids`.
    pub fn remove_stale_entries(&mut self, now: MonotonicTime, destroyed_ids: &HashSet<RecordId>) {
        self.latest_crossing
            .take_if(|crossing| now.get_seconds_since(crossing.end_time) >= LatestCrossing::LIFETIME_S);
        self.entries.retain(|entry| {
            now.get_seconds_since(entry.creation_time) < ENTRY_LIFETIME_S
                && entry.record_id.is_none_or(|id| !destroyed_ids.contains(&id))
        });
    }

    pub fn clear_entries(&mut self) {
        self.entries.clear();
    }

    /// Newest first.
    pub fn list_results(&self) -> Vec<Arc<VisitResult>> {
        self.entries.iter().map(|entry| entry.result.clone()).collect()
    }
}
