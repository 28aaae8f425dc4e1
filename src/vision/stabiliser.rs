//! Estimates the translation of the picture that camera shake causes, by tracking textured patches, and undoes it.

use image::RgbImage;

use super::pixels::{get_row, get_row_mut};
use super::silhouette::PixelRect;
use crate::io::clock::MonotonicTime;
use crate::math::linalg::with_simd;
use crate::math::stats;

/// Each cell of this grid contributes at most one patch.
const GRID_COLUMN_COUNT: usize = 8;
const GRID_ROW_COUNT: usize = 4;
/// In pixels.
const PATCH_SIZE: usize = 16;
/// The number of candidate positions along each axis of a cell.
const CANDIDATE_COUNT: usize = 5;
/// A patch locates an axis only if its mean absolute gradient along that axis exceeds this many grey levels per two
/// pixels, and this fraction of the gradient along the other axis.
const MIN_GRADIENT: f32 = 2.5;
const MIN_GRADIENT_RATIO: f32 = 0.4;
/// A patch with a lower correlation is hidden or elsewhere.
const MIN_CORRELATION: f32 = 0.8;
/// The largest change of displacement between frames that is found, as a fraction of the frame's width.
const SEARCH_RADIUS_FRACTION: f64 = 0.025;
/// In pixels, along an axis that the patch locates.
const SEARCH_STRIDE: i32 = 3;
const MAX_DESCENT_STEP_COUNT: usize = 3;
/// The camera has moved only if this many columns of patches agree. People in single file can carry a few.
const MIN_CONSENSUS_COUNT: usize = GRID_COLUMN_COUNT / 2 + 1;
/// Columns agree within this fraction of the frame's width, which allows for a little roll and parallax.
const CONSENSUS_TOLERANCE_FRACTION: f64 = 0.004;
/// A smaller displacement is noise, in pixels.
const DEAD_ZONE_PX: f64 = 0.3;
/// The patches are selected again after a displacement of this fraction of the frame's width, and after this long.
const MAX_REFERENCE_SHIFT_FRACTION: f64 = 0.05;
const MAX_REFERENCE_AGE_S: f64 = 10.0;
/// The corresponding age if most patches are not found.
const MAX_LOST_REFERENCE_AGE_S: f64 = 0.2;

/// How far the scene is displaced in a frame, in pixels to the right and downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CameraOffset(pub [f64; 2]);

impl CameraOffset {
    pub fn is_zero(self) -> bool {
        self == Self::default()
    }

    pub fn compute_distance(self, other: Self) -> f64 {
        (self.0[0] - other.0[0]).hypot(self.0[1] - other.0[1])
    }

    pub fn round_to_pixels(self) -> [i32; 2] {
        self.0.map(|shift| shift.round() as i32)
    }

    /// The part of a stabilised frame that comes from within `bounds` in the original.
    pub fn stabilise_bounds(self, bounds: PixelRect) -> PixelRect {
        let [dx, dy] = self.0;
        bounds.compute_intersection(PixelRect {
            left: bounds.left - dx.floor() as i32,
            top: bounds.top - dy.floor() as i32,
            right: bounds.right - dx.floor() as i32 - i32::from(!self.is_zero()),
            bottom: bounds.bottom - dy.floor() as i32 - i32::from(!self.is_zero()),
        })
    }

    /// Moves `image` back by this offset with bilinear interpolation, and writes it over `target`, which has the same
    /// size. The strip of `target` that the camera no longer sees is left as it is. The offset must not be zero.
    pub fn stabilise_image(self, image: &RgbImage, target: &mut RgbImage) {
        const WEIGHT_SCALE: u16 = 16;
        let region = self.stabilise_bounds(PixelRect::from_size(image.dimensions()));
        if region.get_area() == 0 {
            return;
        }
        let [dx, dy] = self.0.map(|shift| shift.floor() as i32);
        let [right_weight, lower_weight] =
            (self.0).map(|shift| ((shift - shift.floor()) * f64::from(WEIGHT_SCALE)).round() as u16);
        let blend_pair = |(&left, &right): (&u8, &u8)| {
            u16::from(left) * (WEIGHT_SCALE - right_weight) + u16::from(right) * right_weight
        };
        for y in region.top..region.bottom {
            let iter_blended_row = |source_y: i32| {
                let row = &get_row(image, source_y as usize)[3 * (region.left + dx) as usize..];
                row.iter().zip(&row[3..]).map(blend_pair)
            };
            let target_row = &mut get_row_mut(target, y as usize)[3 * region.left as usize..3 * region.right as usize];
            let sources = iter_blended_row(y + dy).zip(iter_blended_row(y + dy + 1));
            for (level, (upper, lower)) in target_row.iter_mut().zip(sources) {
                *level = ((upper * (WEIGHT_SCALE - lower_weight) + lower * lower_weight + 128) >> 8) as u8;
            }
        }
    }
}

#[derive(Default)]
pub struct Stabiliser {
    patches: Vec<ReferencePatch>,
    /// When the patches were selected.
    reference_time: Option<MonotonicTime>,
    /// The offset of the frame that the patches come from.
    reference_offset: CameraOffset,
    /// The displacement of the previous frame from the frame that the patches come from.
    shift: [f64; 2],
}

impl Stabiliser {
    /// Returns the offset of `image` from the first frame. All frames must have the same size. No patch is
    /// selected in `occupied_regions`.
    pub fn estimate_offset(
        &mut self,
        image: &RgbImage,
        time: MonotonicTime,
        occupied_regions: &[PixelRect],
    ) -> CameraOffset {
        let frame_width = f64::from(image.width());
        if self.is_unchanged(image, time) {
            return self.reference_offset;
        }
        let mut matches = self.match_patches(image, 0);
        if 2 * matches.len() <= self.patches.len() {
            matches = self.match_patches(image, (SEARCH_RADIUS_FRACTION * frame_width).ceil() as i32);
        }
        let tolerance = (CONSENSUS_TOLERANCE_FRACTION * frame_width).max(1.0);
        for (axis, shift) in self.shift.iter_mut().enumerate() {
            let consensus = find_consensus(&matches, axis, tolerance).unwrap_or(*shift);
            *shift = if consensus.abs() < DEAD_ZONE_PX { 0.0 } else { consensus };
        }
        let offset = CameraOffset([0, 1].map(|axis| self.reference_offset.0[axis] + self.shift[axis]));

        let is_lost = 2 * matches.len() < self.patches.len();
        let max_age_s = if is_lost {
            MAX_LOST_REFERENCE_AGE_S
        } else {
            MAX_REFERENCE_AGE_S
        };
        if (self.reference_time).is_none_or(|reference_time| time.get_seconds_since(reference_time) > max_age_s)
            || offset.compute_distance(self.reference_offset) > MAX_REFERENCE_SHIFT_FRACTION * frame_width
        {
            *self = Self {
                patches: select_patches(image, occupied_regions),
                reference_time: Some(time),
                reference_offset: offset,
                shift: [0.0; 2],
            };
        }
        offset
    }

    /// A cheap test for a camera on a steady mount: a few patches are where they were when they were selected.
    fn is_unchanged(&self, image: &RgbImage, time: MonotonicTime) -> bool {
        let is_stationary = |patch: &ReferencePatch| {
            let found = patch.find_match(image, [0, 0], 0);
            found.is_some_and(|found| found.shift.iter().flatten().all(|shift| shift.abs() < DEAD_ZONE_PX))
        };
        let is_axis_unchanged = |axis: usize| {
            let patches = self.patches.iter().rev().filter(|patch| patch.locates_axis[axis]);
            patches.step_by(3).take(2).all(is_stationary)
        };
        self.shift == [0.0; 2]
            && (self.reference_time)
                .is_some_and(|reference_time| time.get_seconds_since(reference_time) <= MAX_REFERENCE_AGE_S)
            && is_axis_unchanged(0)
            && is_axis_unchanged(1)
    }

    fn match_patches(&self, image: &RgbImage, search_radius: i32) -> Vec<PatchMatch> {
        let expected_shift = CameraOffset(self.shift).round_to_pixels();
        let patches = self.patches.iter();
        (patches.filter_map(|patch| patch.find_match(image, expected_shift, search_radius))).collect()
    }
}

/// The green channel of a square, in row-major order.
type PatchPixels = [u8; PATCH_SIZE * PATCH_SIZE];

struct ReferencePatch {
    grid_column: usize,
    /// Of the top left corner.
    position: [i32; 2],
    pixels: PatchPixels,
    /// Whether the texture determines the displacement along each axis.
    locates_axis: [bool; 2],
}

struct PatchMatch {
    grid_column: usize,
    shift: [Option<f64>; 2],
}

impl ReferencePatch {
    /// Searches a grid of positions within `search_radius` of `expected_shift`, then climbs to the correlation's peak.
    fn find_match(&self, image: &RgbImage, expected_shift: [i32; 2], search_radius: i32) -> Option<PatchMatch> {
        let locate_patch = |shift: [i32; 2]| [0, 1].map(|axis| self.position[axis] + shift[axis]);
        let margin = search_radius + MAX_DESCENT_STEP_COUNT as i32 + 1;
        let window = SearchWindow::from_image(image, locate_patch(expected_shift), margin);
        let correlate_at = |shift: [i32; 2]| {
            let pixels = window.read_patch(locate_patch(shift));
            pixels.map_or(-1.0, |pixels| compute_correlation(&self.pixels, &pixels))
        };
        let iter_steps = |axis: usize| {
            let stride = if self.locates_axis[axis] {
                SEARCH_STRIDE
            } else {
                3 * SEARCH_STRIDE
            };
            let step_count = search_radius / stride;
            (-step_count..=step_count).map(move |step| expected_shift[axis] + stride * step)
        };
        let (mut shift, mut correlation) = iter_steps(1)
            .flat_map(|dy| iter_steps(0).map(move |dx| [dx, dy]))
            .map(|shift| (shift, correlate_at(shift)))
            .max_by(|(_, a), (_, b)| a.total_cmp(b))?;
        for _ in 0..=MAX_DESCENT_STEP_COUNT {
            let neighbours = [[-1, 0], [1, 0], [0, -1], [0, 1]]
                .map(|[dx, dy]| [shift[0] + dx, shift[1] + dy])
                .map(|neighbour| (neighbour, correlate_at(neighbour)));
            let candidates = (0..4)
                .filter(|index| self.locates_axis[index / 2])
                .map(|index| neighbours[index]);
            let best_neighbour = candidates.max_by(|(_, a), (_, b)| a.total_cmp(b))?;
            if best_neighbour.1 > correlation {
                (shift, correlation) = best_neighbour;
                continue;
            }
            let locate_peak = |axis: usize| {
                let [(_, before), (_, after)] = [neighbours[2 * axis], neighbours[2 * axis + 1]];
                let vertex_offset = 0.5 * (after - before) / (2.0 * correlation - before - after).max(1e-6);
                (self.locates_axis[axis]).then(|| f64::from(shift[axis]) + f64::from(vertex_offset))
            };
            return (correlation >= MIN_CORRELATION).then(|| PatchMatch {
                grid_column: self.grid_column,
                shift: [0, 1].map(locate_peak),
            });
        }
        None
    }
}

/// The most textured patch of each grid cell that has any texture.
fn select_patches(image: &RgbImage, occupied_regions: &[PixelRect]) -> Vec<ReferencePatch> {
    let select_in_cell = |cell_index: usize| {
        let grid_column = cell_index % GRID_COLUMN_COUNT;
        let locate_candidate = |cell: usize, cell_count: usize, candidate: usize, length: u32| {
            let fraction = ((cell * CANDIDATE_COUNT + candidate) as f64 + 0.5) / (cell_count * CANDIDATE_COUNT) as f64;
            (fraction * (f64::from(length) - PATCH_SIZE as f64)) as i32
        };
        let candidates = (0..CANDIDATE_COUNT.pow(2)).filter_map(|index| {
            let position = [
                locate_candidate(grid_column, GRID_COLUMN_COUNT, index % CANDIDATE_COUNT, image.width()),
                locate_candidate(
                    cell_index / GRID_COLUMN_COUNT,
                    GRID_ROW_COUNT,
                    index / CANDIDATE_COUNT,
                    image.height(),
                ),
            ];
            let bounds = PixelRect {
                left: position[0],
                top: position[1],
                right: position[0] + PATCH_SIZE as i32,
                bottom: position[1] + PATCH_SIZE as i32,
            };
            let is_occupied = occupied_regions.iter().any(|region| region.has_overlap_with(bounds));
            let pixels = SearchWindow::from_image(image, position, 0)
                .read_patch(position)
                .filter(|_| !is_occupied)?;
            let gradients = [2, 2 * PATCH_SIZE].map(|stride| compute_mean_gradient(&pixels, stride));
            let locates_axis =
                [0, 1].map(|axis| gradients[axis] > MIN_GRADIENT.max(MIN_GRADIENT_RATIO * gradients[1 - axis]));
            let patch = ReferencePatch {
                grid_column,
                position,
                pixels,
                locates_axis,
            };
            locates_axis
                .contains(&true)
                .then(|| (patch, gradients[0].sqrt() + gradients[1].sqrt()))
        });
        candidates
            .max_by(|(_, a), (_, b)| a.total_cmp(b))
            .map(|(patch, _)| patch)
    };
    (0..GRID_COLUMN_COUNT * GRID_ROW_COUNT)
        .filter_map(select_in_cell)
        .collect()
}

/// The green channel of a part of a frame, from which overlapping patches are copied without deinterleaving each.
struct SearchWindow {
    bounds: PixelRect,
    levels: Vec<u8>,
}

impl SearchWindow {
    /// Covers the patch at `[left, top]` and `margin` pixels on each side, within `image`.
    fn from_image(image: &RgbImage, [left, top]: [i32; 2], margin: i32) -> Self {
        let bounds = PixelRect::from_size(image.dimensions()).compute_intersection(PixelRect {
            left: left - margin,
            top: top - margin,
            right: left + PATCH_SIZE as i32 + margin,
            bottom: top + PATCH_SIZE as i32 + margin,
        });
        let mut levels = vec![0; bounds.get_area()];
        if !levels.is_empty() {
            for (y, row) in (bounds.top as usize..).zip(levels.chunks_mut(bounds.get_width() as usize)) {
                let source = &get_row(image, y).as_chunks::<3>().0[bounds.left as usize..];
                row.iter_mut().zip(source).for_each(|(level, pixel)| *level = pixel[1]);
            }
        }
        Self { bounds, levels }
    }

    /// Returns `None` if the patch at `[left, top]` in the frame is not wholly inside the window.
    fn read_patch(&self, [left, top]: [i32; 2]) -> Option<PatchPixels> {
        let bounds = self.bounds;
        let is_inside = |start: i32, min: i32, max: i32| (min..=max - PATCH_SIZE as i32).contains(&start);
        if !is_inside(left, bounds.left, bounds.right) || !is_inside(top, bounds.top, bounds.bottom) {
            return None;
        }
        let mut pixels = [0; PATCH_SIZE * PATCH_SIZE];
        for (y, row) in (top - bounds.top..).zip(pixels.as_chunks_mut::<PATCH_SIZE>().0) {
            row.copy_from_slice(&self.levels[(y * bounds.get_width() + left - bounds.left) as usize..][..PATCH_SIZE]);
        }
        Some(pixels)
    }
}

/// The mean absolute difference between the pixels that are `stride` apart, within a row or between rows.
fn compute_mean_gradient(pixels: &PatchPixels, stride: usize) -> f32 {
    let line_length = if stride < PATCH_SIZE { PATCH_SIZE } else { pixels.len() };
    let pairs = pixels
        .chunks(line_length)
        .flat_map(|line| line.iter().zip(&line[stride..]));
    pairs.map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>() as f32 / pixels.len() as f32
}

/// Pearson's correlation, which ignores a change of exposure.
fn compute_correlation(a: &PatchPixels, b: &PatchPixels) -> f32 {
    let [sum_a, sum_b, sum_aa, sum_ab, sum_bb] = with_simd(
        #[inline(always)]
        || {
            let mut sums = [0_i32; 5];
            for (&a, &b) in a.iter().zip(b) {
                let [a, b] = [i32::from(a), i32::from(b)];
                sums = [
                    sums[0] + a,
                    sums[1] + b,
                    sums[2] + a * a,
                    sums[3] + a * b,
                    sums[4] + b * b,
                ];
            }
            sums.map(i64::from)
        },
    );
    let compute_covariance = |product_sum: i64, sum_product: i64| (product_sum * a.len() as i64 - sum_product) as f32;
    let variance_product = compute_covariance(sum_aa, sum_a * sum_a) * compute_covariance(sum_bb, sum_b * sum_b);
    compute_covariance(sum_ab, sum_a * sum_b) / variance_product.sqrt().max(1.0)
}

/// The median over the grid's columns of the shift along `axis`, if enough of the frame's width agrees with it.
fn find_consensus(matches: &[PatchMatch], axis: usize, tolerance: f64) -> Option<f64> {
    let compute_column_shift = |grid_column: usize| {
        let column_matches = matches.iter().filter(|patch| patch.grid_column == grid_column);
        let shifts: Vec<f64> = column_matches.filter_map(|patch| patch.shift[axis]).collect();
        (!shifts.is_empty()).then(|| stats::compute_median(shifts))
    };
    let shifts: Vec<f64> = (0..GRID_COLUMN_COUNT).filter_map(compute_column_shift).collect();
    let median = stats::compute_median(shifts.iter().copied());
    let agreeing_shifts = shifts.iter().filter(|&shift| (shift - median).abs() <= tolerance);
    (agreeing_shifts.count() >= MIN_CONSENSUS_COUNT).then_some(median)
}
