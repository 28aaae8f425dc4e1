//! A tolerant CSV reader. It accepts any common separator, decimal commas, column names in any letter case, empty rows,
//! and a title above the header.

mod cell;
mod header;
mod row;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use csv::StringRecord;

use cell::find_number_mark;
pub use cell::{escape_formula, may_have_thousands_separator, normalise_number, parse_number, strip_zero_fraction};
use header::{HeaderCandidate, find_header, normalise_column_name};
pub use row::CsvRow;

use crate::io::text::read_text_file;

const UNCLOSED_QUOTATION_MESSAGE: &str = "an unclosed quotation mark would hide the following rows";

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct CsvError {
    path: PathBuf,
    cause: String,
}

pub struct CsvTable {
    path: PathBuf,
    text: String,
    separator: u8,
    header: StringRecord,
    /// The normalised name of each column.
    column_keys: Vec<String>,
    /// The number of header cells in the file, including trailing empty cells.
    raw_column_count: usize,
    /// For a point and for a comma: whether the table shows it to be no decimal mark. Computed on demand.
    mark_conflicts: [OnceLock<bool>; 2],
}

impl CsvTable {
    /// Detects the separator and the header row by searching for `known_names`. Fails if none of them is found, if
    /// the header repeats one, or if rows would be skipped.
    pub fn read_file(path: &Path, known_names: &[&str]) -> Result<Self, CsvError> {
        let create_error = |cause: String| CsvError {
            path: path.into(),
            cause,
        };
        let text = read_text_file(path).map_err(|error| create_error(error.to_string()))?;
        let Some(HeaderCandidate { cells, separator, .. }) = find_header(&text, known_names) else {
            let names = known_names.join(", ");
            return Err(create_error(format!("no header row has any of the columns {names}")));
        };
        let column_keys: Vec<String> = cells.iter().map(normalise_column_name).collect();
        for name in known_names {
            let key = normalise_column_name(name);
            if column_keys.iter().filter(|column_key| **column_key == key).count() > 1 {
                return Err(create_error(format!("duplicate column {name}")));
            }
        }
        let mut table = Self {
            path: path.into(),
            text,
            // A table with one column has no separator, so a comma in it must be a decimal mark.
            separator: if cells.len() == 1 { b';' } else { separator },
            raw_column_count: cells.len(),
            header: cells,
            column_keys,
            mark_conflicts: Default::default(),
        };
        table.check_quotation_marks()?;
        table.check_preamble(known_names)?;
        table.trim_header();
        Ok(table)
    }

    /// The CSV parser ends a quoted cell at the end of the file without an error. Such a cell absorbs an appended row.
    fn check_quotation_marks(&self) -> Result<(), CsvError> {
        const SENTINEL_ROW: &str = "\n\0";
        if !self.text.contains('"') {
            return Ok(());
        }
        let input = self.text.as_bytes().chain(SENTINEL_ROW.as_bytes());
        match parse_records(input, self.separator).flatten().last() {
            Some(cells) if cells.as_slice().ends_with(SENTINEL_ROW) => {
                Err(self.create_row_error(&cells, UNCLOSED_QUOTATION_MESSAGE))
            }
            _ => Ok(()),
        }
    }

    /// Fails if a data row directly precedes the header, as after sorting a sheet together with its header.
    fn check_preamble(&self, known_names: &[&str]) -> Result<(), CsvError> {
        let header_offset = get_byte_offset(&self.header);
        let preamble = parse_records(self.text.as_bytes(), self.separator).flatten();
        let Some(cells) = preamble
            .take_while(|cells| get_byte_offset(cells) < header_offset)
            .last()
        else {
            return Ok(());
        };
        let has_known_number = known_names.iter().any(|name| {
            self.find_column(name)
                .and_then(|index| parse_number(cells.get(index)?))
                .is_some()
        });
        let is_adjacent = !self.text[header_offset..].starts_with('\n');
        if has_known_number && is_adjacent && cells.len() >= count_used_cells(&self.header) {
            let cause = "a data row precedes the header; move the header to the top, or put a blank line above it";
            return Err(self.create_row_error(&cells, cause));
        }
        Ok(())
    }

    /// Whether the table's unambiguous numbers have a decimal mark, and never `mark`.
    fn has_other_decimal_mark(&self, mark: char) -> bool {
        *self.mark_conflicts[usize::from(mark == ',')].get_or_init(|| {
            let mut has_other_mark = false;
            for row in self.iter_rows().flatten() {
                for cell in row.cells.iter().filter(|cell| !may_have_thousands_separator(cell)) {
                    match find_number_mark(cell) {
                        Some(cell_mark) if cell_mark == mark => return false,
                        cell_mark => has_other_mark |= cell_mark.is_some(),
                    }
                }
            }
            has_other_mark
        })
    }

    /// Removes the trailing columns that have neither a name nor a value.
    fn trim_header(&mut self) {
        let named_column_count = count_used_cells(&self.header);
        if named_column_count < self.raw_column_count {
            let used_column_count = self
                .iter_rows()
                .flatten()
                .map(|row| count_used_cells(&row.cells))
                .fold(named_column_count, usize::max);
            self.header.truncate(used_column_count);
        }
    }

    pub fn get_header(&self) -> &StringRecord {
        &self.header
    }

    pub fn has_decimal_commas(&self) -> bool {
        self.separator == b';'
    }

    pub fn find_column(&self, name: &str) -> Option<usize> {
        let key = normalise_column_name(name);
        self.column_keys.iter().position(|column_key| *column_key == key)
    }

    pub fn require_column(&self, name: &str) -> Result<usize, CsvError> {
        self.find_column(name)
            .ok_or_else(|| self.create_error(format!("missing column {name}")))
    }

    pub fn create_error(&self, cause: String) -> CsvError {
        CsvError {
            path: self.path.clone(),
            cause,
        }
    }

    fn create_row_error(&self, cells: &StringRecord, cause: &str) -> CsvError {
        // The reader reports the position of any empty lines that precede the row.
        let skipped_bytes = self.text[get_byte_offset(cells)..].bytes();
        let skipped_line_count = skipped_bytes.take_while(|&byte| byte == b'\n').count();
        let line_number = cells.position().map_or(0, csv::Position::line) as usize + skipped_line_count;
        self.create_error(format!("line {line_number}: {cause}"))
    }

    /// Iterates over the non-empty rows below the header.
    pub fn iter_rows(&self) -> impl Iterator<Item = Result<CsvRow<'_>, CsvError>> {
        let header_offset = get_byte_offset(&self.header);
        parse_records(self.text.as_bytes(), self.separator).filter_map(move |record| match record {
            Ok(cells) => {
                let is_data_row = get_byte_offset(&cells) > header_offset && count_used_cells(&cells) > 0;
                is_data_row.then(|| CsvRow::new(self, cells))
            }
            Err(error) => Some(Err(self.create_error(error.to_string()))),
        })
    }
}

/// Returns the number of cells up to the last non-empty one. Backticks count as empty, because a table that was pasted
/// from a message may still have its Markdown code fence.
fn count_used_cells(cells: &StringRecord) -> usize {
    let trailing_empty_count = cells
        .iter()
        .rev()
        .take_while(|cell| cell.trim().trim_matches('`').is_empty())
        .count();
    cells.len() - trailing_empty_count
}

fn get_byte_offset(cells: &StringRecord) -> usize {
    cells.position().map_or(0, csv::Position::byte) as usize
}

fn parse_records(input: impl Read, separator: u8) -> impl Iterator<Item = csv::Result<StringRecord>> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(input)
        .into_records()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_heights(text: &str) -> Result<Vec<Option<f64>>, CsvError> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        let table = CsvTable::read_file(file.path(), &["id", "height_m"])?;
        table
            .iter_rows()
            .map(|row| row?.parse_decimal(table.require_column("height_m")?))
            .collect()
    }

    #[test]
    fn csv_dialects_parse_to_same_values() {
        for text in [
            "id,height_m\na,1.25\nb,\n",
            "\u{feff}ID;Height_M\r\na;1,25\r\n;\r\n\r\nb;NA\r\n",
            "Class 3, spring\n\n id \t Height (m) \na\t1.25\t\nb\n",
            "sep=;\nid;height_m\na;\"1,25\"\nb;-",
            "height_m\n1,25\nn/a",
            "Height（m）\n1.25\n-",
            "id;height_m;\na;1,25;late\nb;;",
            "Height (m)\nname,height_m\n\"Ann,\nof class 3\",1.25,\nb,,",
            "id,height_m,note\na,1.25,\"seen on\n3,4 and,5 May\"\nb,,",
            "id,height_m\ra,１．２５\rb,\r",
            "id;height_m\na;1.250\nb;",
            "id;height_m;weight\na;1,250;30,5\nb;;4.5",
            "Year,2027\n\nid,height_m\na,1.25\nb,",
            "```csv\nid,height_m\na,1.25\nb,unknown\n```\n",
        ] {
            assert_eq!(parse_heights(text).unwrap(), [Some(1.25), None], "{text}");
        }
    }

    #[test]
    fn malformed_tables_report_cause() {
        let get_cause = |text| parse_heights(text).unwrap_err().cause;
        assert!(get_cause("id,height_m\r\n\r\na,1,25").starts_with("line 3: 3 cells under 2 columns"));
        assert!(get_cause("id,height_m\na,tall").starts_with("line 2: height_m is \"tall\""));
        for text in ["id,height_m,note\na,1,25,", "id,height_m,\na,1,25"] {
            assert!(get_cause(text).contains("both separator and decimal mark"), "{text}");
        }
        assert!(get_cause("id,height_m,note\na,1.1,\"\nb,1.2,x").starts_with("line 2: an unclosed quotation mark"));
        assert_eq!(get_cause("height_m,HEIGHT_M\n1,2"), "duplicate column height_m");
        assert!(get_cause("").contains("no header"));
        assert!(get_cause("id,height_m\ra,1\rb,1²").starts_with("line 3: height_m is \"1²\""));
    }

    #[test]
    fn table_is_rejected_if_rows_would_be_skipped() {
        for (text, expected_prefix) in [
            ("id,height_m\na\t1.1\n", "line 2: the row has another separator"),
            ("id,height_m,\"note\na,1.1,x\n", "line 1: an unclosed quotation mark"),
            (
                "id,height_m,note\na,1.1,\"x\nb,1.2\n",
                "line 2: an unclosed quotation mark",
            ),
            (
                "a,1.1\nb,1.2\nid,height_m\nz,1.3\n",
                "line 2: a data row precedes the header",
            ),
        ] {
            let cause = parse_heights(text).unwrap_err().cause;
            assert!(cause.starts_with(expected_prefix), "{cause}");
        }
    }

    #[test]
    fn thousands_separator_is_not_read_as_decimal_mark() {
        for text in ["id,height_m\na,\"1,250\"\nb,980.5", "id;height_m\na;1.250\nb;980,5"] {
            let cause = parse_heights(text).unwrap_err().cause;
            assert!(cause.contains("could be 1250 or 1.250"), "{cause}");
        }
    }
}
