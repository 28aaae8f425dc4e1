//! Checks both copies of every record and key, and repairs one from the other.

use rayon::prelude::*;

use super::Store;
use crate::store::VerificationReport;
use crate::store::backup_registry::BackupRegistry;
use crate::store::blobs::BlobCondition;
use crate::store::error::Result;

impl Store {
    /// For a booth's start: destroys expired records, migrates or repairs the metadata files if opening them showed
    /// the need, and frees unused blobs.
    pub fn run_maintenance(&mut self) -> Result<()> {
        self.destroy_expired_records()?;
        if self.check_writable().is_ok() {
            self.keyring.synchronise_files()?;
            BackupRegistry::repair_files(&self.directory)?;
        }
        self.remove_unused_blobs()
    }

    pub(super) fn repair_metadata_files(&mut self) -> Result<usize> {
        if self.check_writable().is_err() {
            return Ok(0);
        }
        // Migrating is no repair.
        let is_migrating = self.keyring.header.is_format_1();
        let repaired_count = self.keyring.repair_files()? + BackupRegistry::repair_files(&self.directory)?;
        Ok(if is_migrating { 0 } else { repaired_count })
    }

    pub(super) fn verify_records(&mut self, page_index: usize) -> Result<Option<VerificationReport>> {
        let Some(mut slots) = self.keyring.get_page(page_index) else {
            return Ok(None);
        };
        let now = self.get_trusted_time().to_timestamp();
        slots.retain(|slot| !slot.is_expired_at(now));
        let mut report = VerificationReport::default();
        if slots.is_empty() {
            return Ok(Some(report));
        }
        let blobs = &*if self.check_writable().is_ok() {
            self.open_blobs_for_writing()
        } else {
            self.open_blobs()
        }?;
        let conditions: Vec<BlobCondition> = slots.par_iter().map(|slot| blobs.check_record(slot)).collect();
        for (slot, condition) in slots.iter().zip(conditions) {
            match condition {
                BlobCondition::Intact => report.intact_count += 1,
                BlobCondition::Degraded(record) => {
                    self.open_blobs_for_writing()?
                        .write_records(&[(slot.blob_index, record)])?;
                    report.intact_count += 1;
                    report.repaired_count += 1;
                }
                BlobCondition::Lost => report.damaged_numbers.push(slot.number),
            }
        }
        if report.repaired_count > 0 {
            self.open_blobs()?.sync_writes()?;
        }
        Ok(Some(report))
    }
}
