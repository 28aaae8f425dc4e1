//! The errors that make a data set unusable.

use std::path::PathBuf;

use image::ImageError;

use crate::capture::RecordingError;
use crate::gait::Gei;
use crate::io::files::FileError;
use crate::io::table::CsvError;

#[derive(Debug, thiserror::Error)]
pub enum DatasetError {
    #[error(transparent)]
    Table(#[from] CsvError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Recording(#[from] RecordingError),
    #[error("{directory}: the directory has no {expected}")]
    MissingEntry { directory: PathBuf, expected: String },
    #[error("{path}: {conflicting_path} has the same id")]
    DuplicateId { path: PathBuf, conflicting_path: PathBuf },
    #[error("{directory}: two image names end in the pass number {pass_number}")]
    DuplicatePass { directory: PathBuf, pass_number: usize },
    #[error("{path}: {id} is not among the set's subjects")]
    UnknownSplitId { path: PathBuf, id: String },
    #[error("{path}: {id} is listed twice, or for both training and test")]
    DuplicateSplitId { path: PathBuf, id: String },
    #[error(
        "{path}: column {column_number} has no id; the training ids belong in column 1, and the test ids in column 2"
    )]
    EmptySplitColumn { path: PathBuf, column_number: usize },
    #[error("{path}: {cause}")]
    UnreadableImage { path: PathBuf, cause: Box<ImageError> },
    #[error("{path}: the image is {width}×{height}, but a GEI is {}×{}", Gei::WIDTH, Gei::HEIGHT)]
    WrongImageSize { path: PathBuf, width: u32, height: u32 },
    #[error("{path}: the image is black; a GEI's levels range from 0 to 255")]
    BlackImage { path: PathBuf },
}
