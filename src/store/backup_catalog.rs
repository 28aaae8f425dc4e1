//! Names backups, and finds them in a directory.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::layout::{is_backup, is_temporary};
use crate::io::files::{self, FileError, PathContext};

const NAME_PREFIX: &str = "gaitbooth-";
const NAME_TIME_FORMAT: &str = "%Y-%m-%dT%H%M%S%.3fZ";
/// The backup directory may be the root of a large disk, so the search for moved backups stops at this depth.
const MAX_SEARCH_DEPTH: usize = 3;

/// A backup that still has the name that it was created with.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct DatedBackup {
    pub creation_time: Timestamp,
    pub path: PathBuf,
}

pub fn format_backup_name(creation_time: Timestamp) -> String {
    format!("{NAME_PREFIX}{}", creation_time.strftime(NAME_TIME_FORMAT))
}

/// Returns `None` for a backup that was renamed.
pub fn parse_creation_time(backup_path: &Path) -> Option<Timestamp> {
    let text = backup_path.file_name()?.to_str()?.strip_prefix(NAME_PREFIX)?;
    Offset::UTC
        .to_timestamp(DateTime::strptime(NAME_TIME_FORMAT, text).ok()?)
        .ok()
}

fn list_entries(directory: &Path) -> Result<impl Iterator<Item = PathBuf>, FileError> {
    Ok(directory
        .read_dir()
        .with_path(directory)?
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| !is_temporary(path)))
}

/// Oldest first.
pub fn list_dated_backups(directory: &Path) -> Result<Vec<DatedBackup>, FileError> {
    let to_dated = |path: PathBuf| {
        Some(DatedBackup {
            creation_time: parse_creation_time(&path)?,
            path,
        })
    };
    let mut backups: Vec<_> = list_entries(directory)?
        .filter(|path| path.is_dir())
        .filter_map(to_dated)
        .collect();
    backups.sort();
    Ok(backups)
}

/// The renamed backups in `directory`, then the others, oldest first.
pub fn list_all_backups(directory: &Path) -> Result<Vec<PathBuf>, FileError> {
    let renamed = list_entries(directory)?.filter(|path| parse_creation_time(path).is_none() && is_backup(path));
    Ok(renamed
        .chain(list_dated_backups(directory)?.into_iter().map(|backup| backup.path))
        .collect())
}

/// Backups that were moved or copied into subdirectories of `directory`.
pub fn list_nested_backups(directory: &Path) -> impl Iterator<Item = PathBuf> {
    let walker = walkdir::WalkDir::new(directory)
        .min_depth(2)
        .max_depth(MAX_SEARCH_DEPTH)
        .same_file_system(true);
    let directories = walker.into_iter().flatten().filter(|entry| entry.file_type().is_dir());
    directories
        .map(walkdir::DirEntry::into_path)
        .filter(|path| is_backup(path) && !is_temporary(path))
}

/// The canonical directory of backups that `path` is or, if `path` is one backup, lies in.
pub fn resolve_backup_directory(path: &Path) -> Result<PathBuf, FileError> {
    let path = path.canonicalize().with_path(path)?;
    Ok(if is_backup(&path) {
        files::get_parent_directory(&path).into()
    } else {
        path
    })
}
