//! The recognition and carried-object methods and experiments of Uddin et al. (2018). They run on research sets only:
//! the booth never matches a visitor against its records.

pub mod carrying;
mod discriminant;
mod features;
mod matcher;
mod matching;
mod method;
mod networks;
mod projection;
mod rank_svm;
mod sections;
mod training_set;

use std::time::Instant;

use rand::RngExt;
use serde::Serialize;

pub use features::GeiFeature;
pub use matching::RecognitionRates;
pub use method::RecognitionMethod;
pub use sections::{build_report_sections, build_summary_table, run_training_size_study};
pub use training_set::RecognitionOptions;

use super::{EvaluationError, ProgressReporter, Result, SampleSplit, create_rng};
use crate::dataset::LoadedSubject;
use crate::gait::{CarryingLabel, Gei};
use crate::io::text::get_value_name;
use matching::MatchResults;
use training_set::LabelledGeis;

/// Needed for testing, and for training any method but direct matching.
const MIN_SUBJECT_COUNT: usize = 2;

pub type OptionalCarryingLabel = Option<CarryingLabel>;

/// The first GEI is with a carried object, whose position the label gives. Any other GEIs are without one.
pub type CarryingSample = LoadedSubject<OptionalCarryingLabel>;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum RecognitionProtocol {
    /// The gallery is without belongings, and the probes with them
    Cooperative,
    /// For half of the subjects, drawn from the seed, it is the other way round
    Uncooperative,
}

impl RecognitionProtocol {
    /// Returns the gallery and the probes, each with one GEI per sample.
    fn assign_geis<'a>(self, samples: &[&'a CarryingSample], seed: u64) -> (Vec<&'a Gei>, Vec<&'a Gei>) {
        let mut rng = create_rng(seed);
        samples
            .iter()
            .map(|sample| {
                let with_object = &sample.geis[0];
                let without_object = &sample.geis[1];
                let is_swapped = self == Self::Uncooperative && rng.random();
                if is_swapped {
                    (with_object, without_object)
                } else {
                    (without_object, with_object)
                }
            })
            .unzip()
    }
}

pub struct RecognitionEvaluation {
    pub method_name: String,
    pub protocol: RecognitionProtocol,
    pub metrics: RecognitionMetrics,
    matches: MatchResults,
}

#[derive(Serialize)]
pub struct RecognitionMetrics {
    #[serde(flatten)]
    pub rates: RecognitionRates,
    pub train_s: f64,
    /// Time to compute the features of the test GEIs.
    pub project_s: f64,
    /// Time to compare every probe with the whole gallery.
    pub match_s: f64,
}

/// Trains each method once, and tests it under each protocol. Every test sample must have at least two GEIs.
pub fn compare_methods(
    methods: &[RecognitionMethod],
    protocols: &[RecognitionProtocol],
    options: RecognitionOptions,
    split: &SampleSplit<OptionalCarryingLabel>,
    progress: &ProgressReporter,
) -> Result<Vec<RecognitionEvaluation>> {
    check_subject_counts(methods, split)?;
    let examples = split
        .training
        .iter()
        .enumerate()
        .flat_map(|(subject_index, sample)| sample.geis.iter().map(move |gei| (gei, subject_index)));
    let training_set = LabelledGeis::new(examples);
    let probe_labels: Vec<OptionalCarryingLabel> = split.test.iter().map(|sample| sample.labels).collect();

    let mut evaluations = Vec::new();
    for &method in methods {
        progress.set_job_name(get_value_name(&method));
        let training_start = Instant::now();
        let matcher = method.train_matcher(&training_set, options, progress)?;
        let train_s = training_start.elapsed().as_secs_f64();
        for &protocol in protocols {
            let (gallery, probes) = protocol.assign_geis(&split.test, options.seed);
            progress.start_stage("projecting", 1);
            let projection_start = Instant::now();
            let compute_distances = matcher.create_distance_function(&gallery, &probes)?;
            let project_s = projection_start.elapsed().as_secs_f64();

            let matching_start = Instant::now();
            let matches = MatchResults::from_distances(compute_distances, &probe_labels, progress);
            let metrics = RecognitionMetrics {
                rates: matches.overall.compute_rates(),
                train_s,
                project_s,
                match_s: matching_start.elapsed().as_secs_f64(),
            };
            evaluations.push(RecognitionEvaluation {
                method_name: get_value_name(&method),
                protocol,
                metrics,
                matches,
            });
        }
    }
    Ok(evaluations)
}

fn check_subject_counts(methods: &[RecognitionMethod], split: &SampleSplit<OptionalCarryingLabel>) -> Result<()> {
    if split.test.len() < MIN_SUBJECT_COUNT {
        return Err(EvaluationError::TooFewTestSubjects {
            min_count: MIN_SUBJECT_COUNT,
            subject_count: split.test.len(),
        });
    }
    if split.training.len() < MIN_SUBJECT_COUNT
        && let Some(method) = methods.iter().find(|&&method| method != RecognitionMethod::Dm)
    {
        return Err(EvaluationError::TooFewTrainingSubjects {
            method_name: get_value_name(method),
            min_count: MIN_SUBJECT_COUNT,
            subject_count: split.training.len(),
        });
    }
    Ok(())
}
