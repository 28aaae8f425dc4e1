//! The paths of a keyring's two files, and the lock on them.

use std::fs::{File, TryLockError};
use std::io::ErrorKind;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use super::block::{BLOCK_SIZE, decode_block};
use super::{Header, KeyTable};
use crate::io::files::{self, FileError, PathContext};
use crate::store::error::{Result, StoreError};
use crate::store::layout::{BACKUP_KEYS_REPLICA_FILE, KEYS_FILE, REPLICA_DIRECTORY};

#[derive(Clone)]
pub struct KeyFiles {
    pub primary: PathBuf,
    pub replica: PathBuf,
    /// A format 1 backup stays in format 1, with no replica, so that the release that made it can still restore it.
    pub(super) migrates: bool,
}

impl KeyFiles {
    pub fn for_store(data_directory: &Path) -> Self {
        let replica = data_directory.join(REPLICA_DIRECTORY).join(KEYS_FILE);
        Self {
            primary: data_directory.join(KEYS_FILE),
            replica,
            migrates: true,
        }
    }

    pub fn for_backup(backup_path: &Path) -> Self {
        Self {
            primary: backup_path.join(KEYS_FILE),
            replica: backup_path.join(BACKUP_KEYS_REPLICA_FILE),
            migrates: false,
        }
    }

    /// Reads only the key file's first block, without locking it. Returns `None` if that is unreadable or damaged.
    pub fn peek_header(&self) -> Option<Header> {
        let mut block = [0; BLOCK_SIZE];
        File::open(&self.primary).ok()?.read_exact_at(&mut block, 0).ok()?;
        decode_block(&block)
    }

    /// Reads both files without locking them. One that cannot be read is an error only if the other is unusable too.
    pub fn read_table(&self) -> Result<KeyTable> {
        let primary = read_if_exists(&self.primary);
        let replica = read_if_exists(&self.replica);
        let primary_bytes = primary.as_deref().unwrap_or_default();
        let table = KeyTable::from_bytes(&self.primary, primary_bytes, replica.as_deref().unwrap_or_default());
        // A file that is intact but inaccessible may hold tombstones that the other lacks.
        let is_denied = |error: &FileError| error.cause.kind() == ErrorKind::PermissionDenied;
        match primary.err().or(replica.err()) {
            Some(error) if table.is_err() || is_denied(&error) => Err(error.into()),
            _ => table,
        }
    }

    /// Takes the lock that excludes other processes from both files. The key file is created, empty, if it is missing.
    pub fn acquire_lock(&self) -> Result<KeyFileLock> {
        let lock = match open_for_writing(&self.primary) {
            Ok(file) => KeyFileLock {
                file,
                is_writable: true,
            },
            Err(error)
                if matches!(
                    error.cause.kind(),
                    ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied
                ) =>
            {
                let file = File::open(&self.primary)
                    .or_else(|_| File::open(&self.replica))
                    .map_err(|_| error)?;
                KeyFileLock {
                    file,
                    is_writable: false,
                }
            }
            Err(error) => return Err(error.into()),
        };
        match lock.file.try_lock() {
            Ok(()) => Ok(lock),
            Err(TryLockError::WouldBlock) => Err(StoreError::Busy {
                directory: files::get_parent_directory(&self.primary).into(),
            }),
            Err(TryLockError::Error(error)) => Err(error).with_path(&self.primary).map_err(Into::into),
        }
    }
}

pub struct KeyFileLock {
    file: File,
    pub is_writable: bool,
}

pub(super) fn open_for_writing(path: &Path) -> Result<File, FileError> {
    File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .mode(0o600)
        .open(path)
        .with_path(path)
}

fn read_if_exists(path: &Path) -> Result<Vec<u8>, FileError> {
    match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        result => result.with_path(path),
    }
}
