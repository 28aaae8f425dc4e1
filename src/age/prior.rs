//! The distribution over age given a walker's measures, before any GEI is compared.

use std::sync::OnceLock;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::cohort::CohortTable;
use super::distribution::{AgeDistribution, BIN_COUNT, find_bin_index};
use super::evidence::{MEASURE_COUNT, MeasureSet, MeasureVector};
use super::interval::{CoverageSample, IntervalShares};
use super::population::reweight_minor_fraction;
use crate::math::linalg::with_simd;

/// The number of people who are sampled from the cohorts to calibrate the interval. The standard error of each
/// age category's coverage is then 0.007.
const SYNTHETIC_SAMPLE_COUNT: usize = 6400;
/// Each measure has the tails of a t distribution, so that one outlying measure does not overrule the others.
const DEGREES_OF_FREEDOM: i32 = 15;
/// The index of a cohort is twice that of its age bin, plus that of its sex.
const COHORT_COUNT: usize = 2 * BIN_COUNT;
/// Bounds the effect of an outlying measure on what is expected of the next ones, in standard deviations.
const MAX_CONDITIONING_SCORE: f64 = 4.0;

/// The prior's results on people who are sampled from its cohorts, and the shares that are fitted to those results.
pub struct SyntheticCalibration {
    pub coverage_samples: Vec<CoverageSample>,
    pub interval_shares: IntervalShares,
}

pub struct AgePrior {
    pub population: AgeDistribution,
    cohorts: CohortTable,
    /// Computed on demand, and indexed by [`MeasureSet`].
    marginals: Vec<OnceLock<MarginalCohorts>>,
    /// Computed on demand, and indexed by [`MeasureSet`].
    calibrations: Vec<OnceLock<SyntheticCalibration>>,
}

impl AgePrior {
    pub fn new(cohorts: CohortTable, population: AgeDistribution) -> Self {
        Self {
            population,
            cohorts,
            marginals: (0..MeasureSet::COMBINATION_COUNT).map(|_| OnceLock::new()).collect(),
            calibrations: (0..MeasureSet::COMBINATION_COUNT).map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn compute_likelihood(&self, measures: &MeasureVector) -> AgeDistribution {
        let marginals = self.get_marginals(measures.get_measure_set());
        let values: Vec<f64> = measures.0.iter().flatten().copied().collect();
        let densities = with_simd(
            #[inline(always)]
            || marginals.compute_densities(&values),
        );
        AgeDistribution::from_fn(|bin_index| densities[2 * bin_index] + densities[2 * bin_index + 1])
    }

    pub fn compute_posterior(&self, measures: &MeasureVector) -> AgeDistribution {
        self.population.apply_likelihood(&self.compute_likelihood(measures))
    }

    pub fn get_calibration(&self, measure_set: MeasureSet) -> &SyntheticCalibration {
        self.calibrations[measure_set.0].get_or_init(|| self.compute_calibration(measure_set))
    }

    fn get_marginals(&self, measure_set: MeasureSet) -> &MarginalCohorts {
        self.marginals[measure_set.0].get_or_init(|| MarginalCohorts::new(&self.cohorts, measure_set))
    }

    fn compute_calibration(&self, measure_set: MeasureSet) -> SyntheticCalibration {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let marginals = self.get_marginals(measure_set);
        let balanced_population =
            reweight_minor_fraction(&self.population, self.population.compute_minor_fraction(), 0.5);
        let coverage_samples: Vec<CoverageSample> = (0..SYNTHETIC_SAMPLE_COUNT)
            .map(|sample_index| {
                let level = (sample_index as f64 + 0.5) / SYNTHETIC_SAMPLE_COUNT as f64;
                let years = balanced_population.compute_quantile(level);
                let cohort_index = 2 * find_bin_index(years) + sample_index % 2;
                let measures = marginals.sample_measures(cohort_index, measure_set, &mut rng);
                CoverageSample::new(&self.compute_posterior(&measures), years, 1.0)
            })
            .collect();
        SyntheticCalibration {
            interval_shares: IntervalShares::fit(&coverage_samples, &[]),
            coverage_samples,
        }
    }
}

/// One value for each cohort. This layout lets SIMD process several cohorts at once.
type CohortValues = [f64; COHORT_COUNT];

/// Each cohort's distribution of one set of measures, as the distribution of each given those before it.
struct MarginalCohorts(Vec<ConditionalMeasure>);

/// A mean, and a row of the Cholesky factor of the measures' covariance.
struct ConditionalMeasure {
    means: CohortValues,
    /// The coefficient of each earlier measure's standard score.
    coefficients: Vec<CohortValues>,
    inverse_deviations: CohortValues,
}

impl MarginalCohorts {
    fn new(cohorts: &CohortTable, measure_set: MeasureSet) -> Self {
        let measures: Vec<_> = measure_set.iter_measures().collect();
        let get_model = |cohort: usize, row_index: usize| cohorts[cohort / 2][cohort % 2][measures[row_index] as usize];
        let mut rows: Vec<ConditionalMeasure> = Vec::new();
        for row_index in 0..measures.len() {
            let mut coefficients = Vec::new();
            for (column, earlier_row) in rows.iter().enumerate() {
                coefficients.push(std::array::from_fn(|cohort| {
                    let covariance = get_model(cohort, row_index).compute_covariance(&get_model(cohort, column));
                    let explained_covariance = compute_dot_product(&coefficients, &earlier_row.coefficients, cohort);
                    (covariance - explained_covariance) * earlier_row.inverse_deviations[cohort]
                }));
            }
            rows.push(ConditionalMeasure {
                means: std::array::from_fn(|cohort| get_model(cohort, row_index).mean),
                inverse_deviations: std::array::from_fn(|cohort| {
                    let explained_variance = compute_dot_product(&coefficients, &coefficients, cohort);
                    (get_model(cohort, row_index).compute_variance() - explained_variance)
                        .sqrt()
                        .recip()
                }),
                coefficients,
            });
        }
        Self(rows)
    }

    /// The densities are unnormalised by a factor that is the same for every cohort.
    #[inline(always)]
    fn compute_densities(&self, values: &[f64]) -> CohortValues {
        let mut scores = [[0.0; COHORT_COUNT]; MEASURE_COUNT];
        let mut tail_products = [1.0; COHORT_COUNT];
        let mut densities = [1.0; COHORT_COUNT];
        for (row_index, (row, value)) in self.0.iter().zip(values).enumerate() {
            let mut means = row.means;
            for (coefficients, earlier_scores) in row.coefficients.iter().zip(&scores) {
                for cohort in 0..COHORT_COUNT {
                    means[cohort] += coefficients[cohort] * earlier_scores[cohort];
                }
            }
            for cohort in 0..COHORT_COUNT {
                let score = (value - means[cohort]) * row.inverse_deviations[cohort];
                scores[row_index][cohort] = score.clamp(-MAX_CONDITIONING_SCORE, MAX_CONDITIONING_SCORE);
                tail_products[cohort] *= 1.0 + score * score * f64::from(DEGREES_OF_FREEDOM).recip();
                densities[cohort] *= row.inverse_deviations[cohort];
            }
        }
        for (density, tail_product) in densities.iter_mut().zip(&tail_products) {
            *density *= tail_product.powi(-(DEGREES_OF_FREEDOM + 1) / 2);
        }
        densities
    }

    fn sample_measures(&self, cohort: usize, measure_set: MeasureSet, rng: &mut ChaCha8Rng) -> MeasureVector {
        let mut measures = MeasureVector::default();
        let mut scores: Vec<f64> = Vec::new();
        for (row, measure) in self.0.iter().zip(measure_set.iter_measures()) {
            let terms = row.coefficients.iter().zip(&scores);
            let mean_shift: f64 = terms.map(|(coefficients, score)| coefficients[cohort] * score).sum();
            let score: f64 = rng.sample(StandardNormal);
            measures.0[measure as usize] =
                Some(row.means[cohort] + mean_shift + score / row.inverse_deviations[cohort]);
            scores.push(score);
        }
        measures
    }
}

/// Ignores the excess elements of the longer slice.
fn compute_dot_product(first: &[CohortValues], second: &[CohortValues], cohort: usize) -> f64 {
    first.iter().zip(second).map(|(a, b)| a[cohort] * b[cohort]).sum()
}
