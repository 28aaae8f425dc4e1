//! The station's state as the screens see it.

use std::sync::Arc;

use jiff::civil::Date;

use super::appearance::Appearance;
use super::laptop::LaptopView;
use super::recent_results::LatestCrossing;
use super::staff::StaffView;
use crate::io::clock::MonotonicTime;
use crate::visit::{Screen, VisitId, VisitResult, WalkOwnership};

/// Published after every message and every tick.
#[derive(Clone)]
pub struct StationView {
    pub screen: Screen,
    pub visit_id: VisitId,
    pub screen_entry_time: MonotonicTime,
    /// When the visit will time out. `None` until that is imminent.
    pub imminent_deadline: Option<MonotonicTime>,
    /// Whether the visit is waiting for a job: a store operation or a PIN verification.
    pub is_waiting: bool,
    pub appearance: Arc<Appearance>,
    pub language_index: usize,
    pub can_donate: bool,
    /// Whether the store currently cannot save a donation.
    pub is_saving_unavailable: bool,
    pub walk_ownership: WalkOwnership,
    pub today: Date,
    pub latest_crossing: Option<LatestCrossing>,
    pub has_printer: bool,
    /// Newest first.
    pub wall_results: Vec<Arc<VisitResult>>,
    pub staff: StaffView,
    /// `None` if the booth has a settings file or a data directory.
    pub laptop: Option<LaptopView>,
    pub is_simulated: bool,
    /// From the arrival of the latest clip's last frame to its result.
    pub latency_ms: f64,
}
