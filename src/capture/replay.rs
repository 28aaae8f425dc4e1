//! A frame source that replays a video file in real time, in a loop.

use std::path::{Path, PathBuf};

use super::{CameraError, Frame, FrameSource, RecordedFrame, Recording, RecordingOptions};
use crate::io::clock::MonotonicTime;

/// If the consumer lags by more than this, playback is delayed by the excess.
const MAX_LAG_S: f64 = 0.5;
/// The interval between the last frame of one loop and the first frame of the next.
const LOOP_GAP_S: f64 = 1.0 / 30.0;

pub struct ReplayCamera {
    path: PathBuf,
    options: RecordingOptions,
    recording: Recording,
    /// The time that corresponds to timestamp 0 of the recording in the current loop.
    loop_start_time: MonotonicTime,
    last_frame_time: MonotonicTime,
    frame_count: u64,
}

impl ReplayCamera {
    /// A directory of images is replayed at `directory_fps`, and a video by its timestamps.
    pub fn open_file(path: &Path, directory_fps: u32) -> Result<Self, CameraError> {
        let options = RecordingOptions {
            fps_override: path.is_dir().then_some(f64::from(directory_fps)),
            ..RecordingOptions::default()
        };
        let recording = Recording::open_path(path, options)?;
        let start_time = MonotonicTime::now();
        Ok(Self {
            path: path.into(),
            options,
            recording,
            loop_start_time: start_time,
            last_frame_time: start_time,
            frame_count: 0,
        })
    }
}

impl FrameSource for ReplayCamera {
    fn read_frame(&mut self) -> Result<Option<Frame>, CameraError> {
        let Some(RecordedFrame { frame, .. }) = self.recording.read_frame()? else {
            self.recording = Recording::open_path(&self.path, self.options)?;
            self.loop_start_time = self.last_frame_time.add_seconds(LOOP_GAP_S);
            return Ok(None);
        };
        let offset_s = frame.time.get_seconds_since(MonotonicTime::default());
        self.loop_start_time = self
            .loop_start_time
            .max(MonotonicTime::now().add_seconds(-offset_s - MAX_LAG_S));
        self.last_frame_time = self.loop_start_time.add_seconds(offset_s);
        std::thread::sleep(MonotonicTime::now().get_duration_until(self.last_frame_time));
        self.frame_count += 1;
        Ok(Some(Frame {
            index: self.frame_count - 1,
            time: self.last_frame_time,
            image: frame.image,
        }))
    }
}
