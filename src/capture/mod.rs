//! Frames and beam edges from devices and files, and the timing of clips. Independent of image content.

mod beams;
mod camera;
mod clip;
mod gpio;
mod image_sequence;
mod mask;
mod recording;
mod recording_error;
mod replay;
mod video;

use std::path::PathBuf;

use image::RgbImage;

pub use beams::{BeamDebouncer, BeamDriver, BeamEdge, BeamError, BeamSettings, BeamSource, LaneSide, SignalLevel};
pub use camera::{
    CameraControls, CameraMode, CameraSettings, ControlReading, FrameInterval, LockStatus, MIN_FRAME_RATE_RATIO,
    PixelEncoding, list_cameras,
};
pub use clip::{Clip, ClipScheduler, ClipSettings};
pub use gpio::{list_chips, open_beams};
pub use image_sequence::{is_image_file, list_images};
pub use recording::{PrefetchedRecording, RecordedFrame, Recording, RecordingOptions};
pub use recording_error::RecordingError;

use crate::io::clock::MonotonicTime;

/// The limits on an image's width and height, in pixels.
pub const MIN_IMAGE_DIMENSION: u32 = 32;
pub const MAX_IMAGE_DIMENSION: u32 = 4096;

#[derive(Clone)]
pub struct Frame {
    /// Zero-based, in decoding order.
    pub index: u64,
    pub time: MonotonicTime,
    pub image: RgbImage,
}

/// A camera, or a substitute such as a replayed video.
pub trait FrameSource {
    /// Blocks until the next frame. Returns `None` for a frame that is damaged or frozen.
    fn read_frame(&mut self) -> Result<Option<Frame>, CameraError>;

    /// Returns `None` for a substitute.
    fn get_mode(&self) -> Option<CameraMode> {
        None
    }

    /// Reads the controls, and sets again any that have changed from their configured values.
    fn refresh_controls(&self) -> CameraControls {
        CameraControls::default()
    }
}

/// The first field of `NotFound` and `Device` is the configured device path. Staff screens show these messages.
#[derive(Debug, thiserror::Error)]
pub enum CameraError {
    #[error("{device_path}: there is no such camera")]
    NotFound { device_path: PathBuf },
    #[error("{device_path}: {cause}")]
    Device { device_path: PathBuf, cause: String },
    #[error(transparent)]
    File(#[from] RecordingError),
}

pub fn open_camera(settings: &CameraSettings) -> Result<Box<dyn FrameSource>, CameraError> {
    Ok(match &settings.file {
        Some(path) => Box::new(replay::ReplayCamera::open_file(path, settings.fps)?),
        None => Box::new(camera::UsbCamera::open_device(settings)?),
    })
}
