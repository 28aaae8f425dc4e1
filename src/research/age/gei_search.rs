//! Exact nearest-neighbour search among GEIs. Their block means give lower bounds on the distances, which eliminate
//! most candidates without a full-resolution comparison.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::packed_geis::PackedGeis;
use crate::age::gpr::select_nearest_indices;
use crate::gait::Gei;
use crate::gait::vectors::sum_squared_differences;
use crate::math::stats;

/// To bound the last neighbour's distance, this many times the number of neighbours are compared at the fine level.
const SHORTLIST_FACTOR: usize = 2;
/// Rounding two means changes their difference by at most this many levels.
const ROUNDING_TOLERANCE: u8 = 1;
const RETAINED_BLOCK_PERCENT: usize = 40;
/// The maximum number of GEIs on which the blocks' variation is measured.
const VARIATION_SAMPLE_COUNT: usize = 256;
/// A multiple of this many means leaves no remainder for a scalar loop.
const SIMD_BYTE_COUNT: usize = 32;

pub struct GeiSearchIndex {
    pub packed_geis: PackedGeis,
    gei_count: usize,
    /// A silhouette's edges are mostly vertical, so tall blocks give tighter bounds than square ones of the same area.
    coarse_means: BlockMeans<8, 2>,
    fine_means: BlockMeans<4, 1>,
}

impl GeiSearchIndex {
    pub fn new(geis: &[&Gei]) -> Self {
        Self {
            coarse_means: BlockMeans::new(geis),
            fine_means: BlockMeans::new(geis),
            packed_geis: PackedGeis::new(geis),
            gei_count: geis.len(),
        }
    }

    /// Returns the indices of the `k` GEIs nearest to `query`, unordered. The lower index wins a tie.
    pub fn find_nearest_indices(&self, query: &Gei, k: usize) -> Vec<usize> {
        let coarse_query = self.coarse_means.compute_retained_means(query);
        let fine_query = self.fine_means.compute_retained_means(query);
        let compute_fine_bound = |index: usize| (self.fine_means.compute_lower_bound(index, &fine_query), index);
        let packed_query = self.packed_geis.pack_query(query);
        let compute_distance = |index: usize| (self.packed_geis.compute_distance(index, &packed_query), index);
        let coarse_bounds: Vec<u32> = (0..self.gei_count)
            .into_par_iter()
            .map(|index| self.coarse_means.compute_lower_bound(index, &coarse_query))
            .collect();

        // The largest distance of any `k` GEIs is an upper bound on that of the last neighbour.
        let shortlist = select_nearest_indices(coarse_bounds.iter().copied().zip(0..), SHORTLIST_FACTOR * k);
        let fine_bounds: Vec<(u32, usize)> = shortlist.into_par_iter().map(compute_fine_bound).collect();
        let initial_indices = select_nearest_indices(fine_bounds.into_iter(), k);
        let mut candidates: Vec<(u32, usize)> = initial_indices.into_par_iter().map(compute_distance).collect();
        let upper_bound = candidates.iter().max().map_or(0, |&(distance, _)| distance);

        let mut is_candidate = vec![false; self.gei_count];
        for &(_, index) in &candidates {
            is_candidate[index] = true;
        }
        let remaining_indices = (0..self.gei_count).into_par_iter().filter(|&index| {
            coarse_bounds[index] <= upper_bound && !is_candidate[index] && compute_fine_bound(index).0 <= upper_bound
        });
        candidates.par_extend(remaining_indices.map(compute_distance));
        select_nearest_indices(candidates.into_iter(), k)
    }
}

/// The rounded mean levels of GEIs in blocks of `HEIGHT` by `WIDTH` pixels.
struct BlockMeans<const HEIGHT: usize, const WIDTH: usize> {
    /// The blocks that vary most. The others would cost memory bandwidth and barely tighten a bound.
    block_indices: Vec<usize>,
    /// [`Self::RETAINED_BLOCK_COUNT`] means for one GEI after another.
    means: Vec<u8>,
}

impl<const HEIGHT: usize, const WIDTH: usize> BlockMeans<HEIGHT, WIDTH> {
    const BLOCK_AREA: usize = HEIGHT * WIDTH;
    const BLOCK_COUNT: usize = Gei::PIXEL_COUNT / Self::BLOCK_AREA;
    const RETAINED_BLOCK_COUNT: usize =
        (Self::BLOCK_COUNT * RETAINED_BLOCK_PERCENT / 100).next_multiple_of(SIMD_BYTE_COUNT);

    fn new(geis: &[&Gei]) -> Self {
        let sampled_means: Vec<Vec<u8>> = stats::sample_indices_evenly(geis.len(), VARIATION_SAMPLE_COUNT)
            .map(|index| Self::compute_all_means(geis[index]))
            .collect();
        let mut block_indices = Vec::from_iter(0..Self::BLOCK_COUNT);
        block_indices.sort_by_cached_key(|&block_index| {
            let square_difference = |[a, b]: &[Vec<u8>; 2]| u32::from(a[block_index].abs_diff(b[block_index])).pow(2);
            Reverse(sampled_means.array_windows().map(square_difference).sum::<u32>())
        });
        block_indices.truncate(Self::RETAINED_BLOCK_COUNT);
        let mut block_means = Self {
            block_indices,
            means: Vec::new(),
        };
        let mut means = vec![0; geis.len() * Self::RETAINED_BLOCK_COUNT];
        means
            .par_chunks_mut(Self::RETAINED_BLOCK_COUNT)
            .zip(geis)
            .for_each(|(gei_means, gei)| gei_means.copy_from_slice(&block_means.compute_retained_means(gei)));
        block_means.means = means;
        block_means
    }

    fn compute_all_means(gei: &Gei) -> Vec<u8> {
        let area = Self::BLOCK_AREA as u16;
        let mut means = Vec::with_capacity(Self::BLOCK_COUNT);
        for band in gei.as_pixels().as_chunks::<{ Gei::WIDTH }>().0.chunks(HEIGHT) {
            let mut column_sums = [0_u16; Gei::WIDTH];
            for row in band {
                for (sum, &level) in column_sums.iter_mut().zip(row) {
                    *sum += u16::from(level);
                }
            }
            let (blocks, _) = column_sums.as_chunks::<WIDTH>();
            means.extend(
                blocks
                    .iter()
                    .map(|sums| ((sums.iter().sum::<u16>() + area / 2) / area) as u8),
            );
        }
        means
    }

    fn compute_retained_means(&self, gei: &Gei) -> Vec<u8> {
        let means = Self::compute_all_means(gei);
        self.block_indices.iter().map(|&index| means[index]).collect()
    }

    /// A lower bound on the sum of squared level differences between the GEI at `index` and a query.
    fn compute_lower_bound(&self, index: usize, query_means: &[u8]) -> u32 {
        let means = &self.means[index * Self::RETAINED_BLOCK_COUNT..][..Self::RETAINED_BLOCK_COUNT];
        sum_squared_differences(means, query_means, ROUNDING_TOLERANCE) * Self::BLOCK_AREA as u32
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::research::create_rng;

    #[test]
    fn search_matches_exhaustive_comparison() {
        let mut rng = create_rng(1);
        // Noise of unequal amplitude is invisible to the bounds, so they misorder the candidates.
        let generate_gei = |_| {
            let (base_level, amplitude) = (rng.random_range(100..120), rng.random_range(0..30));
            Gei::from_fn(|_| base_level + rng.random_range(0..=amplitude))
        };
        let geis: Vec<Gei> = (0..120).map(generate_gei).collect();
        let (queries, references) = geis.split_at(10);
        let references: Vec<&Gei> = references.iter().chain(&references[..20]).collect();
        let search_index = GeiSearchIndex::new(&references);
        for query in queries {
            let mut ranking = Vec::from_iter(0..references.len());
            ranking.sort_by_key(|&index| sum_squared_differences(references[index].as_pixels(), query.as_pixels(), 0));
            for k in [1, 7, 40, ranking.len()] {
                let mut expected = ranking[..k].to_vec();
                expected.sort_unstable();
                let mut actual = search_index.find_nearest_indices(query, k);
                actual.sort_unstable();
                assert_eq!(actual, expected, "k = {k}");
            }
        }
    }
}
