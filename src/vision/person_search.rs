//! Looks for new people in the foreground that no followed person explains, at a limited rate.

use super::frame::SegmentedFrame;
use super::fusion::BlobReliability;
use super::person::{fit_square_to_blob, fit_square_to_pose, touches_side};
use super::pose::{InferredPose, PoseEstimator};
use super::silhouette::{PixelRect, Silhouette};
use crate::io::clock::MonotonicTime;

/// Successive searches of one blob take it for a whole body, a body above its reflection, and an upper body.
const HEIGHT_FACTORS: [f64; 4] = [1.0, 0.65, 1.0, 1.7];
/// The interval before a blob is searched again. It grows by this factor each time, up to the maximum.
const FIRST_RETRY_INTERVAL_S: f64 = 0.1;
const RETRY_BACKOFF_FACTOR: f64 = 1.5;
const MAX_RETRY_INTERVAL_S: f64 = 2.0;
/// A token bucket limits the failed searches of all blobs together.
const FAILURES_PER_SECOND: f64 = 2.0;
const MAX_FAILURE_BURST: f64 = 5.0;
/// A failure is forgotten when its blob has been absent for this long.
const FAILURE_TIMEOUT_S: f64 = 0.3;
/// A narrower blob is a post or an edge that compression has disturbed.
const MAX_HEIGHT_TO_WIDTH_RATIO: i32 = 6;
/// A result is inferred again if its own square differs from the searched one by this fraction of its size.
const MAX_SQUARE_ERROR_RATIO: f64 = 0.1;

#[derive(Default)]
pub struct PersonSearch {
    failures: Vec<SearchFailure>,
    /// The tokens missing from the bucket.
    spent_token_count: f64,
    last_time: MonotonicTime,
}

/// A blob in which the model found nobody.
struct SearchFailure {
    bounds: PixelRect,
    count: usize,
    retry_time: MonotonicTime,
    last_seen_time: MonotonicTime,
}

impl PersonSearch {
    /// Searches at most one of `candidates`, which are the unexplained blobs of `frame`.
    pub fn search_candidates(
        &mut self,
        model: &mut dyn PoseEstimator,
        candidates: &[Silhouette],
        frame: &SegmentedFrame,
    ) -> Option<InferredPose> {
        let time = frame.info.time;
        self.follow_failures(candidates, time);
        if self.spent_token_count + 1.0 > MAX_FAILURE_BURST {
            return None;
        }
        let is_due = |blob: &&Silhouette| {
            MAX_HEIGHT_TO_WIDTH_RATIO * blob.get_bounds().get_width() > blob.get_bounds().get_height()
                && !is_entering(blob, frame)
                && self
                    .find_failure(blob)
                    .is_none_or(|index| time >= self.failures[index].retry_time)
        };
        let blob = candidates.iter().filter(is_due).max_by_key(|blob| blob.get_area())?;
        let failure_count = self
            .find_failure(blob)
            .map_or(0, |index| self.failures.swap_remove(index).count);
        let square = fit_square_to_blob(blob, HEIGHT_FACTORS[failure_count % HEIGHT_FACTORS.len()]);
        let pose = model.infer_pose(&frame.image, square).and_then(|pose| {
            let fitted = fit_square_to_pose(&pose);
            let error = fitted
                .centre
                .compute_distance(square.centre)
                .max((fitted.size - square.size).abs());
            if error > MAX_SQUARE_ERROR_RATIO * fitted.size {
                model.infer_pose(&frame.image, fitted)
            } else {
                Some(pose)
            }
        });
        // The model can slide off the blob on to a person who is already followed.
        let pose = pose.filter(|pose| 5 * pose.mask.count_common_pixels(blob) > pose.mask.get_area());
        if pose.is_none() {
            let retry_interval_s = FIRST_RETRY_INTERVAL_S * RETRY_BACKOFF_FACTOR.powi(failure_count as i32);
            self.spent_token_count += 1.0;
            self.failures.push(SearchFailure {
                bounds: blob.get_bounds(),
                count: failure_count + 1,
                retry_time: time.add_seconds(retry_interval_s.min(MAX_RETRY_INTERVAL_S)),
                last_seen_time: time,
            });
        }
        pose
    }

    /// Refills the token bucket, and moves each failure with its blob.
    fn follow_failures(&mut self, candidates: &[Silhouette], time: MonotonicTime) {
        let elapsed_s = time.get_seconds_since(std::mem::replace(&mut self.last_time, time));
        self.spent_token_count = (self.spent_token_count - FAILURES_PER_SECOND * elapsed_s).max(0.0);
        for blob in candidates {
            if let Some(index) = self.find_failure(blob) {
                self.failures[index].bounds = blob.get_bounds();
                self.failures[index].last_seen_time = time;
            }
        }
        (self.failures).retain(|failure| time.get_seconds_since(failure.last_seen_time) < FAILURE_TIMEOUT_S);
    }

    /// The index of a failure whose bounds cover over half of the union with those of `blob`.
    fn find_failure(&self, blob: &Silhouette) -> Option<usize> {
        let bounds = blob.get_bounds();
        self.failures.iter().position(|failure| {
            2 * failure.bounds.compute_intersection(bounds).get_area() > failure.bounds.compute_union(bounds).get_area()
        })
    }
}

/// Whether `blob` is only partly in the picture. With no backdrop, noise can join a whole body to the side, so the
/// blob must also be narrow.
fn is_entering(blob: &Silhouette, frame: &SegmentedFrame) -> bool {
    let bounds = blob.get_bounds();
    touches_side(bounds, frame.info.visible_bounds)
        && (frame.reliability == BlobReliability::AboveFloor || 2 * bounds.get_width() < bounds.get_height())
}
