//! The multi-label-guided (MLG) subspace method: multi-label kNN (Zhang and Zhou, 2007) on the bits of the age, in the
//! subspace of the principal components that depends most on the labels.

use faer::{Col, Mat, MatRef};

use super::AgeSample;
use super::neighbours::{find_nearest_indices, map_query_distances};
use super::principal_components::SUBSPACE_RIDGE_PENALTY;
use super::regressor::{AgeRegressor, create_gei_regressor};
use super::training_set::AgeTrainingSet;
use crate::age::Gender;
use crate::math::linalg::EigenDecomposition;

const NEIGHBOUR_COUNT: usize = 10;
const AGE_BIT_COUNT: usize = 7;
const LABEL_BIT_COUNT: usize = AGE_BIT_COUNT + 1;

/// Indexed by vote count: the number of a point's neighbours whose label has a given bit set.
type VoteTable<T> = [T; NEIGHBOUR_COUNT + 1];

pub fn train_regressor<'a>(training_set: &AgeTrainingSet<'a>) -> AgeRegressor<'a> {
    let components = training_set.get_principal_components().clone();
    let labels = training_set.samples.iter().map(|sample| encode_label(sample)).collect();
    let model = MlgModel::fit(components.training_projections.as_ref(), labels);
    create_gei_regressor(move |geis| model.predict_ages(components.project_geis(geis).as_ref()))
}

/// The age is in the low `AGE_BIT_COUNT` bits, and the gender in the bit above them.
fn encode_label(sample: &AgeSample) -> u8 {
    let is_female = sample.labels.gender == Some(Gender::Female);
    sample.labels.age.0 | u8::from(is_female) << AGE_BIT_COUNT
}

struct MlgModel {
    axes: Mat<f32>,
    training_projections: Mat<f32>,
    labels: Vec<u8>,
    /// For each bit of the age and each vote count, whether the bit is more probably set than clear.
    bit_decisions: [VoteTable<bool>; AGE_BIT_COUNT],
}

impl MlgModel {
    fn fit(points: MatRef<f32>, labels: Vec<u8>) -> Self {
        let axes = fit_subspace(points, &labels);
        let training_projections = axes.transpose() * points;
        let projections = training_projections.as_ref();
        let neighbours = map_query_distances(projections, projections, |query_index, distances| {
            find_nearest_indices(distances, NEIGHBOUR_COUNT, |index| index != query_index)
        });
        let bit_decisions = std::array::from_fn(|bit_index| fit_bit_decisions(&labels, &neighbours, bit_index));
        Self {
            axes,
            training_projections,
            labels,
            bit_decisions,
        }
    }

    fn predict_ages(&self, points: MatRef<f32>) -> Vec<f32> {
        let projections = self.axes.transpose() * points;
        map_query_distances(
            self.training_projections.as_ref(),
            projections.as_ref(),
            |_, distances| {
                let neighbour_indices = find_nearest_indices(distances, NEIGHBOUR_COUNT, |_| true);
                let mut age = 0_u8;
                for (bit_index, decisions) in self.bit_decisions.iter().enumerate() {
                    let vote_count = count_votes(&self.labels, &neighbour_indices, bit_index);
                    age |= u8::from(decisions[vote_count]) << bit_index;
                }
                age.into()
            },
        )
    }
}

/// Returns the axes that maximise the dependence between `points` and `labels`, each scaled by its eigenvalue.
fn fit_subspace(points: MatRef<f32>, labels: &[u8]) -> Mat<f32> {
    let label_bits = Mat::from_fn(labels.len(), LABEL_BIT_COUNT, |row, bit_index| {
        f32::from(is_bit_set(labels[row], bit_index))
    });
    // `points` are centred, so this is the Hilbert-Schmidt dependence for linear kernels.
    let cross_products = points * label_bits;
    let dependence = &cross_products * cross_products.transpose();
    let total_scatter = points * points.transpose();
    let EigenDecomposition { values, vectors } =
        EigenDecomposition::solve_generalised(dependence.as_ref(), total_scatter.as_ref(), SUBSPACE_RIDGE_PENALTY)
            .retain_leading(LABEL_BIT_COUNT);
    vectors * Col::from_fn(values.len(), |index| values[index].max(0.0)).as_diagonal()
}

/// The maximum a posteriori value of one bit for each vote count. `neighbours` has one list per training label.
fn fit_bit_decisions(labels: &[u8], neighbours: &[Vec<usize>], bit_index: usize) -> VoteTable<bool> {
    let mut set_histogram = VoteTable::<f64>::default();
    let mut clear_histogram = VoteTable::<f64>::default();
    for (&label, neighbour_indices) in labels.iter().zip(neighbours) {
        let histogram = if is_bit_set(label, bit_index) {
            &mut set_histogram
        } else {
            &mut clear_histogram
        };
        histogram[count_votes(labels, neighbour_indices, bit_index)] += 1.0;
    }
    let set_posteriors = compute_unnormalised_posteriors(set_histogram);
    let clear_posteriors = compute_unnormalised_posteriors(clear_histogram);
    std::array::from_fn(|vote_count| set_posteriors[vote_count] > clear_posteriors[vote_count])
}

/// Prior times likelihood, both with Laplace smoothing.
fn compute_unnormalised_posteriors(histogram: VoteTable<f64>) -> VoteTable<f64> {
    let total: f64 = histogram.iter().sum();
    histogram.map(|count| (total + 1.0) * (count + 1.0) / (total + histogram.len() as f64))
}

fn count_votes(labels: &[u8], neighbour_indices: &[usize], bit_index: usize) -> usize {
    neighbour_indices
        .iter()
        .filter(|&&index| is_bit_set(labels[index], bit_index))
        .count()
}

fn is_bit_set(label: u8, bit_index: usize) -> bool {
    label >> bit_index & 1 == 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::research::age::principal_components::create_test_projections;

    #[test]
    fn mlg_predicts_age_of_each_training_cluster() {
        let ages = [[5.0; 20], [37.0; 20], [70.0; 20]].concat();
        let points = create_test_projections(&ages);
        let model = MlgModel::fit(points.as_ref(), ages.iter().map(|&age| age as u8).collect());
        assert_eq!(model.predict_ages(points.as_ref()), ages);
    }
}
