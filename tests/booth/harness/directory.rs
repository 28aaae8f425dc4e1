//! Runs the real binary in a temporary directory.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use gaitbooth::sim::{LaneCrossing, SimulatedLane, SimulatedLaneConfig};
use gaitbooth::store::Store;
use gaitbooth::store::backup::{DateCheck, RestoreMode, RestoreOptions, restore_backups};
use indicatif::ProgressBar;
use serde_json::Value;

use super::{assert_process_succeeds, parse_receipts, parse_record_id};

pub const SCENE_SETTINGS: &str =
    "[scene]\ncamera_height_m = 1.0\nlane_distance_m = 4.0\nhorizontal_fov_deg = 60.0\ntilt_deg = 0.0\n";

/// A temporary working directory for the binary, with `booth.toml` as its settings and `data` as its data directory.
pub struct TestDirectory(tempfile::TempDir);

impl TestDirectory {
    pub fn new() -> Self {
        let directory = Self(tempfile::TempDir::with_prefix("gait 歩容 ").unwrap());
        directory.write_file("booth.toml", SCENE_SETTINGS);
        directory
    }

    pub fn resolve_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write_file(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.resolve_path(name), content).unwrap();
    }

    pub fn read_file(&self, name: &str) -> String {
        std::fs::read_to_string(self.resolve_path(name)).unwrap()
    }

    pub fn read_bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.resolve_path(name)).unwrap()
    }

    pub fn remove_file(&self, name: &str) {
        std::fs::remove_file(self.resolve_path(name)).unwrap();
    }

    pub fn create_directory(&self, name: &str) {
        std::fs::create_dir(self.resolve_path(name)).unwrap();
    }

    pub fn remove_directory(&self, name: &str) {
        std::fs::remove_dir_all(self.resolve_path(name)).unwrap();
    }

    pub fn rename_path(&self, source: &str, destination: &str) {
        std::fs::rename(self.resolve_path(source), self.resolve_path(destination)).unwrap();
    }

    /// Splits `arguments` at spaces, and adds `--config` and `--data-dir` unless it contains them.
    pub fn build_command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gaitbooth"));
        command
            .current_dir(&self.0)
            .args(arguments.split(' '))
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("RUST_LOG");
        for (option, default) in [("--config", "booth.toml"), ("--data-dir", "data")] {
            if !arguments.contains(option) {
                command.args([option, default]);
            }
        }
        command
    }

    pub fn run_command(&self, arguments: &str) -> Output {
        self.build_command(arguments).output().unwrap()
    }

    /// Ignores the exit status.
    pub fn capture_stdout(&self, arguments: &str) -> String {
        String::from_utf8(self.run_command(arguments).stdout).unwrap()
    }

    /// Ignores the exit status.
    pub fn capture_stderr(&self, arguments: &str) -> String {
        String::from_utf8(self.run_command(arguments).stderr).unwrap()
    }

    /// Runs the binary under `faketime` at `time`. Returns standard output followed by standard error.
    pub fn run_at_time(&self, time: &str, arguments: &str) -> String {
        let output = self.run_with_wrapper(&["faketime", time], arguments);
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }

    /// Asserts that the command succeeds, and returns its trimmed standard output.
    #[track_caller]
    pub fn run_for_stdout(&self, arguments: &str) -> String {
        let output = self.run_command(arguments);
        assert!(
            output.status.success(),
            "{arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    #[track_caller]
    pub fn run_for_json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run_for_stdout(&format!("{arguments} --json"))).unwrap()
    }

    /// Asserts that the command fails with a one-line message that contains `expected_message`.
    #[track_caller]
    pub fn assert_command_fails(&self, arguments: &str, expected_message: &str) {
        let output = self.run_command(arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && message.contains(expected_message) && message.lines().count() == 1,
            "{arguments}: {message}"
        );
    }

    /// Runs `rehearse` with `arguments`, and returns the receipts of the donations.
    pub fn simulate_visits(&self, arguments: &str) -> Vec<String> {
        parse_receipts(&self.run_for_stdout(&format!("rehearse --json {arguments}")))
    }

    pub fn count_records(&self) -> usize {
        self.run_for_stdout("records count").parse().unwrap()
    }

    pub fn copy_path(&self, source: impl AsRef<Path>, destination: &str) {
        assert_process_succeeds(
            Command::new("cp")
                .arg("-a")
                .arg(source.as_ref())
                .arg(destination)
                .current_dir(&self.0),
        );
    }

    pub fn modify_file(&self, name: &str, modify: impl FnOnce(&mut Vec<u8>)) {
        let mut bytes = self.read_bytes(name);
        modify(&mut bytes);
        self.write_file(name, bytes);
    }

    pub fn read_recovery_key(&self) -> String {
        self.read_file("data/master.key").trim().into()
    }

    /// Returns the `receipts` whose records load from the store in `data_directory`.
    pub fn list_readable_receipts(&self, data_directory: &str, receipts: &[String]) -> Vec<String> {
        let Ok(mut store) = Store::open(&self.resolve_path(data_directory), None) else {
            return Vec::new();
        };
        filter_readable_receipts(&mut store, receipts)
    }

    /// Returns the `receipts` whose records load after a drill restore of `backup_directory` into an empty store.
    pub fn list_restorable_receipts(
        &self,
        backup_directory: &str,
        recovery_key: &str,
        receipts: &[String],
    ) -> Vec<String> {
        let target = Self::new();
        let mut store = Store::open_or_create(&target.resolve_path("data"), None).unwrap();
        let options = RestoreOptions {
            recovery_key: Some(recovery_key),
            mode: RestoreMode::Drill,
            date_check: DateCheck::Confirmed,
        };
        // A failed restore is not an error here: callers assert on the records that load afterwards.
        _ = restore_backups(
            &mut store,
            &self.resolve_path(backup_directory),
            options,
            &ProgressBar::hidden(),
        );
        filter_readable_receipts(&mut store, receipts)
    }

    /// Runs the binary through `wrapper`, a command that takes another as its last arguments.
    pub fn run_with_wrapper(&self, wrapper: &[&str], arguments: &str) -> Output {
        let inner_command = self.build_command(arguments);
        let mut command = Command::new(wrapper[0]);
        command
            .args(&wrapper[1..])
            .arg(inner_command.get_program())
            .args(inner_command.get_args());
        command
            .current_dir(&self.0)
            .env("FAKETIME_DONT_FAKE_MONOTONIC", "1")
            .output()
            .unwrap()
    }

    /// Writes an MJPEG video of the simulated lane.
    pub fn write_video(&self, name: &str, crossings: Vec<LaneCrossing>, duration_s: f64) {
        let mut lane = SimulatedLane::new(SimulatedLaneConfig::default(), 1);
        for crossing in crossings {
            lane.add_crossing(crossing);
        }
        lane.record_video(&self.resolve_path(name), duration_s).unwrap();
    }
}

fn filter_readable_receipts(store: &mut Store, receipts: &[String]) -> Vec<String> {
    receipts
        .iter()
        .filter(|receipt| store.load_record(parse_record_id(receipt)).is_ok())
        .cloned()
        .collect()
}
