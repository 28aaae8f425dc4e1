//! The set-up of a booth that has no settings file: the camera, the backdrop, and a calibration from one walk. Its
//! results override the default settings, and exist only in memory.

use std::path::{Path, PathBuf};

use super::camera_shift::{CameraShiftDetector, CameraState};
use super::vision_worker::{VisionConfig, VisionSnapshot};
use crate::gait::{CameraGeometry, RejectionReason, SceneSettings};
use crate::io::clock::MonotonicTime;
use crate::settings::{ExhibitMode, Settings};
use crate::vision::Backdrop;
use crate::visit::WalkAttempt;

/// The operator sits in front of the webcam, and needs this long to leave the picture.
const CLEARING_DURATION_S: f64 = 7.0;
/// By then, the snapshot no longer describes the previous background.
const MIN_LEARNING_DURATION_S: f64 = 1.5;
const CONFIRMATION_DURATION_S: f64 = 3.0;
/// How long a camera that reports an error is tried before the next one.
const CAMERA_TRIAL_DURATION_S: f64 = 2.0;

#[derive(Clone, Copy)]
pub enum LaptopCommand {
    SelectNextCamera,
    SetMode(ExhibitMode),
    /// With the standing height of the calibration's walker, or `None` to go without a calibration.
    Start(Option<f64>),
    /// Returns to the first step, and discards the calibration.
    Restart,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LaptopStep {
    Aiming,
    /// As `Aiming`, after the camera has moved.
    Reaiming,
    Clearing {
        end_time: MonotonicTime,
    },
    Learning {
        earliest_end_time: MonotonicTime,
    },
    Walking {
        last_rejection: Option<RejectionReason>,
    },
    Confirming {
        end_time: MonotonicTime,
    },
    /// Visitors have the screen.
    Finished,
}

#[derive(Clone)]
pub struct LaptopView {
    pub step: LaptopStep,
    /// What the camera sees.
    pub backdrop: Backdrop,
    pub mode: ExhibitMode,
    pub has_other_cameras: bool,
}

pub struct LaptopSession {
    step: LaptopStep,
    mode: ExhibitMode,
    /// If empty, the default device is used.
    camera_paths: Vec<PathBuf>,
    camera_index: usize,
    camera_selection_time: MonotonicTime,
    list_cameras: fn() -> Vec<PathBuf>,
    observed_backdrop: Backdrop,
    /// Fixed when the picture is empty, as a change discards the background.
    backdrop: Backdrop,
    background_version: u32,
    walker_height_m: Option<f64>,
    geometry: Option<CameraGeometry>,
    shift_detector: CameraShiftDetector,
}

impl LaptopSession {
    pub fn new(list_cameras: fn() -> Vec<PathBuf>, now: MonotonicTime) -> Self {
        Self {
            step: LaptopStep::Aiming,
            // Whoever touches a laptop blocks its webcam.
            mode: ExhibitMode::WalkThrough,
            camera_paths: list_cameras(),
            camera_index: 0,
            camera_selection_time: now,
            list_cameras,
            observed_backdrop: Backdrop::None,
            backdrop: Backdrop::None,
            background_version: 0,
            walker_height_m: None,
            geometry: None,
            shift_detector: CameraShiftDetector::new_without_reference(),
        }
    }

    pub fn is_finished(&self) -> bool {
        self.step == LaptopStep::Finished
    }

    pub fn handle_command(&mut self, command: LaptopCommand, now: MonotonicTime) {
        match command {
            LaptopCommand::SelectNextCamera => self.select_next_camera(now),
            LaptopCommand::SetMode(mode) => self.mode = mode,
            LaptopCommand::Start(walker_height_m) => {
                self.walker_height_m = walker_height_m;
                self.step = LaptopStep::Clearing {
                    end_time: now.add_seconds(CLEARING_DURATION_S),
                };
            }
            LaptopCommand::Restart => {
                self.camera_paths = (self.list_cameras)();
                self.geometry = None;
                self.step = LaptopStep::Aiming;
            }
        }
    }

    /// A lid that has moved would make every height wrong.
    fn check_camera_position(&mut self, snapshot: &VisionSnapshot) {
        let Some(geometry) = self.geometry else {
            return self.shift_detector.reset_reference();
        };
        _ = self.shift_detector.update_state(geometry, snapshot);
        if self.shift_detector.get_state() == CameraState::Moved {
            self.geometry = None;
            self.step = LaptopStep::Reaiming;
        }
    }

    pub fn handle_attempt(&mut self, attempt: &WalkAttempt, now: MonotonicTime) {
        let LaptopStep::Walking { last_rejection } = &mut self.step else {
            return;
        };
        match (attempt.rejection, attempt.walk.geometry) {
            (None, Some(geometry)) => {
                self.geometry = Some(geometry);
                self.step = LaptopStep::Confirming {
                    end_time: now.add_seconds(CONFIRMATION_DURATION_S),
                };
            }
            (rejection, _) => *last_rejection = rejection.or(Some(RejectionReason::Implausible)),
        }
    }

    pub fn handle_tick(&mut self, snapshot: &VisionSnapshot, now: MonotonicTime) {
        self.check_camera_position(snapshot);
        if let Some(image) = &snapshot.preview_image {
            self.observed_backdrop = Backdrop::detect_in_image(image);
        }
        match self.step {
            // A laptop may list an infrared camera first, and another program may be using one.
            LaptopStep::Aiming | LaptopStep::Reaiming
                if snapshot.camera_error.is_some()
                    && now.get_seconds_since(self.camera_selection_time) > CAMERA_TRIAL_DURATION_S =>
            {
                self.select_next_camera(now);
            }
            LaptopStep::Clearing { end_time } if now >= end_time => {
                self.backdrop = self.observed_backdrop;
                self.background_version += 1;
                self.step = LaptopStep::Learning {
                    earliest_end_time: now.add_seconds(MIN_LEARNING_DURATION_S),
                };
            }
            LaptopStep::Learning { earliest_end_time } if now >= earliest_end_time && snapshot.has_background => {
                self.step = match self.walker_height_m {
                    Some(_) => LaptopStep::Walking { last_rejection: None },
                    None => LaptopStep::Finished,
                };
            }
            LaptopStep::Confirming { end_time } if now >= end_time => self.step = LaptopStep::Finished,
            _ => {}
        }
    }

    fn select_next_camera(&mut self, now: MonotonicTime) {
        self.camera_paths = (self.list_cameras)();
        self.camera_index = (self.camera_index + 1) % self.camera_paths.len().max(1);
        self.camera_selection_time = now;
    }

    fn get_camera_path(&self) -> Option<&Path> {
        Some(self.camera_paths.get(self.camera_index).or(self.camera_paths.first())?)
    }

    pub fn override_settings(&self, settings: &mut Settings) {
        if let Some(path) = self.get_camera_path() {
            settings.camera.device = path.into();
        }
        settings.exhibit.mode = self.mode;
        settings.scene = match self.geometry {
            Some(geometry) => SceneSettings::new(self.backdrop, geometry),
            None => SceneSettings {
                backdrop: self.backdrop,
                ..SceneSettings::default()
            },
        };
    }

    pub fn override_vision_config(&self, config: &mut VisionConfig) {
        config.is_geometry_trusted = true;
        config.is_preview_enabled = !self.is_finished();
        config.background_version = self.background_version;
        config.walker_height_m = self
            .walker_height_m
            .filter(|_| matches!(self.step, LaptopStep::Walking { .. }));
    }

    pub fn build_view(&self) -> LaptopView {
        LaptopView {
            step: self.step,
            backdrop: self.observed_backdrop,
            mode: self.mode,
            has_other_cameras: self.camera_paths.len() > 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failing_camera_falls_back_to_next() {
        let mut session = LaptopSession::new(|| vec!["infrared".into(), "webcam".into()], MonotonicTime::default());
        let mut select_camera = |camera_error: Option<&str>, time_s| {
            let snapshot = VisionSnapshot {
                camera_error: camera_error.map(Into::into),
                ..VisionSnapshot::default()
            };
            session.handle_tick(&snapshot, MonotonicTime::from_seconds(time_s));
            session.get_camera_path().unwrap().to_owned()
        };
        assert_eq!(select_camera(Some("no usable format"), 1.0), Path::new("infrared"));
        assert_eq!(select_camera(Some("no usable format"), 3.0), Path::new("webcam"));
        assert_eq!(select_camera(Some("no usable format"), 3.1), Path::new("webcam"));
        assert_eq!(select_camera(None, 60.0), Path::new("webcam"));
    }
}
