//! The operations that commands perform on a store, whether this process or a running booth has it open.
//!
//! Each call is short, so a booth can answer between visits. Backups and exports are written by the calling process,
//! with its own user's permissions.

mod types;

use indicatif::ProgressBar;
use jiff::Timestamp;

pub use types::{
    EncryptedPage, ExpiryPreview, MergeId, MergeReport, MergeSource, RecordPage, SourceFormat, StoreInfo,
    VerificationReport,
};

use super::error::{Result, StoreError};
use super::{
    AuditAction, BackupRegistry, EncodedRecord, EncryptedRecord, ExchangeMembership, PREFETCHED_PAGE_COUNT,
    RecordQuery, RecordSummary, RegistryUpdate, ResearchFilter, SelectionCounts, Slot,
};
use crate::visit::receipt::RecordId;

/// Implemented by [`Store`](super::Store) and by the RPC client.
///
/// Only `erase_record`, `expire_records`, `confirm_date` and `commit_merge` destroy keys. The methods that return
/// decrypted records skip any that has expired but is not destroyed yet.
pub trait StoreApi {
    fn get_info(&mut self) -> Result<StoreInfo>;

    fn get_record_id(&mut self, number: u32) -> Result<RecordId>;

    fn load_encoded_record(&mut self, id: RecordId) -> Result<EncodedRecord>;

    /// In order of creation time.
    fn find_records(&mut self, query: RecordQuery) -> Result<Vec<RecordSummary>>;

    fn count_selection(&mut self, filter: ResearchFilter) -> Result<SelectionCounts>;

    /// Returns `None` past the last page.
    fn load_page(&mut self, page_index: usize) -> Result<Option<RecordPage>>;

    /// Returns `None` past the last page.
    fn load_encrypted_page(&mut self, page_index: usize) -> Result<Option<EncryptedPage>>;

    /// Includes tombstones.
    fn list_slots(&mut self) -> Result<Vec<Slot>>;

    fn list_tombstones(&mut self) -> Result<Vec<Slot>>;

    /// Repairs the key files and the backup registry from their replicas. Returns the number of files rewritten.
    fn repair_metadata(&mut self) -> Result<usize>;

    /// Checks both copies of each record of a page, and repairs one from the other. Returns `None` past the last page.
    fn verify_page(&mut self, page_index: usize) -> Result<Option<VerificationReport>>;

    /// Records a withdrawal, and destroys the record's key. It needs neither free space nor the master key.
    /// In an exchange, an unknown `id` is withdrawn too, and gives [`StoreError::WithdrawalQueued`].
    fn erase_record(&mut self, id: RecordId) -> Result<()>;

    /// Destroys the keys of the records that have expired by the trusted clock, and returns their number.
    fn expire_records(&mut self) -> Result<usize>;

    /// What confirming the wall clock would do.
    fn preview_expiry(&mut self) -> Result<ExpiryPreview>;

    /// Trusts `time`, which a person has confirmed, and expires records by it. Returns their number.
    fn confirm_date(&mut self, time: Timestamp) -> Result<usize>;

    /// Installs `recovery_key` if this store has lost that master key or never had one. Returns whether it is now the
    /// master key.
    fn adopt_recovery_key(&mut self, recovery_key: String) -> Result<bool>;

    fn append_audit_entry(&mut self, action: AuditAction, record_count: usize) -> Result<()>;

    fn load_backup_registry(&mut self) -> Result<BackupRegistry>;

    fn update_backup_registry(&mut self, update: RegistryUpdate) -> Result<()>;

    /// Returns `None` unless the store has joined an exchange.
    fn load_membership(&mut self) -> Result<Option<ExchangeMembership>>;

    fn save_membership(&mut self, membership: ExchangeMembership) -> Result<()>;

    /// Starts an import or a restore. Nothing that it stages is visible before `commit_merge`.
    fn begin_merge(&mut self, source: MergeSource) -> Result<MergeId>;

    fn stage_records(&mut self, merge_id: MergeId, records: Vec<EncodedRecord>) -> Result<()>;

    /// Decrypts with `recovery_key`, or else the master key. Returns the ids of the records that were intact.
    fn stage_encrypted_records(
        &mut self,
        merge_id: MergeId,
        records: Vec<(Slot, EncryptedRecord)>,
        recovery_key: Option<String>,
    ) -> Result<Vec<RecordId>>;

    /// Applies the withdrawals among the source's `tombstones`, then adds the staged records atomically.
    fn commit_merge(&mut self, merge_id: MergeId, tombstones: Vec<Slot>) -> Result<MergeReport>;

    fn abort_merge(&mut self, merge_id: MergeId) -> Result<()>;
}

impl dyn StoreApi + '_ {
    /// Passes every readable record to `consume`, a page at a time, while the next page is loaded. Returns the numbers
    /// of the damaged ones.
    pub(super) fn for_each_page<E: From<StoreError> + Send>(
        &mut self,
        progress: &ProgressBar,
        consume: impl FnMut(Vec<EncodedRecord>) -> Result<(), E> + Send,
    ) -> Result<Vec<u32>, E> {
        progress.set_length(self.get_info()?.record_count as u64);
        std::thread::scope(|scope| {
            let (page_sender, page_receiver) = crossbeam_channel::bounded(PREFETCHED_PAGE_COUNT);
            let consumer = scope.spawn(|| page_receiver.into_iter().try_for_each(consume));
            let mut damaged_numbers = Vec::new();
            for page_index in 0.. {
                let Some(page) = self.load_page(page_index)? else { break };
                progress.inc((page.records.len() + page.damaged_numbers.len()) as u64);
                damaged_numbers.extend(page.damaged_numbers);
                if page_sender.send(page.records).is_err() {
                    break;
                }
            }
            drop(page_sender);
            consumer
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            Ok(damaged_numbers)
        })
    }

    /// Runs a merge from `source`. `stage` stages its records and returns its tombstones. On failure nothing is added.
    pub(super) fn run_merge<E: From<StoreError>>(
        &mut self,
        source: MergeSource,
        stage: impl FnOnce(&mut Self, MergeId) -> Result<Vec<Slot>, E>,
    ) -> Result<MergeReport, E> {
        let merge_id = self.begin_merge(source)?;
        let tombstones = stage(self, merge_id).inspect_err(|_| _ = self.abort_merge(merge_id))?;
        Ok(self.commit_merge(merge_id, tombstones)?)
    }
}

pub fn verify_store(store: &mut dyn StoreApi, progress: &ProgressBar) -> Result<VerificationReport> {
    let repaired_count = store.repair_metadata()?;
    let info = store.get_info()?;
    progress.set_length(info.record_count as u64);
    let mut report = VerificationReport {
        repaired_count,
        damaged_key_count: info.damaged_key_count,
        ..Default::default()
    };
    for page_index in 0.. {
        let Some(page) = store.verify_page(page_index)? else {
            break;
        };
        progress.inc((page.intact_count + page.damaged_numbers.len()) as u64);
        report.intact_count += page.intact_count;
        report.repaired_count += page.repaired_count;
        report.damaged_numbers.extend(page.damaged_numbers);
    }
    Ok(report)
}
