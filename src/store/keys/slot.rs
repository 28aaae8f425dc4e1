//! The contents of a key file's blocks. Format 2 appends fields that decode as `None` from format 1's zero padding.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::cipher::WrappedKey;
use crate::store::StoreKind;
use crate::visit::receipt::RecordId;

pub const MAGIC: [u8; 8] = *b"gaitkeys";
pub const FORMAT_VERSION: u8 = 2;

/// A hash of a record's GEI.
pub type Fingerprint = [u8; 12];

/// Identifies the store that made a backup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoreId([u8; 16]);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub(super) magic: [u8; 8],
    pub(super) version: u8,
    /// Blocks after this many slots are uncommitted.
    pub(super) slot_count: u32,
    /// `None` until the first use.
    pub kind: Option<StoreKind>,
    /// `None` until the master key is created.
    pub master_key_check: Option<[u8; 16]>,
    pub(super) store_id: Option<StoreId>,
    /// A recent trusted time, in Unix seconds.
    pub(super) trusted_time_s: Option<i64>,
}

impl Header {
    pub(super) const EMPTY: Self = Self {
        magic: MAGIC,
        version: FORMAT_VERSION,
        slot_count: 0,
        kind: None,
        master_key_check: None,
        store_id: None,
        trusted_time_s: None,
    };

    /// A format 1 store is identified by its master key, and keeps that id, so it still recognises its backups.
    pub fn get_store_id(&self) -> Option<StoreId> {
        self.store_id.or(self.master_key_check.map(StoreId))
    }

    /// Includes tombstones.
    pub fn get_slot_count(&self) -> usize {
        self.slot_count as usize
    }

    pub fn get_trusted_time(&self) -> Option<Timestamp> {
        Timestamp::from_second(self.trusted_time_s?).ok()
    }

    #[must_use]
    pub fn with_trusted_time(self, time: Timestamp) -> Self {
        Self {
            trusted_time_s: Some(time.as_second()),
            ..self
        }
    }

    pub fn is_format_1(&self) -> bool {
        self.version == 1
    }

    #[must_use]
    pub(super) fn to_current_format(self) -> Self {
        let store_id = self.get_store_id().unwrap_or_else(|| StoreId(rand::random()));
        Self {
            version: FORMAT_VERSION,
            store_id: Some(store_id),
            ..self
        }
    }

    /// Combines two copies of a header, either of which may be the older.
    #[must_use]
    pub(super) fn merge_with(self, other: Self) -> Self {
        Self {
            magic: MAGIC,
            version: self.version.max(other.version),
            slot_count: self.slot_count.max(other.slot_count),
            kind: self.kind.or(other.kind),
            master_key_check: self.master_key_check.or(other.master_key_check),
            store_id: self.store_id.or(other.store_id),
            trusted_time_s: self.trusted_time_s.max(other.trusted_time_s),
        }
    }
}

/// Stored in slots, so the order is fixed. A later variant overrides an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum DestructionCause {
    Pruned,
    Expired,
    Withdrawn,
}

/// A record's key and metadata. Without a key it is a tombstone.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    pub id: RecordId,
    pub number: u32,
    pub fingerprint: Fingerprint,
    pub(in crate::store) blob_index: u32,
    /// In Unix seconds.
    pub(in crate::store) expiry_time_s: Option<i64>,
    pub(in crate::store) key: Option<WrappedKey>,
    /// `None` while the slot has a key, and in a format 1 tombstone.
    pub(in crate::store) destruction_cause: Option<DestructionCause>,
}

impl Slot {
    /// A tombstone for a record that this store need not hold. Its number is assigned when it is stored.
    pub(in crate::store) fn new_tombstone(id: RecordId, fingerprint: Fingerprint, cause: DestructionCause) -> Self {
        Self {
            id,
            number: 0,
            fingerprint,
            blob_index: 0,
            expiry_time_s: None,
            key: None,
            destruction_cause: Some(cause),
        }
    }

    pub fn is_live(&self) -> bool {
        self.key.is_some()
    }

    /// Format 1 recorded no cause. What it erased stays erased, so its tombstones count as withdrawals.
    pub(in crate::store) fn get_destruction_cause(&self) -> Option<DestructionCause> {
        (!self.is_live()).then(|| self.destruction_cause.unwrap_or(DestructionCause::Withdrawn))
    }

    /// Whether this slot replaces `other`, where both are of one record in one keyring's files.
    pub(super) fn overrides_slot(&self, other: &Self) -> bool {
        self.get_destruction_cause() > other.get_destruction_cause()
    }

    pub fn is_withdrawn(&self) -> bool {
        self.get_destruction_cause() == Some(DestructionCause::Withdrawn)
    }

    pub fn is_expired_at(&self, time: Timestamp) -> bool {
        self.expiry_time_s
            .is_some_and(|expiry_time_s| expiry_time_s <= time.as_second())
    }
}
