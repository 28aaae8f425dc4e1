//! Detects broken silhouettes, and silhouettes of more than one person. Lengths are relative to body height.

use std::ops::Range;

use super::pose::{ProjectedRun, SilhouettePose};
use crate::math::stats;
use crate::vision::Detection;

/// The radius of the median filter on silhouette height: long enough to reject a segmentation error,
/// and short enough to follow a path that is oblique to the lane.
const HEIGHT_FILTER_RADIUS_S: f64 = 0.8;
const HEIGHT_FILTER_SAMPLE_COUNT: usize = 17;
/// The minimum area of an intact silhouette, relative to its squared height.
const MIN_AREA_RATIO: f64 = 0.07;
/// A second person is reported if more than this fraction of the frames has a third leg.
const MAX_THIRD_LEG_FRAME_FRACTION: f64 = 0.2;
/// The corresponding limit for extra shins and for a second head.
const MAX_WEAK_CUE_FRAME_FRACTION: f64 = 2.0 * MAX_THIRD_LEG_FRAME_FRACTION;
/// The maximum combined width of one person's shins at [`SHIN_HEIGHT_RATIO`].
const MAX_SHIN_PAIR_WIDTH_RATIO: f64 = 0.16;
const SHIN_HEIGHT_RATIO: f64 = 0.2;

#[derive(Clone, Copy)]
pub struct IntactnessThresholds {
    /// The relative deviation from the local median height.
    max_height_deviation: f64,
    /// The fraction of the bounding box's rows that contain foreground.
    min_occupied_row_fraction: f64,
}

impl IntactnessThresholds {
    /// Period estimation tolerates a head that segmentation has missed.
    pub const FOR_PERIOD: Self = Self {
        max_height_deviation: 0.22,
        min_occupied_row_fraction: 0.65,
    };
    /// Height measurement needs the whole body.
    pub const FOR_LENGTHS: Self = Self {
        max_height_deviation: 0.1,
        min_occupied_row_fraction: 0.85,
    };
}

/// Returns the detections whose silhouette has no large region missing or added.
pub fn select_intact_detections<'a>(
    detections: &[&'a Detection],
    thresholds: IntactnessThresholds,
) -> Vec<&'a Detection> {
    let get_height = |detection: &&Detection| f64::from(detection.silhouette.get_bounds().get_height());
    let is_intact = |detection: &&Detection| {
        let [start_index, end_index] = [-HEIGHT_FILTER_RADIUS_S, HEIGHT_FILTER_RADIUS_S].map(|offset_s| {
            detections.partition_point(|other| other.time.get_seconds_since(detection.time) <= offset_s)
        });
        let stride = (end_index - start_index).div_ceil(HEIGHT_FILTER_SAMPLE_COUNT);
        let neighbours = detections[start_index..end_index].iter().step_by(stride);
        let median_height = stats::compute_median(neighbours.map(get_height));
        let height = get_height(detection);
        let occupied_row_count = detection.silhouette.iter_rows().count();
        let area_ratio = detection.silhouette.get_area() as f64 / height.powi(2);
        (height / median_height - 1.0).abs() < thresholds.max_height_deviation
            && occupied_row_count as f64 > thresholds.min_occupied_row_fraction * height
            && area_ratio > MIN_AREA_RATIO
    };
    detections.iter().copied().filter(is_intact).collect()
}

/// Whether the blob is two people whose silhouettes never separated.
pub fn has_multiple_people(poses: &[SilhouettePose]) -> bool {
    // A noisy silhouette also has extra runs at the shins, but their total width is that of one person.
    let has_wide_shins = stats::compute_median(poses.iter().map(compute_shin_width_ratio)) > MAX_SHIN_PAIR_WIDTH_RATIO;
    stats::compute_fraction(poses, has_third_leg) > MAX_THIRD_LEG_FRAME_FRACTION
        || (has_wide_shins && stats::compute_fraction(poses, has_extra_shins) > MAX_WEAK_CUE_FRAME_FRACTION)
        || stats::compute_fraction(poses.iter().step_by(2), has_second_head) > MAX_WEAK_CUE_FRAME_FRACTION
}

fn compute_shin_width_ratio(pose: &SilhouettePose) -> f64 {
    let widths = pose
        .get_row(SHIN_HEIGHT_RATIO)
        .iter()
        .map(|run| f64::from(run.get_width()));
    widths.sum::<f64>() / pose.get_height()
}

/// Whether enough rows below the knee cross three limbs, however wide. This detects a child's legs among an adult's.
fn has_extra_shins(pose: &SilhouettePose) -> bool {
    const SHIN_BAND_RATIOS: Range<f64> = 0.06..0.24;
    const MIN_LIMB_WIDTH_RATIO: f64 = 0.022;
    const MIN_ROW_FRACTION: f64 = 0.2;

    let is_limb = |run: &&ProjectedRun| f64::from(run.get_width()) > MIN_LIMB_WIDTH_RATIO * pose.get_height();
    let rows = pose.get_band(SHIN_BAND_RATIOS).chunk_by(|a, b| a.top == b.top);
    stats::compute_fraction(rows, |runs| runs.iter().filter(is_limb).count() >= 3) > MIN_ROW_FRACTION
}

/// Whether three shins are side by side. A cane is narrower than a shin, a suitcase is wider, and a bag is higher.
fn has_third_leg(pose: &SilhouettePose) -> bool {
    const SHIN_WIDTH_RATIOS: Range<f64> = 0.03..0.13;
    const SAMPLED_HEIGHT_RATIOS: [f64; 4] = [0.09, 0.12, 0.15, 0.18];
    const MIN_ROW_COUNT: usize = 3;

    let is_shin = |run: &&ProjectedRun| SHIN_WIDTH_RATIOS.contains(&(f64::from(run.get_width()) / pose.get_height()));
    let has_three_shins = |&height_ratio: &f64| pose.get_row(height_ratio).iter().filter(is_shin).count() >= 3;
    SAMPLED_HEIGHT_RATIOS.into_iter().filter(has_three_shins).count() >= MIN_ROW_COUNT
}

/// Whether the upper contour has a second peak as wide as a head, on either side of its maximum.
fn has_second_head(pose: &SilhouettePose) -> bool {
    const UPPER_BODY_BAND_RATIOS: Range<f64> = 0.3..1.0;
    const COLUMNS_PER_HEIGHT: f64 = 50.0;
    const CENTRE_COLUMN: usize = 60;
    const COLUMN_COUNT: usize = 2 * CENTRE_COLUMN;

    let to_column = |x: f32| {
        let column = (f64::from(x) - pose.median_x) / pose.get_height() * COLUMNS_PER_HEIGHT + CENTRE_COLUMN as f64;
        (column.clamp(0.0, COLUMN_COUNT as f64) + 0.5) as usize
    };
    let mut contour = [0.0_f64; COLUMN_COUNT];
    for run in pose.get_band(UPPER_BODY_BAND_RATIOS).iter().rev() {
        contour[to_column(run.back)..to_column(run.front)].fill((f64::from(run.top) - pose.bottom) / pose.get_height());
    }
    let peak_column = (0..COLUMN_COUNT)
        .max_by(|&a, &b| contour[a].total_cmp(&contour[b]))
        .unwrap_or(CENTRE_COLUMN);
    let (back_contour, front_contour) = contour.split_at(peak_column);
    has_secondary_peak(front_contour.iter()) || has_secondary_peak(back_contour.iter().rev())
}

/// `contour` yields the height of each column, outwards from the maximum.
fn has_secondary_peak<'a>(contour: impl Iterator<Item = &'a f64>) -> bool {
    const MIN_BASE_HEIGHT_RATIO: f64 = 0.4;
    const MIN_PROMINENCE_RATIO: f64 = 0.07;
    const MIN_PEAK_COLUMN_COUNT: usize = 5;

    let mut min_height_ratio = 1.0_f64;
    let mut peak_column_count = 0;
    for &height_ratio in contour {
        min_height_ratio = min_height_ratio.min(height_ratio);
        let is_prominent = height_ratio > min_height_ratio.max(MIN_BASE_HEIGHT_RATIO) + MIN_PROMINENCE_RATIO;
        peak_column_count = if is_prominent { peak_column_count + 1 } else { 0 };
        if peak_column_count >= MIN_PEAK_COLUMN_COUNT {
            return true;
        }
    }
    false
}
