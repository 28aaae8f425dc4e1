//! `gaitbooth estimate`: adds age estimates to a CSV table of gait measures.

use std::io;
use std::path::PathBuf;

use anyhow::Result;

use super::age_estimator::AgeEstimator;
use super::{AppPaths, print_line};
use crate::age::{AgeAnswer, AgeMeasures, FitMode};
use crate::gait::MeasureColumns;
use crate::io::table::{CsvError, CsvRow, CsvTable, escape_formula, normalise_number, parse_number};

const ESTIMATE_COLUMNS: [&str; 3] = ["estimate", "low", "high"];
const ROW_BATCH_SIZE: usize = 4096;

#[derive(clap::Args)]
pub struct EstimateArgs {
    /// A table with any of the columns height_m, cadence_spm, speed_mps and step_length_m. Beside a height, also
    /// belly_depth_share, thigh_depth_share, leg_length_share and head_share
    #[arg(value_name = "FILE.csv")]
    table_path: PathBuf,
    /// Print a JSON list with each row's estimate, low, high and intervals
    #[arg(long = "json")]
    is_json_output: bool,
}

impl EstimateArgs {
    pub fn run_command(self, paths: &AppPaths) -> Result<()> {
        let column_names = MeasureColumns::list_column_names(MeasureColumns::AGE_MEASURE_COUNT);
        let table = CsvTable::read_file(&self.table_path, &column_names)?;
        let columns = MeasureColumns::from_table(&table).retain_age_measures();
        // Validate every row first, so that an invalid row cannot cause partial output.
        for row in table.iter_rows() {
            parse_measures(&columns, &row?)?;
        }
        let mut estimator = AgeEstimator::connect_or_fit(paths, &paths.load_settings()?, FitMode::PriorOnly)?;
        let input = EstimateInput { table, columns };
        if self.is_json_output {
            input.print_json(&mut estimator)
        } else {
            input.print_csv(&mut estimator)
        }
    }
}

struct EstimateInput {
    table: CsvTable,
    columns: MeasureColumns,
}

impl EstimateInput {
    fn print_json(&self, estimator: &mut AgeEstimator) -> Result<()> {
        let mut estimates = Vec::new();
        self.for_each_estimate(estimator, |_, estimate| {
            estimates.push(estimate.map(AgeAnswer::to_json));
            Ok(())
        })?;
        Ok(print_line(serde_json::to_string(&estimates)?)?)
    }

    fn print_csv(&self, estimator: &mut AgeEstimator) -> Result<()> {
        let column_indices = self.list_copied_columns();
        if column_indices.len() < self.table.get_header().len() {
            tracing::warn!(
                "input columns named {} are replaced in the output",
                ESTIMATE_COLUMNS.join(", ")
            );
        }
        let mut writer = csv::Writer::from_writer(io::stdout().lock());
        let header = column_indices
            .iter()
            .map(|&column_index| self.format_header_cell(column_index));
        writer
            .write_record(header.chain(ESTIMATE_COLUMNS.map(String::from)))
            .map_err(to_io_error)?;
        self.for_each_estimate(estimator, |row, estimate| {
            let cells = column_indices
                .iter()
                .map(|&column_index| self.format_cell(row, column_index));
            let estimate_cells = estimate
                .map(|age| [age.estimate, age.low, age.high].map(|years| format!("{years:.2}")))
                .unwrap_or_default();
            writer.write_record(cells.chain(estimate_cells)).map_err(to_io_error)
        })?;
        Ok(writer.flush()?)
    }

    /// Calls `handle_row` for each row in order. The estimator receives the rows in batches of `ROW_BATCH_SIZE`.
    fn for_each_estimate(
        &self,
        estimator: &mut AgeEstimator,
        mut handle_row: impl FnMut(&CsvRow, Option<AgeAnswer>) -> io::Result<()>,
    ) -> Result<()> {
        let mut rows = self.table.iter_rows().peekable();
        while rows.peek().is_some() {
            let batch: Vec<_> = rows.by_ref().take(ROW_BATCH_SIZE).collect::<Result<_, _>>()?;
            let measures: Vec<_> = batch
                .iter()
                .map(|row| parse_measures(&self.columns, row))
                .collect::<Result<_, _>>()?;
            for (row, estimate) in batch.iter().zip(estimator.estimate_from_measures(&measures)?) {
                handle_row(row, estimate)?;
            }
        }
        Ok(())
    }

    /// The indices of all input columns except `ESTIMATE_COLUMNS`, which the output of an earlier run contains.
    fn list_copied_columns(&self) -> Vec<usize> {
        let replaced_indices = ESTIMATE_COLUMNS.map(|name| self.table.find_column(name));
        (0..self.table.get_header().len())
            .filter(|&column_index| !replaced_indices.contains(&Some(column_index)))
            .collect()
    }

    fn format_header_cell(&self, column_index: usize) -> String {
        match self.columns.get_column_name(column_index) {
            Some(name) => name.into(),
            None => escape_formula(self.table.get_header()[column_index].trim()).into(),
        }
    }

    /// Converts decimal commas to points, because the output is comma-separated.
    fn format_cell(&self, row: &CsvRow, column_index: usize) -> String {
        let text = row.get_text(column_index);
        let is_number = parse_number(text).is_some()
            && (self.columns.get_column_name(column_index).is_some() || self.table.has_decimal_commas());
        if is_number {
            normalise_number(text)
        } else {
            escape_formula(text).into()
        }
    }
}

fn parse_measures(columns: &MeasureColumns, row: &CsvRow) -> Result<AgeMeasures, CsvError> {
    Ok(AgeMeasures {
        gait: columns.parse_row(row)?,
        legs: columns.parse_leg_measures(row)?,
    })
}

/// Preserves the `io::ErrorKind`, so that `main` can recognise a broken pipe.
fn to_io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => cause.kind().into(),
        _ => io::ErrorKind::Other.into(),
    }
}
