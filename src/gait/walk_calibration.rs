//! Solves for a laptop's camera geometry from one walk by a person of known height.
//!
//! The rows of the head and the feet determine two of the four parameters. The other two are typical values, whose
//! errors cancel for anyone who walks along the same line.

use super::calibration::minimise_residuals;
use super::geometry::{CameraGeometry, CameraProjection};
use super::{WALKING_HEIGHT_RATIO, walk};
use crate::math::stats;
use crate::vision::Tracklet;

/// The webcam of an open laptop on a table.
const ASSUMED_CAMERA_HEIGHT_M: f64 = 0.95;
const ASSUMED_FOV_DEG: f64 = 60.0;
const INITIAL_DISTANCE_M: f64 = 3.0;
/// Each refinement removes most of the difference between the silhouette's bounds and the measured height.
const REFINEMENT_COUNT: usize = 2;

/// Returns `None` if no camera on a table could see `tracklet` at that size. Whether `tracklet` is a usable walk is
/// for [`walk::measure_walk`] to say.
pub fn solve_geometry_from_walk(tracklet: &Tracklet, standing_height_m: f64) -> Option<CameraGeometry> {
    let bounds: Vec<_> = tracklet
        .iter_reliable_detections()
        .map(|detection| detection.silhouette.get_bounds())
        .collect();
    let foot_row = stats::compute_median(bounds.iter().map(|bounds| f64::from(bounds.bottom)));
    let head_row = stats::compute_median(bounds.iter().map(|bounds| f64::from(bounds.top)));
    let walking_height_m = WALKING_HEIGHT_RATIO * standing_height_m;
    let mut span_m = walking_height_m;
    let mut geometry = fit_rows(foot_row, head_row, span_m, tracklet.frame_size)?;
    for _ in 0..REFINEMENT_COUNT {
        let Ok(measured_walk) = walk::measure_walk(tracklet, Some(geometry)) else {
            break;
        };
        span_m *= walking_height_m / measured_walk.measures.height_m?;
        geometry = fit_rows(foot_row, head_row, span_m, tracklet.frame_size)?;
    }
    Some(geometry)
}

/// Finds the distance and the tilt at which the two rows are the floor and `span_m` above it.
fn fit_rows(foot_row: f64, head_row: f64, span_m: f64, frame_size: (u32, u32)) -> Option<CameraGeometry> {
    // The rows are nearly linear in the inverse of the distance.
    let build_geometry = |[inverse_distance, tilt_deg]: [f64; 2]| CameraGeometry {
        camera_height_m: ASSUMED_CAMERA_HEIGHT_M,
        lane_distance_m: inverse_distance.recip(),
        horizontal_fov_deg: ASSUMED_FOV_DEG,
        tilt_deg,
    };
    let compute_residuals = |parameters| {
        let geometry = build_geometry(parameters);
        let projection = CameraProjection::new(geometry, frame_size);
        let get_row = |height_m| projection.project_point(0.0, height_m, geometry.lane_distance_m).row;
        vec![get_row(0.0) - foot_row, get_row(span_m) - head_row]
    };
    let solution = minimise_residuals([INITIAL_DISTANCE_M.recip(), 0.0], compute_residuals);
    let has_converged = compute_residuals(solution)
        .iter()
        .all(|residual_px| residual_px.abs() < 1.0);
    let geometry = build_geometry(solution);
    (has_converged && geometry.lane_distance_m.is_finite() && geometry.lane_distance_m > 0.0).then_some(geometry)
}
