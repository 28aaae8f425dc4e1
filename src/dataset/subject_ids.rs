//! Matches subject ids to file names, either of which a spreadsheet or another file system may have altered.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::DatasetError;
use crate::capture::is_image_file;
use crate::io::files::PathContext;
use crate::io::table::strip_zero_fraction;

/// Returns the form in which ids are compared. A spreadsheet drops leading zeros, and may change the case or append
/// `.0`. macOS decomposes accented letters.
pub fn normalise_id(id: &str) -> String {
    let composed_id: String = id.nfkc().collect();
    strip_zero_fraction(composed_id.trim())
        .trim_start_matches('0')
        .to_lowercase()
}

/// Returns an image's file name without its extension, or a directory's whole name.
pub fn get_entry_stem(path: &Path) -> String {
    let stem = if is_image_file(path) {
        path.file_stem()
    } else {
        path.file_name()
    };
    stem.unwrap_or_default().to_string_lossy().into_owned()
}

/// Returns the non-hidden entries of `directory` that satisfy `is_included`, keyed by the [`normalise_id`] of their
/// stem.
pub fn index_entries_by_id(
    directory: &Path,
    is_included: impl Fn(&Path) -> bool,
) -> Result<HashMap<String, PathBuf>, DatasetError> {
    let mut paths_by_id = HashMap::new();
    for entry in directory.read_dir().with_path(directory)? {
        let path = entry.with_path(directory)?.path();
        let stem = get_entry_stem(&path);
        if is_included(&path)
            && !stem.starts_with('.')
            && let Some(conflicting_path) = paths_by_id.insert(normalise_id(&stem), path.clone())
        {
            return Err(DatasetError::DuplicateId { path, conflicting_path });
        }
    }
    Ok(paths_by_id)
}
