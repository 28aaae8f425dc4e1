//! The joint distribution of the measures for one sex in one age bin: the norms, and allowances for how they are measured.

use super::distribution::{AgeCategory, BIN_COUNT, BIN_LOG_AGES};
use super::evidence::{MEASURE_COUNT, PriorMeasure, REFERENCE_BELLY_RATIO, transform_belly_ratio};
use super::norms::{BodyNorms, PaceNorms, PopulationNorms, ProportionNorms, SLOWING_ONSET_YEARS};
use crate::gait::WALKING_HEIGHT_RATIO;

// The norms describe barefoot people standing still. Allowances for visitors are judgements unless they name a source.
// Each `_LOG_DEVIATION` is the standard deviation of a natural logarithm.
const SHOE_ALLOWANCE_M: f64 = 0.02;
/// Due to shoes, hair and measurement error.
const HEIGHT_LOG_DEVIATION: f64 = 0.012;
/// For adults, also due to heels, a stoop, and the differences between countries and generations. Tuned on NHANES: a
/// larger value takes fewer short adults for minors, and more tall children for adults.
const ADULT_HEIGHT_LOG_DEVIATION: f64 = 0.018;
/// People walk slower or faster when they know that they are observed.
const SPEED_LOG_DEVIATION: f64 = 0.14;
const CADENCE_LOG_DEVIATION: f64 = 0.04;
/// No table relates the angle of the back to age, so it is the same in every cohort until donors adapt it.
const BACK_ANGLE_DEG: f64 = 87.0;
const BACK_ANGLE_DEVIATION_DEG: f64 = 3.5;

/// How a measured length differs from the length in the norms.
#[derive(Clone, Copy)]
struct LengthAllowance {
    factor: f64,
    offset_m: f64,
    /// The part of the error that the belly and the thigh share, as a standard deviation.
    clothing_deviation_m: f64,
    log_deviation: f64,
}

impl LengthAllowance {
    const UNBIASED: Self = Self {
        factor: 1.0,
        offset_m: 0.0,
        clothing_deviation_m: 0.0,
        log_deviation: 0.08,
    };
}

/// The allowances for one way of measuring proportions.
pub struct ProportionAllowances {
    belly: LengthAllowance,
    thigh: LengthAllowance,
    leg: LengthAllowance,
    head: LengthAllowance,
}

impl ProportionAllowances {
    /// For the silhouette of a dressed walker, which includes hair, arms and both thighs. Factors and offsets are
    /// rounded from the medians of real adults in colour footage, which `docs/age.md` lists.
    pub const SILHOUETTE: Self = Self {
        belly: LengthAllowance {
            offset_m: 0.075,
            clothing_deviation_m: 0.02,
            log_deviation: 0.04,
            ..LengthAllowance::UNBIASED
        },
        // Skirts, long coats and the length of the stride all add to the thigh.
        thigh: LengthAllowance {
            offset_m: 0.085,
            clothing_deviation_m: 0.02,
            log_deviation: 0.25,
            ..LengthAllowance::UNBIASED
        },
        leg: LengthAllowance {
            factor: 0.89,
            log_deviation: 0.1,
            ..LengthAllowance::UNBIASED
        },
        head: LengthAllowance {
            offset_m: 0.03,
            log_deviation: 0.15,
            ..LengthAllowance::UNBIASED
        },
    };

    /// For a standing person, measured with tape or callipers.
    pub const BODY: Self = Self {
        // NHANES measures the belly lying down. Standing, as in ANSUR II, it is about 2 cm deeper.
        belly: LengthAllowance {
            offset_m: 0.02,
            log_deviation: 0.03,
            ..LengthAllowance::UNBIASED
        },
        thigh: LengthAllowance::UNBIASED,
        leg: LengthAllowance::UNBIASED,
        head: LengthAllowance::UNBIASED,
    };
}

/// The independent standard normal variables that several measures depend on.
#[derive(Clone, Copy)]
enum LatentFactor {
    Stature,
    Girth,
    Clothing,
    Speed,
}

const FACTOR_COUNT: usize = 4;

/// One measure, as `mean` + `loadings` · the latent factors + independent noise.
#[derive(Clone, Copy)]
pub struct MeasureModel {
    pub mean: f64,
    /// Indexed by [`LatentFactor`].
    loadings: [f64; FACTOR_COUNT],
    noise_variance: f64,
}

impl MeasureModel {
    fn new(mean: f64, factor_loadings: &[(LatentFactor, f64)], noise_variance: f64) -> Self {
        let mut loadings = [0.0; FACTOR_COUNT];
        for &(factor, loading) in factor_loadings {
            loadings[factor as usize] = loading;
        }
        Self {
            mean,
            loadings,
            noise_variance,
        }
    }

    /// `other` must be a different measure.
    pub fn compute_covariance(&self, other: &Self) -> f64 {
        self.loadings.iter().zip(other.loadings).map(|(a, b)| a * b).sum()
    }

    pub fn compute_variance(&self) -> f64 {
        self.compute_covariance(self) + self.noise_variance
    }

    #[must_use]
    pub fn scale_deviation(self, factor: f64) -> Self {
        Self {
            mean: self.mean,
            loadings: self.loadings.map(|loading| loading * factor),
            noise_variance: self.noise_variance * factor * factor,
        }
    }
}

/// Indexed by [`PriorMeasure`].
pub type Cohort = [MeasureModel; MEASURE_COUNT];
/// Indexed by age bin, then by sex.
pub type CohortTable = Vec<[Cohort; 2]>;

pub fn build_cohorts(norms: &PopulationNorms, allowances: &ProportionAllowances) -> CohortTable {
    let build_cohort = |body: &BodyNorms, bin_index: usize| {
        let builder = CohortBuilder::new(norms.pace, body, bin_index);
        let elasticity = norms.pace.cadence_elasticity;
        PriorMeasure::ALL.map(|measure| match measure {
            PriorMeasure::Height => builder.build_height_model(),
            PriorMeasure::Speed => builder.build_pace_model(norms.pace.log_speed, 0.5, 1.0, 0.0),
            PriorMeasure::Cadence => builder.build_pace_model(norms.pace.log_cadence, -0.5, elasticity, 1.0),
            PriorMeasure::StepLength => {
                let log_step = norms.pace.log_speed - norms.pace.log_cadence + 60_f64.ln();
                builder.build_pace_model(log_step, 1.0, 1.0 - elasticity, -1.0)
            }
            PriorMeasure::Belly => transform_belly_model(builder.build_ratio_model(&body.belly, 1.0, allowances.belly)),
            PriorMeasure::Thigh => builder.build_ratio_model(
                &body.thigh,
                compute_partial_correlation(body, bin_index),
                allowances.thigh,
            ),
            PriorMeasure::Leg => builder.build_ratio_model(&norms.leg, 0.0, allowances.leg),
            PriorMeasure::Head => builder.build_ratio_model(&norms.head, 0.0, allowances.head),
            PriorMeasure::BackAngle => MeasureModel::new(BACK_ANGLE_DEG, &[], BACK_ANGLE_DEVIATION_DEG.powi(2)),
        })
    };
    (0..BIN_COUNT)
        .map(|bin_index| norms.sexes.each_ref().map(|body| build_cohort(body, bin_index)))
        .collect()
}

struct CohortBuilder {
    pace: PaceNorms,
    bin_index: usize,
    stature_m: f64,
    stature_log_deviation: f64,
    /// While walking, in shoes.
    height_m: f64,
}

impl CohortBuilder {
    fn new(pace: PaceNorms, body: &BodyNorms, bin_index: usize) -> Self {
        let stature_m = body.stature.mean[bin_index].exp();
        Self {
            pace,
            bin_index,
            stature_m,
            stature_log_deviation: body.stature.deviation[bin_index],
            height_m: (stature_m + SHOE_ALLOWANCE_M) * WALKING_HEIGHT_RATIO,
        }
    }

    fn build_height_model(&self) -> MeasureModel {
        let loadings = [(LatentFactor::Stature, self.stature_log_deviation)];
        let is_adult = AgeCategory::Adult.get_bin_range().contains(&self.bin_index);
        let noise_deviation = if is_adult {
            ADULT_HEIGHT_LOG_DEVIATION
        } else {
            HEIGHT_LOG_DEVIATION
        };
        MeasureModel::new(self.height_m.ln(), &loadings, noise_deviation.powi(2))
    }

    /// The exponents are those of height, of relative speed, and of the part of cadence that speed does not explain.
    fn build_pace_model(
        &self,
        intercept: f64,
        height_exponent: f64,
        speed_exponent: f64,
        cadence_exponent: f64,
    ) -> MeasureModel {
        let years_past_onset = (BIN_LOG_AGES[self.bin_index].exp() - SLOWING_ONSET_YEARS).max(0.0);
        let slowing = self.pace.slowing_per_year * years_past_onset;
        let loadings = [
            (LatentFactor::Stature, height_exponent * self.stature_log_deviation),
            (
                LatentFactor::Speed,
                speed_exponent * self.pace.speed_deviation.hypot(SPEED_LOG_DEVIATION),
            ),
        ];
        MeasureModel::new(
            intercept + height_exponent * self.height_m.ln() + speed_exponent * slowing,
            &loadings,
            (cadence_exponent * self.pace.cadence_deviation.hypot(CADENCE_LOG_DEVIATION)).powi(2),
        )
    }

    /// Linearises the logarithm of a measured length over height. `girth_correlation` is the length's correlation with
    /// the belly's depth, among people of one age and stature.
    fn build_ratio_model(
        &self,
        norms: &ProportionNorms,
        girth_correlation: f64,
        allowance: LengthAllowance,
    ) -> MeasureModel {
        let body_length_m = allowance.factor * norms.curve.mean[self.bin_index].exp() * self.stature_m;
        let length_m = body_length_m + allowance.offset_m;
        let deviation = norms.curve.deviation[self.bin_index] * body_length_m / length_m;
        let stature_correlation = norms.stature_correlation[self.bin_index];
        let residual_deviation = deviation * (1.0 - stature_correlation.powi(2)).sqrt();
        // A fixed offset is a smaller fraction of a taller person.
        let offset_loading = -self.stature_log_deviation * allowance.offset_m / length_m;
        let loadings = [
            (LatentFactor::Stature, stature_correlation * deviation + offset_loading),
            (LatentFactor::Girth, girth_correlation * residual_deviation),
            (LatentFactor::Clothing, allowance.clothing_deviation_m / length_m),
        ];
        MeasureModel::new(
            (length_m / self.height_m).ln(),
            &loadings,
            (1.0 - girth_correlation.powi(2)) * residual_deviation.powi(2) + allowance.log_deviation.powi(2),
        )
    }
}

/// Returns the correlation of the thigh with the belly at a fixed stature.
fn compute_partial_correlation(body: &BodyNorms, bin_index: usize) -> f64 {
    let belly_correlation = body.belly.stature_correlation[bin_index];
    let thigh_correlation = body.thigh.stature_correlation[bin_index];
    let covariance = body.belly_thigh_correlation[bin_index] - belly_correlation * thigh_correlation;
    (covariance / ((1.0 - belly_correlation.powi(2)) * (1.0 - thigh_correlation.powi(2))).sqrt()).clamp(-1.0, 1.0)
}

/// Converts a model of a logarithm to one of [`transform_belly_ratio`], by the second-order delta method.
fn transform_belly_model(log_model: MeasureModel) -> MeasureModel {
    let ratio = log_model.mean.exp();
    let slope = (REFERENCE_BELLY_RATIO / ratio).powi(2);
    let second_derivative = -2.0 * slope;
    MeasureModel {
        mean: transform_belly_ratio(ratio) + 0.5 * second_derivative * log_model.compute_variance(),
        ..log_model.scale_deviation(slope)
    }
}
