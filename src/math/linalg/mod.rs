//! Shared linear algebra. A matrix of samples has one column per sample.

mod integer_gram;
mod panel_product;
mod pca;

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::solvers::Solve;
use faer::{Accum, Col, Mat, MatRef, Par, Side};

pub use integer_gram::IntegerGram;
pub use pca::{ComponentSelection, Pca};

/// Keeps the denominator of a generalised eigenproblem invertible.
const MIN_REGULARISATION: f32 = 1e-12;

/// Solves `matrix · x = right_side`. `matrix` is symmetric and row-major, and only its lower triangle is read. Returns
/// `None` unless it is positive definite.
pub fn solve_positive_definite(matrix: &[f64], right_side: &[f64]) -> Option<Vec<f64>> {
    let size = right_side.len();
    let cholesky_factor = MatRef::from_row_major_slice(matrix, size, size).llt(Side::Lower).ok()?;
    let solution = cholesky_factor.solve(Col::from_fn(size, |index| right_side[index]));
    Some(solution.iter().copied().collect())
}

/// Returns the dot product of every pair of `columns`. Only the lower triangle is filled.
pub fn compute_gram(columns: MatRef<f32>) -> Mat<f32> {
    compute_gram_with_parallelism(columns, Par::Seq)
}

fn compute_gram_with_parallelism(columns: MatRef<f32>, parallelism: Par) -> Mat<f32> {
    let mut gram = Mat::zeros(columns.ncols(), columns.ncols());
    accumulate_gram(&mut gram, columns, parallelism);
    gram
}

fn accumulate_gram(gram: &mut Mat<f32>, columns: MatRef<f32>, parallelism: Par) {
    matmul(
        gram,
        BlockStructure::TriangularLower,
        Accum::Add,
        columns.transpose(),
        BlockStructure::Rectangular,
        columns,
        BlockStructure::Rectangular,
        1.0,
        parallelism,
    );
}

/// Runs `operation`, which must be `#[inline(always)]`, with the widest SIMD instructions that the processor supports.
///
/// The `FnOnce` bound makes the compiler infer a call-once closure. Any other kind is called through a shim, which may
/// not be inlined and would then be compiled without SIMD.
#[inline(always)]
pub fn with_simd<T>(operation: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(operation)
}

/// Subtracts the mean column from each of `columns`, and returns that mean.
pub fn centre_columns(columns: &mut Mat<f32>) -> Col<f32> {
    let mut mean = Col::zeros(columns.nrows());
    for column in columns.col_iter() {
        mean += column;
    }
    mean /= columns.ncols().max(1) as f64;
    for mut column in columns.col_iter_mut() {
        column -= &mean;
    }
    mean
}

/// Returns the squared Euclidean distances, with a row for each of `row_samples` and a column for each of
/// `column_samples`.
pub fn compute_squared_distances(row_samples: MatRef<f32>, column_samples: MatRef<f32>) -> Mat<f32> {
    let row_norms: Vec<f32> = row_samples.col_iter().map(|sample| sample.squared_norm_l2()).collect();
    let mut distances = row_samples.transpose() * column_samples;
    for (column, sample) in column_samples.col_iter().enumerate() {
        let column_norm = sample.squared_norm_l2();
        for (entry, row_norm) in distances.col_as_slice_mut(column).iter_mut().zip(&row_norms) {
            *entry = (column_norm + row_norm - 2.0 * *entry).max(0.0);
        }
    }
    distances
}

/// Eigenvalues in descending order, and their eigenvectors as columns.
pub struct EigenDecomposition {
    pub values: Vec<f32>,
    pub vectors: Mat<f32>,
}

impl EigenDecomposition {
    /// Reads only the lower triangle of `matrix`. The result is empty if the decomposition fails.
    pub fn from_symmetric(matrix: MatRef<f32>) -> Self {
        if matrix.nrows() > 0
            && let Ok(eigen) = matrix.self_adjoint_eigen(Side::Lower)
        {
            Self {
                values: eigen.S().column_vector().iter().rev().copied().collect(),
                vectors: eigen.U().reverse_cols().to_owned(),
            }
        } else {
            Self {
                values: Vec::new(),
                vectors: Mat::zeros(matrix.nrows(), 0),
            }
        }
    }

    /// Finds the vectors v that maximise vᵀ·`numerator`·v subject to vᵀ·`denominator`·v = 1. `denominator` is first
    /// regularised by adding `ridge_ratio` times its mean eigenvalue to each of its eigenvalues.
    pub fn solve_generalised(numerator: MatRef<f32>, denominator: MatRef<f32>, ridge_ratio: f32) -> Self {
        let Self { values, vectors } = Self::from_symmetric(denominator);
        let regularisation = (ridge_ratio * values.iter().sum::<f32>() / values.len() as f32).max(MIN_REGULARISATION);
        let scales = Col::from_fn(values.len(), |index| {
            (values[index].max(0.0) + regularisation).powf(-0.5)
        });
        let whitening = vectors * scales.as_diagonal();
        let whitened = Self::from_symmetric((whitening.transpose() * numerator * &whitening).as_ref());
        Self {
            values: whitened.values,
            vectors: whitening * whitened.vectors,
        }
    }

    #[must_use]
    pub fn retain_leading(mut self, max_count: usize) -> Self {
        self.values.truncate(max_count);
        Self {
            vectors: self.vectors.subcols(0, self.values.len()).to_owned(),
            values: self.values,
        }
    }
}

#[cfg(test)]
mod tests {
    use faer::mat;

    use super::*;

    #[test]
    fn generalised_eigenproblem_matches_closed_form() {
        let numerator = mat![[8.0, 0.0], [0.0, 3.0_f32]];
        let denominator = mat![[4.0, 0.0], [0.0, 1.0]];
        let eigen = EigenDecomposition::solve_generalised(numerator.as_ref(), denominator.as_ref(), 0.0);
        assert!((eigen.values[0] - 3.0).abs() < 1e-5);
        assert!((eigen.values[1] - 2.0).abs() < 1e-5);
        assert!((eigen.vectors[(1, 0)].abs() - 1.0).abs() < 1e-5);
        assert!((eigen.vectors[(0, 1)].abs() - 0.5).abs() < 1e-5);
    }
}
