//! The methods based on support vector machines.

use std::collections::BTreeSet;

use super::regressor::{AgeRegressor, create_gei_regressor};
use super::subgroups::{AGE_GROUPS, get_age_group_index};
use super::training_set::AgeTrainingSet;
use crate::gait::svm::{SvmClassifier, SvmEnsemble, SvmKernel, TrainingProblem};
use crate::math::stats;

/// From the paper, as are `PUBLISHED_PARAMETERS` and `CLASSIFIER_COST`.
const GAUSSIAN_KERNEL: SvmKernel = SvmKernel::Gaussian { scale: 32.88 };
const PUBLISHED_PARAMETERS: SvrParameters = SvrParameters {
    cost: 18.53,
    epsilon: 1.85,
};
const CLASSIFIER_COST: f32 = 30.0;
const LINEAR_SVR_COST: f32 = 1.0;
/// A group's regressor is also trained on ages this far outside the group, where the classifier's errors concentrate.
const GROUP_OVERLAP_YEARS: f32 = 5.0;

struct SvrParameters {
    cost: f32,
    epsilon: f32,
}

impl SvrParameters {
    /// Derives both from the interquartile range of `ages`, by the rule that gave the paper's values.
    fn from_ages(ages: impl Iterator<Item = f32> + Clone) -> Self {
        let compute_quantile = |probability| stats::compute_quantile(ages.clone().map(f64::from), probability) as f32;
        let interquartile_range = compute_quantile(0.75) - compute_quantile(0.25);
        Self {
            cost: interquartile_range.max(1.0) / 1.349,
            epsilon: interquartile_range / 13.49,
        }
    }

    fn for_training_set(training_set: &AgeTrainingSet) -> Self {
        if training_set.options.derives_svr_parameters {
            Self::from_ages(training_set.ages.iter().copied())
        } else {
            PUBLISHED_PARAMETERS
        }
    }
}

pub fn train_linear_svr<'a>(training_set: &AgeTrainingSet<'a>) -> AgeRegressor<'a> {
    let parameters = SvrParameters {
        cost: LINEAR_SVR_COST,
        ..SvrParameters::for_training_set(training_set)
    };
    train_svr(training_set, SvmKernel::Linear, parameters)
}

pub fn train_gaussian_svr<'a>(training_set: &AgeTrainingSet<'a>) -> AgeRegressor<'a> {
    train_svr(
        training_set,
        GAUSSIAN_KERNEL,
        SvrParameters::for_training_set(training_set),
    )
}

fn train_svr<'a>(training_set: &AgeTrainingSet<'a>, kernel: SvmKernel, parameters: SvrParameters) -> AgeRegressor<'a> {
    let examples = training_set.ages.iter().copied().enumerate();
    let problem = TrainingProblem::new_regression(examples, parameters.cost, parameters.epsilon);
    let svr = SvmEnsemble::fit(training_set.get_pairwise_distances(), kernel, &[problem]);
    create_gei_regressor(move |geis| svr.compute_decision_values(geis).row(0).iter().copied().collect())
}

/// `classes` has one entry per training sample.
pub fn train_classifier<'a>(training_set: &AgeTrainingSet<'a>, classes: &[usize]) -> SvmClassifier<'a> {
    let examples: Vec<(usize, usize)> = classes.iter().copied().enumerate().collect();
    SvmClassifier::fit(
        training_set.get_pairwise_distances(),
        GAUSSIAN_KERNEL,
        &examples,
        CLASSIFIER_COST,
    )
}

/// Classifies the age group, then applies that group's SVR.
pub fn train_age_group_regressor<'a>(training_set: &AgeTrainingSet<'a>) -> AgeRegressor<'a> {
    let group_indices: Vec<usize> = training_set.ages.iter().map(|&age| get_age_group_index(age)).collect();
    let present_groups = Vec::from_iter(BTreeSet::from_iter(group_indices.iter().copied()));
    let problems: Vec<TrainingProblem> = present_groups
        .iter()
        .map(|&group_index| create_group_problem(&training_set.ages, group_index))
        .collect();
    let svrs = SvmEnsemble::fit(training_set.get_pairwise_distances(), GAUSSIAN_KERNEL, &problems);
    let classifier = train_classifier(training_set, &group_indices);
    let (min_age, max_age) = training_set.compute_age_range();
    create_gei_regressor(move |geis| {
        let estimates = svrs.compute_decision_values(geis);
        let select_estimate = |(query_index, predicted_group)| {
            let svr_index = present_groups.partition_point(|&group_index| group_index < predicted_group);
            estimates[(svr_index, query_index)].clamp(min_age, max_age)
        };
        classifier
            .predict(geis)
            .into_iter()
            .enumerate()
            .map(select_estimate)
            .collect()
    })
}

fn create_group_problem(ages: &[f32], group_index: usize) -> TrainingProblem {
    let group = &AGE_GROUPS[group_index];
    let training_range = group.start() - GROUP_OVERLAP_YEARS..=group.end() + GROUP_OVERLAP_YEARS;
    let examples = ages
        .iter()
        .copied()
        .enumerate()
        .filter(|(_, age)| training_range.contains(age));
    let epsilon = SvrParameters::from_ages(examples.clone().map(|(_, age)| age)).epsilon;
    TrainingProblem::new_regression(examples, PUBLISHED_PARAMETERS.cost, epsilon)
}
