//! Adds directories to the store's backup registry, and removes them.

use std::path::{Path, PathBuf};

use super::{BackupError, Result};
use crate::io::files::PathContext;
use crate::store::StoreApi;
use crate::store::backup_catalog::{list_all_backups, resolve_backup_directory};
use crate::store::backup_registry::{RegistryRole, RegistryUpdate};
use crate::store::keys::KeyFiles;
use crate::store::keys::destruction::BackupOwner;

/// Makes erasures reach `path`, which is one backup or a directory of them.
pub fn register_directory(store: &mut dyn StoreApi, path: &Path) -> Result<()> {
    register_with_role(store, path, RegistryRole::Own)
}

pub(super) fn register_with_role(store: &mut dyn StoreApi, path: &Path, role: RegistryRole) -> Result<()> {
    let directory = resolve_backup_directory(path)?;
    let present = list_all_backups(&directory)?;
    let registry = store.load_backup_registry()?;
    let store_header = store.get_info()?.header;
    let is_own = |path: &&PathBuf| {
        let keys = KeyFiles::for_backup(path).read_table();
        keys.is_ok_and(|keys| registry.identify_owner(&keys.header, &store_header) == BackupOwner::ThisStore)
    };
    // Another store's backup is a poor marker, as that store will prune it.
    let marker = present.iter().rfind(is_own).or(present.last()).cloned();
    let marker = marker.ok_or(BackupError::NoBackupFound { directory })?;
    Ok(store.update_backup_registry(RegistryUpdate::Register { marker, present, role })?)
}

/// For a directory whose backups have been destroyed.
pub fn unregister_directory(store: &mut dyn StoreApi, directory: &Path) -> Result<()> {
    let directory = directory
        .canonicalize()
        .or_else(|_| std::path::absolute(directory))
        .with_path(directory)?;
    Ok(store.update_backup_registry(RegistryUpdate::Forget { directory })?)
}

/// Fails for a copy or a drill, which shares its original's settings, if `directory` holds the original's backups.
pub fn check_directory_ownership(store: &mut dyn StoreApi, directory: &Path) -> Result<()> {
    if store
        .load_backup_registry()?
        .is_unclaimed_directory(&directory.canonicalize().with_path(directory)?)
    {
        return Err(BackupError::OwnedByOriginal {
            directory: directory.into(),
        });
    }
    Ok(())
}
