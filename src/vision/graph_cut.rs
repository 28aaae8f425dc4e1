//! Segmentation with no backdrop: background subtraction refined by graph cuts.
//!
//! After Makihara and Yagi (2008), it alternates a minimum cut with fitting the background's local shading and the
//! foreground's colours. The energies are this project's own. They are log odds, and their weights were chosen on the
//! KTH sequences, where a shadow differs from grey clothes only in its smooth interior and its soft edge.

use super::chroma_key::FrameComparison;
use super::floor_filter::remove_streaks;
use super::maxflow::compute_min_cut;
use super::pixels::{compute_dot_product, get_row, subtract_colours};
use super::plane::GreyPlane;
use super::silhouette::PixelRect;
use crate::math::stats::compute_fraction;

/// A taller or larger region is subsampled for the cut. Its edge is refined at full resolution afterwards.
const MAX_GRID_ROW_COUNT: usize = 200;
const MAX_GRID_CELL_COUNT: usize = 12_000;
/// The fixed-point scale of energies, which the solver takes as integers.
const ENERGY_SCALE: f32 = 16.0;
/// 16 luma bins by 5 red chroma bins by 5 blue chroma bins.
const COLOUR_BIN_COUNT: usize = 16 * 5 * 5;
/// Each horizontal band has its own colour histogram, because hair, top, trousers and shoes differ.
const HEIGHT_BAND_COUNT: usize = 6;

/// The cost of a cut between two pixels with no edge between them.
const SMOOTHNESS_WEIGHT: f32 = 2.5;
// The weights of the unary terms: the background residual, the colour log odds, and the sharpness of the outline.
const RESIDUAL_WEIGHT: f32 = 0.8;
const COLOUR_WEIGHT: f32 = 0.35;
const SHARPNESS_WEIGHT: f32 = 15.0;
// The range of gains that shading can apply to the background.
const MIN_SHADING_GAIN: f32 = 0.45;
const MAX_SHADING_GAIN: f32 = 1.4;
/// The margin by which smooth shading is classified as background. Roughness, and a gain below [`MIN_SHADING_GAIN`],
/// reduce it by the next two weights.
const SHADING_MARGIN: f32 = 0.4;
const ROUGHNESS_WEIGHT: f32 = 15.0;
const DARKNESS_PENALTY_WEIGHT: f32 = 8.0;
const HARD_SHADOW_GAIN: f32 = 0.7;

/// Returns the foreground mask of `region`.
pub fn segment_region(comparison: FrameComparison, region: PixelRect) -> GreyPlane {
    let step = (region.get_height() as usize)
        .div_ceil(MAX_GRID_ROW_COUNT)
        .max((region.get_area() / MAX_GRID_CELL_COUNT).isqrt() + 1);
    let grid = PixelGrid::sample_region(comparison, region, step);
    let link_weights = grid.compute_link_weights();
    let features = grid.compute_pixel_features();
    let mut labels = compute_min_cut(grid.width, &grid.compute_unary_terms(&features, None), &link_weights);
    if labels.contains(&true) {
        let unary_terms = grid.compute_unary_terms(&features, Some(&labels));
        labels = compute_min_cut(grid.width, &unary_terms, &link_weights);
    }
    remove_streaks(&mut labels, grid.width, comparison.image.height() as f32 / step as f32);

    let mut mask = GreyPlane::new(region);
    for (row, y) in (region.top..region.bottom).enumerate() {
        let row_labels = &labels[row / step * grid.width..];
        for (pixels, &is_foreground) in mask.get_row_mut(y).chunks_mut(step).zip(row_labels) {
            pixels.fill(if is_foreground { 255 } else { 0 });
        }
    }
    mask
}

/// A subsampled region, in row-major order.
struct PixelGrid {
    width: usize,
    pixels: Vec<[f32; 3]>,
    /// The background under this frame's illumination.
    background: Vec<[f32; 3]>,
    /// The difference that noise explains, in grey levels.
    noise_tolerance: f32,
}

/// The intermediate values that [`PixelFeatures`] compares between neighbours.
#[derive(Clone, Copy)]
struct LocalMeasures {
    /// The largest mean square difference between the background here and at a neighbour.
    texture: f32,
    /// The difference from the background, relative to its brightness.
    change: f32,
    /// The ratio of the pixel to the background in the green channel.
    gain: f32,
}

/// The features of one pixel that do not depend on the previous cut.
struct PixelFeatures {
    /// The mean square difference that noise and camera shake explain.
    noise_variance: f32,
    /// The lesser of the residuals against the unshaded and the shaded background, in units of `noise_variance`.
    residual: f32,
    /// By the divergence theorem, the sum of `flux` over a region is the sharpness of its outline.
    flux: f32,
    bin_index: usize,
}

impl PixelGrid {
    fn sample_region(comparison: FrameComparison, region: PixelRect, step: usize) -> Self {
        let iter_cell_centres = |start: i32, end: i32| {
            (start as usize..end as usize)
                .step_by(step)
                .map(move |cell_start| (cell_start + step / 2).min(end as usize - 1))
        };
        let mut pixels = Vec::new();
        let mut background = Vec::new();
        for y in iter_cell_centres(region.top, region.bottom) {
            let gain = comparison.illumination.get_gain(y);
            let image_row = get_row(comparison.image, y).as_chunks::<3>().0;
            let background_row = get_row(comparison.background, y).as_chunks::<3>().0;
            for x in iter_cell_centres(region.left, region.right) {
                pixels.push(image_row[x].map(f32::from));
                background.push(std::array::from_fn(|channel| {
                    (f32::from(background_row[x][channel]) * gain[channel]).min(255.0)
                }));
            }
        }
        Self {
            width: (region.get_width() as usize).div_ceil(step),
            pixels,
            background,
            noise_tolerance: 4.5 + 2.0 * comparison.illumination.noise_level,
        }
    }

    /// The indices to the right of, below, to the left of and above `index`. One that is out of range becomes `index`.
    fn get_neighbours(&self, index: usize) -> [usize; 4] {
        [
            index + 1,
            index + self.width,
            index.wrapping_sub(1),
            index.wrapping_sub(self.width),
        ]
        .map(|neighbour| {
            if neighbour < self.pixels.len() {
                neighbour
            } else {
                index
            }
        })
    }

    /// The weights of each pixel's links to the right and downwards. They are low across an edge that is in the frame
    /// and not in the background.
    fn compute_link_weights(&self) -> Vec<[i16; 2]> {
        let compute_weight = |index: usize, neighbour: usize| {
            let edge = subtract_colours(self.pixels[index], self.pixels[neighbour]);
            let background_edge = subtract_colours(self.background[index], self.background[neighbour]);
            let contrast = compute_mean_square(edge).min(compute_mean_square(subtract_colours(edge, background_edge)));
            (ENERGY_SCALE * SMOOTHNESS_WEIGHT * (0.1 + 0.9 / (1.0 + contrast / self.noise_tolerance.powi(2)))) as i16
        };
        let compute_weights = |index: usize| {
            let [right, below, ..] = self.get_neighbours(index);
            [compute_weight(index, right), compute_weight(index, below)]
        };
        (0..self.pixels.len()).map(compute_weights).collect()
    }

    fn compute_local_measures(&self) -> Vec<LocalMeasures> {
        // In a colour image, a sharp edge around the background's hue is a shadow's. In a greyscale image, it is the
        // only evidence of clothes.
        let is_greyscale = compute_fraction(self.pixels.iter().step_by(7), |pixel| {
            (pixel[0] - pixel[2]).abs() + (pixel[0] - pixel[1]).abs() > 10.0
        }) < 0.01;
        let measure_pixel = |index: usize| {
            let pixel = self.pixels[index];
            let background = self.background[index];
            let texture = self
                .get_neighbours(index)
                .map(|neighbour| compute_mean_square(subtract_colours(background, self.background[neighbour])))
                .into_iter()
                .fold(0.0, f32::max);
            let shading_gain = if is_greyscale {
                1.0
            } else {
                fit_shading_gain(pixel, background).clamp(HARD_SHADOW_GAIN, 1.0)
            };
            let change = (self.compute_residual(index, shading_gain).sqrt() - 0.5 * texture.sqrt())
                / compute_difference_scale(compute_mean_square(background).sqrt());
            LocalMeasures {
                texture,
                change: change.clamp(0.0, 0.4),
                gain: (pixel[1] + 8.0) / (background[1] + 8.0),
            }
        };
        (0..self.pixels.len()).map(measure_pixel).collect()
    }

    fn compute_pixel_features(&self) -> Vec<PixelFeatures> {
        let measures = self.compute_local_measures();
        let compute_features = |(index, centre): (usize, &LocalMeasures)| {
            let pixel = self.pixels[index];
            let background = self.background[index];
            let neighbours = self.get_neighbours(index).map(|neighbour| measures[neighbour]);
            let noise_variance =
                self.noise_tolerance.powi(2) + 0.0004 * compute_mean_square(background) + 0.25 * centre.texture;
            let gain_variation: f32 = neighbours
                .iter()
                .map(|neighbour| (neighbour.gain - centre.gain).abs())
                .sum();
            let roughness = gain_variation / 4.0 * (background[1] + 16.0) / compute_difference_scale(background[1]);
            let shading_gain = fit_shading_gain(pixel, background).min(MAX_SHADING_GAIN);
            let shading_penalty = 1.0 - SHADING_MARGIN
                + DARKNESS_PENALTY_WEIGHT * (MIN_SHADING_GAIN - shading_gain).max(0.0)
                + ROUGHNESS_WEIGHT * roughness.min(0.1);
            let unshaded_residual = self.compute_residual(index, 1.0) / noise_variance;
            let shaded_residual = self.compute_residual(index, shading_gain) / noise_variance + shading_penalty;
            PixelFeatures {
                noise_variance,
                residual: unshaded_residual.min(shaded_residual),
                flux: neighbours
                    .iter()
                    .map(|neighbour| centre.change - neighbour.change)
                    .sum(),
                bin_index: self.compute_bin_index(index),
            }
        };
        measures.iter().enumerate().map(compute_features).collect()
    }

    /// The mean square difference between the pixel at `index` and the background times `shading_gain`.
    fn compute_residual(&self, index: usize, shading_gain: f32) -> f32 {
        compute_mean_square(subtract_colours(
            self.pixels[index],
            self.background[index].map(|level| level * shading_gain),
        ))
    }

    /// Each pixel's log odds of being foreground. Shading and colours are fitted to a previous cut's `labels`, if any.
    fn compute_unary_terms(&self, features: &[PixelFeatures], labels: Option<&[bool]>) -> Vec<i16> {
        let models = labels.map(|labels| (self.estimate_shading(labels), compute_colour_log_odds(features, labels)));
        let compute_term = |(index, pixel): (usize, &PixelFeatures)| {
            let mut residual = pixel.residual;
            let mut colour_term = 0.0;
            if let Some((shading_gains, colour_log_odds)) = &models {
                residual = residual.min(self.compute_residual(index, shading_gains[index]) / pixel.noise_variance);
                colour_term = colour_log_odds[pixel.bin_index];
            }
            let log_odds = (RESIDUAL_WEIGHT * (residual - 1.0)).min(4.0)
                + COLOUR_WEIGHT * colour_term
                + SHARPNESS_WEIGHT * pixel.flux;
            (ENERGY_SCALE * log_odds) as i16
        };
        features.iter().enumerate().map(compute_term).collect()
    }

    /// Each pixel's shading gain: the least-squares fit to the pixels in its block that `labels` marks as background.
    fn estimate_shading(&self, labels: &[bool]) -> Vec<f32> {
        const BLOCK_SIZE: usize = 6;
        let block_column_count = self.width.div_ceil(BLOCK_SIZE);
        let row_count = labels.len() / self.width;
        let iter_block_indices = || {
            (0..row_count)
                .flat_map(|y| (0..self.width).map(move |x| y / BLOCK_SIZE * block_column_count + x / BLOCK_SIZE))
        };
        let mut sums = vec![(1.0, 1.0); row_count.div_ceil(BLOCK_SIZE) * block_column_count];
        for (index, block_index) in iter_block_indices().enumerate().filter(|&(index, _)| !labels[index]) {
            let (numerator, denominator) = &mut sums[block_index];
            *numerator += compute_dot_product(self.pixels[index], self.background[index]);
            *denominator += compute_dot_product(self.background[index], self.background[index]);
        }
        iter_block_indices()
            .map(|block_index| {
                let (numerator, denominator) = sums[block_index];
                numerator / denominator
            })
            .collect()
    }

    fn compute_bin_index(&self, index: usize) -> usize {
        let [red, green, blue] = self.pixels[index];
        let luma = 0.25 * red + 0.5 * green + 0.25 * blue;
        let quantise_chroma = |level: f32| ((level - luma) / 20.0 + 2.5).clamp(0.0, 4.0) as usize;
        let band_index = index * HEIGHT_BAND_COUNT / self.pixels.len();
        band_index * COLOUR_BIN_COUNT + luma as usize / 16 * 25 + quantise_chroma(red) * 5 + quantise_chroma(blue)
    }
}

/// For each histogram bin, the log odds that its colour is foreground.
fn compute_colour_log_odds(features: &[PixelFeatures], labels: &[bool]) -> Vec<f32> {
    // Each bin holds its background count, then its foreground count.
    let mut histogram = vec![[0.0_f32; 2]; HEIGHT_BAND_COUNT * COLOUR_BIN_COUNT];
    for (pixel, &is_foreground) in features.iter().zip(labels) {
        histogram[pixel.bin_index][usize::from(is_foreground)] += 1.0;
    }
    let log_odds = histogram.chunks(COLOUR_BIN_COUNT).flat_map(|band| {
        let background_total = band.iter().map(|[count, _]| count).sum::<f32>() + 1.0;
        let foreground_total = band.iter().map(|[_, count]| count).sum::<f32>() + 1.0;
        band.iter().map(move |[background_count, foreground_count]| {
            ((foreground_count / foreground_total + 0.01) / (background_count / background_total + 0.01)).ln()
        })
    });
    log_odds.map(|value| value.clamp(-2.0, 2.0)).collect()
}

/// The least-squares gain from `background` to `pixel`.
fn fit_shading_gain(pixel: [f32; 3], background: [f32; 3]) -> f32 {
    compute_dot_product(pixel, background) / (compute_dot_product(background, background) + 1.0)
}

/// The divisor of a difference on a background of `brightness`. It grows less than proportionally, because cameras
/// compress highlights.
fn compute_difference_scale(brightness: f32) -> f32 {
    0.6 * brightness + 60.0
}

/// The mean square over the channels.
fn compute_mean_square(colour: [f32; 3]) -> f32 {
    compute_dot_product(colour, colour) / 3.0
}
