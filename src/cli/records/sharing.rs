//! `exchange`, and the part of `erase` that reaches other booths.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::CommandOutput;
use super::exchange::{format_expiry_predicate, format_nonzero_counts};
use crate::cli::create_progress_bar;
use crate::store::exchange::shared::{
    self, DEFAULT_SECRET_FILE, DeliveryReport, ExchangeConnection, RoundReport, SecretFile,
};
use crate::store::{RecordSettings, StoreApi};

#[derive(clap::Args)]
pub struct ExchangeArgs {
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// The secret that the booths share. It is created for a new exchange, and the booth remembers it
    /// [default: exchange.key in the data directory]
    #[arg(long = "key-file", value_name = "FILE")]
    secret_file: Option<PathBuf>,
}

pub fn run_exchange(
    store: &mut dyn StoreApi,
    arguments: &ExchangeArgs,
    data_directory: &Path,
) -> Result<CommandOutput> {
    let default_path = data_directory.join(DEFAULT_SECRET_FILE);
    let secret_file = arguments
        .secret_file
        .as_deref()
        .map_or(SecretFile::Default(&default_path), SecretFile::Named);
    let connection = ExchangeConnection::open_or_create(store, &arguments.directory, secret_file)?;
    let directory = arguments.directory.display();
    if let Some(path) = &connection.created_secret_file {
        tracing::info!(
            "{} holds the new secret. Give it with --key-file to this museum's other booths only, and keep it apart \
             from {directory}",
            path.display()
        );
    } else if connection.is_new_exchange {
        tracing::info!("{directory} held no exchange, so one is started");
    }
    if connection.foreign_exchange_count > 0 {
        tracing::warn!("{directory} also holds an exchange with another secret, whose booths this one does not reach");
    }
    let report = shared::run_round(store, &connection, &create_progress_bar("Exchanging"))?;
    Ok(CommandOutput {
        json: json!(report),
        text: format_round_report(report),
    })
}

fn format_round_report(report: RoundReport) -> String {
    let details = format_nonzero_counts(&[
        (report.sent_withdrawal_count, "withdrawals were passed on"),
        (
            report.erased_count,
            "were withdrawn at another booth, and are now erased here",
        ),
        (
            report.removed_count,
            "withdrawn or expired ones were removed from the directory",
        ),
        (report.expired_count, &format_expiry_predicate()),
        (
            report.held_for_review_count,
            "stay here until staff accept them in Review",
        ),
        (
            report.damaged_count,
            "are damaged; a booth that has them intact sends them again in its next round",
        ),
        (report.unsupported_count, "need a newer gaitbooth"),
    ]);
    format!(
        "Sent {} records, and added {}.{details}",
        report.sent_count, report.added_count
    )
}

pub enum WithdrawalDelivery {
    NoExchange,
    Sent { directory: PathBuf, report: DeliveryReport },
    Postponed { cause: String },
}

impl WithdrawalDelivery {
    /// Passes the store's withdrawals to the configured exchange, or else to that of the last round.
    pub fn from_attempt(store: &mut dyn StoreApi, settings: &RecordSettings) -> Self {
        let last_directory = match store.load_membership() {
            Ok(Some(membership)) => membership.last_round.directory,
            Ok(None) => return Self::NoExchange,
            Err(error) => {
                return Self::Postponed {
                    cause: error.to_string(),
                };
            }
        };
        let directory = settings.exchange_dir.clone().unwrap_or(last_directory);
        let result = ExchangeConnection::open_joined(store, &directory)
            .and_then(|connection| shared::send_withdrawals(store, &connection));
        match result {
            Ok(report) => Self::Sent { directory, report },
            Err(error) => Self::Postponed {
                cause: error.to_string(),
            },
        }
    }

    pub fn append_to(&self, output: &mut CommandOutput) {
        let line = match self {
            Self::NoExchange => return,
            Self::Sent { directory, .. } => {
                format!(
                    "It has left {}, and each other booth erases it in its next round.",
                    directory.display()
                )
            }
            Self::Postponed { cause } => format!("The other booths learn of it only after the next round: {cause}"),
        };
        output.text = format!("{}\n{line}", output.text);
        output.json["exchange_reached"] = json!(matches!(self, Self::Sent { .. }));
    }
}
