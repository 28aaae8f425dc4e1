//! Reads the files in which a data set lists its training and test subjects.

use std::path::{Path, PathBuf};

use super::DatasetError;
use crate::capture::is_image_file;
use crate::io::files::{PathContext, find_ignoring_case};
use crate::io::text::read_text_file;

/// The training list, then the test list.
pub const SPLIT_LIST_FILE_NAMES: [&str; 2] = ["GEI_IDList_train.txt", "GEI_IDList_test.txt"];
pub(super) const MVLP_LABELS_FILE_NAME: &str = "subject_info_OUMVLP.csv";
/// Two columns under a header: the training ids, then the test ids. They differ in length.
const MVLP_SPLIT_FILE_NAME: &str = "ID_list.csv";
const MAX_HEADER_LINE_COUNT: usize = 8;
const CELL_SEPARATORS: [char; 3] = [',', ';', '\t'];

/// The ids of one subset, and the file that lists them.
pub(super) struct SplitList {
    pub path: PathBuf,
    pub ids: Vec<String>,
}

/// Returns the training list and the test list, or nothing if `directory` defines no split.
pub(super) fn read_lists(directory: &Path, is_known_id: impl Fn(&str) -> bool) -> Result<Vec<SplitList>, DatasetError> {
    let read_list = |path: PathBuf, extract_lines: &dyn Fn(String) -> String| {
        let text = extract_lines(read_text_file(&path).with_path(&path)?);
        let ids = parse_id_list(&text, &is_known_id)
            .into_iter()
            .map(String::from)
            .collect();
        Ok(SplitList { path, ids })
    };
    let list_paths = SPLIT_LIST_FILE_NAMES.map(|file_name| find_ignoring_case(directory, file_name));
    if list_paths.iter().any(|path| path.exists()) {
        return list_paths
            .into_iter()
            .map(|path| read_list(path, &|text| text))
            .collect();
    }
    // OULP-Bag has another table with the same name, but for its letter case.
    let table_path = find_ignoring_case(directory, MVLP_SPLIT_FILE_NAME);
    if !table_path.exists() || !find_ignoring_case(directory, MVLP_LABELS_FILE_NAME).exists() {
        return Ok(Vec::new());
    }
    find_split_columns(&read_text_file(&table_path).with_path(&table_path)?)
        .into_iter()
        .map(|column_index| {
            let list = read_list(table_path.clone(), &|text| extract_column(&text, column_index))?;
            if list.ids.is_empty() {
                return Err(DatasetError::EmptySplitColumn {
                    path: list.path,
                    column_number: column_index + 1,
                });
            }
            Ok(list)
        })
        .collect()
}

/// Returns the indices of the training column and the test column. They are in that order unless the header reverses it.
fn find_split_columns(text: &str) -> [usize; 2] {
    let is_reversed_header = |line: &str| {
        let cells = line.to_lowercase();
        let mut cells = cells.split(CELL_SEPARATORS);
        ["test", "train"]
            .iter()
            .all(|word| cells.next().is_some_and(|cell| cell.contains(word)))
    };
    if text.lines().take(MAX_HEADER_LINE_COUNT).any(is_reversed_header) {
        [1, 0]
    } else {
        [0, 1]
    }
}

/// Returns one line for each cell of the column.
fn extract_column(text: &str, column_index: usize) -> String {
    let cells = text
        .lines()
        .filter_map(|line| line.split(CELL_SEPARATORS).nth(column_index));
    cells.collect::<Vec<_>>().join("\n")
}

/// Returns the id on each non-empty line of `text`, after any header lines.
fn parse_id_list(text: &str, is_known_id: impl Fn(&str) -> bool) -> Vec<&str> {
    let mut ids: Vec<&str> = text
        .lines()
        .map(|line| line.trim_matches([' ', '\t', '"', '`', ',', ';']))
        .filter(|line| !line.is_empty())
        .map(|line| find_known_id(line, &is_known_id).unwrap_or(line))
        .collect();
    // A header differs from mistyped ids in that it is not numeric and has few lines.
    let header_line_count = ids
        .iter()
        .take_while(|id| !is_known_id(id) && id.parse::<u64>().is_err())
        .count();
    if header_line_count <= MAX_HEADER_LINE_COUNT {
        ids.drain(..header_line_count);
    }
    ids
}

/// The id may be the whole line, its first cell, or the stem of an image name in that cell.
fn find_known_id(line: &str, is_known_id: impl Fn(&str) -> bool) -> Option<&str> {
    let first_cell = line.split(CELL_SEPARATORS).next().unwrap_or(line).trim_matches('"');
    let image_stem = match first_cell.rsplit_once('.') {
        Some((stem, _)) if is_image_file(Path::new(first_cell)) => stem,
        _ => first_cell,
    };
    [line, first_cell, image_stem].into_iter().find(|id| is_known_id(id))
}
