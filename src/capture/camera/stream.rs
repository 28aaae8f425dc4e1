//! Receives a camera's buffers: through nokhwa if it can represent the mode, or else through the `v4l` crate.

use std::io;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use nokhwa::Camera;
use nokhwa::utils::{CameraFormat, CameraIndex, FrameFormat, RequestedFormat, RequestedFormatType};
use v4l::Device;
use v4l::buffer::{Flags, Type};
use v4l::io::traits::CaptureStream;
use v4l::prelude::MmapStream;

use super::modes::{CameraMode, PixelEncoding};
use crate::io::clock::MonotonicTime;

/// A driver timestamp that is older than this comes from a different clock.
const MAX_TIMESTAMP_AGE_S: f64 = 2.0;

pub struct CapturedBuffer {
    /// May extend beyond the frame. Empty if the driver marked the frame as damaged.
    pub bytes: Vec<u8>,
    pub time: MonotonicTime,
}

pub enum BufferStream {
    Nokhwa(Camera),
    V4l(MmapStream<'static>),
}

impl BufferStream {
    /// `mode` must be the current mode of `/dev/video{node_index}`. Returns `None` if nokhwa cannot stream it.
    pub fn open_with_nokhwa(node_index: u32, mode: CameraMode) -> Option<Self> {
        let frame_format = match mode.encoding {
            PixelEncoding::Yuyv => FrameFormat::YUYV,
            PixelEncoding::Nv12 => FrameFormat::NV12,
            PixelEncoding::Mjpeg => FrameFormat::MJPEG,
            PixelEncoding::Uyvy => return None,
        };
        let fps = (mode.interval.numerator == 1).then_some(mode.interval.denominator)?;
        let format = CameraFormat::new_from(mode.width, mode.height, frame_format, fps);
        let frame_formats = [frame_format];
        let request = RequestedFormat::with_formats(RequestedFormatType::Exact(format), &frame_formats);
        Camera::new(CameraIndex::Index(node_index), request)
            .and_then(|mut camera| camera.open_stream().map(|()| Self::Nokhwa(camera)))
            .inspect_err(|error| tracing::debug!("nokhwa cannot stream {mode}: {error}"))
            .ok()
    }

    /// Streams in the current mode of `device`.
    pub fn open_with_v4l(device: &Device) -> io::Result<Self> {
        MmapStream::new(device, Type::VideoCapture).map(Self::V4l)
    }

    /// Blocks until a buffer or a signal arrives. The first call starts the stream.
    pub fn read_buffer(&mut self) -> io::Result<CapturedBuffer> {
        match self {
            Self::Nokhwa(camera) => {
                let buffer = camera.frame().map_err(io::Error::other)?;
                // nokhwa converts the driver's timestamp to wall time.
                let age = buffer
                    .capture_timestamp()
                    .and_then(|timestamp| SystemTime::now().duration_since(UNIX_EPOCH + timestamp).ok());
                Ok(CapturedBuffer {
                    time: estimate_capture_time(MonotonicTime::now(), age.unwrap_or_default().as_secs_f64()),
                    bytes: buffer.buffer().to_vec(),
                })
            }
            Self::V4l(stream) => {
                let (mapping, metadata) = stream.next()?;
                let is_damaged = metadata.flags.contains(Flags::ERROR);
                let byte_count = if is_damaged { 0 } else { metadata.bytesused as usize };
                let now = MonotonicTime::now();
                let age_s = now.get_seconds_since(Duration::from(metadata.timestamp).into());
                Ok(CapturedBuffer {
                    time: estimate_capture_time(now, age_s),
                    bytes: mapping.get(..byte_count).unwrap_or(mapping).to_vec(),
                })
            }
        }
    }
}

/// Returns `now` if `age_s` is implausible.
fn estimate_capture_time(now: MonotonicTime, age_s: f64) -> MonotonicTime {
    if (0.0..MAX_TIMESTAMP_AGE_S).contains(&age_s) {
        now.add_seconds(-age_s)
    } else {
        now
    }
}
