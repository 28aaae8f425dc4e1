//! Compares the published methods with scikit-learn, on the rendered data sets of the reference data.

use std::ops::RangeInclusive;

use crate::reference::{assert_score_in_range, link_reference_dataset};

/// The MAE, in years, of always predicting the median age.
const MEDIAN_BASELINE_MAE: f64 = 13.8;
/// The MAE, in years, of plain GPR.
const GPR_BASELINE_MAE: f64 = 6.7;

fn create_range_around(expected: f64, tolerance: f64) -> RangeInclusive<f64> {
    expected - tolerance..=expected + tolerance
}

#[test]
#[ignore = "needs the reference data"]
fn age_methods_meet_accuracy_targets() {
    let directory = link_reference_dataset("age");
    for (method, expected_range) in [
        ("svr-linear", create_range_around(6.787, 0.01)),
        ("svr-gaussian", create_range_around(7.343, 0.01)),
        ("mlg", 0.0..=MEDIAN_BASELINE_MAE),
        ("oplda", 0.0..=MEDIAN_BASELINE_MAE),
        ("opmfa", 0.0..=MEDIAN_BASELINE_MAE),
        ("age-group", 0.0..=GPR_BASELINE_MAE),
        ("fusion", 0.0..=GPR_BASELINE_MAE),
    ] {
        let scores = directory.run_for_json(&format!("evaluate age set --method {method}"));
        println!("{method}: {scores}");
        assert_score_in_range(&scores, "mae", expected_range);
    }
}

#[test]
#[ignore = "needs the reference data"]
fn recognition_methods_meet_accuracy_targets() {
    let directory = link_reference_dataset("bag");
    let direct_matching_scores = directory.run_for_json("evaluate recognition set --method dm");
    for (name, expected) in [
        ("rank1", 0.2530),
        ("rank5", 0.4439),
        ("z_eer", 0.1623),
        ("z_frr_1", 0.6038),
        ("z_auc", 0.0801),
    ] {
        assert_score_in_range(&direct_matching_scores, name, create_range_around(expected, 0.0005));
    }
    for (method, min_rank1) in [
        ("pca-lda", 0.85),
        ("gerf", 0.85),
        ("rsvm", 0.3),
        ("best", 0.94),
        ("siamese --epochs 4", 0.3),
    ] {
        let scores = directory.run_for_json(&format!("evaluate recognition set --method {method}"));
        println!("{method}: {scores}");
        assert_score_in_range(&scores, "rank1", min_rank1..=1.0);
    }
    let carrying_scores = directory.run_for_json("evaluate carrying set --method msvm");
    assert_score_in_range(&carrying_scores, "ccr", 0.92..=1.0);
}
