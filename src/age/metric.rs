//! Learns the distance that the active-set GPR uses, from the gradients of a pilot GPR over a sample of the donors.
//!
//! Directions in which age changes are stretched, and the others shrink or are dropped. This is one step of the average
//! gradient outer product method of recursive feature machines, with gradients of unit length.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::{Col, Mat, MatRef};

use super::gpr::compute_kernel_value;
use crate::math::linalg::{EigenDecomposition, centre_columns, compute_gram, compute_squared_distances, with_simd};

const PILOT_LENGTH_SCALE: f32 = 2.0;
/// The candidates for the variance of the label noise, relative to the variance of the process, in ascending order.
const NOISE_VARIANCES: [f32; 6] = [0.03, 0.06, 0.12, 0.25, 0.5, 1.0];
/// With fewer samples, noise would decide the selection, so [`DEFAULT_NOISE_VARIANCE`] is used.
const MIN_TUNING_SAMPLE_COUNT: usize = 400;
const DEFAULT_NOISE_VARIANCE: f32 = 0.03;
/// Each direction is scaled by this power of its mean squared gradient.
const STRETCH_EXPONENT: f32 = 0.25;
/// The weight of an isotropic gradient, in samples. It keeps the distance near the Euclidean one while samples are few.
const ISOTROPIC_PSEUDO_COUNT: f32 = 60.0;
const KERNEL_BLOCK_SIZE: usize = 256;
/// Prevents a division by zero.
const MIN_DIVISOR: f32 = 1e-12;

pub struct PilotData {
    /// One column per sample.
    pub features: Mat<f32>,
    pub targets: Col<f32>,
    /// The factor for each sample's noise variance.
    pub noise_multipliers: Vec<f32>,
}

impl PilotData {
    /// Returns the noise variance with the greatest marginal likelihood, given the best variance of the process.
    pub fn select_noise_variance(&self) -> f32 {
        let sample_count = self.targets.nrows();
        if sample_count < MIN_TUNING_SAMPLE_COUNT {
            return DEFAULT_NOISE_VARIANCE;
        }
        let kernel = self.compute_kernel_matrix(self.features.as_ref());
        let compute_cost = |noise_variance: f32| {
            let cholesky_factor = self.factorise_kernel(kernel.clone(), noise_variance)?;
            let squared_norm: f32 = self.targets.transpose() * self.solve_for_targets(&cholesky_factor);
            let half_log_determinant: f32 = cholesky_factor
                .diagonal()
                .column_vector()
                .iter()
                .map(|entry| entry.ln())
                .sum();
            Some(half_log_determinant + 0.5 * sample_count as f32 * squared_norm.max(MIN_DIVISOR).ln())
        };
        NOISE_VARIANCES
            .into_iter()
            .filter_map(|noise_variance| Some((noise_variance, compute_cost(noise_variance)?)))
            .min_by(|(_, a), (_, b)| a.total_cmp(b))
            .map_or(DEFAULT_NOISE_VARIANCE, |(noise_variance, _)| noise_variance)
    }

    /// Returns a matrix of `dimension` rows that maps features to coordinates with the same total variance.
    pub fn fit_projection(&self, noise_variance: f32, dimension: usize) -> Mat<f32> {
        let feature_count = self.features.nrows();
        let gradients = self
            .compute_unit_gradients(noise_variance)
            .unwrap_or_else(|| Mat::zeros(feature_count, 0));
        let mut outer_product = compute_gram(gradients.transpose());
        for index in 0..feature_count {
            outer_product[(index, index)] += ISOTROPIC_PSEUDO_COUNT / feature_count as f32;
        }
        let EigenDecomposition { values, vectors } = EigenDecomposition::from_symmetric(outer_product.as_ref());
        let projection = Mat::from_fn(dimension, feature_count, |row, column| {
            values.get(row).map_or(0.0, |value| {
                value.max(0.0).powf(STRETCH_EXPONENT) * vectors[(column, row)]
            })
        });

        let mut centred_features = self.features.clone();
        centre_columns(&mut centred_features);
        let projected_norm = (&projection * &centred_features).norm_l2();
        let scale = if projected_norm > MIN_DIVISOR {
            centred_features.norm_l2() / projected_norm
        } else {
            values.first().map_or(1.0, |value| value.powf(-STRETCH_EXPONENT))
        };
        projection * faer::Scale(scale)
    }

    /// Returns the direction of the pilot GPR's gradient at each sample, or `None` if there is no such GPR.
    fn compute_unit_gradients(&self, noise_variance: f32) -> Option<Mat<f32>> {
        if self.targets.nrows() == 0 {
            return None;
        }
        let features = self.features.as_ref();
        let cholesky_factor = self.factorise_kernel(self.compute_kernel_matrix(features), noise_variance)?;
        let weights = self.solve_for_targets(&cholesky_factor);
        // The kernel matrix is the largest allocation of a fit, so it is computed again, in blocks, rather than copied.
        drop(cholesky_factor);
        let weighted_features = features * weights.as_diagonal();
        let mut gradients = Mat::zeros(features.nrows(), features.ncols());
        for start in (0..features.ncols()).step_by(KERNEL_BLOCK_SIZE) {
            let block = features.subcols(start, KERNEL_BLOCK_SIZE.min(features.ncols() - start));
            let kernel = self.compute_kernel_matrix(block);
            let predictions = kernel.transpose() * &weights;
            (gradients.subcols_mut(start, block.ncols()))
                .copy_from(&weighted_features * &kernel - block * predictions.as_diagonal());
        }
        for mut gradient in gradients.col_iter_mut() {
            let norm = gradient.norm_l2().max(MIN_DIVISOR);
            gradient /= f64::from(norm);
        }
        Some(gradients)
    }

    /// Has a row for each sample, and a column for each of `column_features`.
    fn compute_kernel_matrix(&self, column_features: MatRef<f32>) -> Mat<f32> {
        let gamma = -0.5 / PILOT_LENGTH_SCALE.powi(2);
        let mut kernel = compute_squared_distances(self.features.as_ref(), column_features);
        for column in 0..kernel.ncols() {
            let entries = kernel.col_as_slice_mut(column);
            with_simd(
                #[inline(always)]
                || {
                    for entry in entries {
                        *entry = compute_kernel_value(gamma * *entry);
                    }
                },
            );
        }
        kernel
    }

    /// Returns the Cholesky factor of `kernel` plus the noise, in the lower triangle.
    fn factorise_kernel(&self, mut kernel: Mat<f32>, noise_variance: f32) -> Option<Mat<f32>> {
        for (index, multiplier) in self.noise_multipliers.iter().enumerate() {
            kernel[(index, index)] += noise_variance * multiplier;
        }
        let parallelism = faer::get_global_parallelism();
        let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<f32>(
            kernel.nrows(),
            parallelism,
            Default::default(),
        ));
        let stack = MemStack::new(&mut scratch);
        cholesky_in_place(
            kernel.as_mut(),
            Default::default(),
            parallelism,
            stack,
            Default::default(),
        )
        .ok()?;
        Some(kernel)
    }

    fn solve_for_targets(&self, cholesky_factor: &Mat<f32>) -> Col<f32> {
        let mut solution = self.targets.clone();
        cholesky_factor.solve_lower_triangular_in_place(&mut solution);
        cholesky_factor
            .transpose()
            .solve_upper_triangular_in_place(&mut solution);
        solution
    }
}
