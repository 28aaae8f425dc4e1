//! Decides whether a record's key may be destroyed. [`Keyring::destroy_keys`](super::Keyring::destroy_keys) requires
//! an [`Authorisation`], and only this module can construct one.
//!
//! Every function here takes positive evidence. A missing, empty or damaged file yields no slot, and so authorises
//! nothing.
//!
//! | Cause | Evidence | Propagates to |
//! |---|---|---|
//! | Withdrawn | A donor's request, or another copy's tombstone | Backups, exports and other booths |
//! | Expired | This store's trusted clock | This store's own backups |
//! | Pruned | A newer backup and the store both account for every record | Nothing |

use std::borrow::Borrow;
use std::path::Path;

use super::{DestructionCause, KeyTable, Slot};
use crate::store::layout::is_temporary;
use crate::store::trusted_clock::TrustedTime;
use crate::visit::receipt::RecordId;

#[derive(Clone, Copy, PartialEq)]
pub enum BackupOwner {
    ThisStore,
    OtherStore,
}

/// Permission to destroy one record's key.
#[derive(Clone, Copy)]
pub struct Authorisation {
    id: RecordId,
    cause: DestructionCause,
}

impl Authorisation {
    pub fn get_record_id(self) -> RecordId {
        self.id
    }

    /// The tombstone that replaces `slot`, or `None` if `slot` already records this cause or one that overrides it.
    pub(super) fn create_tombstone(self, slot: &Slot) -> Option<Slot> {
        let tombstone = Slot {
            key: None,
            expiry_time_s: None,
            destruction_cause: Some(self.cause),
            ..*slot
        };
        tombstone.overrides_slot(slot).then_some(tombstone)
    }
}

/// For a donor's request, made at the booth, through staff or by command.
pub fn authorise_withdrawal(id: RecordId) -> Authorisation {
    Authorisation {
        id,
        cause: DestructionCause::Withdrawn,
    }
}

pub fn authorise_expiry(slot: &Slot, now: TrustedTime) -> Option<Authorisation> {
    slot.is_expired_at(now.to_timestamp()).then_some(Authorisation {
        id: slot.id,
        cause: DestructionCause::Expired,
    })
}

/// For a tombstone that arrives in an export, an exchange or a backup.
pub fn authorise_import(tombstone: &Slot) -> Option<Authorisation> {
    tombstone.is_withdrawn().then(|| authorise_withdrawal(tombstone.id))
}

/// For applying one of the store's tombstones to a backup.
pub fn authorise_scrub(tombstone: &Slot, owner: BackupOwner) -> Option<Authorisation> {
    match (tombstone.get_destruction_cause()?, owner) {
        (cause @ DestructionCause::Withdrawn, _) | (cause @ DestructionCause::Expired, BackupOwner::ThisStore) => {
            Some(Authorisation {
                id: tombstone.id,
                cause,
            })
        }
        _ => None,
    }
}

/// For applying a backup's tombstone to the store that made it. It must state its cause, which format 1's do not.
pub fn authorise_withdrawal_from_backup(tombstone: &Slot, owner: BackupOwner) -> Option<Authorisation> {
    (owner == BackupOwner::ThisStore && tombstone.destruction_cause == Some(DestructionCause::Withdrawn))
        .then(|| authorise_withdrawal(tombstone.id))
}

/// Permission to delete one backup.
pub struct PruningAuthorisation(());

/// Authorises deleting the backup `candidate` if a `newer_backup` and the `store` each account for all of it.
pub fn authorise_pruning(
    candidate: &KeyTable,
    newer_backup: &KeyTable,
    store: &KeyTable,
) -> Option<PruningAuthorisation> {
    let is_superseded = is_covered_by(candidate, newer_backup) && is_covered_by(candidate, store);
    let is_leftover = is_interrupted_prune(candidate, [newer_backup])
        && candidate
            .iter_live()
            .all(|slot| newer_backup.find_by_id(slot.id).is_some());
    (is_superseded || is_leftover).then_some(PruningAuthorisation(()))
}

/// Whether `successor` has every withdrawal of `candidate`, and has or has destroyed every record.
fn is_covered_by(candidate: &KeyTable, successor: &KeyTable) -> bool {
    let is_covered = |slot: &Slot| {
        let other = successor.find_by_id(slot.id);
        match slot.get_destruction_cause() {
            None => other.is_some_and(|other| other.get_destruction_cause() != Some(DestructionCause::Pruned)),
            Some(DestructionCause::Withdrawn) => other.is_some_and(|other| other.is_withdrawn()),
            Some(DestructionCause::Expired | DestructionCause::Pruned) => true,
        }
    };
    candidate.get_damaged_count() == 0 && candidate.iter_slots().all(is_covered)
}

/// For the `keys` in a `directory` that is no backup: one that was never finished, or one that is being pruned.
pub fn authorise_temporary_backup_deletion(directory: &Path, keys: &KeyTable) -> Vec<Authorisation> {
    keys.iter_live()
        .filter(|_| is_temporary(directory))
        .map(|slot| Authorisation {
            id: slot.id,
            cause: DestructionCause::Pruned,
        })
        .collect()
}

/// Whether `backup` is what format 1 left when its pruning was interrupted. That destroyed the keys in slot order,
/// recording no cause, before it deleted the directory. Real withdrawals would be in the `newer_backups` too.
pub fn is_interrupted_prune(backup: &KeyTable, newer_backups: impl IntoIterator<Item: Borrow<KeyTable>>) -> bool {
    // Beside live keys, one leading tombstone may as well be a withdrawal that a newer backup has missed.
    let min_contradiction_count = if backup.get_live_count() == 0 { 1 } else { 2 };
    let is_contradicted_by = |newer: &KeyTable| {
        let leading_tombstones = backup.iter_slots().take_while(|slot| !slot.is_live());
        let contradictions = leading_tombstones
            .filter(|slot| slot.destruction_cause.is_none())
            .filter(|slot| newer.find_by_id(slot.id).is_some_and(|other| other.is_live()));
        contradictions.count() >= min_contradiction_count
    };
    backup.header.is_format_1()
        && backup.iter_slots().next().is_some_and(|slot| !slot.is_live())
        && newer_backups
            .into_iter()
            .any(|newer| is_contradicted_by(newer.borrow()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::keys::{CipherKey, Header};

    /// `pattern` has a character per slot: `k` for a key, and `-` for a tombstone.
    fn create_format_1_table(pattern: &str) -> KeyTable {
        let key = CipherKey::generate();
        let slots = (0..).zip(pattern.chars()).map(|(index, symbol)| {
            let id = RecordId([index; 16]);
            Slot {
                key: (symbol == 'k').then(|| key.wrap_key(&key, id)),
                destruction_cause: None,
                ..Slot::new_tombstone(id, [0; 12], DestructionCause::Withdrawn)
            }
        });
        KeyTable::from_slots(
            Header {
                version: 1,
                ..Header::EMPTY
            },
            slots.collect(),
        )
    }

    #[test]
    fn interrupted_prune_is_distinguished_from_withdrawals() {
        for (older, newer, expected) in [
            ("----", "kkkk", true),
            ("--kk", "kkkk", true),
            ("---k", "k-kk", true),
            ("-kkk", "kkkk", false),
            ("k--k", "kkkk", false),
            ("----", "----", false),
        ] {
            let actual = is_interrupted_prune(&create_format_1_table(older), [create_format_1_table(newer)]);
            assert_eq!(actual, expected, "{older} before {newer}");
        }
    }

    #[test]
    fn pruning_requires_every_record_and_withdrawal_in_both_successors() {
        for (candidate, newer_backup, store, expected) in [
            ("kk", "kkk", "kkk", true),
            ("kk", "k-", "k-", true),
            ("kk", "k", "kk", false),
            ("kk", "kk", "k", false),
            ("k-", "kk", "k-", false),
        ] {
            let candidate = create_format_1_table(candidate);
            let newer_backup = create_format_1_table(newer_backup);
            let store = create_format_1_table(store);
            assert_eq!(authorise_pruning(&candidate, &newer_backup, &store).is_some(), expected);
        }
    }
}
