//! The PCA that precedes the subspace methods: MLG, OPLDA and OPMFA.

use std::ops::Range;

use faer::Mat;

use crate::gait::Gei;
use crate::gait::vectors::VaryingPixels;
use crate::math::linalg::{ComponentSelection, Pca};

const RETAINED_VARIANCE: ComponentSelection = ComponentSelection::VarianceFraction(0.99);
/// Regularises the generalised eigenproblem that each subspace method solves on these components.
pub const SUBSPACE_RIDGE_PENALTY: f32 = 0.03;

pub struct GeiPrincipalComponents {
    varying_pixels: VaryingPixels,
    pca: Pca,
    /// One column per training subject. The mean column is zero.
    pub training_projections: Mat<f32>,
}

impl GeiPrincipalComponents {
    pub fn fit(geis: &[&Gei]) -> Self {
        let varying_pixels = VaryingPixels::from_geis(geis);
        let read_batch = |range: Range<usize>| varying_pixels.compute_offsets(&geis[range]);
        let pca = Pca::fit(geis.len(), read_batch, RETAINED_VARIANCE);
        let training_projections = pca.project_in_batches(geis.len(), read_batch);
        Self {
            varying_pixels,
            pca,
            training_projections,
        }
    }

    /// Returns one column per GEI.
    pub fn project_geis(&self, geis: &[&Gei]) -> Mat<f32> {
        self.pca.project_samples(self.varying_pixels.compute_offsets(geis))
    }
}

/// Centred points whose first coordinate is proportional to age. The second varies more, and is unrelated to age.
#[cfg(test)]
pub fn create_test_projections(ages: &[f32]) -> Mat<f32> {
    let mut points = Mat::from_fn(2, ages.len(), |row, column| match row {
        0 => ages[column] / 10.0,
        _ => 3.0 * (column * column % 7) as f32,
    });
    crate::math::linalg::centre_columns(&mut points);
    points
}
