//! The list of age methods, and the dispatch to their implementations.

use super::regressor::AgeRegressor;
use super::training_set::AgeTrainingSet;
use super::{booth, cnn, fusion, gpr, mlg, ordinal, svr};
use crate::gait::vectors::PairwiseDistances;
use crate::io::text::get_value_name;
use crate::research::{EvaluationError, Result};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum AgeMethod {
    /// What the booth uses, with measures.csv if it is there
    Booth,
    /// Active-set Gaussian process regression on the pixels
    Gpr,
    /// Support vector regression, linear
    SvrLinear,
    /// Support vector regression, with a Gaussian kernel
    SvrGaussian,
    /// Multi-label-guided subspace
    Mlg,
    /// Ordinary-preserving linear discriminant analysis
    Oplda,
    /// Ordinary-preserving margin Fisher analysis
    Opmfa,
    /// Classifies the age group, then regresses within it
    AgeGroup,
    /// A weighted mean of the seven above
    Fusion,
    /// A small network that gives a distribution over age
    Cnn,
}

impl AgeMethod {
    /// Fails if the method cannot be trained on `subject_count` subjects.
    pub fn check_training_size(self, subject_count: usize) -> Result<()> {
        let (min_count, max_count) = match self {
            Self::Booth => (0, usize::MAX),
            Self::Gpr => (1, usize::MAX),
            Self::Mlg | Self::Oplda | Self::Opmfa | Self::Cnn => (2, usize::MAX),
            Self::SvrLinear | Self::SvrGaussian | Self::AgeGroup => (2, PairwiseDistances::MAX_GEI_COUNT),
            Self::Fusion => (6, PairwiseDistances::MAX_GEI_COUNT),
        };
        let method_name = get_value_name(&self);
        if subject_count < min_count {
            return Err(EvaluationError::TooFewTrainingSubjects {
                method_name,
                min_count,
                subject_count,
            });
        }
        if subject_count > max_count {
            return Err(EvaluationError::TooManyTrainingSubjects {
                method_name,
                max_count,
                subject_count,
            });
        }
        Ok(())
    }

    pub(super) fn train_regressor<'a>(self, training_set: &AgeTrainingSet<'a>) -> Result<AgeRegressor<'a>> {
        training_set.start_training_stage();
        Ok(match self {
            Self::Booth => booth::train_regressor(training_set),
            Self::Gpr => gpr::train_regressor(training_set),
            Self::SvrLinear => svr::train_linear_svr(training_set),
            Self::SvrGaussian => svr::train_gaussian_svr(training_set),
            Self::Mlg => mlg::train_regressor(training_set),
            Self::Oplda => ordinal::train_oplda_regressor(training_set),
            Self::Opmfa => ordinal::train_opmfa_regressor(training_set),
            Self::AgeGroup => svr::train_age_group_regressor(training_set),
            Self::Fusion => fusion::train_regressor(training_set)?,
            Self::Cnn => cnn::train_regressor(training_set)?,
        })
    }
}
