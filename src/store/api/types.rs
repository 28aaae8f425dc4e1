//! The arguments and results of `StoreApi`'s methods.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::store::keys::Header;
use crate::store::{EncodedRecord, EncryptedRecord, StoreKind};
use crate::visit::receipt::RecordId;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct StoreInfo {
    pub(in crate::store) header: Header,
    /// Excludes records that have expired by `trusted_time`.
    pub record_count: usize,
    pub damaged_key_count: usize,
    pub trusted_time: Timestamp,
}

impl StoreInfo {
    /// An unused store counts as one for real walks.
    pub fn get_kind(&self) -> StoreKind {
        self.header.kind.unwrap_or(StoreKind::Real)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct RecordPage {
    pub records: Vec<EncodedRecord>,
    pub damaged_numbers: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
pub struct EncryptedPage {
    pub records: Vec<(RecordId, EncryptedRecord)>,
    pub damaged_count: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MergeId(pub(in crate::store) u64);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum SourceFormat {
    Export,
    /// Its records have no receipt, so duplicates and withdrawals are recognised by fingerprint too.
    LicensedSet,
    Backup,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct MergeSource {
    /// For error messages.
    pub name: String,
    pub format: SourceFormat,
    pub kind: StoreKind,
    /// A lower bound, by which an oversized source is refused before it is read.
    pub record_count: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MergeReport {
    #[serde(rename = "added")]
    pub added_count: usize,
    #[serde(rename = "duplicates")]
    pub duplicate_count: usize,
    /// Records of the source that were omitted because they are withdrawn or expired.
    #[serde(rename = "withdrawn")]
    pub omitted_count: usize,
    /// Those of `omitted_count` that have expired by this store's clock.
    #[serde(rename = "expired")]
    pub expired_count: usize,
    /// Records of this store that the source lists as withdrawn.
    #[serde(rename = "erased")]
    pub erased_count: usize,
    /// Damaged records of this store that the source replaced.
    #[serde(rename = "mended")]
    pub repaired_count: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ExpiryPreview {
    pub wall_time: Timestamp,
    /// The number of records that have expired if `wall_time` is right.
    pub expiring_count: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub struct VerificationReport {
    #[serde(rename = "whole")]
    pub intact_count: usize,
    /// The numbers of the records that are unreadable in both copies.
    #[serde(rename = "damaged")]
    pub damaged_numbers: Vec<u32>,
    #[serde(rename = "damaged_keys")]
    pub damaged_key_count: usize,
    /// Files that were rewritten from their other copy.
    #[serde(rename = "repaired")]
    pub repaired_count: usize,
}
