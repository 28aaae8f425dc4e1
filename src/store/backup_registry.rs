//! The store's list of the directories that hold its backups. It is kept in two copies.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::StoreError;
use super::backup_catalog::{list_all_backups, parse_creation_time};
use super::keys::destruction::BackupOwner;
use super::keys::{Header, StoreId};
use super::layout::{REPLICA_DIRECTORY, contains_store};
use crate::io::files::{self, FileError, PathContext};
use crate::visit::receipt::compute_digest;

const REGISTRY_FILE: &str = "backup-folders.json";
/// An unreadable registry is moved here. While this file exists, the registry is incomplete.
const DAMAGED_REGISTRY_FILE: &str = "backup-folders.json.damaged";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct RegistryContents {
    /// The data directory that wrote the registry. If it differs and still exists, this one is a copy of it.
    #[serde(rename = "of")]
    data_directory: PathBuf,
    /// One backup in each directory. Its presence distinguishes the right disk from another, or from a mount point.
    #[serde(rename = "ours")]
    pub own_markers: Vec<PathBuf>,
    /// In a copy or a drill, the markers of the original. An erasure that is only a trial must not reach those.
    #[serde(rename = "originals")]
    pub original_markers: Vec<PathBuf>,
    /// Directories in which a backup was started and not registered.
    #[serde(default, rename = "pending")]
    pub pending_directories: Vec<PathBuf>,
    /// The stores that this one was restored from, whose backups it expires and prunes.
    #[serde(default)]
    predecessors: Vec<StoreId>,
}

#[derive(Serialize, Deserialize)]
pub struct BackupRegistry {
    pub(super) contents: RegistryContents,
    /// Set if entries may have been lost.
    pub(super) damaged_file: Option<PathBuf>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum RegistryRole {
    /// Erasures reach the directory.
    Own,
    /// Erasures leave the directory alone, even if it is the configured one.
    Original,
}

#[derive(Serialize, Deserialize)]
pub enum RegistryUpdate {
    MarkPending {
        directory: PathBuf,
    },
    /// `marker` replaces the markers among the backups that are `present` beside it. Others are on other disks.
    Register {
        marker: PathBuf,
        present: Vec<PathBuf>,
        role: RegistryRole,
    },
    Forget {
        directory: PathBuf,
    },
    AddPredecessors {
        store_ids: Vec<StoreId>,
    },
}

/// The registry's file, then its replica.
fn get_registry_paths(data_directory: &Path) -> [PathBuf; 2] {
    [
        data_directory.join(REGISTRY_FILE),
        data_directory.join(REPLICA_DIRECTORY).join(REGISTRY_FILE),
    ]
}

#[derive(PartialEq, Serialize, Deserialize)]
struct RegistryFile {
    #[serde(flatten)]
    contents: RegistryContents,
    /// Detects damage that is still valid JSON. Format 1 has none.
    checksum: Option<u32>,
}

impl RegistryFile {
    fn new(contents: RegistryContents) -> Self {
        let digest = compute_digest(&[&postcard::to_vec(&contents).unwrap_or_default()]);
        Self {
            contents,
            checksum: Some(u32::from_le_bytes(digest)),
        }
    }
}

/// Returns `None` only if the file does not exist.
fn read_registry(path: &Path) -> Result<Option<RegistryContents>, FileError> {
    let Some(stored) = files::read_json::<RegistryFile>(path)? else {
        return Ok(None);
    };
    let expected = RegistryFile::new(stored.contents);
    if stored.checksum.is_some() && stored.checksum != expected.checksum {
        return Err(std::io::Error::other("the file does not match its checksum")).with_path(path);
    }
    Ok(Some(expected.contents))
}

/// Writes the copies that differ from `contents`, and returns their number.
fn write_registry(data_directory: &Path, contents: &RegistryContents) -> Result<usize, FileError> {
    let expected = RegistryFile::new(contents.clone());
    let mut written_count = 0;
    // The replica is written first, so that it is never the older copy.
    for path in get_registry_paths(data_directory).iter().rev() {
        if files::read_json(path).ok().flatten().as_ref() != Some(&expected) {
            files::create_private_directory(files::get_parent_directory(path))?;
            files::write_json(path, &expected, 0o640).with_path(path)?;
            written_count += 1;
        }
    }
    Ok(written_count)
}

impl BackupRegistry {
    pub(super) fn load(data_directory: &Path) -> Result<Self, StoreError> {
        let mut damaged_file = None;
        let stored = get_registry_paths(data_directory).iter().find_map(|path| {
            read_registry(path).unwrap_or_else(|error| {
                damaged_file.get_or_insert(error.path);
                None
            })
        });
        let earlier_damage = Some(data_directory.join(DAMAGED_REGISTRY_FILE)).filter(|path| path.exists());
        let damaged_file = damaged_file.filter(|_| stored.is_none()).or(earlier_damage);

        let mut contents: RegistryContents = stored.unwrap_or_default();
        let current_directory = data_directory.canonicalize().with_path(data_directory)?;
        let previous_directory = std::mem::replace(&mut contents.data_directory, current_directory);
        if previous_directory.is_absolute()
            && previous_directory != contents.data_directory
            && contains_store(&previous_directory)
        {
            contents.original_markers.append(&mut contents.own_markers);
            // A directory needs no particular marker to be left alone.
            let pending = contents
                .pending_directories
                .drain(..)
                .filter_map(|path| list_all_backups(&path).ok()?.pop());
            contents.original_markers.extend(pending);
        }
        Ok(Self { contents, damaged_file })
    }

    pub(super) fn apply_update(data_directory: &Path, update: RegistryUpdate) -> Result<(), StoreError> {
        let Self {
            mut contents,
            damaged_file,
        } = Self::load(data_directory)?;
        if let Some(path) = damaged_file {
            std::fs::rename(&path, data_directory.join(DAMAGED_REGISTRY_FILE)).with_path(&path)?;
        }
        match update {
            RegistryUpdate::MarkPending { directory } => {
                contents.pending_directories.retain(|pending| *pending != directory);
                contents.pending_directories.push(directory);
            }
            RegistryUpdate::Register { marker, present, role } => {
                contents.remove_entries(files::get_parent_directory(&marker), |old_marker| {
                    present.iter().any(|path| path == old_marker)
                });
                match role {
                    RegistryRole::Own => contents.own_markers.push(marker),
                    RegistryRole::Original => contents.original_markers.push(marker),
                }
            }
            RegistryUpdate::Forget { directory } => {
                contents.remove_entries(&directory, |marker| marker.parent() == Some(&directory));
            }
            RegistryUpdate::AddPredecessors { store_ids } => {
                for store_id in store_ids {
                    if !contents.predecessors.contains(&store_id) {
                        contents.predecessors.push(store_id);
                    }
                }
            }
        }
        write_registry(data_directory, &contents)?;
        Ok(())
    }

    /// Rewrites a missing or damaged copy from the other. Returns the number of files written.
    pub(super) fn repair_files(data_directory: &Path) -> Result<usize, StoreError> {
        let stored = get_registry_paths(data_directory)
            .iter()
            .find_map(|path| read_registry(path).ok()?);
        Ok(stored.map_or(Ok(0), |contents| write_registry(data_directory, &contents))?)
    }

    /// One backup in each directory that the store, or its original, uses.
    pub fn list_markers(&self) -> Vec<PathBuf> {
        [&self.contents.own_markers[..], &self.contents.original_markers].concat()
    }

    /// A backup on a disk that is unplugged counts. One that has vanished from among other files does not, and nor does
    /// one from the future. It inspects the backup disks, and so can block.
    pub fn find_latest_backup_time(&self) -> Option<Timestamp> {
        let is_disk_absent = |marker: &Path| {
            !files::get_parent_directory(marker)
                .read_dir()
                .is_ok_and(|mut entries| entries.next().is_some())
        };
        let markers = self
            .contents
            .own_markers
            .iter()
            .filter(|marker| marker.exists() || is_disk_absent(marker));
        markers
            .filter_map(|marker| parse_creation_time(marker))
            .filter(|&time| time <= Timestamp::now())
            .max()
    }

    pub(super) fn identify_owner(&self, backup_header: &Header, store_header: &Header) -> BackupOwner {
        let is_own = |id: StoreId| store_header.get_store_id() == Some(id) || self.contents.predecessors.contains(&id);
        if backup_header.get_store_id().is_some_and(is_own) {
            BackupOwner::ThisStore
        } else {
            BackupOwner::OtherStore
        }
    }

    pub(super) fn is_copy(&self) -> bool {
        !self.contents.original_markers.is_empty()
    }

    /// Whether this store is a copy or a drill, and the canonical `directory` holds backups that it has not claimed.
    pub(super) fn is_unclaimed_directory(&self, directory: &Path) -> bool {
        let has_marker_there = |markers: &[PathBuf]| markers.iter().any(|marker| marker.parent() == Some(directory));
        let has_backups = || list_all_backups(directory).is_ok_and(|backups| !backups.is_empty());
        self.is_copy()
            && !has_marker_there(&self.contents.own_markers)
            && (has_marker_there(&self.contents.original_markers) || has_backups())
    }
}

impl RegistryContents {
    fn remove_entries(&mut self, directory: &Path, is_obsolete_marker: impl Fn(&Path) -> bool) {
        self.own_markers.retain(|marker| !is_obsolete_marker(marker));
        self.original_markers.retain(|marker| !is_obsolete_marker(marker));
        self.pending_directories.retain(|pending| pending != directory);
    }
}
