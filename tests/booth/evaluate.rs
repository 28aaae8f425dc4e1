//! Every method and experiment of `evaluate`, on small synthetic data sets.

use serde_json::Value;

use crate::harness::{TestDirectory, expect_number, list_files_recursively};
use crate::synthetic_datasets::generate_gei;

/// Removes the fields that hold a duration, which differ between runs.
fn strip_timings(value: &Value) -> Value {
    let is_duration = |name: &str| ["_s", "_ms", ", s", ", ms"].iter().any(|unit| name.ends_with(unit));
    match value {
        Value::Object(fields) => fields
            .iter()
            .filter(|(name, _)| !is_duration(name))
            .map(|(name, value)| (name, strip_timings(value)))
            .collect(),
        Value::Array(items) => items.iter().map(strip_timings).collect(),
        scalar => scalar.clone(),
    }
}

#[test]
fn every_age_method_learns_and_same_seed_reproduces_report() {
    let directory = TestDirectory::with_age_dataset(240);
    let arguments = "evaluate age set --method all --epochs 12 --repeats 3 --report out.html --predictions out.csv";
    let scores = directory.run_for_json(arguments);
    let predictions = directory.read_file("out.csv");
    let header = predictions.lines().next().unwrap();
    // Always predicting the median age gives an MAE of 18 years.
    for method in "booth gpr-k10 gpr-k100 gpr svr-linear svr-gaussian mlg oplda opmfa age-group fusion cnn".split(' ') {
        let max_mae = if method == "mlg" { 12.0 } else { 7.0 };
        assert!(
            expect_number(&scores[method]["mae"]) < max_mae,
            "{method}: {}",
            scores[method]
        );
        assert!(header.split(',').any(|column| column == method));
    }
    let experiments = &scores["experiments"];
    assert_eq!(
        experiments["correlation"][4]["svr-linear"].as_f64().map(f64::round),
        Some(1.0)
    );
    assert!(
        expect_number(&experiments["training_size"][0]["MAE, years"]) > expect_number(&scores["svr-gaussian"]["mae"])
    );
    assert!(experiments["splits"][0]["splits"] == 3 && expect_number(&experiments["splits"][0]["deviation"]) > 0.0);
    let child_scores = &experiments["group_specific"][0];
    assert!(
        expect_number(&child_scores["specific"]) < expect_number(&child_scores["chance, uniform"]),
        "{child_scores}"
    );
    assert_eq!(
        experiments["distribution"][0]["subjects"],
        experiments["distribution"][1]["subjects"]
    );
    assert!(
        experiments["gender"][0]["test subjects"] == 120 && experiments["gender_specific"][1]["gender"] == "female"
    );

    let report = directory.read_file("out.html");
    assert!(report.matches("<svg").count() > 20 && report.matches("src=\"data:image/png").count() == 16);
    assert!(!report.contains("<script") && !report.contains("cannot be drawn") && !report.contains("NaN"));
    assert_eq!(
        strip_timings(&directory.run_for_json(arguments)),
        strip_timings(&scores)
    );
    assert_ne!(
        directory.run_for_json("evaluate age set --method oplda --seed 2")["mae"],
        scores["oplda"]["mae"]
    );
}

#[test]
fn gpr_estimate_is_independent_of_distance_caching() {
    let directory = TestDirectory::with_age_dataset(100);
    let estimate_first_subject = |limit: u32| {
        directory.run_for_stdout(&format!(
            "evaluate age set --method gpr --k 20 --limit {limit} --predictions out.csv"
        ));
        directory
            .read_file("out.csv")
            .lines()
            .nth(1)
            .unwrap()
            .rsplit(',')
            .next()
            .unwrap()
            .parse::<f64>()
            .unwrap()
    };
    assert!((estimate_first_subject(1) - estimate_first_subject(50)).abs() < 0.001);
}

/// Makes every GEI in `set` identical, except for one pixel that is set for the ids above `last_training_id`.
fn write_degenerate_geis(directory: &TestDirectory, last_training_id: u32) {
    for path in list_files_recursively(&directory.resolve_path("set/GEI")) {
        let file_stem = path.file_stem().unwrap().to_str().unwrap();
        let subject_id: u32 = file_stem.split('_').next().unwrap().parse().unwrap();
        let mut gei = generate_gei(1, 1, 1, 0);
        gei[(0, 0)] = [u8::from(subject_id > last_training_id)].into();
        gei.save(path).unwrap();
    }
}

#[test]
fn minimal_and_degenerate_datasets_give_result_or_error() {
    let age_set = TestDirectory::with_age_dataset(12);
    let bag_set = TestDirectory::with_bag_dataset(4);
    age_set.assert_command_fails(
        "evaluate age set --method fusion --train-limit 3",
        "fusion needs at least 6 training subjects",
    );
    age_set.assert_command_fails(
        "evaluate age set --study fusion --train-limit 3 --report out.html",
        "fusion needs at least 6",
    );
    age_set.assert_command_fails("evaluate age set --report out --predictions out", "two files");
    age_set.assert_command_fails("evaluate age set --limit 0", "test subjects");
    age_set.assert_command_fails("evaluate age set --report nowhere/out.html", "nowhere/out.html");
    bag_set.assert_command_fails("evaluate carrying set --train-limit 1", "two carrying labels");
    for is_degenerate in [false, true] {
        if is_degenerate {
            write_degenerate_geis(&age_set, 6);
            write_degenerate_geis(&bag_set, 2);
        }
        age_set.write_file("set/GEI_IDList_train.txt", "1\n2\n3\n4\n5\n6");
        age_set.write_file("set/GEI_IDList_test.txt", "7\n8\n9\n10\n11\n12");
        bag_set.write_file("set/GEI_IDList_train.txt", "1\n2");
        bag_set.write_file("set/GEI_IDList_test.txt", "3\n4");
        let scores =
            age_set.run_for_json("evaluate age set --method all --epochs 1 --repeats 1 --limit 1 --report out.html");
        assert!(
            scores
                .as_object()
                .unwrap()
                .iter()
                .all(|(name, scores)| name == "experiments" || scores["mae"].is_f64()),
            "{scores}"
        );
        for method in ["dm", "pca-lda", "gerf", "rsvm", "best"] {
            let scores = bag_set.run_for_json(&format!("evaluate recognition set --method {method} --report out.html"));
            assert!(
                scores["z_eer"].is_f64() && (!is_degenerate || scores["rank1"] == 0.0),
                "{method}: {scores}"
            );
            assert!(bag_set.run_for_json(&format!("evaluate carrying set --method {method}"))["ccr"].is_f64());
        }
    }
}

#[test]
fn trained_methods_outperform_direct_matching_with_bags() {
    let directory = TestDirectory::with_bag_dataset(112);
    let evaluate_rank1 = |arguments: &str| {
        expect_number(&directory.run_for_json(&format!("evaluate recognition set --method {arguments}"))["rank1"])
    };
    for method in [
        "pca-lda",
        "gerf",
        "rsvm",
        "best",
        "dm --feature masked",
        "dm --feature geni",
    ] {
        assert!(evaluate_rank1(method) >= 0.9, "{method}");
    }
    assert!(evaluate_rank1("dm --setting uncooperative") < 0.7);

    let experiments = &directory.run_for_json("evaluate recognition set --method dm --report out.html")["experiments"];
    assert_eq!(experiments["accuracy"][1]["setting"], "uncooperative");
    assert!(experiments["label_rank1"][0]["dm"] == 1.0 && experiments["label_z_eer"][6]["probes"] == 8);
    assert_eq!(
        experiments["training_size"].as_array().unwrap().last().unwrap()["training subjects"],
        56
    );
    assert_eq!(directory.read_file("out.html").matches("<svg").count(), 6);
}

#[test]
fn carrying_labels_are_classified_after_balanced_training() {
    let directory = TestDirectory::with_bag_dataset(84);
    for method in ["msvm", "dm", "pca-lda", "gerf", "rsvm", "best"] {
        let scores = directory.run_for_json(&format!("evaluate carrying set --method {method} --report out.html"));
        assert!(
            expect_number(&scores["ccr"]) > 0.85 && scores["training_per_label"][3] == 6,
            "{method}: {scores}"
        );
        let confusion_row = scores["confusion"][2].as_array().unwrap();
        let row_sum: f64 = confusion_row.iter().map(expect_number).sum();
        assert!((row_sum - 1.0).abs() < 1e-9);
    }
    assert!(directory.read_file("out.html").contains("Confusion: best"));
}

#[test]
fn networks_learn_and_are_deterministic() {
    let directory = TestDirectory::with_bag_dataset(42);
    for (method, epoch_count) in [("geinet", 8), ("siamese", 10)] {
        let scores = directory.run_for_json(&format!(
            "evaluate carrying set --method {method} --epochs {epoch_count}"
        ));
        assert!(expect_number(&scores["ccr"]) > 0.7, "{method}: {scores}");
        let arguments = format!("evaluate recognition set --method {method} --epochs 1 --train-limit 3 --limit 5");
        assert_eq!(
            strip_timings(&directory.run_for_json(&arguments)),
            strip_timings(&directory.run_for_json(&arguments))
        );
    }
}

/// It fails if most of the embedding's units stop learning in the first steps.
#[test]
fn geinet_learns_to_separate_unseen_subjects() {
    let directory = TestDirectory::with_bag_dataset(56);
    let scores = directory.run_for_json("evaluate recognition set --method geinet --epochs 16 --train-limit 21");
    assert!(expect_number(&scores["z_eer"]) < 0.1, "{scores}");
}
