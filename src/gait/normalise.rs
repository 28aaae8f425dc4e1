//! Registration and size normalisation: rasterises each pose in a crop window that tracks the person.

use super::pose::SilhouettePose;
use crate::math::stats::LinearFit;

/// Half the duration of the moving average that smooths the crop window.
const SMOOTHING_RADIUS_S: f64 = 0.3;
/// The ratio of a crop window's width to its height.
const ASPECT_RATIO: f64 = 88.0 / 128.0;
/// A run that ends at the right edge writes deltas to this many columns beyond the image.
const PADDING_COLUMN_COUNT: usize = 2;

#[derive(Clone, Copy, Debug)]
pub struct CropWindow {
    pub top: f64,
    pub bottom: f64,
    pub centre_x: f64,
}

/// Smooths `top`, `bottom` and `median_x` by local linear regression. That equals a centred moving average in the
/// interior of a sequence, but has no positional bias at its ends or across dropped frames.
pub fn compute_crop_windows(poses: &[SilhouettePose]) -> Vec<CropWindow> {
    let count_poses_before = |time_s: f64| poses.partition_point(|pose| pose.time_s < time_s);
    let compute_window = |time_s: f64| {
        let start_index = count_poses_before(time_s - SMOOTHING_RADIUS_S);
        let end_index = count_poses_before(time_s + SMOOTHING_RADIUS_S);
        let smooth_coordinate = |get_coordinate: fn(&SilhouettePose) -> f64| {
            let neighbours = poses[start_index..end_index].iter();
            LinearFit::fit(neighbours.map(|pose| (pose.time_s, get_coordinate(pose)))).predict(time_s)
        };
        CropWindow {
            top: smooth_coordinate(|pose| pose.top),
            bottom: smooth_coordinate(|pose| pose.bottom),
            centre_x: smooth_coordinate(|pose| pose.median_x),
        }
    };
    poses.iter().map(|pose| compute_window(pose.time_s)).collect()
}

/// Like [`compute_crop_windows`], but extends the windows upwards until the widest pose fits at [`ASPECT_RATIO`].
pub fn compute_wide_crop_windows(poses: &[SilhouettePose]) -> Vec<CropWindow> {
    let windows = compute_crop_windows(poses);
    let half_width = (poses.iter().zip(&windows))
        .flat_map(|(pose, window)| {
            let compute_reach = |x: f32| (f64::from(x) - window.centre_x).abs();
            (pose.runs.iter()).map(move |run| compute_reach(run.back).max(compute_reach(run.front)))
        })
        .fold(0.0, f64::max);
    let min_height = 2.0 * half_width / ASPECT_RATIO;
    windows
        .into_iter()
        .map(|window| CropWindow {
            top: window.top.max(window.bottom + min_height),
            ..window
        })
        .collect()
}

/// A weighted sum of poses, rasterised with exact area coverage.
pub struct SilhouetteAccumulator {
    column_count: usize,
    row_count: usize,
    /// The differences between horizontally adjacent pixels, so that the cost of a run is independent of its width.
    pixel_deltas: Vec<f32>,
}

impl SilhouetteAccumulator {
    pub fn new(row_count: usize) -> Self {
        let column_count = (row_count as f64 * ASPECT_RATIO).round() as usize;
        Self {
            column_count,
            row_count,
            pixel_deltas: vec![0.0; (column_count + PADDING_COLUMN_COUNT) * row_count],
        }
    }

    pub fn add_pose(&mut self, pose: &SilhouettePose, window: CropWindow, weight: f32) {
        let scale = (self.row_count as f64 / (window.top - window.bottom)) as f32;
        let width = self.column_count as f32;
        let height = self.row_count as f32;
        let row_stride = self.column_count + PADDING_COLUMN_COUNT;
        let to_row = |y: f32| ((window.top as f32 - y) * scale).clamp(0.0, height);
        let to_column = |x: f32| ((x - window.centre_x as f32) * scale + width / 2.0).clamp(0.0, width);
        let split_column = |column: f32| (usize::from(column as u16), column - f32::from(column as u16));
        for run in &pose.runs {
            let top = to_row(run.top);
            let bottom = to_row(run.bottom);
            let (start_column, start_fraction) = split_column(to_column(run.back));
            let (end_column, end_fraction) = split_column(to_column(run.front));
            let mut row = top as u16;
            while f32::from(row) < bottom {
                let coverage = weight * (bottom.min(f32::from(row + 1)) - top.max(f32::from(row)));
                let deltas = &mut self.pixel_deltas[usize::from(row) * row_stride..];
                deltas[start_column] += coverage * (1.0 - start_fraction);
                deltas[start_column + 1] += coverage * start_fraction;
                deltas[end_column] -= coverage * (1.0 - end_fraction);
                deltas[end_column + 1] -= coverage * end_fraction;
                row += 1;
            }
        }
    }

    pub fn to_pixels(&self) -> Vec<f32> {
        let mut pixels = Vec::with_capacity(self.column_count * self.row_count);
        for deltas in self.pixel_deltas.chunks(self.column_count + PADDING_COLUMN_COUNT) {
            let mut prefix_sum = 0.0;
            pixels.extend(deltas[..self.column_count].iter().map(|delta| {
                prefix_sum += delta;
                prefix_sum
            }));
        }
        pixels
    }
}

/// Returns the coverage of each pixel, from 0 to 1, in an image of `row_count` rows.
pub fn rasterise_pose(pose: &SilhouettePose, window: CropWindow, row_count: usize) -> Vec<f32> {
    let mut accumulator = SilhouetteAccumulator::new(row_count);
    accumulator.add_pose(pose, window, 1.0);
    accumulator.to_pixels()
}
