//! The probability that a stated age is true.
//!
//! The donors who state one age are a mixture of honest donors and liars. Three things raise the liars' share: an age
//! that few visitors have, more donors of exactly that age than chance explains, and bodies that suit another age. So
//! donors who agree on a lie are evidence against each other.

use std::sync::LazyLock;

use super::StatedAge;
use super::distribution::{AgeDistribution, BIN_COUNT, BIN_LOG_AGES};
use crate::math::stats;

// These priors are judgements.
/// The fraction of donors who lie independently, per year of stated age: 3% over a century.
const LIE_RATE_PER_YEAR: f64 = 0.0003;
/// The true ages of [`ADOLESCENT_LIAR_FRACTION`] of liars. The others have the donors' age distribution.
const ADOLESCENT_YEARS: std::ops::Range<f64> = 11.0..19.0;
const ADOLESCENT_LIAR_FRACTION: f64 = 0.6;
/// A stated age is false only if it is further than this from the true age, in log age.
const MIN_LIE_LOG_RATIO: f64 = 0.3;
/// The probability that a group tells the same lie, for any one stated age.
const LYING_GROUP_PROBABILITY: f64 = 0.004;
/// The probabilities that an honest group, such as a school class, has any one age.
const MINOR_GROUP_PROBABILITY: f64 = 0.03;
const ADULT_GROUP_PROBABILITY: f64 = 0.0003;
/// The possible sizes of a group, as fractions of all donors.
const GROUP_FRACTIONS: [f64; 7] = [0.0125, 0.025, 0.05, 0.1, 0.2, 0.4, 0.8];
/// A group's expected size is at least this many donors.
const MIN_GROUP_SIZE: f64 = 2.0;
/// Lies such as a parent's age spread over a band of stated ages. This is its radius, in log age.
const BAND_RADIUS: f64 = 0.2;
/// Pairs of a fraction of liars in a band and its prior probability.
const BAND_HYPOTHESES: [(f64, f64); 6] = [
    (0.0, 0.95),
    (0.1, 0.01),
    (0.2, 0.01),
    (0.35, 0.01),
    (0.55, 0.01),
    (0.8, 0.01),
];
/// Under [`LiePrior::Sceptical`], the liars' fraction rises to this between two stated ages. A young adult looks like an
/// adolescent in any case.
const SCEPTICAL_LIAR_FRACTION: f64 = 0.75;
const SCEPTICAL_ONSET_YEARS: f64 = 22.0;
const SCEPTICAL_FULL_YEARS: f64 = 35.0;
/// Is added to each likelihood ratio, because a measure can be wrong while the stated age is true.
const MIN_LIKELIHOOD_RATIO: f64 = 0.002;

static ADOLESCENT_DISTRIBUTION: LazyLock<AgeDistribution> = LazyLock::new(|| {
    AgeDistribution::from_fn(|bin_index| f64::from(ADOLESCENT_YEARS.contains(&BIN_LOG_AGES[bin_index].exp())))
});

/// How well a walk suits its stated age. Both ratios are to its likelihood for a random donor.
#[derive(Clone, Copy)]
pub struct AgeClaim {
    age: StatedAge,
    honest_likelihood_ratio: f64,
    liar_likelihood_ratio: f64,
}

impl AgeClaim {
    /// `likelihood` is that of the walk at each true age, and must not depend on `age`.
    pub fn new(age: StatedAge, likelihood: &AgeDistribution, donor_population: &AgeDistribution) -> Self {
        let log_age = age.to_years().ln();
        let mut donor_likelihood = 0.0;
        let mut liar_likelihood = 0.0;
        let mut liar_probability = 0.0;
        for bin_index in 0..BIN_COUNT {
            let donor_probability = donor_population.get_probability(bin_index);
            donor_likelihood += donor_probability * likelihood.get_probability(bin_index);
            if (BIN_LOG_AGES[bin_index] - log_age).abs() > MIN_LIE_LOG_RATIO {
                let probability = ADOLESCENT_LIAR_FRACTION * ADOLESCENT_DISTRIBUTION.get_probability(bin_index)
                    + (1.0 - ADOLESCENT_LIAR_FRACTION) * donor_probability;
                liar_likelihood += probability * likelihood.get_probability(bin_index);
                liar_probability += probability;
            }
        }
        let posterior = donor_population.apply_likelihood(likelihood);
        Self {
            age,
            honest_likelihood_ratio: posterior.compute_year_probability(age)
                / donor_population.compute_year_probability(age)
                + MIN_LIKELIHOOD_RATIO,
            liar_likelihood_ratio: liar_likelihood / liar_probability / donor_likelihood + MIN_LIKELIHOOD_RATIO,
        }
    }
}

/// The expected numbers of honest donors and of liars who state one age.
#[derive(Clone, Copy)]
struct ClaimRates {
    honest_count: f64,
    liar_count: f64,
}

impl ClaimRates {
    fn compute_intensity(self, claim: &AgeClaim) -> f64 {
        self.honest_count * claim.honest_likelihood_ratio + self.liar_count * claim.liar_likelihood_ratio
    }

    /// The likelihood of a marked Poisson process.
    fn compute_log_likelihood(self, claims: &[AgeClaim]) -> f64 {
        let log_intensity_sum: f64 = claims.iter().map(|claim| self.compute_intensity(claim).ln()).sum();
        log_intensity_sum - self.honest_count - self.liar_count
    }
}

struct RateHypothesis {
    rates: ClaimRates,
    probability: f64,
}

/// What is assumed of stated ages before the walks are examined.
#[derive(Clone, Copy)]
pub enum LiePrior {
    Realistic,
    /// Many stated ages are false. A model that is fitted on this assumption learns little from a group of liars, and so
    /// can expose them.
    Sceptical,
}

impl LiePrior {
    fn get_min_liar_fraction(self, age: StatedAge) -> f64 {
        match self {
            Self::Realistic => 0.0,
            Self::Sceptical => stats::interpolate_linear(
                &[
                    (SCEPTICAL_ONSET_YEARS, 0.0),
                    (SCEPTICAL_FULL_YEARS, SCEPTICAL_LIAR_FRACTION),
                ],
                age.to_years(),
            ),
        }
    }
}

pub struct CredibilityModel {
    donor_population: AgeDistribution,
    /// Indexed by stated age.
    hypotheses: Vec<Vec<RateHypothesis>>,
}

impl CredibilityModel {
    /// `donor_population` is the age distribution of honest donors.
    pub fn fit(claims: &[AgeClaim], donor_population: AgeDistribution, lie_prior: LiePrior) -> Self {
        let donor_count = claims.len().max(1) as f64;
        let mut claims_by_age = vec![Vec::new(); usize::from(u8::MAX) + 1];
        for &claim in claims {
            claims_by_age[usize::from(claim.age.0)].push(claim);
        }
        let fit_age = |age: StatedAge| {
            let honest_count = donor_count * donor_population.compute_year_probability(age);
            let band_fraction =
                estimate_band_liar_fraction(age, &claims_by_age).max(lie_prior.get_min_liar_fraction(age));
            let rates = ClaimRates {
                honest_count,
                liar_count: donor_count * LIE_RATE_PER_YEAR + honest_count * band_fraction / (1.0 - band_fraction),
            };
            let mut hypotheses = list_hypotheses(age, rates, donor_count);
            let log_weights = hypotheses.iter().map(|hypothesis| {
                hypothesis.probability.ln()
                    + hypothesis
                        .rates
                        .compute_log_likelihood(&claims_by_age[usize::from(age.0)])
            });
            let probabilities = normalise_log_weights(log_weights.collect());
            for (hypothesis, probability) in hypotheses.iter_mut().zip(probabilities) {
                hypothesis.probability = probability;
            }
            hypotheses
        };
        Self {
            hypotheses: (0..=u8::MAX).map(StatedAge).map(fit_age).collect(),
            donor_population,
        }
    }

    /// Returns the probability that `age` is true of a walk that has `likelihood`.
    pub fn compute_credibility(&self, age: StatedAge, likelihood: &AgeDistribution) -> f64 {
        let claim = AgeClaim::new(age, likelihood, &self.donor_population);
        self.hypotheses[usize::from(age.0)]
            .iter()
            .map(|RateHypothesis { rates, probability }| {
                probability * rates.honest_count * claim.honest_likelihood_ratio / rates.compute_intensity(&claim)
            })
            .sum()
    }
}

/// Lists `rates` alone, with a lying group and with an honest group, each with its prior weight.
fn list_hypotheses(age: StatedAge, rates: ClaimRates, donor_count: f64) -> Vec<RateHypothesis> {
    let honest_group_probability = if age.is_minor() {
        MINOR_GROUP_PROBABILITY
    } else {
        ADULT_GROUP_PROBABILITY
    };
    let mut hypotheses = vec![RateHypothesis {
        rates,
        probability: 1.0,
    }];
    for fraction in GROUP_FRACTIONS {
        let group_size = (fraction * donor_count).max(MIN_GROUP_SIZE);
        hypotheses.push(RateHypothesis {
            rates: ClaimRates {
                liar_count: rates.liar_count + group_size,
                ..rates
            },
            probability: LYING_GROUP_PROBABILITY / GROUP_FRACTIONS.len() as f64,
        });
        hypotheses.push(RateHypothesis {
            rates: ClaimRates {
                honest_count: rates.honest_count + group_size,
                ..rates
            },
            probability: honest_group_probability / GROUP_FRACTIONS.len() as f64,
        });
    }
    hypotheses
}

/// Returns the posterior mean fraction of liars among the donors who state about `age`. It uses only their walks: their
/// number may be due to the museum's mix of visitors. Each stated age has the same weight, so that a group at one age
/// does not discredit the next ages.
fn estimate_band_liar_fraction(age: StatedAge, claims_by_age: &[Vec<AgeClaim>]) -> f64 {
    let is_in_band = |claim: &AgeClaim| (claim.age.to_years() / age.to_years()).ln().abs() < BAND_RADIUS;
    let band: Vec<&Vec<AgeClaim>> = claims_by_age
        .iter()
        .filter(|claims| claims.first().is_some_and(is_in_band))
        .collect();
    let median_count = stats::compute_median(band.iter().map(|claims| claims.len() as f64));
    let log_weights = BAND_HYPOTHESES.map(|(fraction, probability)| {
        let rates = ClaimRates {
            honest_count: 1.0 - fraction,
            liar_count: fraction,
        };
        let compute_log_likelihood = |claims: &&Vec<AgeClaim>| {
            let weight = (2.0 * median_count / claims.len() as f64).min(1.0);
            weight * rates.compute_log_likelihood(claims)
        };
        probability.ln() + band.iter().map(compute_log_likelihood).sum::<f64>()
    });
    normalise_log_weights(log_weights.into())
        .into_iter()
        .zip(BAND_HYPOTHESES)
        .map(|(probability, (fraction, _))| probability * fraction)
        .sum()
}

fn normalise_log_weights(log_weights: Vec<f64>) -> Vec<f64> {
    let max_log_weight = log_weights.iter().copied().fold(f64::MIN, f64::max);
    let weights: Vec<f64> = log_weights
        .into_iter()
        .map(|log_weight| (log_weight - max_log_weight).exp())
        .collect();
    let weight_sum: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / weight_sum).collect()
}
