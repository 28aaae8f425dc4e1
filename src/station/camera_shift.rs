//! Detects that the camera has moved since it was calibrated.

use std::io;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::vision_worker::VisionSnapshot;
use crate::gait::CameraGeometry;
use crate::io::files;
use crate::vision::{SceneProfile, ShiftResult};

const REFERENCE_FILE_NAME: &str = "landmarks.json";
/// This many consecutive scene profiles must give the same result, so that a passer-by does not change the state.
const MIN_CONSISTENT_SAMPLE_COUNT: u32 = 3;
/// After this many consecutive scene profiles (two minutes) without a match, the camera counts as moved.
const MAX_UNMATCHED_SAMPLE_COUNT: u32 = 60;

/// The empty lane as the camera saw it when it was calibrated.
#[derive(Clone, Serialize, Deserialize)]
pub struct CalibrationReference {
    geometry: CameraGeometry,
    #[serde(rename = "landmarks")]
    scene_profile: SceneProfile,
}

impl CalibrationReference {
    pub fn save_to_directory(&self, data_directory: &Path) -> io::Result<()> {
        files::write_json(&data_directory.join(REFERENCE_FILE_NAME), self, 0o640)
    }

    /// Compares to three decimal places. A different geometry in the settings is a new calibration.
    fn has_geometry(&self, geometry: CameraGeometry) -> bool {
        format!("{:.3?}", self.geometry) == format!("{geometry:.3?}")
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CameraState {
    Aligned,
    Moved,
    /// The reference file is unreadable. The current scene must not replace it, as the camera may have moved since.
    ReferenceDamaged,
}

pub struct CameraShiftDetector {
    reference: Option<CalibrationReference>,
    last_profile: Option<Arc<SceneProfile>>,
    /// The latest result of [`SceneProfile::detect_shift`].
    last_result: ShiftResult,
    /// The number of consecutive profiles that gave `last_result`.
    consistent_sample_count: u32,
    state: CameraState,
}

impl CameraShiftDetector {
    pub fn load_from_directory(data_directory: &Path) -> Self {
        let reference = files::read_json(&data_directory.join(REFERENCE_FILE_NAME));
        let state = if reference.is_ok() {
            CameraState::Aligned
        } else {
            CameraState::ReferenceDamaged
        };
        Self {
            reference: reference.unwrap_or_default(),
            state,
            ..Self::new_without_reference()
        }
    }

    pub fn new_without_reference() -> Self {
        Self {
            reference: None,
            last_profile: None,
            last_result: ShiftResult::Inconclusive,
            consistent_sample_count: 0,
            state: CameraState::Aligned,
        }
    }

    pub fn get_state(&self) -> CameraState {
        self.state
    }

    /// Makes the next scene profile of an empty lane the reference.
    pub fn reset_reference(&mut self) {
        self.reference = None;
        self.state = CameraState::Aligned;
    }

    /// Compares each new scene profile with the reference. If there is no reference for `geometry` and the lane is
    /// empty, the profile becomes the reference, and is returned for the caller to save.
    #[must_use]
    pub fn update_state(
        &mut self,
        geometry: CameraGeometry,
        snapshot: &VisionSnapshot,
    ) -> Option<CalibrationReference> {
        let profile = snapshot.scene_profile.as_ref()?;
        let previous_profile = self.last_profile.replace(profile.clone());
        let is_repeated = previous_profile.is_some_and(|previous| Arc::ptr_eq(&previous, profile));
        if is_repeated || self.state == CameraState::ReferenceDamaged {
            return None;
        }
        if let Some(reference) = &self.reference
            && reference.has_geometry(geometry)
        {
            self.record_result(reference.scene_profile.detect_shift(profile));
            return None;
        }
        self.state = CameraState::Aligned;
        if !snapshot.silhouettes.is_empty() {
            return None;
        }
        self.reference = Some(CalibrationReference {
            geometry,
            scene_profile: SceneProfile::clone(profile),
        });
        self.reference.clone()
    }

    fn record_result(&mut self, result: ShiftResult) {
        if result != self.last_result {
            self.last_result = result;
            self.consistent_sample_count = 0;
        }
        self.consistent_sample_count = self.consistent_sample_count.saturating_add(1);
        self.state = match (result, self.consistent_sample_count) {
            (ShiftResult::Unshifted, MIN_CONSISTENT_SAMPLE_COUNT..) => CameraState::Aligned,
            (ShiftResult::Shifted, MIN_CONSISTENT_SAMPLE_COUNT..)
            | (ShiftResult::Inconclusive, MAX_UNMATCHED_SAMPLE_COUNT..) => CameraState::Moved,
            _ => self.state,
        };
    }
}
