//! The data set layouts that `evaluate` reads, and its filtering by consent.

use std::ops::Range;

use gaitbooth::capture::LaneSide;
use gaitbooth::sim::{CarriedObject, SimulatedPerson};
use image::DynamicImage;

use crate::harness::{TestBooth, TestDirectory, create_crossing, generate_person, list_files_recursively};
use crate::synthetic_datasets::{compute_subject_age, generate_gei};

#[test]
fn dataset_format_variations_give_same_scores() {
    let age_set = TestDirectory::with_age_dataset(20);
    let bag_set = TestDirectory::with_bag_dataset(28);
    let format_ids =
        |ids: Range<u32>, terminator: &str| ids.map(|id| format!("{id:08}{terminator}")).collect::<String>();
    age_set.write_file("set/GEI_IDList_train.txt", format_ids(1..11, "\n"));
    age_set.write_file("set/GEI_IDList_test.txt", format_ids(11..21, "\n"));
    let compute_scores = || {
        (
            age_set.run_for_json("evaluate age set --method gpr")["mae"].clone(),
            bag_set.run_for_json("evaluate carrying set")["confusion"].clone(),
        )
    };
    let expected_scores = compute_scores();

    let rows: String = (1..=20)
        .map(|id: u32| {
            let gender = if id.is_multiple_of(2) { "male" } else { "f" };
            format!("{id};{},0;{gender}\r\n;;\r\n", compute_subject_age(id))
        })
        .collect();
    age_set.write_file(
        "set/Age_gender_info.csv",
        format!("\u{feff}2027 spring\r\n\r\nid;AGE;gender\r\n{rows}"),
    );
    age_set.write_file(
        "set/GEI_IDList_train.txt",
        format!(
            "\u{feff}2027 training half\r\nID\r\n{}",
            format_ids(1..11, ";\r\n\r\n").replace("0000000", "")
        ),
    );
    age_set.write_file(
        "set/GEI_IDList_test.txt",
        format_ids(11..16, ".png\r") + &format_ids(16..21, ",F\r"),
    );
    age_set.write_image(
        "set/GEI/00000003.png",
        DynamicImage::from(generate_gei(3, compute_subject_age(3), 0, 0)).into_rgb8(),
    );
    age_set.write_image(
        "set/GEI/00000014.png",
        DynamicImage::from(generate_gei(14, compute_subject_age(14), 0, 0)).into_luma16(),
    );
    age_set.write_file("set/GEI/._00000003.png", "left by macOS");
    bag_set.write_file(
        "set/id_list.csv",
        bag_set
            .read_file("set/id_list.csv")
            .to_lowercase()
            .replace(',', ";")
            .replace("\n000", "\n\n"),
    );
    assert_eq!(compute_scores(), expected_scores);
}

#[test]
fn dataset_errors_name_their_cause() {
    let age_set = TestDirectory::with_age_dataset(8);
    let bag_set = TestDirectory::with_bag_dataset(8);
    let age_table = age_set.read_file("set/Age_gender_info.csv");
    let bag_table = bag_set.read_file("set/id_list.csv");
    for (row, expected_message) in [
        ("9,30,M", "has no image for 9"),
        ("9,-,M", "the age of 9 is unknown"),
        (",30,M", "the id is missing"),
    ] {
        age_set.write_file("set/Age_gender_info.csv", age_table.clone() + row);
        age_set.assert_command_fails("evaluate age set", expected_message);
    }
    age_set.write_file("set/Age_gender_info.csv", age_table);
    age_set.write_file("set/GEI_IDList_train.txt", "1\n2\n3");
    age_set.write_file("set/GEI_IDList_test.txt", "4\n2");
    age_set.assert_command_fails("evaluate age set", "2 is listed twice, or for both training and test");
    age_set.write_file("set/GEI_IDList_test.txt", "4\n5\n6\n7");
    assert_eq!(
        age_set.run_for_json("evaluate age set")["left_out"]["neither list has the id"][0],
        "00000008"
    );
    age_set.copy_path("set/GEI/00000001.png", "set/GEI/00000005.png");
    assert_eq!(
        age_set.run_for_json("evaluate age set")["left_out"]["a training subject has the very same GEI"][0],
        "00000005"
    );
    age_set.assert_command_fails(
        "evaluate age set --predictions set/Age_gender_info.csv",
        "a data set's own table",
    );
    age_set.assert_command_fails("evaluate age set --predictions set", "this is a directory");
    age_set.assert_command_fails("evaluate age set --predictions ./out --report out", "need two files");
    age_set.write_file("set/GEI_IDList_test.txt", "S4\n".repeat(20));
    age_set.assert_command_fails("evaluate age set", "S4 is not among the set's subjects");
    age_set.assert_command_fails("evaluate recognition set", "has no id_list.csv");

    for (row, expected_message) in [
        ("1,1,1,1,1,0,0,0,0,0,0", "the id 1 is repeated"),
        ("9,1,1,1,1,1,0,0,0,0,0", "more than one carrying label"),
    ] {
        bag_set.write_file("set/id_list.csv", bag_table.clone() + row);
        bag_set.assert_command_fails("evaluate recognition set", expected_message);
    }
    bag_set.write_file("set/id_list.csv", &bag_table[..bag_table.find("00008").unwrap()]);
    assert_eq!(
        bag_set.run_for_json("evaluate recognition set --method dm")["left_out"]["the table has no row"][0],
        "00008"
    );
    bag_set.remove_file("set/GEI/00004/00004_A2.png");
    bag_set.assert_command_fails("evaluate recognition set", "has no image for A2 of 00004");
}

#[test]
fn subject_id_is_escaped_in_html_and_csv() {
    let directory = TestDirectory::with_age_dataset(3);
    directory.write_image("set/GEI/=<b>.png", generate_gei(9, 9, 0, 0));
    directory.write_file(
        "set/Age_gender_info.csv",
        directory.read_file("set/Age_gender_info.csv") + "=<b>,9,F",
    );
    directory.write_file("set/GEI_IDList_train.txt", "1\n2\n3");
    directory.write_file("set/GEI_IDList_test.txt", "=<b>");
    directory.run_for_stdout("evaluate age set --method gpr --report out.html --predictions out.csv");
    assert!(
        directory.read_file("out.html").contains("=&lt;b&gt;") && directory.read_file("out.csv").contains("\n'=<b>,9,")
    );
}

#[test]
fn subject_id_may_contain_dot_or_decomposed_unicode() {
    let directory = TestDirectory::with_age_dataset(4);
    for (subject, name) in (5..).zip(["\u{30ab}\u{3099}ク", "P.01/A2", "P.02/A2"]) {
        directory.write_image(&format!("set/GEI/{name}.png"), generate_gei(subject, 9, 0, 0));
    }
    directory.write_file(
        "set/Age_gender_info.csv",
        directory.read_file("set/Age_gender_info.csv") + "ガク,9,F\nP.01,9,F\nP.02,9,F",
    );
    assert!(
        directory
            .run_for_stdout("evaluate age set --method gpr")
            .starts_with("Subjects: 3 for training, 4 for the test")
    );
}

/// Writes the masks in `frame_range` of one walk from right to left, the direction in CASIA-B and OU-MVLP.
fn write_silhouette_sequence(
    directory: &TestDirectory,
    sequence_directory: &str,
    person: SimulatedPerson,
    frame_range: Range<usize>,
) {
    directory.write_video("walk.avi", vec![create_crossing(person, LaneSide::Right, 0.3)], 5.5);
    directory.run_for_stdout("analyze walk.avi --out seen");
    let mut mask_paths = list_files_recursively(&directory.resolve_path("seen/masks"));
    mask_paths.sort();
    directory.write_image(&format!("{sequence_directory}/0.png"), image::GrayImage::new(640, 480));
    for (frame_index, mask_path) in mask_paths
        .iter()
        .enumerate()
        .filter(|(frame_index, _)| frame_range.contains(frame_index))
    {
        std::fs::rename(
            mask_path,
            directory.resolve_path(&format!("{sequence_directory}/{}.png", frame_index + 1)),
        )
        .unwrap();
    }
}

#[test]
fn casia_b_and_ou_mvlp_silhouettes_are_converted_to_geis() {
    let directory = TestDirectory::new();
    for (subject, age) in (1..).zip([3.0, 60.0]) {
        write_silhouette_sequence(
            &directory,
            &format!("casia/00{subject}/bg-01/090"),
            SimulatedPerson {
                carried_object: CarriedObject::Bag,
                ..generate_person(age, 1)
            },
            0..200,
        );
        write_silhouette_sequence(
            &directory,
            &format!("casia/00{subject}/nm-01/090"),
            generate_person(age, 1),
            0..200,
        );
        // Each sequence of OU-MVLP is about one cycle, or less.
        write_silhouette_sequence(
            &directory,
            &format!("mvlp/Silhouette_090-00/0000{subject}"),
            generate_person(age, 1),
            45..68,
        );
        directory.copy_path(
            format!("casia/00{subject}/nm-01/090"),
            &format!("mvlp/Silhouette_090-00/0000{}", subject + 2),
        );
    }
    directory.write_file("casia/GEI_IDList_train.txt", "");
    directory.write_file("casia/GEI_IDList_test.txt", "1\n2");
    assert_eq!(
        directory.run_for_json("evaluate recognition casia --method dm")["rank1"],
        1.0
    );

    directory.create_directory("mvlp/Silhouette_090-00/00007");
    directory.write_file(
        "mvlp/subject_info_OUMVLP.csv",
        "ID,gender,age\n1,M,3\n2,F,60\n3,M,3\n4,-,60\n5,F,-\n6,M,20\n7,M,20\n",
    );
    directory.write_file(
        "mvlp/ID_list.csv",
        "Training subject ID,Testing subject ID\r\n00001,00003\r\n00002,\r\n5,\r\n6,\r\n7,\r\n,4\r\n",
    );
    let scores = directory.run_for_json("evaluate age mvlp --method gpr --k 1");
    let expected_exclusions = serde_json::json!({
        "the age is unknown": ["5"], "there is no side view": ["6"], "a sequence has too few silhouettes": ["00007"],
    });
    assert!(
        scores["mae"] == 0.0 && scores["left_out"] == expected_exclusions,
        "{scores}"
    );

    directory.write_file("mvlp/ID_list.csv", "```csv\nTesting,Training\n4,1\n,2\n,3\n```\n");
    let output = directory.run_for_stdout("evaluate age mvlp --method gpr --k 1");
    assert!(output.starts_with("Subjects: 3 for training, 1 for"), "{output}");

    for (table, expected_message) in [
        ("Training,Testing\n1,3\n2,1\n", "1 is listed twice"),
        ("Training,Testing\n1,3\n2,99\n", "99 is not among the set's subjects"),
        ("ID\n1\n2\n", "column 2 has no id"),
    ] {
        directory.write_file("mvlp/ID_list.csv", table);
        directory.assert_command_fails("evaluate age mvlp --method gpr --k 1", expected_message);
    }
    directory.write_file("mvlp/GEI_IDList_train.txt", "1\n2\n3");
    directory.write_file("mvlp/GEI_IDList_test.txt", "4");
    let output = directory.run_for_stdout("evaluate age mvlp --method gpr --k 1");
    assert!(
        output.starts_with("Subjects: 3 for training, 1 for the test"),
        "{output}"
    );
}

#[test]
fn evaluation_uses_only_records_with_consent_for_its_purpose() {
    let mut booth = TestBooth::start_with_settings(|settings| settings.exhibit.passes = 3);
    let mut receipts = Vec::new();
    let mut records = Vec::new();
    // A record's random number decides its subset. Each subset must keep two subjects after two have been left out.
    let mut consenting_counts = [0; 2];
    while consenting_counts.iter().any(|&count| count < 4) {
        for receipt in booth.simulate_visits(1) {
            let record = booth.directory.run_for_json(&format!("records show {receipt}"));
            let number: usize = record["number"].as_str().unwrap().parse().unwrap();
            consenting_counts[number % 2] += usize::from(record["purposes"]["recognition"] == true);
            receipts.push(receipt);
            records.push(record);
        }
    }
    let directory = &booth.directory;
    let consenting_indices: Vec<usize> = (0..receipts.len())
        .filter(|&index| records[index]["purposes"]["recognition"] == true)
        .collect();
    assert!(consenting_indices.len() < receipts.len());
    let count_used_subjects = |dataset_path: &str| {
        let output = directory.run_for_stdout(format!("evaluate recognition --method dm {dataset_path}").trim());
        output
            .lines()
            .next()
            .unwrap()
            .split(' ')
            .filter_map(|word| word.parse::<usize>().ok())
            .sum::<usize>()
    };
    directory.run_for_stdout("records export bag --layout oulp-bag");
    directory.run_for_stdout("records export gait --layout opengait");
    assert_eq!(
        ["", "data", "bag", "gait"].map(count_used_subjects),
        [consenting_indices.len(); 4]
    );
    assert!(directory.read_file("data/audit.log").contains("evaluation"));
    assert!(directory.run_for_json("evaluate age --method oplda")["mae"].is_f64());

    directory.run_for_stdout("records export ages --layout oulp-bag --purpose age");
    directory.assert_command_fails("evaluate recognition ages", "exported for age research");
    directory.assert_command_fails("evaluate age bag", "exported for recognition research");
    assert!(directory.run_for_json("evaluate age ages")["mae"].is_f64());

    directory.run_for_stdout(&format!("records erase {}", receipts[consenting_indices[0]]));
    directory.write_file("bag/withdrawn.csv", directory.run_for_stdout("records withdrawn"));
    let erased_number = records[consenting_indices[0]]["number"].as_str().unwrap();
    directory.write_file("gait/withdrawn.csv", "ID\n8.88E+07");
    directory.assert_command_fails("evaluate recognition gait --method dm", "is not a record's number");
    directory.write_file(
        "gait/withdrawn.csv",
        directory
            .read_file("bag/withdrawn.csv")
            .replace(erased_number, &format!("{erased_number}.0")),
    );
    assert_eq!(
        ["", "bag", "gait/silhouettes"].map(count_used_subjects),
        [consenting_indices.len() - 1; 3]
    );
    std::fs::remove_dir_all(directory.resolve_path("gait/silhouettes").join(erased_number)).unwrap();
    assert_eq!(count_used_subjects("gait"), consenting_indices.len() - 1);
    directory.assert_command_fails("evaluate carrying gait", "export again with --layout oulp-bag");
    let number = records[consenting_indices[1]]["number"].as_str().unwrap();
    let details = directory.read_file("bag/details.csv");
    directory.write_file(
        "bag/details.csv",
        details.replace(&format!("{number},20"), &format!("{number},19")),
    );
    assert_eq!(
        directory.run_for_json("evaluate recognition bag --method dm")["left_out"]["the consent has expired"][0],
        number
    );
    let expiry_date = details
        .lines()
        .find_map(|line| line.strip_prefix(number))
        .unwrap()
        .split(',')
        .nth(1)
        .unwrap();
    let replace_expiry_date =
        |date: &str| details.replace(&format!("{number},{expiry_date}"), &format!("{number},{date}"));
    directory.write_file("bag/details.csv", replace_expiry_date("14.03.2025").replace(',', ";"));
    assert_eq!(
        directory.run_for_json("evaluate recognition bag --method dm")["left_out"]["the consent has expired"][0],
        number
    );
    directory.write_file("bag/details.csv", replace_expiry_date("04/03/2025"));
    directory.assert_command_fails("evaluate recognition bag --method dm", "either way round");
}
