//! Adapts the booth's own age model to the interface of the research methods.

use std::sync::Arc;

use super::regressor::{AgePrediction, AgeQuery, AgeRegressor};
use super::training_set::AgeTrainingSet;
use crate::age::{AgeModel, GaitObservation, MIN_AGE_YEARS, TrainingExample};

/// The model estimates exact ages, which exceed labels in completed years by this much on average.
const EXACT_AGE_OFFSET_YEARS: f64 = 0.5;

pub fn train_regressor<'a>(training_set: &AgeTrainingSet<'a>) -> AgeRegressor<'a> {
    let examples = (0..).zip(&training_set.samples).map(|(key, sample)| {
        Arc::new(TrainingExample {
            key,
            age: sample.labels.age,
            is_verified: false,
            observation: create_observation(&AgeQuery::from_sample(sample)).into(),
        })
    });
    let model =
        run_sequentially(|| AgeModel::fit_to_random_sample(examples.collect(), training_set.options.minor_fraction));
    Box::new(move |queries| {
        Ok(run_sequentially(|| {
            queries.iter().map(|query| predict_age(&model, query)).collect()
        }))
    })
}

/// Runs `operation` with single-threaded linear algebra, as the booth does. A query's matrices are so small that
/// threads would cost more than they save.
fn run_sequentially<T>(operation: impl FnOnce() -> T) -> T {
    let previous_parallelism = faer::get_global_parallelism();
    faer::set_global_parallelism(faer::Par::Seq);
    let result = operation();
    faer::set_global_parallelism(previous_parallelism);
    result
}

fn predict_age(model: &AgeModel, query: &AgeQuery) -> Option<AgePrediction> {
    let (age, _) = model.estimate_age_unfiltered(&create_observation(query))?;
    Some(AgePrediction {
        age_years: (age.estimate - EXACT_AGE_OFFSET_YEARS).max(MIN_AGE_YEARS),
        interval: Some(age.low - EXACT_AGE_OFFSET_YEARS..=age.high - EXACT_AGE_OFFSET_YEARS),
    })
}

fn create_observation(query: &AgeQuery) -> GaitObservation {
    GaitObservation {
        downsampled_gei: query.gei.to_downsampled(),
        measures: query.measures,
    }
}
