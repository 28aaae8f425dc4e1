//! The published regressor, exactly: an active-set GPR on the GEI's pixels, centred on the neighbours' mean age.

use std::sync::Arc;

use faer::Mat;
use rayon::prelude::*;

use super::gei_search::GeiSearchIndex;
use super::offset_gram::compute_offset_gram;
use super::regressor::{AgePrediction, AgeRegressor};
use super::training_set::AgeTrainingSet;
use crate::age::gpr::ActiveSet;
use crate::gait::Gei;
use crate::gait::vectors::{PairwiseDistances, SQUARED_LEVEL_SCALE};

const NOISE_VARIANCE: f32 = 0.25;

pub fn train_regressor<'a>(training_set: &AgeTrainingSet<'a>) -> AgeRegressor<'a> {
    let gpr = PixelGpr::new(training_set);
    Box::new(move |queries| {
        // One chunk per thread. A rayon thread that blocks inside a query steals other tasks, so with one task per
        // query it would hold the matrices of hundreds of queries.
        let chunk_size = queries.len().div_ceil(rayon::current_num_threads()).max(1);
        Ok(queries
            .par_chunks(chunk_size)
            .flat_map_iter(|chunk| {
                chunk
                    .iter()
                    .map(|query| gpr.estimate_age(query.gei).map(AgePrediction::from_point_estimate))
            })
            .collect())
    })
}

struct PixelGpr<'a> {
    search_index: GeiSearchIndex,
    pairwise_distances: Option<Arc<PairwiseDistances<'a>>>,
    ages: Vec<f32>,
    active_set_size: usize,
    /// For pixel values from 0 to 1.
    kernel_width: f32,
}

impl<'a> PixelGpr<'a> {
    fn new(training_set: &AgeTrainingSet<'a>) -> Self {
        let sample_count = training_set.geis.len();
        let active_set_size = training_set.options.active_set_size.min(sample_count);
        // Computing all pairwise distances once can cost less than computing those within each query's active set.
        let is_precomputation_cheaper =
            training_set.query_count * active_set_size * active_set_size > 2 * sample_count * sample_count;
        let uses_pairwise_distances = training_set.has_pairwise_distances()
            || (is_precomputation_cheaper && sample_count <= PairwiseDistances::MAX_GEI_COUNT);
        // Each query allocates several matrices.
        crate::io::heap::recycle_large_blocks();
        Self {
            search_index: GeiSearchIndex::new(&training_set.geis),
            pairwise_distances: uses_pairwise_distances.then(|| training_set.get_pairwise_distances().clone()),
            ages: training_set.ages.clone(),
            active_set_size,
            kernel_width: training_set.options.kernel_width,
        }
    }

    /// Returns `None` if the kernel matrix cannot be factorised.
    fn estimate_age(&self, query: &Gei) -> Option<f64> {
        let mut neighbour_indices = self.search_index.find_nearest_indices(query, self.active_set_size);
        neighbour_indices.sort_unstable_by(|a, b| b.cmp(a));
        let gram_matrix = self.compute_gram_matrix(query, &neighbour_indices);
        let active_set = ActiveSet::new(gram_matrix, self.kernel_width, |_| NOISE_VARIANCE)?;
        let age_sum: f32 = neighbour_indices.iter().map(|&index| self.ages[index]).sum();
        let mean_age = age_sum / neighbour_indices.len() as f32;
        let posterior = active_set.predict(|row| self.ages[neighbour_indices[row]] - mean_age);
        Some(f64::from(mean_age) + posterior.mean)
    }

    /// Returns the lower triangle of the Gram matrix of the neighbours' offsets from `query`.
    fn compute_gram_matrix(&self, query: &Gei, neighbour_indices: &[usize]) -> Mat<f32> {
        let packed_geis = &self.search_index.packed_geis;
        let query = packed_geis.pack_query(query);
        let Some(pairwise_distances) = &self.pairwise_distances else {
            return compute_offset_gram(packed_geis, neighbour_indices, &query);
        };
        let squared_norms: Vec<f32> = neighbour_indices
            .iter()
            .map(|&index| packed_geis.compute_distance(index, &query) as f32 / SQUARED_LEVEL_SCALE)
            .collect();
        Mat::from_fn(squared_norms.len(), squared_norms.len(), |row, column| {
            if row < column {
                return 0.0;
            }
            let squared_distance =
                pairwise_distances.get_squared_distance(neighbour_indices[row], neighbour_indices[column]);
            0.5 * (squared_norms[row] + squared_norms[column] - squared_distance)
        })
    }
}
