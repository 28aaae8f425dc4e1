//! Loads a GEI from an image file, or computes it from a silhouette sequence.

use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, RgbImage};

use super::DatasetError;
use crate::capture::{RecordedFrame, Recording, RecordingOptions, list_images};
use crate::gait::{self, Gei};
use crate::io::files::PathContext;
use crate::vision::{ClassifiedFrame, Detection, FrameInfo, MAX_TRACKLET_DURATION_S, Tracklet};

/// The frame rate of OU-MVLP and CASIA-B. A GEI is almost independent of it.
const SEQUENCE_FPS: f64 = 25.0;
/// An image with no level above this is rejected as black.
const MAX_BLACK_LEVEL: u8 = 1;

pub enum GeiSource {
    File(PathBuf),
    /// A directory of masks.
    Sequence(PathBuf),
    /// A directory of masks that are mirrored when they are read, as a GEI faces right.
    LeftFacingSequence(PathBuf),
    InMemory(Gei),
}

impl GeiSource {
    /// Returns `None` for a sequence with too few silhouettes.
    pub fn load_gei(self) -> Result<Option<Gei>, DatasetError> {
        match self {
            Self::File(path) => read_gei_file(path).map(Some),
            Self::Sequence(directory) => read_sequence_gei(&directory, |_| {}),
            Self::LeftFacingSequence(directory) => {
                read_sequence_gei(&directory, image::imageops::flip_horizontal_in_place)
            }
            Self::InMemory(gei) => Ok(Some(gei)),
        }
    }
}

/// Colour and 16-bit images are converted to 8-bit greyscale.
fn read_gei_file(path: PathBuf) -> Result<Gei, DatasetError> {
    let wrap_error = |cause: ImageError| DatasetError::UnreadableImage {
        path: path.clone(),
        cause: cause.into(),
    };
    let decoder = ImageReader::open(&path)
        .and_then(ImageReader::with_guessed_format)
        .map_err(ImageError::from)
        .and_then(ImageReader::into_decoder)
        .map_err(wrap_error)?;
    let (width, height) = decoder.dimensions();
    if width as usize != Gei::WIDTH || height as usize != Gei::HEIGHT {
        return Err(DatasetError::WrongImageSize { path, width, height });
    }
    let image = DynamicImage::from_decoder(decoder).map_err(wrap_error)?;
    let levels = image.into_luma8().into_raw();
    if levels.iter().all(|&level| level <= MAX_BLACK_LEVEL) {
        return Err(DatasetError::BlackImage { path });
    }
    Ok(Gei::from_fn(|index| levels[index]))
}

/// Computes the GEI of one person's masks in `directory`. Uses the largest blob of each frame, and skips blank frames.
fn read_sequence_gei(directory: &Path, orient_image: fn(&mut RgbImage)) -> Result<Option<Gei>, DatasetError> {
    if list_images(directory).with_path(directory)?.is_empty() {
        return Ok(None);
    }
    let options = RecordingOptions {
        fps_override: Some(SEQUENCE_FPS),
        is_mask_input: true,
        max_pixel_count: None,
    };
    let mut recording = Recording::open_path(directory, options)?;
    let mut tracklet = Tracklet::new(0, (0, 0));
    while let Some(RecordedFrame { mut frame, .. }) = recording.read_frame()?
        && tracklet
            .detections
            .first()
            .is_none_or(|first| frame.time.get_seconds_since(first.time) <= MAX_TRACKLET_DURATION_S)
    {
        orient_image(&mut frame.image);
        tracklet.frame_size = frame.image.dimensions();
        let blobs = ClassifiedFrame::from_mask(&frame).blobs;
        let largest_blob = blobs.into_iter().next();
        (tracklet.detections)
            .extend(largest_blob.map(|blob| Detection::from_blob(blob, FrameInfo::from_frame(&frame))));
    }
    Ok(gait::compute_sequence_gei(&tracklet))
}
