//! Calibrates a learner's weight and prediction interval on predictions for held-out donors.

use super::distribution::AgeDistribution;
use super::donors::WeightedDonor;
use super::evidence::{MeasureSet, MeasureVector, PriorMeasure};
use super::fusion::{FusionParameters, LabelledPrediction};
use super::interval::{CoverageSample, IntervalShares};
use super::learner::{GprPrediction, LearnerInput, ResidualLearner};
use super::prior::AgePrior;
use crate::gait::DownsampledGei;
use crate::math::stats;

/// Bounds the cost of fitting [`FusionParameters`].
const MAX_FUSION_SAMPLE_COUNT: usize = 2500;

/// A prediction for a donor who was excluded from the fit.
pub struct HeldOutPrediction {
    pub donor_index: usize,
    pub prediction: GprPrediction,
}

pub struct CalibratedLearner {
    pub learner: ResidualLearner,
    pub fusion: FusionParameters,
    /// `None` if cross-validation produced no prediction.
    pub interval_shares: Option<IntervalShares>,
}

impl CalibratedLearner {
    pub fn new(
        learner: ResidualLearner,
        held_out: &[HeldOutPrediction],
        donors: &[WeightedDonor],
        prior: &AgePrior,
    ) -> Self {
        let fusion = fit_fusion(held_out, donors, learner.get_donor_population());
        let coverage_samples: Vec<CoverageSample> = held_out
            .iter()
            .map(
                |HeldOutPrediction {
                     donor_index,
                     prediction,
                 }| {
                    let donor = &donors[*donor_index];
                    let posterior = prior
                        .population
                        .apply_likelihood(&fusion.compute_likelihood(prediction, learner.get_donor_population()));
                    CoverageSample::new(&posterior, donor.example.age.to_years(), donor.credibility)
                },
            )
            .collect();
        let interval_shares = held_out.first().map(|first| {
            let measure_set = match learner.options.input {
                LearnerInput::GeiOnly => MeasureSet::from_measures([PriorMeasure::Cadence]),
                LearnerInput::GeiAndMeasures => donors[first.donor_index].measures.get_measure_set(),
            };
            IntervalShares::fit(&prior.get_calibration(measure_set).coverage_samples, &coverage_samples)
        });
        Self {
            learner,
            fusion,
            interval_shares,
        }
    }

    /// Returns the joint likelihood of `gei` and of the measures that the learner uses, or `None` if there is no prediction.
    pub fn compute_likelihood(&self, gei: &DownsampledGei, measures: &MeasureVector) -> Option<AgeDistribution> {
        let prediction = self.learner.predict(gei, measures)?;
        Some(
            self.fusion
                .compute_likelihood(&prediction, self.learner.get_donor_population()),
        )
    }
}

pub fn fit_fusion(
    held_out: &[HeldOutPrediction],
    donors: &[WeightedDonor],
    donor_population: &AgeDistribution,
) -> FusionParameters {
    let samples: Vec<LabelledPrediction> = stats::sample_indices_evenly(held_out.len(), MAX_FUSION_SAMPLE_COUNT)
        .map(|index| {
            let donor = &donors[held_out[index].donor_index];
            LabelledPrediction {
                prediction: &held_out[index].prediction,
                age: donor.example.age,
                credibility: donor.credibility,
            }
        })
        .collect();
    FusionParameters::fit(&samples, donor_population)
}
