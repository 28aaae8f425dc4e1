//! A keyring's slots in memory, merged from the key file and its replica.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::block::{BLOCK_SIZE, Block, CLEARED_BLOCK, correct_block, decode_block};
use super::slot::{FORMAT_VERSION, MAGIC};
use super::{CipherKey, Header, Slot};
use crate::store::error::{Result, StoreError};
use crate::store::{MAX_RECORD_COUNT, PAGE_SIZE};
use crate::visit::receipt::RecordId;

/// Each correction costs 1,024 hashes. More damaged blocks than this are not single bit flips.
const MAX_CORRECTION_ATTEMPTS: usize = 256;

#[derive(Clone, Copy)]
pub(super) enum Entry {
    Slot(Slot),
    Cleared,
    Damaged,
}

impl Entry {
    fn get_id(&self) -> Option<RecordId> {
        match self {
            Self::Slot(slot) => Some(slot.id),
            Self::Cleared | Self::Damaged => None,
        }
    }
}

/// One key file, decoded.
struct DecodedFile {
    header: Option<Header>,
    entries: Vec<Entry>,
    is_intact: bool,
}

impl DecodedFile {
    fn from_bytes(bytes: &[u8]) -> Self {
        let (blocks, remainder) = bytes.as_chunks::<BLOCK_SIZE>();
        let (header_block, slot_blocks) = blocks.split_first().unwrap_or((&CLEARED_BLOCK, &[]));
        let intact_header = decode_block::<Header>(header_block);
        let header = intact_header
            .or_else(|| correct_block(header_block))
            .filter(|header| header.magic == MAGIC);

        let mut correction_count = 0;
        let mut decode_entry = |block: &Block| {
            if *block == CLEARED_BLOCK {
                return Entry::Cleared;
            }
            let slot = decode_block(block).or_else(|| {
                correction_count += 1;
                (correction_count <= MAX_CORRECTION_ATTEMPTS).then(|| correct_block(block))?
            });
            slot.map_or(Entry::Damaged, Entry::Slot)
        };
        let slot_count = header
            .map_or(slot_blocks.len(), |header| header.slot_count as usize)
            .min(MAX_RECORD_COUNT);
        let mut entries: Vec<Entry> = slot_blocks.iter().take(slot_count).map(&mut decode_entry).collect();
        if header.is_some() {
            entries.resize(slot_count, Entry::Damaged);
        } else {
            // Without a slot count, the file ends at its last valid slot.
            while entries.pop_if(|entry| !matches!(entry, Entry::Slot(_))).is_some() {}
        }
        let has_expected_length = slot_blocks.len() == slot_count && remainder.is_empty();
        Self {
            header,
            entries,
            is_intact: intact_header.is_some() && correction_count == 0 && has_expected_length,
        }
    }

    /// Whether blocks were shifted or misdirected: slots are at other indices than in `other`, which has more of them.
    fn has_displaced_slots(&self, other: &Self) -> bool {
        let count_ids = |file: &Self| {
            file.entries
                .iter()
                .filter_map(Entry::get_id)
                .collect::<HashSet<_>>()
                .len()
        };
        let mut id_pairs =
            (self.entries.iter().zip(&other.entries)).filter_map(|(own, other)| own.get_id().zip(other.get_id()));
        id_pairs.any(|(own_id, other_id)| own_id != other_id) && count_ids(self) < count_ids(other)
    }
}

pub struct KeyTable {
    pub header: Header,
    pub(super) entries: Vec<Entry>,
    index_by_id: HashMap<RecordId, usize>,
    index_by_number: HashMap<u32, usize>,
    live_count: usize,
    damaged_count: usize,
    /// Whether both files are known to hold exactly this table.
    pub(super) is_synchronised: bool,
}

impl KeyTable {
    pub(super) fn new(header: Header) -> Self {
        Self {
            header,
            entries: Vec::new(),
            index_by_id: HashMap::new(),
            index_by_number: HashMap::new(),
            live_count: 0,
            damaged_count: 0,
            is_synchronised: false,
        }
    }

    /// A table of `slots` that is backed by no file.
    pub fn from_slots(header: Header, slots: Vec<Slot>) -> Self {
        let mut table = Self::new(header);
        slots.into_iter().for_each(|slot| table.push_entry(Entry::Slot(slot)));
        table
    }

    /// Merges the contents of the key file and its replica. A slot that is valid in either is kept, and a tombstone overrides a key.
    pub(super) fn from_bytes(primary_path: &Path, primary_bytes: &[u8], replica_bytes: &[u8]) -> Result<Self> {
        let path = || primary_path.to_owned();
        if primary_bytes.is_empty() && replica_bytes.is_empty() {
            return Err(StoreError::KeysMissing { path: path() });
        }
        let are_identical = primary_bytes == replica_bytes;
        let primary = DecodedFile::from_bytes(primary_bytes);
        let replica = DecodedFile::from_bytes(if are_identical { &[] } else { replica_bytes });
        // In format 1 the replica's path held a list of tombstones, each with its index in `blob_index`.
        let is_tombstone_list = replica.header.is_some_and(|header| header.is_format_1());

        let header = match (primary.header, replica.header.filter(|_| !is_tombstone_list)) {
            (Some(first), Some(second)) => {
                if first
                    .master_key_check
                    .zip(second.master_key_check)
                    .is_some_and(|(first, second)| first != second)
                {
                    return Err(StoreError::KeysMismatch { path: path() });
                }
                first.merge_with(second)
            }
            (Some(header), None) | (None, Some(header)) => header,
            (None, None) if primary.entries.is_empty() && (is_tombstone_list || replica.entries.is_empty()) => {
                let is_missing = primary_bytes.is_empty();
                return Err(if is_missing {
                    StoreError::KeysMissing { path: path() }
                } else {
                    StoreError::KeysDamaged { path: path() }
                });
            }
            (None, None) => Header::EMPTY,
        };
        if header.version > FORMAT_VERSION {
            return Err(StoreError::UnsupportedVersion {
                path: path(),
                version: header.version,
            });
        }

        let mut table = Self::new(header);
        table.index_by_id.reserve(primary.entries.len());
        table.index_by_number.reserve(primary.entries.len());
        let has_expected_replica = if header.is_format_1() {
            replica_bytes.is_empty()
        } else {
            are_identical
        };
        table.is_synchronised = primary.is_intact && has_expected_replica;
        // The first file determines the index of each slot.
        let (first_file, second_file) = if !is_tombstone_list && primary.has_displaced_slots(&replica) {
            (replica, primary)
        } else {
            (primary, replica)
        };
        first_file
            .entries
            .into_iter()
            .enumerate()
            .for_each(|(index, entry)| table.merge_entry(index, entry));
        for (index, entry) in second_file.entries.into_iter().enumerate() {
            match entry {
                _ if !is_tombstone_list => table.merge_entry(index, entry),
                Entry::Slot(slot) if !slot.is_live() => {
                    let index = (slot.blob_index as usize).min(table.entries.len());
                    table.merge_entry(index, Entry::Slot(Slot { blob_index: 0, ..slot }));
                }
                _ => {}
            }
        }
        Ok(table)
    }

    /// `index` is at most the number of entries.
    fn merge_entry(&mut self, index: usize, entry: Entry) {
        let known_index = entry.get_id().and_then(|id| self.find_index(id));
        match (entry, known_index, self.entries.get(index)) {
            (Entry::Slot(slot), Some(known_index), current) => {
                if current.is_none() {
                    self.push_entry(Entry::Cleared);
                }
                if self
                    .get_slot(known_index)
                    .is_some_and(|known| slot.overrides_slot(known))
                {
                    self.replace_entry(known_index, entry);
                }
            }
            (_, _, None) | (Entry::Slot(_), None, Some(Entry::Slot(_))) => self.push_entry(entry),
            (Entry::Slot(_), None, Some(_)) | (Entry::Cleared, _, Some(Entry::Damaged)) => {
                self.replace_entry(index, entry);
            }
            _ => {}
        }
    }

    pub(super) fn push_entry(&mut self, entry: Entry) {
        self.entries.push(Entry::Cleared);
        self.replace_entry(self.entries.len() - 1, entry);
    }

    /// A slot may only be replaced by one with the same id and number.
    pub(super) fn replace_entry(&mut self, index: usize, entry: Entry) {
        match std::mem::replace(&mut self.entries[index], entry) {
            Entry::Slot(slot) => self.live_count -= usize::from(slot.is_live()),
            Entry::Damaged => self.damaged_count -= 1,
            Entry::Cleared => {}
        }
        match entry {
            Entry::Slot(slot) => {
                self.live_count += usize::from(slot.is_live());
                self.index_by_id.insert(slot.id, index);
                self.index_by_number.insert(slot.number, index);
            }
            Entry::Damaged => self.damaged_count += 1,
            Entry::Cleared => {}
        }
    }

    pub(super) fn get_slot(&self, index: usize) -> Option<&Slot> {
        match self.entries.get(index)? {
            Entry::Slot(slot) => Some(slot),
            Entry::Cleared | Entry::Damaged => None,
        }
    }

    pub(super) fn find_index(&self, id: RecordId) -> Option<usize> {
        self.index_by_id.get(&id).copied()
    }

    pub fn find_by_id(&self, id: RecordId) -> Option<Slot> {
        self.get_slot(self.find_index(id)?).copied()
    }

    pub fn find_by_number(&self, number: u32) -> Option<Slot> {
        self.get_slot(*self.index_by_number.get(&number)?).copied()
    }

    /// Includes tombstones.
    pub fn iter_slots(&self) -> impl Iterator<Item = &Slot> {
        (0..self.entries.len()).filter_map(|index| self.get_slot(index))
    }

    pub fn iter_live(&self) -> impl Iterator<Item = &Slot> {
        self.iter_slots().filter(|slot| slot.is_live())
    }

    /// The live slots among [`PAGE_SIZE`] entries, or `None` past the last page.
    pub fn get_page(&self, page_index: usize) -> Option<Vec<Slot>> {
        let start = page_index
            .checked_mul(PAGE_SIZE)
            .filter(|&start| start < self.entries.len())?;
        let slots = (start..start + PAGE_SIZE).filter_map(|index| self.get_slot(index));
        Some(slots.filter(|slot| slot.is_live()).copied().collect())
    }

    pub fn get_live_count(&self) -> usize {
        self.live_count
    }

    /// Slots that are unreadable in both files.
    pub fn get_damaged_count(&self) -> usize {
        self.damaged_count
    }

    /// Includes tombstones and damaged slots.
    pub fn get_entry_count(&self) -> usize {
        self.entries.len()
    }

    /// Whether any slot was ever lost to damage.
    pub fn has_lost_slots(&self) -> bool {
        self.index_by_id.len() < self.entries.len()
    }

    /// Where the header was lost, `key` must unwrap a record's key instead of matching the check.
    pub fn accepts_master_key(&self, key: &CipherKey) -> bool {
        let can_unwrap = |slot: &Slot| {
            slot.key
                .is_some_and(|wrapped| key.unwrap_key(&wrapped, slot.id).is_some())
        };
        match self.header.master_key_check {
            Some(check) => check == key.compute_check_value(),
            None => self.iter_live().next().is_none_or(can_unwrap),
        }
    }
}
