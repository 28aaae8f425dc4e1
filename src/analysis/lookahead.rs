//! Holds the next seconds of a recording, so that the background is sampled from them without decoding them twice.

use std::collections::VecDeque;
use std::sync::atomic::Ordering;

use crate::capture::{Frame, PrefetchedRecording, RecordedFrame, RecordingError};

/// At 1280×720 and 30 fps, this holds 5.6 s.
const MAX_BUFFER_BYTES: usize = 440 << 20;

pub struct LookaheadBuffer {
    recording: PrefetchedRecording,
    frames: VecDeque<Frame>,
}

impl LookaheadBuffer {
    pub fn new(recording: PrefetchedRecording) -> Self {
        Self {
            recording,
            frames: VecDeque::new(),
        }
    }

    /// Decodes frames until the buffer spans `duration_s`, is full, or the recording ends. Passes each to `inspect_frame`.
    pub fn fill_buffer(
        &mut self,
        duration_s: f64,
        mut inspect_frame: impl FnMut(&RecordedFrame),
    ) -> Result<(), RecordingError> {
        let mut byte_count: usize = self.iter_frames().map(|frame| frame.image.len()).sum();
        while byte_count < MAX_BUFFER_BYTES
            && self.get_duration_s() < duration_s
            && let Some(recorded) = self.recording.frames.next().transpose()?
        {
            byte_count += recorded.frame.image.len();
            inspect_frame(&recorded);
            self.frames.push_back(recorded.frame);
        }
        Ok(())
    }

    fn get_duration_s(&self) -> f64 {
        Option::zip(self.frames.front(), self.frames.back())
            .map_or(0.0, |(first, last)| last.time.get_seconds_since(first.time))
    }

    /// The length of a recording that has ended.
    pub fn get_total_frame_count(&self) -> u64 {
        self.recording.decoded_frame_count.load(Ordering::SeqCst)
    }

    pub fn iter_frames(&self) -> impl Iterator<Item = &Frame> {
        self.frames.iter()
    }

    /// `frame_count` must not exceed the number of buffered frames.
    pub fn skip_frames(&mut self, frame_count: usize) {
        self.frames.drain(..frame_count);
    }

    pub fn take_frame(&mut self) -> Option<Frame> {
        self.frames.pop_front()
    }
}
