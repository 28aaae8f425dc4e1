//! Checks from the outline alone that a walk shows a whole body facing forwards. They replace the skeleton checks when
//! there is no pose model, and reject more walks. Lengths are relative to body height.

use std::ops::Range;

use super::pose::{ProjectedRun, SilhouettePose};
use crate::math::stats;

const SHOE_BAND_RATIOS: Range<f64> = 0.0..0.03;
const ANKLE_BAND_RATIOS: Range<f64> = 0.08..0.12;
const CROWN_BAND_RATIOS: Range<f64> = 0.96..1.0;
/// A shoe on the floor is this many times as long as the leg above it is wide. A leg that ends at a barrier is not, nor
/// is a reflection that fades out.
const MIN_SHOE_TO_ANKLE_RATIO: f64 = 1.22;
/// The width that a head reaches within [`CROWN_BAND_RATIOS`], and a pointed hat does not.
const MIN_CROWN_WIDTH_RATIO: f64 = 0.06;
/// The shoes of a person who walks backwards are at least this far behind the ankles.
const MAX_BACKWARD_SHOE_OFFSET_RATIO: f64 = -0.012;

/// Whether the outline ends in a shoe and in a head, so that its height is the person's.
pub fn has_visible_extremities(poses: &[SilhouettePose]) -> bool {
    let shoe_ratios = (poses.iter())
        .map(|pose| find_widest_ratio(pose, SHOE_BAND_RATIOS) / find_widest_ratio(pose, ANKLE_BAND_RATIOS));
    let crown_ratios = poses.iter().map(|pose| find_widest_ratio(pose, CROWN_BAND_RATIOS));
    stats::compute_median(shoe_ratios) >= MIN_SHOE_TO_ANKLE_RATIO
        && stats::compute_median(crown_ratios) >= MIN_CROWN_WIDTH_RATIO
}

/// Whether the shoes point against the direction of travel.
pub fn is_facing_backwards(poses: &[SilhouettePose]) -> bool {
    let compute_shoe_offset = |pose: &SilhouettePose| {
        let shoe = find_widest_run(pose, SHOE_BAND_RATIOS)?;
        let offsets = (pose.get_band(ANKLE_BAND_RATIOS).iter()).map(|ankle| shoe.get_centre_x() - ankle.get_centre_x());
        let offset = offsets.min_by(|a, b| a.abs().total_cmp(&b.abs()))?;
        Some(f64::from(offset) / pose.get_height())
    };
    stats::compute_median(poses.iter().filter_map(compute_shoe_offset)) < MAX_BACKWARD_SHOE_OFFSET_RATIO
}

fn find_widest_run(pose: &SilhouettePose, band_ratios: Range<f64>) -> Option<&ProjectedRun> {
    (pose.get_band(band_ratios).iter()).max_by(|a, b| a.get_width().total_cmp(&b.get_width()))
}

fn find_widest_ratio(pose: &SilhouettePose, band_ratios: Range<f64>) -> f64 {
    find_widest_run(pose, band_ratios).map_or(0.0, |run| f64::from(run.get_width()) / pose.get_height())
}
