//! Decides whether a booth opens the wizard without a PIN.
//!
//! The absence of a file never grants access. The wizard needs a marker file, which is created only for a booth with no
//! usage files, and which setting a PIN replaces. A booth whose PIN file is lost therefore stays locked.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::io::files::{self, FileError, PathContext};
use crate::station::config::StationConfig;
use crate::station::record_service::RecordService;
use crate::station::staff::pin::{self, PinState};
use crate::station::statistics::VisitCounts;
use crate::store::{RecordSettings, StoreApi, contains_store, resolve_key_file};

const MARKER_FILE_NAME: &str = "setup.json";
/// Holds the `backup_dir` that the wizard selected without a PIN.
const BACKUP_MARKER_FILE_NAME: &str = "setup-backup.json";
const MARKER_FILE_MODE: u32 = 0o644;
const DATA_DIRECTORY_MODE: u32 = 0o750;
/// Files that show that a booth has had visitors or a calibration, even if its store is lost.
const USAGE_FILE_NAMES: [&str; 3] = ["counts.json", "daily", "landmarks.json"];

/// The content of the marker file, which is deleted when set-up is finished.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum SetupStage {
    AwaitingPin,
    AwaitingRecoveryKey,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WizardOffer {
    FirstStart,
    /// The PIN was left for later at an earlier start, and no visitor has played since.
    Repeated,
}

/// Must be called before the store is opened. Marks a new booth as awaiting its PIN.
pub fn prepare_offer(config: &StationConfig) -> Option<WizardOffer> {
    if !config.offers_wizard {
        return None;
    }
    let directory = &config.data_directory;
    let (stage, offer) = match read_stage(directory) {
        Some(SetupStage::AwaitingPin) if has_pin_file(directory) => (SetupStage::AwaitingRecoveryKey, None),
        // Invalid settings may name external storage.
        _ if config.settings_error.is_some() => return None,
        _ if has_external_storage(directory, &config.appearance.settings.records) => return None,
        Some(SetupStage::AwaitingPin) => return (!has_counted_visits(directory)).then_some(WizardOffer::Repeated),
        None if !has_usage_files(directory) => (SetupStage::AwaitingPin, Some(WizardOffer::FirstStart)),
        _ => return None,
    };
    write_stage(directory, stage)
        .inspect_err(|error| tracing::warn!("the set-up wizard is unavailable: {error}"))
        .ok()?;
    offer
}

/// Whether `data_directory` holds a PIN file, a store, a master key, counts or a calibration.
pub fn has_usage_files(data_directory: &Path) -> bool {
    let mut paths = USAGE_FILE_NAMES
        .iter()
        .map(|name| data_directory.join(name))
        .chain([resolve_key_file(data_directory, None)]);
    has_pin_file(data_directory)
        || contains_store(data_directory)
        || paths.any(|path| path.try_exists().unwrap_or(true))
}

fn has_pin_file(data_directory: &Path) -> bool {
    pin::read_state(data_directory) != PinState::Missing
}

/// Whether `settings` name storage that the wizard did not select in `data_directory`. Such a booth is configured, and
/// its data disk may be unmounted. The paths are not inspected, as their disks may be unmounted too.
fn has_external_storage(data_directory: &Path, settings: &RecordSettings) -> bool {
    let selected_directory: Option<PathBuf> =
        files::read_json(&data_directory.join(BACKUP_MARKER_FILE_NAME)).unwrap_or_default();
    settings.key_file.is_some()
        || settings.exchange_dir.is_some()
        || (settings.backup_dir.is_some() && settings.backup_dir != selected_directory)
}

/// Unreadable counts may hold visits.
fn has_counted_visits(data_directory: &Path) -> bool {
    let Ok(VisitCounts { daily, .. }) = VisitCounts::read_from_directory(data_directory) else {
        return true;
    };
    !daily.undated_outcomes.is_empty() || daily.days.values().any(|day| day.visits > 0)
}

/// Records that the wizard selected `backup_directory` before the booth had a PIN.
pub(super) fn record_backup_directory(data_directory: &Path, backup_directory: &Path) -> Result<(), FileError> {
    let path = data_directory.join(BACKUP_MARKER_FILE_NAME);
    files::write_json(&path, &backup_directory, MARKER_FILE_MODE).with_path(&path)
}

pub fn is_recovery_key_unconfirmed(data_directory: &Path) -> bool {
    read_stage(data_directory).is_some()
}

/// Whether the store opens and has never held a record. Blocks on the disk.
pub fn has_empty_store(mut records: &RecordService) -> bool {
    records.list_slots().is_ok_and(|slots| slots.is_empty())
}

/// For a running booth, whose own store satisfies [`has_usage_files`]. Does not wait for the store.
pub fn has_pin_or_records(records: &RecordService) -> bool {
    has_pin_file(&records.data_directory) || records.get_status().record_count > 0
}

/// From now on the screen offers neither a PIN-free wizard nor the recovery key.
pub fn finish_setup(data_directory: &Path) -> Result<(), FileError> {
    files::remove_if_exists(&data_directory.join(MARKER_FILE_NAME))?;
    files::remove_if_exists(&data_directory.join(BACKUP_MARKER_FILE_NAME))?;
    files::sync_path(data_directory)
}

/// A damaged marker counts as absent.
pub(super) fn read_stage(data_directory: &Path) -> Option<SetupStage> {
    files::read_json(&data_directory.join(MARKER_FILE_NAME)).ok()?
}

pub(super) fn write_stage(data_directory: &Path, stage: SetupStage) -> Result<(), FileError> {
    let path = data_directory.join(MARKER_FILE_NAME);
    DirBuilder::new()
        .recursive(true)
        .mode(DATA_DIRECTORY_MODE)
        .create(data_directory)
        .and_then(|()| files::write_json(&path, &stage, MARKER_FILE_MODE))
        .with_path(&path)
}
