//! Tables, charts and images, as one self-contained HTML page.

mod bars;
mod chart;
mod table;

use image::GrayImage;
use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use bars::{BarList, ChartBar, ColumnChart};
pub use chart::{ChartSeries, ReportChart};
pub use table::{ReportCell, ReportTable};

use crate::gait::Gei;
use crate::io::files::encode_png;

/// A section with more charts than this shows them at a reduced size.
const MAX_FULL_SIZE_CHART_COUNT: usize = 4;

pub struct ExperimentReport {
    pub title: String,
    /// Labelled values that describe the data set and the settings.
    pub metadata: Vec<(&'static str, String)>,
    /// Limits on the validity of the results, and on sharing the page.
    pub warnings: Vec<String>,
    pub sections: Vec<ReportSection>,
}

#[derive(Default)]
pub struct ReportSection {
    /// The JSON field name and the HTML anchor.
    pub key: String,
    pub title: String,
    pub description: String,
    pub table: Option<ReportTable>,
    pub charts: Vec<ReportChart>,
    /// Groups of GEIs, each with its caption.
    pub image_groups: Vec<Vec<(Gei, String)>>,
}

impl ReportSection {
    pub fn new(key: impl Into<String>, title: impl Into<String>, description: impl Into<String>) -> Self {
        Self {
            key: key.into(),
            title: title.into(),
            description: description.into(),
            ..Self::default()
        }
    }
}

impl ExperimentReport {
    pub fn render_html(&self) -> String {
        let body = html! {
            dl { @for (label, value) in &self.metadata { dt { (label) } dd { (value) } } }
            @for warning in &self.warnings { p.caution { (warning) } }
            nav { @for section in &self.sections { a href={ "#" (section.key) } { (section.title) } } }
            @for section in &self.sections { (section.render_html()) }
        };
        render_page(&self.title, &body)
    }

    /// Returns an object with each section's table under the section's `key`.
    pub fn to_json(&self) -> serde_json::Value {
        self.sections
            .iter()
            .filter_map(|section| Some((&section.key, section.table.as_ref()?.to_json())))
            .collect()
    }
}

impl ReportSection {
    fn render_html(&self) -> Markup {
        let has_small_charts = self.charts.len() > MAX_FULL_SIZE_CHART_COUNT;
        html! {
            section id=(self.key) {
                h2 { (self.title) }
                p { (self.description) }
                @if let Some(table) = &self.table { (table.render_html()) }
                div.charts.small[has_small_charts] { @for chart in &self.charts { (chart.render_html()) } }
                div.pictures {
                    @for group in &self.image_groups {
                        div {
                            @for (gei, caption) in group {
                                figure { img src=(encode_data_url(&gei.to_image())) alt="GEI"; figcaption { (caption) } }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// Returns an HTML document with the style sheet, `title` as its heading, and `body`.
pub fn render_page(title: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("../../assets/report.css"))) }
            }
            body { h1 { (title) } (body) }
        }
    };
    page.into_string()
}

pub fn encode_data_url(image: &GrayImage) -> String {
    let png = encode_png(image).unwrap_or_default();
    format!("data:image/png;base64,{}", data_encoding::BASE64.encode(&png))
}
