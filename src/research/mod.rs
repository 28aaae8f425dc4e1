//! The papers' methods and experiments on a data set. Independent of the station.

pub mod age;
mod network;
mod patches;
mod progress;
pub mod recognition;

use std::ops::Range;

use faer::Mat;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

pub use progress::ProgressReporter;

use crate::dataset::{LoadedSubject, TrainTestSplit};

/// Number of queries that are evaluated in one matrix operation.
const QUERY_BATCH_SIZE: usize = 1024;

#[derive(Debug, thiserror::Error)]
pub enum EvaluationError {
    #[error("at least {min_count} test subjects are needed, and there are {subject_count}")]
    TooFewTestSubjects { min_count: usize, subject_count: usize },
    #[error("{method_name} needs at least {min_count} training subjects, and there are {subject_count}")]
    TooFewTrainingSubjects {
        method_name: String,
        min_count: usize,
        subject_count: usize,
    },
    #[error(
        "{method_name} takes at most {max_count} training subjects, and there are {subject_count}; set --train-limit"
    )]
    TooManyTrainingSubjects {
        method_name: String,
        max_count: usize,
        subject_count: usize,
    },
    #[error("the training set must contain at least two carrying labels")]
    TooFewCarryingLabels,
    #[error("cannot estimate the age of {subject_id}: no training subjects, and no measures that the method uses")]
    NoUsableFeatures { subject_id: String },
    #[error("the neural network failed: {0}")]
    Network(#[from] candle_core::Error),
}

pub type Result<T, E = EvaluationError> = std::result::Result<T, E>;

/// The borrowed training and test samples of an experiment, with labels of type `L`.
pub struct SampleSplit<'a, L> {
    pub training: Vec<&'a LoadedSubject<L>>,
    pub test: Vec<&'a LoadedSubject<L>>,
}

impl<'a, L> From<&'a TrainTestSplit<L>> for SampleSplit<'a, L> {
    fn from(split: &'a TrainTestSplit<L>) -> Self {
        Self {
            training: split.training.iter().collect(),
            test: split.test.iter().collect(),
        }
    }
}

type ExperimentRng = rand_chacha::ChaCha8Rng;

fn create_rng(seed: u64) -> ExperimentRng {
    ExperimentRng::seed_from_u64(seed)
}

/// Draws up to `max_count` items, in random order.
fn sample_without_replacement<T: Copy>(items: &[T], max_count: usize, rng: &mut ExperimentRng) -> Vec<T> {
    items.sample(rng, max_count).copied().collect()
}

/// Maps each column of a matrix that is too large for memory. `compute_columns` returns the given range of columns,
/// and `map_column` receives a column's index and values.
fn map_columns<T: Send>(
    column_count: usize,
    compute_columns: impl Fn(Range<usize>) -> Mat<f32>,
    map_column: impl Fn(usize, &[f32]) -> T + Sync,
) -> Vec<T> {
    let mut results = Vec::with_capacity(column_count);
    for start_index in (0..column_count).step_by(QUERY_BATCH_SIZE) {
        let columns = compute_columns(start_index..(start_index + QUERY_BATCH_SIZE).min(column_count));
        results.par_extend(
            (0..columns.ncols())
                .into_par_iter()
                .map(|offset| map_column(start_index + offset, columns.col_as_slice(offset))),
        );
    }
    results
}

/// Training set sizes from the series 10, 20, 50, 100, … between 2% and 90% of `full_size`, followed by `full_size`.
fn list_training_sizes(full_size: usize) -> Vec<usize> {
    (1..7)
        .flat_map(|exponent| [1, 2, 5].map(|mantissa| mantissa * 10_usize.pow(exponent)))
        .filter(|&size| size >= full_size / 50 && 10 * size < 9 * full_size)
        .chain([full_size])
        .collect()
}
