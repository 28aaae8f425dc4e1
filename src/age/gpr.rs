//! Gaussian process regression (GPR) on an active set: the K training samples nearest to the query.

use faer::linalg::solvers::Llt;
use faer::{Col, Mat, Side};

use crate::math::linalg::with_simd;

/// The lower bound on the kernel's exponent. Much smaller covariances would lead to subnormal floats, which slow every
/// later product.
const MIN_KERNEL_EXPONENT: f32 = -20.0;

/// Returns exp(`exponent`) to within 4e-7, for an `exponent` that is not far above zero.
///
/// Unlike `f32::exp` it vectorises. It also avoids the C library's SSE code, which some processors run over ten times
/// slower after an AVX matrix product.
#[inline(always)]
pub(super) fn compute_kernel_value(exponent: f32) -> f32 {
    /// Adding it rounds to an integer, and leaves that integer in the low bits.
    const ROUNDING_OFFSET: f32 = 1.5 * (1 << 23) as f32;
    const TAYLOR_COEFFICIENTS: [f32; 7] = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];

    let exponent = exponent.max(MIN_KERNEL_EXPONENT);
    let offset_power = exponent * std::f32::consts::LOG2_E + ROUNDING_OFFSET;
    let remainder = exponent - (offset_power - ROUNDING_OFFSET) * std::f32::consts::LN_2;
    let mantissa = TAYLOR_COEFFICIENTS
        .iter()
        .fold(0.0, |sum, coefficient| sum * remainder + coefficient);
    f32::from_bits(mantissa.to_bits().wrapping_add(offset_power.to_bits() << 23))
}

/// Returns the indices of the `k` smallest of the `(distance, index)` pairs, unordered. The lower index wins a tie.
pub fn select_nearest_indices(distances: impl Iterator<Item = (u32, usize)>, k: usize) -> Vec<usize> {
    let mut sort_keys: Vec<u64> = distances
        .map(|(distance, index)| u64::from(distance) << 32 | index as u64)
        .collect();
    if k < sort_keys.len() {
        sort_keys.select_nth_unstable(k);
        sort_keys.truncate(k);
    }
    sort_keys.into_iter().map(|key| key as u32 as usize).collect()
}

/// The posterior distribution at the query.
pub struct GprPosterior {
    pub mean: f64,
    pub variance: f64,
}

/// The factorised matrix of the RBF kernel exp(−distance² / (2 `length_scale`²)) over an active set.
pub struct ActiveSet {
    cholesky_factor: Llt<f32>,
    /// The covariance of each sample with the query.
    query_covariances: Col<f32>,
}

impl ActiveSet {
    /// `gram` is the lower triangle of the Gram matrix of the samples' offsets from the query. `get_noise_variance`
    /// takes a sample index. Returns `None` if the kernel matrix cannot be factorised.
    pub fn new(mut gram: Mat<f32>, length_scale: f32, get_noise_variance: impl Fn(usize) -> f32) -> Option<Self> {
        let gamma = -0.5 / (length_scale * length_scale);
        let squared_norms: Vec<f32> = gram.diagonal().column_vector().iter().copied().collect();
        // Overwrite the Gram matrix with the kernel matrix.
        for (column, &column_norm) in squared_norms.iter().enumerate() {
            let lower_entries = &mut gram.col_as_slice_mut(column)[column..];
            with_simd(
                #[inline(always)]
                || {
                    for (entry, row_norm) in lower_entries.iter_mut().zip(&squared_norms[column..]) {
                        *entry = compute_kernel_value(gamma * (column_norm + row_norm - 2.0 * *entry));
                    }
                },
            );
            lower_entries[0] = 1.0 + get_noise_variance(column);
        }
        Some(Self {
            cholesky_factor: gram.llt(Side::Lower).ok()?,
            query_covariances: Col::from_fn(squared_norms.len(), |index| {
                compute_kernel_value(gamma * squared_norms[index])
            }),
        })
    }

    /// Returns the posterior mean and variance at the query, for a prior of mean 0 and variance 1. `get_target` takes a
    /// sample index.
    pub fn predict(&self, get_target: impl Fn(usize) -> f32) -> GprPosterior {
        let mut solutions = Mat::from_fn(self.query_covariances.nrows(), 2, |row, column| match column {
            0 => self.query_covariances[row],
            _ => get_target(row),
        });
        self.cholesky_factor.L().solve_lower_triangular_in_place(&mut solutions);
        let whitened_covariances = solutions.col(0);
        let whitened_targets = solutions.col(1);
        let mean: f32 = whitened_covariances.transpose() * whitened_targets;
        let variance = (1.0 - whitened_covariances.squared_norm_l2()).max(0.0);
        GprPosterior {
            mean: mean.into(),
            variance: variance.into(),
        }
    }

    /// Returns the effective number of samples near the query: the sum of their covariances with it.
    pub fn compute_support(&self) -> f64 {
        self.query_covariances.sum().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::linalg::compute_gram;

    #[test]
    fn kernel_value_matches_exponential() {
        for step in -1..=20_000 {
            let exponent = -0.001 * step as f32;
            assert!(
                (compute_kernel_value(exponent) - exponent.exp()).abs() < 4e-7,
                "{exponent}"
            );
        }
        assert!(compute_kernel_value(-1e9).is_normal());
    }

    #[test]
    fn two_sample_regression_matches_closed_form() {
        let offsets = faer::mat![[-1.0, 1.0_f32]];
        let targets = [1.0, 3.0];
        let active_set = ActiveSet::new(compute_gram(offsets.as_ref()), 1.0, |_| 0.25).unwrap();
        let query_covariance = (-0.5_f64).exp();
        let pair_covariance = (-2.0_f64).exp();

        let GprPosterior { mean, variance } = active_set.predict(|index| targets[index]);
        let weight = query_covariance / (1.25 + pair_covariance);
        assert!((mean - 4.0 * weight).abs() < 1e-5);
        assert!((variance - (1.0 - 2.0 * query_covariance * weight)).abs() < 1e-5);
    }
}
