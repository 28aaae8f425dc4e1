//! The age methods and experiments of Xu et al. (2017).

mod booth;
mod cnn;
mod comparison;
mod failures;
mod fusion;
mod gei_search;
mod gpr;
mod method;
mod mlg;
mod neighbours;
mod offset_gram;
mod ordinal;
mod packed_geis;
mod principal_components;
mod regressor;
mod studies;
mod subgroups;
mod svr;
mod training_set;

use std::time::Instant;

use serde::Serialize;

pub use comparison::{build_comparison_sections, build_summary_table};
pub use method::AgeMethod;
pub use studies::AgeStudy;
pub use training_set::AgeMethodOptions;

use super::{EvaluationError, ProgressReporter, QUERY_BATCH_SIZE, Result, SampleSplit};
use crate::dataset::{AgeLabels, LoadedSubject};
use crate::io::text::get_value_name;
use crate::math::stats;
use regressor::{AgePrediction, AgeQuery};
use subgroups::AdulthoodFilter;
use training_set::AgeTrainingSet;

/// This many test subjects are queried one at a time, as in a booth, and timed. The rest are queried in batches.
const TIMED_QUERY_COUNT: usize = 100;
/// The paper's two smaller active set sizes for `gpr`.
const SMALLER_ACTIVE_SET_SIZES: [usize; 2] = [10, 100];

pub type AgeSample = LoadedSubject<AgeLabels>;

pub struct AgeEvaluation {
    pub method_name: String,
    pub metrics: AgeMetrics,
    /// One age in years per test subject.
    pub estimates: Vec<f64>,
}

#[derive(Serialize)]
pub struct AgeMetrics {
    /// Mean absolute error, in years.
    pub mae: f64,
    /// Cumulative score: the fraction of estimates within 5 years of the label.
    pub cs5: f64,
    pub train_s: f64,
    /// Median time of a single query.
    pub query_ms: f64,
    /// The fraction of prediction intervals that contain the label. `None` if the method gives no intervals.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage_minors: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage_adults: Option<f64>,
}

/// Trains and tests each of `methods`. If there are several, `gpr` also runs with the paper's smaller active sets.
pub fn compare_methods(
    methods: &[AgeMethod],
    options: AgeMethodOptions,
    split: &SampleSplit<AgeLabels>,
    progress: &ProgressReporter,
) -> Result<Vec<AgeEvaluation>> {
    for method in methods {
        method.check_training_size(split.training.len())?;
    }
    let evaluate_variant = |method, method_name: String, options| -> Result<AgeEvaluation> {
        progress.set_job_name(&method_name);
        let evaluation = evaluate_method(method, options, &split.training, &split.test, progress)?;
        Ok(AgeEvaluation {
            method_name,
            ..evaluation
        })
    };
    let mut evaluations = Vec::new();
    for &method in methods {
        if method == AgeMethod::Gpr && methods.len() > 1 {
            for active_set_size in SMALLER_ACTIVE_SET_SIZES {
                if active_set_size != options.active_set_size {
                    let options = AgeMethodOptions {
                        active_set_size,
                        ..options
                    };
                    evaluations.push(evaluate_variant(method, format!("gpr-k{active_set_size}"), options)?);
                }
            }
        }
        evaluations.push(evaluate_variant(method, get_value_name(&method), options)?);
    }
    Ok(evaluations)
}

fn evaluate_method(
    method: AgeMethod,
    options: AgeMethodOptions,
    training_samples: &[&AgeSample],
    test_samples: &[&AgeSample],
    progress: &ProgressReporter,
) -> Result<AgeEvaluation> {
    if test_samples.is_empty() {
        return Err(EvaluationError::TooFewTestSubjects {
            min_count: 1,
            subject_count: 0,
        });
    }
    method.check_training_size(training_samples.len())?;
    let training_start = Instant::now();
    let regressor = method.train_regressor(&AgeTrainingSet::new(
        training_samples,
        test_samples.len(),
        options,
        progress,
    ))?;
    let train_s = training_start.elapsed().as_secs_f64();

    progress.start_stage("testing", test_samples.len());
    let queries: Vec<AgeQuery> = test_samples
        .iter()
        .map(|sample| AgeQuery::from_sample(sample))
        .collect();
    let (timed_queries, batched_queries) = queries.split_at(TIMED_QUERY_COUNT.min(queries.len()));
    let mut predictions = Vec::new();
    let mut batch_times_ms = Vec::new();
    for batch in timed_queries.chunks(1).chain(batched_queries.chunks(QUERY_BATCH_SIZE)) {
        let batch_start = Instant::now();
        predictions.extend(regressor(batch)?);
        batch_times_ms.push(1000.0 * batch_start.elapsed().as_secs_f64());
        progress.advance_steps(batch.len());
    }
    let predictions: Vec<AgePrediction> = predictions
        .into_iter()
        .zip(test_samples)
        .map(|(prediction, sample)| {
            prediction.ok_or_else(|| EvaluationError::NoUsableFeatures {
                subject_id: sample.id.clone(),
            })
        })
        .collect::<Result<_>>()?;

    let estimates: Vec<f64> = predictions.iter().map(|prediction| prediction.age_years).collect();
    let metrics = AgeMetrics {
        mae: stats::compute_mean(iter_signed_errors(&estimates, test_samples).map(f64::abs)),
        cs5: compute_cumulative_score(&estimates, test_samples, 5.0),
        train_s,
        query_ms: stats::compute_median(batch_times_ms.into_iter().take(TIMED_QUERY_COUNT)),
        coverage: compute_coverage(&predictions, test_samples, AdulthoodFilter::All),
        coverage_minors: compute_coverage(&predictions, test_samples, AdulthoodFilter::Minors),
        coverage_adults: compute_coverage(&predictions, test_samples, AdulthoodFilter::Adults),
    };
    Ok(AgeEvaluation {
        method_name: get_value_name(&method),
        metrics,
        estimates,
    })
}

fn compute_coverage(predictions: &[AgePrediction], samples: &[&AgeSample], filter: AdulthoodFilter) -> Option<f64> {
    let indicators = predictions
        .iter()
        .zip(samples)
        .filter(|(_, sample)| filter.matches_sample(sample))
        .filter_map(|(prediction, sample)| Some(prediction.interval.as_ref()?.contains(&get_age_years(sample))));
    compute_optional_mean(indicators.map(f64::from))
}

/// The fraction of `estimates` whose absolute error is at most `tolerance_years`.
fn compute_cumulative_score(estimates: &[f64], samples: &[&AgeSample], tolerance_years: f64) -> f64 {
    stats::compute_fraction(iter_signed_errors(estimates, samples), |error| {
        error.abs() <= tolerance_years
    })
}

/// A data set's labels are in completed years.
fn get_age_years(sample: &AgeSample) -> f64 {
    sample.labels.age.0.into()
}

/// Each estimate minus its label, in years.
fn iter_signed_errors(estimates: &[f64], samples: &[&AgeSample]) -> impl Iterator<Item = f64> {
    estimates
        .iter()
        .zip(samples)
        .map(|(estimate, sample)| estimate - get_age_years(sample))
}

/// Returns `None` if `values` is empty.
fn compute_optional_mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values = values.peekable();
    values.peek().is_some().then(|| stats::compute_mean(values))
}
