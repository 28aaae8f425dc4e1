//! A discrete distribution over age. The bins are logarithmic: each is 4% older than the previous one.

use std::ops::Range;
use std::sync::LazyLock;

use super::{ADULT_AGE_YEARS, MAX_AGE_YEARS, MIN_AGE_YEARS, StatedAge};

pub const BIN_COUNT: usize = 97;
const MINOR_BIN_COUNT: usize = 55;
/// The lower bound on a bin's weight, so that no age has zero probability.
const MIN_BIN_WEIGHT: f64 = 1e-200;
/// Above the rounding error of a difference of cumulative probabilities.
const MIN_YEAR_PROBABILITY: f64 = 1e-12;
const MIN_LOG_AGE_VARIANCE: f64 = 1e-4;
const STUDENT_T_DEGREES_OF_FREEDOM: i32 = 7;

/// The log age at the centre of each bin.
pub static BIN_LOG_AGES: LazyLock<[f64; BIN_COUNT]> =
    LazyLock::new(|| std::array::from_fn(|bin_index| compute_log_age(bin_index as f64 + 0.5)));

/// Converts a fractional bin index, from 0 to [`BIN_COUNT`], to a log age.
fn compute_log_age(bin_position: f64) -> f64 {
    let offset_from_adult = bin_position - MINOR_BIN_COUNT as f64;
    ADULT_AGE_YEARS.ln() + offset_from_adult * compute_bin_width(offset_from_adult)
}

/// The inverse of [`compute_log_age`]. It takes years, and clamps them to the bins' range.
fn compute_bin_position(years: f64) -> f64 {
    let log_ratio = (years.clamp(MIN_AGE_YEARS, MAX_AGE_YEARS) / ADULT_AGE_YEARS).ln();
    MINOR_BIN_COUNT as f64 + log_ratio / compute_bin_width(log_ratio)
}

/// Returns the width in log age of minors' bins if `offset_from_adult` is negative, and otherwise of adults' bins.
fn compute_bin_width(offset_from_adult: f64) -> f64 {
    if offset_from_adult < 0.0 {
        (ADULT_AGE_YEARS / MIN_AGE_YEARS).ln() / MINOR_BIN_COUNT as f64
    } else {
        (MAX_AGE_YEARS / ADULT_AGE_YEARS).ln() / (BIN_COUNT - MINOR_BIN_COUNT) as f64
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AgeCategory {
    Minor,
    Adult,
}

impl AgeCategory {
    pub const ALL: [Self; 2] = [Self::Minor, Self::Adult];

    pub fn from_years(years: f64) -> Self {
        if years < ADULT_AGE_YEARS {
            Self::Minor
        } else {
            Self::Adult
        }
    }

    pub fn get_bin_range(self) -> Range<usize> {
        match self {
            Self::Minor => 0..MINOR_BIN_COUNT,
            Self::Adult => MINOR_BIN_COUNT..BIN_COUNT,
        }
    }
}

/// Returns the bin that contains `years`, or the nearest one.
pub fn find_bin_index(years: f64) -> usize {
    (compute_bin_position(years) as usize).min(BIN_COUNT - 1)
}

/// The unnormalised density of a Student's t distribution, whose heavy tails tolerate outliers.
pub fn compute_student_t_density(t: f64) -> f64 {
    (1.0 + t.powi(2) / f64::from(STUDENT_T_DEGREES_OF_FREEDOM)).powi(-(STUDENT_T_DEGREES_OF_FREEDOM + 1) / 2)
}

/// The mean and the standard deviation of log age.
#[derive(Clone, Copy)]
pub struct LogAgeMoments {
    pub mean: f64,
    pub deviation: f64,
}

/// One bin of an [`AgeDistribution`].
#[derive(Clone, Debug, PartialEq)]
pub struct AgeBin {
    pub years: Range<f64>,
    pub probability: f64,
}

/// The probability of each bin. A likelihood has this type too, as only its ratios matter.
#[derive(Clone, Debug, PartialEq)]
pub struct AgeDistribution([f64; BIN_COUNT]);

impl AgeDistribution {
    /// Normalises the weights that `compute_weight` returns for each bin index.
    pub(super) fn from_fn(compute_weight: impl FnMut(usize) -> f64) -> Self {
        let weights: [f64; BIN_COUNT] = std::array::from_fn(compute_weight);
        let weights = weights.map(|weight| weight.max(MIN_BIN_WEIGHT));
        let total_weight: f64 = weights.iter().sum();
        Self(weights.map(|weight| weight / total_weight))
    }

    /// A Student's t distribution in log age, centred on `log_age`.
    pub(super) fn from_student_t(log_age: f64, scale: f64) -> Self {
        Self::from_fn(|bin_index| compute_student_t_density((BIN_LOG_AGES[bin_index] - log_age) / scale))
    }

    /// Bayes' rule.
    #[must_use]
    pub(super) fn apply_likelihood(&self, likelihood: &Self) -> Self {
        Self::from_fn(|bin_index| self.0[bin_index] * likelihood.0[bin_index])
    }

    /// Yields the bins from the youngest to the oldest. Their widths differ, so a density is a bin's `probability`
    /// divided by its width.
    pub fn iter_bins(&self) -> impl Iterator<Item = AgeBin> {
        let compute_edge_years = |bin_index: usize| compute_log_age(bin_index as f64).exp();
        self.0.iter().enumerate().map(move |(bin_index, &probability)| AgeBin {
            years: compute_edge_years(bin_index)..compute_edge_years(bin_index + 1),
            probability,
        })
    }

    pub(super) fn get_probability(&self, bin_index: usize) -> f64 {
        self.0[bin_index]
    }

    pub fn compute_minor_fraction(&self) -> f64 {
        self.0[AgeCategory::Minor.get_bin_range()].iter().sum()
    }

    pub(super) fn compute_log_moments(&self) -> LogAgeMoments {
        let compute_moment = |order| {
            self.0
                .iter()
                .zip(*BIN_LOG_AGES)
                .map(|(probability, log_age)| probability * log_age.powi(order))
                .sum::<f64>()
        };
        let mean = compute_moment(1);
        let variance = (compute_moment(2) - mean.powi(2)).max(MIN_LOG_AGE_VARIANCE);
        LogAgeMoments {
            mean,
            deviation: variance.sqrt(),
        }
    }

    /// Returns the age in years at which the cumulative probability reaches `level`.
    pub fn compute_quantile(&self, level: f64) -> f64 {
        let mut remaining_probability = level;
        for (bin_index, &probability) in self.0.iter().enumerate() {
            if probability >= remaining_probability {
                return compute_log_age(bin_index as f64 + remaining_probability / probability)
                    .exp()
                    .clamp(MIN_AGE_YEARS, MAX_AGE_YEARS);
            }
            remaining_probability -= probability;
        }
        MAX_AGE_YEARS
    }

    /// Returns the probability of an age below `years`.
    pub fn compute_cdf(&self, years: f64) -> f64 {
        let bin_index = find_bin_index(years);
        let bin_fraction = compute_bin_position(years) - bin_index as f64;
        self.0[..bin_index].iter().sum::<f64>() + bin_fraction * self.0[bin_index]
    }

    /// Returns the probability of the year that starts at `age`. An age outside the bins counts as the nearest year.
    pub(super) fn compute_year_probability(&self, age: StatedAge) -> f64 {
        let start_years = f64::from(age.0).clamp(MIN_AGE_YEARS, MAX_AGE_YEARS - 1.0);
        (self.compute_cdf(start_years + 1.0) - self.compute_cdf(start_years)).max(MIN_YEAR_PROBABILITY)
    }

    /// Returns whether `age` is within a year of the central interval that excludes `tail_probability` at each end.
    pub(super) fn is_plausible(&self, age: StatedAge, tail_probability: f64) -> bool {
        let years = age.to_years().clamp(MIN_AGE_YEARS, MAX_AGE_YEARS);
        years + 1.0 >= self.compute_quantile(tail_probability)
            && years - 1.0 <= self.compute_quantile(1.0 - tail_probability)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_match_student_t_and_invert_cdf() {
        let distribution = AgeDistribution::from_student_t(10_f64.ln(), 0.1);
        assert!((distribution.compute_quantile(0.5) - 10.0).abs() < 0.01);
        // scipy.stats.t(7).ppf(0.9) is 1.4149.
        assert!((distribution.compute_quantile(0.9) - 10.0 * 0.14149_f64.exp()).abs() < 0.03);
        assert!((distribution.compute_cdf(distribution.compute_quantile(0.999)) - 0.999).abs() < 1e-9);
    }
}
