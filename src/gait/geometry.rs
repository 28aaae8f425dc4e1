//! A pinhole camera above a level floor, facing perpendicular to the lane.

use serde::{Deserialize, Serialize};

/// The camera's position and field of view. The `settings` module validates each value's range.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CameraGeometry {
    pub camera_height_m: f64,
    pub lane_distance_m: f64,
    pub horizontal_fov_deg: f64,
    /// Positive is downwards.
    pub tilt_deg: f64,
}

/// A [`CameraGeometry`] for one image size. Row and column coordinates refer to pixel edges, so the first pixel spans 0
/// to 1.
#[derive(Clone, Copy, Debug)]
pub struct CameraProjection {
    pub geometry: CameraGeometry,
    focal_length_px: f64,
    principal_column: f64,
    principal_row: f64,
    tilt_sin: f64,
    tilt_cos: f64,
}

/// The intersection of an image row with a vertical plane.
#[derive(Clone, Copy, Debug)]
pub struct UnprojectedRow {
    /// The height above the floor.
    pub height_m: f64,
    /// The horizontal scale.
    pub metres_per_pixel: f64,
}

/// A ray's displacement per metre along the optical axis.
struct CameraRay {
    forward: f64,
    downward: f64,
}

/// The image position of a point in the scene.
#[derive(Clone, Copy)]
pub struct ProjectedPoint {
    pub column: f64,
    pub row: f64,
    /// The image scale at the point.
    pub pixels_per_metre: f64,
}

impl CameraProjection {
    pub fn new(geometry: CameraGeometry, (width, height): (u32, u32)) -> Self {
        let principal_column = f64::from(width) / 2.0;
        let (tilt_sin, tilt_cos) = geometry.tilt_deg.to_radians().sin_cos();
        Self {
            geometry,
            focal_length_px: principal_column / (geometry.horizontal_fov_deg.to_radians() / 2.0).tan(),
            principal_column,
            principal_row: f64::from(height) / 2.0,
            tilt_sin,
            tilt_cos,
        }
    }

    /// The projection for images whose content has been moved up by `row_count`.
    #[must_use]
    pub fn shift_up_by(self, row_count: f64) -> Self {
        Self {
            principal_row: self.principal_row - row_count,
            ..self
        }
    }

    fn compute_ray(&self, row: f64) -> CameraRay {
        let normalised_row = (row - self.principal_row) / self.focal_length_px;
        CameraRay {
            forward: self.tilt_cos - normalised_row * self.tilt_sin,
            downward: self.tilt_sin + normalised_row * self.tilt_cos,
        }
    }

    /// Returns the horizontal distance at which the ray through `row` meets the floor, or `None` above the horizon.
    pub fn compute_floor_distance_m(&self, row: f64) -> Option<f64> {
        let ray = self.compute_ray(row);
        (ray.downward > 0.0 && ray.forward > 0.0).then(|| self.geometry.camera_height_m * ray.forward / ray.downward)
    }

    /// Intersects `row` with the vertical plane at `distance_m` from the camera.
    pub fn unproject_row(&self, row: f64, distance_m: f64) -> UnprojectedRow {
        let ray = self.compute_ray(row);
        let depth_m = distance_m / ray.forward;
        UnprojectedRow {
            height_m: self.geometry.camera_height_m - depth_m * ray.downward,
            metres_per_pixel: depth_m / self.focal_length_px,
        }
    }

    /// `lateral_offset_m` is positive to the right of the optical axis.
    pub fn project_point(&self, lateral_offset_m: f64, height_m: f64, distance_m: f64) -> ProjectedPoint {
        let below_camera_m = self.geometry.camera_height_m - height_m;
        let pixels_per_metre = self.focal_length_px / (distance_m * self.tilt_cos + below_camera_m * self.tilt_sin);
        let column = self.principal_column + pixels_per_metre * lateral_offset_m;
        let row = self.principal_row + pixels_per_metre * (below_camera_m * self.tilt_cos - distance_m * self.tilt_sin);
        ProjectedPoint {
            column,
            row,
            pixels_per_metre,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn level_camera_matches_similar_triangles() {
        let geometry = CameraGeometry {
            camera_height_m: 1.0,
            lane_distance_m: 4.0,
            horizontal_fov_deg: 90.0,
            tilt_deg: 0.0,
        };
        let projection = CameraProjection::new(geometry, (640, 480));
        assert!((projection.compute_floor_distance_m(320.0).unwrap() - 4.0).abs() < 1e-9);
        assert!((projection.unproject_row(200.0, 4.0).height_m - 1.5).abs() < 1e-9);
        assert_eq!(projection.compute_floor_distance_m(100.0), None);
    }

    proptest! {
        #![proptest_config(crate::create_proptest_config(100))]
        #[test]
        fn unprojection_inverts_projection(
            camera_height_m in 0.5..6.0,
            tilt_deg in -5.0..40.0,
            distance_m in 3.0..9.0,
            height_m in 0.7..2.1,
        ) {
            let geometry = CameraGeometry { camera_height_m, lane_distance_m: 5.0, horizontal_fov_deg: 50.0, tilt_deg };
            let projection = CameraProjection::new(geometry, (1280, 720));
            let foot_row = projection.project_point(0.0, 0.0, distance_m).row;
            let head_point = projection.project_point(0.8, height_m, distance_m);
            let recovered_distance_m = projection.compute_floor_distance_m(foot_row).unwrap();
            let head = projection.unproject_row(head_point.row, recovered_distance_m);
            prop_assert!((head.height_m - height_m).abs() < 1e-9);
            prop_assert!(((head_point.column - 640.0) * head.metres_per_pixel - 0.8).abs() < 1e-9);
        }
    }
}
