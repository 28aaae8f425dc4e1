//! Loads the subjects of an evaluation from a data set, an export or a store.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use indicatif::ProgressBar;

use super::{CommonEvaluationArgs, SIMULATED_DATA_WARNING};
use crate::cli::store_connection::StoreConnection;
use crate::cli::{AppPaths, create_progress_bar};
use crate::dataset::{Dataset, DatasetError, SubjectBlocklist, SubsetLimits, TrainTestSplit, format_exclusions};
use crate::store::exchange::{ExportLayout, purpose_filter};
use crate::store::{AuditAction, StoreApi, StoreError, StoreKind, contains_store};
use crate::visit::Purpose;

/// Which subjects a task uses, and how much of each.
pub struct SubjectSelection<L> {
    pub accepted_layouts: &'static [ExportLayout],
    /// Applied before the split, to exclude the subjects that the task cannot use.
    pub exclude_subjects: fn(&mut Dataset<L>),
    pub geis_per_training_subject: usize,
    pub geis_per_test_subject: usize,
}

/// Reads data sets whose subjects have labels of type `L`.
pub struct DatasetLoader<L> {
    pub purpose: Purpose,
    pub load_from_directory: fn(&Path, &SubjectBlocklist) -> Result<Dataset<L>, DatasetError>,
    pub load_from_store: fn(&mut dyn StoreApi, &ProgressBar) -> Result<Dataset<L>, StoreError>,
    /// A random split halves each stratum.
    pub get_stratum: fn(&L) -> usize,
}

pub struct EvaluationInput<L> {
    pub directory: PathBuf,
    /// `None` unless the subjects come from a booth's store or export.
    pub store_kind: Option<StoreKind>,
    pub split: TrainTestSplit<L>,
}

impl<L> EvaluationInput<L> {
    pub fn format_directory(&self) -> String {
        self.directory.display().to_string()
    }
}

impl<L: Send> DatasetLoader<L> {
    pub fn load_input(
        &self,
        args: &CommonEvaluationArgs,
        app_paths: &AppPaths,
        selection: &SubjectSelection<L>,
    ) -> Result<EvaluationInput<L>> {
        let directory = args
            .dataset_directory
            .clone()
            .unwrap_or_else(|| app_paths.resolve_data_directory());
        let (mut dataset, store_kind) = if contains_store(&directory) {
            self.read_store(&directory, app_paths)?
        } else {
            ensure!(
                args.dataset_directory.is_some(),
                "{}: there are no records in this directory; pass a data set as DIR",
                directory.display()
            );
            self.read_directory(&directory, selection.accepted_layouts)?
        };
        (selection.exclude_subjects)(&mut dataset);
        let split = dataset.load_split(
            self.get_stratum,
            args.seed,
            SubsetLimits {
                subject_count: args.max_training_count.unwrap_or(usize::MAX),
                pass_count: selection.geis_per_training_subject,
            },
            SubsetLimits {
                subject_count: args.max_test_count.unwrap_or(usize::MAX),
                pass_count: selection.geis_per_test_subject,
            },
            &create_progress_bar("Reading"),
        )?;
        for line in format_exclusions(&split.exclusions) {
            tracing::warn!("{line}");
        }
        if store_kind == Some(StoreKind::Simulated) {
            tracing::warn!("{SIMULATED_DATA_WARNING}");
        }
        Ok(EvaluationInput {
            directory,
            store_kind,
            split,
        })
    }

    /// Also records the access in the store's audit log.
    fn read_store(&self, directory: &Path, app_paths: &AppPaths) -> Result<(Dataset<L>, Option<StoreKind>)> {
        let mut store = StoreConnection::open(directory, &app_paths.load_settings()?.records)?.into_store_api();
        let dataset = (self.load_from_store)(&mut *store, &create_progress_bar("Opening the records"))?;
        store.append_audit_entry(AuditAction::Evaluation, dataset.subjects.len())?;
        Ok((dataset, Some(store.get_info()?.get_kind())))
    }

    /// If `directory` is inside an export, reads that whole export, subject to its usage restrictions.
    fn read_directory(
        &self,
        directory: &Path,
        accepted_layouts: &[ExportLayout],
    ) -> Result<(Dataset<L>, Option<StoreKind>)> {
        let root_directory = purpose_filter::find_enclosing_export(directory).unwrap_or_else(|| directory.to_owned());
        let restrictions = purpose_filter::read_restrictions(&root_directory, self.purpose, accepted_layouts)?;
        let dataset = (self.load_from_directory)(&root_directory, &restrictions.excluded_ids)?
            .read_split_lists(&root_directory, &restrictions.excluded_ids)?;
        Ok((dataset, restrictions.kind))
    }
}
