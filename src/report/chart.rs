//! Line charts and scatter plots, rendered as inline SVG with an HTML legend.

use std::error::Error;
use std::ops::Range;

use maud::{Markup, PreEscaped, html};
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;

use crate::math::stats;

/// The Okabe-Ito palette, which colour-blind readers can distinguish. Further series reuse it with dashed lines.
const SERIES_COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(40, 40, 40),
];
/// Limit on the points drawn per scatter series. More would only make the page slow.
const MAX_SCATTER_POINT_COUNT: usize = 600;
/// A line with more points than this is drawn without markers.
const MAX_MARKED_POINT_COUNT: usize = 19;
/// Space above the highest point, as a fraction of the data's y range.
const TOP_MARGIN_FRACTION: f64 = 0.03;
const CHART_SIZE_PX: (u32, u32) = (460, 340);

pub struct ChartSeries {
    name: String,
    points: Vec<(f64, f64)>,
}

impl ChartSeries {
    /// A series with an empty `name` or no `points` is omitted from the legend.
    pub fn new(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self {
            name: name.into(),
            points: points.into_iter().collect(),
        }
    }
}

#[derive(Default)]
pub struct ReportChart {
    title: String,
    x_label: &'static str,
    y_label: &'static str,
    series: Vec<ChartSeries>,
    is_scatter_plot: bool,
    has_log_x_axis: bool,
    has_diagonal: bool,
}

impl ReportChart {
    /// Creates a line chart with linear axes.
    pub fn from_series(
        title: impl Into<String>,
        x_label: &'static str,
        y_label: &'static str,
        series: impl IntoIterator<Item = ChartSeries>,
    ) -> Self {
        Self {
            title: title.into(),
            x_label,
            y_label,
            series: series.into_iter().collect(),
            ..Self::default()
        }
    }

    #[must_use]
    pub fn into_scatter_plot(self) -> Self {
        Self {
            is_scatter_plot: true,
            ..self
        }
    }

    #[must_use]
    pub fn with_log_x_axis(self) -> Self {
        Self {
            has_log_x_axis: true,
            ..self
        }
    }

    /// Gives both axes the same range, and draws the line y = x.
    #[must_use]
    pub fn with_diagonal(self) -> Self {
        Self {
            has_diagonal: true,
            ..self
        }
    }

    pub fn render_html(&self) -> Markup {
        let (x_range, y_range) = self.compute_axis_ranges();
        let svg = if self.has_log_x_axis {
            self.render_svg(x_range.log_scale(), y_range)
        } else {
            self.render_svg(x_range, y_range)
        };
        let legend_entries = self
            .series
            .iter()
            .enumerate()
            .filter(|(_, series)| !series.name.is_empty() && !series.points.is_empty());
        html! {
            figure {
                figcaption { (self.title) }
                @match svg { Ok(svg) => (PreEscaped(svg)), Err(error) => p { "This cannot be drawn: " (error) } }
                ul {
                    @for (series_index, series) in legend_entries {
                        li { i style=(format_legend_style(series_index)) {} (series.name) }
                    }
                }
            }
        }
    }

    /// Returns the x range and the y range.
    fn compute_axis_ranges(&self) -> (Range<f64>, Range<f64>) {
        let points = self.series.iter().flat_map(|series| &series.points);
        let x_range = compute_data_range(points.clone().map(|&(x, _)| x));
        let Range {
            start: y_min,
            end: y_max,
        } = compute_data_range(points.map(|&(_, y)| y));
        let y_range = y_min.min(0.0)..y_max + TOP_MARGIN_FRACTION * (y_max - y_min);
        if self.has_diagonal {
            let common_range = x_range.start.min(y_range.start)..x_range.end.max(y_range.end);
            (common_range.clone(), common_range)
        } else {
            (x_range, y_range)
        }
    }

    fn render_svg<X>(&self, x_range: X, y_range: Range<f64>) -> Result<String, Box<dyn Error>>
    where
        X: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
    {
        let mut svg = String::new();
        self.draw_chart(SVGBackend::with_string(&mut svg, CHART_SIZE_PX), x_range, y_range)?;
        Ok(svg)
    }

    fn draw_chart<X>(&self, backend: SVGBackend, x_range: X, y_range: Range<f64>) -> Result<(), Box<dyn Error>>
    where
        X: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
    {
        let drawing_area = backend.into_drawing_area();
        let mut chart = ChartBuilder::on(&drawing_area)
            .margin(14)
            .x_label_area_size(44)
            .y_label_area_size(52)
            .build_cartesian_2d(x_range, y_range.clone())?;
        chart
            .configure_mesh()
            .x_desc(self.x_label)
            .y_desc(self.y_label)
            .x_labels(8)
            .y_labels(8)
            .max_light_lines(0)
            .x_label_formatter(&format_tick_label)
            .y_label_formatter(&format_tick_label)
            .bold_line_style(BLACK.mix(0.08))
            .label_style(("sans-serif", 17))
            .draw()?;
        for (series_index, ChartSeries { points, .. }) in self.series.iter().enumerate() {
            let colour = get_series_colour(series_index);
            if self.is_scatter_plot {
                let point_indices = stats::sample_indices_evenly(points.len(), self.count_drawn_points(points.len()));
                let style = colour.mix(0.45).filled();
                chart.draw_series(point_indices.map(|index| Circle::new(points[index], 2, style)))?;
            } else if is_series_dashed(series_index) {
                chart.draw_series(DashedLineSeries::new(
                    points.iter().copied(),
                    4,
                    4,
                    colour.stroke_width(2),
                ))?;
            } else {
                let marker_size = if points.len() <= MAX_MARKED_POINT_COUNT { 3 } else { 0 };
                let line = LineSeries::new(points.iter().copied(), colour.filled().stroke_width(2));
                chart.draw_series(line.point_size(marker_size))?;
            }
        }
        if self.has_diagonal {
            let Range { start, end } = y_range;
            chart.draw_series(LineSeries::new([(start, start), (end, end)], BLACK))?;
        }
        Ok(drawing_area.present()?)
    }

    /// Every scatter series is subsampled by the same ratio, so that their densities remain comparable.
    fn count_drawn_points(&self, point_count: usize) -> usize {
        let largest_point_count = self
            .series
            .iter()
            .map(|series| series.points.len())
            .fold(MAX_SCATTER_POINT_COUNT, usize::max);
        (point_count * MAX_SCATTER_POINT_COUNT).div_ceil(largest_point_count)
    }
}

/// The range from the minimum to the maximum, or a non-empty fallback if there are fewer than two distinct values.
fn compute_data_range(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (min, max) = values.fold((f64::MAX, f64::MIN), |(min, max), value| {
        (min.min(value), max.max(value))
    });
    if min < max {
        min..max
    } else {
        0.9 * max.max(0.0)..1.1 * max.max(1.0)
    }
}

/// Rounds to six decimals. Adding 0.0 turns a negative zero into a positive one.
fn format_tick_label(value: &f64) -> String {
    ((value * 1e6).round() / 1e6 + 0.0).to_string()
}

fn get_series_colour(series_index: usize) -> RGBColor {
    SERIES_COLOURS[series_index % SERIES_COLOURS.len()]
}

fn is_series_dashed(series_index: usize) -> bool {
    series_index >= SERIES_COLOURS.len()
}

fn format_legend_style(series_index: usize) -> String {
    let RGBColor(red, green, blue) = get_series_colour(series_index);
    let line_style = if is_series_dashed(series_index) {
        "dotted"
    } else {
        "solid"
    };
    format!("border-top:3px {line_style} rgb({red} {green} {blue})")
}
