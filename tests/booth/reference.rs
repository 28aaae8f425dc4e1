//! Accuracy on reference data that cannot be part of the project: rendered clips and GEIs, public footage, and public
//! body measurements. `make test-reference REFERENCE=DIR` runs these, and they fail without the data.

use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use gaitbooth::age::{AgeMeasures, AgeModel, FitMode, GaitObservation, StatedAge, TrainingExample, fit_norms};
use gaitbooth::dataset::{AgeLabels, Dataset, LoadedSubject, SubjectBlocklist, SubsetLimits};
use gaitbooth::gait::{GaitMeasures, WALKING_HEIGHT_RATIO};
use gaitbooth::math::stats;
use gaitbooth::sim::SimulationRng;
use indicatif::ProgressBar;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use serde_json::Value;

use crate::harness::{TestDirectory, assert_process_succeeds, expect_number};

const MINOR_FRACTION: f64 = 0.4;
const ADULT_YEARS: Range<f64> = 18.0..99.0;
/// The ages at which many children are as tall as short adults. NHANES has no belly depth under 8.
const OVERLAPPING_CHILD_YEARS: Range<f64> = 8.0..13.0;

pub fn resolve_reference_path(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("REFERENCE").expect("`REFERENCE` must name the reference data directory"))
        .join(name)
        .canonicalize()
        .unwrap()
}

/// Returns a directory in which `set` is a symbolic link to the reference directory `name`.
pub fn link_reference_dataset(name: &str) -> TestDirectory {
    let directory = TestDirectory::new();
    std::os::unix::fs::symlink(resolve_reference_path(name), directory.resolve_path("set")).unwrap();
    directory
}

/// Runs a scoring script of the reference data, and parses its last line of output as JSON.
fn run_scorer(script_name: &str, input_directory: Option<&str>) -> Value {
    run_scorer_with_options(script_name, input_directory, &[])
}

fn run_scorer_with_options(script_name: &str, input_directory: Option<&str>, options: &[&str]) -> Value {
    let interpreter = if script_name.ends_with(".sh") {
        "bash"
    } else {
        "python3"
    };
    let output = Command::new(interpreter)
        .arg(resolve_reference_path("tools").join(script_name))
        .args(input_directory.map(resolve_reference_path))
        .arg(env!("CARGO_BIN_EXE_gaitbooth"))
        .args(options)
        .output()
        .unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    println!("{stdout}{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_str(stdout.lines().last().unwrap()).unwrap()
}

#[track_caller]
pub fn assert_score_in_range(scores: &Value, name: &str, expected_range: RangeInclusive<f64>) {
    assert!(
        scores[name]
            .as_f64()
            .is_some_and(|score| expected_range.contains(&score)),
        "`{name}` is outside {expected_range:?}: {scores}"
    );
}

#[test]
#[ignore = "needs the reference data"]
fn rendered_clips_meet_accuracy_targets() {
    let scores = run_scorer("score_clips.py", Some("clips"));
    assert_score_in_range(&scores, "cadence_pct", 0.0..=1.0);
    assert_score_in_range(&scores, "speed_pct", 0.0..=2.0);
    assert_score_in_range(&scores, "step_length_pct", 0.0..=2.0);
    assert_score_in_range(&scores, "height_cm", 0.0..=1.2);
    assert_score_in_range(&scores, "child_age_y", 0.0..=1.0);
    assert_score_in_range(&scores, "right", 32.0..=32.0);
    assert_score_in_range(&scores, "iou", 0.94..=1.0);
    assert_score_in_range(&scores, "worst_iou", 0.85..=1.0);
}

#[test]
#[ignore = "needs the reference data"]
fn store_failures_lose_no_record_and_restore_no_erased_record() {
    let scores = run_scorer("check_records.py", None);
    assert_score_in_range(&scores, "cases", 10.0..=f64::MAX);
    assert_eq!(scores["passed"], scores["cases"]);
}

#[test]
#[ignore = "needs the reference data"]
fn every_fake_usb_camera_streams() {
    let scores = run_scorer("check_cameras.sh", None);
    assert_score_in_range(&scores, "cases", 12.0..=f64::MAX);
    assert_eq!(scores["passed"], scores["cases"]);
}

#[test]
#[ignore = "needs the reference data"]
fn real_footage_meets_accuracy_targets() {
    let scores = run_scorer("score_real.py", Some("real"));
    assert_score_in_range(&scores, "kth_measured", 0.95..=1.0);
    assert_score_in_range(&scores, "kth_extra", 0.0..=1.0);
    assert_score_in_range(&scores, "kth_cadence_pct", 0.0..=2.0);
    assert_score_in_range(&scores, "kth_rank1", 0.89..=1.0);
    assert_score_in_range(&scores, "walks_measured", 1.0..=1.0);
    assert_score_in_range(&scores, "period_pct", 0.0..=2.0);
    assert_score_in_range(&scores, "others_refused", 0.9..=1.0);
}

#[test]
#[ignore = "needs the reference data"]
fn colour_footage_is_measured_and_nothing_else_gets_an_age() {
    let scores = run_scorer("score_footage.py", Some("footage"));
    assert_score_in_range(&scores, "clean", 11.0..=f64::MAX);
    assert_eq!(scores["measured"], scores["walks"]);
    assert_score_in_range(&scores, "false_ages", 0.0..=0.0);
}

#[test]
#[ignore = "needs the reference data"]
fn degraded_clips_get_no_wrong_measurement() {
    let scores = run_scorer("score_degraded.py", Some("clips"));
    assert_score_in_range(&scores, "passed", 40.0..=f64::MAX);
    assert_score_in_range(&scores, "wrong", 0.0..=0.0);
}

#[test]
#[ignore = "needs the reference data"]
fn refit_reproduces_builtin_norms() {
    let directory = link_reference_dataset("norms");
    directory.run_for_stdout("refit set --out assets");
    for name in ["assets/norms.toml", "assets/stride.toml"] {
        assert_eq!(
            directory.read_file(name),
            std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap()
        );
    }
}

#[test]
#[ignore = "needs the reference data"]
fn false_ages_barely_raise_error() {
    for (false_age, offset) in [("90", "0"), ("45", "700")] {
        let scores = run_scorer_with_options(
            "score_false_ages.py",
            Some("age"),
            &["--false-age", false_age, "--offset", offset],
        );
        assert_score_in_range(&scores, "worst_ratio", 0.0..=1.15);
    }
}

#[derive(Debug)]
struct AgeGroupScores {
    mae: f64,
    coverage: f64,
    /// The fraction whose estimate is under 18.
    minor_estimate_fraction: f64,
    /// The fractions who are shown only a minor's age, and only an adult's.
    only_minor_guess_fraction: f64,
    only_adult_guess_fraction: f64,
}

/// Lengths are in metres, as NHANES measured them.
struct SurveySubject {
    age: f64,
    stature: f64,
    /// Lying down.
    belly_depth: Option<f64>,
    waist_girth: Option<f64>,
    thigh_girth: Option<f64>,
}

/// Fits the prior to every second person in NHANES, and returns it with the rest.
fn fit_prior_to_half_of_nhanes() -> (AgeModel, Vec<SurveySubject>) {
    let directory = TestDirectory::new();
    directory.copy_path(resolve_reference_path("norms"), "norms");
    assert_process_succeeds(
        Command::new("chmod")
            .args(["-R", "u+w"])
            .arg(directory.resolve_path("norms")),
    );
    let mut held_out_subjects = Vec::new();
    for name in ["norms/nhanes/nhanes_2001_2006.csv", "norms/nhanes/nhanes_2011_2016.csv"] {
        let table = directory.read_file(name);
        let header = table.lines().next().unwrap();
        for row in table.lines().skip(1).step_by(2) {
            let parse_cell = |column_name: &str| {
                let (_, cell) = header
                    .split(',')
                    .zip(row.split(','))
                    .find(|(name, _)| *name == column_name)?;
                cell.parse::<f64>().ok()
            };
            held_out_subjects.push(SurveySubject {
                age: parse_cell("age_y").unwrap(),
                stature: parse_cell("height_m").unwrap(),
                belly_depth: parse_cell("sagittal_abdominal_diameter_m"),
                waist_girth: parse_cell("waist_circ_m"),
                thigh_girth: parse_cell("thigh_circ_m"),
            });
        }
        directory.write_file(name, table.lines().step_by(2).collect::<Vec<_>>().join("\n"));
    }
    let norms = fit_norms(&directory.resolve_path("norms")).unwrap();
    let model = AgeModel::fit_with_norms(&norms, Vec::new(), MINOR_FRACTION, FitMode::Full);
    (model, held_out_subjects)
}

impl SurveySubject {
    fn is_short(&self) -> bool {
        const MAX_STATURE_M: f64 = 1.52;

        self.stature < MAX_STATURE_M
    }

    /// Adjusts the stature for shoes and walking posture, and `lying_belly_depth` for standing.
    fn create_measures(&self, lying_belly_depth: Option<f64>, thigh_depth: Option<f64>) -> AgeMeasures {
        const SHOE_HEIGHT_M: f64 = 0.02;
        const STANDING_BELLY_OFFSET_M: f64 = 0.02;

        let height_m = (self.stature + SHOE_HEIGHT_M) * WALKING_HEIGHT_RATIO;
        let mut measures = AgeMeasures::default();
        measures.gait.height_m = Some(height_m);
        measures.gait.belly_depth_share = lying_belly_depth.map(|depth| (depth + STANDING_BELLY_OFFSET_M) / height_m);
        measures.legs.thigh_depth_share = thigh_depth.map(|depth| depth / height_m);
        measures
    }
}

/// Scores the `subjects` of `ages` for whom `create_measures` returns measures, and prints the scores after `label`.
fn score_age_group(
    label: &str,
    model: &AgeModel,
    subjects: &[SurveySubject],
    ages: Range<f64>,
    mut create_measures: impl FnMut(&SurveySubject) -> Option<AgeMeasures>,
) -> AgeGroupScores {
    let answers: Vec<_> = subjects
        .iter()
        .filter(|subject| ages.contains(&subject.age))
        .filter_map(|subject| Some((subject.age, model.estimate_from_measures(&create_measures(subject)?)?)))
        .collect();
    let compute_guess_fraction = |guess_range: Range<f64>| {
        stats::compute_fraction(&answers, |(_, answer)| {
            answer.list_guesses().iter().all(|years| guess_range.contains(years))
        })
    };
    let scores = AgeGroupScores {
        only_minor_guess_fraction: compute_guess_fraction(0.0..18.0),
        only_adult_guess_fraction: compute_guess_fraction(ADULT_YEARS),
        mae: stats::compute_mean(answers.iter().map(|(age, answer)| (answer.estimate - age).abs())),
        coverage: stats::compute_fraction(&answers, |(age, answer)| answer.contains_age(*age)),
        minor_estimate_fraction: stats::compute_fraction(&answers, |(_, answer)| answer.estimate < 18.0),
    };
    println!("{label}, {} people of {ages:?}: {scores:.3?}", answers.len());
    scores
}

/// Returns the fraction of short children whom a likelihood-ratio test takes for adults, at the threshold where it takes
/// `minor_estimate_fraction` of short adults for children. The densities are leave-one-out kernel estimates from
/// `subjects`, so this estimates the Neyman-Pearson bound.
fn compute_reference_error_rate(subjects: &[SurveySubject], minor_estimate_fraction: f64) -> f64 {
    const STATURE_LOG_BANDWIDTH: f64 = 0.014;
    const BELLY_LOG_BANDWIDTH: f64 = 0.06;

    let select_points = |ages: Range<f64>| -> Vec<[f64; 2]> {
        let create_point = |subject: &SurveySubject| {
            Some([
                subject.stature.ln() / STATURE_LOG_BANDWIDTH,
                (subject.belly_depth? / subject.stature).ln() / BELLY_LOG_BANDWIDTH,
            ])
        };
        subjects
            .iter()
            .filter(|subject| subject.is_short() && ages.contains(&subject.age))
            .filter_map(create_point)
            .collect()
    };
    let adult_points = select_points(ADULT_YEARS);
    let child_points = select_points(OVERLAPPING_CHILD_YEARS);
    let compute_likelihood_ratio = |query: &[f64; 2]| {
        let [adult_density, child_density] = [&adult_points, &child_points].map(|points| {
            stats::compute_mean(
                points
                    .iter()
                    .filter(|&point| !std::ptr::eq(point, query))
                    .map(|point| (-0.5 * (point[0] - query[0]).hypot(point[1] - query[1]).powi(2)).exp()),
            )
        });
        adult_density / child_density
    };
    let threshold = stats::compute_quantile(
        adult_points.iter().map(compute_likelihood_ratio),
        minor_estimate_fraction,
    );
    stats::compute_fraction(&child_points, |point| compute_likelihood_ratio(point) > threshold)
}

#[test]
#[ignore = "needs the reference data"]
fn prior_is_accurate_on_held_out_nhanes_subjects() {
    /// The median ratio of the belly's depth to the waist's girth in the later survey.
    const DEPTH_TO_GIRTH_RATIO: f64 = 0.227;
    const NOISE_LOG_DEVIATION: f64 = 0.08;

    let (model, subjects) = fit_prior_to_half_of_nhanes();
    let score_by_height = |ages| {
        score_age_group("height", &model, &subjects, ages, |subject| {
            Some(subject.create_measures(None, None))
        })
    };
    assert!(score_by_height(0.0..10.0).mae <= 0.71);
    let minors = score_by_height(0.0..18.0);
    assert!(minors.mae <= 8.65 && (0.85..0.88).contains(&minors.coverage));
    assert!((0.68..0.87).contains(&score_by_height(ADULT_YEARS).coverage));

    let create_with_belly = |subject: &SurveySubject| Some(subject.create_measures(Some(subject.belly_depth?), None));
    let [minors, adults] =
        [0.0..18.0, ADULT_YEARS].map(|ages| score_age_group("belly", &model, &subjects, ages, create_with_belly));
    assert!(minors.mae <= 8.6 && (0.805..0.88).contains(&minors.coverage));
    assert!((0.74..0.88).contains(&adults.coverage));
    let young_children = score_age_group("belly", &model, &subjects, 8.0..10.0, create_with_belly);
    assert!(young_children.mae <= 1.65 && young_children.only_adult_guess_fraction <= 0.015);
    for (ages, max_mae) in [(10.0..13.0, 8.3), (13.0..18.0, 12.4)] {
        assert!(score_age_group("belly", &model, &subjects, ages, create_with_belly).mae <= max_mae);
    }
    let [short_children, short_adults] = [OVERLAPPING_CHILD_YEARS, ADULT_YEARS].map(|ages| {
        score_age_group("belly, short", &model, &subjects, ages, |subject| {
            create_with_belly(subject).filter(|_| subject.is_short())
        })
    });
    assert!(short_adults.only_minor_guess_fraction <= 0.1 && short_adults.coverage >= 0.72);
    assert!(short_adults.minor_estimate_fraction <= 0.25);

    for minor_estimate_fraction in [0.25, 0.4, 0.6] {
        let error_rate = compute_reference_error_rate(&subjects, minor_estimate_fraction);
        println!("reference classifier: {minor_estimate_fraction} of short adults and {error_rate:.3} of children");
    }
    let min_error_rate = compute_reference_error_rate(&subjects, short_adults.minor_estimate_fraction);
    assert!(1.0 - short_children.minor_estimate_fraction <= min_error_rate + 0.01);

    let mut rng = SimulationRng::seed_from_u64(1);
    let mut add_noise = |length: f64| length * (NOISE_LOG_DEVIATION * rng.sample::<f64, _>(StandardNormal)).exp();
    for ages in [13.0..18.0, ADULT_YEARS] {
        let with_build = score_age_group("noisy belly and thigh", &model, &subjects, ages.clone(), |subject| {
            let belly_depth = add_noise(DEPTH_TO_GIRTH_RATIO * subject.waist_girth?);
            let thigh_depth = add_noise(subject.thigh_girth? / std::f64::consts::PI);
            Some(subject.create_measures(Some(belly_depth), Some(thigh_depth)))
        });
        assert!(with_build.mae < 0.9 * score_by_height(ages).mae);
    }
}

#[test]
#[ignore = "needs the reference data"]
fn published_gpr_matches_scipy() {
    let directory = link_reference_dataset("age");
    for (k, limit) in [(10, 2500), (100, 2500), (1000, 2500)] {
        directory.run_for_stdout(&format!(
            "evaluate age set --method gpr --k {k} --width 12 --limit {limit} --predictions ours.csv"
        ));
        let read_estimates = |name: &str| {
            directory
                .read_file(name)
                .lines()
                .skip(1)
                .map(|line| line.rsplit(',').next().unwrap().parse().unwrap())
                .collect::<Vec<f64>>()
        };
        let actual = read_estimates("ours.csv");
        let expected = read_estimates(&format!("set/reference/gpr-k{k}.csv"));
        // The reference's distances are rounded, so a near tie can select a different K-th neighbour. Ours are exact.
        let mismatch_count = actual
            .iter()
            .zip(expected)
            .filter(|&(actual, expected)| (actual - expected).abs() > 0.02)
            .count();
        assert!(
            actual.len() == limit && mismatch_count <= limit / 250,
            "K = {k}: {mismatch_count} estimates differ"
        );
    }
}

#[test]
#[ignore = "needs the reference data"]
fn booth_error_decreases_with_training_size() {
    let directory = link_reference_dataset("age");
    let mut previous_mae = f64::MAX;
    for (training_size, max_mae) in [(0, 9.5), (50, 8.5), (200, 6.8), (1000, 5.7), (2500, 4.7)] {
        let scores = directory.run_for_json(&format!(
            "evaluate age set --method booth --train-limit {training_size}"
        ));
        println!("{training_size}: {scores}");
        assert_score_in_range(&scores, "mae", 0.0..=previous_mae.min(max_mae));
        previous_mae = expect_number(&scores["mae"]);
        assert_score_in_range(&scores, "coverage_minors", 0.74..=0.88);
        assert_score_in_range(&scores, "coverage_adults", 0.74..=0.88);
    }
}

#[test]
#[ignore = "needs the reference data"]
fn model_tolerates_label_noise_and_learns_from_geis_without_measures() {
    let dataset_path = resolve_reference_path("age");
    let dataset = Dataset::read_age_dataset(&dataset_path, &SubjectBlocklist::new())
        .unwrap()
        .read_split_lists(&dataset_path, &SubjectBlocklist::new())
        .unwrap();
    let limits = SubsetLimits {
        subject_count: usize::MAX,
        pass_count: 1,
    };
    let split = dataset
        .load_split(|_| 0, 0, limits, limits, &ProgressBar::hidden())
        .unwrap();
    let build_samples = |subjects: &[LoadedSubject<AgeLabels>]| {
        subjects
            .iter()
            .map(|subject| {
                let observation = GaitObservation {
                    downsampled_gei: subject.geis[0].to_downsampled(),
                    measures: subject.labels.measures,
                };
                (subject.labels.age, observation)
            })
            .collect::<Vec<_>>()
    };
    let training_samples = build_samples(&split.training);
    let test_samples = build_samples(&split.test);
    let compute_mae = |training_size: usize, modify_sample: &mut dyn FnMut(&mut StatedAge, &mut GaitObservation)| {
        let mut examples = Vec::new();
        for (key, (mut age, mut observation)) in (0..).zip(training_samples[..training_size].iter().cloned()) {
            modify_sample(&mut age, &mut observation);
            examples.push(Arc::new(TrainingExample {
                key,
                age,
                is_verified: false,
                observation: observation.into(),
            }));
        }
        let model = AgeModel::fit(examples, MINOR_FRACTION, FitMode::Full);
        stats::compute_mean(test_samples.iter().map(|(age, observation)| {
            let (prediction, _) = model.estimate_age(observation).unwrap();
            (prediction.estimate - age.to_years()).abs()
        }))
    };
    let mut rng = SimulationRng::seed_from_u64(1);
    let untrained_mae = compute_mae(0, &mut |_, _| {});
    let clean_mae = compute_mae(2500, &mut |_, _| {});
    let noisy_mae = compute_mae(2500, &mut |age, _| {
        if rng.random_bool(0.05) {
            *age = StatedAge(rng.random_range(2..=95));
        }
    });
    let gei_only_mae = compute_mae(2500, &mut |_, observation| {
        observation.measures = GaitMeasures::default()
    });
    println!(
        "MAE: untrained {untrained_mae:.2}, clean {clean_mae:.2}, \
         5% random labels {noisy_mae:.2}, GEIs only {gei_only_mae:.2}"
    );
    assert!(noisy_mae < 1.05 * clean_mae);
    assert!(gei_only_mae < 0.65 * untrained_mae);
}
