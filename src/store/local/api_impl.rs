//! [`StoreApi`] for a store that this process has open.

use jiff::Timestamp;

use super::Store;
use crate::store::error::{Result, StoreError};
use crate::store::{
    AuditAction, EncodedRecord, EncryptedPage, EncryptedRecord, ExpiryPreview, MergeId, MergeReport, MergeSource,
    RecordPage, RecordQuery, RecordSummary, ResearchFilter, SelectionCounts, Slot, StoreApi, StoreInfo,
    VerificationReport,
};
use crate::store::{BackupRegistry, ExchangeMembership, RegistryUpdate, membership};
use crate::visit::receipt::RecordId;

impl StoreApi for Store {
    fn get_info(&mut self) -> Result<StoreInfo> {
        Ok(StoreInfo {
            header: self.keyring.header,
            record_count: self.iter_unexpired_slots().count(),
            damaged_key_count: self.keyring.get_damaged_count(),
            trusted_time: self.get_trusted_time().to_timestamp(),
        })
    }

    fn get_record_id(&mut self, number: u32) -> Result<RecordId> {
        let slot = self.keyring.find_by_number(number);
        slot.map(|slot| slot.id).ok_or_else(|| StoreError::UnknownRecord {
            directory: self.directory.clone(),
        })
    }

    fn load_encoded_record(&mut self, id: RecordId) -> Result<EncodedRecord> {
        self.read_encoded_record(id)
    }

    fn find_records(&mut self, query: RecordQuery) -> Result<Vec<RecordSummary>> {
        let mut ids = Vec::new();
        self.for_each_metadata(|metadata| ids.extend(query.matches_summary(metadata).then_some(metadata.id)))?;
        let mut matches = self.read_summaries(&ids)?;
        matches.sort_by_key(|summary| summary.creation_time);
        Ok(matches)
    }

    fn count_selection(&mut self, filter: ResearchFilter) -> Result<SelectionCounts> {
        let mut counts = SelectionCounts::default();
        self.for_each_metadata(|summary| counts.add_record(filter.classify_summary(summary)))?;
        Ok(counts)
    }

    fn load_page(&mut self, page_index: usize) -> Result<Option<RecordPage>> {
        self.read_page(page_index)
    }

    fn load_encrypted_page(&mut self, page_index: usize) -> Result<Option<EncryptedPage>> {
        self.read_encrypted_page(page_index)
    }

    fn list_slots(&mut self) -> Result<Vec<Slot>> {
        Ok(self.keyring.iter_slots().copied().collect())
    }

    fn list_tombstones(&mut self) -> Result<Vec<Slot>> {
        Ok(self
            .keyring
            .iter_slots()
            .filter(|slot| !slot.is_live())
            .copied()
            .collect())
    }

    fn repair_metadata(&mut self) -> Result<usize> {
        self.repair_metadata_files()
    }

    fn verify_page(&mut self, page_index: usize) -> Result<Option<VerificationReport>> {
        self.verify_records(page_index)
    }

    fn erase_record(&mut self, id: RecordId) -> Result<()> {
        self.withdraw_record(id)
    }

    fn expire_records(&mut self) -> Result<usize> {
        self.destroy_expired_records()
    }

    fn preview_expiry(&mut self) -> Result<ExpiryPreview> {
        Ok(self.count_expiring_records())
    }

    fn confirm_date(&mut self, time: Timestamp) -> Result<usize> {
        self.confirm_time_and_expire_records(time)
    }

    fn adopt_recovery_key(&mut self, recovery_key: String) -> Result<bool> {
        self.install_recovery_key(&recovery_key)
    }

    fn append_audit_entry(&mut self, action: AuditAction, record_count: usize) -> Result<()> {
        self.log_action(action, record_count);
        Ok(())
    }

    fn load_backup_registry(&mut self) -> Result<BackupRegistry> {
        BackupRegistry::load(&self.directory)
    }

    fn update_backup_registry(&mut self, update: RegistryUpdate) -> Result<()> {
        BackupRegistry::apply_update(&self.directory, update)
    }

    fn load_membership(&mut self) -> Result<Option<ExchangeMembership>> {
        if !membership::has_joined_exchange(&self.directory) {
            return Ok(None);
        }
        let master_key = self.load_master_key()?;
        Ok(membership::read_membership(&self.directory, &master_key))
    }

    fn save_membership(&mut self, membership: ExchangeMembership) -> Result<()> {
        let master_key = self.load_master_key()?;
        membership::write_membership(&self.directory, &master_key, membership)
    }

    fn begin_merge(&mut self, source: MergeSource) -> Result<MergeId> {
        self.start_merge(source)
    }

    fn stage_records(&mut self, merge_id: MergeId, records: Vec<EncodedRecord>) -> Result<()> {
        self.add_to_merge(merge_id, records)
    }

    fn stage_encrypted_records(
        &mut self,
        merge_id: MergeId,
        records: Vec<(Slot, EncryptedRecord)>,
        recovery_key: Option<String>,
    ) -> Result<Vec<RecordId>> {
        self.decrypt_into_merge(merge_id, &records, recovery_key.as_deref())
    }

    fn commit_merge(&mut self, merge_id: MergeId, tombstones: Vec<Slot>) -> Result<MergeReport> {
        self.finish_merge(merge_id, &tombstones)
    }

    fn abort_merge(&mut self, merge_id: MergeId) -> Result<()> {
        self.cancel_merge(merge_id);
        Ok(())
    }
}
