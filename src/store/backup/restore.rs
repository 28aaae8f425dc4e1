//! Merges backups into a store. Each record comes from the newest backup in which it is intact.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;

use super::record_file::read_records;
use super::registration::register_with_role;
use super::{BackupError, Result};
use crate::io::files::PathContext;
use crate::store::backup_catalog::{list_all_backups, parse_creation_time, resolve_backup_directory};
use crate::store::backup_registry::{RegistryRole, RegistryUpdate};
use crate::store::keys::{CipherKey, KeyFiles, KeyTable, Slot, StoreId, destruction};
use crate::store::layout::is_backup;
use crate::store::trusted_clock::{EARLIEST_PLAUSIBLE_TIME, MAX_FORWARD_JUMP};
use crate::store::{
    MergeId, MergeReport, MergeSource, PAGE_SIZE, SourceFormat, StoreApi, StoreError, StoreInfo, StoreKind,
};
use crate::visit::receipt::RecordId;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum RestoreMode {
    /// The store takes over the backups: from now on its erasures, expiry and pruning apply to them.
    #[default]
    Takeover,
    /// A test of the backups, which nothing that the store does afterwards modifies.
    Drill,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum DateCheck {
    /// Refuse if records have expired by a date that the backups do not corroborate.
    #[default]
    Required,
    Confirmed,
}

#[derive(Clone, Copy, Default)]
pub struct RestoreOptions<'a> {
    pub recovery_key: Option<&'a str>,
    pub mode: RestoreMode,
    pub date_check: DateCheck,
}

pub struct RestoreReport {
    pub merge: MergeReport,
    /// Records that are intact in none of the backups.
    pub damaged_count: usize,
}

/// What the backups' key files say, before any record is read.
#[derive(Default)]
struct RestorePlan {
    /// Newest first.
    usable_paths: Vec<PathBuf>,
    /// Why each other backup cannot be used.
    obstacles: Vec<BackupError>,
    /// From every backup in the directory, usable or not.
    withdrawals: HashMap<RecordId, Slot>,
    store_ids: Vec<StoreId>,
    kind: Option<StoreKind>,
    /// Records that are new to the store and have expired, if the date is right.
    unconfirmed_expiries: HashSet<RecordId>,
    /// Unreadable slots in the newest usable backup.
    damaged_key_count: usize,
}

/// `source` is one backup, or a directory of them.
pub fn restore_backups(
    store: &mut dyn StoreApi,
    source: &Path,
    options: RestoreOptions,
    progress: &ProgressBar,
) -> Result<RestoreReport> {
    let info = store.get_info()?;
    let mut plan = create_plan(source, options.recovery_key, &info, store.list_slots()?)?;
    if plan.usable_paths.is_empty() {
        return Err(plan.obstacles.pop().unwrap_or(BackupError::NoBackupFound {
            directory: source.into(),
        }));
    }
    let expired_count = plan
        .unconfirmed_expiries
        .iter()
        .filter(|id| !plan.withdrawals.contains_key(id))
        .count();
    if expired_count > 0 && options.date_check == DateCheck::Required {
        let wall_time = info.trusted_time;
        return Err(BackupError::UnconfirmedDate {
            directory: source.into(),
            wall_time,
            expired_count,
        });
    }
    if let Some(obstacle) = plan.obstacles.last() {
        tracing::warn!("{} backups are skipped, such as {obstacle}", plan.obstacles.len());
    }

    let merge_source = MergeSource {
        name: source.display().to_string(),
        format: SourceFormat::Backup,
        kind: plan.kind.unwrap_or(info.get_kind()),
        record_count: 0,
    };
    let mut staging = Staging::default();
    let mut merge = store.run_merge(merge_source, |store, merge_id| {
        prepare_store(store, source, options, &plan)?;
        for backup_path in &plan.usable_paths {
            let keys = KeyFiles::for_backup(backup_path).read_table()?;
            let pending_slots = staging.select_pending_slots(&keys, &plan);
            progress.inc_length(pending_slots.len() as u64);
            if !pending_slots.is_empty() {
                let backup = OpenBackup {
                    path: backup_path,
                    keys: &keys,
                    recovery_key: options.recovery_key,
                };
                staging
                    .staged_ids
                    .extend(backup.stage_records(store, merge_id, &pending_slots, progress)?);
            }
        }
        Ok::<_, BackupError>(plan.withdrawals.values().copied().collect())
    })?;
    merge.omitted_count += staging.withdrawn_ids.len();
    let unreadable_count = staging.expected_ids.difference(&staging.staged_ids).count();
    let unrecovered_key_count = plan.damaged_key_count.saturating_sub(staging.older_only_count);
    Ok(RestoreReport {
        merge,
        damaged_count: unreadable_count + unrecovered_key_count,
    })
}

fn create_plan(
    source: &Path,
    recovery_key: Option<&str>,
    info: &StoreInfo,
    own_slots: Vec<Slot>,
) -> Result<RestorePlan> {
    let parse_key = |text| CipherKey::from_text(text).ok_or(StoreError::MistypedRecoveryKey);
    let recovery_key = recovery_key.map(parse_key).transpose()?;
    let selected_path = is_backup(source)
        .then(|| source.canonicalize())
        .transpose()
        .with_path(source)?;
    let mut backup_paths = list_all_backups(&resolve_backup_directory(source)?)?;
    backup_paths.extend(selected_path.clone().filter(|path| !backup_paths.contains(path)));

    let mut plan = RestorePlan::default();
    // Records whose expiry the store, or a newer backup, has already been consulted on.
    let mut dated_ids: HashSet<RecordId> = own_slots.iter().map(|slot| slot.id).collect();
    for (index, backup_path) in backup_paths.iter().enumerate().rev() {
        let is_selected = selected_path.as_ref().is_none_or(|path| path == backup_path);
        let keys = match KeyFiles::for_backup(backup_path).read_table() {
            Ok(keys) => keys,
            Err(error) => {
                plan.obstacles.extend(is_selected.then(|| error.into()));
                continue;
            }
        };
        let creation_time = parse_creation_time(backup_path);
        let newer_backups = backup_paths[index + 1..]
            .iter()
            .filter_map(|path| KeyFiles::for_backup(path).read_table().ok());
        if creation_time.is_some() && destruction::is_interrupted_prune(&keys, newer_backups) {
            continue;
        }
        plan.withdrawals.extend(
            keys.iter_slots()
                .filter(|slot| slot.is_withdrawn())
                .map(|slot| (slot.id, *slot)),
        );

        let backup_path = backup_path.clone();
        let is_own_key = keys
            .header
            .master_key_check
            .is_none_or(|check| info.header.master_key_check == Some(check));
        match &recovery_key {
            _ if !is_selected => {}
            Some(key) if !keys.accepts_master_key(key) => {
                plan.obstacles.push(BackupError::WrongRecoveryKey { backup_path })
            }
            None if !is_own_key => plan.obstacles.push(BackupError::RecoveryKeyRequired { backup_path }),
            _ => {
                // A new store has no earlier time to validate its clock against, so the backup's time serves.
                let backup_time = keys
                    .header
                    .get_trusted_time()
                    .or(creation_time)
                    .unwrap_or(EARLIEST_PLAUSIBLE_TIME);
                let is_recent = info.trusted_time.duration_since(backup_time).abs() <= MAX_FORWARD_JUMP;
                for slot in keys.iter_live() {
                    // A record that was backed up after its expiry shows that the backup's time was not trusted.
                    let is_date_corroborated = is_recent && !slot.is_expired_at(backup_time);
                    if dated_ids.insert(slot.id) && !is_date_corroborated && slot.is_expired_at(info.trusted_time) {
                        plan.unconfirmed_expiries.insert(slot.id);
                    }
                }
                if plan.usable_paths.is_empty() {
                    plan.damaged_key_count = keys.get_damaged_count();
                }
                plan.kind = plan.kind.or(keys.header.kind);
                plan.store_ids.extend(keys.header.get_store_id());
                plan.usable_paths.push(backup_path);
            }
        }
    }
    Ok(plan)
}

/// Installs the recovery key, and registers the backups before any record arrives that could then be erased.
fn prepare_store(store: &mut dyn StoreApi, source: &Path, options: RestoreOptions, plan: &RestorePlan) -> Result<()> {
    if let Some(key) = options.recovery_key
        && !store.adopt_recovery_key(key.into())?
    {
        tracing::warn!(
            "this booth has a recovery key of its own, which its backups will need; `gaitbooth setup` prints it"
        );
    }
    match options.mode {
        RestoreMode::Drill => register_with_role(store, source, RegistryRole::Original),
        RestoreMode::Takeover => {
            store.update_backup_registry(RegistryUpdate::AddPredecessors {
                store_ids: plan.store_ids.clone(),
            })?;
            register_with_role(store, source, RegistryRole::Own)
        }
    }
}

/// Tracks records across the backups, newest first.
#[derive(Default)]
struct Staging {
    expected_ids: HashSet<RecordId>,
    staged_ids: HashSet<RecordId>,
    /// Records that have a key in one backup and are withdrawn in another.
    withdrawn_ids: HashSet<RecordId>,
    backup_count: usize,
    /// Records that the newest backup has no readable key for.
    older_only_count: usize,
}

impl Staging {
    fn select_pending_slots(&mut self, keys: &KeyTable, plan: &RestorePlan) -> HashMap<RecordId, Slot> {
        let mut pending_slots = HashMap::new();
        for slot in keys.iter_live() {
            if plan.withdrawals.contains_key(&slot.id) {
                self.withdrawn_ids.insert(slot.id);
            } else if !self.staged_ids.contains(&slot.id) {
                self.older_only_count += usize::from(self.expected_ids.insert(slot.id) && self.backup_count > 0);
                pending_slots.insert(slot.id, *slot);
            }
        }
        self.backup_count += 1;
        pending_slots
    }
}

struct OpenBackup<'a> {
    path: &'a Path,
    keys: &'a KeyTable,
    recovery_key: Option<&'a str>,
}

impl OpenBackup<'_> {
    /// Returns the ids of the records in `slots` that were intact.
    fn stage_records(
        &self,
        store: &mut dyn StoreApi,
        merge_id: MergeId,
        slots: &HashMap<RecordId, Slot>,
        progress: &ProgressBar,
    ) -> Result<Vec<RecordId>> {
        let frames = read_records(self.path, self.keys).inspect_err(|error| tracing::warn!("{error}"));
        let frames = frames.into_iter().flatten();
        let mut records = frames
            .filter_map(|(id, record)| Some((*slots.get(&id)?, record)))
            .peekable();
        let mut intact_ids = Vec::new();
        while records.peek().is_some() {
            let page: Vec<_> = records.by_ref().take(PAGE_SIZE).collect();
            progress.inc(page.len() as u64);
            intact_ids.extend(store.stage_encrypted_records(merge_id, page, self.recovery_key.map(Into::into))?);
        }
        Ok(intact_ids)
    }
}
