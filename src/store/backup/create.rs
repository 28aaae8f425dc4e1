//! Creates a backup.

use std::collections::HashSet;
use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use jiff::Timestamp;

use super::record_file::RecordFileWriter;
use super::scrub::Scrubber;
use super::{BackupError, Result, TemporaryDirectory};
use crate::io::files::PathContext;
use crate::store::backup_catalog::{list_all_backups, parse_creation_time};
use crate::store::backup_registry::{RegistryRole, RegistryUpdate};
use crate::store::keys::{KeyFiles, Keyring};
use crate::store::mount_point::check_mounted;
use crate::store::{AuditAction, StoreApi};

pub struct BackupReport {
    pub path: PathBuf,
    pub record_count: usize,
    /// Records that are omitted because they, or their keys, are unreadable.
    pub damaged_count: usize,
    /// Why erasures have not reached, or will not reach, the backups in this directory. The backup itself is complete.
    pub warnings: Vec<BackupError>,
}

/// Adds a backup to `directory`, and scrubs the backups there. It only reads the store's records.
pub fn create_backup(store: &mut dyn StoreApi, directory: &Path, progress: &ProgressBar) -> Result<BackupReport> {
    check_mounted(directory)?;
    DirBuilder::new()
        .recursive(true)
        .mode(0o750)
        .create(directory)
        .with_path(directory)?;
    let canonical_directory = directory.canonicalize().with_path(directory)?;
    // Registered first, so that erasures reach the backup even if this process is killed. A store on a full or
    // read-only disk cannot register it, and is backed up all the same.
    _ = store.update_backup_registry(RegistryUpdate::MarkPending {
        directory: canonical_directory.clone(),
    });
    // The scrub below reports a failure.
    _ = TemporaryDirectory::remove_abandoned(directory);

    let (temporary, mut keyring) = TemporaryDirectory::create_in(directory)?;
    let result = write_backup(store, temporary.get_path(), &mut keyring, progress)
        .and_then(|damaged_count| Ok((damaged_count, temporary.publish_as_backup()?)));
    let record_count = keyring.get_live_count();
    drop(keyring);
    let (damaged_count, path) = result.inspect_err(|_| _ = temporary.wipe_and_remove())?;
    store.append_audit_entry(AuditAction::Backup, record_count)?;

    let registration = store.update_backup_registry(RegistryUpdate::Register {
        marker: path.canonicalize().with_path(&path)?,
        present: list_all_backups(&canonical_directory)?,
        role: RegistryRole::Own,
    });
    let mut warnings = Vec::from_iter(registration.err().map(BackupError::from));
    warnings.extend(Scrubber::new(store)?.scrub_directory(&canonical_directory).errors);
    Ok(BackupReport {
        path,
        record_count,
        damaged_count,
        warnings,
    })
}

/// Returns the number of damaged records.
fn write_backup(
    store: &mut dyn StoreApi,
    backup_path: &Path,
    keyring: &mut Keyring,
    progress: &ProgressBar,
) -> Result<usize> {
    progress.set_length(store.get_info()?.record_count as u64);
    let mut writer = RecordFileWriter::create(backup_path)?;
    let mut copied_ids = HashSet::new();
    let mut damaged_count = 0;
    for page_index in 0.. {
        let Some(page) = store.load_encrypted_page(page_index)? else {
            break;
        };
        page.records.iter().try_for_each(|frame| writer.append_record(frame))?;
        copied_ids.extend(page.records.iter().map(|(id, _)| *id));
        damaged_count += page.damaged_count;
        progress.inc((page.records.len() + page.damaged_count) as u64);
    }
    writer.sync_and_close()?;

    // The keys are copied last, so that an erasure during the backup reaches it.
    let info = store.get_info()?;
    let mut slots = store.list_slots()?;
    slots.retain(|slot| !slot.is_live() || copied_ids.contains(&slot.id));
    keyring.copy_header(info.header.with_trusted_time(info.trusted_time))?;
    keyring.insert_slots(&slots)?;
    Ok(damaged_count + info.damaged_key_count)
}

/// The creation time of the last backup that this store made in `directory`, if that backup is still there.
pub fn find_backup_time_in_directory(store: &mut dyn StoreApi, directory: &Path) -> Result<Option<Timestamp>> {
    let directory = directory.canonicalize().with_path(directory)?;
    let store_id = store.get_info()?.header.get_store_id();
    let is_own = |marker: &&PathBuf| {
        marker.parent() == Some(&directory)
            && KeyFiles::for_backup(marker)
                .read_table()
                .is_ok_and(|keys| keys.header.get_store_id() == store_id)
    };
    let registry = store.load_backup_registry()?;
    Ok(registry
        .contents
        .own_markers
        .iter()
        .filter(is_own)
        .filter_map(|marker| parse_creation_time(marker))
        .max())
}
