//! The key file and its replica: a header block, then one block per slot.
//!
//! Both files are only ever modified in place. So destroying a key needs no free space, and no temporary file holds
//! a key. Appended slots count once a header includes them. Opening writes nothing: the first modification repairs
//! the files, which is also what migrates a format 1 store.

use std::fs::File;
use std::io;
use std::ops::Deref;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::block::{BLOCK_SIZE, Block, CLEARED_BLOCK, encode_block};
use super::destruction::Authorisation;
use super::files::{KeyFileLock, KeyFiles, open_for_writing};
use super::table::Entry;
use super::{Header, KeyTable, Slot};
use crate::io::files::{self, FileError, PathContext};
use crate::store::error::{Result, StoreError};

/// A locked [`KeyTable`] whose modifications are on disk when they return.
pub struct Keyring {
    files: KeyFiles,
    lock: KeyFileLock,
    table: KeyTable,
}

impl Deref for Keyring {
    type Target = KeyTable;

    fn deref(&self) -> &KeyTable {
        &self.table
    }
}

impl Keyring {
    pub fn open(files: KeyFiles) -> Result<Self> {
        let lock = files.acquire_lock()?;
        Ok(Self {
            table: files.read_table()?,
            files,
            lock,
        })
    }

    /// Like [`Self::open`], but initialises the files if both are missing or empty.
    pub fn open_or_create(files: KeyFiles) -> Result<Self> {
        let lock = files.acquire_lock()?;
        if ![&files.primary, &files.replica]
            .into_iter()
            .all(|path| files::is_missing_or_empty(path))
        {
            return Ok(Self {
                table: files.read_table()?,
                files,
                lock,
            });
        }
        let mut keyring = Self {
            table: KeyTable::new(Header::EMPTY),
            files,
            lock,
        };
        keyring.repair_files()?;
        Ok(keyring)
    }

    pub fn is_writable(&self) -> bool {
        self.lock.is_writable
    }

    pub fn check_writable(&self) -> Result<()> {
        if self.is_writable() {
            Ok(())
        } else {
            Err(StoreError::ReadOnly {
                path: self.files.primary.clone(),
            })
        }
    }

    /// The key file, then the replica if this format has one.
    fn list_paths(&self) -> Vec<PathBuf> {
        let has_replica = self.files.migrates || !self.table.header.is_format_1();
        [self.files.primary.clone()]
            .into_iter()
            .chain(has_replica.then(|| self.files.replica.clone()))
            .collect()
    }

    /// Rewrites every block that differs from the table, and returns the number of files that it changed.
    pub fn repair_files(&mut self) -> Result<usize> {
        self.check_writable()?;
        self.table.is_synchronised = false;
        if self.files.migrates {
            self.table.header = self.table.header.to_current_format();
        }
        self.table.header.slot_count = self.table.get_entry_count() as u32;
        let mut repaired_count = 0;
        for path in self.list_paths() {
            repaired_count += usize::from(repair_file(&path, &self.table)?);
        }
        self.table.is_synchronised = true;
        Ok(repaired_count)
    }

    /// Repairs the files unless they are known to be intact and in the current format.
    pub fn synchronise_files(&mut self) -> Result<()> {
        self.check_writable()?;
        let needs_migration = self.files.migrates && self.table.header.is_format_1();
        let expected_length = get_slot_offset(self.table.get_entry_count());
        let has_expected_length = |path: &PathBuf| path.metadata().is_ok_and(|file| file.len() == expected_length);
        if !self.table.is_synchronised || needs_migration || !self.list_paths().iter().all(has_expected_length) {
            self.repair_files()?;
        }
        Ok(())
    }

    /// Writes `bytes` at each offset, in one file after the other, and syncs each.
    fn write_to_files(&mut self, writes: &[(u64, &[u8])]) -> Result<()> {
        let was_synchronised = std::mem::replace(&mut self.table.is_synchronised, false);
        for path in self.list_paths() {
            write_and_sync(&open_for_writing(&path)?, writes.iter().copied()).with_path(&path)?;
        }
        self.table.is_synchronised = was_synchronised;
        Ok(())
    }

    pub fn update_header(&mut self, update: impl FnOnce(&mut Header)) -> Result<()> {
        self.synchronise_files()?;
        let mut header = self.table.header;
        update(&mut header);
        self.write_header(Header {
            slot_count: self.table.header.slot_count,
            ..header
        })
    }

    fn write_header(&mut self, header: Header) -> Result<()> {
        self.write_to_files(&[(0, &encode_block(&header))])?;
        self.table.header = header;
        Ok(())
    }

    /// Gives a new backup the identity of the store that `header` belongs to.
    pub fn copy_header(&mut self, header: Header) -> Result<()> {
        self.update_header(|own_header| *own_header = header.to_current_format())
    }

    /// Adds slots for new ids atomically. A slot for a known id replaces that id's tombstone, and keeps its number.
    pub fn insert_slots(&mut self, slots: &[Slot]) -> Result<()> {
        if slots.is_empty() {
            return Ok(());
        }
        self.synchronise_files()?;
        let mut appended = Vec::new();
        let mut replacements = Vec::new();
        for &slot in slots {
            match self.table.find_index(slot.id) {
                Some(index) => replacements.push((index, slot)),
                None => appended.push(slot),
            }
        }
        let entry_count = self.table.get_entry_count();
        let blocks: Vec<u8> = appended.iter().flat_map(encode_block).collect();
        self.write_to_files(&[(get_slot_offset(entry_count), &blocks)])?;
        self.write_header(Header {
            slot_count: (entry_count + appended.len()) as u32,
            ..self.table.header
        })?;
        appended
            .into_iter()
            .for_each(|slot| self.table.push_entry(Entry::Slot(slot)));

        let is_replaceable = |index| {
            self.table
                .get_slot(index)
                .is_some_and(|slot| !slot.is_live() && !slot.is_withdrawn())
        };
        replacements.retain(|&(index, _)| is_replaceable(index));
        self.overwrite_slots(&replacements)
    }

    /// Overwrites the authorised slots with tombstones. Returns those that held a key, as they were.
    pub fn destroy_keys(&mut self, authorisations: impl IntoIterator<Item = Authorisation>) -> Result<Vec<Slot>> {
        let mut tombstones = Vec::new();
        let mut destroyed = Vec::new();
        for authorisation in authorisations {
            let Some(index) = self.table.find_index(authorisation.get_record_id()) else {
                continue;
            };
            let Some(slot) = self.table.get_slot(index) else {
                continue;
            };
            if let Some(tombstone) = authorisation.create_tombstone(slot) {
                destroyed.extend(slot.is_live().then_some(*slot));
                tombstones.push((index, tombstone));
            }
        }
        // After an interrupted destruction, the table has the tombstone while one file still has the key.
        if tombstones.is_empty() && (self.table.is_synchronised || !self.is_writable()) {
            return Ok(destroyed);
        }
        match self.synchronise_files() {
            Err(StoreError::File(error)) if files::is_out_of_space(&error.cause) => tracing::debug!("{error}"),
            result => result?,
        }
        self.overwrite_slots(&tombstones)?;
        Ok(destroyed)
    }

    /// Skips offsets past the end of a file, which is incomplete if the disk filled up during its repair.
    fn overwrite_slots(&mut self, slots: &[(usize, Slot)]) -> Result<()> {
        if slots.is_empty() {
            return Ok(());
        }
        let blocks: Vec<(u64, Block)> = slots
            .iter()
            .map(|(index, slot)| (get_slot_offset(*index), encode_block(slot)))
            .collect();
        let was_synchronised = std::mem::replace(&mut self.table.is_synchronised, false);
        for path in self
            .list_paths()
            .iter()
            .filter(|path| !files::is_missing_or_empty(path))
        {
            let file = open_for_writing(path)?;
            let length = file.metadata().with_path(path)?.len();
            let writes = blocks.iter().filter(|(offset, _)| *offset < length);
            write_and_sync(&file, writes.map(|(offset, block)| (*offset, &block[..]))).with_path(path)?;
        }
        self.table.is_synchronised = was_synchronised;
        slots
            .iter()
            .for_each(|&(index, slot)| self.table.replace_entry(index, Entry::Slot(slot)));
        Ok(())
    }

    /// Overwrites the blocks that are unreadable in both files. They hold no usable key.
    pub fn clear_damaged_slots(&mut self) -> Result<()> {
        for index in 0..self.table.get_entry_count() {
            if matches!(self.table.entries[index], Entry::Damaged) {
                self.table.replace_entry(index, Entry::Cleared);
                self.table.is_synchronised = false;
            }
        }
        self.synchronise_files()
    }
}

/// Writes the slots before the header that counts them. Returns whether the file changed.
fn repair_file(path: &Path, table: &KeyTable) -> Result<bool, FileError> {
    files::create_private_directory(files::get_parent_directory(path))?;
    let file = open_for_writing(path)?;
    // An unreadable sector is repaired by writing it.
    let actual = std::fs::read(path).unwrap_or_default();
    let expected_length = get_slot_offset(table.get_entry_count());

    let mut runs: Vec<(u64, Vec<u8>)> = Vec::new();
    for (index, entry) in table.entries.iter().enumerate() {
        let offset = get_slot_offset(index);
        let actual_block = actual.get(offset as usize..offset as usize + BLOCK_SIZE);
        let expected_block = match entry {
            Entry::Slot(slot) => encode_block(slot),
            Entry::Cleared => CLEARED_BLOCK,
            Entry::Damaged => continue,
        };
        match runs.last_mut() {
            _ if actual_block == Some(&expected_block) => {}
            Some((start, bytes)) if *start + bytes.len() as u64 == offset => bytes.extend(expected_block),
            _ => runs.push((offset, expected_block.into())),
        }
    }
    let header_block = encode_block(&table.header);
    if runs.is_empty() && actual.starts_with(&header_block) && actual.len() as u64 == expected_length {
        return Ok(false);
    }
    let write_blocks = || {
        write_and_sync(&file, runs.iter().map(|(offset, bytes)| (*offset, &bytes[..])))?;
        file.write_all_at(&header_block, 0)?;
        file.set_len(expected_length)?;
        file.sync_all()
    };
    write_blocks().with_path(path)?;
    path.ancestors().skip(1).take(2).try_for_each(files::sync_path)?;
    Ok(true)
}

fn write_and_sync<'a>(file: &File, mut writes: impl Iterator<Item = (u64, &'a [u8])>) -> io::Result<()> {
    writes.try_for_each(|(offset, bytes)| file.write_all_at(bytes, offset))?;
    file.sync_data()
}

fn get_slot_offset(index: usize) -> u64 {
    ((index + 1) * BLOCK_SIZE) as u64
}
