//! The input of every age method's training.

use std::cell::OnceCell;
use std::sync::Arc;

use super::AgeSample;
use super::principal_components::GeiPrincipalComponents;
use crate::gait::Gei;
use crate::gait::vectors::PairwiseDistances;
use crate::research::ProgressReporter;

#[derive(Clone, Copy)]
pub struct AgeMethodOptions {
    /// The number of nearest neighbours that `gpr` regresses on.
    pub active_set_size: usize,
    /// The width of `gpr`'s kernel, for pixel values from 0 to 1.
    pub kernel_width: f32,
    /// Whether the SVRs derive C and ε from the spread of the training ages instead of using the paper's values.
    pub derives_svr_parameters: bool,
    /// The booth's configured fraction of minors: a prior, which enough training subjects outweigh.
    pub minor_fraction: f64,
    /// `None` selects the network's default.
    pub epoch_count: Option<usize>,
    pub seed: u64,
}

/// The training samples, with a cache of the expensive results that several methods share.
pub struct AgeTrainingSet<'a> {
    pub samples: Vec<&'a AgeSample>,
    pub geis: Vec<&'a Gei>,
    pub ages: Vec<f32>,
    /// The number of queries that the trained regressor will receive.
    pub query_count: usize,
    pub options: AgeMethodOptions,
    pub progress: &'a ProgressReporter,
    pairwise_distances: OnceCell<Arc<PairwiseDistances<'a>>>,
    principal_components: OnceCell<Arc<GeiPrincipalComponents>>,
}

impl<'a> AgeTrainingSet<'a> {
    pub fn new(
        samples: &[&'a AgeSample],
        query_count: usize,
        options: AgeMethodOptions,
        progress: &'a ProgressReporter,
    ) -> Self {
        Self {
            samples: samples.into(),
            geis: samples.iter().map(|sample| &sample.geis[0]).collect(),
            ages: samples.iter().map(|sample| sample.labels.age.0.into()).collect(),
            query_count,
            options,
            progress,
            pairwise_distances: OnceCell::new(),
            principal_components: OnceCell::new(),
        }
    }

    pub fn start_training_stage(&self) {
        self.progress.start_stage("training", 1);
    }

    pub fn has_pairwise_distances(&self) -> bool {
        self.pairwise_distances.get().is_some()
    }

    pub fn get_pairwise_distances(&self) -> &Arc<PairwiseDistances<'a>> {
        self.pairwise_distances.get_or_init(|| {
            self.progress
                .start_stage("computing pairwise distances", self.geis.len());
            let distances = PairwiseDistances::with_progress(self.geis.clone(), |pair_count| {
                self.progress.advance_steps(pair_count / self.geis.len());
            });
            self.start_training_stage();
            distances.into()
        })
    }

    pub fn get_principal_components(&self) -> &Arc<GeiPrincipalComponents> {
        self.principal_components.get_or_init(|| {
            self.progress.start_stage("computing principal components", 1);
            GeiPrincipalComponents::fit(&self.geis).into()
        })
    }

    /// Returns the minimum and the maximum of `ages`.
    pub fn compute_age_range(&self) -> (f32, f32) {
        self.ages
            .iter()
            .fold((f32::MAX, 0.0), |(min, max), &age| (min.min(age), max.max(age)))
    }
}
