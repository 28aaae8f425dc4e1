//! Principal component analysis, for small sample sets and for sets that do not fit in memory.

use std::ops::Range;

use faer::{Col, Mat, MatRef};
use rand::{RngExt, SeedableRng};

use super::{EigenDecomposition, accumulate_gram, centre_columns, compute_gram_with_parallelism};

/// The number of samples that are read at a time.
const BATCH_SIZE: usize = 1024;
/// For a larger scatter matrix, only the leading eigenpairs are approximated.
const MAX_EXACT_DIMENSION: usize = 3000;
/// The subspace dimensions that the approximation tries, in order.
const SUBSPACE_DIMENSIONS: [usize; 3] = [1000, 2000, 4000];
const SUBSPACE_ITERATION_COUNT: usize = 3;
/// The relative and the absolute tolerance within which an eigenvalue counts as zero.
const EIGENVALUE_TOLERANCE: f32 = 1e-6;

#[derive(Clone, Copy)]
pub enum ComponentSelection {
    MaxCount(usize),
    /// The fewest components that explain this fraction of the variance.
    VarianceFraction(f32),
}

impl ComponentSelection {
    /// `eigenvalues` are in descending order, and `trace` is the trace of their matrix.
    fn count_components(self, eigenvalues: &[f32], trace: f32) -> usize {
        let nonzero_values = eigenvalues
            .iter()
            .take_while(|&&value| value > EIGENVALUE_TOLERANCE * eigenvalues[0] + EIGENVALUE_TOLERANCE);
        match self {
            Self::MaxCount(max_count) => nonzero_values.take(max_count).count(),
            Self::VarianceFraction(fraction) => {
                let mut cumulative_sum = 0.0;
                nonzero_values
                    .take_while(|&value| {
                        let is_needed = cumulative_sum < fraction * trace;
                        cumulative_sum += value;
                        is_needed
                    })
                    .count()
            }
        }
    }
}

/// Principal components in descending order of variance. Components with zero variance are omitted.
pub struct Pca {
    mean: Col<f32>,
    axes: Mat<f32>,
    pub variances: Vec<f32>,
}

impl Pca {
    /// `read_samples` returns the samples in any subrange of `0..sample_count`. Memory use is quadratic in the smaller
    /// of `sample_count` and the samples' dimension.
    pub fn fit(
        sample_count: usize,
        read_samples: impl Fn(Range<usize>) -> Mat<f32>,
        selection: ComponentSelection,
    ) -> Self {
        let dimension = read_samples(0..0).nrows();
        let (mean, eigen) = if sample_count < dimension {
            decompose_via_gram(read_samples(0..sample_count), selection)
        } else {
            let (mean, scatter) = compute_mean_and_scatter(sample_count, dimension, read_samples);
            (mean, compute_principal_components(scatter, selection))
        };
        Self {
            mean,
            axes: eigen.vectors,
            variances: eigen.values.iter().map(|value| value / sample_count as f32).collect(),
        }
    }

    pub fn project_samples(&self, mut samples: Mat<f32>) -> Mat<f32> {
        for mut sample in samples.col_iter_mut() {
            sample -= &self.mean;
        }
        self.axes.transpose() * samples
    }

    /// Like [`Self::project_samples`], but reads one batch of samples at a time.
    pub fn project_in_batches(&self, sample_count: usize, read_samples: impl Fn(Range<usize>) -> Mat<f32>) -> Mat<f32> {
        let mut projections = Mat::zeros(self.variances.len(), sample_count);
        for batch in iter_batches(sample_count) {
            projections
                .subcols_mut(batch.start, batch.len())
                .copy_from(self.project_samples(read_samples(batch)));
        }
        projections
    }
}

fn iter_batches(sample_count: usize) -> impl Iterator<Item = Range<usize>> {
    (0..sample_count)
        .step_by(BATCH_SIZE)
        .map(move |start| start..(start + BATCH_SIZE).min(sample_count))
}

/// Returns the mean of `samples` and the eigenpairs of their scatter matrix, derived from those of their Gram matrix.
fn decompose_via_gram(mut samples: Mat<f32>, selection: ComponentSelection) -> (Col<f32>, EigenDecomposition) {
    let mean = centre_columns(&mut samples);
    let gram = compute_gram_with_parallelism(samples.as_ref(), faer::get_global_parallelism());
    let EigenDecomposition { values, vectors } = compute_principal_components(gram, selection);
    let inverse_norms = Col::from_fn(values.len(), |index| values[index].powf(-0.5));
    let vectors = samples * (vectors * inverse_norms.as_diagonal());
    (mean, EigenDecomposition { values, vectors })
}

/// Fills only the lower triangle of the scatter matrix.
fn compute_mean_and_scatter(
    sample_count: usize,
    dimension: usize,
    read_samples: impl Fn(Range<usize>) -> Mat<f32>,
) -> (Col<f32>, Mat<f32>) {
    let parallelism = faer::get_global_parallelism();
    let mut mean = Col::<f32>::zeros(dimension);
    let mut scatter = Mat::zeros(dimension, dimension);
    for batch in iter_batches(sample_count) {
        let previous_count = batch.start as f64;
        let added_count = batch.len() as f64;
        let total_count = previous_count + added_count;
        let mut samples = read_samples(batch);
        // The scatter of two groups is the scatter within each plus that between their means (Chan et al., 1979).
        let mean_difference = centre_columns(&mut samples) - &mean;
        samples.push_col((&mean_difference * (previous_count * added_count / total_count).sqrt()).as_ref());
        accumulate_gram(&mut scatter, samples.transpose(), parallelism);
        mean += mean_difference * (added_count / total_count);
    }
    (mean, scatter)
}

/// Reads only the lower triangle of `scatter`.
fn compute_principal_components(mut scatter: Mat<f32>, selection: ComponentSelection) -> EigenDecomposition {
    let dimension = scatter.nrows();
    let trace = scatter.diagonal().column_vector().sum();
    if dimension > MAX_EXACT_DIMENSION {
        mirror_lower_triangle(&mut scatter);
        for subspace_dimension in SUBSPACE_DIMENSIONS {
            if 2 * subspace_dimension >= dimension {
                break;
            }
            let eigen = approximate_leading_eigenpairs(scatter.as_ref(), subspace_dimension);
            let component_count = selection.count_components(&eigen.values, trace);
            // The last fifth of the eigenpairs have not converged.
            if 5 * component_count < 4 * subspace_dimension {
                return eigen.retain_leading(component_count);
            }
        }
    }
    let eigen = EigenDecomposition::from_symmetric(scatter.as_ref());
    let component_count = selection.count_components(&eigen.values, trace);
    eigen.retain_leading(component_count)
}

fn mirror_lower_triangle(matrix: &mut Mat<f32>) {
    for column in 1..matrix.ncols() {
        for row in 0..column {
            matrix[(row, column)] = matrix[(column, row)];
        }
    }
}

/// Randomised subspace iteration on a symmetric `matrix` (Halko, Martinsson and Tropp, 2011).
fn approximate_leading_eigenpairs(matrix: MatRef<f32>, subspace_dimension: usize) -> EigenDecomposition {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let mut basis = Mat::from_fn(matrix.nrows(), subspace_dimension, |_, _| {
        rng.random_range(-1.0..1.0_f32)
    });
    for _ in 0..SUBSPACE_ITERATION_COUNT {
        basis = (matrix * basis).qr().compute_thin_Q();
    }
    let EigenDecomposition { values, vectors } =
        EigenDecomposition::from_symmetric((basis.transpose() * (matrix * &basis)).as_ref());
    EigenDecomposition {
        values,
        vectors: basis * vectors,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit_pca(samples: &Mat<f32>, selection: ComponentSelection) -> Pca {
        Pca::fit(
            samples.ncols(),
            |range| samples.subcols(range.start, range.len()).to_owned(),
            selection,
        )
    }

    #[test]
    fn collinear_points_have_one_component() {
        let direction = [0.6, 0.8];
        for dimension in [2, 9] {
            let create_points = |positions: &[f32]| {
                Mat::from_fn(dimension, positions.len(), |axis, index| {
                    1.0 + direction.get(axis).unwrap_or(&0.0) * positions[index]
                })
            };
            let pca = fit_pca(&create_points(&[-3.0, 0.0, 3.0]), ComponentSelection::MaxCount(2));
            assert_eq!(pca.variances.len(), 1);
            assert!((pca.variances[0] - 6.0).abs() < 1e-4);
            assert!((pca.project_samples(create_points(&[5.0]))[(0, 0)].abs() - 5.0).abs() < 1e-4);
        }
    }

    #[test]
    fn variance_includes_differences_between_batch_means() {
        let get_sign = |index: usize| if index.is_multiple_of(2) { -1.0 } else { 1.0 };
        let samples = Mat::from_fn(3, 4 * BATCH_SIZE, |axis, index| match axis {
            0 => 7.0 + 3.0 * get_sign(index / BATCH_SIZE),
            1 => get_sign(index),
            _ => 0.1 * get_sign(index / 2),
        });
        let variances = fit_pca(&samples, ComponentSelection::VarianceFraction(0.99)).variances;
        assert_eq!(variances.len(), 2);
        assert!((variances[0] - 9.0).abs() < 1e-3);
        assert!((variances[1] - 1.0).abs() < 1e-3);
    }

    #[test]
    fn subspace_iteration_finds_leading_eigenvalues() {
        let scatter = Mat::from_fn(
            200,
            200,
            |row, column| if row == column { 0.8_f32.powi(row as i32) } else { 0.0 },
        );
        let values = approximate_leading_eigenpairs(scatter.as_ref(), 30).values;
        assert!((0..20).all(|index| (values[index] / scatter[(index, index)] - 1.0).abs() < 1e-3));
    }
}
