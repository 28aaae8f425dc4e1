//! One round: withdrawals in both directions, then records in both directions.

use std::collections::BTreeSet;

use indicatif::ProgressBar;
use jiff::Timestamp;
use rayon::prelude::*;
use serde::Serialize;

use super::connection::ExchangeConnection;
use super::directory::ExchangeFiles;
use super::error::{Result, SharingError};
use super::file_set::{ExchangeFileName, FileContent, FileListing};
use super::withdrawals::{SlotsByName, WithdrawalSet, create_merge_source, load_slots_by_name, remove_record_files};
use crate::store::query::Eligibility;
use crate::store::record::{deserialize_versioned, serialize_versioned};
use crate::store::{
    AuditAction, CompletedRound, EncodedRecord, ExchangeMembership, PAGE_SIZE, RecordSummary, ResearchFilter, Slot,
    StoreApi, StoreError, StoreInfo,
};
use crate::visit::Purpose;

/// Records that are written between two syncs of the file system. An interruption loses at most these.
const PUBLISH_BATCH_SIZE: usize = 8 * PAGE_SIZE;

/// Its field names are those of `records exchange --json`.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct RoundReport {
    #[serde(rename = "sent")]
    pub sent_count: usize,
    #[serde(rename = "added")]
    pub added_count: usize,
    #[serde(rename = "withdrawals_sent")]
    pub sent_withdrawal_count: usize,
    /// Records of this store that were withdrawn at another booth.
    #[serde(rename = "erased")]
    pub erased_count: usize,
    /// Withdrawn and expired records that were removed from the directory.
    #[serde(rename = "removed")]
    pub removed_count: usize,
    /// Records that have expired by this booth's clock, and were neither sent nor added.
    #[serde(rename = "expired")]
    pub expired_count: usize,
    #[serde(rename = "held_for_review")]
    pub held_for_review_count: usize,
    /// Files in the directory, and records of this store, that cannot be read.
    #[serde(rename = "damaged")]
    pub damaged_count: usize,
    /// Records in a format that only a newer gaitbooth reads.
    #[serde(rename = "too_new")]
    pub unsupported_count: usize,
}

struct ExchangeRound<'a> {
    connection: &'a ExchangeConnection,
    files: ExchangeFiles,
    info: StoreInfo,
    slots: SlotsByName,
    withdrawals: WithdrawalSet,
    /// Records whose files are to be removed.
    expired_names: BTreeSet<ExchangeFileName>,
    damaged_names: Vec<ExchangeFileName>,
    report: RoundReport,
    progress: &'a ProgressBar,
}

/// A round that fails or is interrupted leaves the store and the directory consistent, and the next one completes it.
pub fn run_round(
    store: &mut dyn StoreApi,
    connection: &ExchangeConnection,
    progress: &ProgressBar,
) -> Result<RoundReport> {
    let mut report = RoundReport::default();
    let mut withdrawal_count = 0;
    if let Some(files) = connection.open_files(store)? {
        let slots = load_slots_by_name(store, connection)?;
        let withdrawals = WithdrawalSet::read_files(&files, &slots)?;
        withdrawal_count = withdrawals.count_identified_withdrawals();
        let round = ExchangeRound {
            connection,
            files,
            info: store.get_info()?,
            slots,
            withdrawals,
            expired_names: BTreeSet::new(),
            damaged_names: Vec::new(),
            report,
            progress,
        };
        report = round.run_steps(store)?;
    }
    store.save_membership(ExchangeMembership {
        secret: connection.secret.to_text(),
        last_round: CompletedRound {
            directory: connection.directory.clone(),
            time: Timestamp::now(),
            withdrawal_count,
            damaged_count: report.damaged_count,
        },
    })?;
    Ok(report)
}

impl ExchangeRound<'_> {
    /// Each direction is tried even if the other fails, as with a write-protected stick or a full data disk.
    fn run_steps(mut self, store: &mut dyn StoreApi) -> Result<RoundReport> {
        let erasure_result = self
            .withdrawals
            .apply_to_store(store, create_merge_source(self.connection, &self.files));
        let removal_result = self.withdrawals.apply_to_exchange(&self.files);
        let listing = self.files.records.list_files()?;
        let receive_result = self.receive_records(store, &listing);
        self.report.removed_count += removal_result?.len();
        self.remove_obsolete_files(&listing)?;
        self.send_records(store, &listing)?;
        self.files.records.remove_superseded_files(&listing);
        self.report.erased_count = erasure_result?;
        receive_result?;
        self.report.sent_withdrawal_count = self.withdrawals.count_outgoing_withdrawals();
        self.report.damaged_count += self.withdrawals.count_damaged_files();
        Ok(self.report)
    }

    fn is_current(&self, slot: &Slot) -> bool {
        slot.is_live() && !slot.is_expired_at(self.info.trusted_time)
    }

    fn receive_records(&mut self, store: &mut dyn StoreApi, listing: &FileListing) -> Result<()> {
        let is_held = |name: &ExchangeFileName| self.slots.get(name).is_some_and(|slot| self.is_current(slot));
        let names: Vec<_> = listing
            .names
            .iter()
            .copied()
            .filter(|name| !is_held(name) && !self.withdrawals.contains_record(&self.files, *name))
            .collect();
        if names.is_empty() {
            return Ok(());
        }
        self.progress.inc_length(names.len() as u64);
        let source = create_merge_source(self.connection, &self.files);
        let merge_report = store.run_merge(source, |store, merge_id| {
            for page in names.chunks(PAGE_SIZE) {
                let contents: Vec<_> = page
                    .par_iter()
                    .map(|&name| (name, self.read_record_file(name)))
                    .collect();
                let records: Vec<_> = contents
                    .into_iter()
                    .filter_map(|(name, content)| self.accept_record(name, content))
                    .collect();
                if !records.is_empty() {
                    store.stage_records(merge_id, records)?;
                }
                self.progress.inc(page.len() as u64);
            }
            Ok::<_, SharingError>(Vec::new())
        })?;
        self.report.added_count = merge_report.added_count;
        Ok(())
    }

    /// An authentic file is damaged too if its record is another than its name says, or cannot be decoded.
    fn read_record_file(&self, name: ExchangeFileName) -> FileContent {
        let is_valid = |record: EncodedRecord| {
            ExchangeFileName::from_record_id(record.summary.id, &self.files.secret) == name && record.decode().is_some()
        };
        match self.files.records.read_file(name) {
            FileContent::Plaintext(bytes) if !deserialize_versioned(&bytes).is_none_or(is_valid) => {
                FileContent::Damaged
            }
            content => content,
        }
    }

    /// Returns the record if it is to be merged, and otherwise records why not.
    fn accept_record(&mut self, name: ExchangeFileName, content: FileContent) -> Option<EncodedRecord> {
        match content {
            FileContent::Plaintext(bytes) => match deserialize_versioned::<EncodedRecord>(&bytes) {
                Some(record) if !record.summary.is_expired_at(self.info.trusted_time) => return Some(record),
                // A store without records trusts any clock, and so does not decide for the other booths.
                Some(_) if self.info.record_count == 0 && !self.slots.contains_key(&name) => {
                    self.report.expired_count += 1
                }
                Some(_) => _ = self.expired_names.insert(name),
                None => self.report.unsupported_count += 1,
            },
            FileContent::Damaged => {
                self.damaged_names.push(name);
                self.report.damaged_count += 1;
            }
            FileContent::Unreadable(error) => {
                tracing::debug!("{error}");
                self.report.damaged_count += 1;
            }
            FileContent::Missing => {}
        }
        None
    }

    /// This destroys no record: a booth that still holds one of these writes its file again.
    fn remove_obsolete_files(&mut self, listing: &FileListing) -> Result<()> {
        self.report.removed_count += self.expired_names.len();
        let has_expired = |name: &&ExchangeFileName| {
            !listing.names.contains(name) && self.slots.get(name).is_some_and(|slot| !self.is_current(slot))
        };
        let mut names: BTreeSet<_> = listing.temporary_paths.keys().filter(has_expired).copied().collect();
        names.extend(&self.expired_names);
        self.files.records.wipe_files(listing, &names)?;
        Ok(self
            .damaged_names
            .iter()
            .try_for_each(|&name| self.files.records.remove_file(name))?)
    }

    fn send_records(&mut self, store: &mut dyn StoreApi, listing: &FileListing) -> Result<()> {
        // Records of a licensed set have no expiry time, and are never sent.
        let is_due = |(name, slot): &(&ExchangeFileName, &Slot)| {
            slot.expiry_time_s.is_some()
                && self.is_current(slot)
                && !listing.names.contains(name)
                && !self.withdrawals.contains_record(&self.files, **name)
        };
        let mut due: Vec<_> = self
            .slots
            .iter()
            .filter(is_due)
            .map(|(&name, slot)| (name, slot.id))
            .collect();
        // The store's order would reveal the order of the visits.
        due.sort_unstable();
        self.progress.inc_length(due.len() as u64);
        for batch in due.chunks(PUBLISH_BATCH_SIZE) {
            let mut records = Vec::new();
            for &(name, id) in batch {
                records.extend(
                    self.select_record(store.load_encoded_record(id))?
                        .map(|record| (name, record)),
                );
            }
            if !records.is_empty() {
                store.append_audit_entry(AuditAction::Exchange, records.len())?;
            }
            let pending_files = records.par_iter().map(|(name, record)| {
                self.files
                    .records
                    .write_pending_file(*name, &serialize_versioned(record))
            });
            self.files
                .records
                .publish_files(pending_files.collect::<Result<_, _>>()?)?;
            self.report.sent_count += records.len();
            self.progress.inc(batch.len() as u64);
        }
        if self.report.sent_count > 0 {
            // Another booth may have withdrawn one of these since the round began.
            remove_record_files(&self.files, &self.files.withdrawals.list_files()?.names)?;
        }
        Ok(())
    }

    /// Returns the `loaded` record if it is to be sent, and otherwise counts why not.
    fn select_record(&mut self, loaded: Result<EncodedRecord, StoreError>) -> Result<Option<EncodedRecord>> {
        match loaded {
            Ok(record) => match classify_donation(&record.summary) {
                Eligibility::Eligible => return Ok(Some(record)),
                Eligibility::Expired => self.report.expired_count += 1,
                Eligibility::HeldForReview => self.report.held_for_review_count += 1,
                Eligibility::Excluded => {}
            },
            Err(StoreError::RecordDamaged { .. }) => self.report.damaged_count += 1,
            // It was erased during the round.
            Err(StoreError::UnknownRecord { .. }) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(None)
    }
}

/// A donation is shared if an export for one of its purposes would include it.
fn classify_donation(summary: &RecordSummary) -> Eligibility {
    let filter = ResearchFilter {
        purpose: if summary.purposes.age {
            Purpose::Age
        } else {
            Purpose::Recognition
        },
        time: Timestamp::now(),
        excludes_licensed: true,
    };
    filter.classify_summary(summary)
}
