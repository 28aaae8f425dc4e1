//! Data sets with age labels: the OULP-Age layout, and the side view of OU-MVLP.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::passes::find_primary_pass;
use super::split_lists::MVLP_LABELS_FILE_NAME;
use super::subject_ids::{get_entry_stem, index_entries_by_id, normalise_id};
use super::{Dataset, DatasetError, DatasetSubject, GEI_DIRECTORY, GeiSource, SubjectBlocklist};
use crate::age::{Gender, StatedAge};
use crate::capture::is_image_file;
use crate::gait::{GaitMeasures, MeasureColumns};
use crate::io::files::{PathContext, find_ignoring_case};
use crate::io::table::{CsvError, CsvRow, CsvTable};

pub const LABELS_FILE_NAME: &str = "Age_gender_info.csv";
pub const MEASURES_FILE_NAME: &str = "measures.csv";
const MVLP_SIDE_VIEW_DIRECTORY: &str = "Silhouette_090-00";

#[derive(Clone, Copy)]
pub struct AgeLabels {
    pub age: StatedAge,
    pub gender: Option<Gender>,
    pub measures: GaitMeasures,
}

#[derive(Clone, Copy, PartialEq)]
enum AgeDatasetLayout {
    OulpAge,
    OuMvlp,
}

impl AgeDatasetLayout {
    /// Returns the layout of `directory` and the path of its label table.
    fn detect_in_directory(directory: &Path) -> Result<(Self, PathBuf), DatasetError> {
        [(Self::OulpAge, LABELS_FILE_NAME), (Self::OuMvlp, MVLP_LABELS_FILE_NAME)]
            .into_iter()
            .map(|(layout, file_name)| (layout, find_ignoring_case(directory, file_name)))
            .find(|(_, labels_path)| labels_path.exists())
            .ok_or_else(|| DatasetError::MissingEntry {
                directory: directory.into(),
                expected: format!("{LABELS_FILE_NAME}, nor {MVLP_LABELS_FILE_NAME}"),
            })
    }

    fn get_image_directory_name(self) -> &'static str {
        match self {
            Self::OulpAge => GEI_DIRECTORY,
            Self::OuMvlp => MVLP_SIDE_VIEW_DIRECTORY,
        }
    }

    fn is_subject_entry(self, path: &Path) -> bool {
        path.is_dir() || (self == Self::OulpAge && is_image_file(path))
    }

    fn find_gei_source(self, subject_path: PathBuf) -> Result<GeiSource, DatasetError> {
        match self {
            Self::OuMvlp => Ok(GeiSource::Sequence(subject_path)),
            Self::OulpAge if subject_path.is_dir() => {
                find_primary_pass(&subject_path)?.ok_or_else(|| DatasetError::MissingEntry {
                    directory: subject_path,
                    expected: "image".into(),
                })
            }
            Self::OulpAge => Ok(GeiSource::File(subject_path)),
        }
    }
}

impl Dataset<AgeLabels> {
    pub fn read_age_dataset(directory: &Path, blocklist: &SubjectBlocklist) -> Result<Self, DatasetError> {
        // Report an unreadable directory as such, not as a missing table.
        directory.read_dir().with_path(directory)?;
        let (layout, labels_path) = AgeDatasetLayout::detect_in_directory(directory)?;
        let table = CsvTable::read_file(&labels_path, &["ID", "Age", "Gender"])?;
        let id_column = table.require_column("ID")?;
        let age_column = table.require_column("Age")?;
        let image_directory = find_ignoring_case(directory, layout.get_image_directory_name());
        let mut paths_by_id = index_entries_by_id(&image_directory, |path| layout.is_subject_entry(path))?;
        let mut measures_by_id = read_measures(&find_ignoring_case(directory, MEASURES_FILE_NAME))?;

        // OU-MVLP is published with missing ages and side views. In any other data set they are errors.
        let allows_missing_data = layout == AgeDatasetLayout::OuMvlp;
        let mut dataset = Self::from_table(&table, id_column, blocklist, |id, row| {
            let age = match row.parse_number(Some(age_column))? {
                None if allows_missing_data => return Ok(Err("the age is unknown")),
                Some(age) if (0.0..=f64::from(*StatedAge::VALID_RANGE.end())).contains(&age) => StatedAge(age as u8),
                _ => {
                    let message = format!(
                        "the age of {id} is unknown or out of range: {:?}",
                        row.get_text(age_column)
                    );
                    return Err(row.create_error(message).into());
                }
            };
            let subject_path = match paths_by_id.remove(&normalise_id(id)) {
                Some(path) => path,
                None if allows_missing_data => return Ok(Err("there is no side view")),
                None => {
                    let message = format!("{} has no image for {id}", image_directory.display());
                    return Err(row.create_error(message).into());
                }
            };
            let gender = parse_gender(&table, row, id)?;
            let measures = measures_by_id.remove(&normalise_id(id)).unwrap_or_default();
            Ok(Ok(DatasetSubject {
                id: get_entry_stem(&subject_path),
                labels: AgeLabels { age, gender, measures },
                gei_sources: vec![layout.find_gei_source(subject_path)?],
            }))
        })?;
        dataset.exclude_unlisted(paths_by_id);

        for exclusion in &dataset.exclusions {
            measures_by_id.remove(&normalise_id(&exclusion.id));
        }
        if let Some(unmatched_id) = measures_by_id.keys().filter(|id| !blocklist.contains_key(*id)).min() {
            tracing::warn!("{MEASURES_FILE_NAME}: ignoring rows that match no subject, such as id {unmatched_id}");
        }
        Ok(dataset)
    }
}

fn parse_gender(table: &CsvTable, row: &CsvRow, id: &str) -> Result<Option<Gender>, CsvError> {
    let Some(text) = row.get_optional_text(table.find_column("Gender")) else {
        return Ok(None);
    };
    match text.to_lowercase().as_str() {
        "f" | "female" => Ok(Some(Gender::Female)),
        "m" | "male" => Ok(Some(Gender::Male)),
        "x" | "other" => Ok(Some(Gender::Other)),
        invalid_text => Err(row.create_error(format!("the gender of {id} is {invalid_text:?}; use F, M, X or -"))),
    }
}

/// Returns the measures by normalised id. The file is optional.
fn read_measures(path: &Path) -> Result<HashMap<String, GaitMeasures>, CsvError> {
    let mut measures_by_id = HashMap::new();
    if !path.exists() {
        return Ok(measures_by_id);
    }
    let mut column_names = vec!["ID"];
    column_names.extend(MeasureColumns::list_column_names(GaitMeasures::COLUMN_NAMES.len()));
    let table = CsvTable::read_file(path, &column_names)?;
    let id_column = table.require_column("ID")?;
    let measure_columns = MeasureColumns::from_table(&table);
    for row in table.iter_rows() {
        let row = row?;
        let id = row.get_text(id_column);
        let measures = measure_columns.parse_row(&row)?;
        if measures_by_id.insert(normalise_id(id), measures).is_some() {
            return Err(row.create_error(format!("the id {id} is repeated")));
        }
    }
    Ok(measures_by_id)
}
