//! The settings and edges of the two beam sensors, and the debouncer that converts raw edges to breaks.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::io::clock::MonotonicTime;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BeamSettings {
    pub driver: BeamDriver,
    pub chip: Option<String>,
    pub left_line: u8,
    pub right_line: u8,
    pub broken_when: SignalLevel,
    pub debounce_ms: f64,
}

impl Default for BeamSettings {
    fn default() -> Self {
        Self {
            driver: BeamDriver::Virtual,
            chip: None,
            left_line: 17,
            right_line: 27,
            broken_when: SignalLevel::High,
            debounce_ms: 15.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BeamDriver {
    Virtual,
    Rppal,
    Gpiocdev,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SignalLevel {
    High,
    Low,
}

/// An end of the lane, in image orientation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LaneSide {
    Left,
    Right,
}

impl LaneSide {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];
}

impl std::fmt::Display for LaneSide {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Left => "left",
            Self::Right => "right",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BeamEdge {
    pub side: LaneSide,
    pub is_broken: bool,
    pub time: MonotonicTime,
}

#[derive(Debug, thiserror::Error)]
pub enum BeamError {
    #[error("no GPIO chip that this user can open has the label {label:?}; the labels are {available_labels:?}")]
    ChipNotFound {
        label: String,
        available_labels: Vec<String>,
    },
    #[error("gpiocdev: {0}")]
    Gpiocdev(#[from] gpiocdev::Error),
    #[error("rppal, which needs a Raspberry Pi: {0}")]
    Rppal(#[from] rppal::gpio::Error),
}

pub trait BeamSource {
    /// Returns the edges that arrive within `timeout`. The first call reports each beam's initial level as an edge.
    fn read_edges(&mut self, timeout: Duration) -> Result<Vec<BeamEdge>, BeamError>;
}

/// Accepts a level once it has been stable for `debounce_s`, so the state always converges to the true level.
pub struct BeamDebouncer {
    debounce_s: f64,
    lines: [BeamLineState; 2],
}

#[derive(Clone, Copy, Default)]
struct BeamLineState {
    /// The start of the current debounced break, if the beam is broken.
    break_start_time: Option<MonotonicTime>,
    /// The latest edge, until it has been stable for `debounce_s`.
    pending_edge: Option<BeamEdge>,
    /// The time of the first edge in the burst of bounces that ends with `pending_edge`.
    burst_start_time: MonotonicTime,
}

impl BeamDebouncer {
    pub fn new(debounce_ms: f64) -> Self {
        Self {
            debounce_s: debounce_ms / 1000.0,
            lines: Default::default(),
        }
    }

    /// Processes the raw `edges` up to `now`. Returns each new break, with the time of its first bounce.
    pub fn detect_breaks(
        &mut self,
        edges: impl IntoIterator<Item = BeamEdge>,
        now: MonotonicTime,
    ) -> Vec<(LaneSide, MonotonicTime)> {
        let mut breaks = Vec::new();
        for edge in edges {
            let line = &mut self.lines[edge.side as usize];
            breaks.extend(line.commit_stable_edge(edge.time, self.debounce_s));
            if line.pending_edge.replace(edge).is_none() {
                line.burst_start_time = edge.time;
            }
        }
        breaks.extend(
            self.lines
                .iter_mut()
                .filter_map(|line| line.commit_stable_edge(now, self.debounce_s)),
        );
        breaks
    }

    pub fn get_break_start_time(&self, side: LaneSide) -> Option<MonotonicTime> {
        self.lines[side as usize].break_start_time
    }
}

impl BeamLineState {
    /// Accepts `pending_edge` if it has been stable for `debounce_s` at `now`. Returns any break that it starts.
    fn commit_stable_edge(&mut self, now: MonotonicTime, debounce_s: f64) -> Option<(LaneSide, MonotonicTime)> {
        let edge = self
            .pending_edge
            .take_if(|edge| now.get_seconds_since(edge.time) >= debounce_s)?;
        let was_broken = self.break_start_time.is_some();
        self.break_start_time = edge
            .is_broken
            .then(|| self.break_start_time.unwrap_or(self.burst_start_time));
        (edge.is_broken && !was_broken).then_some((edge.side, self.burst_start_time))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const DEBOUNCE_MS: u32 = 15;

    /// Alternating edges of the left beam, starting with a break. Each follows the previous one by its interval.
    fn build_edges(intervals_ms: &[u32]) -> Vec<BeamEdge> {
        let mut time = MonotonicTime::default();
        let mut edges = Vec::new();
        for (index, &interval_ms) in intervals_ms.iter().enumerate() {
            time = time.add_seconds(f64::from(interval_ms) / 1000.0);
            edges.push(BeamEdge {
                side: LaneSide::Left,
                is_broken: index.is_multiple_of(2),
                time,
            });
        }
        edges
    }

    #[test]
    fn debouncer_ignores_glitch_and_reports_bouncing_break_once_at_first_edge() {
        let edges = build_edges(&[100, 2, 898, 1, 1, 2, 1, 200, 1, 1]);
        let breaks = BeamDebouncer::new(DEBOUNCE_MS.into()).detect_breaks(edges, MonotonicTime::from_seconds(9.0));
        assert_eq!(breaks, [(LaneSide::Left, MonotonicTime::from_seconds(1.0))]);
    }

    proptest! {
        #![proptest_config(crate::create_proptest_config(500))]
        #[test]
        fn debouncer_converges_to_true_level_for_any_batch_size(
            intervals_ms in prop::collection::vec(0_u32..40, 1..40),
            batch_size in 1_usize..6,
        ) {
            let edges = build_edges(&intervals_ms);
            let end_time = MonotonicTime::from_seconds(9.0);
            let mut debouncer = BeamDebouncer::new(DEBOUNCE_MS.into());
            let mut breaks = Vec::new();
            for batch in edges.chunks(batch_size) {
                breaks.extend(debouncer.detect_breaks(batch.to_vec(), batch[batch.len() - 1].time));
            }
            breaks.extend(debouncer.detect_breaks([], end_time));

            let is_broken_at_end = edges[edges.len() - 1].is_broken;
            prop_assert_eq!(debouncer.get_break_start_time(LaneSide::Left).is_some(), is_broken_at_end);
            let break_durations_ms = intervals_ms.iter().skip(1).step_by(2);
            let stable_break_count = break_durations_ms.filter(|&&duration_ms| duration_ms >= DEBOUNCE_MS).count()
                + usize::from(is_broken_at_end);
            prop_assert!(breaks.len() <= stable_break_count);
            prop_assert_eq!(breaks.is_empty(), stable_break_count == 0);
            prop_assert_eq!(breaks, BeamDebouncer::new(DEBOUNCE_MS.into()).detect_breaks(edges, end_time));
        }
    }
}
