//! The chroma key: scores how far each pixel differs from the background, beyond what shading and noise explain.

use image::RgbImage;

use super::illumination::{Illumination, Thumbnail};
use super::pixels::{compute_dot_product, get_byte_range, get_row, round_to_i32, subtract_colours};
use super::plane::GreyPlane;
use super::silhouette::{PixelRect, Silhouette};

/// The score of a pixel whose residual equals the tolerance. Scores are proportional to the residual.
pub const FOREGROUND_THRESHOLD: u8 = 16;
/// Allows for light that a person reflects on to the background, and for a shadow in the background model.
const MAX_SHADING_GAIN: f32 = 1.15;
/// A background colour is grey if its squared channel sum exceeds this multiple of its squared norm. Pure grey gives 3.
const GREY_RATIO_THRESHOLD: f32 = 2.8;
/// The weight of RGB distance in the contrast. Cameras and codecs keep luma sharp and blur chroma, so edges are located
/// mostly by luma.
const COLOUR_WEIGHT: f32 = 0.15;
/// From ITU-R BT.601.
const LUMA_COEFFICIENTS: [f32; 3] = [0.299, 0.587, 0.114];

/// A frame, the background, and the illumination that maps the background to the frame.
#[derive(Clone, Copy)]
pub struct FrameComparison<'a> {
    pub image: &'a RgbImage,
    pub background: &'a RgbImage,
    pub illumination: &'a Illumination,
}

/// The key's output for one region.
pub struct KeyPlanes {
    /// The residual after shading, scaled so that foreground exceeds [`FOREGROUND_THRESHOLD`].
    pub scores: GreyPlane,
    /// The difference from the background in grey levels, shadows included.
    pub contrast: GreyPlane,
}

#[derive(Clone, Copy)]
pub struct ChromaKey {
    /// The gain of the darkest shadow on a saturated background colour.
    min_shadow_gain: f32,
    /// The gain of the darkest shadow on a grey background, where shadows resemble grey clothes.
    min_grey_shadow_gain: f32,
    /// The colour distance that noise explains, in RGB levels.
    noise_tolerance: f32,
    /// The colour distance that spill and tinted shadows explain, as a fraction of the background's brightness.
    tint_tolerance: f32,
}

impl ChromaKey {
    /// A key that ignores shadows on a coloured backdrop.
    pub fn new_for_backdrop(illumination: &Illumination) -> Self {
        Self {
            min_shadow_gain: 0.5,
            min_grey_shadow_gain: 0.55,
            noise_tolerance: 4.0 + 2.5 * illumination.noise_level,
            tint_tolerance: 0.05,
        }
    }

    /// A key that detects every change, shadows included.
    pub fn new_for_change_detection(illumination: &Illumination) -> Self {
        Self {
            min_shadow_gain: 0.96,
            min_grey_shadow_gain: 0.96,
            noise_tolerance: 6.0 + 4.0 * illumination.noise_level,
            tint_tolerance: 0.04,
        }
    }

    /// The cells in which `current` differs from `background`, in thumbnail coordinates.
    pub fn find_changed_cells(
        self,
        current: &Thumbnail,
        background: &Thumbnail,
        illumination: &Illumination,
    ) -> Silhouette {
        let mut scores = vec![0; current.pixels.len() / 3];
        let mut unused_contrast = vec![0; current.column_count];
        let input_rows = current.iter_rows().zip(background.iter_rows());
        let rows = input_rows.zip(scores.chunks_mut(current.column_count));
        for (row_index, ((image_row, background_row), score_row)) in rows.enumerate() {
            pulp::Arch::new().dispatch(ChromaKeyRowKernel {
                key: self,
                image_row,
                background_row,
                gain: illumination.get_gain(current.get_source_row_index(row_index)),
                score_row,
                contrast_row: &mut unused_contrast,
            });
        }
        for score in &mut scores {
            *score = if *score > FOREGROUND_THRESHOLD { 255 } else { 0 };
        }
        Silhouette::from_rows(scores.chunks(current.column_count), PixelRect::default())
    }

    pub fn compute_planes(self, comparison: FrameComparison, region: PixelRect) -> KeyPlanes {
        let mut scores = GreyPlane::new(region);
        let mut contrast = GreyPlane::new(region);
        for y in region.top..region.bottom {
            pulp::Arch::new().dispatch(ChromaKeyRowKernel {
                key: self,
                image_row: &get_row(comparison.image, y as usize)[get_byte_range(region)],
                background_row: &get_row(comparison.background, y as usize)[get_byte_range(region)],
                gain: comparison.illumination.get_gain(y as usize),
                score_row: scores.get_row_mut(y),
                contrast_row: contrast.get_row_mut(y),
            });
        }
        KeyPlanes { scores, contrast }
    }

    /// Fits a shading gain from `background` to `pixel`, and scores the residual.
    #[inline(always)]
    fn compute_score(self, pixel: [f32; 3], background: [f32; 3]) -> u8 {
        let squared_norm = compute_dot_product(background, background) + 1.0;
        let channel_sum = background[0] + background[1] + background[2];
        let min_gain = if channel_sum * channel_sum > GREY_RATIO_THRESHOLD * squared_norm {
            self.min_grey_shadow_gain
        } else {
            self.min_shadow_gain
        };
        let fitted_gain = compute_dot_product(pixel, background) / squared_norm;
        let shading_gain = select_min(select_max(fitted_gain, min_gain), MAX_SHADING_GAIN);
        let residual = [
            pixel[0] - shading_gain * background[0],
            pixel[1] - shading_gain * background[1],
            pixel[2] - shading_gain * background[2],
        ];
        let squared_tolerance =
            self.noise_tolerance * self.noise_tolerance + self.tint_tolerance * self.tint_tolerance * squared_norm;
        let relative_residual = (compute_dot_product(residual, residual) / squared_tolerance).sqrt();
        round_to_level(relative_residual * f32::from(FOREGROUND_THRESHOLD))
    }
}

struct ChromaKeyRowKernel<'a> {
    key: ChromaKey,
    image_row: &'a [u8],
    background_row: &'a [u8],
    gain: [f32; 3],
    score_row: &'a mut [u8],
    contrast_row: &'a mut [u8],
}

impl pulp::WithSimd for ChromaKeyRowKernel<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        let Self { key, gain, .. } = self;
        let pixels = self.image_row.as_chunks::<3>().0;
        let background_pixels = self.background_row.as_chunks::<3>().0;
        let inputs = pixels.iter().zip(background_pixels);
        let outputs = self.score_row.iter_mut().zip(self.contrast_row);
        for ((pixel, background), (score, contrast)) in inputs.zip(outputs) {
            let pixel = [f32::from(pixel[0]), f32::from(pixel[1]), f32::from(pixel[2])];
            let scale_channel = |channel: usize| select_min(f32::from(background[channel]) * gain[channel], 255.0);
            let background = [scale_channel(0), scale_channel(1), scale_channel(2)];
            *score = key.compute_score(pixel, background);
            *contrast = compute_contrast(pixel, background);
        }
    }
}

#[inline(always)]
fn compute_contrast(pixel: [f32; 3], background: [f32; 3]) -> u8 {
    let difference = subtract_colours(pixel, background);
    let luma = compute_dot_product(difference, LUMA_COEFFICIENTS);
    round_to_level((luma * luma + COLOUR_WEIGHT * compute_dot_product(difference, difference)).sqrt())
}

/// Rounds a non-negative `value`, saturating at 255.
#[inline(always)]
fn round_to_level(value: f32) -> u8 {
    round_to_i32(select_min(value, 255.0)) as u8
}

// `f32::min` and `f32::max` also handle NaN, which takes three instructions instead of one on x86.
#[inline(always)]
fn select_min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn select_max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
