//! Hidden directories that are not backups: one that is being written, or one that is being deleted. A rename makes a
//! backup appear or disappear atomically, so no interruption leaves a partial one that a restore would read.

use std::fs::DirBuilder;
use std::io::ErrorKind;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::Result;
use crate::io::files::{self, PathContext};
use crate::store::StoreError;
use crate::store::backup_catalog::format_backup_name;
use crate::store::keys::destruction::{self, PruningAuthorisation};
use crate::store::keys::{KeyFiles, Keyring};
use crate::store::layout::{PRUNED_BACKUP_PREFIX, UNFINISHED_BACKUP_PREFIX, has_name_prefix};

pub struct TemporaryDirectory {
    path: PathBuf,
}

impl TemporaryDirectory {
    fn with_unique_name(parent: &Path, prefix: &str) -> Self {
        Self {
            path: parent.join(format!("{prefix}-{:016x}", rand::random::<u64>())),
        }
    }

    /// The lock of the returned keyring tells other processes that the directory is in use.
    pub(super) fn create_in(parent: &Path) -> Result<(Self, Keyring)> {
        let directory = Self::with_unique_name(parent, UNFINISHED_BACKUP_PREFIX);
        DirBuilder::new()
            .mode(0o750)
            .create(&directory.path)
            .with_path(parent)?;
        let keyring = Keyring::open_or_create(KeyFiles::for_backup(&directory.path));
        let keyring = keyring.inspect_err(|_| _ = std::fs::remove_dir_all(&directory.path))?;
        Ok((directory, keyring))
    }

    pub(super) fn from_pruned_backup(backup_path: &Path, _: PruningAuthorisation) -> Result<Self> {
        let parent = files::get_parent_directory(backup_path);
        let directory = Self::with_unique_name(parent, PRUNED_BACKUP_PREFIX);
        std::fs::rename(backup_path, &directory.path).with_path(backup_path)?;
        files::sync_path(parent)?;
        Ok(directory)
    }

    pub(super) fn get_path(&self) -> &Path {
        &self.path
    }

    /// Renames the directory to a backup's name, and returns that path.
    pub(super) fn publish_as_backup(&self) -> Result<PathBuf> {
        let parent = files::get_parent_directory(&self.path);
        let mut creation_time = Timestamp::now();
        loop {
            let backup_path = parent.join(format_backup_name(creation_time));
            match std::fs::rename(&self.path, &backup_path) {
                // Another store finished a backup in the same millisecond.
                Err(error) if matches!(error.kind(), ErrorKind::DirectoryNotEmpty | ErrorKind::AlreadyExists) => {
                    creation_time += SignedDuration::from_millis(1);
                }
                result => {
                    result.with_path(&backup_path)?;
                    files::sync_path(parent)?;
                    return Ok(backup_path);
                }
            }
        }
    }

    /// Overwrites the keys, and deletes the directory, unless another process is using it.
    pub(super) fn wipe_and_remove(self) -> Result<()> {
        let wipe_keys = |mut keyring: Keyring| {
            keyring
                .destroy_keys(destruction::authorise_temporary_backup_deletion(&self.path, &keyring))
                .map(|_| keyring)
        };
        let _lock = match Keyring::open(KeyFiles::for_backup(&self.path)).and_then(wipe_keys) {
            Err(StoreError::Busy { .. }) => return Ok(()),
            result => result.ok(),
        };
        match std::fs::remove_dir_all(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            result => Ok(result.with_path(&self.path)?),
        }
    }

    /// Removes what interrupted backups and prunes have left in `parent`.
    pub(super) fn remove_abandoned(parent: &Path) -> Result<()> {
        // A directory with no data may be one that its creator has not locked yet. It holds no key.
        let has_data = |path: &Path| {
            path.read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .any(|file| !files::is_missing_or_empty(&file.path()))
        };
        let paths = parent.read_dir().with_path(parent)?.flatten().map(|entry| entry.path());
        paths
            .filter(|path| {
                has_name_prefix(path, PRUNED_BACKUP_PREFIX)
                    || has_name_prefix(path, UNFINISHED_BACKUP_PREFIX) && has_data(path)
            })
            .try_for_each(|path| Self { path }.wipe_and_remove())
    }
}
