//! Estimates a frame's illumination relative to the background, from thumbnails of both.

use image::RgbImage;

use super::Backdrop;
use super::pixels::round_to_i32;

/// Cells along the shorter side of an image. At this resolution a toddler's body is three cells wide.
const SHORT_SIDE_CELL_COUNT: usize = 60;
/// In pixels.
const MIN_CELL_SIZE: usize = 3;
/// The approximate number of cells from which the channel gains and the noise level are estimated.
const GAIN_SAMPLE_COUNT: usize = 200;

/// The camera is in greyscale if at least three quarters of a frame have no more chroma than the first value, and in
/// colour if over a quarter has more than the second. Chroma is the range of a pixel's channels, in grey levels.
const MAX_GREYSCALE_CHROMA: u8 = 3;
const MIN_COLOUR_CHROMA: u8 = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColourMode {
    Colour,
    Greyscale,
}

/// An image subsampled at the centre of each square cell, for the processing that covers the whole frame.
pub struct Thumbnail {
    /// In pixels of the source image.
    pub cell_size: usize,
    pub column_count: usize,
    /// Interleaved RGB, in row-major order.
    pub pixels: Vec<u8>,
}

impl Thumbnail {
    pub fn from_image(image: &RgbImage) -> Self {
        let width = image.width() as usize;
        let height = image.height() as usize;
        let cell_size = (width.min(height) / SHORT_SIDE_CELL_COUNT).max(MIN_CELL_SIZE);
        let column_count = width / cell_size;
        let mut pixels = vec![0; column_count * (height / cell_size) * 3];
        let source_rows = image.chunks_exact(3 * width).skip(cell_size / 2).step_by(cell_size);
        for (row, source_row) in pixels.chunks_exact_mut(3 * column_count).zip(source_rows) {
            let cells = source_row.chunks_exact(3 * cell_size);
            for (pixel, cell) in row.as_chunks_mut::<3>().0.iter_mut().zip(cells) {
                pixel.copy_from_slice(&cell[3 * (cell_size / 2)..][..3]);
            }
        }
        Self {
            cell_size,
            column_count,
            pixels,
        }
    }

    /// Returns `None` for a scene with so little colour that the mode does not matter.
    pub fn detect_colour_mode(&self) -> Option<ColourMode> {
        let pixels = self.pixels.as_chunks::<3>().0;
        let samples = pixels.iter().step_by((pixels.len() / GAIN_SAMPLE_COUNT) | 1);
        let exceeds_chroma = |limit: u8| {
            let is_coloured =
                |&&[red, green, blue]: &&[u8; 3]| red.max(green).max(blue) - red.min(green).min(blue) > limit;
            4 * samples.clone().filter(is_coloured).count() > samples.len()
        };
        if exceeds_chroma(MIN_COLOUR_CHROMA) {
            Some(ColourMode::Colour)
        } else {
            (!exceeds_chroma(MAX_GREYSCALE_CHROMA)).then_some(ColourMode::Greyscale)
        }
    }

    pub fn iter_rows(&self) -> impl Iterator<Item = &[u8]> {
        self.pixels.chunks_exact(3 * self.column_count)
    }

    /// The row of the source image from which the thumbnail's row `row_index` was sampled.
    pub fn get_source_row_index(&self, row_index: usize) -> usize {
        row_index * self.cell_size + self.cell_size / 2
    }
}

/// Exposure and white balance as a gain for each channel, and mains flicker as a gain for each thumbnail row.
pub struct Illumination {
    pub channel_gains: [f32; 3],
    /// The median residual after the gains are applied, in grey levels.
    pub noise_level: f32,
    cell_size: usize,
    row_gains: Vec<f32>,
}

impl Illumination {
    /// Estimates the gains that map `background` to `current`. Robust to foreground in under half of the frame.
    pub fn estimate_gains(background: &Thumbnail, current: &Thumbnail, backdrop: Backdrop) -> Self {
        let background_pixels = background.pixels.as_chunks::<3>().0;
        let current_pixels = current.pixels.as_chunks::<3>().0;
        // An odd stride, so that the samples do not line up in columns.
        let stride = (background_pixels.len() / GAIN_SAMPLE_COUNT) | 1;
        let samples: Vec<_> = background_pixels.iter().zip(current_pixels).step_by(stride).collect();

        let channel_gains: [f32; 3] = std::array::from_fn(|channel| {
            compute_median(samples.iter().map(|(background_pixel, current_pixel)| {
                (f32::from(current_pixel[channel]) + 0.5) / (f32::from(background_pixel[channel]) + 0.5)
            }))
        });
        let row_gains = match backdrop {
            // Wide shadows would be mistaken for flicker. The graph cut's shading model absorbs it instead.
            Backdrop::None => vec![1.0; background.iter_rows().count()],
            Backdrop::Green | Backdrop::Blue => pulp::Arch::new().dispatch(RowGainKernel {
                background,
                current,
                channel_gains,
            }),
        };
        let squared_residuals = samples
            .iter()
            .enumerate()
            .map(|(sample_index, (background_pixel, current_pixel))| {
                let row_gain = row_gains[sample_index * stride / background.column_count];
                let compute_residual = |channel: usize| {
                    let expected = f32::from(background_pixel[channel]) * channel_gains[channel] * row_gain;
                    f32::from(current_pixel[channel]) - expected.min(255.0)
                };
                (compute_residual(0).powi(2) + compute_residual(1).powi(2) + compute_residual(2).powi(2)) / 3.0
            });
        Self {
            channel_gains,
            noise_level: compute_median(squared_residuals).sqrt(),
            cell_size: background.cell_size,
            row_gains,
        }
    }

    /// The per-channel gain from the background to the frame in image row `y`, interpolated between thumbnail rows.
    pub fn get_gain(&self, y: usize) -> [f32; 3] {
        let get_row_gain = |row_index: usize| self.row_gains[row_index.min(self.row_gains.len() - 1)];
        let row_position = (y as f32 - (self.cell_size / 2) as f32).max(0.0) / self.cell_size as f32;
        let row_index = row_position as usize;
        let gain_above = get_row_gain(row_index);
        let gain_below = get_row_gain(row_index + 1);
        let row_gain = gain_above + (gain_below - gain_above) * (row_position - row_index as f32);
        self.channel_gains.map(|channel_gain| channel_gain * row_gain)
    }

    /// The per-channel gain from the frame to the background in image row `y`.
    pub fn get_inverse_gain(&self, y: usize) -> [f32; 3] {
        self.get_gain(y).map(f32::recip)
    }
}

/// `values` must be non-negative, so that their bit patterns sort in numeric order.
fn compute_median(values: impl Iterator<Item = f32>) -> f32 {
    let mut bit_patterns: Vec<u32> = values.map(f32::to_bits).collect();
    let median_index = bit_patterns.len() / 2;
    f32::from_bits(*bit_patterns.select_nth_unstable(median_index).1)
}

struct RowGainKernel<'a> {
    background: &'a Thumbnail,
    current: &'a Thumbnail,
    channel_gains: [f32; 3],
}

impl pulp::WithSimd for RowGainKernel<'_> {
    type Output = Vec<f32>;

    /// An iterated trimmed mean of each row's brightness ratios, which converges on the background pixels.
    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> Vec<f32> {
        const FIXED_POINT_ONE: i32 = 1 << 12;
        /// For each iteration, the distance from the current estimate within which a ratio is an inlier.
        const INLIER_TOLERANCES: [i32; 3] = [FIXED_POINT_ONE * 3 / 10, FIXED_POINT_ONE / 8, FIXED_POINT_ONE / 16];
        let [red_gain, green_gain, blue_gain] = self.channel_gains;
        let mut ratios = vec![0_i32; self.background.column_count];
        let mut row_gains = Vec::new();
        for (background_row, current_row) in self.background.iter_rows().zip(self.current.iter_rows()) {
            let background_pixels = background_row.as_chunks::<3>().0;
            let current_pixels = current_row.as_chunks::<3>().0;
            for ((ratio, background), current) in ratios.iter_mut().zip(background_pixels).zip(current_pixels) {
                let expected = red_gain * f32::from(background[0])
                    + green_gain * f32::from(background[1])
                    + blue_gain * f32::from(background[2]);
                let observed = f32::from(current[0]) + f32::from(current[1]) + f32::from(current[2]);
                *ratio = round_to_i32((observed + 1.0) / (expected + 1.0) * FIXED_POINT_ONE as f32);
            }
            let mut gain = FIXED_POINT_ONE;
            for tolerance in INLIER_TOLERANCES {
                // The previous estimate counts as one inlier, so `inlier_count` is never zero.
                let mut inlier_sum = gain;
                let mut inlier_count = 1;
                for &ratio in &ratios {
                    let weight = i32::from((ratio - gain).abs() < tolerance);
                    inlier_sum += weight * ratio;
                    inlier_count += weight;
                }
                gain = inlier_sum / inlier_count;
            }
            row_gains.push(gain as f32 / FIXED_POINT_ONE as f32);
        }
        row_gains
    }
}
