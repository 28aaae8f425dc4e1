//! The parameters that the station sets on the vision thread.

use crate::capture::{BeamDriver, ClipSettings};
use crate::gait::SceneSettings;
use crate::settings::Settings;

#[derive(Clone, Copy, PartialEq)]
pub struct VisionConfig {
    pub scene: SceneSettings,
    pub clip: ClipSettings,
    pub debounce_ms: f64,
    /// Whether physical beams are expected to start the clips.
    pub has_physical_beams: bool,
    /// If false, walks are measured without the geometry in `scene`.
    pub is_geometry_trusted: bool,
    /// If set, each walk is measured with the geometry that gives its walker this standing height.
    pub walker_height_m: Option<f64>,
    /// Whether snapshots include the colour frame. Only the staff console and the self-test use it.
    pub is_preview_enabled: bool,
    /// Changing it rebuilds the background model.
    pub background_version: u32,
}

impl VisionConfig {
    /// Whether changing to `self` from `previous` discards the background, the tracks and the beams' state.
    pub fn requires_reset_from(&self, previous: &Self) -> bool {
        self.scene.backdrop != previous.scene.backdrop
            || self.debounce_ms != previous.debounce_ms
            || self.background_version != previous.background_version
    }

    pub fn from_settings(settings: &Settings) -> Self {
        Self {
            scene: settings.scene,
            clip: settings.clip,
            debounce_ms: settings.beams.debounce_ms,
            has_physical_beams: settings.beams.driver != BeamDriver::Virtual,
            is_geometry_trusted: true,
            walker_height_m: None,
            is_preview_enabled: false,
            background_version: 0,
        }
    }
}
