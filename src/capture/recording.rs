//! Reads timestamped frames, one at a time, from a video file or a directory of images.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use image::RgbImage;

use super::image_sequence::{infer_frame_indices, is_image_file, list_images};
use super::recording_error::{RecordingError, RecordingErrorKind, validate_size};
use super::video::VideoDecoder;
use super::{Frame, mask};
use crate::io::clock::MonotonicTime;

/// A second of video, so that decoding continues while the previous second is processed.
const PREFETCH_FRAME_COUNT: usize = 30;
/// A video is truncated if it ends over a second before this fraction of its declared length. Edited phone videos, and
/// containers that only estimate their length, declare slightly too much.
const MIN_DECODED_FRACTION: f64 = 0.8;
/// A video that falls further short of its declared duration is logged.
const MISSING_DURATION_WARNING_S: f64 = 1.0;
/// A timestamp that is this much earlier than the previous one starts a new sequence, as in concatenated files.
const TIMESTAMP_RESTART_S: f64 = 1.0;

/// The least interval between the frames that are read from a video that is reduced.
const MIN_REDUCED_INTERVAL_S: f64 = 0.024;

#[derive(Clone, Copy, Debug, Default)]
pub struct RecordingOptions {
    /// Replaces a video's timestamps, and is required for an image sequence and for a video that has none.
    pub fps_override: Option<f64>,
    /// Whether the frames are masks, with any two levels. They are converted to white on black.
    pub is_mask_input: bool,
    /// A larger frame is reduced by the smallest integer factor that leaves it with at most half this many pixels. A
    /// video of such frames is also thinned to about 30 frames a second.
    pub max_pixel_count: Option<u32>,
}

pub struct RecordedFrame {
    pub frame: Frame,
    /// The size before the reduction to [`RecordingOptions::max_pixel_count`].
    pub source_size: (u32, u32),
}

pub struct PrefetchedRecording {
    /// The frame count that a video declares, or the number of images in a sequence.
    pub expected_frame_count: u64,
    /// The number of frames, including those that were skipped. It is set when `frames` ends.
    pub decoded_frame_count: Arc<AtomicU64>,
    pub frames: crossbeam_channel::IntoIter<Result<RecordedFrame, RecordingError>>,
}

pub struct Recording {
    path: PathBuf,
    options: RecordingOptions,
    source: RecordingSource,
    frame_count: u64,
    last_frame_time_s: f64,
    /// The time of the last frame that was returned rather than skipped.
    last_read_time_s: f64,
    /// The video timestamp that corresponds to a frame time of zero.
    timestamp_origin_s: Option<f64>,
    /// A video's declared duration minus its decoded duration. Set at the end of the stream.
    missing_duration_s: f64,
    /// The size of a sequence's first image, which every later image must match.
    image_size: Option<(u32, u32)>,
}

enum RecordingSource {
    Video(Box<VideoDecoder>),
    ImageSequence {
        image_paths: Vec<PathBuf>,
        frame_indices: Vec<u64>,
    },
}

impl Recording {
    pub fn open_path(path: &Path, options: RecordingOptions) -> Result<Self, RecordingError> {
        Ok(Self {
            path: path.into(),
            options,
            source: RecordingSource::open_path(path).map_err(|kind| kind.with_path(path))?,
            frame_count: 0,
            timestamp_origin_s: None,
            last_frame_time_s: 0.0,
            last_read_time_s: f64::NEG_INFINITY,
            missing_duration_s: 0.0,
            image_size: None,
        })
    }

    fn get_expected_frame_count(&self) -> u64 {
        match &self.source {
            RecordingSource::Video(decoder) => decoder.get_declared_frame_count(),
            RecordingSource::ImageSequence { image_paths, .. } => image_paths.len() as u64,
        }
    }

    /// Returns `None` at the end of the recording.
    pub fn read_frame(&mut self) -> Result<Option<RecordedFrame>, RecordingError> {
        while let Some(time_s) = self.advance_frame().map_err(|kind| kind.with_path(&self.path))? {
            let index = self.frame_count;
            let is_skipped = self.is_reduced_video() && time_s - self.last_read_time_s < MIN_REDUCED_INTERVAL_S;
            let retrieved = (!is_skipped).then(|| self.retrieve_image()).transpose()?;
            self.last_frame_time_s = time_s;
            self.frame_count += 1;
            if let Some((image, source_size)) = retrieved {
                self.last_read_time_s = time_s;
                let time = MonotonicTime::from_seconds(time_s);
                let frame = Frame { index, time, image };
                return Ok(Some(RecordedFrame { frame, source_size }));
            }
        }
        Ok(None)
    }

    fn is_reduced_video(&self) -> bool {
        let RecordingSource::Video(decoder) = &self.source else {
            return false;
        };
        let size = decoder.get_display_size();
        validate_size(size).is_ok() && self.options.reduce_size(size) != size
    }

    /// Opens `path` on a separate thread, which reads ahead. The thread exits after an error, or when the
    /// result is dropped.
    pub fn prefetch_frames(path: &Path, options: RecordingOptions) -> Result<PrefetchedRecording, RecordingError> {
        let (open_sender, open_receiver) = crossbeam_channel::bounded(1);
        let (sender, receiver) = crossbeam_channel::bounded(PREFETCH_FRAME_COUNT);
        let path = path.to_owned();
        let decoded_frame_count = Arc::<AtomicU64>::default();
        let shared_count = decoded_frame_count.clone();
        std::thread::spawn(move || {
            let mut recording = match Self::open_path(&path, options) {
                Ok(recording) => recording,
                Err(error) => return drop(open_sender.send(Err(error))),
            };
            _ = open_sender.send(Ok(recording.get_expected_frame_count()));
            while let Some(result) = recording.read_frame().transpose() {
                let is_error = result.is_err();
                if sender.send(result).is_err() || is_error {
                    return;
                }
            }
            shared_count.store(recording.frame_count, Ordering::SeqCst);
            recording.log_missing_frames();
        });
        Ok(PrefetchedRecording {
            expected_frame_count: open_receiver
                .recv()
                .expect("the thread reports whether it opened the file")?,
            decoded_frame_count,
            frames: receiver.into_iter(),
        })
    }

    fn log_missing_frames(&self) {
        let path = self.path.display();
        match &self.source {
            RecordingSource::Video(_) => {
                let missing_s = self.missing_duration_s;
                if missing_s > MISSING_DURATION_WARNING_S {
                    tracing::warn!(
                        "{path}: the video is {missing_s:.0} s shorter than it claims; it was trimmed or truncated"
                    );
                }
            }
            RecordingSource::ImageSequence { frame_indices, .. } => {
                let spanned_count = frame_indices.last().map_or(0, |last_index| last_index + 1);
                let missing_count = spanned_count - frame_indices.len() as u64;
                if missing_count > 0 {
                    tracing::warn!(
                        "{path}: the file names skip {missing_count} numbers, which are timed as dropped frames"
                    );
                }
            }
        }
    }

    /// Advances to the next frame. Returns its time in seconds, or `None` at the end of the recording.
    fn advance_frame(&mut self) -> Result<Option<f64>, RecordingErrorKind> {
        let fps_override = self.options.fps_override;
        let decoder = match &mut self.source {
            RecordingSource::Video(decoder) => decoder,
            RecordingSource::ImageSequence { frame_indices, .. } => {
                let fps = fps_override.ok_or(RecordingErrorKind::NoFrameRate)?;
                let frame_index = frame_indices.get(self.frame_count as usize);
                return Ok(frame_index.map(|&index| index as f64 / fps));
            }
        };
        let has_frame = decoder.decode_next_frame();
        let declared_fps = decoder.get_declared_fps();
        if !has_frame {
            let expected_count = decoder.get_declared_frame_count();
            self.handle_video_end(expected_count, declared_fps)?;
            return Ok(None);
        }
        if let Some(fps) = fps_override {
            return Ok(Some(self.frame_count as f64 / fps));
        }
        let timestamp_s = decoder.get_timestamp_s();
        self.convert_timestamp(timestamp_s, declared_fps).map(Some)
    }

    /// Returns the time of a frame. One whose `timestamp_s` is missing or does not increase is timed by `declared_fps`.
    fn convert_timestamp(
        &mut self,
        timestamp_s: Option<f64>,
        declared_fps: Option<f64>,
    ) -> Result<f64, RecordingErrorKind> {
        let time_s = Option::zip(timestamp_s, self.timestamp_origin_s).map(|(stamp_s, origin_s)| stamp_s - origin_s);
        if let Some(time_s) = time_s.filter(|&time_s| time_s > self.last_frame_time_s) {
            return Ok(time_s);
        }
        let extrapolated_s = match self.frame_count {
            0 => 0.0,
            _ => self.last_frame_time_s + 1.0 / declared_fps.ok_or(RecordingErrorKind::NoFrameRate)?,
        };
        if let Some(timestamp_s) = timestamp_s
            && time_s.is_none_or(|time_s| time_s < self.last_frame_time_s - TIMESTAMP_RESTART_S)
        {
            self.timestamp_origin_s = Some(timestamp_s - extrapolated_s);
        }
        Ok(extrapolated_s)
    }

    /// Records how far the video fell short of `expected_count` frames. Fails if it is empty or truncated.
    fn handle_video_end(&mut self, expected_count: u64, declared_fps: Option<f64>) -> Result<(), RecordingErrorKind> {
        let decoded_count = self.frame_count;
        if decoded_count == 0 {
            return Err(RecordingErrorKind::NotVideo);
        }
        let Some(fps) = declared_fps else {
            return Ok(());
        };
        let spanned_count = (decoded_count as f64).max(self.last_frame_time_s * fps);
        self.missing_duration_s = (expected_count as f64 - spanned_count) / fps;
        if spanned_count < MIN_DECODED_FRACTION * expected_count as f64 - fps {
            return Err(RecordingErrorKind::Truncated {
                decoded_count,
                expected_count,
            });
        }
        Ok(())
    }

    /// Returns the current frame's image, and its size before reduction.
    fn retrieve_image(&mut self) -> Result<(RgbImage, (u32, u32)), RecordingError> {
        let options = self.options;
        match &mut self.source {
            RecordingSource::Video(decoder) => {
                let source_size = decoder.get_display_size();
                let image = validate_size(source_size)
                    .and_then(|()| decoder.retrieve_image(options.reduce_size(source_size)))
                    .map_err(|kind| kind.with_path(&self.path))?;
                if options.is_mask_input {
                    Ok((mask::binarise_video_frame(&image), source_size))
                } else {
                    Ok((image, source_size))
                }
            }
            RecordingSource::ImageSequence { image_paths, .. } => {
                let path = &image_paths[self.frame_count as usize];
                let image = load_image(path, options).map_err(|kind| kind.with_path(path))?;
                let actual = image.dimensions();
                let expected = *self.image_size.get_or_insert(actual);
                if actual != expected {
                    return Err(RecordingErrorKind::SizeChanged { actual, expected }.with_path(path));
                }
                match options.reduce_size(actual) {
                    reduced_size if reduced_size == actual => Ok((image, actual)),
                    (width, height) => Ok((image::imageops::thumbnail(&image, width, height), actual)),
                }
            }
        }
    }
}

impl RecordingOptions {
    fn reduce_size(self, (width, height): (u32, u32)) -> (u32, u32) {
        let area_ratio = (self.max_pixel_count).map_or(1.0, |limit| f64::from(width * height) / f64::from(limit));
        let divisor = if area_ratio > 1.0 {
            (2.0 * area_ratio).sqrt().ceil() as u32
        } else {
            1
        };
        (width / divisor, height / divisor)
    }
}

impl RecordingSource {
    fn open_path(path: &Path) -> Result<Self, RecordingErrorKind> {
        if path.metadata()?.is_dir() {
            let image_paths = list_images(path)?;
            if image_paths.is_empty() {
                return Err(RecordingErrorKind::NoImages);
            }
            let frame_indices = infer_frame_indices(&image_paths);
            return Ok(Self::ImageSequence {
                image_paths,
                frame_indices,
            });
        }
        if is_image_file(path) {
            return Err(RecordingErrorKind::SingleImage);
        }
        Ok(Self::Video(Box::new(VideoDecoder::open_file(path)?)))
    }
}

fn load_image(path: &Path, options: RecordingOptions) -> Result<RgbImage, RecordingErrorKind> {
    let open_reader = || image::ImageReader::open(path)?.with_guessed_format();
    validate_size(open_reader()?.into_dimensions()?)?;
    let image = open_reader()?.decode()?;
    Ok(if options.is_mask_input {
        mask::binarise_image(image)
    } else {
        image.into_rgb8()
    })
}
