//! The errors of reading a recording, and the validation of its frame size.

use std::path::{Path, PathBuf};

use super::{MAX_IMAGE_DIMENSION, MIN_IMAGE_DIMENSION};

#[derive(Debug, thiserror::Error)]
#[error("{}: {kind}", path.display())]
pub struct RecordingError {
    path: PathBuf,
    kind: RecordingErrorKind,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum RecordingErrorKind {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("not a video that can be decoded: the file is empty, damaged or in another format")]
    NotVideo,
    #[error("the video is damaged or cut short: only {decoded_count} of its {expected_count} frames can be decoded")]
    Truncated { decoded_count: u64, expected_count: u64 },
    #[error("the video cannot be decoded: {0}")]
    Video(#[from] ffmpeg_next::Error),
    #[error("the recording does not state its frame rate; specify it with --fps")]
    NoFrameRate,
    #[error("the path of a video must be valid UTF-8; rename the file or its directory")]
    NonUtf8Path,
    #[error("the image cannot be read: {0}")]
    Image(#[from] image::ImageError),
    #[error("the directory contains no PNG, JPEG or BMP images")]
    NoImages,
    #[error("this is a single image; specify the directory that contains all the frames")]
    SingleImage,
    #[error("the image is {width}×{height}; each side must be {MIN_IMAGE_DIMENSION} to {MAX_IMAGE_DIMENSION} pixels")]
    InvalidSize { width: u32, height: u32 },
    #[error("the image is {}×{}, but the preceding frames are {}×{}", actual.0, actual.1, expected.0, expected.1)]
    SizeChanged { actual: (u32, u32), expected: (u32, u32) },
}

impl RecordingErrorKind {
    pub(super) fn with_path(self, path: &Path) -> RecordingError {
        RecordingError {
            path: path.into(),
            kind: self,
        }
    }
}

pub(super) fn validate_size((width, height): (u32, u32)) -> Result<(), RecordingErrorKind> {
    if width.min(height) < MIN_IMAGE_DIMENSION || width.max(height) > MAX_IMAGE_DIMENSION {
        return Err(RecordingErrorKind::InvalidSize { width, height });
    }
    Ok(())
}
