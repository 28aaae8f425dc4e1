//! One person whom the pose model follows: when to call the model next, and where.

use std::sync::Arc;

use super::frame::SegmentedFrame;
use super::fusion::{self, BlobReliability, BodyPrior};
use super::pose::{CropSquare, InferredPose};
use super::silhouette::{PixelRect, Silhouette};
use crate::io::clock::MonotonicTime;

/// The interval between calls while the blobs need repair: every third frame at 25 fps, and every fourth at 30.
const REPAIR_INTERVAL_S: f64 = 0.11;
/// The interval between checks of a good blob, with no backdrop. A person who stands still, or is leaving the view, is
/// repaired at this rate.
const CHECK_INTERVAL_S: f64 = 0.23;
/// In front of a backdrop, the interval grows by this much after each check.
const BACKDROP_CHECK_INCREMENT_S: f64 = 0.9;
const MAX_BACKDROP_CHECK_INTERVAL_S: f64 = 4.0;
/// Repair ends after as many consecutive calls that did not need it as there have been calls that did, up to this many.
const MAX_REQUIRED_AGREEMENT_COUNT: u32 = 5;
/// A good blob is checked at once if its top or bottom row moves this much between frames, relative to body height, or
/// if its area changes by this fraction.
const MAX_ROW_JUMP_RATIO: f64 = 0.03;
const MAX_AREA_JUMP_FRACTION: f64 = 0.2;
/// A person under repair survives one failed call after this many successes. A square that is fitted to half of a body
/// fails more often, and the search then finds the whole body.
const MIN_SUCCESS_COUNT: u32 = 3;
/// A good blob gives the square if the keyframe is older than this.
const MAX_PREDICTION_INTERVAL_S: f64 = 0.3;
/// A result whose height differs from the previous one by a larger factor is of something else.
const MAX_HEIGHT_CHANGE_FACTOR: f64 = 1.35;
/// In body heights per second.
const MAX_STATIONARY_SPEED: f64 = 0.06;
/// The time constant of the velocity's low-pass filter.
const VELOCITY_TIME_CONSTANT_S: f64 = 0.2;

pub struct FollowedPerson {
    pub id: u64,
    /// The latest result of the model, and the time of its frame.
    pub keyframe: Arc<InferredPose>,
    pub keyframe_time: MonotonicTime,
    /// The blob that is this person in the latest frame. `None` while the blobs need repair.
    pub trusted_blob: Option<Silhouette>,
    last_call_time: MonotonicTime,
    /// The number of consecutive calls at which the blob needed no repair.
    agreement_count: u32,
    /// The total number of calls at which it did.
    disagreement_count: u32,
    /// The number of consecutive calls that found the person.
    success_count: u32,
    /// Horizontal, in pixels per second. `None` until the second keyframe.
    velocity: Option<f64>,
    has_blob_jumped: bool,
}

impl FollowedPerson {
    pub fn new(id: u64, pose: InferredPose, frame: &SegmentedFrame) -> Self {
        Self {
            id,
            trusted_blob: find_agreeing_blob(&pose, frame),
            keyframe: Arc::new(pose),
            keyframe_time: frame.info.time,
            last_call_time: frame.info.time,
            agreement_count: 0,
            disagreement_count: 0,
            success_count: 1,
            velocity: None,
            has_blob_jumped: false,
        }
    }

    /// Moves `trusted_blob` on to `frame`. Returns `false` if the person has left.
    pub fn follow_blob(&mut self, frame: &SegmentedFrame) -> bool {
        let Some(previous_blob) = self.trusted_blob.take() else {
            return true;
        };
        let previous = previous_blob.get_bounds();
        let compute_common_area = |blob: &&Silhouette| blob.get_bounds().compute_intersection(previous).get_area();
        let best_match = frame.blobs.iter().max_by_key(compute_common_area);
        self.trusted_blob = best_match.filter(|blob| compute_common_area(blob) > 0).cloned();
        let Some(blob) = &self.trusted_blob else {
            return !touches_side(previous, frame.info.visible_bounds);
        };
        let bounds = blob.get_bounds();
        let row_jump = (bounds.top - previous.top)
            .abs()
            .max((bounds.bottom - previous.bottom).abs());
        self.has_blob_jumped |= f64::from(row_jump) > (MAX_ROW_JUMP_RATIO * f64::from(previous.get_height())).max(2.0)
            || (blob.get_area() as f64 / previous_blob.get_area() as f64 - 1.0).abs() > MAX_AREA_JUMP_FRACTION;
        true
    }

    /// The time since the next call became due, in seconds. It is negative until then.
    pub fn compute_call_lateness_s(&self, frame: &SegmentedFrame) -> f64 {
        let is_stationary = |velocity: f64| velocity.abs() < MAX_STATIONARY_SPEED * self.get_height();
        let has_backdrop = frame.reliability == BlobReliability::AboveFloor;
        let is_at_side = touches_side(self.predict_bounds(frame.info.time), frame.info.visible_bounds);
        let interval_s = match &self.trusted_blob {
            Some(_) if is_at_side && has_backdrop => f64::INFINITY,
            _ if is_at_side && self.velocity.is_some_and(|velocity| self.is_leaving(velocity, frame)) => {
                CHECK_INTERVAL_S
            }
            Some(_) if self.has_blob_jumped => REPAIR_INTERVAL_S,
            Some(_) if has_backdrop => {
                (BACKDROP_CHECK_INCREMENT_S * f64::from(self.agreement_count + 1)).min(MAX_BACKDROP_CHECK_INTERVAL_S)
            }
            None if !self.velocity.is_some_and(is_stationary) => REPAIR_INTERVAL_S,
            _ => CHECK_INTERVAL_S,
        };
        frame.info.time.get_seconds_since(self.last_call_time) - interval_s
    }

    fn is_leaving(&self, velocity: f64, frame: &SegmentedFrame) -> bool {
        (velocity > 0.0) == (2.0 * self.keyframe.skeleton.hip.x > f64::from(frame.info.size.0))
    }

    fn get_height(&self) -> f64 {
        f64::from(self.keyframe.mask.get_bounds().get_height())
    }

    /// Where the body is expected at `time`.
    pub fn predict_bounds(&self, time: MonotonicTime) -> PixelRect {
        let displacement = self.velocity.unwrap_or(0.0) * time.get_seconds_since(self.keyframe_time);
        match &self.trusted_blob {
            Some(blob) => blob.get_bounds(),
            None => self.keyframe.mask.get_bounds().translate_x(displacement as i32),
        }
    }

    pub fn predict_square(&self, time: MonotonicTime) -> CropSquare {
        let elapsed_s = time.get_seconds_since(self.keyframe_time);
        match &self.trusted_blob {
            Some(blob) if elapsed_s > MAX_PREDICTION_INTERVAL_S => fit_square_to_blob(blob, 1.0),
            _ => {
                let mut square = fit_square_to_pose(&self.keyframe);
                square.centre.x += self.velocity.unwrap_or(0.0) * elapsed_s;
                square
            }
        }
    }

    /// Records the `result` of a call on `frame`. Returns `false` if the person is lost.
    pub fn record_call(&mut self, result: Option<InferredPose>, frame: &SegmentedFrame) -> bool {
        let time = frame.info.time;
        let elapsed_s = time.get_seconds_since(self.keyframe_time);
        self.last_call_time = time;
        self.has_blob_jumped = false;
        let has_same_height = |pose: &InferredPose| {
            let height_ratio = fit_square_to_pose(pose).size / fit_square_to_pose(&self.keyframe).size;
            height_ratio.max(height_ratio.recip()) < MAX_HEIGHT_CHANGE_FACTOR
        };
        let Some(pose) = result.filter(has_same_height) else {
            let was_established = std::mem::take(&mut self.success_count) >= MIN_SUCCESS_COUNT;
            return was_established && self.trusted_blob.is_none();
        };
        self.success_count += 1;
        let velocity = (pose.skeleton.hip.x - self.keyframe.skeleton.hip.x) / elapsed_s;
        let weight = (elapsed_s / VELOCITY_TIME_CONSTANT_S).min(1.0);
        self.velocity = Some(
            self.velocity
                .map_or(velocity, |previous| previous + weight * (velocity - previous)),
        );

        let blob = find_agreeing_blob(&pose, frame);
        self.agreement_count = if blob.is_some() { self.agreement_count + 1 } else { 0 };
        self.disagreement_count += u32::from(blob.is_none());
        let is_trusted = self.trusted_blob.is_some()
            || self.agreement_count >= self.disagreement_count.min(MAX_REQUIRED_AGREEMENT_COUNT);
        self.trusted_blob = blob.filter(|_| is_trusted);
        self.keyframe = Arc::new(pose);
        self.keyframe_time = time;
        true
    }
}

/// The one blob of `frame` that is the body of `pose`, if it needs no repair.
fn find_agreeing_blob(pose: &InferredPose, frame: &SegmentedFrame) -> Option<Silhouette> {
    let blob = frame
        .blobs
        .iter()
        .max_by_key(|blob| blob.count_common_pixels(&pose.mask))?;
    let fused = fusion::fuse_silhouette(blob, &BodyPrior::from_keyframe(pose), frame.reliability);
    fusion::is_in_agreement(blob, &fused).then(|| blob.clone())
}

pub fn touches_side(bounds: PixelRect, visible_bounds: PixelRect) -> bool {
    bounds.left <= visible_bounds.left || bounds.right >= visible_bounds.right
}

/// The square for a body that starts at the top of `blob` and is `height_factor` times as tall.
pub fn fit_square_to_blob(blob: &Silhouette, height_factor: f64) -> CropSquare {
    let bounds = blob.get_bounds();
    let top = f64::from(bounds.top);
    CropSquare::from_body_extent(
        blob.compute_median_column(),
        top,
        top + height_factor * f64::from(bounds.get_height()),
    )
}

/// The square contains the feet even if the mask lacks them, so that the next call can find them.
pub fn fit_square_to_pose(pose: &InferredPose) -> CropSquare {
    let bounds = pose.mask.get_bounds();
    let bottom = f64::from(bounds.bottom).max(pose.skeleton.get_sole_y());
    CropSquare::from_body_extent(pose.skeleton.hip.x, f64::from(bounds.top), bottom)
}
