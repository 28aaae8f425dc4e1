//! Detects a camera shift from the mean brightness of each row and column, so that no image has to be stored.

use image::RgbImage;
use serde::{Deserialize, Serialize};

use crate::math::stats::{compute_correlation, compute_standard_deviation};

// A larger shift invalidates measured lengths. These are fractions of the frame's height and of its width.
const VERTICAL_TOLERANCE_FRACTION: f64 = 0.006;
const HORIZONTAL_TOLERANCE_FRACTION: f64 = 0.02;
/// The search range, as a fraction of a profile's length.
const MAX_SHIFT_FRACTION: f64 = 0.15;
/// The correlation that the best alignment must exceed for a conclusive result.
const MIN_CORRELATION: f64 = 0.5;
/// The margin by which a shifted alignment must exceed the correlation of the unshifted one.
const MIN_CORRELATION_MARGIN: f64 = 0.15;
/// Gradients with a lower standard deviation, in grey levels, are noise: a plain backdrop has no features to align.
const MIN_GRADIENT_DEVIATION: f64 = 0.35;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShiftResult {
    Shifted,
    Unshifted,
    /// No alignment matches, as when a crowd occludes the background.
    Inconclusive,
}

/// The gradients of the mean brightness: first from row to row, then from column to column.
#[derive(Clone, Serialize, Deserialize)]
pub struct SceneProfile([Vec<f64>; 2]);

impl SceneProfile {
    pub fn from_image(image: &RgbImage) -> Self {
        let width = image.width() as usize;
        let height = image.height() as usize;
        let mut row_means = Vec::new();
        let mut column_sums = vec![0_u32; 3 * width];
        for row in image.chunks_exact(3 * width) {
            let row_sum: u32 = row.iter().map(|&level| u32::from(level)).sum();
            row_means.push(f64::from(row_sum) / (3 * width) as f64);
            for (sum, &level) in column_sums.iter_mut().zip(row) {
                *sum += u32::from(level);
            }
        }
        let column_means: Vec<f64> = column_sums
            .chunks(3)
            .map(|channel_sums| f64::from(channel_sums.iter().sum::<u32>()) / (3 * height) as f64)
            .collect();
        Self([compute_gradients(&row_means), compute_gradients(&column_means)])
    }

    /// Detects whether the camera has moved between this profile and `current`.
    pub fn detect_shift(&self, current: &Self) -> ShiftResult {
        let [reference_rows, reference_columns] = &self.0;
        let [current_rows, current_columns] = &current.0;
        if detect_axis_shift(reference_columns, current_columns, HORIZONTAL_TOLERANCE_FRACTION) == ShiftResult::Shifted
        {
            return ShiftResult::Shifted;
        }
        // Otherwise the row profile decides: lengths depend on rows, and people occlude little of a row.
        detect_axis_shift(reference_rows, current_rows, VERTICAL_TOLERANCE_FRACTION)
    }
}

/// The differences between `means` that are three apart, rounded to two decimals.
fn compute_gradients(means: &[f64]) -> Vec<f64> {
    means
        .array_windows()
        .map(|[first, _, _, last]| (100.0 * (last - first)).round() / 100.0)
        .collect()
}

/// [`SceneProfile::detect_shift`] for the gradients along one axis.
fn detect_axis_shift(reference: &[f64], current: &[f64], tolerance_fraction: f64) -> ShiftResult {
    if reference.len() != current.len() {
        return ShiftResult::Shifted;
    }
    if compute_standard_deviation(reference) < MIN_GRADIENT_DEVIATION {
        return ShiftResult::Unshifted;
    }
    let correlate_at_shift = |shift: isize| {
        let offset = shift.unsigned_abs();
        let overlap_length = reference.len() - offset;
        if shift >= 0 {
            compute_correlation(&reference[..overlap_length], &current[offset..])
        } else {
            compute_correlation(&current[..overlap_length], &reference[offset..])
        }
    };
    let find_max_correlation = |radius: isize| (-radius..=radius).map(correlate_at_shift).fold(0.0, f64::max);
    let max_shift = (MAX_SHIFT_FRACTION * reference.len() as f64) as isize;
    let tolerance = (tolerance_fraction * reference.len() as f64) as isize;

    let best_correlation = find_max_correlation(max_shift);
    let unshifted_correlation = find_max_correlation(tolerance / 2);
    let is_shifted = best_correlation > find_max_correlation(tolerance)
        && best_correlation > unshifted_correlation + MIN_CORRELATION_MARGIN;
    if best_correlation <= MIN_CORRELATION {
        ShiftResult::Inconclusive
    } else if is_shifted {
        ShiftResult::Shifted
    } else {
        ShiftResult::Unshifted
    }
}
