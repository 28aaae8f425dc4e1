//! `gaitbooth evaluate age`.

use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::input::{DatasetLoader, SubjectSelection};
use super::output::{
    EvaluationSummary, OUTPUT_FILE_MODE, check_not_dataset_file, check_report_path, check_writable, write_results,
};
use super::{CommonEvaluationArgs, MethodSelection, create_progress_reporter};
use crate::cli::{AppPaths, create_range_parser};
use crate::dataset::{AgeLabels, Dataset};
use crate::io::files::PathContext;
use crate::io::table::escape_formula;
use crate::io::text::get_value_name;
use crate::report::ReportSection;
use crate::research::age::{self, AgeEvaluation, AgeMethod, AgeMethodOptions, AgeSample, AgeStudy};
use crate::research::{self, SampleSplit};
use crate::store::exchange::{ExportLayout, purpose_filter};
use crate::visit::Purpose;

const DATASET_LOADER: DatasetLoader<AgeLabels> = DatasetLoader {
    purpose: Purpose::Age,
    load_from_directory: Dataset::read_age_dataset,
    load_from_store: purpose_filter::load_age_set,
    get_stratum: |_| 0,
};

const SUBJECT_SELECTION: SubjectSelection<AgeLabels> = SubjectSelection {
    accepted_layouts: &[ExportLayout::OulpAge, ExportLayout::OulpBag],
    exclude_subjects: |_| {},
    geis_per_training_subject: 1,
    geis_per_test_subject: 1,
};

#[derive(clap::Args)]
pub struct EvaluateAgeArgs {
    #[arg(
        long,
        value_name = "M",
        default_value = "booth",
        ignore_case = true,
        value_parser = MethodSelection::<AgeMethod>::create_parser()
    )]
    method: MethodSelection<AgeMethod>,
    #[command(flatten)]
    common: CommonEvaluationArgs,
    /// The size of gpr's active set
    #[arg(
        long = "k",
        value_name = "K",
        default_value_t = 1000,
        value_parser = clap::value_parser!(u32).range(1..=20_000)
    )]
    active_set_size: u32,
    /// The width of gpr's kernel, for pixels from 0 to 1
    #[arg(
        long = "width",
        value_name = "W",
        default_value_t = 12.0,
        value_parser = create_range_parser(0.01..=10_000.0)
    )]
    kernel_width: f64,
    /// Take the SVRs' C and ε from the spread of the training ages, in place of the paper's values
    #[arg(long = "svr-from-ages")]
    derives_svr_parameters: bool,
    /// The method that the report's experiments train again and again [default: M, but svr-gaussian, as in the paper,
    /// for all, fusion and cnn]
    #[arg(
        long = "study",
        value_name = "M",
        requires = "report_path",
        ignore_case = true,
        hide_possible_values = true
    )]
    study_method: Option<AgeMethod>,
    /// The report's random splits
    #[arg(
        long = "repeats",
        value_name = "N",
        default_value_t = 10,
        value_parser = clap::value_parser!(u16).range(..=1000)
    )]
    split_count: u16,
    /// Write each test subject's id, age and estimate
    #[arg(long = "predictions", value_name = "FILE")]
    predictions_path: Option<PathBuf>,
}

impl EvaluateAgeArgs {
    pub fn run_command(self, app_paths: &AppPaths) -> Result<()> {
        let options = AgeMethodOptions {
            active_set_size: self.active_set_size as usize,
            kernel_width: self.kernel_width as f32,
            derives_svr_parameters: self.derives_svr_parameters,
            minor_fraction: app_paths.load_settings()?.age.minors_share,
            epoch_count: self.common.epoch_count,
            seed: self.common.seed,
        };
        if let Some(path) = &self.predictions_path {
            check_predictions_path(path, self.common.report_path.as_deref())?;
        }
        check_report_path(&self.common)?;
        let input = DATASET_LOADER.load_input(&self.common, app_paths, &SUBJECT_SELECTION)?;
        let split = SampleSplit::from(&input.split);
        if self.common.report_path.is_some() {
            self.select_study_method()
                .check_training_size(split.training.len())
                .with_context(|| input.format_directory())?;
        }

        let methods = self.method.list_methods();
        let evaluations = age::compare_methods(&methods, options, &split, &create_progress_reporter())
            .with_context(|| input.format_directory())?;
        if let Some(path) = &self.predictions_path {
            write_predictions(path, &evaluations, &split.test).with_path(path)?;
        }
        let summary = EvaluationSummary {
            title: "Age from gait",
            task_settings: format_settings(options),
            method_metrics: evaluations
                .iter()
                .map(|evaluation| (evaluation.method_name.clone(), json!(evaluation.metrics)))
                .collect(),
            table: age::build_summary_table(&evaluations),
        };
        write_results(&self.common, &input, &summary, || {
            self.build_report_sections(&evaluations, options, &split)
        })
    }

    fn select_study_method(&self) -> AgeMethod {
        self.study_method.unwrap_or(match self.method {
            MethodSelection::All | MethodSelection::Single(AgeMethod::Fusion | AgeMethod::Cnn) => {
                AgeMethod::SvrGaussian
            }
            MethodSelection::Single(method) => method,
        })
    }

    fn build_report_sections(
        &self,
        evaluations: &[AgeEvaluation],
        options: AgeMethodOptions,
        split: &SampleSplit<AgeLabels>,
    ) -> research::Result<Vec<ReportSection>> {
        let progress = create_progress_reporter();
        let study = AgeStudy {
            method: self.select_study_method(),
            options,
            training_samples: &split.training,
            test_samples: &split.test,
            split_count: self.split_count.into(),
            progress: &progress,
        };
        let cached_estimates = evaluations
            .iter()
            .find(|evaluation| evaluation.method_name == get_value_name(&study.method))
            .map(|evaluation| evaluation.estimates.clone());
        let mut sections = age::build_comparison_sections(evaluations, split, &progress);
        sections.extend(study.run_all_studies(cached_estimates)?);
        Ok(sections)
    }
}

fn format_settings(options: AgeMethodOptions) -> String {
    let parameter_source = if options.derives_svr_parameters {
        "from the ages"
    } else {
        "as in the paper"
    };
    format!(
        "gpr with K = {} and width {}; SVR constants {parameter_source}",
        options.active_set_size, options.kernel_width
    )
}

fn check_predictions_path(path: &Path, report_path: Option<&Path>) -> Result<()> {
    check_not_dataset_file(path)?;
    match path.metadata() {
        Ok(metadata) if metadata.is_file() => drop(File::options().append(true).open(path).with_path(path)?),
        // Do not open a pipe or a device as a test: closing it could end the stream.
        Ok(metadata) if !metadata.is_dir() => {}
        _ => check_writable(path)?,
    }
    let absolute_report_path = report_path.map(path::absolute).transpose()?;
    ensure!(
        absolute_report_path != Some(path::absolute(path)?),
        "--predictions and --report need two files, but both name {}",
        path.display()
    );
    Ok(())
}

/// Writes a CSV file with an `estimate` column or, for several methods, one column per method name.
fn write_predictions(path: &Path, evaluations: &[AgeEvaluation], test_samples: &[&AgeSample]) -> std::io::Result<()> {
    let file = File::options()
        .write(true)
        .create(true)
        .truncate(true)
        .mode(OUTPUT_FILE_MODE)
        .open(path)?;
    let mut writer = csv::Writer::from_writer(file);
    let mut header = vec!["id", "age"];
    if evaluations.len() == 1 {
        header.push("estimate");
    } else {
        header.extend(evaluations.iter().map(|evaluation| evaluation.method_name.as_str()));
    }
    writer.write_record(header)?;
    for (sample_index, sample) in test_samples.iter().enumerate() {
        let mut fields = vec![escape_formula(&sample.id).into(), sample.labels.age.0.to_string()];
        fields.extend(
            evaluations
                .iter()
                .map(|evaluation| format!("{:.4}", evaluation.estimates[sample_index])),
        );
        writer.write_record(fields)?;
    }
    writer.flush()
}
