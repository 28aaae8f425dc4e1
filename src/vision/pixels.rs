//! Row access and per-pixel arithmetic that the vectorised loops share.

use std::ops::Range;

use image::RgbImage;

use super::silhouette::PixelRect;

/// The interleaved RGB bytes of row `y`.
#[inline]
pub fn get_row(image: &RgbImage, y: usize) -> &[u8] {
    let stride = 3 * image.width() as usize;
    &image.as_raw()[y * stride..][..stride]
}

#[inline]
pub fn get_row_mut(image: &mut RgbImage, y: usize) -> &mut [u8] {
    let stride = 3 * image.width() as usize;
    &mut (**image)[y * stride..][..stride]
}

/// The bytes of an RGB row that lie in the columns of `region`.
#[inline]
pub fn get_byte_range(region: PixelRect) -> Range<usize> {
    3 * region.left as usize..3 * region.right as usize
}

#[inline(always)]
pub fn compute_dot_product(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub fn subtract_colours(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

/// Rounds a `value` in `0..2^22`. Unlike `as`, which saturates, this vectorises on every target.
#[inline(always)]
pub fn round_to_i32(value: f32) -> i32 {
    // Adding 2^23 leaves the rounded integer in the low bits of the mantissa.
    ((value + 8_388_608.0).to_bits() & 0x3f_ffff) as i32
}

/// Writes `source` times the per-channel `gain` into `target`. Both are rows of RGB pixels.
#[inline(always)]
pub fn apply_gain(source: &[u8], gain: [f32; 3], target: &mut [u8]) {
    /// Sixteen RGB pixels fill a whole number of SIMD vectors.
    const CHUNK_SIZE: usize = 48;
    // Fixed point, with 8 fractional bits.
    let factors: [u32; CHUNK_SIZE] = std::array::from_fn(|index| (gain[index % 3].min(255.0) * 256.0).round() as u32);
    for (target_chunk, source_chunk) in target.chunks_mut(CHUNK_SIZE).zip(source.chunks(CHUNK_SIZE)) {
        for ((output, &input), factor) in target_chunk.iter_mut().zip(source_chunk).zip(factors) {
            *output = ((u32::from(input) * factor + 128) >> 8).min(255) as u8;
        }
    }
}
