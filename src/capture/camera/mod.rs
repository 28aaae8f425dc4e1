//! A USB camera.

mod colorimetry;
mod controls;
mod decode;
mod discovery;
mod ioctl;
mod modes;
mod negotiation;
mod settings;
mod stream;

use std::fmt::Display;
use std::io;
use std::path::Path;

use v4l::Device;

pub use controls::{CameraControls, ControlReading, LockStatus};
pub use discovery::list_cameras;
pub use modes::{CameraMode, FrameInterval, MIN_FRAME_RATE_RATIO, PixelEncoding};
pub use settings::CameraSettings;

use super::{CameraError, Frame, FrameSource};
use controls::{WritePolicy, apply_controls};
use decode::BufferLayout;
use negotiation::{ModeList, set_mode};
use stream::{BufferStream, CapturedBuffer};

/// A live sensor never repeats a frame byte for byte this many times in a row.
const FROZEN_REPEAT_COUNT: u32 = 3;
/// The frames that may have been exposed before the controls were set: the driver's queue, and the sensor's latency.
const SETTLING_FRAME_COUNT: u32 = 6;
const UNDECODABLE_MODE_MESSAGE: &str = "its driver substituted a format that cannot be decoded";

pub struct UsbCamera {
    settings: CameraSettings,
    stream: BufferStream,
    /// For the controls, which need no exclusive access.
    device: Device,
    mode: CameraMode,
    layout: BufferLayout,
    previous_buffer: Option<CapturedBuffer>,
    repeat_count: u32,
    frame_count: u64,
}

impl UsbCamera {
    pub fn open_device(settings: &CameraSettings) -> Result<Self, CameraError> {
        let node_index = resolve_node_index(&settings.device)?;
        Self::open_node(node_index, settings).map_err(|error| build_io_error(&settings.device, error))
    }

    fn open_node(node_index: u32, settings: &CameraSettings) -> io::Result<Self> {
        let create_mode_error = || io::Error::other(UNDECODABLE_MODE_MESSAGE);
        let device = Device::new(node_index as usize)?;
        let mode_list = ModeList::query_device(&device, settings)?;
        let selected_mode = modes::select_mode(&mode_list.modes, settings).map_err(io::Error::other)?;
        let mode = set_mode(&device, selected_mode)?.ok_or_else(create_mode_error)?;
        // uvcvideo reserves the stream for the handle that set the mode, until that is closed. The mode persists.
        drop(device);

        let device = Device::new(node_index as usize)?;
        // nokhwa expands each range into a list, which can have billions of entries.
        let nokhwa_stream = (!mode_list.has_ranges).then(|| BufferStream::open_with_nokhwa(node_index, mode));
        let stream = nokhwa_stream
            .flatten()
            .map_or_else(|| BufferStream::open_with_v4l(&device), Ok)?;
        Ok(Self {
            settings: settings.clone(),
            stream,
            layout: ioctl::read_layout(&device)?.ok_or_else(create_mode_error)?,
            device,
            mode,
            previous_buffer: None,
            repeat_count: 0,
            frame_count: 0,
        })
    }

    fn read_buffer(&mut self) -> Result<CapturedBuffer, CameraError> {
        self.stream
            .read_buffer()
            .map_err(|error| build_io_error(&self.settings.device, error))
    }

    /// The controls are set after the first frame, because some cameras reset them when the stream starts.
    fn start_stream(&mut self) -> Result<(), CameraError> {
        self.read_buffer()?;
        let controls = apply_controls(&self.device, &self.settings, WritePolicy::Always);
        tracing::info!("{}: streaming {}", self.settings.device.display(), self.mode);
        tracing::debug!("{:?}, {controls:?}", self.layout);
        for _ in 0..SETTLING_FRAME_COUNT {
            self.read_buffer()?;
        }
        Ok(())
    }

    /// Returns whether the stream is frozen, or the time of `buffer` has not advanced.
    fn detect_stale_buffer(&mut self, buffer: &CapturedBuffer) -> bool {
        let Some(previous_buffer) = &self.previous_buffer else {
            return false;
        };
        let is_repeat = previous_buffer.bytes == buffer.bytes;
        self.repeat_count = if is_repeat { self.repeat_count + 1 } else { 0 };
        self.repeat_count >= FROZEN_REPEAT_COUNT || buffer.time <= previous_buffer.time
    }
}

impl FrameSource for UsbCamera {
    fn read_frame(&mut self) -> Result<Option<Frame>, CameraError> {
        if self.previous_buffer.is_none() {
            self.start_stream()?;
        }
        let buffer = self.read_buffer()?;
        let is_stale = self.detect_stale_buffer(&buffer);
        let buffer = self.previous_buffer.insert(buffer);
        if is_stale {
            return Ok(None);
        }
        let index = self.frame_count;
        self.frame_count += 1;
        Ok(self.layout.decode_frame(&buffer.bytes).map(|image| Frame {
            index,
            time: buffer.time,
            image,
        }))
    }

    fn get_mode(&self) -> Option<CameraMode> {
        Some(self.mode)
    }

    fn refresh_controls(&self) -> CameraControls {
        apply_controls(&self.device, &self.settings, WritePolicy::IfDifferent)
    }
}

fn build_device_error(device_path: &Path, cause: impl Display) -> CameraError {
    CameraError::Device {
        device_path: device_path.into(),
        cause: cause.to_string(),
    }
}

fn build_io_error(device_path: &Path, error: io::Error) -> CameraError {
    match error.kind() {
        io::ErrorKind::ResourceBusy => build_device_error(device_path, "another program is using it"),
        _ => build_device_error(device_path, error),
    }
}

/// Resolves `device_path` to the number of a `/dev/video` node. Node numbers depend on the order of connection, so the
/// result must not be cached.
fn resolve_node_index(device_path: &Path) -> Result<u32, CameraError> {
    let node_path = device_path.canonicalize().map_err(|_| CameraError::NotFound {
        device_path: device_path.into(),
    })?;
    node_path
        .to_str()
        .and_then(|path| path.strip_prefix("/dev/video")?.parse().ok())
        .ok_or_else(|| build_device_error(device_path, "this is not a camera; a video belongs under `file`"))
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use super::*;

    #[test]
    fn missing_camera_fails_without_fallback_to_another_device() {
        let settings = CameraSettings {
            device: "/dev/v4l/by-id/usb-gone-index0".into(),
            ..CameraSettings::default()
        };
        assert_matches!(
            UsbCamera::open_device(&settings).err(),
            Some(CameraError::NotFound { .. })
        );
    }
}
