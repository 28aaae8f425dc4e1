//! Report tables, rendered as HTML, JSON or plain text.

use std::{fmt, iter};

use maud::{Markup, html};
use serde_json::{Value, json};

pub enum ReportCell {
    Text(String),
    Count(usize),
    Number(f64),
    Fraction(f64),
    /// Has a background whose opacity grows with the value, from 0 to 1.
    Shaded(Box<Self>),
    Empty,
}

impl ReportCell {
    pub fn from_number(value: Option<f64>) -> Self {
        value.map_or(Self::Empty, Self::Number)
    }

    pub fn from_fraction(value: Option<f64>) -> Self {
        value.map_or(Self::Empty, Self::Fraction)
    }

    pub fn from_text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    #[must_use]
    pub fn with_shading(self) -> Self {
        Self::Shaded(self.into())
    }

    fn format_value(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Count(count) => count.to_string(),
            Self::Number(value) => format!("{value:.2}"),
            Self::Fraction(fraction) => format!("{:.1}%", 100.0 * fraction),
            Self::Shaded(cell) => cell.format_value(),
            Self::Empty => "-".into(),
        }
    }

    /// Returns the CSS background of a shaded numeric cell.
    fn format_background_style(&self) -> Option<String> {
        let Self::Shaded(cell) = self else {
            return None;
        };
        let opacity = 0.5 * cell.to_json().as_f64()?.clamp(0.0, 1.0);
        Some(format!("background:rgb(0 114 178/{opacity:.2})"))
    }

    fn to_json(&self) -> Value {
        match self {
            Self::Text(text) => json!(text),
            Self::Count(count) => json!(count),
            Self::Number(value) | Self::Fraction(value) => json!(value),
            Self::Shaded(cell) => cell.to_json(),
            Self::Empty => Value::Null,
        }
    }
}

/// The first cell of each row is its heading. The column headings are also JSON field names.
pub struct ReportTable {
    header: Vec<String>,
    pub rows: Vec<Vec<ReportCell>>,
}

impl ReportTable {
    pub fn new(
        header: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = Vec<ReportCell>>,
    ) -> Self {
        Self {
            header: header.into_iter().map(Into::into).collect(),
            rows: rows.into_iter().collect(),
        }
    }

    pub fn render_html(&self) -> Markup {
        html! {
            div.table { table {
                thead { tr { @for heading in &self.header { th scope="col" { (heading) } } } }
                tbody { @for row in &self.rows { tr {
                    th scope="row" { (row[0].format_value()) }
                    @for cell in &row[1..] { td style=[cell.format_background_style()] { (cell.format_value()) } }
                } } }
            } }
        }
    }

    /// Returns an array with one object per row, keyed by column heading.
    pub(super) fn to_json(&self) -> Value {
        self.rows
            .iter()
            .map(|row| Value::from_iter(self.header.iter().zip(row.iter().map(ReportCell::to_json))))
            .collect()
    }
}

/// Aligns the columns for a terminal. Each line is preceded by a newline.
impl fmt::Display for ReportTable {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let formatted_rows = self
            .rows
            .iter()
            .map(|row| row.iter().map(ReportCell::format_value).collect());
        let lines: Vec<Vec<String>> = iter::once(self.header.clone()).chain(formatted_rows).collect();
        let measure_column = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
        for line in &lines {
            write!(formatter, "\n{:width$}", line[0], width = measure_column(0))?;
            for (column, text) in line.iter().enumerate().skip(1) {
                write!(formatter, "  {text:>width$}", width = measure_column(column))?;
            }
        }
        Ok(())
    }
}
