//! `gaitbooth analyze`: measures the walks in a recording.

use std::io;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::age_estimator::AgeEstimator;
use super::{AppPaths, create_progress_bar, create_range_parser, print_line};
use crate::age::{AgeAnswer, FitMode, GaitObservation, NO_AGE_EXPLANATION};
use crate::analysis::report::{AnalysisReportWriter, PassOutcome, describe_direction, format_value};
use crate::analysis::{AnalysisImageWriter, RecordingAnalyser};
use crate::capture::RecordingOptions;
use crate::gait::{
    GaitMeasures, GeiProportions, LegMeasures, MeasuredWalk, RejectionReason, SceneSettings, WalkDirection,
};
use crate::settings::Settings;
use crate::vision::pose::load_optional_model;

/// The same range as that of a `height_m` column.
const HEIGHT_RANGE_M: RangeInclusive<f64> = 0.4..=2.6;

#[derive(clap::Args)]
pub struct AnalyzeArgs {
    /// A video, or a directory of frames
    #[arg(value_name = "INPUT")]
    input_path: PathBuf,
    /// Treat the frames as silhouette masks, and skip segmentation
    #[arg(long = "silhouettes")]
    is_mask_input: bool,
    /// The frame rate, which overrides a video's timestamps; required for a directory or a raw stream
    #[arg(long = "fps", value_name = "N", value_parser = create_range_parser(5.0..=1000.0))]
    fps_override: Option<f64>,
    /// The walker's height in metres, which gives step length and speed where [scene] has no geometry
    #[arg(long = "height", value_name = "M", value_parser = create_range_parser(HEIGHT_RANGE_M))]
    known_height_m: Option<f64>,
    /// Write each frame's mask and each walk's GEI to this directory, replacing those of an earlier analysis
    #[arg(long = "out", value_name = "DIR")]
    output_directory: Option<PathBuf>,
    /// Write an HTML page with each walk's silhouettes, GEI, measures and joint angles, and each rejection's frame
    #[arg(long = "report", value_name = "FILE.html")]
    report_path: Option<PathBuf>,
    /// Print JSON
    #[arg(long = "json")]
    is_json_output: bool,
}

#[derive(Serialize)]
struct WalkReportEntry {
    outcome: &'static str,
    first_frame: u64,
    last_frame: u64,
    #[serde(flatten)]
    measurement: Option<WalkReportMeasurement>,
    #[serde(skip)]
    rejection: Option<RejectionReason>,
}

#[derive(Serialize)]
struct WalkReportMeasurement {
    direction: WalkDirection,
    #[serde(flatten)]
    measures: GaitMeasures,
    #[serde(flatten)]
    legs: LegMeasures,
    #[serde(serialize_with = "serialize_age")]
    age: Option<AgeAnswer>,
}

impl AnalyzeArgs {
    pub fn run_command(self, paths: &AppPaths) -> Result<()> {
        crate::io::heap::recycle_large_blocks();
        let settings = paths.load_settings()?;
        self.warn_of_unused_scale(&settings.scene);
        let options = RecordingOptions {
            fps_override: self.fps_override,
            is_mask_input: self.is_mask_input,
            max_pixel_count: None,
        };
        let pose_model = if self.is_mask_input {
            None
        } else {
            load_optional_model(&settings.vision)
        };
        let mut analyser = RecordingAnalyser::open_recording(&self.input_path, options, settings.scene, pose_model)?;
        let entries = self.analyse_walks(&mut analyser, paths, &settings)?;
        if self.is_json_output {
            print_line(serde_json::json!({
                "frames": analyser.frame_count,
                "vision_ms": 1000.0 * analyser.processing_time.as_secs_f64(),
                "walks": entries,
            }))?;
        } else {
            self.print_report(analyser.frame_count, &entries, &settings.scene)?;
        }
        Ok(())
    }

    fn analyse_walks(
        &self,
        analyser: &mut RecordingAnalyser,
        paths: &AppPaths,
        settings: &Settings,
    ) -> Result<Vec<WalkReportEntry>> {
        let mut report_writer = match &self.report_path {
            Some(path) => Some(AnalysisReportWriter::prepare_file(path, &self.input_path)?),
            None => None,
        };
        let mut image_writer = match &self.output_directory {
            Some(directory) => Some(AnalysisImageWriter::prepare_directory(directory, &self.input_path)?),
            None => None,
        };
        let mut estimator = AgeEstimator::connect_or_fit(paths, settings, FitMode::Quick)?;
        let progress_bar = create_progress_bar("Analysing");
        progress_bar.set_length(analyser.expected_frame_count);
        let mut entries = Vec::new();
        while let Some(pass) = analyser.analyse_next_pass(|frame_index| progress_bar.set_position(frame_index))? {
            if let Some(writer) = &mut image_writer {
                writer.write_pass(entries.len(), &pass)?;
            }
            let measurement = match &pass.measurement {
                Ok(walk) => Some(WalkReportMeasurement::from_walk(
                    walk,
                    self.known_height_m,
                    &mut estimator,
                )?),
                Err(_) => None,
            };
            if let Some(writer) = &mut report_writer {
                let outcome = match &pass.measurement {
                    Ok(walk) => PassOutcome::Measured {
                        walk,
                        measures: measurement
                            .as_ref()
                            .map_or(&walk.measures, |measurement| &measurement.measures),
                        age: measurement.as_ref().and_then(|measurement| measurement.age),
                    },
                    Err(rejection) => PassOutcome::Rejected(*rejection),
                };
                writer.add_pass(&pass.frame_range, &pass.tracklet, &outcome);
            }
            let rejection = pass.measurement.err().map(|rejection| rejection.reason);
            entries.push(WalkReportEntry {
                outcome: rejection.map_or("measured", RejectionReason::get_name),
                first_frame: *pass.frame_range.start(),
                last_frame: *pass.frame_range.end(),
                measurement,
                rejection,
            });
        }
        if let Some(writer) = report_writer {
            writer.write_file(&[
                ("Frames", analyser.frame_count.to_string()),
                ("Scale", self.describe_scale(&settings.scene)),
                ("Program", format!("gaitbooth {}", env!("CARGO_PKG_VERSION"))),
            ])?;
        }
        Ok(entries)
    }

    fn describe_scale(&self, scene: &SceneSettings) -> String {
        match (scene.get_geometry(), self.known_height_m) {
            (Some(_), _) => "from the camera's geometry".into(),
            (None, Some(height_m)) => format!("from a given height of {height_m} m"),
            (None, None) => "unknown, so there are no lengths or speeds".into(),
        }
    }

    fn print_report(&self, frame_count: u64, entries: &[WalkReportEntry], scene: &SceneSettings) -> io::Result<()> {
        let summary = match entries.len() {
            0 => "nobody crossed the view".into(),
            1 => "1 pass".into(),
            entry_count => format!("{entry_count} passes"),
        };
        print_line(format!(
            "{}: {frame_count} frames, {summary}",
            self.input_path.display()
        ))?;
        for entry in entries {
            print_line(entry.format_summary())?;
        }
        let has_measurement = entries.iter().any(|entry| entry.measurement.is_some());
        if has_measurement && self.known_height_m.is_none() && scene.get_geometry().is_none() {
            print_line(
                "\nFor lengths, speeds and a closer age, give --height M, or the camera's geometry under [scene] in \
                 --config FILE.",
            )?;
        }
        if let Some(path) = &self.report_path {
            print_line(format!("\nThe report is in {}", path.display()))?;
        }
        Ok(())
    }

    /// Warns if the geometry overrides `--height`, or if some of the geometry keys are set, but not all.
    fn warn_of_unused_scale(&self, scene: &SceneSettings) {
        let missing_keys = scene.list_missing_geometry_keys();
        if missing_keys.is_empty() {
            if let Some(height_m) = self.known_height_m {
                tracing::warn!("--height {height_m} is not used, as the geometry in [scene] gives the lengths");
            }
        } else if self.known_height_m.is_none() && missing_keys.len() < scene.get_geometry_entries().len() {
            tracing::warn!(
                "lengths and speeds are not measured, as [scene] lacks {}",
                missing_keys.join(", ")
            );
        }
    }
}

impl WalkReportEntry {
    fn format_summary(&self) -> String {
        let heading = format!("\nFrames {} to {}", self.first_frame, self.last_frame);
        match &self.measurement {
            Some(measurement) => format!("{heading}: {}", measurement.format_details()),
            None => {
                let description = self.rejection.map(|reason| reason.to_string()).unwrap_or_default();
                format!("{heading}: {} ({description})", self.outcome)
            }
        }
    }
}

impl WalkReportMeasurement {
    /// `known_height_m` applies only if `walk` has no measured height.
    fn from_walk(walk: &MeasuredWalk, known_height_m: Option<f64>, estimator: &mut AgeEstimator) -> Result<Self> {
        let measures = match known_height_m.filter(|_| walk.measures.height_m.is_none()) {
            Some(height_m) => scale_to_height(walk.measures, height_m),
            None => walk.measures,
        };
        let observation = GaitObservation {
            downsampled_gei: walk.gei.to_downsampled(),
            measures,
        };
        Ok(Self {
            direction: walk.direction,
            measures,
            legs: GeiProportions::from_gei(&observation.downsampled_gei).legs,
            age: estimator.estimate_from_walk(observation)?,
        })
    }

    fn format_details(&self) -> String {
        let direction = describe_direction(self.direction);
        let mut lines = vec![format!("measured, {direction}")];
        let age_text = self.age.map_or(NO_AGE_EXPLANATION.into(), |age| age.to_string());
        lines.push(format!("  {:25}{age_text}", "age"));
        let gait_values = GaitMeasures::COLUMN_NAMES.into_iter().zip(self.measures.to_values());
        let leg_values = LegMeasures::COLUMN_NAMES.into_iter().zip(self.legs.to_values());
        for (name, value) in gait_values.chain(leg_values) {
            if value.is_some() {
                lines.push(format!("  {name:25}{}", format_value(value)));
            }
        }
        lines.join("\n")
    }
}

fn serialize_age<S: serde::Serializer>(age: &Option<AgeAnswer>, serializer: S) -> Result<S::Ok, S::Error> {
    age.map(AgeAnswer::to_json).serialize(serializer)
}

/// Derives the metric measures from `step_length_share`, `period_s` and the known `height_m`.
fn scale_to_height(measures: GaitMeasures, height_m: f64) -> GaitMeasures {
    let step_length_m = measures.step_length_share.map(|share| share * height_m);
    let stride = step_length_m.zip(measures.period_s);
    GaitMeasures {
        height_m: Some(height_m),
        step_length_m,
        speed_mps: stride.map(|(step_length_m, period_s)| 2.0 * step_length_m / period_s),
        ..measures
    }
}
