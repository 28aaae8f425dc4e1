//! Backups. Each is a directory with its own keyring and the records as they were encrypted, so erasing from it is
//! destroying a key, as in the store. Several stores may share a directory of backups.

mod create;
mod prune;
mod record_file;
mod registration;
mod restore;
mod scrub;
mod segment_reader;
mod temporary;

use std::path::PathBuf;

use jiff::Timestamp;

pub use create::{BackupReport, create_backup, find_backup_time_in_directory};
pub use prune::prune_backups;
pub use registration::{check_directory_ownership, register_directory, unregister_directory};
pub use restore::{DateCheck, RestoreMode, RestoreOptions, RestoreReport, restore_backups};
pub use scrub::{ScrubReport, UnreachedBackup, scrub_all_directories};
use temporary::TemporaryDirectory;

use super::StoreError;
use crate::io::files::FileError;

type Result<T, E = BackupError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{directory}: there is no backup in this directory")]
    NoBackupFound { directory: PathBuf },
    #[error(
        "{backup_path}: some of this backup's keys cannot be read, so erasures cannot reach it; delete it once you have a newer one"
    )]
    KeysUnreadable { backup_path: PathBuf },
    #[error("{backup_path}: the backup is from another machine; give its recovery key with --recovery-key")]
    RecoveryKeyRequired { backup_path: PathBuf },
    #[error("{backup_path}: this recovery key does not open the backup")]
    WrongRecoveryKey { backup_path: PathBuf },
    #[error(
        "{directory}: the clock says {}, by which {expired_count} of these records have expired and would be erased; \
         set it, or add --date-is-right",
        wall_time.strftime("%F")
    )]
    UnconfirmedDate {
        directory: PathBuf,
        wall_time: Timestamp,
        expired_count: usize,
    },
    #[error(
        "{directory}: this data directory is a copy, and leaves these backups alone; if it is the booth's own now, run \
         `gaitbooth records scrub` on their directory"
    )]
    OwnedByOriginal { directory: PathBuf },
}
