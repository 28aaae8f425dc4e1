//! Applies the store's tombstones to its backups.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::{BackupError, Result, TemporaryDirectory};
use crate::io::files;
use crate::store::backup_catalog::{list_all_backups, list_nested_backups};
use crate::store::keys::destruction::{Authorisation, BackupOwner};
use crate::store::keys::{KeyFiles, Keyring, Slot, destruction};
use crate::store::{BackupRegistry, StoreApi, StoreError, StoreInfo, retry_while_busy};
use crate::visit::receipt::RecordId;

/// By this long after a record's expiry, a running booth has destroyed it.
const EXPIRY_GRACE_PERIOD: SignedDuration = SignedDuration::from_hours(24);

#[derive(Default)]
pub struct ScrubReport {
    /// No backup in these directories holds an erased record.
    pub reached: Vec<PathBuf>,
    pub unreached: Vec<UnreachedBackup>,
    foreign_withdrawals: HashSet<RecordId>,
}

/// Why backups may still hold an erased record.
#[derive(Debug, thiserror::Error)]
pub enum UnreachedBackup {
    #[error("{}: the backup {} is not there; if it was renamed or deleted, run `gaitbooth records scrub DIR --forget`, \
         and then `scrub DIR`", files::get_parent_directory(marker).display(), get_file_name(marker))]
    Absent { marker: PathBuf },
    #[error(
        "{}: the backup {} belongs to the data directory that this one is a copy of; leave it alone unless that \
         directory is retired",
        files::get_parent_directory(marker).display(),
        get_file_name(marker)
    )]
    OwnedByOriginal { marker: PathBuf },
    #[error(
        "{directory}: {record_count} records there have expired, but are unknown here; `gaitbooth records restore` \
         erases them"
    )]
    HoldsExpiredRecords { directory: PathBuf, record_count: usize },
    #[error("{directory}: a backup there was interrupted, and the directory is now missing or empty")]
    InterruptedAndAbsent { directory: PathBuf },
    #[error(
        "{path}: the list of backups is damaged, so backups may still hold erased records; run `gaitbooth records \
         scrub DIR` on each backup directory, then delete this file"
    )]
    RegistryDamaged { path: PathBuf },
    #[error(transparent)]
    Failed(BackupError),
}

fn get_file_name(path: &Path) -> impl std::fmt::Display {
    path.file_name().unwrap_or_default().display()
}

/// Scrubs every registered directory, and the `configured` one. A withdrawal that another booth has applied to this
/// store's backups is applied to the store too.
pub fn scrub_all_directories(store: &mut dyn StoreApi, configured: Option<&Path>) -> Result<ScrubReport> {
    let report = scrub_directories(&Scrubber::new(store)?, configured);
    let mut erased_count = 0;
    for &id in &report.foreign_withdrawals {
        erased_count += usize::from(store.erase_record(id).is_ok());
    }
    Ok(if erased_count > 0 {
        scrub_directories(&Scrubber::new(store)?, configured)
    } else {
        report
    })
}

fn scrub_directories(scrubber: &Scrubber, configured: Option<&Path>) -> ScrubReport {
    let BackupRegistry { contents, damaged_file } = &scrubber.registry;
    let registered = contents
        .own_markers
        .iter()
        .map(|marker| files::get_parent_directory(marker));
    let pending = contents.pending_directories.iter().map(PathBuf::as_path);
    // An empty directory may be the mount point of the disk that holds the interrupted backup.
    let has_entries = |directory: &&Path| directory.read_dir().is_ok_and(|mut entries| entries.next().is_some());
    let (present_pending, absent_pending): (Vec<&Path>, Vec<&Path>) = pending.partition(has_entries);
    let mut directories: BTreeSet<&Path> = registered.filter(|path| path.exists()).chain(present_pending).collect();
    let configured = configured.map(|directory| directory.canonicalize().unwrap_or_else(|_| directory.into()));
    directories.extend(
        configured
            .as_deref()
            .filter(|directory| !scrubber.registry.is_unclaimed_directory(directory)),
    );

    let absent_markers: Vec<&PathBuf> = contents.own_markers.iter().filter(|marker| !marker.exists()).collect();
    let mut report = ScrubReport::default();
    let unreached = &mut report.unreached;
    unreached.extend(
        damaged_file
            .clone()
            .map(|path| UnreachedBackup::RegistryDamaged { path }),
    );
    unreached.extend(
        absent_markers
            .iter()
            .map(|&marker| UnreachedBackup::Absent { marker: marker.clone() }),
    );
    unreached.extend(
        contents
            .original_markers
            .iter()
            .cloned()
            .map(|marker| UnreachedBackup::OwnedByOriginal { marker }),
    );
    unreached.extend(
        absent_pending
            .iter()
            .map(|&path| UnreachedBackup::InterruptedAndAbsent { directory: path.into() }),
    );
    for directory in directories {
        let DirectoryOutcome {
            errors,
            overdue_ids,
            foreign_withdrawals,
        } = scrubber.scrub_directory(directory);
        report.foreign_withdrawals.extend(foreign_withdrawals);
        let has_absent_marker = absent_markers.iter().any(|marker| marker.parent() == Some(directory));
        if !overdue_ids.is_empty() {
            let record_count = overdue_ids.len();
            unreached.push(UnreachedBackup::HoldsExpiredRecords {
                directory: directory.into(),
                record_count,
            });
        } else if errors.is_empty() && !has_absent_marker && !absent_pending.contains(&directory) {
            report.reached.push(directory.into());
        }
        unreached.extend(errors.into_iter().map(UnreachedBackup::Failed));
    }
    report
}

#[derive(Default)]
pub(super) struct DirectoryOutcome {
    pub errors: Vec<BackupError>,
    /// Records that remain although they expired before the grace period.
    overdue_ids: HashSet<RecordId>,
    /// Records that are withdrawn in this store's own backups, and not in the store.
    foreign_withdrawals: HashSet<RecordId>,
}

pub(super) struct Scrubber {
    info: StoreInfo,
    registry: BackupRegistry,
    tombstones: Vec<Slot>,
    withdrawn_ids: HashSet<RecordId>,
}

impl Scrubber {
    pub fn new(store: &mut dyn StoreApi) -> Result<Self> {
        let tombstones = store.list_tombstones()?;
        Ok(Self {
            info: store.get_info()?,
            registry: store.load_backup_registry()?,
            withdrawn_ids: tombstones
                .iter()
                .filter(|slot| slot.is_withdrawn())
                .map(|slot| slot.id)
                .collect(),
            tombstones,
        })
    }

    /// A failure in one backup does not stop the others.
    pub fn scrub_directory(&self, directory: &Path) -> DirectoryOutcome {
        let mut outcome = DirectoryOutcome::default();
        let mut backup_paths = match list_all_backups(directory) {
            Ok(paths) => paths,
            Err(error) => {
                return DirectoryOutcome {
                    errors: vec![error.into()],
                    ..outcome
                };
            }
        };
        outcome
            .errors
            .extend(TemporaryDirectory::remove_abandoned(directory).err());
        // In subdirectories, a copy might find its original's backups.
        if !self.registry.is_copy() {
            backup_paths.extend(list_nested_backups(directory));
        }
        for backup_path in backup_paths {
            match self.scrub_backup(&backup_path, &mut outcome) {
                Ok(()) => {}
                // It has no keys, or another store has just pruned it.
                Err(StoreError::KeysMissing { .. }) => {}
                Err(_) if !backup_path.exists() && directory.exists() => {}
                Err(StoreError::KeysDamaged { .. }) => outcome.errors.push(BackupError::KeysUnreadable { backup_path }),
                Err(error) => outcome.errors.push(error.into()),
            }
        }
        outcome
    }

    fn scrub_backup(&self, backup_path: &Path, outcome: &mut DirectoryOutcome) -> Result<(), StoreError> {
        let mut keyring = retry_while_busy(|| Keyring::open(KeyFiles::for_backup(backup_path)))?;
        let owner = self.registry.identify_owner(&keyring.header, &self.info.header);
        keyring.destroy_keys(
            self.tombstones
                .iter()
                .filter_map(|slot| destruction::authorise_scrub(slot, owner)),
        )?;
        // With the store's disk lost, these tombstones keep an export or another backup from undoing a withdrawal.
        let is_missing = |slot: &&Slot| slot.is_withdrawn() && keyring.find_by_id(slot.id).is_none();
        let missing_withdrawals: Vec<Slot> = self.tombstones.iter().filter(is_missing).copied().collect();
        if owner == BackupOwner::ThisStore
            && let Err(error) = keyring.insert_slots(&missing_withdrawals)
        {
            tracing::debug!("withdrawals of records that the backup never held were not added: {error}");
        }
        let cutoff = self
            .info
            .trusted_time
            .checked_sub(EXPIRY_GRACE_PERIOD)
            .unwrap_or(Timestamp::MIN);
        outcome.overdue_ids.extend(
            keyring
                .iter_live()
                .filter(|slot| slot.is_expired_at(cutoff))
                .map(|slot| slot.id),
        );
        let withdrawals = keyring
            .iter_slots()
            .filter_map(|slot| destruction::authorise_withdrawal_from_backup(slot, owner));
        let withdrawn_ids = withdrawals.map(Authorisation::get_record_id);
        outcome
            .foreign_withdrawals
            .extend(withdrawn_ids.filter(|id| !self.withdrawn_ids.contains(id)));
        // A damaged slot may still hold most of an erased record's key.
        if keyring.get_damaged_count() > 0 {
            return Err(StoreError::KeysDamaged {
                path: backup_path.into(),
            });
        }
        Ok(())
    }
}
