//! A grey image of a region of a frame, with the filters that locate a silhouette's edge.
//!
//! Zero padding on all sides lets each filter run over the whole buffer as one loop.

use std::ops::Range;

use super::pixels::round_to_i32;
use super::silhouette::{PixelRect, Silhouette};
use crate::math::linalg::with_simd;

/// In pixels, on each side.
const PADDING: usize = 3;
/// The coverage of a pixel that is entirely foreground. The sum of two coverages fits a `u8`.
const FULL_COVERAGE: f32 = 127.0;
/// Threshold on the sum of two coverages, which is at most 254. It is under half, because the local maximum that
/// normalises a coverage includes noise.
const HALF_COVERAGE_THRESHOLD: u8 = 114;
/// Added to the local maximum of the contrast plane and of the key score plane, to keep a flat area's coverage low.
const CONTRAST_REGULARISATION: f32 = 4.0;
const SCORE_REGULARISATION: f32 = 10.0;

/// Rows are addressed in frame coordinates. A mask is a plane that holds only 0 and 255.
#[derive(Clone)]
pub struct GreyPlane {
    region: PixelRect,
    stride: usize,
    values: Vec<u8>,
}

impl GreyPlane {
    pub fn new(region: PixelRect) -> Self {
        let stride = region.get_width() as usize + 2 * PADDING;
        Self {
            region,
            stride,
            values: vec![0; stride * (region.get_height() as usize + 2 * PADDING)],
        }
    }

    pub fn get_row(&self, y: i32) -> &[u8] {
        &self.values[self.get_row_range(y)]
    }

    pub fn get_row_mut(&mut self, y: i32) -> &mut [u8] {
        let range = self.get_row_range(y);
        &mut self.values[range]
    }

    fn get_row_range(&self, y: i32) -> Range<usize> {
        let start = ((y - self.region.top) as usize + PADDING) * self.stride + PADDING;
        start..start + self.region.get_width() as usize
    }

    /// Run-length encodes this plane, which must be a mask.
    pub fn to_silhouette(&self) -> Silhouette {
        let rows = (self.region.top..self.region.bottom).map(|y| self.get_row(y));
        Silhouette::from_rows(rows, self.region)
    }

    /// The mask of the pixels whose weighted 3×3 mean exceeds `threshold`. It omits isolated noise and keeps thin
    /// limbs.
    pub fn blur_and_threshold(&self, threshold: u8) -> Self {
        // Clamp first, so that one high value cannot lift its neighbours over `threshold`.
        let max_value = threshold.saturating_mul(2);
        let mut clamped = self.clone();
        for value in &mut clamped.values {
            *value = (*value).min(max_value);
        }
        let mut mask = clamped.blur_3x3();
        for value in &mut mask.values {
            *value = if *value > threshold { 255 } else { 0 };
        }
        mask
    }

    /// Moves this mask's edge to where the foreground covers half of a pixel. A key that is sensitive enough for a
    /// green shirt includes all the blur around a white one.
    ///
    /// `contrast` is sharp but includes shadows, and `scores` excludes shadows but is blurred, so the coverages that
    /// the two give are averaged.
    pub fn refine_edge(&self, contrast: &Self, scores: &Self) -> Self {
        let contrast_coverage = contrast.estimate_coverage(CONTRAST_REGULARISATION);
        let score_coverage = scores.estimate_coverage(SCORE_REGULARISATION).blur_3x3();
        // The edge can move one pixel outwards, or three inwards.
        let dilated = self.dilate_3x3();
        let mut refined = self.erode_3x3().erode_3x3().erode_3x3();
        let coverages = contrast_coverage.values.iter().zip(&score_coverage.values);
        let inputs = coverages.zip(&dilated.values);
        for (value, ((&from_contrast, &from_score), &dilated_value)) in refined.values.iter_mut().zip(inputs) {
            let is_covered = from_contrast + from_score >= HALF_COVERAGE_THRESHOLD;
            *value |= if is_covered { dilated_value } else { 0 };
        }
        refined
    }

    /// Each pixel's foreground coverage, up to [`FULL_COVERAGE`]: its difference from the background, which this plane
    /// holds, divided by the largest difference in its 7×7 neighbourhood.
    fn estimate_coverage(&self, regularisation: f32) -> Self {
        let mut coverage = self.dilate_3x3().dilate_3x3().dilate_3x3();
        with_simd(
            #[inline(always)]
            || {
                for (value, &difference) in coverage.values.iter_mut().zip(&self.values) {
                    let local_max = f32::from(*value);
                    *value = round_to_i32(FULL_COVERAGE * f32::from(difference) / (local_max + regularisation)) as u8;
                }
            },
        );
        coverage
    }

    fn dilate_3x3(&self) -> Self {
        self.apply_separable_filter(|a, b, c| a.max(b).max(c))
    }

    fn erode_3x3(&self) -> Self {
        self.apply_separable_filter(|a, b, c| a.min(b).min(c))
    }

    /// A binomial blur, with weights of 1, 2 and 1.
    fn blur_3x3(&self) -> Self {
        let compute_mean = |a: u8, b: u8| ((u16::from(a) + u16::from(b) + 1) >> 1) as u8;
        self.apply_separable_filter(|previous, centre, next| compute_mean(compute_mean(previous, next), centre))
    }

    /// Applies the three-tap `kernel` along rows, then along columns.
    fn apply_separable_filter(&self, kernel: impl Fn(u8, u8, u8) -> u8) -> Self {
        let filter_axis = |source: &[u8], step: usize| {
            let mut target = Vec::with_capacity(source.len());
            target.resize(step, 0);
            let taps = source.iter().zip(&source[step..]).zip(&source[2 * step..]);
            target.extend(taps.map(|((&previous, &centre), &next)| kernel(previous, centre, next)));
            target.resize(source.len(), 0);
            target
        };
        Self {
            values: filter_axis(&filter_axis(&self.values, 1), self.stride),
            ..*self
        }
    }
}
