//! Fits the model's parts in order: the donors' credibility, the prior's adaptation, the learners and their calibration.

use std::sync::Arc;

use super::adaptation::adapt_cohorts;
use super::calibration::{CalibratedLearner, HeldOutPrediction, fit_fusion};
use super::cohort::CohortTable;
use super::credibility::{AgeClaim, CredibilityModel, LiePrior};
use super::distribution::AgeDistribution;
use super::donors::{WeightedDonor, build_age_histogram};
use super::features::FeatureBasis;
use super::learner::{LearnerInput, LearnerOptions, ResidualLearner};
use super::population::fit_age_distribution;
use super::prior::AgePrior;
use crate::math::stats;

const FOLD_COUNT: usize = 6;
/// With fewer donors, nothing is cross-validated.
const MIN_VALIDATED_DONOR_COUNT: usize = 12;
/// The number of times that credibility and the prior's adaptation are fitted to each other. The first round uses the
/// built-in norms, which no donor can influence.
const CREDIBILITY_ROUND_COUNT: usize = 4;
/// The first round of cross-validation starts from [`LiePrior::Sceptical`] and exposes liars. The second calibrates the
/// learners without them.
const VALIDATION_ROUND_COUNT: usize = 2;
/// Bounds the number of visitors, and of imported examples, that those rounds use.
const MAX_ADAPTATION_SAMPLE_COUNT: usize = 3000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FitMode {
    /// For tables of measures, which need only the prior and the age distribution of visitors.
    PriorOnly,
    /// For start-up: learns the distance, and calibrates, on fewer examples.
    Quick,
    Full,
}

impl FitMode {
    /// Further examples would barely change a fit's parameters, so they can be added to the model afterwards.
    pub fn get_max_sample_count(self) -> usize {
        match self {
            Self::PriorOnly | Self::Quick => 2 * MAX_ADAPTATION_SAMPLE_COUNT,
            Self::Full => FitBudget::FULL.max_validated_count,
        }
    }
}

/// Bounds the cost of a fit.
#[derive(Clone, Copy)]
struct FitBudget {
    max_pilot_count: usize,
    max_validated_count: usize,
    /// No further fold is evaluated once this many donors have been held out.
    target_held_out_count: usize,
}

impl FitBudget {
    const FULL: Self = Self {
        max_pilot_count: 2500,
        max_validated_count: 15_000,
        target_held_out_count: 2500,
    };
    const QUICK: Self = Self {
        max_pilot_count: 600,
        max_validated_count: 1200,
        target_held_out_count: 200,
    };
}

/// The fraction of visitors who are minors.
#[derive(Clone, Copy)]
pub enum MinorFraction {
    Fixed(f64),
    /// The donors represent the visitors, and correct this initial value.
    Estimated(f64),
}

/// Weighs stated ages by the measures alone. Imported examples have their own age distribution and their own errors.
pub struct DonorScreening {
    visitors: CredibilityModel,
    imports: CredibilityModel,
}

impl DonorScreening {
    pub fn assign_credibility(&self, donors: &mut [WeightedDonor], prior: &AgePrior) {
        for donor in donors.iter_mut().filter(|donor| !donor.example.is_verified) {
            let model = if donor.is_visitor() {
                &self.visitors
            } else {
                &self.imports
            };
            donor.credibility =
                model.compute_credibility(donor.example.age, &prior.compute_likelihood(&donor.measures));
        }
    }
}

pub struct TrainedParts {
    /// Adapted to the donors.
    pub prior: Arc<AgePrior>,
    pub screening: DonorScreening,
    /// Trained on every example, because it needs no measures.
    pub gei_only: CalibratedLearner,
    pub gei_and_measures: CalibratedLearner,
}

pub struct ModelTrainer {
    pub cohorts: CohortTable,
    pub minor_fraction: MinorFraction,
}

impl ModelTrainer {
    pub fn fit_parts(&self, mut donors: Vec<WeightedDonor>, mode: FitMode) -> TrainedParts {
        // Without cross-validation nothing can clear a suspect, so the sceptical prior also screens donors added later.
        let lie_prior = if donors.len() < MIN_VALIDATED_DONOR_COUNT {
            LiePrior::Sceptical
        } else {
            LiePrior::Realistic
        };
        let (screening, mut prior) = self.fit_screening(&donors, lie_prior);
        let budget = if mode == FitMode::Full {
            FitBudget::FULL
        } else {
            FitBudget::QUICK
        };
        if mode == FitMode::PriorOnly {
            donors.clear();
        }
        screening.assign_credibility(&mut donors, &prior);

        let mut options = [LearnerInput::GeiOnly, LearnerInput::GeiAndMeasures].map(|input| LearnerOptions {
            input,
            max_pilot_count: budget.max_pilot_count,
            pilot_noise_variance: None,
        });
        let mut held_out = [Vec::new(), Vec::new()];
        if donors.len() >= MIN_VALIDATED_DONOR_COUNT {
            let mut suspects = donors.clone();
            let (sceptical_screening, sceptical_prior) = self.fit_screening(&donors, LiePrior::Sceptical);
            sceptical_screening.assign_credibility(&mut suspects, &sceptical_prior);
            for _ in 0..VALIDATION_ROUND_COUNT {
                held_out = self.cross_validate(&suspects, &mut options, budget);
                revise_credibility(&mut donors, &suspects, &held_out, &prior);
                suspects.clone_from(&donors);
            }
        }
        if !donors.is_empty() {
            prior = self.fit_prior(&donors);
        }

        let prior = Arc::new(prior);
        let basis = Arc::new(FeatureBasis::fit(&donors));
        let [gei_only, gei_and_measures] = std::array::from_fn(|index| {
            let learner = ResidualLearner::fit(&donors, options[index], prior.clone(), basis.clone());
            CalibratedLearner::new(learner, &held_out[index], &donors, &prior)
        });
        TrainedParts {
            prior,
            screening,
            gei_only,
            gei_and_measures,
        }
    }

    fn fit_prior(&self, donors: &[WeightedDonor]) -> AgePrior {
        let histogram = build_age_histogram(donors.iter().filter(|donor| donor.is_visitor()));
        let minor_fraction = match self.minor_fraction {
            MinorFraction::Fixed(fraction) => fraction,
            MinorFraction::Estimated(fraction) => build_age_histogram(donors.iter()).estimate_minor_fraction(fraction),
        };
        AgePrior::new(
            adapt_cohorts(&self.cohorts, &sample_donors(donors, WeightedDonor::is_visitor)),
            fit_age_distribution(&histogram, minor_fraction),
        )
    }

    /// Also returns the prior that is adapted to the screened donors.
    fn fit_screening(&self, donors: &[WeightedDonor], lie_prior: LiePrior) -> (DonorScreening, AgePrior) {
        let mut sample = sample_donors(donors, WeightedDonor::is_visitor);
        let visitor_count = sample.len();
        sample.extend(sample_donors(donors, |donor| !donor.is_visitor()));
        for donor in sample.iter_mut().filter(|donor| !donor.example.is_verified) {
            donor.credibility = 0.0;
        }
        let mut prior = self.fit_prior(&[]);
        let mut run_round = || {
            let (visitors, imports) = sample.split_at(visitor_count);
            let [visitors, imports] = [visitors, imports].map(|group| {
                let likelihoods = group.iter().map(|donor| prior.compute_likelihood(&donor.measures));
                fit_credibility(group, likelihoods, &prior, lie_prior)
            });
            let screening = DonorScreening { visitors, imports };
            screening.assign_credibility(&mut sample, &prior);
            prior = self.fit_prior(&sample);
            screening
        };
        for _ in 1..CREDIBILITY_ROUND_COUNT {
            run_round();
        }
        let screening = run_round();
        (screening, prior)
    }

    /// Each fold refits everything that could leak the held-out donors. The first selects the noise variances in `options`.
    fn cross_validate(
        &self,
        donors: &[WeightedDonor],
        options: &mut [LearnerOptions; 2],
        budget: FitBudget,
    ) -> [Vec<HeldOutPrediction>; 2] {
        let mut held_out = [Vec::new(), Vec::new()];
        for options in &mut *options {
            options.pilot_noise_variance = None;
        }
        // A large import must not crowd out the booth's own donors.
        let has_height = |index: usize| donors[index].measures.has_height();
        let donor_indices = stats::sample_two_strata(donors.len(), has_height, budget.max_validated_count);
        let fold_count = (FOLD_COUNT * budget.target_held_out_count)
            .div_ceil(donor_indices.len())
            .min(FOLD_COUNT);
        for fold_index in 0..fold_count {
            let training_donors: Vec<WeightedDonor> = (0..donor_indices.len())
                .filter(|index| index % FOLD_COUNT != fold_index)
                .map(|index| donors[donor_indices[index]])
                .collect();
            let prior = Arc::new(self.fit_prior(&training_donors));
            let basis = Arc::new(FeatureBasis::fit(&training_donors));
            for (options, predictions) in options.iter_mut().zip(&mut held_out) {
                let learner = ResidualLearner::fit(&training_donors, *options, prior.clone(), basis.clone());
                *options = learner.options;
                let test_indices = donor_indices.iter().skip(fold_index).step_by(FOLD_COUNT);
                predictions.extend(test_indices.filter_map(|&donor_index| {
                    let donor = &donors[donor_index];
                    let prediction = learner.predict(&donor.example.observation.downsampled_gei, &donor.measures)?;
                    Some(HeldOutPrediction {
                        donor_index,
                        prediction,
                    })
                }));
            }
        }
        held_out
    }
}

fn sample_donors<'a>(
    donors: &[WeightedDonor<'a>],
    is_selected: impl Fn(&WeightedDonor<'a>) -> bool,
) -> Vec<WeightedDonor<'a>> {
    let selected: Vec<&WeightedDonor> = donors.iter().filter(|donor| is_selected(donor)).collect();
    stats::sample_indices_evenly(selected.len(), MAX_ADAPTATION_SAMPLE_COUNT)
        .map(|index| *selected[index])
        .collect()
}

/// `likelihoods` yields one for each of `donors`.
fn fit_credibility(
    donors: &[WeightedDonor],
    likelihoods: impl Iterator<Item = AgeDistribution>,
    prior: &AgePrior,
    lie_prior: LiePrior,
) -> CredibilityModel {
    let donor_population =
        build_age_histogram(donors.iter()).fit_donor_distribution(prior.population.compute_minor_fraction());
    let claims: Vec<AgeClaim> = donors
        .iter()
        .zip(likelihoods)
        .map(|(donor, likelihood)| AgeClaim::new(donor.example.age, &likelihood, &donor_population))
        .collect();
    CredibilityModel::fit(&claims, donor_population, lie_prior)
}

/// Weighs each held-out donor's stated age again, by what the other donors predict for them. `held_out` was predicted with
/// the credibilities in `previous_donors`.
fn revise_credibility(
    donors: &mut [WeightedDonor],
    previous_donors: &[WeightedDonor],
    held_out: &[Vec<HeldOutPrediction>; 2],
    prior: &AgePrior,
) {
    let [gei_only_predictions, measured_predictions] = held_out;
    for (predictions, has_height) in [(gei_only_predictions, false), (measured_predictions, true)] {
        let samples: Vec<&HeldOutPrediction> = predictions
            .iter()
            .filter(|sample| donors[sample.donor_index].measures.has_height() == has_height)
            .collect();
        if samples.is_empty() {
            continue;
        }
        let histogram = build_age_histogram(predictions.iter().map(|sample| &previous_donors[sample.donor_index]));
        let donor_population = histogram.fit_donor_distribution(prior.population.compute_minor_fraction());
        let fusion = fit_fusion(predictions, previous_donors, &donor_population);
        let likelihoods: Vec<AgeDistribution> = samples
            .iter()
            .map(|sample| fusion.compute_likelihood(&sample.prediction, &donor_population))
            .collect();
        let group: Vec<WeightedDonor> = samples
            .iter()
            .map(|sample| previous_donors[sample.donor_index])
            .collect();
        let model = fit_credibility(&group, likelihoods.iter().cloned(), prior, LiePrior::Realistic);
        for (sample, likelihood) in samples.iter().zip(&likelihoods) {
            let donor = &mut donors[sample.donor_index];
            if !donor.example.is_verified {
                donor.credibility = model.compute_credibility(donor.example.age, likelihood);
            }
        }
    }
}
