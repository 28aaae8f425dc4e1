//! Debounces the physical beams, and detects a beam that is stuck or unresponsive.

use std::collections::BTreeSet;

use crate::capture::{BeamDebouncer, BeamEdge, LaneSide};
use crate::io::clock::MonotonicTime;

/// A beam that stays broken for longer is stuck: no visitor stands in it for this long.
const STUCK_BEAM_TIMEOUT_S: f64 = 60.0;
/// A beam is unresponsive after this many consecutive crossings without a break.
const MAX_MISS_COUNT: u32 = 3;
/// A break counts for a crossing unless it precedes the entry into the measurement zone by more than this.
const BREAK_TOLERANCE_S: f64 = 4.0;

/// The state of both beams at one frame.
pub struct BeamSummary {
    /// The breaks that were detected since the previous frame, each with its start time.
    pub breaks: Vec<(LaneSide, MonotonicTime)>,
    /// Indexed by `LaneSide`.
    pub is_broken: [bool; 2],
    pub stuck_sides: BTreeSet<LaneSide>,
    pub unresponsive_sides: BTreeSet<LaneSide>,
}

impl BeamSummary {
    pub fn is_faulty(&self, side: LaneSide) -> bool {
        self.stuck_sides.contains(&side) || self.unresponsive_sides.contains(&side)
    }
}

/// Its arrays are indexed by `LaneSide`.
pub struct BeamMonitor {
    debouncer: BeamDebouncer,
    last_break_times: [Option<MonotonicTime>; 2],
    miss_counts: [u32; 2],
}

impl BeamMonitor {
    pub fn new(debounce_ms: f64) -> Self {
        Self {
            debouncer: BeamDebouncer::new(debounce_ms),
            last_break_times: [None; 2],
            miss_counts: [0; 2],
        }
    }

    pub fn process_edges(&mut self, edges: impl Iterator<Item = BeamEdge>, now: MonotonicTime) -> BeamSummary {
        let breaks = self.debouncer.detect_breaks(edges, now);
        for &(side, start_time) in &breaks {
            self.last_break_times[side as usize] = Some(start_time);
            self.miss_counts[side as usize] = 0;
        }
        let is_stuck = |side: &LaneSide| {
            self.debouncer
                .get_break_start_time(*side)
                .is_some_and(|start_time| now.get_seconds_since(start_time) > STUCK_BEAM_TIMEOUT_S)
        };
        let is_unresponsive = |side: &LaneSide| self.miss_counts[*side as usize] >= MAX_MISS_COUNT;
        BeamSummary {
            breaks,
            is_broken: LaneSide::BOTH.map(|side| self.debouncer.get_break_start_time(side).is_some()),
            stuck_sides: LaneSide::BOTH.into_iter().filter(is_stuck).collect(),
            unresponsive_sides: LaneSide::BOTH.into_iter().filter(is_unresponsive).collect(),
        }
    }

    /// Counts a miss if the beam on `side` had no break for a person who entered there at `entry_time`.
    pub fn record_crossing(&mut self, side: LaneSide, entry_time: MonotonicTime) {
        let last_break_time = self.last_break_times[side as usize];
        if last_break_time.is_none_or(|time| entry_time.get_seconds_since(time) > BREAK_TOLERANCE_S) {
            self.miss_counts[side as usize] += 1;
        }
    }
}
