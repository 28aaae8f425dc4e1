//! The names of the files in a data directory and in a backup.

use std::path::Path;

/// In a data directory, its replica directory and a backup.
pub const KEYS_FILE: &str = "keys";

pub const DATABASE_DIRECTORY: &str = "records";
pub const REPLICA_DIRECTORY: &str = "spare";

pub const BACKUP_RECORD_FILE: &str = "sealed";
pub const BACKUP_KEYS_REPLICA_FILE: &str = "keys.replica";
pub const UNFINISHED_BACKUP_PREFIX: &str = ".gaitbooth-unfinished";
pub const PRUNED_BACKUP_PREFIX: &str = ".gaitbooth-pruned";

/// Whether `directory` holds any part of a store, or cannot be inspected.
pub fn contains_store(directory: &Path) -> bool {
    let has_entry = |name: &&str| directory.join(name).try_exists().unwrap_or(true);
    [KEYS_FILE, DATABASE_DIRECTORY, REPLICA_DIRECTORY].iter().any(has_entry)
}

/// Also true of a backup that has lost one of its files.
pub fn is_backup(path: &Path) -> bool {
    let has_file = |name| path.join(name).is_file();
    has_file(BACKUP_KEYS_REPLICA_FILE) || has_file(KEYS_FILE) && has_file(BACKUP_RECORD_FILE)
}

pub fn has_name_prefix(path: &Path, prefix: &str) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
}

/// Whether `path` is a backup that is being written or deleted, and that no restore reads.
pub fn is_temporary(path: &Path) -> bool {
    has_name_prefix(path, UNFINISHED_BACKUP_PREFIX) || has_name_prefix(path, PRUNED_BACKUP_PREFIX)
}
