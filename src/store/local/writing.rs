//! Writing records: first the encrypted blob, then the key that makes it readable.

use jiff::Timestamp;
use rayon::prelude::*;

use super::{Store, StoreChange};
use crate::store::error::Result;
use crate::store::keys::{CipherKey, Slot};
use crate::store::{EncodedRecord, EncryptedRecord, RecordMetadata, Review};
use crate::visit::receipt::RecordId;

/// Record numbers have eight digits.
const NUMBER_LIMIT: u32 = 100_000_000;

/// A record whose blob is written and whose key is only in memory.
pub(super) struct StagedRecord {
    pub slot: Slot,
    pub metadata: RecordMetadata,
}

impl Store {
    /// Never reuses the index of a blob on disk, whose key may only be in a key file that is missing for now.
    pub(super) fn get_next_blob_index(&mut self) -> Result<u32> {
        if let Some(index) = self.next_blob_index {
            return Ok(index);
        }
        let last_on_disk = self.open_blobs()?.find_last_index();
        let last_in_keyring = self.keyring.iter_slots().map(|slot| slot.blob_index).max();
        Ok(*self
            .next_blob_index
            .insert(last_on_disk.max(last_in_keyring).map_or(0, |index| index + 1)))
    }

    /// The number derives from the id, so it reveals no visit time, and is nearly always the same in another booth.
    fn reserve_number(&mut self, id: RecordId) -> u32 {
        let first = (u128::from_be_bytes(id.0) % u128::from(NUMBER_LIMIT)) as u32;
        let is_free =
            |number: &u32| self.keyring.find_by_number(*number).is_none() && !self.reserved_numbers.contains(number);
        let number = match self.keyring.find_by_id(id) {
            Some(tombstone) => tombstone.number,
            None => (first..)
                .map(|number| number % NUMBER_LIMIT)
                .find(is_free)
                .unwrap_or(first),
        };
        self.reserved_numbers.insert(number);
        number
    }

    /// Encrypts and writes `records` in parallel. Their ids must differ.
    pub(super) fn write_staged_records(&mut self, mut records: Vec<EncodedRecord>) -> Result<Vec<StagedRecord>> {
        self.check_capacity(records.len())?;
        let first_index = self.get_next_blob_index()?;
        let master_key = self.open_blobs()?.get_master_key().clone();
        self.next_blob_index = Some(first_index + records.len() as u32);
        for record in &mut records {
            record.summary.number = self.reserve_number(record.summary.id);
        }
        let encrypt_record = |(offset, record): (usize, &EncodedRecord)| {
            let summary = &record.summary;
            let record_key = CipherKey::generate();
            let slot = Slot {
                id: summary.id,
                number: summary.number,
                fingerprint: summary.fingerprint,
                blob_index: first_index + offset as u32,
                expiry_time_s: summary.expiry_time.map(Timestamp::as_second),
                key: Some(master_key.wrap_key(&record_key, summary.id)),
                destruction_cause: None,
            };
            let metadata = summary.to_metadata();
            (
                StagedRecord { slot, metadata },
                (slot.blob_index, EncryptedRecord::new(record, &record_key)),
            )
        };
        let (staged_records, blobs): (Vec<_>, Vec<_>) = records.par_iter().enumerate().map(encrypt_record).unzip();
        let result = self.open_blobs()?.write_records(&blobs);
        if result.is_err() {
            (records.iter()).for_each(|record| _ = self.reserved_numbers.remove(&record.summary.number));
        }
        result.map(|()| staged_records)
    }

    /// Stores the keys of `records` atomically.
    pub(super) fn commit_records(&mut self, records: Vec<StagedRecord>) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        let slots: Vec<Slot> = records.iter().map(|record| record.slot).collect();
        slots
            .iter()
            .for_each(|slot| _ = self.reserved_numbers.remove(&slot.number));
        self.open_blobs()?.sync_writes()?;
        self.save_trusted_time()?;
        self.keyring.insert_slots(&slots)?;
        records
            .into_iter()
            .for_each(|record| self.update_cache(record.metadata));
        Ok(())
    }

    /// Stores tombstones for records that have no slot.
    pub(super) fn insert_tombstones(&mut self, mut tombstones: Vec<Slot>) -> Result<()> {
        self.check_capacity(tombstones.len())?;
        tombstones
            .iter_mut()
            .for_each(|tombstone| tombstone.number = self.reserve_number(tombstone.id));
        tombstones
            .iter()
            .for_each(|tombstone| _ = self.reserved_numbers.remove(&tombstone.number));
        self.keyring.insert_slots(&tombstones)
    }

    /// Encrypts `record` with the key in `slot`, and replaces both copies. The caller syncs them.
    pub(super) fn overwrite_record(&mut self, slot: Slot, mut record: EncodedRecord) -> Result<()> {
        record.summary.number = slot.number;
        let damage_error = self.create_damage_error(slot.number);
        let blobs = self.open_blobs_for_writing()?;
        let record_key = slot
            .key
            .and_then(|key| blobs.get_master_key().unwrap_key(&key, slot.id));
        let encrypted = EncryptedRecord::new(&record, &record_key.ok_or(damage_error)?);
        blobs.write_records(&[(slot.blob_index, encrypted)])?;
        self.update_cache(record.summary.to_metadata());
        Ok(())
    }

    pub fn update_review(&mut self, id: RecordId, update: impl FnOnce(&mut Review)) -> Result<()> {
        let mut record = self.read_encoded_record(id)?;
        update(&mut record.summary.review);
        self.overwrite_record(self.get_live_slot(id)?, record)?;
        self.open_blobs()?.sync_writes()
    }

    fn update_cache(&mut self, current: RecordMetadata) {
        if let Some(cache) = &mut self.metadata_cache {
            let previous = cache.insert(current.number, current.clone());
            self.changes.push(StoreChange::Written { previous, current });
        }
    }

    /// Frees the blobs of `slots`, whose keys are destroyed or were never committed, if the blob store is open.
    pub(super) fn release_blobs(&mut self, slots: &[Slot]) {
        slots
            .iter()
            .for_each(|slot| _ = self.reserved_numbers.remove(&slot.number));
        if let Some(blobs) = self.blobs.as_ref().filter(|_| self.check_writable().is_ok()) {
            slots.iter().for_each(|slot| blobs.remove_record(slot.blob_index));
        }
    }
}
