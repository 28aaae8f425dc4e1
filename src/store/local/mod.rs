//! The store in a data directory. Counting, erasing and expiring need only the keyring, so they work on a full disk
//! and without the master key. Reading works on a read-only disk.

mod api_impl;
mod donation;
mod master_key;
mod merge;
mod reading;
mod retention;
mod training;
mod verification;
mod writing;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::DirBuilder;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

pub use master_key::{read_recovery_key, resolve_key_file};
pub use training::TrainingPlan;

use super::blobs::{BlobStore, DiskAccess};
use super::error::{Result, StoreError};
use super::keys::{KeyFiles, Keyring};
use super::layout::{DATABASE_DIRECTORY, contains_store, is_backup};
use super::trusted_clock::TrustedClock;
use super::{AuditAction, MAX_RECORD_COUNT, MergeId, RecordMetadata, StoreKind, audit};
use crate::io::files::{self, PathContext};
use crate::visit::receipt::RecordId;

/// Writing stops while this much is still free, as sled does not survive a full disk.
const RESERVED_BYTES: u64 = 32 << 20;

/// A modification that the age model and the wall have to follow.
pub enum StoreChange {
    /// Reported only while the metadata is cached.
    Written {
        previous: Option<RecordMetadata>,
        current: RecordMetadata,
    },
    /// `previous` is from the cache.
    Destroyed {
        id: RecordId,
        previous: Option<RecordMetadata>,
    },
}

/// Returns the number of slots in a store of `kind`, from its header alone. Returns `None` if `directory` holds another
/// kind of store, none, or one whose header is damaged.
pub fn peek_record_count(directory: &Path, kind: StoreKind) -> Option<usize> {
    let header = KeyFiles::for_store(directory).peek_header()?;
    (header.kind == Some(kind)).then_some(header.get_slot_count())
}

pub struct Store {
    directory: PathBuf,
    key_file: PathBuf,
    /// Opened on first use. Declared before `keyring`, so that sled closes before the lock is released.
    blobs: Option<BlobStore>,
    keyring: Keyring,
    clock: TrustedClock,
    /// By record number. `None` until [`Self::cache_metadata`].
    metadata_cache: Option<BTreeMap<u32, RecordMetadata>>,
    /// Determined at the first write.
    next_blob_index: Option<u32>,
    /// The numbers of records that are staged but not committed.
    reserved_numbers: HashSet<u32>,
    open_merges: HashMap<MergeId, merge::Merge>,
    changes: Vec<StoreChange>,
}

impl Store {
    /// Opens an existing store. It destroys and migrates nothing.
    pub fn open(directory: &Path, key_file: Option<&Path>) -> Result<Self> {
        if !contains_store(directory) {
            return Err(StoreError::NoStore {
                directory: directory.into(),
            });
        }
        Self::open_or_create(directory, key_file)
    }

    pub fn open_or_create(directory: &Path, key_file: Option<&Path>) -> Result<Self> {
        DirBuilder::new()
            .recursive(true)
            .mode(0o750)
            .create(directory)
            .with_path(directory)?;
        if is_backup(directory) {
            return Err(StoreError::IsBackup {
                directory: directory.into(),
            });
        }
        // Files that root creates would lock the booth's user out of its own directory.
        let user_id = rustix::process::geteuid();
        if user_id.is_root() && directory.metadata().with_path(directory)?.uid() != user_id.as_raw() {
            return Err(StoreError::NotOwner {
                directory: directory.into(),
            });
        }
        let key_files = KeyFiles::for_store(directory);
        // Records without key files mean that the keys are lost, and not that the store is new.
        let has_records = [DATABASE_DIRECTORY, "spare/0000"]
            .iter()
            .any(|name| directory.join(name).exists());
        let keyring = if has_records {
            Keyring::open(key_files)
        } else {
            Keyring::open_or_create(key_files)
        }?;
        let mut store = Self {
            directory: directory.into(),
            key_file: resolve_key_file(directory, key_file),
            blobs: None,
            clock: retention::load_clock(directory, &keyring),
            keyring,
            metadata_cache: None,
            next_blob_index: None,
            reserved_numbers: HashSet::new(),
            open_merges: HashMap::new(),
            changes: Vec::new(),
        };
        store.save_last_seen_time();
        Ok(store)
    }

    /// `None` until the store is first used.
    pub fn get_kind(&self) -> Option<StoreKind> {
        self.keyring.header.kind
    }

    /// Marks an unused store as being for `requested` walks, and refuses one that is for the other kind.
    pub fn assign_or_check_kind(&mut self, requested: StoreKind) -> Result<()> {
        match self.get_effective_kind() {
            Some(actual) if actual != requested => Err(StoreError::WrongKind {
                directory: self.directory.clone(),
                actual,
                requested,
            }),
            _ if self.get_kind().is_some() => Ok(()),
            _ => self.keyring.update_header(|header| header.kind = Some(requested)),
        }
    }

    /// Records whose header is lost are treated as real.
    fn get_effective_kind(&self) -> Option<StoreKind> {
        self.get_kind()
            .or((self.keyring.get_entry_count() > 0).then_some(StoreKind::Real))
    }

    /// Includes records that have expired but are not destroyed yet.
    pub fn get_live_count(&self) -> usize {
        self.keyring.get_live_count()
    }

    /// Records whose key or, while the metadata is cached, whose summary is unreadable.
    pub fn get_damaged_count(&self) -> usize {
        let cached_count = self.metadata_cache.as_ref().map_or(usize::MAX, BTreeMap::len);
        self.get_live_count().saturating_sub(cached_count) + self.keyring.get_damaged_count()
    }

    pub fn take_changes(&mut self) -> Vec<StoreChange> {
        std::mem::take(&mut self.changes)
    }

    /// Returns the error that a donation would fail with now.
    pub fn check_readiness(&mut self) -> Result<()> {
        self.check_capacity(1)?;
        self.check_writable()?;
        self.read_wall_clock()?;
        self.open_blobs_for_writing()?;
        // If the key were only in memory, new records would be unreadable after a restart.
        self.load_master_key().map(drop)
    }

    fn check_writable(&self) -> Result<()> {
        self.keyring.check_writable()?;
        if files::is_read_only(&self.directory).with_path(&self.directory)? {
            return Err(StoreError::ReadOnly {
                path: self.directory.clone(),
            });
        }
        if files::get_free_bytes(&self.directory).with_path(&self.directory)? < RESERVED_BYTES {
            return Err(StoreError::DiskFull {
                directory: self.directory.clone(),
            });
        }
        Ok(())
    }

    fn check_capacity(&self, additional_count: usize) -> Result<()> {
        let used_count = self.keyring.get_entry_count() + self.reserved_numbers.len();
        if used_count.saturating_add(additional_count) > MAX_RECORD_COUNT {
            return Err(StoreError::TooManyRecords {
                directory: self.directory.clone(),
            });
        }
        Ok(())
    }

    fn open_blobs(&mut self) -> Result<&mut BlobStore> {
        let blobs = match self.blobs.take() {
            Some(blobs) => blobs,
            None => {
                let access = self
                    .check_writable()
                    .map_or(DiskAccess::ReadOnly, |()| DiskAccess::ReadWrite);
                let master_key = self.load_master_key()?;
                BlobStore::open(&self.directory, master_key, access)
            }
        };
        Ok(self.blobs.insert(blobs))
    }

    fn open_blobs_for_writing(&mut self) -> Result<&mut BlobStore> {
        self.check_writable()?;
        let blobs = self.open_blobs()?;
        blobs.prepare_for_writing()?;
        Ok(blobs)
    }

    fn log_action(&self, action: AuditAction, record_count: usize) {
        audit::append_entry(&self.directory, action, record_count);
    }
}
