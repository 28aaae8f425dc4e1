//! Owns the store and the age model together, so that every change to the store reaches the model.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use jiff::Timestamp;
use parking_lot::{Mutex, RwLock};

use crate::age::{AgeModel, FitMode};
use crate::io::heap::TransientAllocationScope;
use crate::settings::Settings;
use crate::store::exchange::shared::count_unsent_withdrawals;
use crate::store::{RecordMetadata, Store, StoreApi, StoreChange, StoreError, StoreKind, TrainingPlan};
use crate::visit::receipt::RecordId;

/// The model is refitted when its example count has grown by this fraction.
const REFIT_GROWTH_FRACTION: f64 = 0.05;
/// Examples added per acquisition of the model's lock, so that no visitor waits for a large import.
const MODEL_UPDATE_BATCH_SIZE: usize = 200;

/// The store's state, readable without waiting for the disk.
#[derive(Clone, Default)]
pub struct StoreStatus {
    /// The booth has started, and the other fields are not known yet.
    pub is_loading: bool,
    /// Why no donation can be saved.
    pub donation_error: Option<String>,
    /// While the clock is untrusted: the number of records that have expired if it is right.
    pub unconfirmed_expiry_count: Option<usize>,
    pub record_count: usize,
    pub damaged_count: usize,
    pub held_for_review_count: usize,
    pub backup_error: Option<String>,
    pub latest_backup_time: Option<Timestamp>,
    /// The number of backups that erasures cannot reach now, such as those on an unmounted disk.
    pub unreached_backup_count: usize,
    pub exchange: ExchangeStatus,
}

#[derive(Clone, Default)]
pub struct ExchangeStatus {
    /// `None` unless the booth has joined an exchange.
    pub last_round_time: Option<Timestamp>,
    pub last_round_directory: Option<PathBuf>,
    pub unsent_withdrawal_count: usize,
    /// Files and records that the last round could not read.
    pub damaged_count: usize,
    /// When the `exchange` thread began its current access to the directory, which can block indefinitely.
    pub access_start_time: Option<Instant>,
    pub is_running: bool,
    /// Why the last round failed.
    pub error: Option<String>,
}

impl ExchangeStatus {
    pub fn load_from_store(store: &mut dyn StoreApi) -> Self {
        let Ok(Some(membership)) = store.load_membership() else {
            return Self::default();
        };
        Self {
            last_round_time: Some(membership.last_round.time),
            unsent_withdrawal_count: count_unsent_withdrawals(store, &membership.last_round).unwrap_or_default(),
            damaged_count: membership.last_round.damaged_count,
            last_round_directory: Some(membership.last_round.directory),
            ..Self::default()
        }
    }
}

#[derive(Default)]
struct StoreState {
    key_file: Option<PathBuf>,
    /// `None` until it has been opened successfully.
    store: Option<Store>,
    /// While a model is being fitted: the example key of each record that has changed since its plan.
    changed_keys: Option<HashMap<RecordId, u64>>,
}

#[derive(Clone, Copy)]
struct FitParameters {
    example_count: usize,
    minors_share: f64,
}

pub struct RecordService {
    pub data_directory: PathBuf,
    kind: StoreKind,
    state: Mutex<StoreState>,
    pub model: RwLock<AgeModel>,
    pub status: Mutex<StoreStatus>,
    /// Set when [`Self::load_once`] has finished, also if the store is unusable.
    load_completion: OnceLock<()>,
    /// `None` if the model needs a full fit, as after an erasure.
    last_full_fit: Mutex<Option<FitParameters>>,
    pub needs_scrub: AtomicBool,
    pub needs_exchange: AtomicBool,
    /// Drained by the station, which removes these records from the wall.
    destroyed_ids: Mutex<HashSet<RecordId>>,
}

impl RecordService {
    /// Does not open the store. The first call of [`Self::with_store`] does.
    pub fn new(data_directory: &Path, kind: StoreKind, settings: &Settings) -> Self {
        Self {
            data_directory: data_directory.into(),
            kind,
            state: StoreState {
                key_file: settings.records.key_file.clone(),
                ..StoreState::default()
            }
            .into(),
            model: AgeModel::fit(Vec::new(), settings.age.minors_share, FitMode::Quick).into(),
            status: Mutex::default(),
            load_completion: OnceLock::new(),
            last_full_fit: Mutex::default(),
            needs_scrub: true.into(),
            needs_exchange: true.into(),
            destroyed_ids: Mutex::default(),
        }
    }

    pub fn get_kind(&self) -> StoreKind {
        self.kind
    }

    pub fn is_simulated(&self) -> bool {
        self.kind == StoreKind::Simulated
    }

    pub fn get_status(&self) -> StoreStatus {
        StoreStatus {
            is_loading: self.load_completion.get().is_none(),
            ..self.status.lock().clone()
        }
    }

    /// Opens the store, and fits the first model to it. Until then, estimates come from the built-in prior.
    pub fn load_once(&self, settings: &Settings) {
        self.load_completion.get_or_init(|| {
            self.update_status(settings);
            self.update_backup_time();
            self.replace_model(settings.age.minors_share, FitMode::Quick);
        });
    }

    /// Blocks until another thread has finished [`Self::load_once`].
    pub fn wait_until_loaded(&self) {
        self.load_completion.wait();
    }

    /// Returns the records that have been erased or have expired since the previous call.
    pub fn take_destroyed_ids(&self) -> HashSet<RecordId> {
        std::mem::take(&mut self.destroyed_ids.lock())
    }

    /// Opens and loads the store if that has failed so far, and records whether a donation could be saved now.
    pub fn update_status(&self, settings: &Settings) {
        self.state.lock().key_file.clone_from(&settings.records.key_file);
        let result = self.with_store(|store| {
            self.load_metadata(store)?;
            store.check_readiness()
        });
        self.update_exchange_status();
        let preview = match result {
            Err(StoreError::UntrustedClock { .. }) => self.with_store(Store::preview_expiry).ok(),
            _ => None,
        };
        let mut status = self.status.lock();
        status.unconfirmed_expiry_count = preview.map(|preview| preview.expiring_count);
        status.donation_error = result.err().map(|error| error.to_string());
    }

    /// Reads only the data directory, so the status stays current while the exchange directory blocks.
    pub fn update_exchange_status(&self) {
        _ = self.with_store(|store| {
            let stored_status = ExchangeStatus::load_from_store(store);
            let status = &mut self.status.lock().exchange;
            status.last_round_time = stored_status.last_round_time;
            status.last_round_directory = stored_status.last_round_directory;
            status.unsent_withdrawal_count = stored_status.unsent_withdrawal_count;
            status.damaged_count = stored_status.damaged_count;
            Ok(())
        });
    }

    /// See [`Store::can_withdraw_through_exchange`]. False if the store cannot be opened.
    pub fn can_withdraw_through_exchange(&self, id: RecordId) -> bool {
        self.with_store(|store| Ok(store.can_withdraw_through_exchange(id)))
            .unwrap_or_default()
    }

    /// Inspects the backup disks, outside the store's lock.
    pub fn update_backup_time(&self) {
        let registry = self.with_store(Store::load_backup_registry);
        let latest_time = registry.ok().and_then(|registry| registry.find_latest_backup_time());
        self.status.lock().latest_backup_time = latest_time;
    }

    fn load_metadata(&self, store: &mut Store) -> Result<(), StoreError> {
        if store.has_cached_metadata() {
            return Ok(());
        }
        let _scope = TransientAllocationScope::enter_scope();
        store.cache_metadata()?;
        let mut held_for_review_count = 0;
        store.for_each_metadata(|metadata| held_for_review_count += usize::from(metadata.is_held_for_review()))?;
        *self.last_full_fit.lock() = None;
        self.status.lock().held_for_review_count = held_for_review_count;
        Ok(())
    }

    fn open_store(&self, key_file: Option<&Path>) -> Result<Store, StoreError> {
        let mut store = Store::open_or_create(&self.data_directory, key_file)?;
        store.assign_or_check_kind(self.kind)?;
        let _scope = TransientAllocationScope::enter_scope();
        if let Err(error) = store.run_maintenance() {
            tracing::warn!("store maintenance failed: {error}");
        }
        Ok(store)
    }

    /// Blocks on the disk, so it must not be called on the station's thread.
    pub fn with_store<T>(&self, operation: impl FnOnce(&mut Store) -> Result<T, StoreError>) -> Result<T, StoreError> {
        let StoreState {
            key_file,
            store,
            changed_keys,
        } = &mut *self.state.lock();
        let store = match store {
            Some(store) => store,
            None => store.insert(self.open_store(key_file.as_deref())?),
        };
        store.set_key_file(key_file.as_deref());
        let result = operation(store);
        self.apply_changes(store, changed_keys.as_mut());
        let mut status = self.status.lock();
        status.record_count = store.get_live_count();
        status.damaged_count = store.get_damaged_count();
        result
    }

    fn apply_changes(&self, store: &mut Store, mut changed_keys: Option<&mut HashMap<RecordId, u64>>) {
        let mut removed_keys = HashSet::new();
        let mut written_ids = Vec::new();
        for change in store.take_changes() {
            let (previous, current) = match change {
                StoreChange::Written { previous, current } => (previous, Some(current)),
                StoreChange::Destroyed { id, previous } => {
                    self.needs_scrub.store(true, Ordering::Relaxed);
                    self.needs_exchange.store(true, Ordering::Relaxed);
                    self.destroyed_ids.lock().insert(id);
                    (previous, None)
                }
            };
            let was_held = previous.as_ref().is_some_and(RecordMetadata::is_held_for_review);
            let is_held = current.as_ref().is_some_and(RecordMetadata::is_held_for_review);
            if was_held != is_held {
                let held_count = &mut self.status.lock().held_for_review_count;
                *held_count = held_count.saturating_add_signed(if is_held { 1 } else { -1 });
            }
            let metadata =
                match [current, previous].map(|metadata| metadata.filter(RecordMetadata::is_training_example)) {
                    [Some(current), _] => {
                        written_ids.push(current.id);
                        current
                    }
                    [None, Some(previous)] => {
                        removed_keys.insert(previous.number.into());
                        previous
                    }
                    [None, None] => continue,
                };
            if let Some(changed_keys) = &mut changed_keys {
                changed_keys.insert(metadata.id, metadata.number.into());
            }
        }
        if !removed_keys.is_empty() {
            self.model.write().remove_examples(&removed_keys);
            *self.last_full_fit.lock() = None;
        }
        for ids in written_ids.chunks(MODEL_UPDATE_BATCH_SIZE) {
            match store.load_training_examples(ids) {
                Ok(examples) => self.model.write().add_examples(examples),
                Err(_) => *self.last_full_fit.lock() = None,
            }
        }
    }

    /// Returns what `select` gives for the metadata of each record.
    pub fn collect_from_metadata<T>(
        &self,
        mut select: impl FnMut(&RecordMetadata) -> Option<T>,
    ) -> Result<Vec<T>, StoreError> {
        let mut selected = Vec::new();
        self.with_store(|store| store.for_each_metadata(|summary| selected.extend(select(summary))))?;
        Ok(selected)
    }

    /// Replaces the model if it has lost an example, or gained enough. Visits continue meanwhile.
    pub fn refit_model_if_due(&self, minors_share: f64) {
        let example_count = self.model.read().count_examples();
        let is_current = |fit: FitParameters| {
            fit.minors_share == minors_share
                && example_count as f64 <= (1.0 + REFIT_GROWTH_FRACTION) * fit.example_count as f64
        };
        let mut last_full_fit = self.last_full_fit.lock();
        if last_full_fit.is_some_and(is_current) {
            return;
        }
        *last_full_fit = Some(FitParameters {
            example_count,
            minors_share,
        });
        drop(last_full_fit);
        self.replace_model(minors_share, FitMode::Full);
    }

    /// Keeps the current model if the records cannot be read. Only one thread may call it at a time.
    fn replace_model(&self, minors_share: f64, mode: FitMode) {
        let _scope = TransientAllocationScope::enter_scope();
        if let Err(error) = self.fit_and_swap_model(minors_share, mode) {
            tracing::warn!("the age model was not fitted: {error}");
            self.state.lock().changed_keys = None;
        }
    }

    fn fit_and_swap_model(&self, minors_share: f64, mode: FitMode) -> Result<(), StoreError> {
        let plan = {
            let mut state = self.state.lock();
            state.changed_keys = Some(HashMap::new());
            // A store reports its changes only while its metadata is cached.
            let store = state.store.as_ref().filter(|store| store.has_cached_metadata());
            store.map_or(TrainingPlan::new_empty(mode), |store| store.plan_training(mode))
        };
        let mut model = plan.fit_model(minors_share, |ids| {
            self.with_store(|store| store.load_training_examples(ids))
        })?;

        // The store's lock blocks changes, but not estimates, while the new model catches up.
        let mut state = self.state.lock();
        let (ids, keys): (Vec<RecordId>, HashSet<u64>) = state.changed_keys.take().into_iter().flatten().unzip();
        model.remove_examples(&keys);
        if let Some(store) = &mut state.store {
            for ids in ids.chunks(MODEL_UPDATE_BATCH_SIZE) {
                model.add_examples(store.load_training_examples(ids)?);
            }
        }
        let previous_model = std::mem::replace(&mut *self.model.write(), model);
        // Freed after the model's lock is released.
        drop(previous_model);
        Ok(())
    }
}
