//! Checks a walk against the pose model's skeletons: its direction, its kind, and whether the whole body is seen.
//!
//! One skeleton can be wrong, so each check takes a quantile over the walk. Lengths are relative to body height.

use super::{LegProportions, Rejection, RejectionReason, WalkDirection};
use crate::math::stats;
use crate::vision::Detection;
use crate::vision::pose::Skeleton;

/// The more flexed knee reads about 45° in walking, with outliers to 77°, and 75° to 110° in running and cycling.
const MAX_KNEE_FLEXION_DEG: f64 = 78.0;
/// With many skeletons, this quantile of the flexion is its peak without outliers. With few, only the median is safe.
const PEAK_FLEXION_QUANTILE: f64 = 0.85;
const MIN_PEAK_SAMPLE_COUNT: usize = 8;
/// More than the shoes are hidden if the skeleton's soles are this far below the silhouette.
const MAX_HIDDEN_SHOE_RATIO: f64 = 0.1;
/// Or if the silhouette ends closer than this below the hips. A toddler's legs are 0.42 long.
const MIN_LEG_LENGTH_RATIO: f64 = 0.35;
/// The soles are hidden if the skeleton's are this far below the silhouette. Visible ones are up to 0.04 above it.
const MAX_SOLE_DEPTH_RATIO: f64 = 0.025;
/// They are also hidden if the mean log odds of their visibility are below this.
const MIN_FOOT_VISIBILITY: f64 = 0.0;
/// Something is on the head if the silhouette is this far above the skeleton's crown. The model places a toddler's crown
/// up to 0.06 m too low.
const MAX_CROWN_EXCESS_M: f64 = 0.085;

/// The detections of a walk that have a skeleton.
pub struct SkeletonSamples<'a>(Vec<(&'a Detection, &'a Skeleton)>);

impl<'a> SkeletonSamples<'a> {
    /// Returns `None` if no detection has a skeleton.
    pub fn from_detections(detections: impl Iterator<Item = &'a Detection>) -> Option<Self> {
        let samples: Vec<_> = detections
            .filter_map(|detection| Some((detection, detection.skeleton.as_deref()?)))
            .collect();
        (!samples.is_empty()).then_some(Self(samples))
    }

    pub fn compute_leg_proportions(&self) -> LegProportions {
        let compute_ratio =
            |(_, skeleton): &(_, &Skeleton)| (skeleton.get_sole_y() - skeleton.hip.y) / skeleton.get_height();
        LegProportions {
            hip_height_ratio: stats::compute_median(self.0.iter().map(compute_ratio)),
        }
    }

    /// Rejects the walk if the `quantile` of `compute_excess` is positive. The cause is the frame at that quantile.
    fn check_quantile(
        &self,
        quantile: f64,
        reason: RejectionReason,
        compute_excess: impl Fn(&Detection, &Skeleton) -> f64,
    ) -> Result<(), Rejection> {
        let mut excesses: Vec<(f64, &Detection)> = (self.0.iter())
            .map(|&(detection, skeleton)| (compute_excess(detection, skeleton), detection))
            .collect();
        excesses.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let (excess, detection) = excesses[((excesses.len() - 1) as f64 * quantile).round() as usize];
        if excess > 0.0 {
            Err(reason.at_detection(detection))
        } else {
            Ok(())
        }
    }

    /// Rejects a backward walk, a run and a ride.
    pub fn check_locomotion(&self, direction: WalkDirection) -> Result<(), Rejection> {
        self.check_quantile(0.5, RejectionReason::NotWalking, |_, skeleton| {
            -direction.get_sign() * skeleton.compute_facing_ratio()
        })?;
        let quantile = if self.0.len() < MIN_PEAK_SAMPLE_COUNT {
            0.5
        } else {
            PEAK_FLEXION_QUANTILE
        };
        self.check_quantile(quantile, RejectionReason::NotWalking, |_, skeleton| {
            skeleton.compute_max_knee_flexion_deg() - MAX_KNEE_FLEXION_DEG
        })
    }

    /// Rejects a walk whose shins are behind a barrier, or invisible against the background. Hidden shoes do not affect
    /// the period.
    pub fn check_legs_are_visible(&self) -> Result<(), Rejection> {
        self.check_quantile(0.5, RejectionReason::PoorSilhouette, |detection, skeleton| {
            let bounds = detection.silhouette.get_bounds();
            let leg_ratio = (f64::from(bounds.bottom) - skeleton.hip.y) / f64::from(bounds.get_height());
            (compute_sole_depth_ratio(detection, skeleton) - MAX_HIDDEN_SHOE_RATIO)
                .max(MIN_LEG_LENGTH_RATIO - leg_ratio)
        })
    }

    /// Rejects a walk whose height would be wrong: the soles are hidden, or the top is that of a tall hat or of a child
    /// carried on the shoulders.
    pub fn check_height_is_visible(&self, height_m: f64) -> Result<(), Rejection> {
        self.check_quantile(0.5, RejectionReason::PoorSilhouette, |detection, skeleton| {
            let visibility = stats::compute_mean(skeleton.legs.map(|leg| leg.foot_visibility));
            (compute_sole_depth_ratio(detection, skeleton) - MAX_SOLE_DEPTH_RATIO).max(MIN_FOOT_VISIBILITY - visibility)
        })?;
        self.check_quantile(0.5, RejectionReason::PoorSilhouette, |detection, skeleton| {
            let excess = skeleton.crown.y - f64::from(detection.silhouette.get_bounds().top);
            height_m * excess / skeleton.get_height() - MAX_CROWN_EXCESS_M
        })
    }
}

/// How far the skeleton's soles are below the silhouette.
fn compute_sole_depth_ratio(detection: &Detection, skeleton: &Skeleton) -> f64 {
    (skeleton.get_sole_y() - f64::from(detection.silhouette.get_bounds().bottom)) / skeleton.get_height()
}
