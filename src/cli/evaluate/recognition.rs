//! `gaitbooth evaluate recognition` and `gaitbooth evaluate carrying`.

use anyhow::{Context, Result};
use clap::ValueEnum;
use rayon::prelude::*;
use serde_json::json;

use super::input::{DatasetLoader, EvaluationInput, SubjectSelection};
use super::output::{EvaluationSummary, check_report_path, write_results};
use super::{CommonEvaluationArgs, MethodSelection, create_progress_reporter};
use crate::cli::AppPaths;
use crate::dataset::Dataset;
use crate::io::text::get_value_name;
use crate::report::ReportSection;
use crate::research::recognition::carrying::{self, CarryingMethod};
use crate::research::recognition::{
    self, GeiFeature, OptionalCarryingLabel, RecognitionEvaluation, RecognitionMethod, RecognitionOptions,
    RecognitionProtocol,
};
use crate::research::{self, SampleSplit};
use crate::store::exchange::{ExportLayout, purpose_filter};
use crate::visit::Purpose;

const DATASET_LOADER: DatasetLoader<OptionalCarryingLabel> = DatasetLoader {
    purpose: Purpose::Recognition,
    load_from_directory: Dataset::read_multi_pass_dataset,
    load_from_store: purpose_filter::load_recognition_set,
    get_stratum: |label| label.map_or(0, |label| label as usize + 1),
};

#[derive(clap::Args)]
pub struct EvaluateRecognitionArgs {
    #[arg(
        long,
        value_name = "M",
        default_value = "best",
        ignore_case = true,
        value_parser = MethodSelection::<RecognitionMethod>::create_parser()
    )]
    method: MethodSelection<RecognitionMethod>,
    /// The setting whose scores are printed. A report has both
    #[arg(
        long = "setting",
        value_name = "SETTING",
        default_value = "cooperative",
        ignore_case = true
    )]
    protocol: RecognitionProtocol,
    #[command(flatten)]
    dataset: CarryingDatasetArgs,
    /// The method that the report trains on smaller sets [default: M, but pca-lda for all, dm and the networks]
    #[arg(
        long = "study",
        value_name = "M",
        requires = "report_path",
        ignore_case = true,
        hide_possible_values = true
    )]
    study_method: Option<RecognitionMethod>,
}

#[derive(clap::Args)]
pub struct EvaluateCarryingArgs {
    #[arg(
        long,
        value_name = "M",
        default_value = "msvm",
        ignore_case = true,
        value_parser = MethodSelection::<CarryingMethod>::create_parser()
    )]
    method: MethodSelection<CarryingMethod>,
    #[command(flatten)]
    dataset: CarryingDatasetArgs,
}

#[derive(clap::Args)]
struct CarryingDatasetArgs {
    #[command(flatten)]
    common: CommonEvaluationArgs,
    /// What the methods are given
    #[arg(long, default_value = "gei", ignore_case = true)]
    feature: GeiFeature,
}

impl CarryingDatasetArgs {
    /// Loads the subjects, and applies `feature` to their GEIs.
    fn load_input(
        &self,
        app_paths: &AppPaths,
        selection: &SubjectSelection<OptionalCarryingLabel>,
    ) -> Result<EvaluationInput<OptionalCarryingLabel>> {
        let mut input = DATASET_LOADER.load_input(&self.common, app_paths, selection)?;
        let subjects = input.split.training.par_iter_mut().chain(&mut input.split.test);
        subjects.for_each(|subject| self.feature.transform_geis(&mut subject.geis));
        Ok(input)
    }

    fn build_options(&self) -> RecognitionOptions {
        RecognitionOptions {
            epoch_count: self.common.epoch_count,
            seed: self.common.seed,
        }
    }

    fn format_settings(&self) -> String {
        format!("feature {}", get_value_name(&self.feature))
    }
}

impl EvaluateRecognitionArgs {
    pub fn run_command(self, app_paths: &AppPaths) -> Result<()> {
        let common = &self.dataset.common;
        check_report_path(common)?;
        let writes_report = common.report_path.is_some();
        let needs_training = writes_report || self.method != MethodSelection::Single(RecognitionMethod::Dm);
        let selection = SubjectSelection {
            accepted_layouts: &[ExportLayout::OulpBag, ExportLayout::Opengait],
            exclude_subjects: exclude_single_gei_subjects,
            geis_per_training_subject: if needs_training { 3 } else { 0 },
            geis_per_test_subject: 2,
        };
        let input = self.dataset.load_input(app_paths, &selection)?;
        let split = SampleSplit::from(&input.split);

        let methods = self.method.list_methods();
        let protocols = if writes_report {
            RecognitionProtocol::value_variants()
        } else {
            &[self.protocol]
        };
        let options = self.dataset.build_options();
        let evaluations =
            recognition::compare_methods(&methods, protocols, options, &split, &create_progress_reporter())
                .with_context(|| input.format_directory())?;
        let summary = EvaluationSummary {
            title: "Recognition with carried objects",
            task_settings: self.dataset.format_settings(),
            method_metrics: evaluations
                .iter()
                .filter(|evaluation| evaluation.protocol == self.protocol)
                .map(|evaluation| (evaluation.method_name.clone(), json!(evaluation.metrics)))
                .collect(),
            table: recognition::build_summary_table(&evaluations),
        };
        write_results(common, &input, &summary, || {
            self.build_report_sections(&evaluations, &split)
        })
    }

    fn select_study_method(&self) -> RecognitionMethod {
        use RecognitionMethod::{Dm, Geinet, PcaLda, Siamese};
        self.study_method.unwrap_or(match self.method {
            MethodSelection::All | MethodSelection::Single(Dm | Geinet | Siamese) => PcaLda,
            MethodSelection::Single(method) => method,
        })
    }

    fn build_report_sections(
        &self,
        evaluations: &[RecognitionEvaluation],
        split: &SampleSplit<OptionalCarryingLabel>,
    ) -> research::Result<Vec<ReportSection>> {
        let study_method = self.select_study_method();
        let cached_rates = evaluations
            .iter()
            .filter(|evaluation| evaluation.protocol == RecognitionProtocol::Cooperative)
            .find(|evaluation| evaluation.method_name == get_value_name(&study_method))
            .map(|evaluation| evaluation.metrics.rates);
        let mut sections = recognition::build_report_sections(evaluations);
        sections.push(recognition::run_training_size_study(
            study_method,
            cached_rates,
            self.dataset.build_options(),
            split,
            &create_progress_reporter(),
        )?);
        Ok(sections)
    }
}

impl EvaluateCarryingArgs {
    pub fn run_command(self, app_paths: &AppPaths) -> Result<()> {
        let common = &self.dataset.common;
        check_report_path(common)?;
        let selection = SubjectSelection {
            accepted_layouts: &[ExportLayout::OulpBag],
            exclude_subjects: exclude_unlabelled_subjects,
            geis_per_training_subject: 1,
            geis_per_test_subject: 1,
        };
        let input = self.dataset.load_input(app_paths, &selection)?;
        let split = SampleSplit::from(&input.split);

        let methods = self.method.list_methods();
        let options = self.dataset.build_options();
        let evaluations = carrying::compare_methods(&methods, options, &split, &create_progress_reporter())
            .with_context(|| input.format_directory())?;
        let summary = EvaluationSummary {
            title: "Where belongings are carried",
            task_settings: self.dataset.format_settings(),
            method_metrics: evaluations
                .iter()
                .map(|evaluation| (evaluation.method_name.clone(), json!(evaluation.metrics)))
                .collect(),
            table: carrying::build_summary_table(&evaluations),
        };
        write_results(common, &input, &summary, || {
            Ok(carrying::build_report_sections(&evaluations))
        })
    }
}

fn exclude_single_gei_subjects(dataset: &mut Dataset<OptionalCarryingLabel>) {
    let reason = "there is only one pass (a booth takes three with passes = 3)";
    dataset.exclude_subjects(|subject| (subject.gei_sources.len() < 2).then_some(reason));
}

fn exclude_unlabelled_subjects(dataset: &mut Dataset<OptionalCarryingLabel>) {
    let reason = "there is no carrying label (a booth's staff set them in Review)";
    dataset.exclude_subjects(|subject| subject.labels.is_none().then_some(reason));
}
