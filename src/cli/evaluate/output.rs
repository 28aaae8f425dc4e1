//! Prints the results of an evaluation, writes its report, and validates output paths.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::input::EvaluationInput;
use super::{CommonEvaluationArgs, SIMULATED_DATA_WARNING};
use crate::cli::print_line;
use crate::dataset::{
    ID_LIST_FILE_NAME, LABELS_FILE_NAME, MEASURES_FILE_NAME, SPLIT_LIST_FILE_NAMES, TrainTestSplit, format_exclusions,
    group_exclusions_by_reason,
};
use crate::io::files::{self, PathContext};
use crate::report::{ExperimentReport, ReportSection, ReportTable};
use crate::research;
use crate::store::StoreKind;
use crate::store::exchange::{DETAILS_FILE, WITHDRAWALS_FILE};

/// Reports and predictions can contain personal data, so other users get no access.
pub const OUTPUT_FILE_MODE: u32 = 0o640;
const REPEAT_DONOR_WARNING: &str =
    "The booth cannot tell when someone donates twice, so a person may be in both halves.";
const PERSONAL_DATA_WARNING: &str = "This page shows some subjects' GEIs with their ids and ages. The data's terms \
                                     apply to it, and if one of them withdraws, it must be made again.";

pub struct EvaluationSummary {
    pub title: &'static str,
    /// The task's own settings, for the report's header.
    pub task_settings: String,
    /// Each method's name and metrics.
    pub method_metrics: Vec<(String, Value)>,
    pub table: ReportTable,
}

/// Prints `summary` as a table or as JSON. `build_sections` is called only if a report was requested.
pub fn write_results<L>(
    args: &CommonEvaluationArgs,
    input: &EvaluationInput<L>,
    summary: &EvaluationSummary,
    build_sections: impl FnOnce() -> research::Result<Vec<ReportSection>>,
) -> Result<()> {
    if !args.prints_json {
        print_line(format!(
            "Subjects: {}\n{}",
            format_subject_counts(&input.split),
            summary.table
        ))?;
    }
    // A single method's metrics are at the top level. Those of several methods are nested under their names.
    let mut json_output = match summary.method_metrics.as_slice() {
        [(_, metrics)] => metrics.clone(),
        method_metrics => method_metrics.iter().cloned().collect(),
    };
    if !input.split.exclusions.is_empty() {
        json_output["left_out"] = json!(group_exclusions_by_reason(&input.split.exclusions));
    }
    if let Some(path) = &args.report_path {
        let sections = build_sections().with_context(|| input.format_directory())?;
        let report = ExperimentReport {
            title: summary.title.into(),
            metadata: list_report_metadata(args, input, &summary.task_settings)?,
            warnings: list_report_warnings(input, &sections),
            sections,
        };
        files::write_atomically(path, report.render_html().as_bytes(), OUTPUT_FILE_MODE).with_path(path)?;
        json_output["experiments"] = report.to_json();
        if !args.prints_json {
            print_line(format!("\nThe report is in {}", path.display()))?;
        }
    }
    if args.prints_json {
        print_line(json_output)?;
    }
    Ok(())
}

fn format_subject_counts<L>(split: &TrainTestSplit<L>) -> String {
    format!(
        "{} for training, {} for the test",
        split.training.len(),
        split.test.len()
    )
}

fn list_report_metadata<L>(
    args: &CommonEvaluationArgs,
    input: &EvaluationInput<L>,
    task_settings: &str,
) -> Result<Vec<(&'static str, String)>> {
    let directory = input.directory.canonicalize().with_path(&input.directory)?;
    let dataset_name = directory.file_name().unwrap_or_default().to_string_lossy();
    let epoch_setting = args
        .epoch_count
        .map(|epoch_count| format!(", {epoch_count} epochs"))
        .unwrap_or_default();
    let today = jiff::ZonedDateTime::now().date();
    Ok(vec![
        ("Data", dataset_name.into_owned()),
        ("Subjects", format_subject_counts(&input.split)),
        (
            "Settings",
            format!("seed {}{epoch_setting}; {task_settings}", args.seed),
        ),
        ("Made", format!("{today}, by gaitbooth {}", env!("CARGO_PKG_VERSION"))),
    ])
}

fn list_report_warnings<L>(input: &EvaluationInput<L>, sections: &[ReportSection]) -> Vec<String> {
    let mut warnings = format_exclusions(&input.split.exclusions);
    match input.store_kind {
        Some(StoreKind::Real) => warnings.push(REPEAT_DONOR_WARNING.into()),
        Some(StoreKind::Simulated) => warnings.push(SIMULATED_DATA_WARNING.into()),
        None => {}
    }
    if sections.iter().any(|section| !section.image_groups.is_empty()) {
        warnings.push(PERSONAL_DATA_WARNING.into());
    }
    warnings
}

/// Call this before the evaluation, so that an unwritable path does not waste a long run.
pub fn check_report_path(args: &CommonEvaluationArgs) -> Result<()> {
    args.report_path.as_deref().map_or(Ok(()), check_writable)
}

pub fn check_writable(path: &Path) -> Result<()> {
    ensure!(
        !path.is_dir(),
        "{}: this is a directory; expected a file path",
        path.display()
    );
    check_not_dataset_file(path)?;
    tempfile::tempfile_in(files::get_parent_directory(path)).with_path(path)?;
    Ok(())
}

/// Fails if `path` exists and has the name of one of a data set's own files.
pub fn check_not_dataset_file(path: &Path) -> Result<()> {
    let has_reserved_name = [
        LABELS_FILE_NAME,
        MEASURES_FILE_NAME,
        ID_LIST_FILE_NAME,
        DETAILS_FILE,
        WITHDRAWALS_FILE,
    ]
    .into_iter()
    .chain(SPLIT_LIST_FILE_NAMES)
    .any(|reserved_name| {
        path.file_name()
            .is_some_and(|name| name.eq_ignore_ascii_case(reserved_name))
    });
    ensure!(
        !has_reserved_name || !path.exists(),
        "{}: this would replace a data set's own table; choose another file name",
        path.display()
    );
    Ok(())
}
