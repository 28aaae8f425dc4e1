//! What the staff console displays.

use std::path::PathBuf;
use std::sync::Arc;

use super::notice::StaffNotice;
use super::role::ConsoleRole;
use super::setup::SetupView;
use crate::gait::{CarryingLabel, RejectionReason};
use crate::station::finding::HealthFinding;
use crate::station::statistics::BoothStatistics;
use crate::store::{Record, RecordQuery, RecordSummary};
use crate::visit::PinResult;

/// While the console is locked, every field except `pin_result` has its default value.
#[derive(Clone, Default)]
pub struct StaffView {
    pub is_unlocked: bool,
    pub role: ConsoleRole,
    pub pin_result: Option<PinResult>,
    pub findings: Vec<HealthFinding>,
    pub is_paused: bool,
    pub is_walk_through: bool,
    /// While the clock is untrusted: the number of records that have expired if it is right.
    pub unconfirmed_expiry_count: Option<usize>,
    pub notice: Option<StaffNotice>,
    pub record: Option<Arc<Record>>,
    pub search_query: Option<RecordQuery>,
    /// `None` until the search for `search_query` has completed.
    pub search_results: Option<Arc<Vec<RecordSummary>>>,
    pub pending_review_count: Option<usize>,
    /// For the record under review.
    pub suggested_carrying: Option<CarryingLabel>,
    pub statistics: Option<Arc<BoothStatistics>>,
    pub setup: SetupView,
    pub camera_paths: Vec<PathBuf>,
    /// During a calibration: the body height measured from the latest walk.
    pub checked_height_m: Option<Result<f64, RejectionReason>>,
}
