//! The `fetch-model` command, and the finding of `doctor` about the pose model.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

use crate::harness::{TestDirectory, assert_process_succeeds, expect_string, list_files_recursively};

pub const MODEL_FILE_NAME: &str = "pose_landmark_full.tflite";

pub fn read_model() -> Vec<u8> {
    let model_directory = Path::new(env!("CARGO_BIN_EXE_gaitbooth")).with_file_name("models");
    std::fs::read(model_directory.join(MODEL_FILE_NAME)).expect("`make test` fetches the pose model")
}

/// Creates a test directory with `pose.tgz`, which has the layout of the npm package.
pub fn create_directory_with_package(model: &[u8]) -> TestDirectory {
    let directory = TestDirectory::new();
    directory.create_directory("package");
    directory.write_file(&format!("package/{MODEL_FILE_NAME}"), model);
    assert_process_succeeds(
        Command::new("tar")
            .args(["--create", "--gzip", "--file", "pose.tgz", "package"])
            .current_dir(directory.resolve_path("")),
    );
    directory
}

/// Runs `fetch-model` against a local HTTP server that answers one request with `status` and `body`.
fn fetch_from_local_server(directory: &TestDirectory, status: &'static str, body: Vec<u8>) -> Output {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        (BufReader::new(&stream).lines()).find(|line| line.as_ref().unwrap().is_empty());
        write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
        stream.write_all(&body).unwrap();
    });
    directory
        .build_command(&format!("fetch-model --from http://{address}/pose.tgz"))
        .env("no_proxy", "127.0.0.1")
        .env("XDG_DATA_HOME", directory.resolve_path("share"))
        .output()
        .unwrap()
}

fn get_model_finding(directory: &TestDirectory) -> Value {
    let report: Value = serde_json::from_str(&directory.capture_stdout("doctor --json")).unwrap();
    let mut findings = report["findings"].as_array().unwrap().iter();
    findings
        .find(|finding| finding["part"] == "pose model")
        .unwrap()
        .clone()
}

#[test]
fn doctor_warns_until_missing_or_damaged_model_is_fetched() {
    let directory = create_directory_with_package(&read_model());
    directory.write_file("booth.toml", "camera.device = 'no-camera'");
    assert_eq!(get_model_finding(&directory)["level"], "ok");

    directory.write_file("booth.toml", "camera.device = 'no-camera'\nvision.model_dir = 'models'");
    for expected_state in ["not in models", "is damaged"] {
        let finding = get_model_finding(&directory);
        assert_eq!(finding["level"], "warning");
        assert!(expect_string(&finding["state"]).contains(expected_state), "{finding}");
        assert!(expect_string(&finding["remedy"]).contains("gaitbooth fetch-model"));
        directory.run_for_stdout("fetch-model --from pose.tgz");
        assert_eq!(get_model_finding(&directory)["level"], "ok");
        // A valid copy is kept, so the package is not read.
        directory.run_for_stdout("fetch-model --from missing.tgz");
        directory.modify_file(&format!("models/{MODEL_FILE_NAME}"), |bytes| bytes[1000] ^= 1);
    }
}

#[test]
fn model_is_downloaded_to_user_directory() {
    let model = read_model();
    let directory = create_directory_with_package(&model);
    let output = fetch_from_local_server(&directory, "404 Not Found", Vec::new());
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && message.contains("404"), "{message}");

    let output = fetch_from_local_server(&directory, "200 OK", directory.read_bytes("pose.tgz"));
    assert!(output.status.success(), "{output:?}");
    assert!(directory.read_bytes(&format!("share/gaitbooth-models/{MODEL_FILE_NAME}")) == model);
}

#[test]
fn invalid_package_is_rejected_without_output() {
    let directory = create_directory_with_package(b"another model");
    directory.write_file("notes.tgz", "not an archive");
    directory.assert_command_fails("fetch-model --dir models --from pose.tgz", "has the wrong checksum");
    for name in ["notes.tgz", "missing.tgz"] {
        directory.assert_command_fails(
            &format!("fetch-model --dir models --from {name}"),
            &format!("cannot fetch the pose model from {name}"),
        );
    }
    assert_eq!(
        list_files_recursively(&directory.resolve_path("models")),
        [] as [PathBuf; 0]
    );
}

#[test]
fn package_that_was_decompressed_is_accepted() {
    let directory = create_directory_with_package(&read_model());
    assert_process_succeeds(Command::new("gunzip").arg(directory.resolve_path("pose.tgz")));
    directory.run_for_stdout("fetch-model --dir models --from pose.tar");
}

#[test]
fn oversized_model_is_rejected_in_package_and_on_disk() {
    let directory = create_directory_with_package(&vec![0; 20 << 20]);
    directory.create_directory("models");
    std::os::unix::fs::symlink("/dev/zero", directory.resolve_path("models").join(MODEL_FILE_NAME)).unwrap();
    directory.assert_command_fails("fetch-model --dir models --from pose.tgz", "has the wrong checksum");
}
