//! Exhaustive nearest-neighbour search over feature vectors that are quantised to 16 bits.

use faer::Mat;

use super::gpr::select_nearest_indices;
use crate::math::linalg::compute_gram;

/// The number of quantisation steps per unit of a feature.
const QUANTISATION_SCALE: f32 = 512.0;
/// The bound on the magnitude of a quantised feature. It keeps a squared distance over 64 features from overflowing.
const MAX_QUANTISED_VALUE: f32 = 2800.0;

/// Quantised feature vectors, one row per sample.
pub struct NeighbourIndex {
    /// Row-major.
    values: Vec<i16>,
    feature_count: usize,
}

pub struct Neighbourhood {
    pub row_indices: Vec<usize>,
    /// The lower triangle of the Gram matrix of the rows' offsets from the query.
    pub gram: Mat<f32>,
}

impl NeighbourIndex {
    pub fn new(feature_count: usize) -> Self {
        Self {
            values: Vec::new(),
            feature_count,
        }
    }

    pub fn push_row(&mut self, row: &[i16]) {
        self.values.extend_from_slice(row);
    }

    /// Moves the last row to `row_index`, like [`Vec::swap_remove`].
    pub fn swap_remove_row(&mut self, row_index: usize) {
        let last_row_start = self.values.len() - self.feature_count;
        self.values
            .copy_within(last_row_start.., row_index * self.feature_count);
        self.values.truncate(last_row_start);
    }

    fn get_row(&self, row_index: usize) -> &[i16] {
        &self.values[row_index * self.feature_count..][..self.feature_count]
    }

    /// Finds the `k` rows nearest to `query`.
    pub fn find_nearest(&self, query: &[i16], k: usize) -> Neighbourhood {
        let squared_distances = pulp::Arch::new().dispatch(SquaredDistanceOperation {
            rows: &self.values,
            query,
        });
        let row_indices = select_nearest_indices(squared_distances.into_iter().zip(0..), k);
        let mut offsets = Mat::zeros(query.len(), row_indices.len());
        for (column, &row_index) in row_indices.iter().enumerate() {
            let value_pairs = self.get_row(row_index).iter().zip(query);
            for (offset, (&value, &query_value)) in offsets.col_as_slice_mut(column).iter_mut().zip(value_pairs) {
                *offset = f32::from(value - query_value) / QUANTISATION_SCALE;
            }
        }
        Neighbourhood {
            row_indices,
            gram: compute_gram(offsets.as_ref()),
        }
    }
}

pub fn quantise_feature(value: f32) -> i16 {
    let steps = (value * QUANTISATION_SCALE).clamp(-MAX_QUANTISED_VALUE, MAX_QUANTISED_VALUE);
    // Avoid `f32::round`, which calls into the C library on most x86 builds.
    (steps + 0.5_f32.copysign(steps)) as i16
}

struct SquaredDistanceOperation<'a> {
    rows: &'a [i16],
    query: &'a [i16],
}

impl pulp::WithSimd for SquaredDistanceOperation<'_> {
    type Output = Vec<u32>;

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> Vec<u32> {
        let mut distances = vec![0; self.rows.len() / self.query.len()];
        for (distance, row) in distances.iter_mut().zip(self.rows.chunks_exact(self.query.len())) {
            let mut sum = 0_i32;
            for (&a, &b) in row.iter().zip(self.query) {
                sum = sum.wrapping_add(i32::from(a.wrapping_sub(b)) * i32::from(a.wrapping_sub(b)));
            }
            *distance = sum as u32;
        }
        distances
    }
}
