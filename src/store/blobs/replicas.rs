//! One file per encrypted record, in subdirectories of 1,000.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::EncryptedRecord;
use crate::io::files::{self, FileError, PathContext};
use crate::store::error::Result;

const FILES_PER_DIRECTORY: u32 = 1000;

pub struct BlobReplicas {
    directory: PathBuf,
    unsynced_indices: Vec<u32>,
}

impl BlobReplicas {
    pub fn new(directory: PathBuf) -> Self {
        Self {
            directory,
            unsynced_indices: Vec::new(),
        }
    }

    fn get_path(&self, index: u32) -> PathBuf {
        self.directory.join(format!(
            "{:04}/{:03}",
            index / FILES_PER_DIRECTORY,
            index % FILES_PER_DIRECTORY
        ))
    }

    pub fn read_blob(&self, index: u32) -> Option<EncryptedRecord> {
        postcard::from_bytes(&std::fs::read(self.get_path(index)).ok()?).ok()
    }

    pub fn write_blobs(&mut self, records: &[(u32, EncryptedRecord)]) -> Result<()> {
        (records.par_iter()).try_for_each(|(index, record)| self.write_blob(*index, record))?;
        self.unsynced_indices.extend(records.iter().map(|(index, _)| index));
        Ok(())
    }

    fn write_blob(&self, index: u32, record: &EncryptedRecord) -> Result<(), FileError> {
        let path = self.get_path(index);
        let bytes = crate::io::framing::encode_message(record);
        match files::write_new_file(&path, &bytes, 0o700) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => files::write_atomically(&path, &bytes, 0o600),
            result => result,
        }
        .with_path(&path)
    }

    pub fn sync_writes(&mut self) -> Result<()> {
        match std::mem::take(&mut self.unsynced_indices)[..] {
            [] => {}
            // The file, its subdirectory, the replica directory and the data directory.
            [index] => self
                .get_path(index)
                .ancestors()
                .take(4)
                .try_for_each(files::sync_path)?,
            _ => files::sync_file_system(&self.directory).with_path(&self.directory)?,
        }
        Ok(())
    }

    pub fn remove_blob(&self, index: u32) {
        _ = std::fs::remove_file(self.get_path(index));
    }

    /// In ascending order.
    pub fn list_indices(&self) -> Vec<u32> {
        list_numbered_entries(&self.directory)
            .into_iter()
            .flat_map(|group| self.list_group(group))
            .collect()
    }

    pub fn find_last_index(&self) -> Option<u32> {
        list_numbered_entries(&self.directory)
            .into_iter()
            .rev()
            .find_map(|group| self.list_group(group).pop())
    }

    fn list_group(&self, group: u32) -> Vec<u32> {
        let Some(first_index) = group.checked_mul(FILES_PER_DIRECTORY) else {
            return Vec::new();
        };
        let offsets = list_numbered_entries(files::get_parent_directory(&self.get_path(first_index)));
        offsets
            .into_iter()
            .filter(|&offset| offset < FILES_PER_DIRECTORY)
            .map(|offset| first_index + offset)
            .collect()
    }
}

fn list_numbered_entries(directory: &Path) -> Vec<u32> {
    let entries = directory.read_dir().into_iter().flatten().flatten();
    let mut numbers: Vec<u32> = entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    numbers.sort_unstable();
    numbers
}
