//! Classifies the position of a carried object, from the GEI in which it is carried.

mod sections;

use std::sync::LazyLock;
use std::time::Instant;

use clap::ValueEnum;
use clap::builder::PossibleValue;
use serde::Serialize;

pub use sections::{build_report_sections, build_summary_table};

use super::matcher::GeiMatcher;
use super::training_set::LabelledGeis;
use super::{CarryingSample, OptionalCarryingLabel, RecognitionMethod, RecognitionOptions};
use crate::gait::svm::SvmClassifier;
use crate::gait::vectors::PairwiseDistances;
use crate::gait::{CarryingLabel, Gei};
use crate::io::text::get_value_name;
use crate::math::stats;
use crate::research::{EvaluationError, ProgressReporter, QUERY_BATCH_SIZE, Result, SampleSplit, map_columns};

const LABEL_COUNT: usize = CarryingLabel::ALL.len();
/// Balancing never reduces a label to fewer training subjects than this. Otherwise one rare label, which is typical of
/// a booth's records, would leave too few subjects for every label.
const MIN_SUBJECTS_PER_LABEL: usize = 30;

/// A GEI, and the index of its label in [`CarryingLabel::ALL`].
type CarryingExample<'a> = (&'a Gei, usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CarryingMethod {
    /// Selects the label whose training subjects have the lowest mean distance under a recognition method.
    NearestClass(RecognitionMethod),
    Msvm,
}

impl ValueEnum for CarryingMethod {
    fn value_variants<'a>() -> &'a [Self] {
        static VARIANTS: LazyLock<Vec<CarryingMethod>> = LazyLock::new(|| {
            RecognitionMethod::value_variants()
                .iter()
                .copied()
                .map(CarryingMethod::NearestClass)
                .chain([CarryingMethod::Msvm])
                .collect()
        });
        &VARIANTS
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::NearestClass(method) => method.to_possible_value(),
            Self::Msvm => Some(PossibleValue::new("msvm").help("A multi-class SVM with a cubic kernel")),
        }
    }
}

pub struct CarryingEvaluation {
    pub method_name: String,
    pub metrics: CarryingMetrics,
}

#[derive(Serialize)]
pub struct CarryingMetrics {
    /// Correct classification rate: the fraction of test subjects whose label is predicted correctly.
    pub ccr: f64,
    /// The unweighted mean of the rates of the labels that have test subjects.
    pub mean_ccr: f64,
    pub labels: [&'static str; LABEL_COUNT],
    /// One row per true label, with the fraction of its subjects for each predicted label.
    pub confusion: [[f64; LABEL_COUNT]; LABEL_COUNT],
    pub test_per_label: [usize; LABEL_COUNT],
    pub training_per_label: [usize; LABEL_COUNT],
    pub train_s: f64,
}

impl CarryingMetrics {
    fn new(training_labels: &[usize], test_labels: &[usize], predicted_labels: &[usize], train_s: f64) -> Self {
        let label_pairs = test_labels.iter().zip(predicted_labels);
        let mut confusion_counts = [[0_usize; LABEL_COUNT]; LABEL_COUNT];
        for (&true_label, &predicted_label) in label_pairs.clone() {
            confusion_counts[true_label][predicted_label] += 1;
        }
        let test_per_label = count_labels(test_labels);
        let confusion = std::array::from_fn(|label| {
            confusion_counts[label].map(|count| count as f64 / test_per_label[label].max(1) as f64)
        });
        let tested_labels = (0..LABEL_COUNT).filter(|&label| test_per_label[label] > 0);
        Self {
            ccr: stats::compute_fraction(label_pairs, |(true_label, predicted_label)| {
                true_label == predicted_label
            }),
            mean_ccr: stats::compute_mean(tested_labels.map(|label| confusion[label][label])),
            labels: CarryingLabel::ALL.map(CarryingLabel::get_code),
            confusion,
            test_per_label,
            training_per_label: count_labels(training_labels),
            train_s,
        }
    }
}

/// Trains each method on a class-balanced training set, and tests it. Samples without a label are skipped.
pub fn compare_methods(
    methods: &[CarryingMethod],
    options: RecognitionOptions,
    split: &SampleSplit<OptionalCarryingLabel>,
    progress: &ProgressReporter,
) -> Result<Vec<CarryingEvaluation>> {
    let training_examples = balance_classes(&list_examples(&split.training))?;
    let (test_geis, test_labels): (Vec<&Gei>, Vec<usize>) = list_examples(&split.test).into_iter().unzip();
    if test_geis.is_empty() {
        return Err(EvaluationError::TooFewTestSubjects {
            min_count: 1,
            subject_count: 0,
        });
    }
    if methods.contains(&CarryingMethod::Msvm) && training_examples.len() > PairwiseDistances::MAX_GEI_COUNT {
        return Err(EvaluationError::TooManyTrainingSubjects {
            method_name: get_value_name(&CarryingMethod::Msvm),
            max_count: PairwiseDistances::MAX_GEI_COUNT,
            subject_count: training_examples.len(),
        });
    }
    let training_set = LabelledGeis::new(training_examples.iter().copied());
    let training_labels: Vec<usize> = training_examples.iter().map(|&(_, label)| label).collect();

    let mut evaluations = Vec::new();
    for method in methods {
        let method_name = get_value_name(method);
        progress.set_job_name(&method_name);
        let training_start = Instant::now();
        let train_s;
        let predicted_labels: Vec<usize> = match method {
            CarryingMethod::Msvm => {
                progress.start_stage("training", 1);
                let classifier = SvmClassifier::fit_cubic(training_set.geis.clone(), &training_labels);
                train_s = training_start.elapsed().as_secs_f64();
                test_geis
                    .chunks(QUERY_BATCH_SIZE)
                    .flat_map(|batch| classifier.predict(batch))
                    .collect()
            }
            CarryingMethod::NearestClass(recognition_method) => {
                let matcher = recognition_method.train_matcher(&training_set, options, progress)?;
                train_s = training_start.elapsed().as_secs_f64();
                predict_nearest_labels(&matcher, &training_set, &training_labels, &test_geis)?
            }
        };
        let metrics = CarryingMetrics::new(&training_labels, &test_labels, &predicted_labels, train_s);
        evaluations.push(CarryingEvaluation { method_name, metrics });
    }
    Ok(evaluations)
}

/// For each of `test_geis`, returns the label of the class with the lowest mean distance.
fn predict_nearest_labels(
    matcher: &GeiMatcher,
    training_set: &LabelledGeis,
    training_labels: &[usize],
    test_geis: &[&Gei],
) -> Result<Vec<usize>> {
    let compute_distances = matcher.create_distance_function(&training_set.geis, test_geis)?;
    Ok(map_columns(test_geis.len(), compute_distances, |_, distances| {
        let compute_mean_distance =
            |members: &[usize]| stats::compute_mean(members.iter().map(|&index| distances[index].into()));
        training_set
            .class_members
            .iter()
            .min_by(|a, b| compute_mean_distance(a).total_cmp(&compute_mean_distance(b)))
            .map_or(0, |members| training_labels[members[0]])
    }))
}

fn list_examples<'a>(samples: &[&'a CarryingSample]) -> Vec<CarryingExample<'a>> {
    samples
        .iter()
        .filter_map(|sample| Some((&sample.geis[0], sample.labels? as usize)))
        .collect()
}

fn count_labels(labels: &[usize]) -> [usize; LABEL_COUNT] {
    let mut counts = [0; LABEL_COUNT];
    for &label in labels {
        counts[label] += 1;
    }
    counts
}

/// Truncates each class to the size of the smallest, but not below `MIN_SUBJECTS_PER_LABEL`, and interleaves the
/// classes.
fn balance_classes<'a>(examples: &[CarryingExample<'a>]) -> Result<Vec<CarryingExample<'a>>> {
    let mut classes = vec![Vec::new(); LABEL_COUNT];
    for &(gei, label) in examples {
        classes[label].push((gei, label));
    }
    classes.retain(|members| !members.is_empty());
    if classes.len() < 2 {
        return Err(EvaluationError::TooFewCarryingLabels);
    }
    let smallest_class_size = classes.iter().map(Vec::len).min().unwrap_or(0);
    Ok((0..smallest_class_size.max(MIN_SUBJECTS_PER_LABEL))
        .flat_map(|index| classes.iter().filter_map(move |members| members.get(index).copied()))
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compute_balanced_sizes(class_sizes: [usize; 3]) -> [usize; 3] {
        let gei = Gei::from_fn(|_| 0);
        let examples: Vec<_> = (0..3)
            .flat_map(|label| vec![(&gei, label); class_sizes[label]])
            .collect();
        let mut balanced_sizes = [0; 3];
        for (_, label) in balance_classes(&examples).unwrap() {
            balanced_sizes[label] += 1;
        }
        balanced_sizes
    }

    #[test]
    fn balancing_truncates_to_smallest_non_empty_class() {
        assert_eq!(compute_balanced_sizes([90, 40, 0]), [40, 40, 0]);
    }

    #[test]
    fn balancing_keeps_minimum_subjects_per_label() {
        assert_eq!(compute_balanced_sizes([90, 20, 1]), [30, 20, 1]);
    }
}
