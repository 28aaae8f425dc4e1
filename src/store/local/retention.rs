//! Erasure and expiry, and the saved times that the trusted clock starts from.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use super::{Store, StoreChange};
use crate::io::files;
use crate::store::error::{Result, StoreError};
use crate::store::keys::destruction::{self, Authorisation};
use crate::store::keys::{DestructionCause, Fingerprint, KeyTable, Slot};
use crate::store::membership::has_joined_exchange;
use crate::store::trusted_clock::{ClockReading, ClockReference, TrustedClock, TrustedTime};
use crate::store::{AuditAction, BackupRegistry, ExpiryPreview};
use crate::visit::receipt::RecordId;

const LAST_SEEN_FILE: &str = "last-seen";
/// The key files' header holds a fallback for [`LAST_SEEN_FILE`], which is rewritten at this interval.
const HEADER_TIME_INTERVAL: SignedDuration = SignedDuration::from_hours(1);

pub(super) fn load_clock(data_directory: &Path, keys: &KeyTable) -> TrustedClock {
    let last_seen_text = std::fs::read_to_string(data_directory.join(LAST_SEEN_FILE)).unwrap_or_default();
    let last_seen_time = last_seen_text.trim().parse::<Timestamp>().ok();
    // Any command advances the last seen time, even under a clock that is a few days fast. Only a booth or a write
    // advances the header's, so that is the reference when the clock has been set back.
    let saved_time = last_seen_time
        .filter(|&time| time <= Timestamp::now())
        .or(keys.header.get_trusted_time())
        .or(last_seen_time);
    TrustedClock::new(match saved_time {
        _ if keys.get_live_count() + keys.get_damaged_count() == 0 => ClockReference::Unneeded,
        Some(time) => ClockReference::from_saved_time(time),
        None => ClockReference::Lost,
    })
}

impl Store {
    /// Fails unless the wall clock is trusted.
    pub fn read_wall_clock(&mut self) -> Result<Timestamp> {
        let reading = ClockReading::now();
        if self.clock.validate_reading(reading) {
            Ok(reading.wall_time)
        } else {
            Err(StoreError::UntrustedClock {
                directory: self.directory.clone(),
                wall_time: reading.wall_time,
            })
        }
    }

    pub(super) fn get_trusted_time(&self) -> TrustedTime {
        self.clock.get_trusted_time(ClockReading::now())
    }

    /// Best effort: an older saved time only makes the clock need confirmation sooner.
    pub(super) fn save_last_seen_time(&mut self) {
        if let Ok(now) = self.read_wall_clock()
            && let Err(error) =
                files::write_atomically(&self.directory.join(LAST_SEEN_FILE), now.to_string().as_bytes(), 0o640)
        {
            tracing::debug!("{LAST_SEEN_FILE} was not written: {error}");
        }
    }

    /// Updates the fallback time in the key files' header, if the wall clock is trusted.
    pub(super) fn save_trusted_time(&mut self) -> Result<()> {
        let Ok(now) = self.read_wall_clock() else { return Ok(()) };
        let saved_time = self.keyring.header.get_trusted_time();
        if saved_time.is_none_or(|time| now.duration_since(time).abs() > HEADER_TIME_INTERVAL) {
            self.keyring
                .update_header(|header| *header = header.with_trusted_time(now))?;
        }
        Ok(())
    }

    /// Whether the store has joined an exchange and has no withdrawal of `id`, so that another booth may hold the record.
    pub fn can_withdraw_through_exchange(&self, id: RecordId) -> bool {
        has_joined_exchange(&self.directory) && !self.keyring.find_by_id(id).is_some_and(|slot| slot.is_withdrawn())
    }

    pub(super) fn withdraw_record(&mut self, id: RecordId) -> Result<()> {
        let is_erased = match self.keyring.find_by_id(id) {
            // A tombstone of an expiry becomes that of a withdrawal, which reaches other booths.
            Some(_) => self.destroy_records([destruction::authorise_withdrawal(id)], AuditAction::Erasure)? > 0,
            // The record's slot may be one that was lost. Without a tombstone, a restore would bring it back.
            None if self.keyring.has_lost_slots() => {
                self.withdraw_absent_record(id)?;
                true
            }
            // Another booth may have the record, or send it later.
            None if has_joined_exchange(&self.directory) => {
                self.withdraw_absent_record(id)?;
                return Err(StoreError::WithdrawalQueued {
                    directory: self.directory.clone(),
                });
            }
            None => false,
        };
        if is_erased {
            Ok(())
        } else {
            Err(StoreError::UnknownRecord {
                directory: self.directory.clone(),
            })
        }
    }

    fn withdraw_absent_record(&mut self, id: RecordId) -> Result<()> {
        let tombstone = Slot::new_tombstone(id, Fingerprint::default(), DestructionCause::Withdrawn);
        self.insert_tombstones(vec![tombstone])?;
        self.changes.push(StoreChange::Destroyed { id, previous: None });
        self.log_action(AuditAction::Erasure, 1);
        Ok(())
    }

    pub(super) fn destroy_expired_records(&mut self) -> Result<usize> {
        self.save_last_seen_time();
        let now = self.get_trusted_time();
        let authorisations: Vec<_> = self
            .keyring
            .iter_live()
            .filter_map(|slot| destruction::authorise_expiry(slot, now))
            .collect();
        let expired_count = self.destroy_records(authorisations, AuditAction::Expiry)?;
        if self.check_writable().is_ok() {
            self.save_trusted_time()?;
        }
        Ok(expired_count)
    }

    pub(super) fn count_expiring_records(&self) -> ExpiryPreview {
        let wall_time = Timestamp::now();
        let expiring_count = self
            .keyring
            .iter_live()
            .filter(|slot| slot.is_expired_at(wall_time))
            .count();
        ExpiryPreview {
            wall_time,
            expiring_count,
        }
    }

    pub(super) fn confirm_time_and_expire_records(&mut self, time: Timestamp) -> Result<usize> {
        self.keyring.check_writable()?;
        let previous_clock = std::mem::replace(
            &mut self.clock,
            TrustedClock::new(ClockReference::from_saved_time(time)),
        );
        self.read_wall_clock().inspect_err(|_| self.clock = previous_clock)?;
        self.destroy_expired_records()
    }

    /// Returns the number of keys destroyed.
    pub(super) fn destroy_records(
        &mut self,
        authorisations: impl IntoIterator<Item = Authorisation>,
        action: AuditAction,
    ) -> Result<usize> {
        let destroyed = self.keyring.destroy_keys(authorisations)?;
        for slot in &destroyed {
            let previous = self
                .metadata_cache
                .as_mut()
                .and_then(|cache| cache.remove(&slot.number));
            self.changes.push(StoreChange::Destroyed { id: slot.id, previous });
        }
        if !destroyed.is_empty() {
            self.log_action(action, destroyed.len());
            self.release_blobs(&destroyed);
            // Destroying a key may have migrated a format 1 store, whose registry has no replica.
            _ = BackupRegistry::repair_files(&self.directory);
        }
        Ok(destroyed.len())
    }
}
