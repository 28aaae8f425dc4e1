//! Measures every walk in a recording, with the same segmentation, tracking and measurement as the live booth.

mod image_writer;
mod lookahead;
mod passes;
pub mod report;

use std::path::Path;
use std::time::{Duration, Instant};

pub use image_writer::AnalysisImageWriter;
use lookahead::LookaheadBuffer;
pub use passes::AnalysedPass;
use passes::PassCollector;

use crate::capture::{Recording, RecordingError, RecordingOptions};
use crate::gait::SceneSettings;
use crate::vision::pose::PoseEstimator;
use crate::vision::{FrameInfo, Interruption, Segmenter};

/// Colour frames with more pixels are reduced: 1080p and 4K to 540 rows. More would not change a
/// GEI of 128 rows.
const MAX_WORKING_PIXEL_COUNT: u32 = 1280 * 1024;
/// A shorter shot that ends with the camera turning is part of a pan, and is not segmented.
const MIN_SHOT_DURATION_S: f64 = 1.5;
/// The background is sampled over this duration: long enough for a person who stops in view to leave.
const BACKGROUND_SAMPLING_DURATION_S: f64 = 7.4;
/// The duration that is decoded between two runs of processing, once there is a background.
const BATCH_DURATION_S: f64 = 1.0;

pub struct RecordingAnalyser {
    frames: LookaheadBuffer,
    /// The frame count according to the file's metadata.
    pub expected_frame_count: u64,
    /// `None` if the frames are already masks.
    segmenter: Option<Segmenter>,
    collector: PassCollector,
    is_finished: bool,
    /// The number of frames in the recording, once its last pass has been taken.
    pub frame_count: u64,
    /// The wall time spent so far on segmentation, the pose model, tracking and measurement. It excludes decoding.
    pub processing_time: Duration,
}

impl RecordingAnalyser {
    pub fn open_recording(
        path: &Path,
        mut options: RecordingOptions,
        scene: SceneSettings,
        pose_model: Option<Box<dyn PoseEstimator>>,
    ) -> Result<Self, RecordingError> {
        options.max_pixel_count = (!options.is_mask_input).then_some(MAX_WORKING_PIXEL_COUNT);
        let recording = Recording::prefetch_frames(path, options)?;
        Ok(Self {
            expected_frame_count: recording.expected_frame_count,
            frames: LookaheadBuffer::new(recording),
            segmenter: (!options.is_mask_input).then(|| Segmenter::new(scene.backdrop)),
            collector: PassCollector::new(scene.get_geometry(), pose_model),
            is_finished: false,
            frame_count: 0,
            processing_time: Duration::ZERO,
        })
    }

    /// Processes frames until a pass ends, and calls `report_frame` with the index of each. Returns `None` when the recording has
    /// no more passes.
    pub fn analyse_next_pass(&mut self, report_frame: impl Fn(u64)) -> Result<Option<AnalysedPass>, RecordingError> {
        while self.collector.completed_passes.is_empty() && !self.is_finished {
            let needs_background =
                (self.segmenter.as_ref()).is_some_and(|segmenter| segmenter.get_background().is_none());
            let duration_s = if needs_background {
                BACKGROUND_SAMPLING_DURATION_S
            } else {
                BATCH_DURATION_S
            };
            self.frames.fill_buffer(duration_s, |recorded| {
                (self.collector.source_sizes).insert(recorded.frame.image.dimensions(), recorded.source_size);
            })?;
            self.is_finished = self.frames.iter_frames().next().is_none();
            let start_time = Instant::now();
            if self.is_finished {
                self.frame_count = self.frames.get_total_frame_count();
                self.collector.finish_recording();
            } else {
                if needs_background {
                    self.start_shot();
                }
                self.process_buffered_frames(&report_frame);
            }
            self.processing_time += start_time.elapsed();
        }
        Ok(self.collector.completed_passes.pop_front())
    }

    /// Builds the background from the frames ahead, so that a person in view from the first frame is detected. The frames
    /// of a pan are dropped, except for the last.
    fn start_shot(&mut self) {
        let Some(segmenter) = &mut self.segmenter else {
            return;
        };
        let extent = segmenter.restart_from_frames(self.frames.iter_frames());
        let shot: Vec<FrameInfo> = (self.frames.iter_frames().take(extent.frame_count))
            .map(FrameInfo::from_frame)
            .collect();
        if let [first, .., last] = shot[..]
            && extent.interruption == Some(Interruption::CameraMoved)
            && last.time.get_seconds_since(first.time) < MIN_SHOT_DURATION_S
        {
            segmenter.reset_background();
            self.frames.skip_frames(shot.len() - 1);
            self.collector
                .record_camera_motion(first.index..=last.index, first.size);
        }
    }

    /// Empties the buffer, or stops when the shot ends. As in the live booth, segmentation has a thread of its own.
    fn process_buffered_frames(&mut self, report_frame: impl Fn(u64)) {
        let Some(segmenter) = &mut self.segmenter else {
            while let Some(mask) = self.frames.take_frame() {
                self.collector.add_mask(&mask);
                report_frame(mask.index);
            }
            return;
        };
        let frames = &mut self.frames;
        let (sender, receiver) = crossbeam_channel::bounded(frames.iter_frames().count());
        std::thread::scope(|scope| {
            scope.spawn(move || {
                while let Some(frame) = frames.take_frame()
                    && sender.send(segmenter.segment_frame(frame)).is_ok()
                    && segmenter.get_background().is_some()
                {}
            });
            for frame in receiver {
                report_frame(frame.info.index);
                self.collector.add_frame(frame);
            }
        });
    }
}
