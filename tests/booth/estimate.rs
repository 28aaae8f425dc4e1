//! The `estimate` command, on the CSV dialects that spreadsheets produce.

use crate::harness::{TestDirectory, expect_number};

#[test]
fn csv_dialects_give_same_estimates() {
    let directory = TestDirectory::new();
    directory.write_file("clean.csv", "name,height_m,cadence_spm\nAnn,1.1,140\n=Bo,1.75,\nCy,,\n");
    let expected_output = directory.run_for_stdout("estimate clean.csv");
    let rows: Vec<Vec<&str>> = expected_output.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows[0][3..], ["estimate", "low", "high"]);
    assert_eq!(rows[2][0], "'=Bo");
    assert_eq!(rows[3][3..], ["", "", ""]);
    assert!((4.0..6.0).contains(&rows[1][3].parse::<f64>().unwrap()) && rows[2][3].parse::<f64>().unwrap() > 20.0);

    let spreadsheet_export =
        "\u{feff}Class 3;;\r\n\r\nname;Height_M;CADENCE_SPM\r\nAnn;1,1;140\r\n;;\r\n=Bo;1,75;\r\nCy;;\r\n";
    directory.write_file("messy.csv", spreadsheet_export);
    directory.write_file(
        "wide.csv",
        spreadsheet_export
            .replace(';', "\t")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    directory.write_file("again.csv", &expected_output);
    for name in ["messy", "wide", "again"] {
        assert_eq!(
            directory.run_for_stdout(&format!("estimate {name}.csv")),
            expected_output,
            "{name}"
        );
    }
}

/// Time quadratic in the number of columns would exceed the timeout by hours.
#[test]
fn table_with_200_000_columns_is_estimated() {
    let directory = TestDirectory::new();
    let header: String = (0..200_000).map(|index| format!(",note{index}")).collect();
    directory.write_file("wide.csv", format!("height_m{header}\n1.2{}\n", ",x".repeat(200_000)));
    let output = directory.run_with_wrapper(&["timeout", "120"], "estimate wide.csv");
    assert!(output.status.success());
    let table = String::from_utf8(output.stdout).unwrap();
    let first_row = table.lines().nth(1).unwrap();
    assert_eq!(first_row.split(',').count(), 200_004);
}

#[test]
fn invalid_table_is_rejected_without_partial_output() {
    let directory = TestDirectory::new();
    directory.write_file("cm.csv", "height_m\n1.2\n132\n");
    directory.assert_command_fails(
        "estimate cm.csv",
        "cm.csv: line 3: height_m is 132, outside 0.4 to 2.6; it looks like centimetres",
    );
    assert!(directory.run_command("estimate cm.csv").stdout.is_empty());
    directory.write_file("other.csv", "weight\n70\n");
    directory.assert_command_fails("estimate other.csv", "no header row has any of the columns height_m");
}

#[test]
fn estimates_stay_in_bounds_and_fewer_measures_widen_interval() {
    let directory = TestDirectory::new();
    directory.write_file(
        "odd.csv",
        "height_m,cadence_spm,speed_mps,step_length_m\n0.4,,,\n2.6,20,4,\n,320,,\n,,0.05,\n,,,1.6\n1.0,150,,\n,150,,\n",
    );
    let estimates = directory.run_for_json("estimate odd.csv");
    for estimate in estimates.as_array().unwrap() {
        let get_age = |key: &str| expect_number(&estimate[key]);
        assert!(
            [2.0, get_age("low"), get_age("estimate"), get_age("high"), 95.0].is_sorted(),
            "{estimate}"
        );
    }
    let get_bound = |row_index: usize, key: &str| expect_number(&estimates[row_index][key]);
    assert!(get_bound(6, "high") / get_bound(6, "low") > 1.5 * get_bound(5, "high") / get_bound(5, "low"));
}

#[test]
fn unit_in_column_name_is_converted() {
    let directory = TestDirectory::new();
    directory.write_file(
        "metres.csv",
        "height_m,cadence_spm,speed_mps,step_length_m\n1.25,130,1,0.5\n",
    );
    directory.write_file(
        "others.csv",
        "Height (cm);Cadence (steps/min);Speed (km/h);step_length_cm\n125;130;3,6;50\n",
    );
    assert_eq!(
        directory.run_for_json("estimate others.csv"),
        directory.run_for_json("estimate metres.csv")
    );
    assert!(
        directory
            .run_for_stdout("estimate others.csv")
            .contains("\n125,130,3.6,50,")
    );
    directory.write_file(
        "lab.csv",
        "height_m,cadence_spm,speed_mps,step_length_m,leg_symmetry\n1.25,130,1,0.5,97\n",
    );
    assert_eq!(
        directory.run_for_json("estimate lab.csv"),
        directory.run_for_json("estimate metres.csv")
    );
    directory.write_file("mixed.csv", "height_cm\n1.25\n");
    directory.assert_command_fails("estimate mixed.csv", "line 2: height_cm is 1.25, outside 40 to 260");
}

#[test]
fn ignored_columns_are_reported() {
    let directory = TestDirectory::new();
    directory.write_file("t.csv", "height_m,height_cm,Walking speed,weight\n1.2,130,1,30\n");
    let warnings = directory.capture_stderr("estimate t.csv");
    assert!(
        warnings.contains("\"height_cm\" is not used") && warnings.contains("\"Walking speed\" is not used"),
        "{warnings}"
    );
    assert_eq!(warnings.lines().count(), 2);
}

#[test]
fn proportions_affect_estimate_and_json_has_intervals() {
    let directory = TestDirectory::new();
    directory.write_file(
        "build.csv",
        "height_m,belly_depth_share,thigh_depth_share,leg_length_share,head_share,step_length_share\n\
         1.5,,,,,\n1.5,0.16,,,,\n1.5,,0.12,,,\n1.5,,,0.47,,\n1.5,,,,0.12,\n1.5,0.16,,,,0.4\n",
    );
    let answers = directory.run_for_json("estimate build.csv");
    for row_index in 1..=4 {
        assert_ne!(answers[row_index], answers[0], "row {row_index}");
    }
    assert_eq!(answers[0]["intervals"].as_array().unwrap().len(), 2);
    assert_eq!(answers[0]["interval_probabilities"].as_array().unwrap().len(), 2);
    // A silhouette includes clothes, so the same depth implies a slimmer body.
    assert!(expect_number(&answers[1]["estimate"]) > 30.0 && expect_number(&answers[5]["estimate"]) < 18.0);

    directory.write_file("percent.csv", "height_m,thigh_depth_share\n1.5,11\n");
    directory.assert_command_fails(
        "estimate percent.csv",
        "line 2: thigh_depth_share is 11, outside 0.01 to 1",
    );
}
