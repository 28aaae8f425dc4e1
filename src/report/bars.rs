//! Bar charts in HTML and CSS, whose labels and values stay text for a screen reader.

use maud::{Markup, html};

/// With more columns, only some have a label.
const MAX_COLUMN_LABEL_COUNT: usize = 10;
/// With more columns, only the highest shows its value.
const MAX_COLUMN_VALUE_COUNT: usize = 31;
const EMPTY_TEXT: &str = "Too few to show.";

pub struct ChartBar {
    pub label: String,
    pub value: f64,
    /// The value as it is displayed.
    pub text: String,
}

/// Horizontal bars, for categories.
pub struct BarList {
    pub title: &'static str,
    pub bars: Vec<ChartBar>,
}

/// Vertical bars, for a time series.
pub struct ColumnChart {
    pub title: &'static str,
    pub bars: Vec<ChartBar>,
}

fn find_max_value(bars: &[ChartBar]) -> f64 {
    bars.iter().map(|bar| bar.value).fold(f64::MIN_POSITIVE, f64::max)
}

impl BarList {
    pub fn render_html(&self) -> Markup {
        let max_value = find_max_value(&self.bars);
        html! {
            figure.bars {
                figcaption { (self.title) }
                @if self.bars.is_empty() { p { (EMPTY_TEXT) } }
                table {
                    @for bar in &self.bars {
                        tr {
                            th scope="row" { (bar.label) }
                            td { i style=(format!("width:{:.1}%", 100.0 * bar.value / max_value)) {} }
                            td { (bar.text) }
                        }
                    }
                }
            }
        }
    }
}

impl ColumnChart {
    pub fn render_html(&self) -> Markup {
        let max_value = find_max_value(&self.bars);
        let peak_index = self.bars.iter().position(|bar| bar.value == max_value);
        let label_interval = self.bars.len().div_ceil(MAX_COLUMN_LABEL_COUNT);
        html! {
            figure.columns {
                figcaption { (self.title) }
                @if self.bars.is_empty() { p { (EMPTY_TEXT) } }
                ol {
                    @for (index, bar) in self.bars.iter().enumerate() {
                        li title={ (bar.label) ": " (bar.text) } {
                            @if self.bars.len() <= MAX_COLUMN_VALUE_COUNT || peak_index == Some(index) { b { (bar.text) } }
                            i style=(format!("height:{:.1}%", 100.0 * bar.value / max_value)) {}
                            @if index.is_multiple_of(label_interval) { span { (bar.label) } }
                        }
                    }
                }
            }
        }
    }
}
