//! The walkers of a class in walk-through mode, and their finale.

use std::sync::Arc;

use super::{CapturedWalk, VisitResult};
use crate::gait::{Gei, RejectionReason};
use crate::io::clock::MonotonicTime;
use crate::math::stats;

const MIN_FINALE_WALKER_COUNT: usize = 3;
/// The number of phases at which the average walk samples one step.
const AVERAGE_FRAME_COUNT: usize = 12;

#[derive(Clone)]
pub struct WalkThroughEntry {
    /// Counts from 1, and restarts when all entries have expired.
    pub sequence_number: u32,
    pub creation_time: MonotonicTime,
    /// Contains only images if `rejection` is set, so that every child in a class still gets an image.
    pub result: Arc<VisitResult>,
    pub rejection: Option<RejectionReason>,
}

/// False for a partial crossing, or one of several people. A wheelchair user or a runner is in the finale.
pub(super) fn is_in_finale(rejection: Option<RejectionReason>) -> bool {
    use RejectionReason::{CameraMoved, CutOff, SeveralPeople, TooShort};
    !matches!(rejection, Some(CameraMoved | CutOff | SeveralPeople | TooShort))
}

pub struct ClassFinale {
    /// Shortest first.
    pub walks: Vec<Arc<CapturedWalk>>,
    /// `None` if no walk was measured.
    pub average: Option<AverageWalk>,
}

/// The mean of the measured walks' silhouettes, at equal phases of a step.
pub struct AverageWalk {
    pub frames: Vec<Gei>,
    pub step_duration_s: f32,
    pub height_m: f32,
}

impl ClassFinale {
    pub fn is_available(entries: &[WalkThroughEntry]) -> bool {
        entries.iter().filter(|entry| is_in_finale(entry.rejection)).count() >= MIN_FINALE_WALKER_COUNT
    }

    pub fn from_entries(entries: &[WalkThroughEntry]) -> Self {
        let mut walks: Vec<_> = (entries.iter().filter(|entry| is_in_finale(entry.rejection)))
            .map(|entry| entry.result.get_main_walk().clone())
            .collect();
        walks.sort_by(|a, b| a.replay.height_m.total_cmp(&b.replay.height_m));
        let measured_walks: Vec<_> = (entries.iter().filter(|entry| entry.rejection.is_none()))
            .map(|entry| entry.result.get_main_walk().as_ref())
            .collect();
        Self {
            walks,
            average: (!measured_walks.is_empty()).then(|| AverageWalk::from_walks(&measured_walks)),
        }
    }
}

impl AverageWalk {
    fn from_walks(walks: &[&CapturedWalk]) -> Self {
        let compute_frame = |frame_index: usize| {
            let step_phase = frame_index as f32 / AVERAGE_FRAME_COUNT as f32;
            let images: Vec<Gei> = (walks.iter())
                .flat_map(|walk| [step_phase, step_phase + 1.0].map(|phase| sample_silhouette(walk, phase)))
                .collect();
            Gei::compute_mean(images.iter())
        };
        let compute_mean = |get_value: fn(&CapturedWalk) -> f32| {
            stats::compute_mean(walks.iter().map(|walk| f64::from(get_value(walk)))) as f32
        };
        Self {
            frames: (0..AVERAGE_FRAME_COUNT).map(compute_frame).collect(),
            step_duration_s: compute_mean(|walk| walk.replay.duration_s / 2.0),
            height_m: compute_mean(|walk| walk.replay.gei_height_m),
        }
    }
}

/// `step_phase` counts steps from a moment at which the feet are furthest apart.
fn sample_silhouette(walk: &CapturedWalk, step_phase: f32) -> Gei {
    let replay = &walk.replay;
    let loop_time_s = (replay.step_time_s + step_phase * replay.duration_s / 2.0) % replay.duration_s;
    let time_s = walk.cycle_range_s.start as f32 + loop_time_s;
    let index = walk.silhouettes.partition_point(|frame| frame.time_s < time_s);
    let image = walk.silhouettes[index.min(walk.silhouettes.len() - 1)].to_image();
    Gei::from_fn(|pixel_index| image.as_raw()[pixel_index])
}
