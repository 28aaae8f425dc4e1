//! What the camera and beam threads report about their devices. It bypasses the vision thread, so that an error is
//! neither delayed nor lost when frames stop or the frame queue is full.

use crate::capture::{CameraControls, CameraMode};

pub enum DeviceEvent {
    /// The mode is `None` for a video file.
    CameraOpened(Option<CameraMode>),
    /// Clears the camera's error.
    FrameCaptured,
    FrameDamaged,
    /// The frame queue was full.
    FrameDropped,
    ControlsRead(CameraControls),
    CameraFailed(String),
    /// Clears the beams' error.
    BeamsOpened,
    BeamsFailed(String),
    /// The camera thread or the beam thread recovered from a panic.
    ThreadRestarted,
}

#[derive(Default)]
pub struct DeviceStatus {
    pub camera_error: Option<String>,
    pub beam_error: Option<String>,
    pub camera_mode: Option<CameraMode>,
    pub camera_controls: CameraControls,
    pub dropped_frame_count: u64,
    pub damaged_frame_count: u64,
    pub restart_count: u64,
}

impl DeviceStatus {
    pub fn apply_event(&mut self, event: DeviceEvent) {
        match event {
            DeviceEvent::CameraOpened(mode) => self.camera_mode = mode,
            DeviceEvent::FrameCaptured => self.camera_error = None,
            DeviceEvent::FrameDamaged => self.damaged_frame_count += 1,
            DeviceEvent::FrameDropped => self.dropped_frame_count += 1,
            DeviceEvent::ControlsRead(controls) => self.camera_controls = controls,
            DeviceEvent::CameraFailed(error) => self.camera_error = Some(error),
            DeviceEvent::BeamsOpened => self.beam_error = None,
            DeviceEvent::BeamsFailed(error) => self.beam_error = Some(error),
            DeviceEvent::ThreadRestarted => self.restart_count += 1,
        }
    }
}
