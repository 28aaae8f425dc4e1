//! The interface of the methods that embed GEIs in a Euclidean space.

use faer::Mat;

use crate::gait::Gei;
use crate::research::{QUERY_BATCH_SIZE, Result};

/// Maps GEIs to feature vectors, one column each.
pub type GeiProjection = Box<dyn Fn(&[&Gei]) -> Result<Mat<f32>>>;

pub fn project_in_batches(project_geis: &GeiProjection, geis: &[&Gei]) -> Result<Mat<f32>> {
    let mut features = Mat::new();
    for (batch_index, batch) in geis.chunks(QUERY_BATCH_SIZE).enumerate() {
        let batch_features = project_geis(batch)?;
        features.resize_with(batch_features.nrows(), geis.len(), |_, _| 0.0);
        features
            .subcols_mut(batch_index * QUERY_BATCH_SIZE, batch.len())
            .copy_from(batch_features);
    }
    Ok(features)
}
