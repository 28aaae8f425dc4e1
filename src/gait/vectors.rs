//! GEIs as vectors of pixels scaled to the range 0 to 1, and the squared Euclidean distances between them.

use std::ops::Range;

use faer::Mat;
use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_tensor::NdTensorView;

use super::Gei;
use crate::math::{linalg, stats};

/// The number of reference GEIs that are packed for one matrix product.
const TILE_SIZE: usize = 512;
/// With fewer queries, packing costs more than the matrix product saves.
const MIN_GEMM_QUERY_COUNT: usize = 12;
/// The fewest distances that one parallel task computes without a matrix product.
const MIN_TASK_DISTANCE_COUNT: usize = 64;
/// The maximum number of GEIs that are averaged for an origin.
const ORIGIN_SAMPLE_COUNT: usize = 16;
/// Divides a sum of squared 8-bit levels to give that of pixels from 0 to 1.
pub const SQUARED_LEVEL_SCALE: f32 = 255.0 * 255.0;

type IntegerGemm = GemmExecutor<u8, i8, i32>;

/// The pixels in which any GEI of a set differs from an origin. The other pixels, such as most of the background,
/// contribute nothing to a distance.
pub struct VaryingPixels {
    origin: Gei,
    index_ranges: Vec<Range<usize>>,
}

impl VaryingPixels {
    /// Uses an origin near the mean of `geis`, so that products of offsets keep their precision.
    pub fn from_geis(geis: &[&Gei]) -> Self {
        let sampled_geis = stats::sample_indices_evenly(geis.len(), ORIGIN_SAMPLE_COUNT).map(|index| geis[index]);
        let origin = Gei::compute_mean(sampled_geis);
        let mut differing_bits = vec![0; Gei::PIXEL_COUNT];
        for gei in geis {
            let level_pairs = gei.as_pixels().iter().zip(origin.as_pixels());
            for (bits, (level, origin_level)) in differing_bits.iter_mut().zip(level_pairs) {
                *bits |= level ^ origin_level;
            }
        }
        let mut index_ranges = Vec::new();
        let mut start_index = 0;
        for run in differing_bits.chunk_by(|a, b| (*a == 0) == (*b == 0)) {
            if run[0] != 0 {
                index_ranges.push(start_index..start_index + run.len());
            }
            start_index += run.len();
        }
        Self { origin, index_ranges }
    }

    fn count_pixels(&self) -> usize {
        self.index_ranges.iter().map(ExactSizeIterator::len).sum()
    }

    /// Concatenates the varying pixels of `geis`.
    fn pack_pixels<T>(&self, geis: &[&Gei], convert_level: impl Fn(u8) -> T) -> Vec<T> {
        let mut packed = Vec::with_capacity(self.count_pixels() * geis.len());
        for gei in geis {
            for range in &self.index_ranges {
                packed.extend(gei.as_pixels()[range.clone()].iter().map(|&level| convert_level(level)));
            }
        }
        packed
    }

    /// Returns a column for each GEI: its varying pixels minus those of the origin.
    pub fn compute_offsets(&self, geis: &[&Gei]) -> Mat<f32> {
        let mut offsets = Mat::<f32>::zeros(self.count_pixels(), geis.len());
        for (gei_index, gei) in geis.iter().enumerate() {
            let column = offsets.col_as_slice_mut(gei_index);
            let mut start_row = 0;
            for range in &self.index_ranges {
                let level_pairs = gei.as_pixels()[range.clone()]
                    .iter()
                    .zip(&self.origin.as_pixels()[range.clone()]);
                for (offset, (&level, &origin_level)) in column[start_row..].iter_mut().zip(level_pairs) {
                    *offset = f32::from(i16::from(level) - i16::from(origin_level)) * (1.0 / 255.0);
                }
                start_row += range.len();
            }
        }
        offsets
    }
}

/// Sums the squared differences of 8-bit levels. Each absolute difference is first reduced by `rounding_tolerance`.
pub fn sum_squared_differences(a: &[u8], b: &[u8], rounding_tolerance: u8) -> u32 {
    linalg::with_simd(
        #[inline(always)]
        || {
            let mut sum = 0_i32;
            for (a, b) in a.iter().zip(b) {
                let difference = i32::from(a.abs_diff(*b).saturating_sub(rounding_tolerance));
                sum += difference * difference;
            }
            sum as u32
        },
    )
}

pub fn compute_squared_distance(a: &Gei, b: &Gei) -> f32 {
    sum_squared_differences(a.as_pixels(), b.as_pixels(), 0) as f32 / SQUARED_LEVEL_SCALE
}

/// Returns a row for each reference and a column for each query. `queries` should hold at most about a thousand GEIs.
pub fn compute_squared_distances(references: &[&Gei], queries: &[&Gei]) -> Mat<f32> {
    let mut distances = Mat::zeros(references.len(), queries.len());
    if queries.len() < MIN_GEMM_QUERY_COUNT {
        for (query_index, query) in queries.iter().enumerate() {
            distances
                .col_as_slice_mut(query_index)
                .par_iter_mut()
                .zip(references)
                .with_min_len(MIN_TASK_DISTANCE_COUNT)
                .for_each(|(distance, reference)| *distance = compute_squared_distance(reference, query));
        }
    } else {
        compute_distances_by_gemm(references, queries, QueryEncoding::select_for_cpu(), &mut distances);
    }
    distances
}

/// How the levels of the queries are passed to the integer matrix product.
#[derive(Clone, Copy)]
enum QueryEncoding {
    Whole,
    /// As two matrices that sum to the levels, for processors whose 16-bit intermediate sums could saturate.
    Halved,
}

impl QueryEncoding {
    fn select_for_cpu() -> Self {
        if IntegerGemm::new().may_saturate() {
            Self::Halved
        } else {
            Self::Whole
        }
    }

    /// Returns matrices that sum to `levels`.
    fn split_levels(self, levels: Vec<u8>) -> Vec<Vec<u8>> {
        match self {
            Self::Whole => vec![levels],
            Self::Halved => vec![
                levels.iter().map(|level| level / 2).collect(),
                levels.iter().map(|level| level - level / 2).collect(),
            ],
        }
    }
}

/// Uses exact integer arithmetic, which most processors multiply four times as fast as floating point.
///
/// For a query level a, a reference level b and the signed c = b − 128, (a − b)² = (a² − 256a) + (c + 128)² − 2ac.
fn compute_distances_by_gemm(references: &[&Gei], queries: &[&Gei], encoding: QueryEncoding, distances: &mut Mat<f32>) {
    let varying_pixels = VaryingPixels::from_geis(&[references, queries].concat());
    let pixel_count = varying_pixels.count_pixels();
    if pixel_count == 0 {
        return;
    }
    let sum_query_terms = |levels: &[u8]| levels.iter().map(|&a| i32::from(a) * (i32::from(a) - 256)).sum::<i32>();
    let sum_reference_terms = |levels: &[i8]| levels.iter().map(|&c| (i32::from(c) + 128).pow(2)).sum::<i32>();

    let query_levels = varying_pixels.pack_pixels(queries, |level| level);
    let query_terms: Vec<i32> = query_levels.chunks(pixel_count).map(sum_query_terms).collect();
    let query_matrices = encoding.split_levels(query_levels);
    distances
        .par_row_chunks_mut(TILE_SIZE)
        .zip(references.par_chunks(TILE_SIZE))
        .for_each(|(mut tile_distances, tile)| {
            let signed_levels = varying_pixels.pack_pixels(tile, |level| (level ^ 128).cast_signed());
            let reference_terms: Vec<i32> = signed_levels.chunks(pixel_count).map(sum_reference_terms).collect();
            let products = compute_dot_products(&query_matrices, &signed_levels, pixel_count);
            let columns = tile_distances.as_mut().col_iter_mut();
            for ((column, query_products), query_term) in columns.zip(products.chunks(tile.len())).zip(&query_terms) {
                for (distance, (product, reference_term)) in
                    column.iter_mut().zip(query_products.iter().zip(&reference_terms))
                {
                    *distance = (query_term + reference_term - 2 * product) as f32 / SQUARED_LEVEL_SCALE;
                }
            }
        });
}

/// Multiplies the sum of `query_matrices` by the transpose of `reference_matrix`. All matrices are row-major, and each
/// input has `pixel_count` columns.
fn compute_dot_products(query_matrices: &[Vec<u8>], reference_matrix: &[i8], pixel_count: usize) -> Vec<i32> {
    let query_count = query_matrices[0].len() / pixel_count;
    let reference_count = reference_matrix.len() / pixel_count;
    let mut products = vec![0; query_count * reference_count];
    let executor = IntegerGemm::new();
    // `beta` is 0 for the first product, which overwrites `products`, and 1 for the second, which accumulates.
    for (beta, query_matrix) in (0..).zip(query_matrices) {
        let queries = NdTensorView::from_data([query_count, pixel_count], &query_matrix[..]);
        let references = NdTensorView::from_data([reference_count, pixel_count], reference_matrix);
        let options = GemmOptions {
            beta,
            ..GemmOptions::default()
        };
        executor
            .gemm(
                &mut products,
                GemmInputA::Unpacked(queries),
                GemmInputB::Unpacked(references.transposed()),
                options,
            )
            .expect("both matrices have pixel_count columns");
    }
    products
}

/// The squared distance between every pair of N GEIs. It takes 2 N² bytes.
pub struct PairwiseDistances<'a> {
    pub geis: Vec<&'a Gei>,
    /// The upper triangle of the distance matrix, in blocks of [`Self::PANEL_WIDTH`] columns.
    panels: Vec<Mat<f32>>,
}

impl<'a> PairwiseDistances<'a> {
    /// The distances of this many GEIs take 5 GB.
    pub const MAX_GEI_COUNT: usize = 50_000;
    const PANEL_WIDTH: usize = 1024;

    pub fn new(geis: Vec<&'a Gei>) -> Self {
        Self::with_progress(geis, |_| {})
    }

    /// Calls `report_progress` after each panel with the number of matrix entries that it adds. These sum to N².
    pub fn with_progress(geis: Vec<&'a Gei>, report_progress: impl Fn(usize)) -> Self {
        let compute_panel = |(panel_index, panel_geis): (usize, &[&Gei])| {
            let start_index = panel_index * Self::PANEL_WIDTH;
            let end_index = start_index + panel_geis.len();
            let panel = compute_squared_distances(&geis[..end_index], panel_geis);
            report_progress(end_index.pow(2) - start_index.pow(2));
            panel
        };
        Self {
            panels: geis.chunks(Self::PANEL_WIDTH).enumerate().map(compute_panel).collect(),
            geis,
        }
    }

    #[inline]
    pub fn get_squared_distance(&self, first_index: usize, second_index: usize) -> f32 {
        let row = first_index.min(second_index);
        let column = first_index.max(second_index);
        self.panels[column / Self::PANEL_WIDTH][(row, column % Self::PANEL_WIDTH)]
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn gemm_distances_equal_direct_distances() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let generate_gei = |_| Gei::from_fn(|index| if index % 97 < 3 { rng.random() } else { index as u8 });
        let geis: Vec<Gei> = (0..1100).map(generate_gei).collect();
        let pairwise_distances = PairwiseDistances::new(geis.iter().collect());
        for (first_index, second_index) in [(0, 0), (3, 700), (1099, 5), (1030, 1090)] {
            assert_eq!(
                pairwise_distances.get_squared_distance(first_index, second_index),
                compute_squared_distance(&geis[first_index], &geis[second_index])
            );
        }

        let extreme_geis = [&Gei::from_fn(|_| 0), &Gei::from_fn(|_| 255), &geis[0]];
        let expected = Mat::from_fn(3, 3, |row, column| {
            compute_squared_distance(extreme_geis[row], extreme_geis[column])
        });
        for encoding in [QueryEncoding::Halved, QueryEncoding::select_for_cpu()] {
            let mut distances = Mat::zeros(3, 3);
            compute_distances_by_gemm(&extreme_geis, &extreme_geis, encoding, &mut distances);
            assert_eq!(distances, expected);
        }
    }
}
