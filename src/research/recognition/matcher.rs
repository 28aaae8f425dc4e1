//! A trained recognition method, which computes distances between probes and a gallery.

use faer::Mat;

use super::matching::DistanceMatrixFn;
use super::projection::{GeiProjection, project_in_batches};
use super::rank_svm::RankSvm;
use crate::gait::{Gei, vectors};
use crate::math::linalg;
use crate::research::Result;

pub enum GeiMatcher {
    /// Euclidean distance between the pixels.
    Direct,
    /// Euclidean distance between the projections.
    Projected(GeiProjection),
    RankSvm(RankSvm),
}

impl GeiMatcher {
    pub fn create_distance_function<'a>(
        &'a self,
        gallery: &'a [&Gei],
        probes: &'a [&Gei],
    ) -> Result<DistanceMatrixFn<'a>> {
        Ok(match self {
            Self::Direct => Box::new(move |probe_range| {
                take_square_roots(vectors::compute_squared_distances(gallery, &probes[probe_range]))
            }),
            Self::RankSvm(svm) => svm.create_distance_function(gallery, probes),
            Self::Projected(projection) => {
                let gallery_features = project_in_batches(projection, gallery)?;
                let probe_features = project_in_batches(projection, probes)?;
                Box::new(move |probe_range| {
                    let probe_batch = probe_features.subcols(probe_range.start, probe_range.len());
                    take_square_roots(linalg::compute_squared_distances(
                        gallery_features.as_ref(),
                        probe_batch,
                    ))
                })
            }
        })
    }
}

fn take_square_roots(mut matrix: Mat<f32>) -> Mat<f32> {
    for column in 0..matrix.ncols() {
        for value in matrix.col_as_slice_mut(column) {
            *value = value.sqrt();
        }
    }
    matrix
}
