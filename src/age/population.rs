//! The age distribution of visitors.

use super::distribution::{AgeCategory, AgeDistribution, BIN_COUNT, BIN_LOG_AGES};
use super::{ADULT_AGE_YEARS, StatedAge};
use crate::math::stats;

/// Pairs of an age and the relative number of visitors per year of age. An initial guess for a science museum: pupils,
/// their parents, then grandparents.
const DEFAULT_AGE_DENSITY: [(f64, f64); 9] = [
    (2.0, 0.6),
    (5.0, 1.0),
    (10.0, 1.0),
    (15.0, 0.5),
    (18.0, 0.8),
    (42.0, 1.0),
    (58.0, 0.45),
    (72.0, 0.3),
    (95.0, 0.01),
];
/// The weight of [`DEFAULT_AGE_DENSITY`] in each age category, in donors.
const DEFAULT_DENSITY_PSEUDO_COUNT: f64 = 60.0;
/// The scale of the smoothing kernel around a donor's age, as a fraction of that age.
const RELATIVE_BANDWIDTH: f64 = 0.1;
const MIN_BANDWIDTH_YEARS: f64 = 0.4;
/// Bounds on the fraction of minors. A toddler must be recognised even where no children are expected.
const MIN_MINOR_FRACTION: f64 = 0.01;
const MAX_MINOR_FRACTION: f64 = 0.99;
/// The weight of the expected fraction of minors when that of a sample is estimated, in donors.
const MINOR_FRACTION_PSEUDO_COUNT: f64 = 50.0;

/// The number of donors of each stated age. A donor counts as the probability that their age is true.
pub struct AgeHistogram([f64; 256]);

impl AgeHistogram {
    pub fn from_weighted_ages(weighted_ages: impl Iterator<Item = (StatedAge, f64)>) -> Self {
        let mut counts_by_age = [0.0; 256];
        for (age, weight) in weighted_ages {
            counts_by_age[usize::from(age.0)] += weight;
        }
        Self(counts_by_age)
    }

    /// Returns the donors' fraction of minors, shrunk towards `expected_fraction`.
    pub fn estimate_minor_fraction(&self, expected_fraction: f64) -> f64 {
        let minor_count: f64 = self.0[..ADULT_AGE_YEARS as usize].iter().sum();
        (minor_count + MINOR_FRACTION_PSEUDO_COUNT * expected_fraction)
            / (self.0.iter().sum::<f64>() + MINOR_FRACTION_PSEUDO_COUNT)
    }

    /// Returns the age distribution of the donors themselves, whose fraction of minors may differ from the visitors'.
    pub fn fit_donor_distribution(&self, visitor_minor_fraction: f64) -> AgeDistribution {
        fit_age_distribution(self, self.estimate_minor_fraction(visitor_minor_fraction))
    }
}

/// Fits the distribution within each age category to `histogram`. `minor_fraction` fixes the split between the categories.
pub fn fit_age_distribution(histogram: &AgeHistogram, minor_fraction: f64) -> AgeDistribution {
    let mut weights = [0.0; BIN_COUNT];
    let mut add_component = |component: &AgeDistribution, category: AgeCategory, donor_count: f64| {
        let category_probability: f64 = category
            .get_bin_range()
            .map(|bin_index| component.get_probability(bin_index))
            .sum();
        for bin_index in category.get_bin_range() {
            weights[bin_index] += donor_count * component.get_probability(bin_index) / category_probability;
        }
    };
    let default_distribution = AgeDistribution::from_fn(|bin_index| {
        // A bin's width in years is proportional to its age.
        let years = BIN_LOG_AGES[bin_index].exp();
        years * stats::interpolate_linear(&DEFAULT_AGE_DENSITY, years)
    });
    for category in AgeCategory::ALL {
        add_component(&default_distribution, category, DEFAULT_DENSITY_PSEUDO_COUNT);
    }
    for (age, donor_count) in (0..=u8::MAX).map(StatedAge).zip(histogram.0) {
        if donor_count > 0.0 {
            let years = age.to_years();
            let bandwidth = RELATIVE_BANDWIDTH.max(MIN_BANDWIDTH_YEARS / years);
            let kernel = AgeDistribution::from_student_t(years.ln(), bandwidth);
            add_component(&kernel, AgeCategory::from_years(years), donor_count);
        }
    }

    let mixture = AgeDistribution::from_fn(|bin_index| weights[bin_index]);
    reweight_minor_fraction(&mixture, mixture.compute_minor_fraction(), minor_fraction)
}

/// Corrects `distribution` for a prior shift, from a population with `source_fraction` minors to one with
/// `target_fraction`.
pub fn reweight_minor_fraction(
    distribution: &AgeDistribution,
    source_fraction: f64,
    target_fraction: f64,
) -> AgeDistribution {
    let target_fraction = target_fraction.clamp(MIN_MINOR_FRACTION, MAX_MINOR_FRACTION);
    AgeDistribution::from_fn(|bin_index| {
        let factor = if AgeCategory::Minor.get_bin_range().contains(&bin_index) {
            target_fraction / source_fraction
        } else {
            (1.0 - target_fraction) / (1.0 - source_fraction)
        };
        distribution.get_probability(bin_index) * factor
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adult_donors_change_only_the_adult_distribution() {
        let fitted = fit_age_distribution(
            &AgeHistogram::from_weighted_ages([(StatedAge(70), 2000.0)].into_iter()),
            0.5,
        );
        let default = fit_age_distribution(&AgeHistogram::from_weighted_ages(std::iter::empty()), 0.5);
        assert!((fitted.compute_minor_fraction() - 0.5).abs() < 1e-9);
        assert!((fitted.compute_quantile(0.75) - 70.0).abs() < 2.0);
        assert!((fitted.compute_quantile(0.25) - default.compute_quantile(0.25)).abs() < 1e-6);
    }
}
