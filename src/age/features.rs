//! A learner's feature vector: partly whitened principal components of the GEI, followed by a few measures.

use faer::Mat;

use super::donors::WeightedDonor;
use super::evidence::{MeasureVector, PriorMeasure};
use crate::gait::DownsampledGei;
use crate::math::linalg::{ComponentSelection, Pca};
use crate::math::stats;

const MAX_COMPONENT_COUNT: usize = 244;
const MAX_PCA_SAMPLE_COUNT: usize = 8000;
const MEASURE_FEATURE_COUNT: usize = 4;
/// Pairs of a donor count and the power of its standard deviation that each component is divided by. The minor
/// components are noise until there are many donors.
const WHITENING_EXPONENTS: [(f64, f64); 2] = [(100.0, 0.35), (1000.0, 0.5)];
/// Pairs of a row of the downsampled GEI and its weight. The legs vary with the stride and with clothes more than with age.
const ROW_WEIGHTS: [(f64, f64); 2] = [(6.0, 1.0), (20.0, 0.25)];
/// A lower bound on the components' total variance, so that near-identical GEIs do not amplify each other's noise.
const MIN_TOTAL_VARIANCE: f32 = 0.5;

/// Subtracted from a log age to centre it as a feature.
pub const REFERENCE_LOG_AGE: f64 = 3.0;
const LOG_AGE_WEIGHT: f64 = 1.2;
const HEIGHT_WEIGHT: f64 = 1.5;
const SPEED_WEIGHT: f64 = 0.5;
const CADENCE_WEIGHT: f64 = 0.9;
// A missing measure is imputed as its typical value. Speed and cadence are scaled to a height of 1 m.
const TYPICAL_HEIGHT_M: f64 = 1.55;
const TYPICAL_SPEED_MPS: f64 = 0.9;
const TYPICAL_CADENCE_SPM: f64 = 145.0;

pub struct FeatureInput<'a> {
    pub gei: &'a DownsampledGei,
    pub measures: MeasureVector,
    /// The prior's mean log age.
    pub expected_log_age: f64,
}

pub struct FeatureBasis {
    pca: Pca,
    /// Scales the components to a total variance of 1.
    component_scales: Vec<f32>,
}

impl FeatureBasis {
    pub fn fit(donors: &[WeightedDonor]) -> Self {
        let donors: Vec<&WeightedDonor> = donors.iter().filter(|donor| donor.is_credible()).collect();
        let geis: Vec<_> = stats::sample_indices_evenly(donors.len(), MAX_PCA_SAMPLE_COUNT)
            .map(|donor_index| &donors[donor_index].example.observation.downsampled_gei)
            .collect();
        let pca = Pca::fit(
            geis.len(),
            |range| build_profile_matrix(geis[range].iter().copied()),
            ComponentSelection::MaxCount(MAX_COMPONENT_COUNT.min(geis.len().saturating_sub(1))),
        );
        let exponent = stats::interpolate_linear(&WHITENING_EXPONENTS, donors.len() as f64) as f32;
        let total_variance: f32 = pca.variances.iter().map(|variance| variance.powf(1.0 - exponent)).sum();
        let component_scales = pca
            .variances
            .iter()
            .map(|variance| {
                (variance.powf(exponent) * total_variance.max(MIN_TOTAL_VARIANCE))
                    .sqrt()
                    .recip()
            })
            .collect();
        Self { pca, component_scales }
    }

    /// Returns one column per input.
    pub fn compute_features(&self, inputs: &[FeatureInput]) -> Mat<f32> {
        let components = self
            .pca
            .project_samples(build_profile_matrix(inputs.iter().map(|input| input.gei)));
        let mut features = Mat::zeros(components.nrows() + MEASURE_FEATURE_COUNT, inputs.len());
        for (column, input) in inputs.iter().enumerate() {
            let scaled_components = components.col(column).iter().zip(&self.component_scales);
            let values = scaled_components
                .map(|(component, scale)| component * scale)
                .chain(encode_measures(input));
            for (feature, value) in features.col_as_slice_mut(column).iter_mut().zip(values) {
                *feature = value;
            }
        }
        features
    }
}

/// Returns one column per GEI. Each half of a row is summed cumulatively from its outer end, so that a distance grows
/// with how far an edge has moved, whereas a distance between pixels saturates.
fn build_profile_matrix<'a>(geis: impl ExactSizeIterator<Item = &'a DownsampledGei>) -> Mat<f32> {
    const WIDTH: usize = DownsampledGei::WIDTH;

    let mut matrix = Mat::zeros(DownsampledGei::PIXEL_COUNT, geis.len());
    for (column, gei) in geis.enumerate() {
        let rows = matrix
            .col_as_slice_mut(column)
            .chunks_mut(WIDTH)
            .zip(gei.as_pixels().chunks(WIDTH));
        for (row, (sums, levels)) in rows.enumerate() {
            let weight = stats::interpolate_linear(&ROW_WEIGHTS, row as f64) as f32 / 255.0;
            let mut back_sum = 0.0;
            let mut front_sum = 0.0;
            for offset in 0..WIDTH / 2 {
                back_sum += weight * f32::from(levels[offset]);
                front_sum += weight * f32::from(levels[WIDTH - 1 - offset]);
                sums[offset] = back_sum;
                sums[WIDTH - 1 - offset] = front_sum;
            }
        }
    }
    matrix
}

fn encode_measures(input: &FeatureInput) -> [f32; MEASURE_FEATURE_COUNT] {
    let log_height = input
        .measures
        .get_value(PriorMeasure::Height)
        .unwrap_or(TYPICAL_HEIGHT_M.ln());
    let encode_pace = |measure: PriorMeasure, height_exponent: f64, typical_value: f64| {
        input
            .measures
            .get_value(measure)
            .map_or(0.0, |value| value - height_exponent * log_height - typical_value.ln())
    };
    [
        HEIGHT_WEIGHT * (log_height - TYPICAL_HEIGHT_M.ln()),
        SPEED_WEIGHT * encode_pace(PriorMeasure::Speed, 0.5, TYPICAL_SPEED_MPS),
        CADENCE_WEIGHT * encode_pace(PriorMeasure::Cadence, -0.5, TYPICAL_CADENCE_SPM),
        LOG_AGE_WEIGHT * (input.expected_log_age - REFERENCE_LOG_AGE),
    ]
    .map(|feature| feature as f32)
}
