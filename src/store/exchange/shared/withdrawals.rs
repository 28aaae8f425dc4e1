//! Withdrawals in an exchange. Their files stay for ever, so that they reach a booth however long it was off.
//!
//! A withdrawal's name is a keyed hash of its record's name, so only a holder of the secret can produce it, and no
//! copy of a record's file has it. The name proves the withdrawal, and the content gives the id to a booth that lacks
//! the record.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::connection::ExchangeConnection;
use super::directory::ExchangeFiles;
use super::error::Result;
use super::file_set::{ExchangeFileName, FileContent};
use crate::io::files::FileError;
use crate::io::framing::encode_message;
use crate::store::exchange::withdrawals::list_withdrawals;
use crate::store::keys::{DestructionCause, Fingerprint};
use crate::store::{CompletedRound, MergeSource, Slot, SourceFormat, StoreApi, StoreError};
use crate::visit::receipt::RecordId;

pub(super) type SlotsByName = HashMap<ExchangeFileName, Slot>;

/// The withdrawals of the store and of the exchange together.
pub(super) struct WithdrawalSet {
    withdrawal_names: BTreeSet<ExchangeFileName>,
    /// Those that the store lacks.
    incoming: Vec<Slot>,
    /// Those whose file is missing or damaged.
    outgoing: Vec<(ExchangeFileName, Slot)>,
    /// Damaged files that only another booth can rewrite.
    unidentified_count: usize,
    /// Copies of record files among the withdrawals, which an erasure would otherwise miss.
    misplaced_names: BTreeSet<ExchangeFileName>,
}

/// What [`send_withdrawals`] changed in the exchange.
#[derive(Default)]
pub struct DeliveryReport {
    /// The records whose withdrawals it wrote.
    pub sent_ids: HashSet<RecordId>,
    /// The store's withdrawn records whose files it removed.
    pub removed_ids: HashSet<RecordId>,
}

pub(super) fn load_slots_by_name(store: &mut dyn StoreApi, connection: &ExchangeConnection) -> Result<SlotsByName> {
    let to_entry = |slot: Slot| (ExchangeFileName::from_record_id(slot.id, &connection.secret), slot);
    Ok(store.list_slots()?.into_iter().map(to_entry).collect())
}

impl WithdrawalSet {
    pub fn read_files(files: &ExchangeFiles, slots: &SlotsByName) -> Result<Self, FileError> {
        let listing = files.withdrawals.list_files()?;
        files.withdrawals.remove_superseded_files(&listing);
        let (misplaced_names, withdrawal_names) = listing.names.into_iter().partition(|name| slots.contains_key(name));
        let slots: HashMap<_, _> = slots
            .iter()
            .map(|(name, slot)| (name.to_withdrawal_name(&files.secret), slot))
            .collect();
        let mut set = Self {
            withdrawal_names,
            incoming: Vec::new(),
            outgoing: Vec::new(),
            unidentified_count: 0,
            misplaced_names,
        };
        for &name in &set.withdrawal_names {
            let stored: Option<(RecordId, Fingerprint)> = match files.withdrawals.read_file(name) {
                FileContent::Plaintext(bytes) => postcard::from_bytes(&bytes).ok(),
                FileContent::Damaged | FileContent::Missing | FileContent::Unreadable(_) => None,
            };
            let slot = slots.get(&name).copied();
            let Some((id, fingerprint)) = slot.map(|slot| (slot.id, slot.fingerprint)).or(stored) else {
                set.unidentified_count += 1;
                continue;
            };
            let tombstone = Slot::new_tombstone(id, fingerprint, DestructionCause::Withdrawn);
            set.incoming
                .extend((!slot.is_some_and(Slot::is_withdrawn)).then_some(tombstone));
            set.outgoing.extend(stored.is_none().then_some((name, tombstone)));
        }
        for (name, slot) in slots {
            if slot.is_withdrawn() && set.withdrawal_names.insert(name) {
                set.outgoing.push((name, *slot));
            }
        }
        Ok(set)
    }

    /// Once the incoming ones are applied, the store has this many withdrawals.
    pub fn count_identified_withdrawals(&self) -> usize {
        self.withdrawal_names.len() - self.unidentified_count
    }

    pub fn count_damaged_files(&self) -> usize {
        self.unidentified_count + self.misplaced_names.len()
    }

    pub fn contains_record(&self, files: &ExchangeFiles, record_name: ExchangeFileName) -> bool {
        self.withdrawal_names
            .contains(&record_name.to_withdrawal_name(&files.secret))
    }

    /// Returns the number of records erased.
    pub fn apply_to_store(&self, store: &mut dyn StoreApi, source: MergeSource) -> Result<usize, StoreError> {
        if self.incoming.is_empty() {
            return Ok(0);
        }
        let report = store.run_merge(source, |_, _| Ok::<_, StoreError>(self.incoming.clone()))?;
        Ok(report.erased_count)
    }

    pub fn count_outgoing_withdrawals(&self) -> usize {
        self.outgoing.len()
    }

    /// Writes the outgoing withdrawals, and removes the withdrawn records' files. Returns the names of those files.
    pub fn apply_to_exchange(&self, files: &ExchangeFiles) -> Result<BTreeSet<ExchangeFileName>, FileError> {
        // Written first, so that a booth that publishes the record meanwhile finds the withdrawal afterwards.
        let write_result = self.write_outgoing(files);
        let removed_names = remove_record_files(files, &self.withdrawal_names)?;
        // On a full disk, the removal has made room.
        write_result.or_else(|_| self.write_outgoing(files))?;
        if !self.misplaced_names.is_empty() {
            let listing = files.withdrawals.list_files()?;
            files.withdrawals.wipe_files(&listing, &self.misplaced_names)?;
        }
        Ok(removed_names)
    }

    fn write_outgoing(&self, files: &ExchangeFiles) -> Result<(), FileError> {
        let write_file = |(name, slot): &(ExchangeFileName, Slot)| {
            files
                .withdrawals
                .write_pending_file(*name, &encode_message(&(slot.id, slot.fingerprint)))
        };
        files
            .withdrawals
            .publish_files(self.outgoing.iter().map(write_file).collect::<Result<_, _>>()?)
    }
}

/// Wipes the records that `withdrawal_names` withdraw. Returns the names of those that had a published file.
pub(super) fn remove_record_files(
    files: &ExchangeFiles,
    withdrawal_names: &BTreeSet<ExchangeFileName>,
) -> Result<BTreeSet<ExchangeFileName>, FileError> {
    if withdrawal_names.is_empty() {
        return Ok(BTreeSet::new());
    }
    let listing = files.records.list_files()?;
    let record_names = (listing.names.iter().chain(listing.temporary_paths.keys()))
        .copied()
        .filter(|name| withdrawal_names.contains(&name.to_withdrawal_name(&files.secret)))
        .collect();
    files.records.wipe_files(&listing, &record_names)?;
    Ok(&record_names & &listing.names)
}

pub(super) fn create_merge_source(connection: &ExchangeConnection, files: &ExchangeFiles) -> MergeSource {
    MergeSource {
        name: connection.directory.display().to_string(),
        format: SourceFormat::Export,
        kind: files.kind,
        record_count: 0,
    }
}

/// Passes the store's withdrawals to the exchange, and receives nothing.
pub fn send_withdrawals(store: &mut dyn StoreApi, connection: &ExchangeConnection) -> Result<DeliveryReport> {
    let Some(files) = connection.open_files(store)? else {
        return Ok(DeliveryReport::default());
    };
    let slots = load_slots_by_name(store, connection)?;
    let withdrawals = WithdrawalSet::read_files(&files, &slots)?;
    let removed_names = withdrawals.apply_to_exchange(&files)?;
    if let Some(mut membership) = store.load_membership()? {
        membership.last_round.withdrawal_count = slots.values().filter(|slot| slot.is_withdrawn()).count();
        // Best effort: an erasure must work on a full disk.
        _ = store.save_membership(membership);
    }
    Ok(DeliveryReport {
        sent_ids: withdrawals.outgoing.iter().map(|(_, slot)| slot.id).collect(),
        removed_ids: removed_names
            .iter()
            .filter_map(|name| Some(slots.get(name)?.id))
            .collect(),
    })
}

/// The number of the store's withdrawals since `last_round`.
pub fn count_unsent_withdrawals(store: &mut dyn StoreApi, last_round: &CompletedRound) -> Result<usize, StoreError> {
    Ok(list_withdrawals(store)?
        .len()
        .saturating_sub(last_round.withdrawal_count))
}
