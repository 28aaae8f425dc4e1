//! Merges records from an export, a licensed set or a backup: atomically, without duplicates, and never one that was
//! withdrawn.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use rayon::prelude::*;

use super::Store;
use super::writing::StagedRecord;
use crate::io::files::{self, PathContext};
use crate::io::writeback::WritebackThread;
use crate::store::error::{Result, StoreError};
use crate::store::keys::{CipherKey, Fingerprint, Slot};
use crate::store::keys::{DestructionCause, destruction};
use crate::store::{
    AuditAction, EncodedRecord, EncryptedRecord, MergeId, MergeReport, MergeSource, PAGE_SIZE, SourceFormat,
};
use crate::visit::receipt::RecordId;

/// Holds the first blob index of the merges in progress, so that an interrupted merge's blobs can be freed.
const STAGING_MARKER_FILE: &str = "spare/staging.json";

pub(super) struct Merge {
    source: MergeSource,
    staged_records: Vec<StagedRecord>,
    staged_ids: HashSet<RecordId>,
    /// For a restore: tombstones by which a scrub then destroys the expired records in the backups.
    expiry_tombstones: Vec<Slot>,
    /// For a licensed set: whether the slot that had each fingerprint before the merge is live.
    known_fingerprints: HashMap<Fingerprint, bool>,
    /// Started once more than a page of records is staged.
    writeback: Option<WritebackThread>,
    report: MergeReport,
}

impl Store {
    fn get_staging_marker_path(&self) -> PathBuf {
        self.directory.join(STAGING_MARKER_FILE)
    }

    pub(super) fn start_merge(&mut self, source: MergeSource) -> Result<MergeId> {
        if let Some(store_kind) = self.get_effective_kind().filter(|&kind| kind != source.kind) {
            return Err(StoreError::WrongSourceKind {
                path: source.name.into(),
                source_kind: source.kind,
                store_kind,
            });
        }
        self.check_capacity(source.record_count)?;
        let mut known_fingerprints = HashMap::new();
        if source.format == SourceFormat::LicensedSet {
            for slot in self.keyring.iter_slots() {
                *known_fingerprints.entry(slot.fingerprint).or_insert(true) &= slot.is_live();
            }
        }
        let merge = Merge {
            source,
            staged_records: Vec::new(),
            staged_ids: HashSet::new(),
            expiry_tombstones: Vec::new(),
            known_fingerprints,
            writeback: None,
            report: MergeReport::default(),
        };
        let merge_id = MergeId(rand::random());
        self.open_merges.insert(merge_id, merge);
        Ok(merge_id)
    }

    pub(super) fn add_to_merge(&mut self, merge_id: MergeId, records: Vec<EncodedRecord>) -> Result<()> {
        self.open_blobs_for_writing()?;
        let marker_path = self.get_staging_marker_path();
        if !marker_path.exists() {
            self.keyring.synchronise_files()?;
            files::write_json(&marker_path, &self.get_next_blob_index()?, 0o600).with_path(&marker_path)?;
        }
        let mut merge = self.open_merges.remove(&merge_id).ok_or(StoreError::UnknownMerge)?;
        let result = self.stage_new_records(&mut merge, records);
        self.open_merges.insert(merge_id, merge);
        result
    }

    fn stage_new_records(&mut self, merge: &mut Merge, records: Vec<EncodedRecord>) -> Result<()> {
        let new_records = (records.into_iter())
            .filter_map(|record| self.filter_new_record(merge, record).transpose())
            .collect::<Result<_>>()?;
        merge.staged_records.extend(self.write_staged_records(new_records)?);
        if merge.writeback.is_none() && merge.staged_records.len() > PAGE_SIZE {
            merge.writeback = Some(WritebackThread::spawn_thread(&self.directory).with_path(&self.directory)?);
        }
        Ok(())
    }

    pub(super) fn decrypt_into_merge(
        &mut self,
        merge_id: MergeId,
        records: &[(Slot, EncryptedRecord)],
        recovery_key: Option<&str>,
    ) -> Result<Vec<RecordId>> {
        let master_key = match recovery_key {
            Some(text) => CipherKey::from_text(text).ok_or(StoreError::MistypedRecoveryKey)?,
            None => self.load_master_key()?,
        };
        let records: Vec<_> = records
            .par_iter()
            .filter_map(|(slot, record)| record.decrypt(slot, &master_key))
            .collect();
        let intact_ids = records.iter().map(|record| record.summary.id).collect();
        self.add_to_merge(merge_id, records)?;
        Ok(intact_ids)
    }

    /// Returns `record` if it is to be staged. Otherwise counts why not, or repairs the store's damaged copy with it.
    fn filter_new_record(&mut self, merge: &mut Merge, record: EncodedRecord) -> Result<Option<EncodedRecord>> {
        let id = record.summary.id;
        let fingerprint = record.summary.fingerprint;
        let report = &mut merge.report;
        match (self.keyring.find_by_id(id), merge.known_fingerprints.get(&fingerprint)) {
            (Some(slot), _) if slot.is_withdrawn() => report.omitted_count += 1,
            (Some(slot), _) if slot.is_live() && self.open_blobs()?.read_record_uncached(&slot).is_some() => {
                report.duplicate_count += 1;
            }
            (Some(slot), _) if slot.is_live() => {
                self.overwrite_record(slot, record)?;
                report.repaired_count += 1;
            }
            _ if record.summary.is_expired_at(self.get_trusted_time().to_timestamp()) => {
                report.omitted_count += 1;
                report.expired_count += 1;
                if merge.source.format == SourceFormat::Backup {
                    merge
                        .expiry_tombstones
                        .push(Slot::new_tombstone(id, fingerprint, DestructionCause::Expired));
                }
            }
            (_, Some(false)) => report.omitted_count += 1,
            (_, Some(true)) => report.duplicate_count += 1,
            _ if !merge.staged_ids.insert(id) => report.duplicate_count += 1,
            // This includes a record that was expired here under a clock that has since been corrected.
            _ => return Ok(Some(record)),
        }
        Ok(None)
    }

    pub(super) fn finish_merge(&mut self, merge_id: MergeId, tombstones: &[Slot]) -> Result<MergeReport> {
        let Merge {
            source,
            mut staged_records,
            expiry_tombstones,
            writeback,
            mut report,
            ..
        } = self.open_merges.remove(&merge_id).ok_or(StoreError::UnknownMerge)?;
        // Released first, so that a failure below leaves no reservation, and a tombstone gets its record's number.
        staged_records
            .iter()
            .for_each(|record| _ = self.reserved_numbers.remove(&record.slot.number));
        self.assign_or_check_kind(source.kind)?;

        let withdrawals = tombstones.iter().filter_map(destruction::authorise_import);
        report.erased_count = self.destroy_records(withdrawals, AuditAction::Erasure)?;
        let mut seen_ids = HashSet::new();
        let new_tombstones = (tombstones.iter().filter(|slot| slot.is_withdrawn()))
            .map(|slot| Slot::new_tombstone(slot.id, slot.fingerprint, DestructionCause::Withdrawn))
            .chain(expiry_tombstones)
            .filter(|slot| self.keyring.find_by_id(slot.id).is_none() && seen_ids.insert(slot.id));
        self.insert_tombstones(new_tombstones.collect())?;

        // Since it was staged, a record may have been withdrawn, or added by another merge.
        let mut obsolete_slots = Vec::new();
        staged_records.retain(|record| {
            match self.keyring.find_by_id(record.slot.id) {
                Some(slot) if slot.is_withdrawn() => report.omitted_count += 1,
                Some(slot) if slot.is_live() => report.duplicate_count += 1,
                _ => return true,
            }
            obsolete_slots.push(record.slot);
            false
        });
        self.release_blobs(&obsolete_slots);
        if report.repaired_count > 0 {
            self.open_blobs()?.sync_writes()?;
        }
        if let Some(writeback) = writeback {
            writeback.finish_writes().with_path(&self.directory)?;
        }
        report.added_count = staged_records.len();
        self.commit_records(staged_records)?;

        let is_restore = source.format == SourceFormat::Backup;
        self.log_action(
            if is_restore {
                AuditAction::Restore
            } else {
                AuditAction::Import
            },
            report.added_count,
        );
        if is_restore {
            if let lost_count @ 1.. = self.keyring.get_damaged_count().saturating_sub(report.added_count) {
                tracing::warn!("{lost_count} records whose keys were damaged are in none of these backups");
            }
            self.keyring.clear_damaged_slots()?;
        }
        self.remove_unused_blobs()?;
        Ok(report)
    }

    pub(super) fn cancel_merge(&mut self, merge_id: MergeId) {
        if let Some(merge) = self.open_merges.remove(&merge_id) {
            let slots: Vec<Slot> = merge.staged_records.iter().map(|record| record.slot).collect();
            self.release_blobs(&slots);
        }
    }

    /// Frees the blobs of destroyed records and of interrupted merges. A blob that merely has no slot is kept: the
    /// key files may be outdated copies.
    pub(super) fn remove_unused_blobs(&mut self) -> Result<()> {
        let is_safe = self.open_merges.is_empty() && self.keyring.get_damaged_count() == 0;
        if !is_safe || self.keyring.get_entry_count() == 0 || self.check_writable().is_err() {
            return Ok(());
        }
        let marker_path = self.get_staging_marker_path();
        let first_staged_index = files::read_json::<u32>(&marker_path).ok().flatten().unwrap_or(u32::MAX);
        let mut is_live_by_index = HashMap::new();
        for slot in self.keyring.iter_slots() {
            *is_live_by_index.entry(slot.blob_index).or_default() |= slot.is_live();
        }
        // Without the master key, the space is freed another time.
        let Ok(blobs) = self.open_blobs() else { return Ok(()) };
        for index in blobs.list_indices() {
            if !is_live_by_index
                .get(&index)
                .copied()
                .unwrap_or(index < first_staged_index)
            {
                blobs.remove_record(index);
            }
        }
        Ok(files::remove_if_exists(&marker_path)?)
    }
}
