//! Readers for research data sets. Every subject that is not used is reported with a reason.
//!
//! The exclusion reasons are keys in JSON output, so their text must not change.

mod ages;
mod error;
mod gei_source;
mod passes;
mod split;
mod split_lists;
mod subject_ids;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

pub use ages::{AgeLabels, LABELS_FILE_NAME, MEASURES_FILE_NAME};
pub use error::DatasetError;
pub use gei_source::GeiSource;
pub use passes::{ID_LIST_FILE_NAME, PARTITION_FILE_NAME};
pub use split::{LoadedSubject, SplitPartition, SplitSubset, SubsetLimits, TrainTestSplit, split_stratified};
pub use split_lists::SPLIT_LIST_FILE_NAMES;
pub use subject_ids::normalise_id;

use crate::io::table::{CsvRow, CsvTable};

pub const GEI_DIRECTORY: &str = "GEI";

pub struct DatasetSubject<L> {
    pub id: String,
    pub labels: L,
    /// Never empty. If there are several passes, the first is the one with a carried object.
    pub gei_sources: Vec<GeiSource>,
}

/// An unusable subject.
pub struct SubjectExclusion {
    pub id: String,
    /// Also a key in JSON output.
    pub reason: &'static str,
}

impl SubjectExclusion {
    pub fn new(id: String, reason: &'static str) -> Self {
        Self { id, reason }
    }
}

/// A usable subject, or the reason for its exclusion.
type SubjectOrExclusion<L> = Result<DatasetSubject<L>, &'static str>;

/// The exclusion reason of each subject that must not be used, keyed by [`normalise_id`].
pub type SubjectBlocklist = HashMap<String, &'static str>;

pub struct Dataset<L> {
    pub subjects: Vec<DatasetSubject<L>>,
    pub exclusions: Vec<SubjectExclusion>,
    /// The indices in `subjects` of each subset, if the data set defines a split.
    split_indices: Option<SplitPartition<usize>>,
}

impl<L> Default for Dataset<L> {
    fn default() -> Self {
        Self {
            subjects: Vec::new(),
            exclusions: Vec::new(),
            split_indices: None,
        }
    }
}

impl<L> Dataset<L> {
    /// Adds a subject or an exclusion for each row of `table`. Calls `parse_subject` with the id and the row, unless
    /// the id is in `blocklist`.
    fn from_table(
        table: &CsvTable,
        id_column: usize,
        blocklist: &SubjectBlocklist,
        mut parse_subject: impl FnMut(&str, &CsvRow) -> Result<SubjectOrExclusion<L>, DatasetError>,
    ) -> Result<Self, DatasetError> {
        let mut dataset = Self::default();
        let mut normalised_ids = HashSet::new();
        for row in table.iter_rows() {
            let row = row?;
            let id = row.get_text(id_column);
            if id.is_empty() {
                return Err(row.create_error("the id is missing".into()).into());
            }
            if !normalised_ids.insert(normalise_id(id)) {
                return Err(row.create_error(format!("the id {id} is repeated")).into());
            }
            let subject = match blocklist.get(&normalise_id(id)) {
                Some(&reason) => Err(reason),
                None => parse_subject(id, &row)?,
            };
            dataset.add_subject(id, subject);
        }
        Ok(dataset)
    }

    /// Adds an exclusion for each image or directory in `paths_by_id` that matches no row of the table. The keys are
    /// normalised ids.
    fn exclude_unlisted(&mut self, mut paths_by_id: HashMap<String, PathBuf>) {
        let subject_ids = self.subjects.iter().map(|subject| &subject.id);
        let excluded_ids = self.exclusions.iter().map(|exclusion| &exclusion.id);
        for id in subject_ids.chain(excluded_ids) {
            paths_by_id.remove(&normalise_id(id));
        }
        let unlisted_ids: BTreeSet<String> = paths_by_id
            .values()
            .map(|path| subject_ids::get_entry_stem(path))
            .collect();
        self.exclusions.extend(
            unlisted_ids
                .into_iter()
                .map(|id| SubjectExclusion::new(id, "the table has no row")),
        );
    }

    /// Adds `subject`, or an exclusion of `id` if `subject` is an exclusion reason.
    pub fn add_subject(&mut self, id: &str, subject: Result<DatasetSubject<L>, &'static str>) {
        match subject {
            Ok(subject) => self.subjects.push(subject),
            Err(reason) => self.exclusions.push(SubjectExclusion::new(id.into(), reason)),
        }
    }

    /// Excludes each subject for which `find_reason` returns a reason, and removes it from the split.
    pub fn exclude_subjects(&mut self, find_reason: impl Fn(&DatasetSubject<L>) -> Option<&'static str>) {
        let mut new_indices = Vec::new();
        for subject in std::mem::take(&mut self.subjects) {
            if let Some(reason) = find_reason(&subject) {
                new_indices.push(None);
                self.exclusions.push(SubjectExclusion::new(subject.id, reason));
            } else {
                new_indices.push(Some(self.subjects.len()));
                self.subjects.push(subject);
            }
        }
        if let Some(SplitPartition { training, test }) = &mut self.split_indices {
            for indices in [training, test] {
                *indices = indices.iter().filter_map(|&old_index| new_indices[old_index]).collect();
            }
        }
    }
}

/// Returns the excluded ids for each reason.
pub fn group_exclusions_by_reason(exclusions: &[SubjectExclusion]) -> BTreeMap<&'static str, Vec<&str>> {
    let mut ids_by_reason: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for SubjectExclusion { id, reason } in exclusions {
        ids_by_reason.entry(*reason).or_default().push(id);
    }
    ids_by_reason
}

/// Returns a report line for each reason, with the number of ids and the first of them.
pub fn format_exclusions(exclusions: &[SubjectExclusion]) -> Vec<String> {
    const MAX_LISTED_ID_COUNT: usize = 20;
    let format_line = |(reason, ids): (&str, Vec<&str>)| {
        let id_count = ids.len();
        let listed_ids = ids[..id_count.min(MAX_LISTED_ID_COUNT)].join(", ");
        let suffix = if id_count > MAX_LISTED_ID_COUNT {
            " and more"
        } else {
            ""
        };
        format!("{id_count} left out, as {reason}: {listed_ids}{suffix}")
    };
    group_exclusions_by_reason(exclusions)
        .into_iter()
        .map(format_line)
        .collect()
}
