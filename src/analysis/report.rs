//! Writes the passes of a recording as one self-contained HTML page. The page holds silhouettes, never camera images.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::{fs, io};

use image::{GrayImage, imageops};
use maud::{Markup, html};

use crate::age::{AgeAnswer, NO_AGE_EXPLANATION};
use crate::gait::{
    GaitMeasures, GeiProportions, JointAngleCurves, JointAngles, LegMeasures, MeasuredWalk, NormalisedSilhouette,
    Rejection, WalkDirection,
};
use crate::io::files::{self, FileError, PathContext};
use crate::math::stats;
use crate::report::{ChartSeries, ReportChart, encode_data_url, render_page};
use crate::vision::{Detection, Tracklet};

const REPORT_FILE_MODE: u32 = 0o644;
/// Silhouettes in the strip, evenly spaced over the gait cycle.
const STRIP_FRAME_COUNT: u32 = 10;
/// Silhouettes that show the rest of a rejected pass behind the frame that caused the rejection.
const CONTEXT_SILHOUETTE_COUNT: usize = 7;
const CONTEXT_GREY_LEVEL: u8 = 60;
const CURVE_STEP_PERCENT: usize = 2;
const MAX_FRAME_WIDTH_PX: u32 = 640;

pub enum PassOutcome<'a> {
    Measured {
        walk: &'a MeasuredWalk,
        /// Those of `walk`, with the lengths that a known height gives.
        measures: &'a GaitMeasures,
        age: Option<AgeAnswer>,
    },
    Rejected(Rejection),
}

/// Renders each pass as it is added, so that no tracklet is kept.
pub struct AnalysisReportWriter {
    report_path: PathBuf,
    input_name: String,
    summary_rows: Vec<Markup>,
    sections: Vec<Markup>,
}

impl AnalysisReportWriter {
    /// Creates the parent directory of `report_path`. Fails if the report cannot be written there, or could overwrite
    /// `input_path` or another recording.
    pub fn prepare_file(report_path: &Path, input_path: &Path) -> Result<Self, FileError> {
        check_report_path(report_path, input_path).with_path(report_path)?;
        // The directories are omitted, as they may name a user, and the page is made to be shared.
        let input_name = input_path.file_name().unwrap_or(input_path.as_os_str());
        Ok(Self {
            report_path: report_path.into(),
            input_name: input_name.to_string_lossy().into(),
            summary_rows: Vec::new(),
            sections: Vec::new(),
        })
    }

    pub fn add_pass(&mut self, frame_range: &RangeInclusive<u64>, tracklet: &Tracklet, outcome: &PassOutcome) {
        // The same index as in `walks` of the JSON output, and in the names of the GEI files.
        let pass_index = self.sections.len();
        let anchor = format!("pass-{pass_index}");
        let frames = format!("{} to {}", frame_range.start(), frame_range.end());
        let summary_cells = match outcome {
            PassOutcome::Measured { measures, age, .. } => html! {
                td { span.outcome { "measured" } }
                @for value in [measures.cadence_spm, measures.speed_mps, measures.height_m] {
                    td { (format_value(value)) }
                }
                td { (age.map_or("-".into(), |age| age.to_string())) }
            },
            PassOutcome::Rejected(Rejection { reason, .. }) => html! {
                td { span.outcome.rejected { (reason.get_name()) } }
                td colspan="4" {}
            },
        };
        self.summary_rows.push(html! {
            tr { th scope="row" { a href={ "#" (anchor) } { "Pass " (pass_index) } } td { (frames) } (summary_cells) }
        });
        self.sections.push(html! {
            section id=(anchor) {
                h2 { "Pass " (pass_index) " " small { "frames " (frames) } }
                @match outcome {
                    PassOutcome::Measured { walk, measures, age } => (render_measurement(walk, measures, *age)),
                    PassOutcome::Rejected(rejection) => (render_rejection(tracklet, *rejection)),
                }
            }
        });
    }

    /// `metadata` has labelled values that describe the recording and the settings.
    pub fn write_file(&self, metadata: &[(&str, String)]) -> Result<(), FileError> {
        let headings = [
            "Pass",
            "Frames",
            "Outcome",
            "cadence_spm",
            "speed_mps",
            "height_m",
            "Age in years",
        ];
        let body = html! {
            dl { @for (label, value) in metadata { dt { (label) } dd { (value) } } }
            @if self.sections.is_empty() {
                p.caution { "Nobody crossed the view." }
            } @else {
                div.table { table {
                    thead { tr { @for heading in headings { th scope="col" { (heading) } } } }
                    tbody { @for row in &self.summary_rows { (row) } }
                } }
                p.caution { "Silhouettes and gait measures can identify a person. Share this page with care." }
            }
            @for section in &self.sections { (section) }
        };
        let page = render_page(&format!("Walks in {}", self.input_name), &body);
        files::write_atomically(&self.report_path, page.as_bytes(), REPORT_FILE_MODE).with_path(&self.report_path)
    }
}

fn check_report_path(report_path: &Path, input_path: &Path) -> io::Result<()> {
    if report_path.exists() && report_path.canonicalize()? == input_path.canonicalize()? {
        return Err(io::Error::other(
            "the report would overwrite the input; choose another file",
        ));
    }
    let extension = report_path.extension().unwrap_or_default().to_ascii_lowercase();
    if extension != "html" && extension != "htm" {
        return Err(io::Error::other("the report's name must end in .html"));
    }
    if report_path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let parent_directory = files::get_parent_directory(report_path);
    fs::create_dir_all(parent_directory)?;
    tempfile::tempfile_in(parent_directory).map(drop)
}

fn render_measurement(walk: &MeasuredWalk, measures: &GaitMeasures, age: Option<AgeAnswer>) -> Markup {
    let direction = describe_direction(walk.direction);
    let legs = GeiProportions::from_gei(&walk.gei.to_downsampled()).legs;
    html! {
        p { span.outcome { "measured" } " One gait cycle of a walk from " (direction) ", shown facing right." }
        (render_silhouette_strip(walk))
        div.walk {
            figure {
                img.gei src=(encode_data_url(&walk.gei.to_image())) alt="GEI";
                figcaption { "Gait Energy Image" }
            }
            div {
                p.age { "Age " strong { (age.map_or(NO_AGE_EXPLANATION.into(), |age| age.to_string())) } }
                div.measures {
                    @for (name, value) in GaitMeasures::COLUMN_NAMES.into_iter().zip(measures.to_values()) {
                        div { span { (name) } span { (format_value(value)) } }
                    }
                    @for (name, value) in LegMeasures::COLUMN_NAMES.into_iter().zip(legs.to_values()) {
                        div { span { (name) } span { (format_value(value)) } }
                    }
                }
            }
        }
        @match &walk.joint_angles {
            Some(curves) => (render_joint_charts(curves)),
            None => p { "There are no joint angles: they need the pose model, camera images, and a view of the legs." },
        }
    }
}

fn render_joint_charts(curves: &JointAngleCurves) -> Markup {
    let render_chart = |title, y_label, get_angle_deg: fn(JointAngles) -> f64| {
        let percentages = (0..=100).step_by(CURVE_STEP_PERCENT).map(f64::from);
        let points = percentages.map(|percent| (percent, get_angle_deg(curves.sample_angles(percent / 100.0))));
        let x_label = "Gait cycle from heel strike (%)";
        ReportChart::from_series(title, x_label, y_label, [ChartSeries::new("", points)]).render_html()
    };
    html! {
        div.charts {
            (render_chart("Hip", "Thigh forwards of vertical (°)", |angles| angles.hip_deg))
            (render_chart("Knee", "Flexion (°)", |angles| angles.knee_deg))
        }
    }
}

fn render_silhouette_strip(walk: &MeasuredWalk) -> Markup {
    let silhouettes = walk.normalise_silhouettes();
    let period_s = walk.cycle.end - walk.cycle.start;
    html! {
        div.strip {
            @for strip_index in 0..STRIP_FRAME_COUNT {
                @let phase = f64::from(strip_index) / f64::from(STRIP_FRAME_COUNT);
                @if let Some(silhouette) = find_nearest_silhouette(&silhouettes, walk.cycle.start + phase * period_s) {
                    figure {
                        img src=(encode_data_url(&silhouette.to_image())) alt="Silhouette";
                        figcaption { (format!("{:.2} s", phase * period_s)) }
                    }
                }
            }
        }
    }
}

fn find_nearest_silhouette(silhouettes: &[NormalisedSilhouette], time_s: f64) -> Option<&NormalisedSilhouette> {
    let compute_offset_s = |silhouette: &NormalisedSilhouette| (f64::from(silhouette.time_s) - time_s).abs();
    (silhouettes.iter()).min_by(|a, b| compute_offset_s(a).total_cmp(&compute_offset_s(b)))
}

fn render_rejection(tracklet: &Tracklet, Rejection { reason, frame_index }: Rejection) -> Markup {
    let detections = tracklet.detections.iter();
    let nearest_detection = detections.min_by_key(|detection| detection.frame_index.abs_diff(frame_index));
    html! {
        p { span.outcome.rejected { (reason.get_name()) } " Rejected at frame " (frame_index) ": " (reason) "." }
        @if let Some(detection) = nearest_detection {
            figure.frame {
                img src=(encode_data_url(&draw_frame(tracklet, detection))) alt="The silhouette in the frame";
                figcaption { "Frame " (detection.frame_index) " in white, and other frames of the pass in grey" }
            }
        }
    }
}

/// Draws `detection` at its position in the frame, over a sample of the other detections of `tracklet`.
fn draw_frame(tracklet: &Tracklet, detection: &Detection) -> GrayImage {
    let (width, height) = tracklet.frame_size;
    let mut image = GrayImage::new(width, height);
    for detection_index in stats::sample_indices_evenly(tracklet.detections.len(), CONTEXT_SILHOUETTE_COUNT) {
        tracklet.detections[detection_index].silhouette.draw_mask(&mut image);
    }
    for level in image.iter_mut() {
        *level = CONTEXT_GREY_LEVEL.min(*level);
    }
    detection.silhouette.draw_mask(&mut image);
    let reduction_factor = width.div_ceil(MAX_FRAME_WIDTH_PX);
    imageops::thumbnail(&image, width / reduction_factor, height.div_ceil(reduction_factor))
}

pub fn describe_direction(direction: WalkDirection) -> &'static str {
    match direction {
        WalkDirection::LeftToRight => "left to right",
        WalkDirection::RightToLeft => "right to left",
    }
}

/// Formats a measure with three or four significant digits.
pub fn format_value(value: Option<f64>) -> String {
    match value {
        Some(value) if value > 10.0 => format!("{value:.1}"),
        Some(value) => format!("{value:.3}"),
        None => "-".into(),
    }
}
