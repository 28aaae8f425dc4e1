//! Validates a data row and reads its cells.

use csv::StringRecord;

use super::cell::{find_number_mark, may_have_thousands_separator, normalise_number, parse_number};
use super::header::SEPARATORS;
use super::{CsvError, CsvTable, UNCLOSED_QUOTATION_MESSAGE, count_used_cells};

/// Compared without regard to letter case.
const MISSING_VALUE_MARKERS: [&str; 9] = ["", "-", "?", "na", "n/a", "#n/a", "nan", "null", "unknown"];

pub struct CsvRow<'a> {
    table: &'a CsvTable,
    pub cells: StringRecord,
}

impl<'a> CsvRow<'a> {
    /// Fails if a quoted cell seems to contain later rows, if the row has another separator, or if there are more cells
    /// than columns.
    pub(super) fn new(table: &'a CsvTable, cells: StringRecord) -> Result<Self, CsvError> {
        let row = Self { table, cells };
        let has_embedded_row = row
            .cells
            .iter()
            .flat_map(|cell| cell.lines().skip(1))
            .any(|line| row.is_similar_row(line, table.separator));
        if has_embedded_row {
            return Err(row.create_error(UNCLOSED_QUOTATION_MESSAGE.into()));
        }
        if row.has_other_separator() {
            return Err(row.create_error("the row has another separator than the header".into()));
        }
        if count_used_cells(&row.cells) > table.raw_column_count {
            return Err(row.create_extra_cells_error());
        }
        Ok(row)
    }

    pub fn get_text(&self, column_index: usize) -> &str {
        self.cells.get(column_index).unwrap_or_default().trim()
    }

    /// Returns `None` if `column_index` is `None`, or if the cell is empty or holds a marker such as `N/A`.
    pub fn get_optional_text(&self, column_index: Option<usize>) -> Option<&str> {
        let text = self.get_text(column_index?);
        let is_missing = MISSING_VALUE_MARKERS
            .iter()
            .any(|marker| text.eq_ignore_ascii_case(marker));
        (!is_missing).then_some(text)
    }

    /// Fails for a value such as `1,250` in a table whose other numbers have a decimal point, and the reverse.
    pub fn parse_number(&self, column_index: Option<usize>) -> Result<Option<f64>, CsvError> {
        let Some((column_index, text)) = column_index.zip(self.get_optional_text(column_index)) else {
            return Ok(None);
        };
        let column_name = self.table.header[column_index].trim();
        if may_have_thousands_separator(text)
            && find_number_mark(text).is_some_and(|mark| self.table.has_other_decimal_mark(mark))
        {
            let as_decimal = normalise_number(text);
            let as_integer = as_decimal.replace('.', "");
            return Err(self.create_error(format!(
                "{column_name} is {text:?}, which could be {as_integer} or {as_decimal}; use one decimal mark, and no \
                 thousands separator"
            )));
        }
        parse_number(text)
            .map(Some)
            .ok_or_else(|| self.create_error(format!("{column_name} is {text:?}, which is not a number")))
    }

    /// Like [`Self::parse_number`], for a value that usually has a fractional part. Fails if a decimal comma seems to
    /// have split the value into two cells.
    pub fn parse_decimal(&self, column_index: usize) -> Result<Option<f64>, CsvError> {
        let has_extra_cells = self.cells.len() > self.table.raw_column_count
            || count_used_cells(&self.cells) > count_used_cells(&self.table.header);
        let is_integer_cell = |index: usize| self.get_text(index).parse::<u64>().is_ok();
        let has_decimal_point = |cell: &str| cell.contains('.') && parse_number(cell).is_some();
        let is_split = is_integer_cell(column_index)
            && is_integer_cell(column_index + 1)
            && !self.cells.iter().any(has_decimal_point);
        if self.table.separator == b',' && has_extra_cells && is_split {
            return Err(self.create_extra_cells_error());
        }
        self.parse_number(Some(column_index))
    }

    /// Prefixes `cause` with the path and the row's line number.
    pub fn create_error(&self, cause: String) -> CsvError {
        self.table.create_row_error(&self.cells, &cause)
    }

    fn create_extra_cells_error(&self) -> CsvError {
        let cell_count = self.cells.len();
        let column_count = count_used_cells(&self.table.header);
        let hint = if self.table.separator == b',' {
            "; is a comma both separator and decimal mark?"
        } else {
            ""
        };
        self.create_error(format!("{cell_count} cells under {column_count} columns{hint}"))
    }

    /// Whether the row is a single cell that some separator would split into a data row.
    fn has_other_separator(&self) -> bool {
        let text = self.get_text(0);
        self.cells.len() == 1
            && count_used_cells(&self.table.header) > 1
            && parse_number(text).is_none()
            && SEPARATORS.iter().any(|&separator| self.is_similar_row(text, separator))
    }

    /// Distinguishes a data row from a line of a multi-line note: `line` must have a cell for each column, and a number
    /// in a column where this row has one.
    fn is_similar_row(&self, line: &str, separator: u8) -> bool {
        let line_cells: Vec<&str> = line.split(char::from(separator)).collect();
        let is_number = |cell: &str| parse_number(cell).is_some();
        // This row lacks the cells after an unclosed quotation mark, so a missing cell matches too.
        line_cells.len() >= count_used_cells(&self.table.header)
            && line_cells
                .iter()
                .enumerate()
                .any(|(column_index, cell)| is_number(cell) && self.cells.get(column_index).is_none_or(is_number))
    }
}
