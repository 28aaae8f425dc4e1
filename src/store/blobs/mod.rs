//! The encrypted records, in sled and in one replica file each. Neither holds a key, so deleted bytes that remain on
//! disk are unreadable.
//!
//! One flipped bit can cost sled a page of records or the whole database, and sled cannot open a full or read-only
//! disk. So summaries fall back to the replicas, from which sled is refilled. Bodies are read from the replicas first.

mod database;
mod replicas;

use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::error::Result;
use super::keys::{CipherKey, Slot};
use super::layout::{DATABASE_DIRECTORY, REPLICA_DIRECTORY};
use super::record::{EncodedRecord, RecordSummary, deserialize_versioned, serialize_versioned};
use database::BlobDatabase;
use replicas::BlobReplicas;

/// A summary decrypts in microseconds, so smaller batches are not worth a thread.
const MIN_PARALLEL_SUMMARY_COUNT: usize = 512;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct EncryptedRecord {
    #[serde(with = "serde_bytes")]
    summary: Vec<u8>,
    #[serde(with = "serde_bytes")]
    body: Vec<u8>,
}

impl EncryptedRecord {
    pub(super) fn new(record: &EncodedRecord, record_key: &CipherKey) -> Self {
        let id = record.summary.id;
        Self {
            summary: record_key.encrypt(&serialize_versioned(&record.summary), id),
            body: record_key.encrypt(&record.body, id),
        }
    }

    pub(super) fn decrypt(&self, slot: &Slot, master_key: &CipherKey) -> Option<EncodedRecord> {
        let record_key = master_key.unwrap_key(&slot.key?, slot.id)?;
        Some(EncodedRecord {
            summary: deserialize_versioned(&record_key.decrypt(&self.summary, slot.id)?)?,
            body: record_key.decrypt(&self.body, slot.id)?,
        })
    }
}

/// A copy of a record that passed authentication.
pub struct AuthenticatedRecord {
    pub encrypted: EncryptedRecord,
    pub decrypted: EncodedRecord,
}

/// Whether the data directory can be written to now.
#[derive(Clone, Copy, PartialEq)]
pub enum DiskAccess {
    ReadWrite,
    ReadOnly,
}

pub enum BlobCondition {
    Intact,
    /// One copy is missing, corrupt or outdated. This is the other.
    Degraded(EncryptedRecord),
    Lost,
}

pub struct BlobStore {
    database: BlobDatabase,
    replicas: BlobReplicas,
    master_key: CipherKey,
}

impl BlobStore {
    pub fn open(data_directory: &Path, master_key: CipherKey, access: DiskAccess) -> Self {
        Self {
            database: BlobDatabase::open(data_directory.join(DATABASE_DIRECTORY), access),
            replicas: BlobReplicas::new(data_directory.join(REPLICA_DIRECTORY)),
            master_key,
        }
    }

    pub fn get_master_key(&self) -> &CipherKey {
        &self.master_key
    }

    /// Opens the database for writing, and recreates it if it is corrupt.
    pub fn prepare_for_writing(&mut self) -> Result<()> {
        self.database.prepare_for_writing()
    }

    fn authenticate_copy(&self, slot: &Slot, copy: Option<EncryptedRecord>) -> Option<AuthenticatedRecord> {
        let encrypted = copy?;
        Some(AuthenticatedRecord {
            decrypted: encrypted.decrypt(slot, &self.master_key)?,
            encrypted,
        })
    }

    /// Reads whichever copy is intact.
    pub fn read_record(&self, slot: &Slot) -> Option<AuthenticatedRecord> {
        let index = slot.blob_index;
        self.authenticate_copy(slot, self.database.read_blob(index))
            .or_else(|| {
                let record = self.authenticate_copy(slot, self.replicas.read_blob(index))?;
                self.database.reinsert_blob(index, &record.encrypted);
                Some(record)
            })
            .or_else(|| self.authenticate_copy(slot, self.database.read_from_snapshot(index)))
    }

    /// Like [`Self::read_record`], but prefers the replica. Whatever its cache's size, sled keeps the last several
    /// thousand values that it has read in memory.
    pub fn read_record_uncached(&self, slot: &Slot) -> Option<AuthenticatedRecord> {
        self.authenticate_copy(slot, self.replicas.read_blob(slot.blob_index))
            .or_else(|| self.read_record(slot))
    }

    /// Omits the summaries that are unreadable in both copies.
    pub fn read_summaries(&self, slots: &[Slot]) -> Vec<RecordSummary> {
        let read_from_database = |slot: &Slot| {
            let record_key = self.master_key.unwrap_key(&slot.key?, slot.id)?;
            deserialize_versioned(&record_key.decrypt(&self.database.read_summary(slot.blob_index)?, slot.id)?)
        };
        let read_summary = |slot| read_from_database(slot).or_else(|| Some(self.read_record(slot)?.decrypted.summary));
        slots
            .par_iter()
            .with_min_len(MIN_PARALLEL_SUMMARY_COUNT)
            .filter_map(read_summary)
            .collect()
    }

    /// Compares both copies, and decodes the record.
    pub fn check_record(&self, slot: &Slot) -> BlobCondition {
        let Some(record) = self
            .read_record(slot)
            .filter(|record| record.decrypted.decode().is_some())
        else {
            return BlobCondition::Lost;
        };
        let matches_record = |copy: Option<EncryptedRecord>| copy.as_ref() == Some(&record.encrypted);
        let is_database_intact = !self.database.is_open() || matches_record(self.database.read_blob(slot.blob_index));
        if is_database_intact && matches_record(self.replicas.read_blob(slot.blob_index)) {
            BlobCondition::Intact
        } else {
            BlobCondition::Degraded(record.encrypted)
        }
    }

    /// Each record comes with its blob index. They are durable only after [`Self::sync_writes`].
    pub fn write_records(&mut self, records: &[(u32, EncryptedRecord)]) -> Result<()> {
        let mut write_replicas = || self.replicas.write_blobs(records);
        let mut write_database =
            || (records.iter()).try_for_each(|(index, record)| self.database.write_blob(*index, record));
        // Only a single record can be an update, whose replica must never be the older copy.
        if records.len() == 1 {
            return write_replicas().and_then(|()| write_database());
        }
        let (database_result, replica_result) = rayon::join(write_database, write_replicas);
        replica_result.and(database_result)
    }

    /// Syncs both copies: summaries are read from the database, so an outdated one there would hide its updated replica.
    pub fn sync_writes(&mut self) -> Result<()> {
        self.database.sync_writes()?;
        self.replicas.sync_writes()
    }

    /// Frees the space of a record that has no key. A failure only leaves unreadable bytes.
    pub fn remove_record(&self, blob_index: u32) {
        // The replica goes last, as it is what `list_indices` finds for another attempt.
        if self.database.remove_blob(blob_index) {
            self.replicas.remove_blob(blob_index);
        }
    }

    pub fn list_indices(&self) -> Vec<u32> {
        self.replicas.list_indices()
    }

    pub fn find_last_index(&self) -> Option<u32> {
        self.replicas.find_last_index()
    }
}
