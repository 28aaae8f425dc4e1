//! The `[scene]` settings: the backdrop and the camera geometry.

use serde::Deserialize;

use super::CameraGeometry;
use crate::vision::Backdrop;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SceneSettings {
    pub backdrop: Backdrop,
    pub camera_height_m: Option<f64>,
    pub lane_distance_m: Option<f64>,
    pub horizontal_fov_deg: Option<f64>,
    pub tilt_deg: Option<f64>,
}

impl SceneSettings {
    pub fn new(backdrop: Backdrop, geometry: CameraGeometry) -> Self {
        Self {
            backdrop,
            camera_height_m: Some(geometry.camera_height_m),
            lane_distance_m: Some(geometry.lane_distance_m),
            horizontal_fov_deg: Some(geometry.horizontal_fov_deg),
            tilt_deg: Some(geometry.tilt_deg),
        }
    }

    /// Returns `None` unless all four geometry keys are set.
    pub fn get_geometry(&self) -> Option<CameraGeometry> {
        Some(CameraGeometry {
            camera_height_m: self.camera_height_m?,
            lane_distance_m: self.lane_distance_m?,
            horizontal_fov_deg: self.horizontal_fov_deg?,
            tilt_deg: self.tilt_deg?,
        })
    }

    pub fn list_missing_geometry_keys(&self) -> Vec<&'static str> {
        self.get_geometry_entries()
            .into_iter()
            .filter(|(_, value)| value.is_none())
            .map(|(key, _)| key)
            .collect()
    }

    /// Returns the name and value of each geometry key.
    pub fn get_geometry_entries(&self) -> [(&'static str, Option<f64>); 4] {
        [
            ("camera_height_m", self.camera_height_m),
            ("lane_distance_m", self.lane_distance_m),
            ("horizontal_fov_deg", self.horizontal_fov_deg),
            ("tilt_deg", self.tilt_deg),
        ]
    }
}
