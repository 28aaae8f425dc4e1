//! `backup`, `prune`, `scrub` and `restore`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;

use super::exchange::format_merge_report;
use super::{CommandOutput, warn_of_damage};
use crate::cli::app_paths::AppPaths;
use crate::cli::create_progress_bar;
use crate::cli::setup::resolve_key_argument;
use crate::store::RecordSettings;
use crate::store::StoreApi;
use crate::store::backup::{self, DateCheck, RestoreMode, RestoreOptions, ScrubReport, UnreachedBackup};

const DRILL_DIRECTORY_ERROR: &str = "a drill needs a new directory of its own; name one with --data-dir";

#[derive(clap::Args)]
pub struct PruneArgs {
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// How many backups to keep [default: backups_kept in the settings]
    #[arg(long = "keep", value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    retention_count: Option<u32>,
}

#[derive(clap::Args)]
pub struct ScrubArgs {
    /// A directory of backups that erasures should reach from now on
    #[arg(value_name = "DIR")]
    directory: Option<PathBuf>,
    /// Take DIR off the list instead, as its backups have been destroyed
    #[arg(long, requires = "directory")]
    forget: bool,
}

#[derive(clap::Args)]
pub struct RestoreArgs {
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// For a backup from another machine; "-" reads it from standard input
    #[arg(long, value_name = "KEY")]
    recovery_key: Option<String>,
    /// This is only a test of the backup, in a new --data-dir, so erasures here must not reach it
    #[arg(long)]
    drill: bool,
    /// The clock is right, though records have expired by it since the backup
    #[arg(long)]
    date_is_right: bool,
}

impl RestoreArgs {
    pub fn check_data_directory(&self, paths: &AppPaths) -> Result<()> {
        ensure!(!self.drill || paths.data_directory.is_some(), DRILL_DIRECTORY_ERROR);
        Ok(())
    }
}

pub fn run_backup(store: &mut dyn StoreApi, directory: &Path) -> Result<CommandOutput> {
    let report = backup::create_backup(store, directory, &create_progress_bar("Backing up"))?;
    warn_of_damage(report.damaged_count);
    for warning in &report.warnings {
        tracing::warn!(
            "erasures may not reach the backups here until `gaitbooth records scrub DIR` succeeds: {warning}"
        );
    }
    let path = report.path.display().to_string();
    let record_count = report.record_count;
    Ok(CommandOutput {
        json: json!({ "records": record_count, "damaged": report.damaged_count, "path": path }),
        text: format!(
            "Backed up {record_count} records to {path}. On another machine they need the recovery key from \
             `gaitbooth setup`."
        ),
    })
}

pub fn run_prune(store: &mut dyn StoreApi, arguments: &PruneArgs, settings: &RecordSettings) -> Result<CommandOutput> {
    let retention_count = arguments.retention_count.unwrap_or(settings.backups_kept);
    // A backup with a withdrawal that the store lacks would be kept.
    backup::scrub_all_directories(store, None)?;
    let pruned_count = backup::prune_backups(store, &arguments.directory, retention_count as usize)?;
    Ok(CommandOutput {
        json: json!({ "pruned": pruned_count }),
        text: format!("Deleted {pruned_count} backups."),
    })
}

/// The scrub itself follows every command that may destroy a key.
pub fn run_scrub(store: &mut dyn StoreApi, arguments: &ScrubArgs) -> Result<CommandOutput> {
    match &arguments.directory {
        Some(directory) if arguments.forget => backup::unregister_directory(store, directory)?,
        Some(directory) => backup::register_directory(store, directory)?,
        None => {}
    }
    let expired_count = store.expire_records()?;
    if let unconfirmed_count @ 1.. = store.preview_expiry()?.expiring_count {
        tracing::warn!(
            "{unconfirmed_count} records have expired by a date that is not trusted yet; if it is right, run \
             `gaitbooth setup --date-is-right`"
        );
    }
    let text = if expired_count > 0 {
        format!("{expired_count} expired records are erased.")
    } else {
        String::new()
    };
    Ok(CommandOutput {
        json: json!({ "expired": expired_count }),
        text,
    })
}

pub fn run_restore(store: &mut dyn StoreApi, arguments: RestoreArgs) -> Result<CommandOutput> {
    let recovery_key = arguments.recovery_key.map(resolve_key_argument).transpose()?;
    ensure!(
        !arguments.drill || store.get_info()?.record_count == 0,
        DRILL_DIRECTORY_ERROR
    );
    let options = RestoreOptions {
        recovery_key: recovery_key.as_deref(),
        mode: if arguments.drill {
            RestoreMode::Drill
        } else {
            RestoreMode::Takeover
        },
        date_check: if arguments.date_is_right {
            DateCheck::Confirmed
        } else {
            DateCheck::Required
        },
    };
    let report = backup::restore_backups(store, &arguments.directory, options, &create_progress_bar("Restoring"))?;
    ensure!(
        report.damaged_count == 0,
        "{}: {} records are damaged in every backup here; the rest are restored",
        arguments.directory.display(),
        report.damaged_count
    );
    Ok(format_merge_report(report.merge))
}

pub struct ScrubSummary(ScrubReport);

impl ScrubSummary {
    pub fn from_scrub(store: &mut dyn StoreApi, settings: &RecordSettings) -> Result<Self> {
        Ok(Self(backup::scrub_all_directories(
            store,
            settings.backup_dir.as_deref(),
        )?))
    }

    pub fn append_to(&self, output: &mut CommandOutput) {
        let reached: Vec<String> = self
            .0
            .reached
            .iter()
            .map(|directory| directory.display().to_string())
            .collect();
        let unreached: Vec<String> = self.0.unreached.iter().map(ToString::to_string).collect();
        let mut lines = vec![std::mem::take(&mut output.text)];
        lines.extend(
            reached
                .iter()
                .map(|directory| format!("No backup in {directory} holds an erased record.")),
        );
        if !unreached.is_empty() {
            lines.push("These were not reached, and may still hold one; `records scrub` tries again:".into());
            lines.extend(unreached.iter().map(|cause| format!("  {cause}")));
        } else if reached.is_empty() {
            lines.push("The booth knows of no backups.".into());
        }
        output.text = lines.join("\n").trim().into();
        output.json["backups"] = json!({ "reached": reached, "unreached": unreached });
    }

    /// An unreached backup that is named is a result. Not knowing where the backups are is a failure.
    pub fn check_registry(self) -> Result<()> {
        let damage = self
            .0
            .unreached
            .into_iter()
            .find(|cause| matches!(cause, UnreachedBackup::RegistryDamaged { .. }));
        damage.map_or(Ok(()), |cause| Err(cause.into()))
    }
}
