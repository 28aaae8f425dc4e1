//! Data sets with several passes (recorded walks) per subject: the OULP-Bag layout, and the silhouette sequences of
//! CASIA-B's side view.

use std::path::{Path, PathBuf};

use super::subject_ids::{get_entry_stem, index_entries_by_id, normalise_id};
use super::{Dataset, DatasetError, DatasetSubject, GEI_DIRECTORY, GeiSource, SubjectBlocklist, SubjectExclusion};
use crate::capture::is_image_file;
use crate::gait::CarryingLabel;
use crate::io::files::{PathContext, find_ignoring_case};
use crate::io::table::{CsvError, CsvRow, CsvTable};

pub const ID_LIST_FILE_NAME: &str = "id_list.csv";
/// OpenGait's split. The silhouettes beside it face left; those of an export without it face right.
pub const PARTITION_FILE_NAME: &str = "partition.json";
const ID_COLUMN_NAME: &str = "Subject_id";
/// The passes of OULP-Bag. Only the first has a carried object.
const PASS_NAMES: [&str; 3] = ["A1", "A2", "A3"];
/// The CASIA-B sequences that correspond to [`PASS_NAMES`].
const CASIA_PASS_NAMES: [&str; 3] = ["bg-01", "nm-01", "nm-02"];
const SIDE_VIEW_DIRECTORY: &str = "090";
const MISSING_FIRST_PASS_REASON: &str = "there is no pass with belongings (A1)";

impl Dataset<Option<CarryingLabel>> {
    pub fn read_multi_pass_dataset(directory: &Path, blocklist: &SubjectBlocklist) -> Result<Self, DatasetError> {
        // Report an unreadable directory as such, not as a missing table.
        directory.read_dir().with_path(directory)?;
        let id_list_path = find_ignoring_case(directory, ID_LIST_FILE_NAME);
        if id_list_path.exists() {
            Self::from_id_list(&id_list_path, &find_ignoring_case(directory, GEI_DIRECTORY), blocklist)
        } else {
            Self::from_sequences(directory, blocklist)
        }
    }

    fn from_id_list(
        id_list_path: &Path,
        gei_directory: &Path,
        blocklist: &SubjectBlocklist,
    ) -> Result<Self, DatasetError> {
        let mut column_names = vec![ID_COLUMN_NAME];
        column_names.extend(PASS_NAMES);
        column_names.extend(CarryingLabel::ALL.map(CarryingLabel::get_code));
        let table = CsvTable::read_file(id_list_path, &column_names)?;
        let directories_by_id = index_entries_by_id(gei_directory, Path::is_dir)?;
        let id_column = table.require_column(ID_COLUMN_NAME)?;

        let mut dataset = Self::from_table(&table, id_column, blocklist, |id, row| {
            let carrying_label = parse_carrying_label(&table, row, id)?;
            if !parse_flag(&table, row, PASS_NAMES[0], id)? {
                return Ok(Err(MISSING_FIRST_PASS_REASON));
            }
            let subject_directory = directories_by_id
                .get(&normalise_id(id))
                .ok_or_else(|| row.create_error(format!("{} has no directory for {id}", gei_directory.display())))?;
            let mut gei_sources = Vec::new();
            for (pass_name, pass_path) in PASS_NAMES.into_iter().zip(find_pass_files(subject_directory)?) {
                if parse_flag(&table, row, pass_name, id)? {
                    let Some(pass_path) = pass_path else {
                        let message = format!("{} has no image for {pass_name} of {id}", subject_directory.display());
                        return Err(row.create_error(message).into());
                    };
                    gei_sources.push(GeiSource::File(pass_path));
                }
            }
            Ok(Ok(DatasetSubject {
                id: get_entry_stem(subject_directory),
                labels: carrying_label,
                gei_sources,
            }))
        })?;
        dataset.exclude_unlisted(directories_by_id);
        Ok(dataset)
    }

    /// Reads `<subject>/<pass>/090/`, either directly in `directory` or under `silhouettes`, as in the booth's OpenGait
    /// export.
    fn from_sequences(directory: &Path, blocklist: &SubjectBlocklist) -> Result<Self, DatasetError> {
        let silhouette_directory = find_ignoring_case(directory, "silhouettes");
        let root_directory = if silhouette_directory.is_dir() {
            &silhouette_directory
        } else {
            directory
        };
        let mut subject_directories: Vec<PathBuf> = index_entries_by_id(root_directory, Path::is_dir)?
            .into_values()
            .collect();
        alphanumeric_sort::sort_path_slice(&mut subject_directories);

        let create_source = if find_ignoring_case(directory, PARTITION_FILE_NAME).exists() {
            GeiSource::LeftFacingSequence
        } else {
            GeiSource::Sequence
        };
        let mut dataset = Self::default();
        for subject_directory in subject_directories {
            let id = get_entry_stem(&subject_directory);
            let sequences = std::array::from_fn(|pass_index| find_pass_sequence(&subject_directory, pass_index));
            if let Some(&reason) = blocklist.get(&normalise_id(&id)) {
                dataset.exclusions.push(SubjectExclusion::new(id, reason));
            } else if let [None, _, _] = sequences {
                dataset
                    .exclusions
                    .push(SubjectExclusion::new(id, MISSING_FIRST_PASS_REASON));
            } else {
                dataset.subjects.push(DatasetSubject {
                    id,
                    labels: None,
                    gei_sources: sequences.into_iter().flatten().map(create_source).collect(),
                });
            }
        }

        let is_unrecognised_layout = dataset.subjects.is_empty()
            && dataset
                .exclusions
                .iter()
                .all(|exclusion| exclusion.reason == MISSING_FIRST_PASS_REASON);
        if is_unrecognised_layout {
            let example_path = format!("001/{}/{SIDE_VIEW_DIRECTORY}", CASIA_PASS_NAMES[0]);
            return Err(DatasetError::MissingEntry {
                directory: directory.into(),
                expected: format!("{ID_LIST_FILE_NAME}, nor sequences such as {example_path}"),
            });
        }
        Ok(dataset)
    }
}

/// Parses a cell that holds 0 or 1. An empty cell is 0.
fn parse_flag(table: &CsvTable, row: &CsvRow, column_name: &str, id: &str) -> Result<bool, CsvError> {
    match row.parse_number(Some(table.require_column(column_name)?))? {
        Some(1.0) => Ok(true),
        Some(0.0) | None => Ok(false),
        Some(value) => Err(row.create_error(format!("{column_name} of {id} is {value}; use 0 or 1"))),
    }
}

fn parse_carrying_label(table: &CsvTable, row: &CsvRow, id: &str) -> Result<Option<CarryingLabel>, CsvError> {
    let mut flagged_label = None;
    for label in CarryingLabel::ALL {
        if parse_flag(table, row, label.get_code(), id)? && flagged_label.replace(label).is_some() {
            return Err(row.create_error(format!("{id} has more than one carrying label")));
        }
    }
    Ok(flagged_label)
}

/// Finds a pass's side view under its CASIA-B name or its OULP-Bag name.
fn find_pass_sequence(subject_directory: &Path, pass_index: usize) -> Option<PathBuf> {
    [CASIA_PASS_NAMES[pass_index], PASS_NAMES[pass_index]]
        .into_iter()
        .map(|pass_name| find_ignoring_case(subject_directory, pass_name).join(SIDE_VIEW_DIRECTORY))
        .find(|path| path.is_dir())
}

/// Returns the GEI file of each pass. The last character of a file's stem is its pass number.
fn find_pass_files(subject_directory: &Path) -> Result<[Option<PathBuf>; 3], DatasetError> {
    let mut pass_paths = [const { None }; 3];
    for (stem, path) in index_entries_by_id(subject_directory, is_image_file)? {
        if let Some(pass_index) = ['1', '2', '3'].iter().position(|&digit| stem.ends_with(digit))
            && pass_paths[pass_index].replace(path).is_some()
        {
            return Err(DatasetError::DuplicatePass {
                directory: subject_directory.into(),
                pass_number: pass_index + 1,
            });
        }
    }
    Ok(pass_paths)
}

/// Returns the first pass without a carried object, or else the pass with one.
pub(super) fn find_primary_pass(subject_directory: &Path) -> Result<Option<GeiSource>, DatasetError> {
    let [carrying_path, second_path, third_path] = find_pass_files(subject_directory)?;
    Ok(second_path.or(third_path).or(carrying_path).map(GeiSource::File))
}
