//! CSV tables.

use std::path::Path;

use gaitbooth::io::table::{CsvError, CsvRow, CsvTable};
use proptest::prelude::*;
use proptest::sample::select;

use super::create_config;
use super::mutator::{Sample, generate_mutations};
use crate::harness::TestDirectory;

const ROWS: [(&str, f64); 4] = [("Ann", 1.25), ("花子", 0.987), ("Cy", 1.7), ("Di", 2.0)];
/// Pairs of a separator and a decimal mark.
const DIALECTS: &[(&str, &str)] = &[(",", "."), (";", ","), ("\t", ".")];

/// Also fails if a mutation has moved the columns of the header.
fn read_rows(path: &Path) -> Result<Vec<(String, Option<f64>)>, CsvError> {
    let table = CsvTable::read_file(path, &["id", "height_m"])?;
    let id_column = table.require_column("id")?;
    let height_column = table.require_column("height_m")?;
    if [id_column, height_column] != [0, 1] {
        return Err(table.create_error("the columns have moved".into()));
    }
    let parse_row = |row: CsvRow| Ok((row.get_text(id_column).into(), row.parse_decimal(height_column)?));
    table.iter_rows().map(|row| parse_row(row?)).collect()
}

#[test]
fn intact_row_is_read_unless_table_is_rejected() {
    let directory = TestDirectory::new();
    proptest!(create_config(500), |(mutations in generate_mutations(), (separator, mark) in select(DIALECTS))| {
        let header = ["id", "height_m", "note"].join(separator);
        let lines = ROWS.map(|(id, height_m)| [id, &height_m.to_string().replace('.', mark), "seen"].join(separator));
        let text = Sample::from_text(&format!("{header}\n{}\n", lines.join("\n"))).apply_to_text(&mutations);
        // Between two quotation marks, a line may be part of a valid cell.
        let has_quoted_cell = text.matches('"').count() > 1;
        directory.write_file("table.csv", &text);
        if let Ok(rows) = read_rows(&directory.resolve_path("table.csv")) {
            prop_assert!(rows.iter().flat_map(|(_, height_m)| height_m).all(|height_m| height_m.is_finite()));
            for (line, (id, height_m)) in lines.iter().zip(ROWS) {
                let is_intact = !has_quoted_cell && text.lines().any(|actual_line| actual_line == line);
                prop_assert!(!is_intact || rows.contains(&(id.into(), Some(height_m))), "{line} in {text:?}");
            }
        }
    });
}
