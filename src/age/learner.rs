//! Learns the prior's residuals in log age, with an active-set GPR.

use std::collections::HashSet;
use std::sync::Arc;

use faer::{Col, Mat};

use super::distribution::{AgeDistribution, LogAgeMoments};
use super::donors::{WeightedDonor, build_age_histogram};
use super::evidence::MeasureVector;
use super::features::{FeatureBasis, FeatureInput, REFERENCE_LOG_AGE};
use super::gpr::{ActiveSet, GprPosterior};
use super::metric::PilotData;
use super::neighbours::{NeighbourIndex, Neighbourhood, quantise_feature};
use super::prior::AgePrior;
use crate::gait::DownsampledGei;
use crate::math::stats;

const ACTIVE_SET_SIZE: usize = 400;
/// The number of coordinates of a point: those of the learnt projection, and the prior's mean log age.
const COORDINATE_COUNT: usize = 64;
/// The weight of that last coordinate. Whatever the projection, it keeps adult donors far from a toddler.
const LOG_AGE_COORDINATE_WEIGHT: f64 = 0.5;
/// Pairs of a donor count and the kernel's length scale. More donors resolve finer structure.
const LENGTH_SCALES: [(f64, f64); 2] = [(300.0, 1.5), (2500.0, 1.05)];
/// The ratio of the GPR's noise variance to the pilot's, whose longer length scale implies a larger process variance.
const NOISE_VARIANCE_RATIO: f32 = 1.6;
/// Divided by the number of donors, this is added to the noise variance, because the projection overfits few donors.
const OVERFITTING_NOISE_VARIANCE: f32 = 40.0;
const MAX_NOISE_VARIANCE: f32 = 1.0;
/// Pairs of a donor count and the [`ActiveSet::compute_support`] at which a prediction has half of its weight. It falls
/// as cross-validation becomes able to judge the GPR.
const HALF_WEIGHT_SUPPORTS: [(f64, f64); 2] = [(30.0, 8.0), (300.0, 2.0)];
const MAX_TUNING_SAMPLE_COUNT: usize = 1000;
/// The number of donors whose features are computed at a time.
const BATCH_SIZE: usize = 1000;
/// The standard deviation of log age under a typical prior.
const TYPICAL_PRIOR_DEVIATION: f64 = 0.35;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LearnerInput {
    GeiOnly,
    /// Applies only to walks that have a height.
    GeiAndMeasures,
}

impl LearnerInput {
    /// Returns the part of `measures` that such a learner uses, or `None` if it does not apply to the walk.
    fn select_measures(self, measures: &MeasureVector) -> Option<MeasureVector> {
        match self {
            Self::GeiOnly => Some(MeasureVector::default()),
            Self::GeiAndMeasures => measures.has_height().then_some(*measures),
        }
    }
}

#[derive(Clone, Copy)]
pub struct LearnerOptions {
    pub input: LearnerInput,
    /// Bounds the cost of learning the projection.
    pub max_pilot_count: usize,
    /// `None` selects it from the donors.
    pub pilot_noise_variance: Option<f32>,
}

pub struct GprPrediction {
    /// The likelihood of the measures that the learner uses.
    pub measure_likelihood: AgeDistribution,
    /// The log age that those measures imply among the donors.
    pub prior_moments: LogAgeMoments,
    /// The GPR's correction to the mean of `prior_moments`.
    pub log_age_correction: f64,
    /// The ratio of the predictive variance to the noise variance. It is 1 where donors are dense.
    pub variance_ratio: f64,
    /// From 0 to 1. It grows with the number of donors who are like the walker.
    pub weight: f64,
}

/// A donor in the GPR, without their coordinates.
#[derive(Clone, Copy)]
struct RegressionPoint {
    key: u64,
    /// The prior's residual in log age, in units of [`compute_target_scale`].
    target: f32,
    noise_multiplier: f32,
}

pub struct ResidualLearner {
    pub options: LearnerOptions,
    prior: Arc<AgePrior>,
    donor_population: AgeDistribution,
    basis: Arc<FeatureBasis>,
    /// Maps features to all but the last coordinate.
    projection: Mat<f32>,
    length_scale: f32,
    noise_variance: f32,
    points: Vec<RegressionPoint>,
    /// One row per element of `points`.
    neighbour_index: NeighbourIndex,
}

impl ResidualLearner {
    pub fn fit(
        donors: &[WeightedDonor],
        options: LearnerOptions,
        prior: Arc<AgePrior>,
        basis: Arc<FeatureBasis>,
    ) -> Self {
        let usable_donors = select_usable_donors(donors, options.input);
        let histogram = build_age_histogram(usable_donors.iter().copied());
        let mut learner = Self {
            options,
            donor_population: histogram.fit_donor_distribution(prior.population.compute_minor_fraction()),
            prior,
            basis,
            projection: Mat::new(),
            length_scale: stats::interpolate_linear(&LENGTH_SCALES, usable_donors.len() as f64) as f32,
            noise_variance: MAX_NOISE_VARIANCE,
            points: Vec::new(),
            neighbour_index: NeighbourIndex::new(COORDINATE_COUNT),
        };
        let pilot_noise_variance = options.pilot_noise_variance.unwrap_or_else(|| {
            let sample_count = MAX_TUNING_SAMPLE_COUNT.min(options.max_pilot_count);
            learner
                .build_pilot_data(&usable_donors, sample_count)
                .select_noise_variance()
        });
        let pilot_data = learner.build_pilot_data(&usable_donors, options.max_pilot_count);
        let overfitting_variance = OVERFITTING_NOISE_VARIANCE / usable_donors.len().max(1) as f32;
        learner.options.pilot_noise_variance = Some(pilot_noise_variance);
        learner.projection = pilot_data.fit_projection(pilot_noise_variance, COORDINATE_COUNT - 1);
        learner.noise_variance =
            (NOISE_VARIANCE_RATIO * pilot_noise_variance + overfitting_variance).min(MAX_NOISE_VARIANCE);
        learner.add_donors(donors);
        learner
    }

    pub fn count_points(&self) -> usize {
        self.points.len()
    }

    pub fn get_donor_population(&self) -> &AgeDistribution {
        &self.donor_population
    }

    /// Adds `donors` to the GPR, without refitting the projection.
    pub fn add_donors(&mut self, donors: &[WeightedDonor]) {
        for batch in select_usable_donors(donors, self.options.input).chunks(BATCH_SIZE) {
            let (inputs, points) = self.prepare_donors(batch);
            for row in self.compute_rows(&inputs) {
                self.neighbour_index.push_row(&row);
            }
            self.points.extend(points);
        }
    }

    pub fn remove_examples(&mut self, keys: &HashSet<u64>) {
        for point_index in (0..self.points.len()).rev() {
            if keys.contains(&self.points[point_index].key) {
                self.points.swap_remove(point_index);
                self.neighbour_index.swap_remove_row(point_index);
            }
        }
    }

    /// Returns `None` if there are no donors, `measures` lacks a required height, or the kernel matrix cannot be
    /// factorised.
    pub fn predict(&self, gei: &DownsampledGei, measures: &MeasureVector) -> Option<GprPrediction> {
        let measures = self
            .options
            .input
            .select_measures(measures)
            .filter(|_| !self.points.is_empty())?;
        let measure_likelihood = self.prior.compute_likelihood(&measures);
        let prior_moments = self.compute_prior_moments(&measure_likelihood);
        let query_rows = self.compute_rows(&[FeatureInput {
            gei,
            measures,
            expected_log_age: prior_moments.mean,
        }]);
        let Neighbourhood { row_indices, gram } = self.neighbour_index.find_nearest(&query_rows[0], ACTIVE_SET_SIZE);
        let get_neighbour = |index: usize| self.points[row_indices[index]];
        let active_set = ActiveSet::new(gram, self.length_scale, |index| {
            self.noise_variance * get_neighbour(index).noise_multiplier
        })?;
        let GprPosterior { mean, variance } = active_set.predict(|index| get_neighbour(index).target);
        let support = active_set.compute_support();
        let half_weight_support = stats::interpolate_linear(&HALF_WEIGHT_SUPPORTS, self.points.len() as f64);
        Some(GprPrediction {
            measure_likelihood,
            prior_moments,
            log_age_correction: compute_target_scale(prior_moments) * mean,
            variance_ratio: 1.0 + variance / f64::from(self.noise_variance),
            weight: support / (support + half_weight_support),
        })
    }

    /// Uses the donors' own age distribution, so that a surplus of adult donors leaves no residual to learn.
    fn compute_prior_moments(&self, measure_likelihood: &AgeDistribution) -> LogAgeMoments {
        self.donor_population
            .apply_likelihood(measure_likelihood)
            .compute_log_moments()
    }

    fn prepare_donors<'a>(&self, donors: &[&WeightedDonor<'a>]) -> (Vec<FeatureInput<'a>>, Vec<RegressionPoint>) {
        let population_moments = self.donor_population.compute_log_moments();
        let prepare_donor = |donor: &&WeightedDonor<'a>| {
            let measures = self.options.input.select_measures(&donor.measures).unwrap_or_default();
            let moments = if measures.is_empty() {
                population_moments
            } else {
                self.compute_prior_moments(&self.prior.compute_likelihood(&measures))
            };
            let input = FeatureInput {
                gei: &donor.example.observation.downsampled_gei,
                measures,
                expected_log_age: moments.mean,
            };
            let point = RegressionPoint {
                key: donor.example.key,
                target: ((donor.example.age.to_years().ln() - moments.mean) / compute_target_scale(moments)) as f32,
                noise_multiplier: donor.credibility.powi(-2) as f32,
            };
            (input, point)
        };
        donors.iter().map(prepare_donor).unzip()
    }

    fn build_pilot_data(&self, donors: &[&WeightedDonor], max_count: usize) -> PilotData {
        let sample: Vec<_> = stats::sample_indices_evenly(donors.len(), max_count)
            .map(|index| donors[index])
            .collect();
        let (inputs, points) = self.prepare_donors(&sample);
        PilotData {
            features: self.basis.compute_features(&inputs),
            targets: Col::from_fn(points.len(), |index| points[index].target),
            noise_multipliers: points.iter().map(|point| point.noise_multiplier).collect(),
        }
    }

    /// Returns the quantised coordinates of each input.
    fn compute_rows(&self, inputs: &[FeatureInput]) -> Vec<Vec<i16>> {
        let coordinates = &self.projection * self.basis.compute_features(inputs);
        let compute_row = |(column, input): (usize, &FeatureInput)| {
            let age_coordinate = (LOG_AGE_COORDINATE_WEIGHT * (input.expected_log_age - REFERENCE_LOG_AGE)) as f32;
            coordinates
                .col(column)
                .iter()
                .copied()
                .chain([age_coordinate])
                .map(quantise_feature)
                .collect()
        };
        inputs.iter().enumerate().map(compute_row).collect()
    }
}

fn select_usable_donors<'a, 'b>(donors: &'a [WeightedDonor<'b>], input: LearnerInput) -> Vec<&'a WeightedDonor<'b>> {
    donors
        .iter()
        .filter(|donor| donor.is_credible() && input.select_measures(&donor.measures).is_some())
        .collect()
}

/// The square root is a compromise between scaling a residual by the prior's deviation and ignoring that.
fn compute_target_scale(prior_moments: LogAgeMoments) -> f64 {
    (prior_moments.deviation / TYPICAL_PRIOR_DEVIATION).sqrt()
}
