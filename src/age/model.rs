//! The booth's age model: the prior, and two learners whose weight grows with the number of examples.

use std::collections::HashSet;
use std::sync::Arc;

use super::cohort::{ProportionAllowances, build_cohorts};
use super::distribution::AgeDistribution;
use super::donors::WeightedDonor;
use super::evidence::{AgeMeasures, EvidenceKind, MeasureVector};
use super::interval::IntervalShares;
use super::prior::AgePrior;
use super::training::{FitMode, MinorFraction, ModelTrainer, TrainedParts};
use super::{ADULT_AGE_YEARS, AgeAnswer, EstimateBasis, GaitObservation, PopulationNorms, StatedAge, TrainingExample};

/// The weight of an example with measures, which is from this booth, relative to an example without.
const MEASURED_EXAMPLE_WEIGHT: f64 = 4.0;
/// Discounts the GEI-only learner when measures are used too, because the GEI and the measures are correlated.
const REDUNDANCY_DISCOUNT: f64 = 0.8;
/// A stated age needs review if it lies in a tail of the posterior that has this probability.
const REVIEW_TAIL_PROBABILITY: f64 = 0.002;
/// An estimate is attributed to donors if they narrow the prior's interval to below this fraction, in log age.
const DONOR_BASIS_WIDTH_RATIO: f64 = 0.7;

pub struct AgeAssessment {
    /// The result of [`AgeModel::estimate_age`].
    pub estimate: Option<(AgeAnswer, EstimateBasis)>,
    pub is_stated_age_implausible: bool,
}

/// The state of belief after one piece of evidence, and all those before it.
#[derive(Clone, Debug)]
pub struct EvidenceStep {
    pub kind: EvidenceKind,
    pub posterior: AgeDistribution,
}

pub struct AgeModel {
    /// The learners keep only the coordinates of these examples.
    example_keys: HashSet<u64>,
    parts: TrainedParts,
    /// The priors for tables, which need not come from this lane and so are not adapted to it.
    body_table_prior: AgePrior,
    silhouette_table_prior: AgePrior,
}

struct AgePosterior {
    distribution: AgeDistribution,
    interval_shares: IntervalShares,
    /// Without a height, a brisk adult has a young child's mode, which must not be preferred.
    has_height: bool,
}

impl AgePosterior {
    fn from_prior(prior: &AgePrior, measures: &MeasureVector) -> Self {
        Self {
            distribution: prior.compute_posterior(measures),
            interval_shares: prior.get_calibration(measures.get_measure_set()).interval_shares,
            has_height: measures.has_height(),
        }
    }

    fn compute_answer(&self) -> AgeAnswer {
        let answer = self.interval_shares.compute_answer(&self.distribution);
        if self.has_height {
            answer.prefer_child_mode()
        } else {
            answer
        }
    }
}

impl AgeModel {
    /// `minor_fraction` is the expected fraction of visitors who are minors.
    pub fn fit(examples: Vec<Arc<TrainingExample>>, minor_fraction: f64, mode: FitMode) -> Self {
        Self::fit_with_norms(PopulationNorms::get_builtin(), examples, minor_fraction, mode)
    }

    pub fn fit_with_norms(
        norms: &PopulationNorms,
        examples: Vec<Arc<TrainingExample>>,
        minor_fraction: f64,
        mode: FitMode,
    ) -> Self {
        Self::fit_with_options(norms, examples, MinorFraction::Fixed(minor_fraction), mode)
    }

    /// For `examples` that, unlike a booth's donors, are a random sample of the people to be estimated. Their credible
    /// ages correct `initial_minor_fraction`.
    pub fn fit_to_random_sample(examples: Vec<Arc<TrainingExample>>, initial_minor_fraction: f64) -> Self {
        let minor_fraction = MinorFraction::Estimated(initial_minor_fraction);
        Self::fit_with_options(PopulationNorms::get_builtin(), examples, minor_fraction, FitMode::Full)
    }

    fn fit_with_options(
        norms: &PopulationNorms,
        mut examples: Vec<Arc<TrainingExample>>,
        minor_fraction: MinorFraction,
        mode: FitMode,
    ) -> Self {
        let trainer = ModelTrainer {
            cohorts: build_cohorts(norms, &ProportionAllowances::SILHOUETTE),
            minor_fraction,
        };
        let parts = trainer.fit_parts(create_donors(&examples), mode);
        if mode == FitMode::PriorOnly {
            examples.clear();
        }
        let population = &parts.prior.population;
        Self {
            example_keys: examples.iter().map(|example| example.key).collect(),
            body_table_prior: AgePrior::new(build_cohorts(norms, &ProportionAllowances::BODY), population.clone()),
            silhouette_table_prior: AgePrior::new(trainer.cohorts, population.clone()),
            parts,
        }
    }

    pub fn count_examples(&self) -> usize {
        self.example_keys.len()
    }

    /// `examples` affect the next estimate. Each replaces any earlier example with the same `key`.
    pub fn add_examples(&mut self, examples: Vec<Arc<TrainingExample>>) {
        let replaced_keys = examples
            .iter()
            .map(|example| example.key)
            .filter(|key| self.example_keys.contains(key))
            .collect();
        self.remove_examples(&replaced_keys);

        let mut donors = create_donors(&examples);
        self.parts.screening.assign_credibility(&mut donors, &self.parts.prior);
        self.parts.gei_only.learner.add_donors(&donors);
        self.parts.gei_and_measures.learner.add_donors(&donors);
        self.example_keys.extend(examples.iter().map(|example| example.key));
    }

    /// Removes the examples from the GPR immediately. They still influence the prior's adaptation and the learnt distance until
    /// the model is refitted.
    pub fn remove_examples(&mut self, keys: &HashSet<u64>) {
        if keys.is_empty() {
            return;
        }
        for key in keys {
            self.example_keys.remove(key);
        }
        self.parts.gei_only.learner.remove_examples(keys);
        self.parts.gei_and_measures.learner.remove_examples(keys);
    }

    /// Uses only the built-in norms and the age distribution of visitors. Returns `None` if `measures` has no height or
    /// pace.
    ///
    /// Proportions are taken as measured on the body, unless there is a `step_length_share`, which only a silhouette has.
    pub fn estimate_from_measures(&self, measures: &AgeMeasures) -> Option<AgeAnswer> {
        let prior = match measures.gait.step_length_share {
            Some(_) => &self.silhouette_table_prior,
            None => &self.body_table_prior,
        };
        let mut measures = *measures;
        measures.gait.back_straightness_deg = None;
        let measures = MeasureVector::from_measures(&measures);
        (!measures.is_empty()).then(|| AgePosterior::from_prior(prior, &measures).compute_answer())
    }

    /// Returns `None` if `observation` has no usable measures and the model has no examples, or if the only evidence is
    /// a pace that fits both a minor and an adult.
    pub fn estimate_age(&self, observation: &GaitObservation) -> Option<(AgeAnswer, EstimateBasis)> {
        self.estimate_and_check_age(observation, None).estimate
    }

    /// Like [`Self::estimate_age`], but also returns inconclusive estimates, as an evaluation must score every subject.
    pub fn estimate_age_unfiltered(&self, observation: &GaitObservation) -> Option<(AgeAnswer, EstimateBasis)> {
        let measures = MeasureVector::from_observation(observation);
        self.estimate_from_posterior(&measures, &self.compute_posterior(observation, &measures))
    }

    /// Estimates the age and checks `stated_age` from one posterior.
    pub fn estimate_and_check_age(
        &self,
        observation: &GaitObservation,
        stated_age: Option<StatedAge>,
    ) -> AgeAssessment {
        let measures = MeasureVector::from_observation(observation);
        let posterior = self.compute_posterior(observation, &measures);
        let estimate = self
            .estimate_from_posterior(&measures, &posterior)
            .filter(|&(age, basis)| basis != EstimateBasis::Pace || self.is_pace_conclusive(age, &posterior));
        let is_stated_age_implausible =
            stated_age.is_some_and(|age| !posterior.distribution.is_plausible(age, REVIEW_TAIL_PROBABILITY));
        AgeAssessment {
            estimate,
            is_stated_age_implausible,
        }
    }

    /// Returns the posterior after each kind of evidence that there is for `observation`, starting with
    /// [`EvidenceKind::Visitors`]. The last step has the posterior of [`Self::estimate_age_unfiltered`].
    pub fn trace_evidence(&self, observation: &GaitObservation) -> Vec<EvidenceStep> {
        let measures = MeasureVector::from_observation(observation);
        let mut kinds = vec![EvidenceKind::Visitors];
        kinds.extend(
            measures
                .get_measure_set()
                .iter_measures()
                .map(|measure| measure.get_kind()),
        );
        kinds.dedup();
        let mut steps: Vec<EvidenceStep> = kinds
            .into_iter()
            .map(|kind| EvidenceStep {
                kind,
                posterior: self.parts.prior.compute_posterior(&measures.truncate_after(kind)),
            })
            .collect();
        let donor_posterior = self.compute_donor_posterior(observation, &measures);
        steps.extend(donor_posterior.map(|posterior| EvidenceStep {
            kind: EvidenceKind::Donors,
            posterior: posterior.distribution,
        }));
        steps
    }

    /// A brisk adult has the cadence of a child. Pace supports a minor's age only if the interval excludes adults, and an
    /// adult's only if it makes a minor less probable than in the population.
    fn is_pace_conclusive(&self, age: AgeAnswer, posterior: &AgePosterior) -> bool {
        if age.estimate < ADULT_AGE_YEARS {
            age.high < ADULT_AGE_YEARS
        } else {
            posterior.distribution.compute_minor_fraction() < self.parts.prior.population.compute_minor_fraction()
        }
    }

    fn estimate_from_posterior(
        &self,
        measures: &MeasureVector,
        posterior: &AgePosterior,
    ) -> Option<(AgeAnswer, EstimateBasis)> {
        let answer = posterior.compute_answer();
        if measures.is_empty() {
            return (!self.example_keys.is_empty()).then_some((answer, EstimateBasis::DonorSimilarity));
        }
        let prior_answer = AgePosterior::from_prior(&self.parts.prior, measures).compute_answer();
        Some((answer, determine_basis(measures, answer, prior_answer)))
    }

    fn compute_posterior(&self, observation: &GaitObservation, measures: &MeasureVector) -> AgePosterior {
        self.compute_donor_posterior(observation, measures)
            .unwrap_or_else(|| AgePosterior::from_prior(&self.parts.prior, measures))
    }

    /// Returns `None` if neither learner has a prediction.
    fn compute_donor_posterior(&self, observation: &GaitObservation, measures: &MeasureVector) -> Option<AgePosterior> {
        let TrainedParts {
            prior,
            gei_only,
            gei_and_measures,
            ..
        } = &self.parts;
        let gei = &observation.downsampled_gei;
        let gei_only_weight = self.compute_gei_only_weight(measures);
        let joint_likelihood = gei_and_measures.compute_likelihood(gei, measures);
        let gei_likelihood = (gei_only_weight > 0.0)
            .then(|| gei_only.compute_likelihood(gei, measures))
            .flatten();
        if joint_likelihood.is_none() && gei_likelihood.is_none() {
            return None;
        }

        let likelihood = joint_likelihood.unwrap_or_else(|| prior.compute_likelihood(measures));
        let mut distribution = prior.population.apply_likelihood(&likelihood);
        if let Some(gei_likelihood) = gei_likelihood {
            distribution = AgeDistribution::from_fn(|bin_index| {
                distribution.get_probability(bin_index)
                    * gei_likelihood.get_probability(bin_index).powf(gei_only_weight)
            });
        }
        let dominant_learner = if gei_only_weight < REDUNDANCY_DISCOUNT / 2.0 {
            gei_and_measures
        } else {
            gei_only
        };
        Some(AgePosterior {
            distribution,
            interval_shares: dominant_learner
                .interval_shares
                .unwrap_or_else(|| prior.get_calibration(measures.get_measure_set()).interval_shares),
            has_height: measures.has_height(),
        })
    }

    /// Returns the exponent of the GEI-only learner's likelihood. It falls as examples with measures accumulate.
    fn compute_gei_only_weight(&self, measures: &MeasureVector) -> f64 {
        if !measures.has_height() {
            return 1.0;
        }
        let measured_count = self.parts.gei_and_measures.learner.count_points();
        // Unmeasured examples count only beyond a margin of 10% of `measured_count`.
        let unmeasured_weight = self
            .parts
            .gei_only
            .learner
            .count_points()
            .saturating_sub(measured_count * 11 / 10) as f64;
        let measured_weight = MEASURED_EXAMPLE_WEIGHT * measured_count as f64;
        REDUNDANCY_DISCOUNT * unmeasured_weight / (unmeasured_weight + measured_weight).max(1.0)
    }
}

fn create_donors(examples: &[Arc<TrainingExample>]) -> Vec<WeightedDonor<'_>> {
    examples
        .iter()
        .map(|example| WeightedDonor::from_example(example))
        .collect()
}

fn determine_basis(measures: &MeasureVector, estimate: AgeAnswer, prior_estimate: AgeAnswer) -> EstimateBasis {
    let compute_log_width = |interval: AgeAnswer| (interval.high / interval.low).ln();
    let has_height = measures.has_height();
    if has_height && prior_estimate.high < ADULT_AGE_YEARS {
        EstimateBasis::ChildHeight
    } else if compute_log_width(estimate) < DONOR_BASIS_WIDTH_RATIO * compute_log_width(prior_estimate) {
        EstimateBasis::DonorSimilarity
    } else if has_height {
        EstimateBasis::AdultHeight
    } else {
        EstimateBasis::Pace
    }
}
