//! The donated records: keys, storage, retention, backups and exchange. `docs/records.md` specifies the formats.
//!
//! [`Store`] owns a data directory. Commands use it through [`StoreApi`], so that they also work over a running
//! booth's socket. Only `keys::destruction` can authorise the destruction of a record's key.

mod api;
mod audit;
pub mod backup;
mod backup_catalog;
mod backup_registry;
mod blobs;
mod error;
pub mod exchange;
mod fat;
mod keys;
mod layout;
mod local;
mod membership;
mod mount_point;
mod query;
mod record;
mod record_v1;
mod review;
mod settings;
mod trusted_clock;

use serde::{Deserialize, Serialize};

pub use api::{
    EncryptedPage, ExpiryPreview, MergeId, MergeReport, MergeSource, RecordPage, SourceFormat, StoreApi, StoreInfo,
    VerificationReport, verify_store,
};
pub use audit::AuditAction;
pub use backup_catalog::{DatedBackup, list_all_backups, list_dated_backups};
pub use backup_registry::{BackupRegistry, RegistryRole, RegistryUpdate};
pub use blobs::EncryptedRecord;
pub use error::{StoreError, retry_while_busy};
pub use keys::Slot;
pub use layout::contains_store;
pub use local::{Store, StoreChange, TrainingPlan, peek_record_count, read_recovery_key, resolve_key_file};
pub use membership::{CompletedRound, ExchangeMembership};
pub use query::{RecordQuery, ResearchFilter, SelectionCounts};
pub use record::{EncodedRecord, LegalBasis, Record, RecordBody, RecordMetadata, RecordSummary, RecordedPass};
pub use review::{Review, ReviewStatus};
pub use settings::RecordSettings;
pub use trusted_clock::EARLIEST_PLAUSIBLE_TIME;

/// Limit on slots, tombstones included. A backup transfers all slots in one RPC frame.
const MAX_RECORD_COUNT: usize = 2_000_000;
/// Records per [`StoreApi`] call: short enough that a running booth can save a donation between two calls.
const PAGE_SIZE: usize = 128;
/// How far the reader of an export or an import may be ahead of its writer.
const PREFETCHED_PAGE_COUNT: usize = 4;

/// Whether a store holds real or simulated walks. The two never mix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StoreKind {
    Real,
    Simulated,
}

impl std::fmt::Display for StoreKind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Real => "real",
            Self::Simulated => "simulated",
        })
    }
}
