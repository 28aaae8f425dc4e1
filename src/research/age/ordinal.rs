//! Linear regression in an ordinary-preserving subspace of the principal components: OPLDA and OPMFA.

use faer::{Col, Mat, MatRef};

use super::neighbours::{find_nearest_indices, map_query_distances};
use super::principal_components::SUBSPACE_RIDGE_PENALTY;
use super::regressor::{AgeRegressor, create_gei_regressor};
use super::training_set::AgeTrainingSet;
use crate::math::linalg::EigenDecomposition;
use crate::math::stats;

/// OPMFA's neighbours of similar age per point.
const SIMILAR_NEIGHBOUR_COUNT: usize = 10;
const DISSIMILAR_NEIGHBOUR_COUNT: usize = 2 * SIMILAR_NEIGHBOUR_COUNT;
const MAX_SIMILAR_AGE_GAP_YEARS: f32 = 3.0;
/// Two ages are dissimilar if their gap exceeds this.
const DISSIMILAR_AGE_GAP_YEARS: f32 = 3.0 * MAX_SIMILAR_AGE_GAP_YEARS;
const SUBSPACE_DIMENSION_COUNT: usize = 40;
const LEAST_SQUARES_RIDGE_PENALTY: f32 = 1e-6;

/// Weighted scatter matrices of the differences between pairs of points.
struct OrdinalScatter {
    /// Of pairs with similar ages.
    within: Mat<f32>,
    /// Of pairs with dissimilar ages.
    between: Mat<f32>,
}

/// Takes the points, as columns, and their ages.
type OrdinalScatterFn = fn(MatRef<f32>, &[f32]) -> OrdinalScatter;

pub fn train_oplda_regressor<'a>(training_set: &AgeTrainingSet<'a>) -> AgeRegressor<'a> {
    train_regressor(training_set, compute_oplda_scatter)
}

pub fn train_opmfa_regressor<'a>(training_set: &AgeTrainingSet<'a>) -> AgeRegressor<'a> {
    train_regressor(training_set, compute_opmfa_scatter)
}

fn train_regressor<'a>(training_set: &AgeTrainingSet<'a>, compute_scatter: OrdinalScatterFn) -> AgeRegressor<'a> {
    let components = training_set.get_principal_components().clone();
    let points = components.training_projections.as_ref();
    let (coefficients, intercept) = fit_ordinal_regression(points, &training_set.ages, compute_scatter);
    create_gei_regressor(move |geis| {
        let age_offsets = coefficients.transpose() * components.project_geis(geis);
        age_offsets.iter().map(|age_offset| intercept + age_offset).collect()
    })
}

/// Solves least squares in the subspace that maximises the ratio of `between` to `within` scatter. `points` must have
/// zero mean. Returns the coefficients and the intercept.
fn fit_ordinal_regression(points: MatRef<f32>, ages: &[f32], compute_scatter: OrdinalScatterFn) -> (Col<f32>, f32) {
    let OrdinalScatter { within, between } = compute_scatter(points, ages);
    let axes = EigenDecomposition::solve_generalised(between.as_ref(), within.as_ref(), SUBSPACE_RIDGE_PENALTY)
        .retain_leading(SUBSPACE_DIMENSION_COUNT)
        .vectors;
    let projections = axes.transpose() * points;
    let mean_age = stats::compute_mean(ages.iter().copied().map(f64::from)) as f32;
    let identity = Mat::identity(projections.nrows(), projections.nrows());
    let total_scatter = &projections * projections.transpose();
    let whitening =
        EigenDecomposition::solve_generalised(identity.as_ref(), total_scatter.as_ref(), LEAST_SQUARES_RIDGE_PENALTY)
            .vectors;
    let cross_products = projections * Col::from_fn(ages.len(), |index| ages[index] - mean_age);
    let coefficients = axes * (&whitening * (whitening.transpose() * cross_products));
    (coefficients, mean_age)
}

fn compute_similarity_weight(age_gap: f32) -> f32 {
    (-(age_gap / MAX_SIMILAR_AGE_GAP_YEARS).powi(2)).exp()
}

fn compute_dissimilarity_weight(age_gap: f32) -> f32 {
    age_gap
}

/// OPLDA uses all pairs. Their weights depend only on the ages, so one sum per age replaces the loop over pairs.
fn compute_oplda_scatter(points: MatRef<f32>, ages: &[f32]) -> OrdinalScatter {
    let year_count = ages.iter().copied().fold(0.0, f32::max) as usize + 1;
    let mut sums_by_age = Mat::<f32>::zeros(points.nrows(), year_count);
    let mut counts_by_age = Col::<f32>::zeros(year_count);
    for (point, &age) in points.col_iter().zip(ages) {
        let mut sum = sums_by_age.col_mut(age as usize);
        sum += point;
        counts_by_age[age as usize] += 1.0;
    }
    let compute_scatter = |compute_weight: fn(f32) -> f32| {
        let weights = Mat::from_fn(year_count, year_count, |row, column| {
            compute_weight(row.abs_diff(column) as f32)
        });
        let degrees = &weights * &counts_by_age;
        let scaled_points = points * Col::from_fn(ages.len(), |index| degrees[ages[index] as usize]).as_diagonal();
        scaled_points * points.transpose() - &sums_by_age * weights * sums_by_age.transpose()
    };
    OrdinalScatter {
        within: compute_scatter(compute_similarity_weight),
        between: compute_scatter(compute_dissimilarity_weight),
    }
}

/// OPMFA pairs each point with its nearest neighbours of similar age, and with those of dissimilar age.
fn compute_opmfa_scatter(points: MatRef<f32>, ages: &[f32]) -> OrdinalScatter {
    let neighbour_lists = map_query_distances(points, points, |query_index, distances| {
        let get_age_gap = |index: usize| (ages[index] - ages[query_index]).abs();
        let is_similar = |index| index != query_index && get_age_gap(index) <= MAX_SIMILAR_AGE_GAP_YEARS;
        let is_dissimilar = |index| get_age_gap(index) > DISSIMILAR_AGE_GAP_YEARS;
        (
            find_nearest_indices(distances, SIMILAR_NEIGHBOUR_COUNT, is_similar),
            find_nearest_indices(distances, DISSIMILAR_NEIGHBOUR_COUNT, is_dissimilar),
        )
    });
    let (similar_neighbours, dissimilar_neighbours): (Vec<_>, Vec<_>) = neighbour_lists.into_iter().unzip();
    OrdinalScatter {
        within: compute_graph_scatter(points, ages, &similar_neighbours, compute_similarity_weight),
        between: compute_graph_scatter(points, ages, &dissimilar_neighbours, compute_dissimilarity_weight),
    }
}

/// Computes X L Xᵀ, where X is `points` and L is the Laplacian of the graph that joins each point to its `neighbours`.
/// `compute_weight` maps an edge's age gap to its weight.
fn compute_graph_scatter(
    points: MatRef<f32>,
    ages: &[f32],
    neighbours: &[Vec<usize>],
    compute_weight: fn(f32) -> f32,
) -> Mat<f32> {
    let mut difference_sums = Mat::<f32>::zeros(points.nrows(), points.ncols());
    for (point_index, neighbour_indices) in neighbours.iter().enumerate() {
        for &neighbour_index in neighbour_indices {
            let weight = compute_weight((ages[point_index] - ages[neighbour_index]).abs());
            let weighted_difference = (points.col(point_index) - points.col(neighbour_index)) * f64::from(weight);
            let (mut point_sum, mut neighbour_sum) = difference_sums.two_cols_mut(point_index, neighbour_index);
            point_sum += &weighted_difference;
            neighbour_sum -= &weighted_difference;
        }
    }
    difference_sums * points.transpose()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::research::age::principal_components::create_test_projections;

    #[test]
    fn oplda_scatter_equals_sum_over_all_pairs() {
        let ages = [3.0, 3.0, 5.0, 20.0, 21.0, 40.0];
        let points = create_test_projections(&ages);
        let assert_equals_pair_sum = |actual: Mat<f32>, compute_weight: fn(f32) -> f32| {
            let mut expected = Mat::<f32>::zeros(2, 2);
            for (older_index, older_age) in ages.iter().enumerate() {
                for (younger_index, younger_age) in ages[..older_index].iter().enumerate() {
                    let difference = points.col(older_index) - points.col(younger_index);
                    expected +=
                        &difference * difference.transpose() * f64::from(compute_weight(older_age - younger_age));
                }
            }
            assert!((actual - &expected).norm_max() < 1e-4 * expected.norm_max());
        };
        let OrdinalScatter { within, between } = compute_oplda_scatter(points.as_ref(), &ages);
        assert_equals_pair_sum(within, compute_similarity_weight);
        assert_equals_pair_sum(between, |age_gap| age_gap);
    }

    #[test]
    fn opmfa_scatter_weights_neighbours_by_age_gap() {
        // Points 0 and 1 have similar ages, at distance 1. Point 2 is 18 and 15 years older, at distances 4 and 3.
        // Each pair counts twice, once from each end.
        let scatter = compute_opmfa_scatter(faer::mat![[0.0, 1.0, 4.0]].as_ref(), &[2.0, 5.0, 20.0]);
        assert!((scatter.within[(0, 0)] - 2.0 * (-1.0_f32).exp()).abs() < 1e-5);
        assert!((scatter.between[(0, 0)] - 2.0 * (18.0 * 16.0 + 15.0 * 9.0)).abs() < 1e-3);
    }

    #[test]
    fn oplda_and_opmfa_recover_age_axis() {
        let ages: Vec<f32> = (0..120).map(|index| (2 + index / 2) as f32).collect();
        let points = create_test_projections(&ages);
        for compute_scatter in [compute_oplda_scatter, compute_opmfa_scatter] {
            let (coefficients, intercept) = fit_ordinal_regression(points.as_ref(), &ages, compute_scatter);
            assert!((coefficients[0] - 10.0).abs() < 0.01, "{coefficients:?}");
            assert!(coefficients[1].abs() < 0.01, "{coefficients:?}");
            assert_eq!(intercept, 31.5);
        }
    }
}
