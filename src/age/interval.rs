//! Builds the prediction interval and region, so that each covers 80% of minors and 80% of adults.
//!
//! The 10% to 90% quantiles have the right coverage overall, but undercover one category and overcover the other. So an
//! interval holds a share of each plausible category's own probability. The two shares are fitted by conformal prediction.

use std::ops::{Range, RangeInclusive};

use super::answer::{AgeAnswer, AgeInterval, AgeRegion};
use super::distribution::{AgeCategory, AgeDistribution};
use super::modes::{MIN_MODE_PROBABILITY, ModePair};

const TARGET_COVERAGE: f64 = 0.8;
/// The weight of the synthetic samples in each age category, in donors.
const SYNTHETIC_PSEUDO_COUNT: f64 = 50.0;
/// Synthetic samples have none of the norms' or a learner's errors, which matter most to a child's narrow interval. So
/// this many more minors are covered.
const MINOR_MARGIN_COUNT: f64 = 2.5;
/// Bounds on the share of a category's probability that an interval holds.
const SHARE_RANGE: RangeInclusive<f64> = 0.6..=0.97;
/// The fraction of an adult interval's excluded probability that lies below it. The oldest adults are covered least, so
/// it is above half.
const ADULT_LOWER_TAIL_FRACTION: f64 = 0.6;
const CENTRAL_LOWER_TAIL_FRACTION: f64 = 0.5;

/// The least share of its category's probability with which an interval contains a true age.
#[derive(Clone, Copy)]
pub struct CoverageSample {
    /// Above 1 if no interval contains the age.
    required_share: f64,
    category: AgeCategory,
    weight: f64,
}

impl CoverageSample {
    pub fn new(distribution: &AgeDistribution, true_years: f64, weight: f64) -> Self {
        let split = CategorySplit::new(distribution);
        let category = AgeCategory::from_years(true_years);
        let levels = split.get_levels(category);
        let level =
            (distribution.compute_cdf(true_years) - levels.start) / (levels.end - levels.start).max(f64::EPSILON);
        let required_share = match (split.find_dominant_category(), category) {
            (None, AgeCategory::Minor) => 1.0 - level,
            (None, AgeCategory::Adult) => level,
            (Some(dominant_category), _) if dominant_category == category => {
                let lower_tail_fraction = get_lower_tail_fraction(category);
                1.0 - (level / lower_tail_fraction).min((1.0 - level) / (1.0 - lower_tail_fraction))
            }
            (Some(_), _) => f64::INFINITY,
        };
        Self {
            required_share,
            category,
            weight,
        }
    }
}

/// The share of the minors' probability, and of the adults', that an interval holds.
#[derive(Clone, Copy, Debug)]
pub struct IntervalShares {
    minor: f64,
    adult: f64,
}

impl IntervalShares {
    pub fn fit(synthetic_samples: &[CoverageSample], donor_samples: &[CoverageSample]) -> Self {
        let [minor, adult] = AgeCategory::ALL.map(|category| {
            let select_samples = |samples: &[CoverageSample]| -> Vec<CoverageSample> {
                samples
                    .iter()
                    .filter(|sample| sample.category == category)
                    .copied()
                    .collect()
            };
            let mut samples = select_samples(synthetic_samples);
            let synthetic_weight = SYNTHETIC_PSEUDO_COUNT / samples.len() as f64;
            for sample in &mut samples {
                sample.weight = synthetic_weight;
            }
            samples.extend(select_samples(donor_samples));
            let margin = if category == AgeCategory::Minor {
                MINOR_MARGIN_COUNT
            } else {
                0.0
            };
            compute_covering_share(samples, margin).clamp(*SHARE_RANGE.start(), *SHARE_RANGE.end())
        });
        Self { minor, adult }
    }

    /// `estimate` is the median: the mean of a bimodal `distribution` would fit neither child nor adult.
    pub fn compute_answer(self, distribution: &AgeDistribution) -> AgeAnswer {
        let compute_years = |level| round_to_2_decimals(distribution.compute_quantile(level));
        let create_part = |levels: Range<f64>, mode: Range<f64>| AgeInterval {
            low: compute_years(levels.start),
            median: compute_years(mode.start.midpoint(mode.end)),
            high: compute_years(levels.end),
            probability: round_to_2_decimals(TARGET_COVERAGE * (mode.end - mode.start)),
        };
        let whole = create_part(self.compute_interval_levels(distribution), 0.0..1.0);
        let region = ModePair::find_modes(distribution).map_or(AgeRegion::OnePart(whole), |modes| {
            let [younger, older] = [modes.younger, modes.older]
                .map(|mode| create_part(select_levels(&mode, TARGET_COVERAGE, CENTRAL_LOWER_TAIL_FRACTION), mode));
            AgeRegion::TwoParts { younger, older }
        });
        AgeAnswer {
            estimate: whole.median,
            low: whole.low,
            high: whole.high,
            region,
        }
    }

    /// If both categories are plausible, the interval leaves out only the youngest minors and the oldest adults.
    fn compute_interval_levels(self, distribution: &AgeDistribution) -> Range<f64> {
        let split = CategorySplit::new(distribution);
        let select_category_levels =
            |category, share| select_levels(&split.get_levels(category), share, get_lower_tail_fraction(category));
        match split.find_dominant_category() {
            Some(AgeCategory::Minor) => select_category_levels(AgeCategory::Minor, self.minor),
            Some(AgeCategory::Adult) => select_category_levels(AgeCategory::Adult, self.adult),
            None => {
                let minor_probability = split.minor_probability;
                minor_probability * (1.0 - self.minor)..minor_probability + self.adult * (1.0 - minor_probability)
            }
        }
    }
}

struct CategorySplit {
    minor_probability: f64,
}

impl CategorySplit {
    fn new(distribution: &AgeDistribution) -> Self {
        Self {
            minor_probability: distribution.compute_minor_fraction(),
        }
    }

    /// Returns the range of the cumulative probability that `category` occupies.
    fn get_levels(&self, category: AgeCategory) -> Range<f64> {
        match category {
            AgeCategory::Minor => 0.0..self.minor_probability,
            AgeCategory::Adult => self.minor_probability..1.0,
        }
    }

    /// Returns `None` if both categories are plausible.
    fn find_dominant_category(&self) -> Option<AgeCategory> {
        AgeCategory::ALL.into_iter().find(|&category| {
            let levels = self.get_levels(category);
            levels.end - levels.start > 1.0 - MIN_MODE_PROBABILITY
        })
    }
}

/// Returns the least share that covers [`TARGET_COVERAGE`] of the weight of `samples`, and `margin` more.
fn compute_covering_share(mut samples: Vec<CoverageSample>, margin: f64) -> f64 {
    samples.sort_by(|a, b| a.required_share.total_cmp(&b.required_share));
    let mut remaining_weight = margin + TARGET_COVERAGE * samples.iter().map(|sample| sample.weight).sum::<f64>();
    for sample in samples {
        remaining_weight -= sample.weight;
        if remaining_weight <= 0.0 {
            return sample.required_share;
        }
    }
    1.0
}

fn get_lower_tail_fraction(category: AgeCategory) -> f64 {
    match category {
        AgeCategory::Minor => CENTRAL_LOWER_TAIL_FRACTION,
        AgeCategory::Adult => ADULT_LOWER_TAIL_FRACTION,
    }
}

/// Returns `share` of `levels`. `lower_tail_fraction` of the remainder lies below the result.
fn select_levels(levels: &Range<f64>, share: f64, lower_tail_fraction: f64) -> Range<f64> {
    let excluded_probability = (1.0 - share) * (levels.end - levels.start);
    levels.start + lower_tail_fraction * excluded_probability
        ..levels.end - (1.0 - lower_tail_fraction) * excluded_probability
}

fn round_to_2_decimals(value: f64) -> f64 {
    (100.0 * value).round() / 100.0
}
