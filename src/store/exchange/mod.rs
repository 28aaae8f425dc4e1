//! Records leaving and entering the store in the clear: exports, imports, evaluation and a donor's copy. `shared`
//! passes the same records between booths, encrypted.

mod data_sheet;
pub mod donor_copy;
mod export;
mod import;
mod manifest;
mod opengait;
pub mod purpose_filter;
pub mod shared;
mod tables;
mod withdrawals;

use std::path::PathBuf;

pub use export::{ExportOptions, export_records};
pub use import::import_records;
pub use manifest::{ExportLayout, Manifest};
pub use tables::DETAILS_FILE;
pub use withdrawals::{WITHDRAWALS_FILE, format_withdrawal_table, list_withdrawals};

use super::StoreError;
use crate::dataset::DatasetError;
use crate::io::files::FileError;
use crate::io::text::get_value_name;
use crate::visit::Purpose;

pub type Result<T, E = ExchangeError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum ExchangeError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Dataset(#[from] DatasetError),
    #[error("{directory}: the directory is not empty; an export needs one of its own")]
    DirectoryNotEmpty { directory: PathBuf },
    #[error(
        "{directory}: a FAT32 directory holds {max_record_count} records, but there are {record_count}; use a disk with \
         exFAT, NTFS or ext4"
    )]
    TooManyRecordsForFat {
        directory: PathBuf,
        record_count: usize,
        max_record_count: usize,
    },
    #[error("{path}: the file does not match its checksum in SHA256SUMS, or has none")]
    ChecksumMismatch { path: PathBuf },
    #[error("{path}: this is not a record")]
    InvalidRecord { path: PathBuf },
    #[error("{path}: a newer gaitbooth wrote this export, in version {version}; upgrade this one")]
    UnsupportedVersion { path: PathBuf, version: u32 },
    #[error(
        "{directory}: these walks were exported for {} research; export again with --purpose {}",
        get_value_name(actual),
        get_value_name(required)
    )]
    WrongPurpose {
        directory: PathBuf,
        actual: Purpose,
        required: Purpose,
    },
    #[error(
        "{directory}: this layout lacks what the task needs; export again with --layout {}",
        get_value_name(required)
    )]
    WrongLayout { directory: PathBuf, required: ExportLayout },
}
