//! Corrects the cohorts for one lane and its visitors: an offset, two slopes with age and a spread for each measure.
//!
//! This is a Bayesian linear regression of each measure on age. It has so few parameters that a few dozen donors fit it.

use super::ADULT_AGE_YEARS;
use super::cohort::{Cohort, CohortTable};
use super::distribution::{BIN_LOG_AGES, compute_student_t_density, find_bin_index};
use super::donors::WeightedDonor;
use super::evidence::{EvidenceKind, PriorMeasure};
use crate::math::linalg::solve_positive_definite;
use crate::math::stats;

const TERM_COUNT: usize = 3;
/// The ageing term is zero at this age, and grows by 1 in [`AGEING_SCALE_YEARS`].
const AGEING_ORIGIN_YEARS: f64 = 30.0;
const AGEING_SCALE_YEARS: f64 = 25.0;
/// The prior standard deviations of the coefficients of [`compute_age_terms`], in units of the measure's own.
const COEFFICIENT_DEVIATIONS: [f64; TERM_COUNT] = [0.4, 0.25, 0.2];
/// For posture, which has no table to correct.
const POSTURE_COEFFICIENT_DEVIATIONS: [f64; TERM_COUNT] = [2.0, 0.25, 0.3];
/// A few donors may be one family, or one group of liars, so about this many have only half of their weight.
const HALF_WEIGHT_DONOR_COUNT: f64 = 20.0;
/// The weight of a cohort's own variance, in donors.
const VARIANCE_PSEUDO_COUNT: f64 = 30.0;
/// A residual counts as at most this many standard deviations (Huber's loss).
const MAX_RESIDUAL_SCORE: f64 = 2.5;
const REWEIGHTING_ROUND_COUNT: usize = 3;
/// Limits the narrowing of a measure that barely varies among the donors.
const MIN_DEVIATION_FACTOR: f64 = 0.4;

pub fn adapt_cohorts(cohorts: &CohortTable, donors: &[WeightedDonor]) -> CohortTable {
    let mut adapted_cohorts = cohorts.clone();
    for measure in PriorMeasure::ALL {
        let residuals: Vec<MeasureResidual> = donors
            .iter()
            .filter_map(|donor| MeasureResidual::new(donor, measure, cohorts, &adapted_cohorts))
            .collect();
        let correction = MeasureCorrection::fit(&residuals, measure.get_kind());
        for (sexes, &log_age) in adapted_cohorts.iter_mut().zip(BIN_LOG_AGES.iter()) {
            for cohort in sexes {
                let model = &mut cohort[measure as usize];
                *model = model.scale_deviation(correction.deviation_factor);
                model.mean += correction.predict_offset(compute_age_terms(log_age));
            }
        }
    }
    adapted_cohorts
}

/// Returns a constant, a term for growth that is zero in adults, and a term for ageing that is constant in minors.
fn compute_age_terms(log_age: f64) -> [f64; TERM_COUNT] {
    [
        1.0,
        (log_age - ADULT_AGE_YEARS.ln()).min(0.0),
        (log_age.exp().max(ADULT_AGE_YEARS) - AGEING_ORIGIN_YEARS) / AGEING_SCALE_YEARS,
    ]
}

/// The difference between a donor's measure and the mean for their stated age.
struct MeasureResidual {
    value: f64,
    variance: f64,
    age_terms: [f64; TERM_COUNT],
    credibility: f64,
}

impl MeasureResidual {
    /// The donor's sex is unknown, so the two are mixed by how well each explains the height in `adapted_cohorts`.
    fn new(
        donor: &WeightedDonor,
        measure: PriorMeasure,
        cohorts: &CohortTable,
        adapted_cohorts: &CohortTable,
    ) -> Option<Self> {
        let value = donor.measures.get_value(measure)?;
        let years = donor.example.age.to_years();
        let bin_index = find_bin_index(years);
        // A height must not select the sex that it is then compared with, which would hide most of an offset.
        let log_height = donor
            .measures
            .get_value(PriorMeasure::Height)
            .filter(|_| measure != PriorMeasure::Height);
        let [female_density, male_density] = adapted_cohorts[bin_index]
            .each_ref()
            .map(|cohort| log_height.map_or(1.0, |log_height| compute_height_density(cohort, log_height)));
        let male_weight = male_density / (female_density + male_density);
        let female_weight = 1.0 - male_weight;
        let [female, male] = cohorts[bin_index].each_ref().map(|cohort| cohort[measure as usize]);
        Some(Self {
            value: value - female_weight * female.mean - male_weight * male.mean,
            variance: female_weight * female.compute_variance()
                + male_weight * male.compute_variance()
                + female_weight * male_weight * (male.mean - female.mean).powi(2),
            age_terms: compute_age_terms(BIN_LOG_AGES[bin_index]),
            credibility: donor.credibility,
        })
    }
}

fn compute_height_density(cohort: &Cohort, log_height: f64) -> f64 {
    let model = cohort[PriorMeasure::Height as usize];
    compute_student_t_density((log_height - model.mean) / model.compute_variance().sqrt())
}

struct MeasureCorrection {
    coefficients: Vec<f64>,
    deviation_factor: f64,
}

impl MeasureCorrection {
    fn fit(residuals: &[MeasureResidual], kind: EvidenceKind) -> Self {
        let mut correction = Self {
            coefficients: vec![0.0; TERM_COUNT],
            deviation_factor: 1.0,
        };
        if residuals.is_empty() {
            return correction;
        }
        let relative_deviations = match kind {
            EvidenceKind::Posture => POSTURE_COEFFICIENT_DEVIATIONS,
            _ => COEFFICIENT_DEVIATIONS,
        };
        let mean_variance = stats::compute_mean(residuals.iter().map(|residual| residual.variance));
        let donor_count: f64 = residuals.iter().map(|residual| residual.credibility).sum();
        let tempering = (donor_count + 1.0) / (donor_count + 1.0 + HALF_WEIGHT_DONOR_COUNT);
        let prior_variances = relative_deviations.map(|deviation| tempering * deviation * deviation * mean_variance);
        for _ in 0..REWEIGHTING_ROUND_COUNT {
            if let Some(coefficients) = correction.solve_coefficients(residuals, prior_variances) {
                correction.coefficients = coefficients;
            }
            // Height and pace keep their spreads, which dynamic similarity ties together.
            if kind >= EvidenceKind::Build {
                correction.deviation_factor = correction.estimate_deviation_factor(residuals);
            }
        }
        correction
    }

    fn predict_offset(&self, age_terms: [f64; TERM_COUNT]) -> f64 {
        self.coefficients
            .iter()
            .zip(age_terms)
            .map(|(coefficient, term)| coefficient * term)
            .sum()
    }

    /// Returns the magnitude of `residual` after this correction, in corrected standard deviations.
    fn compute_score(&self, residual: &MeasureResidual) -> f64 {
        (residual.value - self.predict_offset(residual.age_terms)).abs()
            / (self.deviation_factor * residual.variance.sqrt())
    }

    fn solve_coefficients(
        &self,
        residuals: &[MeasureResidual],
        prior_variances: [f64; TERM_COUNT],
    ) -> Option<Vec<f64>> {
        let mut normal_matrix = [[0.0; TERM_COUNT]; TERM_COUNT];
        let mut right_side = [0.0; TERM_COUNT];
        for (index, variance) in prior_variances.into_iter().enumerate() {
            normal_matrix[index][index] = variance.recip();
        }
        for residual in residuals {
            let huber_weight = (MAX_RESIDUAL_SCORE / self.compute_score(residual)).min(1.0);
            let weight = residual.credibility * huber_weight / (residual.variance * self.deviation_factor.powi(2));
            for (row, row_term) in residual.age_terms.into_iter().enumerate() {
                right_side[row] += weight * row_term * residual.value;
                for (entry, column_term) in normal_matrix[row].iter_mut().zip(residual.age_terms) {
                    *entry += weight * row_term * column_term;
                }
            }
        }
        solve_positive_definite(normal_matrix.as_flattened(), &right_side)
    }

    fn estimate_deviation_factor(&self, residuals: &[MeasureResidual]) -> f64 {
        let mut square_sum = VARIANCE_PSEUDO_COUNT;
        let mut weight_sum = VARIANCE_PSEUDO_COUNT;
        for residual in residuals {
            let score = self.deviation_factor * self.compute_score(residual).min(MAX_RESIDUAL_SCORE);
            square_sum += residual.credibility * score * score;
            weight_sum += residual.credibility;
        }
        (square_sum / weight_sum).sqrt().max(MIN_DEVIATION_FACTOR)
    }
}
