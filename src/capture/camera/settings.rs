//! The `[camera]` table of the settings file.

use std::path::PathBuf;

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CameraSettings {
    pub device: PathBuf,
    pub file: Option<PathBuf>,
    pub width: u32,
    pub height: u32,
    pub fps: u32,
    pub format: CameraPixelFormat,
    pub exposure_ms: Option<f64>,
    pub white_balance_k: Option<u32>,
    /// In the camera's own units.
    pub gain: Option<i32>,
    /// In the camera's own units.
    pub focus: Option<i32>,
}

impl Default for CameraSettings {
    fn default() -> Self {
        Self {
            device: "/dev/video0".into(),
            file: None,
            width: 640,
            height: 480,
            fps: 30,
            format: CameraPixelFormat::Auto,
            exposure_ms: None,
            white_balance_k: None,
            gain: None,
            focus: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CameraPixelFormat {
    Auto,
    Yuyv,
    Mjpeg,
    Nv12,
}
