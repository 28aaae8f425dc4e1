//! `gaitbooth status`: reports the health of a running booth as a table, JSON or Prometheus metrics.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;

use super::{AppPaths, print_line};
use crate::io::files::{self, PathContext};
use crate::station::health::{self, HealthFinding, HealthReport, Severity};
use crate::station::rpc::RpcClient;
use crate::store::StoreError;

/// The `part` of the finding that is reported when the booth cannot be reached.
const UNREACHABLE_PART: &str = "booth";
const RESTART_REMEDY: &str = "Start it: sudo systemctl restart gaitbooth";
const PERMISSION_REMEDY: &str = "Ask as its user: sudo -u gaitbooth gaitbooth status";
const METRICS_FILE_MODE: u32 = 0o644;

#[derive(clap::Args)]
pub struct StatusArgs {
    /// Print JSON
    #[arg(long = "json")]
    is_json_output: bool,
    /// Write metrics in the Prometheus text format to FILE, or to standard output if FILE is omitted
    #[arg(
        long = "prometheus",
        value_name = "FILE",
        conflicts_with = "is_json_output",
        num_args = 0..=1,
        default_missing_value = "-"
    )]
    metrics_path: Option<PathBuf>,
}

impl StatusArgs {
    pub fn run_command(self, paths: &AppPaths) -> Result<ExitCode> {
        let report = query_health(&paths.resolve_data_directory());
        match self.metrics_path {
            Some(path) if path.as_os_str() == "-" => print_line(format_prometheus_metrics(&report).trim())?,
            Some(path) => {
                let metrics = format_prometheus_metrics(&report);
                files::write_atomically(&path, metrics.as_bytes(), METRICS_FILE_MODE).with_path(&path)?;
            }
            None if self.is_json_output => print_line(serde_json::json!(report))?,
            None => print_line(format_findings_table(&report.findings))?,
        }
        Ok(ExitCode::from(health::get_max_severity(&report.findings) as u8))
    }
}

/// If the booth cannot be reached, the report has a single finding, of severity `Fault`.
fn query_health(data_directory: &Path) -> HealthReport {
    let response =
        RpcClient::connect(data_directory).and_then(|client| client.map(|mut client| client.get_health()).transpose());
    let (state, remedy) = match response {
        Ok(Some(report)) => return report,
        Ok(None) => (
            format!("it is not running on {}", data_directory.display()),
            RESTART_REMEDY,
        ),
        Err(StoreError::File(error)) if error.cause.kind() == ErrorKind::PermissionDenied => {
            (error.to_string(), PERMISSION_REMEDY)
        }
        Err(error) => (error.to_string(), RESTART_REMEDY),
    };
    HealthReport {
        findings: vec![Severity::Fault.create_finding(UNREACHABLE_PART, state, remedy)],
        ..HealthReport::default()
    }
}

pub fn format_findings_table(findings: &[HealthFinding]) -> String {
    let mut lines = Vec::new();
    for finding in findings {
        let label = match finding.level {
            Severity::Ok => "ok",
            Severity::Warning => "warning",
            Severity::Fault => "FAULT",
        };
        lines.push(format!("{label:9}{:13}{}", finding.part, finding.state));
        if !finding.remedy.is_empty() {
            lines.push(format!("{:22}{}", "", finding.remedy));
        }
    }
    lines.join("\n")
}

/// Only `level` and `up` are reported if the booth cannot be reached.
fn format_prometheus_metrics(report: &HealthReport) -> String {
    let mut text = format_metric_header("level", "0 is well, 1 a warning and 2 a fault.");
    for HealthFinding { part, level, .. } in &report.findings {
        text += &format!("gaitbooth_level{{part=\"{part}\"}} {}\n", *level as u8);
    }
    let mut append_metric = |name: &str, help: &str, value: f64| {
        text += &format_metric_header(name, help);
        text += &format!("gaitbooth_{name} {value}\n");
    };
    let is_up = report.findings.iter().all(|finding| finding.part != UNREACHABLE_PART);
    append_metric("up", "Whether the booth answers.", f64::from(is_up));
    if is_up {
        append_metric("records", "Records in the store.", report.records as f64);
        append_metric(
            "records_held_for_review",
            "Records that wait for staff to review them.",
            report.records_held_for_review as f64,
        );
        append_metric("frames_per_second", "The camera's real rate.", report.fps);
        append_metric("frames_total", "Frames seen.", report.frames as f64);
        append_metric(
            "dropped_frames_total",
            "Frames that vision was too slow for.",
            report.dropped_frames as f64,
        );
        append_metric(
            "damaged_frames_total",
            "Frames that were corrupt or frozen.",
            report.damaged_frames as f64,
        );
        append_metric(
            "restarts_total",
            "Stages restarted after a bug.",
            report.restarts as f64,
        );
    }
    text
}

fn format_metric_header(name: &str, help: &str) -> String {
    let metric_type = if name.ends_with("_total") { "counter" } else { "gauge" };
    format!("# HELP gaitbooth_{name} {help}\n# TYPE gaitbooth_{name} {metric_type}\n")
}
