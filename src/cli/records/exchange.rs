//! `export`, `withdrawn` and `import`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::{CommandOutput, warn_of_damage};
use crate::cli::create_progress_bar;
use crate::store::exchange::{self, ExportLayout, ExportOptions};
use crate::store::{MergeReport, StoreApi};
use crate::visit::Purpose;

#[derive(clap::Args)]
pub struct ExportArgs {
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    #[arg(long, default_value = "oulp-age")]
    layout: ExportLayout,
    /// Only donors who agreed to this are included [default: age for oulp-age, else recognition]
    #[arg(long)]
    purpose: Option<Purpose>,
    /// Leave out records that came from a licensed set
    #[arg(long)]
    donated_only: bool,
}

pub fn run_export(store: &mut dyn StoreApi, arguments: &ExportArgs) -> Result<CommandOutput> {
    let default_purpose = if arguments.layout == ExportLayout::OulpAge {
        Purpose::Age
    } else {
        Purpose::Recognition
    };
    let options = ExportOptions {
        layout: arguments.layout,
        purpose: arguments.purpose.unwrap_or(default_purpose),
        excludes_licensed: arguments.donated_only,
    };
    let manifest = exchange::export_records(store, &arguments.directory, options, &create_progress_bar("Exporting"))?;
    warn_of_damage(manifest.damaged_count);
    let details = format_nonzero_counts(&[
        (
            manifest.licensed_count,
            "of them are from a licensed set, whose terms apply",
        ),
        (
            manifest.held_for_review_count,
            "more are left out until staff accept them in Review",
        ),
        (manifest.damaged_count, "more are damaged, and are left out"),
    ]);
    let text = format!(
        "Exported {} records to {}.{details}",
        manifest.record_count,
        arguments.directory.display()
    );
    Ok(CommandOutput {
        json: json!(manifest),
        text,
    })
}

pub fn run_list_withdrawals(store: &mut dyn StoreApi) -> Result<CommandOutput> {
    let withdrawals = exchange::list_withdrawals(store)?;
    Ok(CommandOutput {
        json: withdrawals.iter().map(|slot| format!("{:08}", slot.number)).collect(),
        text: exchange::format_withdrawal_table(&withdrawals).trim().into(),
    })
}

pub fn run_import(store: &mut dyn StoreApi, directory: &Path) -> Result<CommandOutput> {
    Ok(format_merge_report(exchange::import_records(
        store,
        directory,
        &create_progress_bar("Importing"),
    )?))
}

pub fn format_merge_report(report: MergeReport) -> CommandOutput {
    let details = format_nonzero_counts(&[
        (report.duplicate_count, "were here already"),
        (
            report.omitted_count - report.expired_count,
            "are withdrawn, and were left out",
        ),
        (report.expired_count, &format_expiry_predicate()),
        (
            report.erased_count,
            "were withdrawn at the source, and are now erased here",
        ),
        (report.repaired_count, "damaged ones were repaired"),
    ]);
    CommandOutput {
        json: json!(report),
        text: format!("Added {} records.{details}", report.added_count),
    }
}

pub fn format_expiry_predicate() -> String {
    format!(
        "have expired by today, {}, and were left out",
        jiff::ZonedDateTime::now().date()
    )
}

pub fn format_nonzero_counts(counts: &[(usize, &str)]) -> String {
    counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, predicate)| format!(" {count} {predicate}."))
        .collect()
}
