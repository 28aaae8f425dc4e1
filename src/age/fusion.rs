//! Turns the GPR's correction into a likelihood over age, with as much weight as it earns on held-out donors.
//!
//! The GPR is treated as one more measurement of log age. Its value is the one that would move a normal prior's mean by
//! the correction. Multiplying by its likelihood keeps both modes of a bimodal prior until the GEI tells them apart.

use super::StatedAge;
use super::distribution::{AgeDistribution, BIN_COUNT, BIN_LOG_AGES, compute_student_t_density};
use super::learner::GprPrediction;
use crate::math::stats;

/// The predicted ages at which the gain and the measurement's deviation are fitted.
const KNOT_YEARS: [f64; 3] = [7.0, 17.0, 40.0];
const PARAMETER_COUNT: usize = 1 + 2 * KNOT_YEARS.len();
const GAIN: ParameterPrior = ParameterPrior {
    mean: 0.7,
    deviation: 0.25,
    bounds: [0.0, 1.5],
};
/// The lower bound keeps the prior's exclusion of anatomically impossible ages.
const PRIOR_EXPONENT: ParameterPrior = ParameterPrior {
    mean: 1.0,
    deviation: 0.15,
    bounds: [0.2, 1.0],
};
const LOG_DEVIATION: ParameterPrior = ParameterPrior {
    mean: -0.4,
    deviation: 0.5,
    bounds: [-4.0, 1.5],
};
const PARAMETER_PRIORS: [ParameterPrior; PARAMETER_COUNT] = [
    PRIOR_EXPONENT,
    GAIN,
    GAIN,
    GAIN,
    LOG_DEVIATION,
    LOG_DEVIATION,
    LOG_DEVIATION,
];
/// The steps of the coordinate descent, in prior standard deviations.
const STEP_SIZES: [f64; 6] = [1.0, 1.0, 0.5, 0.5, 0.25, 0.25];
const MAX_STEP_COUNT: usize = 6;
/// Is added to the probability of a stated age, which bounds the influence of a false one.
const MIN_LABEL_PROBABILITY: f64 = 1e-4;
/// Pairs of a sample count and the cost of an estimate's error, in nats per year. The likelihood barely depends on where
/// a wide posterior's median is, but errors are too noisy to fit to a small sample.
const ERROR_WEIGHTS: [(f64, f64); 2] = [(300.0, 0.0), (1000.0, 0.5)];

struct ParameterPrior {
    mean: f64,
    deviation: f64,
    bounds: [f64; 2],
}

/// A prediction for a donor who was excluded from the fit.
pub struct LabelledPrediction<'a> {
    pub prediction: &'a GprPrediction,
    pub age: StatedAge,
    pub credibility: f64,
}

/// In the order of [`PARAMETER_PRIORS`]: the exponent of the prior and then, at each of [`KNOT_YEARS`], the factor for
/// the GPR's correction and the logarithm of the measurement's deviation.
#[derive(Clone, Copy, Debug)]
pub struct FusionParameters([f64; PARAMETER_COUNT]);

impl FusionParameters {
    /// Maximises the posterior probability of the parameters by coordinate descent.
    pub fn fit(samples: &[LabelledPrediction], donor_population: &AgeDistribution) -> Self {
        let mut best = Self(PARAMETER_PRIORS.map(|prior| prior.mean));
        let mut best_cost = best.compute_cost(samples, donor_population);
        for step_size in STEP_SIZES {
            for (index, prior) in PARAMETER_PRIORS.iter().enumerate() {
                for step in [-step_size, step_size] {
                    for _ in 0..MAX_STEP_COUNT {
                        let mut candidate = best;
                        let [min, max] = prior.bounds;
                        candidate.0[index] = (best.0[index] + step * prior.deviation).clamp(min, max);
                        let cost = candidate.compute_cost(samples, donor_population);
                        if cost >= best_cost {
                            break;
                        }
                        best = candidate;
                        best_cost = cost;
                    }
                }
            }
        }
        best
    }

    /// Returns the joint likelihood of the GEI and of the measures that the learner uses.
    pub fn compute_likelihood(
        &self,
        prediction: &GprPrediction,
        donor_population: &AgeDistribution,
    ) -> AgeDistribution {
        let prior = prediction.prior_moments;
        let [prior_exponent, knot_values @ ..] = &self.0;
        let (gains, log_deviations) = knot_values.split_at(KNOT_YEARS.len());
        let interpolate_knots = |values: &[f64]| {
            let knots: [_; KNOT_YEARS.len()] = std::array::from_fn(|index| (KNOT_YEARS[index].ln(), values[index]));
            stats::interpolate_linear(&knots, prior.mean + prediction.log_age_correction)
        };
        let weight = prediction.weight.max(f64::EPSILON);
        let exponent = 1.0 - weight * (1.0 - prior_exponent);
        let deviation = interpolate_knots(log_deviations).exp() * (prediction.variance_ratio / weight).sqrt();
        let inverse_kalman_gain = 1.0 + exponent * (deviation / prior.deviation).powi(2);
        let correction = weight * interpolate_knots(gains) * prediction.log_age_correction;
        let measured_log_age = prior.mean + correction * inverse_kalman_gain;
        let log_ages: &[f64; BIN_COUNT] = &BIN_LOG_AGES;
        AgeDistribution::from_fn(|bin_index| {
            let donor_probability = donor_population.get_probability(bin_index);
            let prior_weight = donor_probability * prediction.measure_likelihood.get_probability(bin_index);
            prior_weight.powf(exponent) / donor_probability
                * compute_student_t_density((log_ages[bin_index] - measured_log_age) / deviation)
        })
    }

    /// Returns the negative log posterior, plus a loss for the error of each median.
    fn compute_cost(&self, samples: &[LabelledPrediction], donor_population: &AgeDistribution) -> f64 {
        let penalty: f64 = PARAMETER_PRIORS
            .iter()
            .zip(self.0)
            .map(|(prior, value)| 0.5 * ((value - prior.mean) / prior.deviation).powi(2))
            .sum();
        let error_weight = stats::interpolate_linear(&ERROR_WEIGHTS, samples.len() as f64);
        let compute_loss = |sample: &LabelledPrediction| {
            let posterior =
                donor_population.apply_likelihood(&self.compute_likelihood(sample.prediction, donor_population));
            let log_probability = (posterior.compute_year_probability(sample.age) + MIN_LABEL_PROBABILITY).ln();
            let error_years = (posterior.compute_quantile(0.5) - sample.age.to_years()).abs();
            sample.credibility * (error_weight * error_years - log_probability)
        };
        penalty + samples.iter().map(compute_loss).sum::<f64>()
    }
}
