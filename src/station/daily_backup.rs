//! The running booth's backup schedule: scrubbing after each erasure, and one backup after each midnight.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use jiff::ZonedDateTime;
use jiff::civil::Date;

use super::record_service::RecordService;
use crate::store::RecordSettings;
use crate::store::backup::{self, BackupError, UnreachedBackup};
use crate::store::{Store, StoreApi};

/// How soon a disk that has been plugged in is scrubbed, or a failed backup retried.
const CHECK_INTERVAL: Duration = Duration::from_secs(300);

#[derive(Default)]
pub struct BackupSchedule {
    last_check_time: Option<Instant>,
    last_directory: Option<PathBuf>,
    /// They also change when a command makes a backup.
    last_markers: Vec<PathBuf>,
    /// The day of a backup that the store could not register, as on a read-only disk, and so cannot find again.
    unregistered_backup_day: Option<Date>,
}

impl BackupSchedule {
    pub fn run_if_due(&mut self, mut records: &RecordService, settings: &RecordSettings) {
        let markers = records
            .load_backup_registry()
            .map(|registry| registry.list_markers())
            .unwrap_or_default();
        if markers != self.last_markers {
            self.last_markers = markers;
            records.update_backup_time();
        }
        let is_due = records.needs_scrub.swap(false, Ordering::Relaxed)
            || self.last_check_time.is_none_or(|time| time.elapsed() > CHECK_INTERVAL)
            || self.last_directory != settings.backup_dir;
        if !is_due {
            return;
        }
        self.last_check_time = Some(Instant::now());
        self.last_directory.clone_from(&settings.backup_dir);

        let directory = settings.backup_dir.as_deref();
        let unreached = backup::scrub_all_directories(&mut records, directory)
            .unwrap_or_default()
            .unreached;
        let scrub_error = unreached.iter().find(|cause| {
            matches!(
                cause,
                UnreachedBackup::Failed(_) | UnreachedBackup::RegistryDamaged { .. }
            )
        });
        let retention_count = settings.backups_kept as usize;
        let backup_error = directory.and_then(|path| self.create_daily_backup(records, path, retention_count).err());

        records.update_backup_time();
        let mut status = records.status.lock();
        status.unreached_backup_count = unreached.len();
        status.backup_error = backup_error
            .map(|error| error.to_string())
            .or(scrub_error.map(ToString::to_string));
    }

    fn create_daily_backup(
        &mut self,
        mut records: &RecordService,
        directory: &Path,
        retention_count: usize,
    ) -> Result<(), BackupError> {
        backup::check_directory_ownership(&mut records, directory)?;
        let today = ZonedDateTime::now().date();
        if self.unregistered_backup_day == Some(today)
            || records.with_store(Store::read_wall_clock).is_err()
            || has_backup_from_today(records, directory)?
        {
            return Ok(());
        }
        let backup_result = backup::create_backup(&mut records, directory, &ProgressBar::hidden());
        if backup_result.is_ok() && !has_backup_from_today(records, directory)? {
            self.unregistered_backup_day = Some(today);
        }
        // Also after a failed backup, whose cause may be a full disk.
        let prune_result = backup::prune_backups(&mut records, directory, retention_count);
        backup_result.and(prune_result).map(drop)
    }
}

/// A backup with a future timestamp comes from a wrong clock, and does not count.
fn has_backup_from_today(mut records: &RecordService, directory: &Path) -> Result<bool, BackupError> {
    let latest_time = backup::find_backup_time_in_directory(&mut records, directory)?;
    let now = ZonedDateTime::now();
    let midnight = now
        .start_of_day()
        .map_or(jiff::Timestamp::MIN, |midnight| midnight.timestamp());
    Ok(latest_time.is_some_and(|time| (midnight..=now.timestamp()).contains(&time)))
}
