//! The age model on seeded, drawn walkers: false ages, two-part answers, and what a few donors teach.

use std::ops::Range;
use std::sync::Arc;

use gaitbooth::age::{
    AgeAnswer, AgeMeasures, AgeModel, AgeRegion, EvidenceKind, FitMode, GaitObservation, StatedAge, TrainingExample,
};
use gaitbooth::gait::{GaitMeasures, Gei, LegMeasures};
use gaitbooth::math::stats;
use gaitbooth::sim::SimulationRng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

const MINOR_FRACTION: f64 = 0.4;
/// Pairs of an age and a typical height in metres.
const HEIGHT_CURVE: [(f64, f64); 6] = [
    (2.0, 0.88),
    (5.0, 1.11),
    (10.0, 1.41),
    (14.0, 1.63),
    (17.0, 1.69),
    (90.0, 1.65),
];
/// Pairs of an age and a typical `belly_depth_share`, in clothes.
const BELLY_CURVE: [(f64, f64); 4] = [(2.0, 0.195), (10.0, 0.162), (17.0, 0.156), (60.0, 0.188)];
const TEENAGE_YEARS: Range<f64> = 13.0..18.0;
const VISITOR_YEARS: Range<f64> = 3.0..62.0;

#[derive(Clone)]
struct LabelledWalker {
    years: f64,
    observation: GaitObservation,
}

/// Draws a walker whose depth and stoop depend on age.
fn generate_walker(years: f64, rng: &mut SimulationRng) -> LabelledWalker {
    let mut sample_noise = |deviation: f64| deviation * rng.sample::<f64, _>(StandardNormal);
    let height_m = stats::interpolate_linear(&HEIGHT_CURVE, years) * sample_noise(0.04).exp();
    let depth_ratio = stats::interpolate_linear(&BELLY_CURVE, years) * sample_noise(0.08).exp();
    let lean = 0.002 * years.max(15.0) + sample_noise(0.02);
    let gei = Gei::from_fn(|index| {
        let x = ((index % Gei::WIDTH) as f64 - 44.0) / 128.0;
        let y = 1.0 - (index / Gei::WIDTH) as f64 / 128.0;
        let distance_px = 128.0 * (depth_ratio / 2.0 - (x - lean * (y - 0.5).max(0.0)).abs());
        (255.0 * (distance_px + 0.5).clamp(0.0, 1.0)) as u8
    });
    LabelledWalker {
        years,
        observation: GaitObservation {
            downsampled_gei: gei.to_downsampled(),
            measures: GaitMeasures {
                height_m: Some(height_m),
                ..GaitMeasures::default()
            },
        },
    }
}

fn generate_walkers(count: usize, years: Range<f64>, seed: u64) -> Vec<LabelledWalker> {
    let mut rng = SimulationRng::seed_from_u64(seed);
    (0..count)
        .map(|_| generate_walker(rng.random_range(years.clone()), &mut rng))
        .collect()
}

fn scale_heights(mut walkers: Vec<LabelledWalker>, factor: f64) -> Vec<LabelledWalker> {
    for walker in &mut walkers {
        let measures = &mut walker.observation.measures;
        measures.height_m = measures.height_m.map(|height_m| factor * height_m);
    }
    walkers
}

/// Each walker states their `years`.
fn fit_model(donors: &[LabelledWalker]) -> AgeModel {
    let examples = (0..).zip(donors).map(|(key, donor)| {
        Arc::new(TrainingExample {
            key,
            age: StatedAge(donor.years as u8),
            is_verified: false,
            observation: donor.observation.clone().into(),
        })
    });
    AgeModel::fit(examples.collect(), MINOR_FRACTION, FitMode::Full)
}

fn estimate_walker(model: &AgeModel, walker: &LabelledWalker) -> AgeAnswer {
    model.estimate_age(&walker.observation).unwrap().0
}

fn compute_mean_error(model: &AgeModel, walkers: &[LabelledWalker]) -> f64 {
    stats::compute_mean(
        walkers
            .iter()
            .map(|walker| (estimate_walker(model, walker).estimate - walker.years).abs()),
    )
}

fn estimate_body(height_m: f64, belly_depth_share: Option<f64>) -> AgeAnswer {
    let measures = AgeMeasures {
        gait: GaitMeasures {
            height_m: Some(height_m),
            belly_depth_share,
            ..GaitMeasures::default()
        },
        legs: LegMeasures::default(),
    };
    fit_model(&[]).estimate_from_measures(&measures).unwrap()
}

#[test]
fn lying_teenagers_barely_raise_error() {
    let test_groups = [
        generate_walkers(200, VISITOR_YEARS, 1),
        generate_walkers(200, 10.0..18.0, 2),
    ];
    for (honest_count, liar_count) in [(5, 3), (100, 30)] {
        let honest_donors = generate_walkers(honest_count, VISITOR_YEARS, 3);
        let honest_model = fit_model(&honest_donors);
        for false_ages in [90..91, 75..76, 5..6, 45..46, 38..53] {
            let mut donors = honest_donors.clone();
            for (mut liar, false_age) in generate_walkers(liar_count, TEENAGE_YEARS, 4)
                .into_iter()
                .zip(false_ages.clone().cycle())
            {
                liar.years = f64::from(false_age);
                donors.push(liar);
            }
            let model = fit_model(&donors);
            for walkers in &test_groups {
                let ratio = compute_mean_error(&model, walkers) / compute_mean_error(&honest_model, walkers);
                assert!(
                    ratio < 1.15,
                    "{liar_count} donors who state {false_ages:?} multiply the error by {ratio}"
                );
            }
        }
    }
}

#[test]
fn honest_old_and_short_donors_count() {
    let mut donors = generate_walkers(60, VISITOR_YEARS, 1);
    let generate_seniors = |count, seed| scale_heights(generate_walkers(count, 70.0..88.0, seed), 0.9);
    let seniors = generate_seniors(100, 2);
    let error_before = compute_mean_error(&fit_model(&donors), &seniors);
    donors.extend(generate_seniors(15, 3));
    let error_after = compute_mean_error(&fit_model(&donors), &seniors);
    assert!(
        error_after < 0.6 * error_before,
        "the error went from {error_before} to {error_after}"
    );
}

#[test]
fn school_class_of_one_age_is_believed() {
    let generate_pupils = |count, seed| scale_heights(generate_walkers(count, 8.0..9.0, seed), 1.05);
    let pupils = generate_pupils(100, 1);
    let error_before = compute_mean_error(&fit_model(&[]), &pupils);
    let error_after = compute_mean_error(&fit_model(&generate_pupils(30, 2)), &pupils);
    assert!(
        error_after < 0.6 * error_before,
        "the error went from {error_before} to {error_after}"
    );
}

#[test]
fn few_dozen_donors_correct_height_bias() {
    const HEIGHT_BIAS: f64 = 1.07;

    let children = scale_heights(generate_walkers(200, 3.0..9.0, 1), HEIGHT_BIAS);
    let donors = scale_heights(generate_walkers(40, VISITOR_YEARS, 2), HEIGHT_BIAS);
    let error_before = compute_mean_error(&fit_model(&[]), &children);
    let error_after = compute_mean_error(&fit_model(&donors), &children);
    assert!(
        error_after < 0.65 * error_before,
        "the error went from {error_before} to {error_after}"
    );
}

#[test]
fn error_falls_with_donor_count_and_intervals_stay_calibrated() {
    let walkers = generate_walkers(600, VISITOR_YEARS, 1);
    let donors = generate_walkers(300, VISITOR_YEARS, 2);
    let mut previous_error = f64::MAX;
    for donor_count in [0, 50, 300] {
        let model = fit_model(&donors[..donor_count]);
        let error = compute_mean_error(&model, &walkers);
        assert!(
            error < previous_error,
            "{donor_count} donors raise the error to {error}"
        );
        previous_error = error;
        let coverage = stats::compute_fraction(&walkers, |walker| {
            estimate_walker(&model, walker).contains_age(walker.years)
        });
        assert!(
            donor_count == 0 || (0.72..0.9).contains(&coverage),
            "{donor_count} donors: coverage is {coverage}"
        );
    }
}

#[test]
fn ambiguous_height_has_two_parts_and_build_decides_between_them() {
    let answer = estimate_body(1.48, None);
    let AgeRegion::TwoParts { younger, older } = answer.region else {
        panic!("expected two parts: {answer}")
    };
    assert!(
        (10.0..13.0).contains(&younger.median) && younger.high < 16.0,
        "{answer}"
    );
    assert!(older.low > 18.0 && older.high > 60.0, "{answer}");
    assert!((younger.probability + older.probability - 0.8).abs() < 0.011);
    assert_eq!(answer.list_guesses(), [younger.median, older.median]);

    assert!(estimate_body(1.48, Some(0.105)).high < 18.0);
    assert!(estimate_body(1.48, Some(0.165)).estimate > 30.0);

    let child = estimate_body(1.1, None);
    let AgeRegion::OnePart(part) = child.region else {
        panic!("expected one part: {child}")
    };
    assert_eq!([part.low, part.high], [child.low, child.high]);
}

#[test]
fn estimate_follows_more_probable_mode_and_both_guesses_are_listed() {
    for (belly_depth_share, is_minor_expected) in [(0.14, true), (0.15, false)] {
        let answer = estimate_body(1.46, Some(belly_depth_share));
        let AgeRegion::TwoParts { younger, older } = answer.region else {
            panic!("expected two parts: {answer}")
        };
        assert_eq!(younger.probability > older.probability, is_minor_expected, "{answer}");
        if is_minor_expected {
            assert_eq!(answer.estimate, younger.median);
        } else {
            assert!(answer.estimate > 18.0, "{answer}");
        }
        assert_eq!(answer.list_guesses(), [younger.median, older.median]);
    }
}

#[test]
fn child_mode_is_not_preferred_without_height() {
    let model = fit_model(&[]);
    let mut measures = AgeMeasures::default();
    measures.gait.cadence_spm = Some(136.0);
    let answer = model.estimate_from_measures(&measures).unwrap();
    let AgeRegion::TwoParts { younger, older } = answer.region else {
        panic!("expected two parts: {answer}")
    };
    assert!(younger.probability > older.probability, "{answer}");
    assert!(answer.estimate > younger.median, "{answer}");
}

#[test]
fn child_sized_head_does_not_make_an_adult_a_minor() {
    let model = fit_model(&[]);
    let mut observation = generate_walkers(1, 35.0..36.0, 1).remove(0).observation;
    observation.measures.height_m = Some(1.6);
    observation.measures.belly_depth_share = Some(0.175);
    for head_share in [0.125, 0.148, 0.17] {
        observation.measures.head_share = Some(head_share);
        let (answer, _) = model.estimate_age(&observation).unwrap();
        assert!(answer.estimate > 25.0, "`head_share` {head_share}: {answer}");
    }
}

#[test]
fn evidence_steps_lead_from_visitors_to_answer() {
    use EvidenceKind::{Build, Donors, Height, Pace, Posture, Visitors};

    let mut walker = generate_walkers(1, 6.0..7.0, 1).remove(0);
    walker.observation.measures.cadence_spm = Some(135.0);
    for (donor_count, expected_kinds) in [
        (0, &[Visitors, Height, Pace, Build, Posture][..]),
        (30, &[Visitors, Height, Pace, Build, Posture, Donors]),
    ] {
        let model = fit_model(&generate_walkers(donor_count, VISITOR_YEARS, 2));
        let steps = model.trace_evidence(&walker.observation);
        assert_eq!(Vec::from_iter(steps.iter().map(|step| step.kind)), expected_kinds);
        assert!((steps[0].posterior.compute_minor_fraction() - MINOR_FRACTION).abs() < 1e-9);
        assert!(steps[1].posterior.compute_minor_fraction() > 0.99);
        let median_years = steps.last().unwrap().posterior.compute_quantile(0.5);
        // An answer is rounded to two decimals.
        assert!((median_years - estimate_walker(&model, &walker).estimate).abs() <= 0.005);
        for step in steps {
            let total_probability: f64 = step.posterior.iter_bins().map(|bin| bin.probability).sum();
            assert!((total_probability - 1.0).abs() < 1e-9);
        }
    }
}

#[test]
fn identical_donors_and_extreme_ages_give_ordered_answer() {
    let walker = generate_walkers(1, 30.0..31.0, 1).remove(0);
    for donor_count in [1, 2, 40] {
        for years in [1.0, 30.0, 120.0] {
            let donors = vec![
                LabelledWalker {
                    years,
                    ..walker.clone()
                };
                donor_count
            ];
            let answer = estimate_walker(&fit_model(&donors), &walker);
            assert!(
                [2.0, answer.low, answer.estimate, answer.high, 95.0].is_sorted(),
                "{donor_count} of {years}: {answer}"
            );
        }
    }
}
