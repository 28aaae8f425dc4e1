//! The Gait Energy Image (GEI), and the normalised silhouettes that it averages.

use std::fmt;
use std::ops::Range;

use image::{GrayImage, Luma};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteArray;

use super::normalise::{CropWindow, SilhouetteAccumulator, rasterise_pose};
use super::pose::SilhouettePose;

/// The largest horizontal shift that is tried when two GEIs are aligned.
const MAX_ALIGNMENT_SHIFT_PX: isize = 12;

/// The mean silhouette over one gait cycle, facing right.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Gei(Box<ByteArray<{ Gei::PIXEL_COUNT }>>);

impl Gei {
    pub const WIDTH: usize = 88;
    pub const HEIGHT: usize = 128;
    pub const PIXEL_COUNT: usize = Self::WIDTH * Self::HEIGHT;

    /// Returns `None` unless `pixels` has exactly [`Self::PIXEL_COUNT`] elements.
    pub fn from_pixels(pixels: &[u8]) -> Option<Self> {
        Some(Self(Box::new(ByteArray::new(pixels.try_into().ok()?))))
    }

    /// Calls `compute_level` with each pixel's row-major index.
    pub fn from_fn(compute_level: impl FnMut(usize) -> u8) -> Self {
        Self(Box::new(ByteArray::new(std::array::from_fn(compute_level))))
    }

    pub(super) fn from_cycle(poses: &[SilhouettePose], windows: &[CropWindow], cycle: &Range<f64>) -> Self {
        let occupancies = compute_mean_silhouette(poses, windows, cycle);
        Self::from_fn(|index| (occupancies[index] * 255.0 + 0.5) as u8)
    }

    pub fn compute_mean<'a>(geis: impl Iterator<Item = &'a Self>) -> Self {
        let mut sums = vec![0_u32; Self::PIXEL_COUNT];
        let mut gei_count = 0;
        for gei in geis {
            for (sum, &level) in sums.iter_mut().zip(gei.as_pixels()) {
                *sum += u32::from(level);
            }
            gei_count += 1;
        }
        Self::from_fn(|index| ((sums[index] + gei_count / 2) / gei_count.max(1)) as u8)
    }

    /// Shifts the image right by `shift_px`. Pixels wrap into the adjacent row, which is harmless because a GEI's left
    /// and right margins are black.
    #[must_use]
    pub fn shift_columns(&self, shift_px: isize) -> Self {
        Self::from_fn(|index| self.0.get(index.wrapping_add_signed(-shift_px)).copied().unwrap_or(0))
    }

    /// Returns `128 + (self - reference) / 2`, where `reference` has no carried object. A carried object displaces a
    /// GEI's centre, so `self` is first shifted to the position where it best covers `reference`.
    #[must_use]
    pub fn compute_aligned_difference(&self, reference: &Self) -> Self {
        let sum_uncovered_levels = |candidate: &Self| {
            let level_pairs = reference.0.iter().zip(candidate.as_pixels());
            level_pairs.map(|(a, b)| u32::from(a.saturating_sub(*b))).sum::<u32>()
        };
        let aligned = (0..=MAX_ALIGNMENT_SHIFT_PX)
            .flat_map(|shift_px| [shift_px, -shift_px])
            .map(|shift_px| self.shift_columns(shift_px))
            .min_by_key(sum_uncovered_levels)
            .unwrap_or_else(|| self.clone());
        Self::from_fn(|index| ((256 + u16::from(aligned.0[index]) - u16::from(reference.0[index])) / 2) as u8)
    }

    pub fn as_pixels(&self) -> &[u8] {
        &self.0[..]
    }

    pub fn to_downsampled(&self) -> DownsampledGei {
        const BLOCK_SIZE: usize = DownsampledGei::BLOCK_SIZE;
        const BLOCK_AREA: usize = BLOCK_SIZE.pow(2);
        let compute_block_mean = |block_index: usize| {
            let top = block_index / DownsampledGei::WIDTH * BLOCK_SIZE;
            let left = block_index % DownsampledGei::WIDTH * BLOCK_SIZE;
            let levels = (top..top + BLOCK_SIZE).flat_map(|y| &self.0[y * Self::WIDTH + left..][..BLOCK_SIZE]);
            let sum: usize = levels.map(|&level| usize::from(level)).sum();
            ((sum + BLOCK_AREA / 2) / BLOCK_AREA) as u8
        };
        DownsampledGei(ByteArray::new(std::array::from_fn(compute_block_mean)))
    }

    pub fn to_image(&self) -> GrayImage {
        GrayImage::from_vec(Self::WIDTH as u32, Self::HEIGHT as u32, self.0.to_vec()).expect("the sizes match")
    }
}

/// Omits the pixels: a GEI identifies a person, so it must not be logged.
impl fmt::Debug for Gei {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Gei(..)")
    }
}

/// A GEI averaged over blocks of 4×4 pixels. It is sufficient for the age model, and takes a sixteenth of the memory.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct DownsampledGei(ByteArray<{ DownsampledGei::PIXEL_COUNT }>);

impl DownsampledGei {
    pub const BLOCK_SIZE: usize = 4;
    pub const WIDTH: usize = Gei::WIDTH / Self::BLOCK_SIZE;
    pub const PIXEL_COUNT: usize = Gei::PIXEL_COUNT / Self::BLOCK_SIZE.pow(2);

    pub fn as_pixels(&self) -> &[u8; Self::PIXEL_COUNT] {
        &self.0
    }
}

/// Returns each pixel's occupancy over `time_range`, from 0 to 1. Each pose is weighted by the duration that it covers,
/// so a period need not be a whole number of frames.
pub(super) fn compute_mean_silhouette(
    poses: &[SilhouettePose],
    windows: &[CropWindow],
    time_range: &Range<f64>,
) -> Vec<f32> {
    let mut accumulator = SilhouetteAccumulator::new(Gei::HEIGHT);
    for (index, (pose, &window)) in poses.iter().zip(windows).enumerate() {
        let start_time_s = index.checked_sub(1).map_or(f64::MIN, |previous_index| {
            (poses[previous_index].time_s + pose.time_s) / 2.0
        });
        let end_time_s = poses
            .get(index + 1)
            .map_or(f64::MAX, |next_pose| (pose.time_s + next_pose.time_s) / 2.0);
        let overlap_s = end_time_s.min(time_range.end) - start_time_s.max(time_range.start);
        let weight = overlap_s / (time_range.end - time_range.start);
        if weight > 0.0 {
            accumulator.add_pose(pose, window, weight as f32);
        }
    }
    accumulator.to_pixels()
}

/// A binary silhouette with the dimensions of a GEI, packed at one bit per pixel.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct NormalisedSilhouette {
    /// Seconds since the walk's first silhouette.
    pub time_s: f32,
    #[serde(with = "serde_bytes")]
    bits: ByteArray<{ Gei::PIXEL_COUNT / 8 }>,
}

impl NormalisedSilhouette {
    pub(super) fn from_pose(pose: &SilhouettePose, window: CropWindow) -> Self {
        let coverages = rasterise_pose(pose, window, Gei::HEIGHT);
        Self::from_fn(pose.time_s as f32, |index| coverages[index] >= 0.5)
    }

    /// Calls `is_foreground` with each pixel's row-major index.
    pub fn from_fn(time_s: f32, is_foreground: impl Fn(usize) -> bool) -> Self {
        let pack_byte = |byte_index: usize| {
            (0..8).fold(0, |byte, bit| {
                byte | u8::from(is_foreground(8 * byte_index + bit)) << bit
            })
        };
        Self {
            time_s,
            bits: ByteArray::new(std::array::from_fn(pack_byte)),
        }
    }

    pub fn to_image(&self) -> GrayImage {
        GrayImage::from_fn(Gei::WIDTH as u32, Gei::HEIGHT as u32, |x, y| {
            let index = y as usize * Gei::WIDTH + x as usize;
            Luma([255 * (self.bits[index / 8] >> (index % 8) & 1)])
        })
    }
}

impl fmt::Debug for NormalisedSilhouette {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("NormalisedSilhouette(..)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aligned_difference_isolates_bag_in_shifted_gei() {
        let is_bag =
            |index: usize| (28..38).contains(&(index % Gei::WIDTH)) && (30..60).contains(&(index / Gei::WIDTH));
        let is_body = |index: usize| (38..50).contains(&(index % Gei::WIDTH));
        let with_bag = Gei::from_fn(|index| 255 * u8::from(is_body(index) || is_bag(index))).shift_columns(3);
        let without_bag = Gei::from_fn(|index| 255 * u8::from(is_body(index)));
        let expected = Gei::from_fn(|index| if is_bag(index) { 255 } else { 128 });
        assert_eq!(with_bag.compute_aligned_difference(&without_bag), expected);
    }
}
