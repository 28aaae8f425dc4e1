//! The list of recognition methods, and the dispatch to their implementations.

use super::matcher::GeiMatcher;
use super::rank_svm::RankSvm;
use super::training_set::{LabelledGeis, RecognitionOptions};
use super::{discriminant, networks};
use crate::research::{ProgressReporter, Result};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum RecognitionMethod {
    /// Direct matching, by the distance between pixels
    Dm,
    /// Linear discriminant analysis of the principal components
    PcaLda,
    /// The same, after a gait energy response function and Gabor filters
    Gerf,
    /// RankSVM on absolute differences
    Rsvm,
    /// A network that learns to name the training subjects
    Geinet,
    /// A network that learns from pairs
    Siamese,
    /// Our strongest: Gabor filters, a tuned discriminant analysis, and angles in place of distances
    Best,
}

impl RecognitionMethod {
    pub(super) fn train_matcher(
        self,
        training_set: &LabelledGeis,
        options: RecognitionOptions,
        progress: &ProgressReporter,
    ) -> Result<GeiMatcher> {
        progress.start_stage("training", 1);
        Ok(match self {
            Self::Dm => GeiMatcher::Direct,
            Self::PcaLda => GeiMatcher::Projected(discriminant::train_pca_lda(training_set)),
            Self::Gerf => GeiMatcher::Projected(discriminant::train_gerf(training_set, options.seed)),
            Self::Best => GeiMatcher::Projected(discriminant::train_tuned_lda(training_set)),
            Self::Rsvm => GeiMatcher::RankSvm(RankSvm::fit(training_set, options.seed, progress)),
            Self::Geinet => GeiMatcher::Projected(networks::train_geinet(training_set, options, progress)?),
            Self::Siamese => GeiMatcher::Projected(networks::train_siamese_network(training_set, options, progress)?),
        })
    }
}
