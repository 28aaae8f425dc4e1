//! The errors of [`StoreApi`](super::StoreApi). They are serialisable, so an RPC client receives the same variants.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{MAX_RECORD_COUNT, StoreKind};
use crate::io::files::FileError;

/// Longer than a booth takes to start or stop, or a short command to finish.
const LOCK_TIMEOUT: Duration = Duration::from_secs(8);
const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(80);

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error, Serialize, Deserialize)]
pub enum StoreError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{directory}: there is no record store in this directory")]
    NoStore { directory: PathBuf },
    #[error("{directory}: this is a backup, not a data directory; `gaitbooth records restore` reads it")]
    IsBackup { directory: PathBuf },
    #[error("{directory}: run this as the directory's owner: sudo -u gaitbooth gaitbooth …")]
    NotOwner { directory: PathBuf },
    #[error("{directory}: another gaitbooth is using these records; stop that booth, or wait for that command")]
    Busy { directory: PathBuf },
    #[error("{path}: the file is read-only; back up or export the records, then check the disk")]
    ReadOnly { path: PathBuf },
    #[error(
        "{directory}: this store is for {actual} walks, and cannot take {requested} ones; move this data directory \
         away, or name another"
    )]
    WrongKind {
        directory: PathBuf,
        actual: StoreKind,
        requested: StoreKind,
    },
    #[error("{path}: these are {source_kind} walks, and the store is for {store_kind} ones")]
    WrongSourceKind {
        path: PathBuf,
        source_kind: StoreKind,
        store_kind: StoreKind,
    },
    #[error("{path}: the record keys are missing; put them back, or restore a backup into a new data directory")]
    KeysMissing { path: PathBuf },
    #[error("{path}: the record keys are damaged; restore a backup into a new data directory")]
    KeysDamaged { path: PathBuf },
    #[error(
        "{path}: this file and its replica belong to different stores; move away the one that does not belong here"
    )]
    KeysMismatch { path: PathBuf },
    #[error("{path}: a newer gaitbooth wrote these records, in format {version}; upgrade this one")]
    UnsupportedVersion { path: PathBuf, version: u8 },
    #[error(
        "{path}: the master key is missing; put it back, or run `gaitbooth setup --recovery-key` with the recovery key"
    )]
    MasterKeyMissing { path: PathBuf },
    #[error("{path}: this key is damaged, or is not the one that the records were encrypted with")]
    WrongMasterKey { path: PathBuf },
    #[error("the recovery key is mistyped: one of its 56 letters and digits is wrong or missing")]
    MistypedRecoveryKey,
    #[error("{directory}: the disk is full, so nothing is being saved; free some space")]
    DiskFull { directory: PathBuf },
    #[error(
        "{directory}: the clock says {}, which is hard to believe; set it, or confirm it with \
         `gaitbooth setup --date-is-right`",
        wall_time.strftime("%F %R UTC")
    )]
    UntrustedClock { directory: PathBuf, wall_time: Timestamp },
    #[error(
        "{directory}: a store takes at most {MAX_RECORD_COUNT} records, erased ones included; export these, and start \
         another data directory"
    )]
    TooManyRecords { directory: PathBuf },
    #[error("{directory}: no record has this code; it may have been erased, or have expired")]
    UnknownRecord { directory: PathBuf },
    #[error(
        "{directory}: no record here has this code; the withdrawal is kept, and erases the record at any booth of the \
         exchange that has it"
    )]
    WithdrawalQueued { directory: PathBuf },
    #[error(
        "{directory}: this may be a record whose key is damaged; it can still be erased, or restored from a backup"
    )]
    RecordKeyDamaged { directory: PathBuf },
    #[error("{directory}: record {number:08} is damaged; `gaitbooth records restore` repairs it from a backup")]
    RecordDamaged { directory: PathBuf, number: u32 },
    #[error("the store has no open merge with this id")]
    UnknownMerge,
    #[error("{socket}: the booth stopped answering ({cause}); after an upgrade, restart it")]
    Disconnected { socket: PathBuf, cause: String },
    #[error("{directory}: no disk is mounted here; mount it, or name a directory on another disk")]
    NotMounted { directory: PathBuf },
}

/// Repeats `open` while it returns [`StoreError::Busy`], for at most `LOCK_TIMEOUT`.
pub fn retry_while_busy<T>(mut open: impl FnMut() -> Result<T>) -> Result<T> {
    let start_time = Instant::now();
    loop {
        match open() {
            Err(StoreError::Busy { .. }) if start_time.elapsed() < LOCK_TIMEOUT => {
                std::thread::sleep(LOCK_POLL_INTERVAL);
            }
            result => return result,
        }
    }
}
