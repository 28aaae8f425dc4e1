//! Deletes a store's superseded backups.

use std::collections::HashSet;
use std::path::Path;

use jiff::Timestamp;

use super::record_file::read_records;
use super::{Result, TemporaryDirectory, check_directory_ownership};
use crate::io::files::PathContext;
use crate::store::StoreApi;
use crate::store::backup_catalog::{list_all_backups, list_dated_backups};
use crate::store::backup_registry::{RegistryRole, RegistryUpdate};
use crate::store::keys::destruction::BackupOwner;
use crate::store::keys::{KeyFiles, KeyTable, destruction};

/// Keeps this store's newest `retention_count` backups in `directory`, and any older one that holds a record which the
/// newest or the store lacks. Renamed and unreadable backups, and those of other stores, are kept too. Returns the
/// number of backups deleted.
pub fn prune_backups(store: &mut dyn StoreApi, directory: &Path, retention_count: usize) -> Result<usize> {
    check_directory_ownership(store, directory)?;
    let directory = directory.canonicalize().with_path(directory)?;
    TemporaryDirectory::remove_abandoned(&directory)?;
    let registry = store.load_backup_registry()?;
    let store_keys = KeyTable::from_slots(store.get_info()?.header, store.list_slots()?);

    let now = Timestamp::now();
    let mut own_backups = (list_dated_backups(&directory)?.into_iter().rev())
        // Skip backups with a future timestamp: they would always sort as the newest.
        .filter(|backup| backup.creation_time <= now)
        .filter_map(|backup| Some((KeyFiles::for_backup(&backup.path).read_table().ok()?, backup.path)))
        .filter(|(keys, _)| registry.identify_owner(&keys.header, &store_keys.header) == BackupOwner::ThisStore);
    let Some((newest_keys, newest_path)) = own_backups.next() else {
        return Ok(0);
    };
    let superseded: Vec<_> = own_backups
        .filter_map(|(keys, path)| Some((destruction::authorise_pruning(&keys, &newest_keys, &store_keys)?, path)))
        .skip(retention_count.saturating_sub(1))
        .collect();
    if superseded.is_empty() || !has_every_record(&newest_path, &newest_keys) {
        return Ok(0);
    }

    if superseded
        .iter()
        .any(|(_, path)| registry.contents.own_markers.contains(path))
    {
        store.update_backup_registry(RegistryUpdate::Register {
            marker: newest_path,
            present: list_all_backups(&directory)?,
            role: RegistryRole::Own,
        })?;
    }
    let pruned_count = superseded.len();
    for (authorisation, path) in superseded {
        TemporaryDirectory::from_pruned_backup(&path, authorisation)?.wipe_and_remove()?;
    }
    Ok(pruned_count)
}

/// Whether the record file has a frame for each of `keys`. Only a restore decrypts them.
fn has_every_record(backup_path: &Path, keys: &KeyTable) -> bool {
    read_records(backup_path, keys).is_ok_and(|frames| {
        let ids: HashSet<_> = frames.map(|(id, _)| id).collect();
        keys.iter_live().all(|slot| ids.contains(&slot.id))
    })
}
