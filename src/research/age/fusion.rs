//! A weighted mean of the classical methods. The weights are selected on a held-out part of the training set.

use super::regressor::{AgePrediction, AgeQuery, AgeRegressor};
use super::training_set::AgeTrainingSet;
use super::{gpr, iter_signed_errors, mlg, ordinal, svr};
use crate::research::{QUERY_BATCH_SIZE, Result, create_rng, sample_without_replacement};

type MemberTrainer = for<'a> fn(&AgeTrainingSet<'a>) -> AgeRegressor<'a>;

/// The subspace methods come first, so that the memory peaks of PCA and of the pairwise distances do not coincide.
const MEMBER_TRAINERS: [MemberTrainer; 7] = [
    mlg::train_regressor,
    ordinal::train_oplda_regressor,
    ordinal::train_opmfa_regressor,
    svr::train_linear_svr,
    svr::train_gaussian_svr,
    svr::train_age_group_regressor,
    gpr::train_regressor,
];
/// A quarter of the training subjects are held out, up to this limit.
const MAX_VALIDATION_SUBJECT_COUNT: usize = 2000;
/// Each weight is an integer divided by this.
const WEIGHT_DENOMINATOR: usize = 12;
/// Keeps each weight under a half. Related training subjects leak into the held-out part, where a member that
/// memorises them then seems better than it is.
const MAX_WEIGHT_NUMERATOR: usize = (WEIGHT_DENOMINATOR - 1) / 2;

pub fn train_regressor<'a>(training_set: &AgeTrainingSet<'a>) -> Result<AgeRegressor<'a>> {
    let weight_numerators = select_ensemble_weights(&compute_validation_errors(training_set)?);
    let mut members = Vec::new();
    for (train_member, weight_numerator) in MEMBER_TRAINERS.into_iter().zip(weight_numerators) {
        if weight_numerator > 0 {
            training_set.start_training_stage();
            members.push((train_member(training_set), weight_numerator as f64));
        }
    }
    let (min_age, max_age) = training_set.compute_age_range();
    Ok(Box::new(move |queries| {
        let mut weighted_sums = vec![Some(0.0); queries.len()];
        for (regressor, weight_numerator) in &members {
            for (sum, prediction) in weighted_sums.iter_mut().zip(regressor(queries)?) {
                *sum = sum
                    .zip(prediction)
                    .map(|(sum, prediction)| sum + prediction.age_years * weight_numerator / WEIGHT_DENOMINATOR as f64);
            }
        }
        let create_prediction =
            |sum: f64| AgePrediction::from_point_estimate(sum.clamp(min_age.into(), max_age.into()));
        Ok(weighted_sums
            .into_iter()
            .map(|sum| sum.map(create_prediction))
            .collect())
    }))
}

/// Returns each member's signed errors on the held-out samples. A missing prediction has an infinite error.
fn compute_validation_errors(training_set: &AgeTrainingSet) -> Result<Vec<Vec<f64>>> {
    let options = training_set.options;
    let shuffled_samples = sample_without_replacement(&training_set.samples, usize::MAX, &mut create_rng(options.seed));
    let validation_count = (shuffled_samples.len() / 4).min(MAX_VALIDATION_SUBJECT_COUNT);
    let (validation_samples, remaining_samples) = shuffled_samples.split_at(validation_count);
    let queries: Vec<AgeQuery> = validation_samples
        .iter()
        .map(|sample| AgeQuery::from_sample(sample))
        .collect();
    let reduced_set = AgeTrainingSet::new(remaining_samples, validation_count, options, training_set.progress);

    let mut member_errors = Vec::new();
    for train_member in MEMBER_TRAINERS {
        reduced_set.start_training_stage();
        let regressor = train_member(&reduced_set);
        let mut estimates = Vec::new();
        for batch in queries.chunks(QUERY_BATCH_SIZE) {
            for prediction in regressor(batch)? {
                estimates.push(prediction.map_or(f64::INFINITY, |prediction| prediction.age_years));
            }
        }
        member_errors.push(iter_signed_errors(&estimates, validation_samples).collect());
    }
    Ok(member_errors)
}

/// Greedy forward selection with replacement (Caruana et al., 2004): each round adds the member that minimises the
/// absolute error. Returns each member's selection count, which is the numerator of its weight.
fn select_ensemble_weights(member_errors: &[Vec<f64>]) -> Vec<usize> {
    let mut selection_counts = vec![0; member_errors.len()];
    let mut error_sums = vec![0.0_f64; member_errors[0].len()];
    for _ in 0..WEIGHT_DENOMINATOR {
        let compute_loss = |member_index: usize| -> f64 {
            let errors = &member_errors[member_index];
            error_sums
                .iter()
                .zip(errors)
                .map(|(sum, error)| (sum + error).abs())
                .sum()
        };
        let best_index = (0..member_errors.len())
            .filter(|&index| selection_counts[index] < MAX_WEIGHT_NUMERATOR)
            .min_by(|&a, &b| compute_loss(a).total_cmp(&compute_loss(b)))
            .unwrap_or(0);
        for (sum, error) in error_sums.iter_mut().zip(&member_errors[best_index]) {
            *sum += error;
        }
        selection_counts[best_index] += 1;
    }
    selection_counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selection_combines_members_whose_errors_cancel() {
        let member_errors = [vec![1.0, -1.0], vec![9.0, 9.0], vec![-2.0, 2.0], vec![1.0, -1.0]];
        assert_eq!(select_ensemble_weights(&member_errors), [5, 0, 4, 3]);
    }

    #[test]
    fn member_without_validation_error_gets_under_half_of_weight() {
        let member_errors = [vec![0.0], vec![3.0], vec![2.0], vec![1.0]];
        assert_eq!(select_ensemble_weights(&member_errors), [5, 0, 2, 5]);
    }
}
