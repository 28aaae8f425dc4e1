//! Reading records and summaries.

use rayon::prelude::*;

use super::Store;
use crate::store::blobs::AuthenticatedRecord;
use crate::store::error::{Result, StoreError};
use crate::store::keys::Slot;
use crate::store::{EncodedRecord, EncryptedPage, Record, RecordMetadata, RecordPage, RecordSummary};
use crate::visit::receipt::RecordId;

/// Summaries in memory at once: about 2 MB.
pub(super) const SUMMARY_BATCH_SIZE: usize = 2048;

impl Store {
    pub(super) fn get_live_slot(&self, id: RecordId) -> Result<Slot> {
        let directory = self.directory.clone();
        match self.keyring.find_by_id(id) {
            Some(slot) if slot.is_live() && !slot.is_expired_at(self.get_trusted_time().to_timestamp()) => Ok(slot),
            None if self.keyring.get_damaged_count() > 0 => Err(StoreError::RecordKeyDamaged { directory }),
            _ => Err(StoreError::UnknownRecord { directory }),
        }
    }

    pub(super) fn iter_unexpired_slots(&self) -> impl Iterator<Item = &Slot> {
        let now = self.get_trusted_time().to_timestamp();
        self.keyring.iter_live().filter(move |slot| !slot.is_expired_at(now))
    }

    pub(super) fn create_damage_error(&self, number: u32) -> StoreError {
        StoreError::RecordDamaged {
            directory: self.directory.clone(),
            number,
        }
    }

    pub(super) fn read_encoded_record(&mut self, id: RecordId) -> Result<EncodedRecord> {
        let slot = self.get_live_slot(id)?;
        let record = self.open_blobs()?.read_record_uncached(&slot);
        record
            .map(|record| record.decrypted)
            .ok_or_else(|| self.create_damage_error(slot.number))
    }

    pub fn load_record(&mut self, id: RecordId) -> Result<Record> {
        let encoded = self.read_encoded_record(id)?;
        encoded
            .decode()
            .ok_or_else(|| self.create_damage_error(encoded.summary.number))
    }

    /// Reads the records of `slots` in parallel, with `None` for each that is damaged.
    fn read_records(&mut self, slots: Vec<Slot>) -> Result<Vec<(Slot, Option<AuthenticatedRecord>)>> {
        if slots.is_empty() {
            return Ok(Vec::new());
        }
        let blobs = &*self.open_blobs()?;
        Ok(slots
            .into_par_iter()
            .map(|slot| (slot, blobs.read_record_uncached(&slot)))
            .collect())
    }

    pub(super) fn read_page(&mut self, page_index: usize) -> Result<Option<RecordPage>> {
        let Some(mut slots) = self.keyring.get_page(page_index) else {
            return Ok(None);
        };
        let now = self.get_trusted_time().to_timestamp();
        slots.retain(|slot| !slot.is_expired_at(now));
        let mut page = RecordPage::default();
        for (slot, record) in self.read_records(slots)? {
            match record {
                Some(record) => page.records.push(record.decrypted),
                None => page.damaged_numbers.push(slot.number),
            }
        }
        Ok(Some(page))
    }

    pub(super) fn read_encrypted_page(&mut self, page_index: usize) -> Result<Option<EncryptedPage>> {
        let Some(slots) = self.keyring.get_page(page_index) else {
            return Ok(None);
        };
        let slot_count = slots.len();
        let records = self.read_records(slots)?.into_iter();
        let records: Vec<_> = records
            .filter_map(|(slot, record)| Some((slot.id, record?.encrypted)))
            .collect();
        Ok(Some(EncryptedPage {
            damaged_count: slot_count - records.len(),
            records,
        }))
    }

    /// Omits the records that are damaged, destroyed or expired.
    pub(super) fn read_summaries(&mut self, ids: &[RecordId]) -> Result<Vec<RecordSummary>> {
        let now = self.get_trusted_time().to_timestamp();
        let slots = ids.iter().filter_map(|&id| self.keyring.find_by_id(id));
        let mut slots: Vec<Slot> = slots
            .filter(|slot| slot.is_live() && !slot.is_expired_at(now))
            .collect();
        if slots.is_empty() {
            return Ok(Vec::new());
        }
        // Neighbours share a page of the database.
        slots.sort_unstable_by_key(|slot| slot.blob_index);
        Ok(self.open_blobs()?.read_summaries(&slots))
    }

    /// Reads the metadata of each live record from the disk, omitting damaged ones.
    fn read_all_metadata(&mut self, mut visit: impl FnMut(RecordMetadata)) -> Result<()> {
        if self.keyring.get_live_count() == 0 {
            return Ok(());
        }
        self.open_blobs()?;
        let blobs = self.blobs.as_ref().expect("`open_blobs` has succeeded");
        let mut slots = self.keyring.iter_live().copied();
        while let batch @ [_, ..] = &slots.by_ref().take(SUMMARY_BATCH_SIZE).collect::<Vec<_>>()[..] {
            (blobs.read_summaries(batch).iter()).for_each(|summary| visit(summary.to_metadata()));
        }
        Ok(())
    }

    /// Loads the metadata of every record into memory. From then on the store keeps it current, and reports each change.
    pub fn cache_metadata(&mut self) -> Result<()> {
        if self.metadata_cache.is_none() {
            let mut entries = Vec::with_capacity(self.keyring.get_live_count());
            self.read_all_metadata(|metadata| entries.push((metadata.number, metadata)))?;
            // Unlike insertion, `collect` fills the nodes of a `BTreeMap`.
            self.metadata_cache = Some(entries.into_iter().collect());
        }
        Ok(())
    }

    pub fn has_cached_metadata(&self) -> bool {
        self.metadata_cache.is_some()
    }

    /// Calls `visit` for each readable record that has not expired.
    pub fn for_each_metadata(&mut self, mut visit: impl FnMut(&RecordMetadata)) -> Result<()> {
        let now = self.get_trusted_time().to_timestamp();
        let mut visit_unexpired = |metadata: &RecordMetadata| {
            if !metadata.is_expired_at(now) {
                visit(metadata);
            }
        };
        match &self.metadata_cache {
            Some(cache) => cache.values().for_each(visit_unexpired),
            None => self.read_all_metadata(|metadata| visit_unexpired(&metadata))?,
        }
        Ok(())
    }
}
