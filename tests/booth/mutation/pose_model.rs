//! The pose model's file and its package. Only a file with the known checksum may reach the parser.

use gaitbooth::vision::pose::{PoseModel, PoseModelError, VisionSettings, fetch_model};
use proptest::prelude::*;

use super::create_config;
use super::mutator::{Sample, generate_mutations};
use crate::fetch_model::{MODEL_FILE_NAME, create_directory_with_package, read_model};
use crate::harness::{TestDirectory, list_files_recursively};

/// The FlatBuffer's root table, or the gzip header, lies before this offset.
const HEAD_LENGTH: usize = 64;

#[test]
fn mutated_model_is_reported_as_damaged() {
    let directory = TestDirectory::new();
    let settings = VisionSettings {
        model_dir: Some(directory.resolve_path("")),
    };
    let sample = Sample::from_binary(read_model(), (0..HEAD_LENGTH).step_by(size_of::<u32>()));
    proptest!(create_config(8), |(mutations in generate_mutations())| {
        let bytes = sample.apply_mutations(&mutations);
        directory.write_file(MODEL_FILE_NAME, &bytes);
        let is_damaged = matches!(PoseModel::load_model(&settings), Err(PoseModelError::Damaged { .. }));
        prop_assert_eq!(is_damaged, bytes != sample.bytes);
    });
}

#[test]
fn mutated_package_gives_exact_model_or_no_file() {
    let model = read_model();
    let directory = create_directory_with_package(&model);
    let package_path = directory.resolve_path("pose.tgz");
    let sample = Sample::from_binary(directory.read_bytes("pose.tgz"), 0..HEAD_LENGTH);
    proptest!(create_config(6), |(mutations in generate_mutations())| {
        directory.write_file("pose.tgz", sample.apply_mutations(&mutations));
        let output_directory = tempfile::tempdir().unwrap();
        match fetch_model(package_path.to_str().unwrap(), output_directory.path()) {
            Ok(path) => prop_assert!(std::fs::read(path).unwrap() == model),
            Err(error) => {
                prop_assert!(!error.to_string().ends_with(": "), "the error has no cause");
                prop_assert!(list_files_recursively(output_directory.path()).is_empty());
            }
        }
    });
}
