//! The `records export` and `records import` commands.

use std::collections::BTreeSet;
use std::process::Command;

use gaitbooth::dataset::{Dataset, SubjectBlocklist};
use image::imageops::flip_horizontal;

use crate::harness::{TestDirectory, assert_process_succeeds, expect_string, list_files_recursively};

#[test]
fn export_contains_only_records_with_consent_for_its_purpose() {
    let directory = TestDirectory::new();
    let records: Vec<_> = directory
        .simulate_visits("--visits 16")
        .iter()
        .map(|receipt| directory.run_for_json(&format!("records show {receipt}")))
        .collect();
    let consenting_count = records
        .iter()
        .filter(|record| record["purposes"]["recognition"] == true)
        .count();
    assert!(0 < consenting_count && consenting_count < records.len());
    for (layout, image_pattern) in [
        ("oulp-bag", "GEI/ID/A1.png"),
        ("opengait", "silhouettes/ID/A1/090/0020.png"),
    ] {
        assert_eq!(
            directory.run_for_json(&format!("records export {layout} --layout {layout}"))["records"],
            consenting_count
        );
        for record in &records {
            let path = directory
                .resolve_path(layout)
                .join(image_pattern.replace("ID", record["number"].as_str().unwrap()));
            assert_eq!(
                image::image_dimensions(path).ok(),
                (record["purposes"]["recognition"] == true).then_some((88, 128))
            );
        }
        assert_process_succeeds(
            Command::new("sha256sum")
                .args(["--check", "--quiet", "SHA256SUMS"])
                .current_dir(directory.resolve_path(layout)),
        );
    }
    assert!(
        directory
            .read_file("oulp-bag/id_list.csv")
            .lines()
            .nth(2)
            .unwrap()
            .starts_with("Subject_id,A1,A2,A3,NoCO")
    );
    assert!(
        directory
            .read_file("opengait/DATASHEET.md")
            .contains("These walkers are simulated")
    );
    directory.assert_command_fails("records export opengait", "the directory is not empty");
}

fn list_entry_names(directory: &TestDirectory, name: &str) -> BTreeSet<String> {
    let entries = directory.resolve_path(name).read_dir().unwrap();
    entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect()
}

/// OpenGait's loader lists `dataset_root/ID/TYPE/VIEW`, accepts only pickles there, and takes the ids from
/// `TRAIN_SET` and `TEST_SET`.
#[test]
fn opengait_export_has_documented_layout() {
    const FRAME_BYTE_COUNT: usize = 64 * 64;
    let directory = TestDirectory::new();
    directory.simulate_visits("--visits 12");
    directory.run_for_stdout("records export out --layout opengait");
    let partition: serde_json::Value = serde_json::from_str(&directory.read_file("out/partition.json")).unwrap();
    let mut ids = BTreeSet::new();
    for (key, list_name) in [("TRAIN_SET", "train"), ("TEST_SET", "test")] {
        let subset: Vec<String> = partition[key].as_array().unwrap().iter().map(expect_string).collect();
        let list = directory.read_file(&format!("out/GEI_IDList_{list_name}.txt"));
        assert_eq!(subset, list.lines().collect::<Vec<_>>());
        ids.extend(subset);
    }
    assert!(!ids.is_empty());
    assert_eq!(ids, list_entry_names(&directory, "out/pkl"));
    for id in ids {
        assert_eq!(
            list_entry_names(&directory, &format!("out/pkl/{id}/A1/090")),
            ["090.pkl".into()].into()
        );
        let frame_count = list_entry_names(&directory, &format!("out/silhouettes/{id}/A1/090")).len();
        let pickle = directory.read_bytes(&format!("out/pkl/{id}/A1/090/090.pkl"));
        assert!(pickle.starts_with(b"\x80\x03cnumpy\nndarray\n"));
        assert_eq!(pickle.len() / FRAME_BYTE_COUNT, frame_count);
    }
}

#[test]
fn opengait_export_faces_left_and_gives_same_geis_as_right_facing_export() {
    let directory = TestDirectory::new();
    directory.simulate_visits("--visits 8");
    let record_count = directory.run_for_json("records export new --layout opengait")["records"].clone();
    assert_eq!(
        directory.run_for_json("records import new --data-dir other")["added"],
        record_count
    );

    // An export without `partition.json` has the stored silhouettes, which face right, as a donor's copy does.
    directory.create_directory("old");
    for id in list_entry_names(&directory, "new/silhouettes") {
        directory.run_for_stdout(&format!("records show {id} --out copies"));
        let sequence_name = format!("silhouettes/{id}/A1/090");
        std::fs::create_dir_all(directory.resolve_path(&format!("old/silhouettes/{id}/A1"))).unwrap();
        directory.rename_path(
            &format!("copies/walk-{id}/silhouettes-1"),
            &format!("old/{sequence_name}"),
        );
        let [old_frame, new_frame] = ["old", "new"].map(|export_name| {
            let path = directory.resolve_path(&format!("{export_name}/{sequence_name}/0010.png"));
            image::open(path).unwrap().into_luma8()
        });
        assert!(new_frame != old_frame && new_frame == flip_horizontal(&old_frame));
    }
    let [old_geis, new_geis] = ["old", "new"].map(|export_name| {
        let dataset = Dataset::read_multi_pass_dataset(&directory.resolve_path(export_name), &SubjectBlocklist::new());
        let subjects = dataset.unwrap().subjects.into_iter();
        subjects
            .map(|mut subject| subject.gei_sources.remove(0).load_gei().unwrap().unwrap())
            .collect::<Vec<_>>()
    });
    assert!(!old_geis.is_empty() && old_geis == new_geis);
}

#[test]
fn names_in_exports_backups_and_copies_are_valid_on_fat() {
    let directory = TestDirectory::new();
    let receipts = directory.simulate_visits("--visits 6");
    for layout in ["oulp-age", "oulp-bag", "opengait"] {
        directory.run_for_stdout(&format!("records export stick/{layout} --layout {layout}"));
    }
    directory.run_for_stdout("records backup stick/backups");
    directory.run_for_stdout(&format!("records show {} --out stick", receipts[0]));
    let root = directory.resolve_path("stick");
    let mut lowercase_paths = BTreeSet::new();
    for entry in walkdir::WalkDir::new(&root).min_depth(1) {
        let entry = entry.unwrap();
        let name = entry.file_name().to_str().unwrap();
        let is_portable = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
        assert!(
            name.bytes().all(is_portable) && !name.ends_with('.') && !entry.path_is_symlink(),
            "{name}"
        );
        assert!(
            lowercase_paths.insert(entry.path().to_str().unwrap().to_lowercase()),
            "{name}"
        );
    }
}

#[test]
fn import_is_idempotent_and_applies_withdrawals() {
    let directory = TestDirectory::new();
    // With this many donations, the random split of `evaluate` leaves neither subset too small.
    let receipts = directory.simulate_visits("--visits 34");
    directory.run_for_stdout("records export first");
    assert!(directory.run_for_json("evaluate age first")["mae"].is_f64());
    assert_eq!(
        directory.run_for_json("records import first --data-dir other")["added"],
        receipts.len()
    );
    assert_eq!(
        directory.run_for_json("records import first --data-dir other")["duplicates"],
        receipts.len()
    );
    assert_eq!(
        directory.run_for_json(&format!("records show {} --data-dir other", receipts[0])),
        directory.run_for_json(&format!("records show {}", receipts[0]))
    );

    let number = expect_string(&directory.run_for_json(&format!("records show {}", receipts[0]))["number"]);
    directory.run_for_stdout(&format!("records erase {}", receipts[0]));
    directory.run_for_stdout("records export second");
    assert!(
        directory.read_file("second/withdrawn.csv").contains(&number)
            && !directory.read_file("second/Age_gender_info.csv").contains(&number)
    );
    assert_eq!(
        directory.run_for_json("records import second --data-dir other")["erased"],
        1
    );
    assert_eq!(
        directory.run_for_json("records import first --data-dir other")["added"],
        0
    );
}

#[test]
fn import_is_atomic() {
    let directory = TestDirectory::new();
    directory.simulate_visits("--visits 10");
    directory.run_for_stdout("records export out");
    let last_record_path = list_files_recursively(&directory.resolve_path("out/booth"))
        .into_iter()
        .max()
        .unwrap();
    std::fs::write(last_record_path, "rot").unwrap();
    directory.assert_command_fails("records import out --data-dir other", "does not match its checksum");

    // A licensed data set whose invalid image is read after several pages of records have been written.
    std::fs::create_dir_all(directory.resolve_path("set/GEI")).unwrap();
    for subject in 0..300_u32 {
        let width = if subject < 299 { 88 } else { 64 };
        let gei = image::GrayImage::from_fn(width, 128, |x, _| [if x == 0 { 255 } else { subject as u8 }].into());
        gei.save(directory.resolve_path(&format!("set/GEI/{subject:08}.png")))
            .unwrap();
    }
    let build_table = |row_count: u32| {
        let rows: String = (0..row_count).map(|subject| format!("{subject};30;f\r\n")).collect();
        format!("id;AGE;gender\r\n{rows}")
    };
    directory.write_file("set/Age_gender_info.csv", build_table(300));
    directory.assert_command_fails(
        "records import set --data-dir other",
        "00000299.png: the image is 64×128",
    );
    assert_eq!(directory.run_for_stdout("records count --data-dir other"), "0");
    directory.write_file("set/Age_gender_info.csv", build_table(299));
    assert_eq!(
        directory.run_for_json("records import set --data-dir other")["added"],
        299
    );
    assert_eq!(
        directory.run_for_json("records export own --donated-only --data-dir other")["records"],
        0
    );
    directory.write_file("set/Age_gender_info.csv", build_table(5) + "0004;31;m");
    directory.assert_command_fails("evaluate age set", "line 7: the id 0004 is repeated");
}
