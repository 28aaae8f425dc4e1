//! The outlines in the lane now, and at intervals over the last few seconds.

use std::sync::Arc;

use crate::gait::WalkDirection;
use crate::io::clock::MonotonicTime;
use crate::vision::{Outline, Silhouette};

const SAMPLE_INTERVAL_S: f64 = 0.19;
/// A silhouette is omitted if the largest one has at least this many times its area. That removes keying residue on a
/// post, but keeps a toddler beside a tall adult.
const NOISE_AREA_RATIO: usize = 12;
/// Further silhouettes of a frame are omitted, which bounds the cost of drawing a crowd.
const MAX_OUTLINES_PER_FRAME: usize = 4;
/// A smaller movement between two samples, relative to the silhouette's height, has no direction.
const MIN_TRAVEL_RATIO: f64 = 0.04;
/// How long the lane counts as active after the last movement in it.
const ACTIVITY_TIMEOUT_S: f64 = 6.0;

#[derive(Clone, Default)]
pub struct LaneTrail {
    /// Those of the latest frame, largest first.
    pub outlines: Vec<Arc<Outline>>,
    /// Oldest first.
    pub samples: Vec<TrailSample>,
    /// That of the largest silhouette. `None` unless it is moving.
    pub direction: Option<WalkDirection>,
    /// `None` if nothing has moved for [`ACTIVITY_TIMEOUT_S`].
    last_movement_time: Option<MonotonicTime>,
}

#[derive(Clone)]
pub struct TrailSample {
    pub time: MonotonicTime,
    /// Largest first, and never empty.
    pub outlines: Vec<Arc<Outline>>,
}

impl LaneTrail {
    /// How long a sample is kept.
    pub const DURATION_S: f64 = 2.6;

    /// False if the lane is empty, or has only something that stays still, such as a forgotten bag.
    pub fn is_active(&self) -> bool {
        self.last_movement_time.is_some() && !self.samples.is_empty()
    }

    pub fn add_frame(&mut self, time: MonotonicTime, silhouettes: &[Arc<Silhouette>]) {
        let mut silhouettes = silhouettes.to_vec();
        silhouettes.sort_by_key(|silhouette| std::cmp::Reverse(silhouette.get_area()));
        let max_area = silhouettes.first().map_or(0, |largest| largest.get_area());
        self.outlines = (silhouettes.into_iter())
            .filter(|silhouette| NOISE_AREA_RATIO * silhouette.get_area() > max_area)
            .take(MAX_OUTLINES_PER_FRAME)
            .map(|silhouette| Arc::new(Outline::new(silhouette)))
            .collect();
        self.samples
            .retain(|sample| time.get_seconds_since(sample.time) < Self::DURATION_S);
        self.last_movement_time
            .take_if(|movement_time| time.get_seconds_since(*movement_time) > ACTIVITY_TIMEOUT_S);
        let Some(largest) = self.outlines.first() else {
            self.direction = None;
            return;
        };
        let previous_sample = self.samples.last();
        if previous_sample.is_none_or(|sample| time.get_seconds_since(sample.time) >= SAMPLE_INTERVAL_S) {
            self.direction = previous_sample
                .and_then(|sample| find_direction(sample.outlines[0].get_silhouette(), largest.get_silhouette()));
            if self.direction.is_some() {
                self.last_movement_time = Some(time);
            }
            self.samples.push(TrailSample {
                time,
                outlines: self.outlines.clone(),
            });
        }
    }
}

fn find_direction(previous: &Silhouette, current: &Silhouette) -> Option<WalkDirection> {
    let travel_px = current.compute_centroid_x() - previous.compute_centroid_x();
    let direction = if travel_px > 0.0 {
        WalkDirection::LeftToRight
    } else {
        WalkDirection::RightToLeft
    };
    (travel_px.abs() > MIN_TRAVEL_RATIO * f64::from(current.get_bounds().get_height())).then_some(direction)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vision::PixelRun;

    #[test]
    fn direction_follows_the_walker_and_a_still_object_is_no_activity() {
        let mut trail = LaneTrail::default();
        let mut add_frames = |frame_indices: std::ops::Range<i32>, compute_left: fn(i32) -> i32| {
            for frame_index in frame_indices {
                let left = compute_left(frame_index);
                let runs = (0..200).map(|y| PixelRun {
                    y,
                    left,
                    right: left + 50,
                });
                let time = MonotonicTime::from_seconds(f64::from(frame_index) / 30.0);
                trail.add_frame(time, &[Arc::new(Silhouette::new(runs.collect()))]);
            }
            (trail.direction, trail.is_active())
        };
        assert_eq!(add_frames(0..30, |_| 500), (None, false));
        assert_eq!(
            add_frames(30..60, |index| 650 - 5 * index),
            (Some(WalkDirection::RightToLeft), true)
        );
        assert_eq!(
            add_frames(60..90, |index| 50 + 5 * index),
            (Some(WalkDirection::LeftToRight), true)
        );
        assert_eq!(add_frames(90..300, |_| 500), (None, false));
    }
}
