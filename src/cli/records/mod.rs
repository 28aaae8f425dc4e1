//! `records`: the donated records, whether or not the booth is running.

mod backups;
mod donors;
mod exchange;
mod sharing;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::app_paths::AppPaths;
use super::store_connection::StoreConnection;
use super::{create_progress_bar, print_line};
use crate::store::RecordSettings;
use crate::store::{StoreApi, StoreError, contains_store, verify_store};

/// The number of damaged records that `verify` names.
const MAX_LISTED_RECORDS: usize = 20;

#[derive(clap::Args)]
pub struct RecordsArgs {
    #[command(subcommand)]
    command: RecordsCommand,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum RecordsCommand {
    /// Print how many there are
    Count,
    /// Check both copies of every record and key, repair one from the other, and name any record that is lost
    Verify,
    /// Print a record with its proof of consent
    Show(donors::ShowArgs),
    /// Erase a record for good
    Erase(donors::ReceiptArgs),
    /// List one day's records, for a donor who has lost their receipt
    Find(donors::FindArgs),
    /// Write the records for researchers, or for another booth
    Export(exchange::ExportArgs),
    /// Print the withdrawal list, for the holders of earlier exports
    Withdrawn,
    /// Merge another booth's export, or a licensed set in the OULP-Age layout
    Import {
        #[arg(value_name = "DIR")]
        directory: PathBuf,
    },
    /// Share donations and withdrawals with the other booths that use a directory
    Exchange(sharing::ExchangeArgs),
    /// Add an encrypted backup to a directory, and erase withdrawn records from the earlier ones
    Backup {
        #[arg(value_name = "DIR")]
        directory: PathBuf,
    },
    /// Delete this booth's older backups in a directory, except any that holds a record which the newest lacks
    Prune(backups::PruneArgs),
    /// Erase expired records, then erase them and withdrawn ones from every backup within reach
    Scrub(backups::ScrubArgs),
    /// Merge a backup, or a directory of them
    Restore(backups::RestoreArgs),
}

/// A command's result, with and without `--json`.
struct CommandOutput {
    json: Value,
    text: String,
}

impl RecordsArgs {
    pub fn run_command(self, paths: &AppPaths) -> Result<()> {
        use RecordsCommand::{Count, Erase, Exchange, Find, Import, Restore, Scrub};
        let settings = match paths.load_settings() {
            Err(error) if matches!(self.command, Erase(_)) => {
                tracing::warn!("the erasure goes ahead without the settings: {error}");
                RecordSettings::default()
            }
            settings => settings?.records,
        };
        let format = if self.json {
            OutputFormat::Json
        } else {
            OutputFormat::Text
        };
        let data_directory = paths.resolve_data_directory();
        let connection = match &self.command {
            Restore(arguments) => {
                arguments.check_data_directory(paths)?;
                StoreConnection::open_or_create(&data_directory, &settings)
            }
            Import { .. } | Exchange(_) => StoreConnection::open_or_create(&data_directory, &settings),
            // A booth that has not been started yet has no records, which is no error.
            Count | Find(_) if !contains_store(&data_directory) => {
                if paths.data_directory.is_some() {
                    tracing::warn!(
                        "{}",
                        StoreError::NoStore {
                            directory: data_directory
                        }
                    );
                }
                let output = if matches!(self.command, Count) {
                    format_count(0)
                } else {
                    donors::format_matches(&[])
                };
                return output.print_output(format);
            }
            _ => StoreConnection::open(&data_directory, &settings),
        };
        let mut store = connection?.into_store_api();

        let reports_scrub = matches!(self.command, Erase(_) | Scrub(_));
        let may_destroy_keys = reports_scrub || matches!(self.command, Import { .. } | Exchange(_) | Restore(_));
        let result = self.command.execute_subcommand(&mut *store, &settings, &data_directory);
        // Also after a failure: an earlier attempt may have been interrupted before its scrub.
        let scrub = may_destroy_keys.then(|| backups::ScrubSummary::from_scrub(&mut *store, &settings));
        let mut output = result?;
        match scrub.transpose()? {
            Some(scrub) if reports_scrub => {
                scrub.append_to(&mut output);
                output.print_output(format)?;
                scrub.check_registry()
            }
            _ => output.print_output(format),
        }
    }
}

impl RecordsCommand {
    fn execute_subcommand(
        self,
        store: &mut dyn StoreApi,
        settings: &RecordSettings,
        data_directory: &Path,
    ) -> Result<CommandOutput> {
        match self {
            Self::Count => Ok(format_count(store.get_info()?.record_count)),
            Self::Verify => run_verify(store),
            Self::Show(arguments) => donors::run_show(store, &arguments),
            Self::Erase(arguments) => donors::run_erase(store, &arguments, settings),
            Self::Find(arguments) => donors::run_find(store, &arguments),
            Self::Export(arguments) => exchange::run_export(store, &arguments),
            Self::Withdrawn => exchange::run_list_withdrawals(store),
            Self::Import { directory } => exchange::run_import(store, &directory),
            Self::Exchange(arguments) => sharing::run_exchange(store, &arguments, data_directory),
            Self::Backup { directory } => backups::run_backup(store, &directory),
            Self::Prune(arguments) => backups::run_prune(store, &arguments, settings),
            Self::Scrub(arguments) => backups::run_scrub(store, &arguments),
            Self::Restore(arguments) => backups::run_restore(store, arguments),
        }
    }
}

impl CommandOutput {
    fn print_output(self, format: OutputFormat) -> Result<()> {
        Ok(match format {
            OutputFormat::Json => print_line(self.json),
            OutputFormat::Text => print_line(self.text),
        }?)
    }
}

#[derive(Clone, Copy)]
enum OutputFormat {
    Json,
    Text,
}

fn format_count(record_count: usize) -> CommandOutput {
    CommandOutput {
        json: json!(record_count),
        text: record_count.to_string(),
    }
}

fn run_verify(store: &mut dyn StoreApi) -> Result<CommandOutput> {
    let report = verify_store(store, &create_progress_bar("Verifying"))?;
    if report.repaired_count > 0 {
        tracing::warn!(
            "{} missing or damaged copies were rebuilt from their other copy",
            report.repaired_count
        );
    }
    let damaged_count = report.damaged_numbers.len() + report.damaged_key_count;
    let mut damaged: Vec<_> = report
        .damaged_numbers
        .iter()
        .take(MAX_LISTED_RECORDS)
        .map(|number| format!("{number:08}"))
        .collect();
    damaged.extend((report.damaged_key_count > 0).then(|| format!("{} keys", report.damaged_key_count)));
    ensure!(
        damaged_count == 0,
        "{damaged_count} damaged and set aside ({}), {} whole; `gaitbooth records restore` repairs them from a backup",
        damaged.join(", "),
        report.intact_count
    );
    let text = match report.intact_count {
        0 => "There are no records to verify.".into(),
        count => format!("All {count} records are whole."),
    };
    Ok(CommandOutput {
        json: json!(report),
        text,
    })
}

fn warn_of_damage(damaged_count: usize) {
    if damaged_count > 0 {
        tracing::warn!("{damaged_count} damaged records are left out; `gaitbooth records verify` names them");
    }
}
