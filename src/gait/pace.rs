//! Detects a pace that no walker has, which means that a recording's timestamps or frame rate are wrong.

use super::measures::GaitMeasures;
use crate::math::stats::{self, LinearFit};
use crate::vision::Detection;
use std::ops::RangeInclusive;

const GRAVITY_MPS2: f64 = 9.81;
/// Steps per second times √(height / g). It is about 0.8 at a comfortable pace at every age, and 1.05 in a hurry.
const DIMENSIONLESS_CADENCE_RANGE: RangeInclusive<f64> = 0.28..=1.2;
/// Speed over √(g × height). People break into a run at about 0.52.
const MAX_DIMENSIONLESS_SPEED: f64 = 0.62;
/// From a child's first steps to the tallest adults.
const HEIGHT_RANGE_M: RangeInclusive<f64> = 0.6..=2.3;
/// With no height, this is the limit for a toddler. Only a toddler reaches it, and with short steps.
const MAX_CADENCE_SPM: f64 = 260.0;
/// With no height, the limit on speed in body heights per second, which is that of a child of 1 m.
const MAX_HEIGHTS_PER_S: f64 = 1.6;
/// Timestamps are wrong if positions deviate from a steady speed by this many times as much as from a steady
/// displacement per frame, and by more than this fraction of body height.
const MIN_TIMING_ERROR_FACTOR: f64 = 4.0;
const MIN_TIMING_ERROR_RATIO: f64 = 0.04;

pub fn has_plausible_pace(measures: &GaitMeasures) -> bool {
    let Some(cadence_spm) = measures.cadence_spm else {
        return true;
    };
    let steps_per_s = cadence_spm / 60.0;
    match Option::zip(measures.height_m, measures.speed_mps) {
        Some((height_m, speed_mps)) => {
            HEIGHT_RANGE_M.contains(&height_m)
                && DIMENSIONLESS_CADENCE_RANGE.contains(&(steps_per_s * (height_m / GRAVITY_MPS2).sqrt()))
                && speed_mps / (GRAVITY_MPS2 * height_m).sqrt() <= MAX_DIMENSIONLESS_SPEED
        }
        None => {
            cadence_spm <= MAX_CADENCE_SPM
                && (measures.step_length_share).is_none_or(|share| share * steps_per_s <= MAX_HEIGHTS_PER_S)
        }
    }
}

/// Whether the person moves steadily from frame to frame, but not by the frames' timestamps.
pub fn has_inconsistent_timestamps(detections: &[&Detection]) -> bool {
    let compute_deviation = |get_abscissa: &dyn Fn(&Detection) -> f64| {
        let points = detections
            .iter()
            .map(|detection| (get_abscissa(detection), detection.centroid_x));
        let fit = LinearFit::fit(points.clone());
        stats::compute_mean(points.map(|(abscissa, x)| (x - fit.predict(abscissa)).abs()))
    };
    let deviation_by_time = compute_deviation(&|detection| detection.time.get_seconds_since(detections[0].time));
    let deviation_by_index = compute_deviation(&|detection| detection.frame_index as f64);
    let heights = detections
        .iter()
        .map(|detection| f64::from(detection.silhouette.get_bounds().get_height()));
    deviation_by_time
        > (MIN_TIMING_ERROR_FACTOR * deviation_by_index).max(MIN_TIMING_ERROR_RATIO * stats::compute_median(heights))
}
