//! Fixtures and helpers that the integration tests share.

mod booth;
mod directory;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use gaitbooth::capture::LaneSide;
use gaitbooth::io::clock::MonotonicTime;
use gaitbooth::sim::{LaneCrossing, SimulatedPerson, SimulationRng};
use gaitbooth::vision::pose::{PoseModel, VisionSettings};
use gaitbooth::visit::receipt::{Receipt, RecordId};
use rand::SeedableRng;
use serde_json::Value;
use walkdir::WalkDir;

pub use booth::{DEBOUNCE_DELAY_S, TestBooth};
pub use directory::{SCENE_SETTINGS, TestDirectory};

const WAIT_TIMEOUT: Duration = Duration::from_secs(120);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub fn parse_record_id(receipt: &str) -> RecordId {
    receipt.parse::<Receipt>().unwrap().to_record_id()
}

#[track_caller]
pub fn assert_process_succeeds(command: &mut Command) {
    let status = command.status().unwrap();
    assert!(status.success(), "{command:?} ended with {status}");
}

#[track_caller]
pub fn expect_number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
pub fn expect_string(value: &Value) -> String {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} is not a string"))
        .into()
}

pub fn parse_json_lines(output: &str) -> Vec<Value> {
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn parse_receipts(output: &str) -> Vec<String> {
    parse_json_lines(output)
        .iter()
        .filter_map(|line| line["receipt"].as_str().map(Into::into))
        .collect()
}

pub fn list_files_recursively(directory: &Path) -> Vec<PathBuf> {
    WalkDir::new(directory)
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file())
        .collect()
}

pub fn generate_person(age: f64, seed: u64) -> SimulatedPerson {
    SimulatedPerson::sample_with_age(age, &mut SimulationRng::seed_from_u64(seed))
}

pub fn create_crossing(person: SimulatedPerson, entry_side: LaneSide, start_s: f64) -> LaneCrossing {
    LaneCrossing::new_walk(person, entry_side, MonotonicTime::from_seconds(start_s))
}

/// Returns false if `condition` is still false after [`WAIT_TIMEOUT`].
pub fn poll_until(mut condition: impl FnMut() -> bool) -> bool {
    let start_time = Instant::now();
    while !condition() {
        if start_time.elapsed() > WAIT_TIMEOUT {
            return false;
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    true
}

#[track_caller]
pub fn wait_until(description: &str, condition: impl FnMut() -> bool) {
    assert!(
        poll_until(condition),
        "timed out after {WAIT_TIMEOUT:?} waiting until {description}"
    );
}

/// Names the model that `make test` fetches beside the program. A test executable is elsewhere, and would not find it.
fn create_vision_settings() -> VisionSettings {
    VisionSettings {
        model_dir: Some(Path::new(env!("CARGO_BIN_EXE_gaitbooth")).with_file_name("models")),
    }
}

pub fn load_pose_model() -> PoseModel {
    PoseModel::load_model(&create_vision_settings()).unwrap()
}
