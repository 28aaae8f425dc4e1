//! `gaitbooth doctor`: tests the devices, the data directory and the host.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::status::format_findings_table;
use super::{AppPaths, print_line};
use crate::capture::{LaneSide, list_cameras};
use crate::gait::RejectionReason;
use crate::io::files::PathContext;
use crate::settings::Settings;
use crate::station::health::{self, HealthFinding, Severity};
use crate::station::rpc::RpcClient;
use crate::station::self_test::{self, SelfTest};
use crate::station::{Appearance, check_language_files};
use crate::visit::WalkAttempt;

/// How often `--watch` polls the state of the camera and the beams.
const WATCH_POLL_INTERVAL: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct DoctorArgs {
    /// After the tests, watch the lane for this long, and report each beam break, walk and camera error
    #[arg(long = "watch", value_name = "SECONDS")]
    watch_duration_s: Option<u64>,
    /// Write the findings, versions and settings to this file, for a bug report. It contains no personal data
    #[arg(long = "bundle", value_name = "FILE")]
    bundle_path: Option<PathBuf>,
    /// Print JSON: the findings on one line, and then one line for each event of --watch
    #[arg(long = "json")]
    is_json_output: bool,
}

impl DoctorArgs {
    pub fn run_command(self, paths: &AppPaths) -> Result<ExitCode> {
        let Appearance {
            settings,
            unknown_messages,
            ..
        } = Appearance::from_settings(paths.load_settings()?)?;
        let data_directory = paths.resolve_data_directory();
        let mut findings = Vec::new();
        let mut device_test = None;
        let mut booth_process_id = std::process::id();
        if let Some(mut client) = RpcClient::connect(&data_directory)? {
            ensure!(
                self.watch_duration_s.is_none(),
                "{}: the running booth is using the camera; stop it before using --watch",
                data_directory.display()
            );
            let state = "running, so exposure, flicker and cloth are not tested; stop it for those";
            findings.push(Severity::Ok.create_finding("booth", state, ""));
            findings.extend(client.get_health()?.findings);
            booth_process_id = client.get_server_process_id()?;
        } else {
            let device_test = device_test.insert(SelfTest::start_devices(&settings));
            findings.extend(device_test.check_devices(&settings));
            findings.extend(self_test::check_data_directory(&data_directory, &settings));
            findings.extend(check_language_files(&unknown_messages));
        }
        findings.extend(self_test::check_host(&data_directory, &settings));
        findings.extend(self_test::check_system(&settings, booth_process_id));

        self.print_output(json!({ "findings": findings }), &format_findings_table(&findings))?;
        if let Some(path) = &self.bundle_path {
            std::fs::write(path, format_support_bundle(&findings, &settings)).with_path(path)?;
        }
        if let Some(device_test) = device_test
            && let Some(duration_s) = self.watch_duration_s
        {
            self.watch_lane(&device_test, Duration::from_secs(duration_s))?;
        }
        Ok(match health::get_max_severity(&findings) {
            Severity::Ok | Severity::Warning => ExitCode::SUCCESS,
            Severity::Fault => ExitCode::from(Severity::Fault as u8),
        })
    }

    fn watch_lane(&self, device_test: &SelfTest, duration: Duration) -> io::Result<()> {
        let start_time = Instant::now();
        let mut previous_snapshot = device_test.get_snapshot();
        while start_time.elapsed() < duration {
            let attempt = device_test.wait_for_attempt(WATCH_POLL_INTERVAL);
            let snapshot = device_test.get_snapshot();
            for side in LaneSide::BOTH {
                if snapshot.beam_break_counts[side as usize] > previous_snapshot.beam_break_counts[side as usize] {
                    self.print_output(json!({ "beam": side }), &format!("the {side} beam was broken"))?;
                }
            }
            if snapshot.camera_error != previous_snapshot.camera_error {
                let text = snapshot.camera_error.as_deref().unwrap_or("the camera is back");
                self.print_output(json!({ "camera_fault": snapshot.camera_error }), text)?;
            }
            if let Some(attempt) = attempt {
                self.print_attempt(&attempt)?;
            }
            previous_snapshot = snapshot;
        }
        Ok(())
    }

    fn print_attempt(&self, attempt: &WalkAttempt) -> io::Result<()> {
        let measures = attempt.walk.measures;
        let outcome = attempt.rejection.map_or("measured", RejectionReason::get_name);
        let mut text = format!("a walk: {outcome}");
        if let Some(cadence_spm) = measures.cadence_spm {
            text += &format!(", {cadence_spm:.1} steps a minute");
        }
        if let Some(height_m) = measures.height_m {
            text += &format!(", {:.1} cm", 100.0 * height_m);
        }
        self.print_output(json!({ "outcome": outcome, "measures": measures }), &text)
    }

    fn print_output(&self, json: Value, text: &str) -> io::Result<()> {
        if self.is_json_output {
            print_line(json)
        } else {
            print_line(text)
        }
    }
}

/// Omits `[museum] contact` and the consent wording, which may name a person.
fn format_support_bundle(findings: &[HealthFinding], settings: &Settings) -> String {
    let mut settings = settings.clone();
    settings.museum.contact.clear();
    settings.consent.wording.clear();
    let system = rustix::system::uname();
    format!(
        "gaitbooth {version}, OpenCV {opencv_version}, Linux {kernel_release} on {architecture}\n\
         cameras: {cameras:?}\n\n{findings_table}\n\n{settings:#?}\n",
        version = env!("CARGO_PKG_VERSION"),
        opencv_version = opencv::core::CV_VERSION,
        kernel_release = system.release().to_string_lossy(),
        architecture = system.machine().to_string_lossy(),
        cameras = list_cameras(),
        findings_table = format_findings_table(findings),
    )
}
