//! How donations and erasures update the age model.

use std::sync::Arc;

use gaitbooth::age::{AgeModel, AgeSettings, FitMode, GaitObservation, StatedAge, TrainingExample};
use gaitbooth::capture::LaneSide;
use gaitbooth::gait::{GaitMeasures, Gei};
use gaitbooth::station::rpc::RpcClient;
use gaitbooth::visit::{Purpose, ResultScreen, Screen, Touch};

use crate::harness::{TestBooth, create_crossing, generate_person, wait_until};

/// The brightness of the top of the GEI is proportional to `age`. The rest is a pattern that depends on `variation`.
pub fn create_observation(age: u8, height_m: f64, variation: usize) -> GaitObservation {
    let pixels: Vec<u8> = (0..Gei::PIXEL_COUNT)
        .map(|pixel_index| {
            if pixel_index < 2000 {
                2 * age
            } else {
                ((pixel_index / 352 * 7 + pixel_index / 4 * 13) * (variation + 1) % 41) as u8
            }
        })
        .collect();
    GaitObservation {
        downsampled_gei: Gei::from_pixels(&pixels).unwrap().to_downsampled(),
        measures: GaitMeasures {
            height_m: Some(height_m),
            ..GaitMeasures::default()
        },
    }
}

fn create_adult_examples() -> Vec<Arc<TrainingExample>> {
    let create_example = |key: u64| {
        let age = 20 + (key * 37 % 55) as u8;
        Arc::new(TrainingExample {
            key,
            age: StatedAge(age),
            is_verified: false,
            observation: create_observation(age, 1.62 + 0.002 * key as f64 % 0.2, key as usize).into(),
        })
    };
    (0..300).map(create_example).collect()
}

#[test]
fn training_narrows_interval_except_for_outliers() {
    let model = AgeModel::fit(create_adult_examples(), 0.4, FitMode::Full);
    let adult = create_observation(50, 1.7, 999);
    let (adult_estimate, _) = model.estimate_age(&adult).unwrap();
    assert!(
        adult_estimate.contains_age(50.5) && adult_estimate.high - adult_estimate.low < 16.0,
        "{adult_estimate:?}"
    );

    let striped_pixels: Vec<u8> = (0..Gei::PIXEL_COUNT)
        .map(|pixel_index| if pixel_index / 352 % 2 == 0 { 255 } else { 0 })
        .collect();
    let outlier = GaitObservation {
        downsampled_gei: Gei::from_pixels(&striped_pixels).unwrap().to_downsampled(),
        ..create_observation(50, 1.7, 0)
    };
    let (outlier_estimate, _) = model.estimate_age(&outlier).unwrap();
    assert!(
        outlier_estimate.high / outlier_estimate.low > 1.3 * adult_estimate.high / adult_estimate.low,
        "{outlier_estimate:?}"
    );

    let child = create_observation(4, 1.02, 999);
    let (child_estimate, _) = model.estimate_age(&child).unwrap();
    assert!(
        child_estimate.high < 7.0,
        "adult-only training data must not raise a toddler's estimate: {child_estimate:?}"
    );

    let is_implausible = |observation, stated_age| {
        model
            .estimate_and_check_age(observation, Some(StatedAge(stated_age)))
            .is_stated_age_implausible
    };
    assert!(!is_implausible(&adult, 47));
    assert!(is_implausible(&child, 99));
}

fn create_donor_example(observation: &GaitObservation, age: StatedAge) -> Arc<TrainingExample> {
    Arc::new(TrainingExample {
        key: 0,
        age,
        is_verified: false,
        observation: observation.clone().into(),
    })
}

fn fit_default_model(examples: Vec<Arc<TrainingExample>>) -> AgeModel {
    AgeModel::fit(examples, AgeSettings::default().minors_share, FitMode::Full)
}

fn estimate_years(model: &AgeModel, observation: &GaitObservation) -> f64 {
    model.estimate_age(observation).unwrap().0.estimate
}

struct CompletedDonation {
    observation: GaitObservation,
    estimated_age: f64,
    receipt: String,
}

/// Donates a walk by a person of `true_age` who enters `age_digits` as their age.
fn donate_walk(booth: &mut TestBooth, true_age: f64, age_digits: [char; 2], purpose: Purpose) -> CompletedDonation {
    let press_buttons = |booth: &mut TestBooth, touches: &[Touch]| {
        booth.send_touches(touches);
        booth.driver.advance_time(0.1);
    };
    booth.simulate_crossings([create_crossing(generate_person(true_age, 1), LaneSide::Left, 1.0)]);
    let [tens_key, units_key] = age_digits.map(Touch::Key);
    press_buttons(booth, &[tens_key, units_key, Touch::Next, Touch::Next]);
    let Screen::Result(ResultScreen { result, .. }) = booth.get_view().screen.clone() else {
        panic!("expected `Screen::Result`")
    };
    press_buttons(booth, &[Touch::Donate, Touch::Toggle(purpose), Touch::Agree]);
    wait_until("the record is saved", || !booth.get_view().is_waiting);
    let Screen::Receipt(screen) = booth.get_view().screen.clone() else {
        panic!("expected `Screen::Receipt`")
    };
    let receipt = screen.receipt.unwrap();
    press_buttons(booth, &[Touch::Finish]);
    CompletedDonation {
        observation: (*result.observation).clone(),
        estimated_age: result.age.unwrap().0.estimate,
        receipt: receipt.to_string(),
    }
}

#[test]
fn donation_affects_later_estimates_until_erased() {
    let mut booth = TestBooth::start_with_defaults();
    let recognition_donation = donate_walk(&mut booth, 40.0, ['7', '0'], Purpose::Recognition);
    let baseline_age = recognition_donation.estimated_age;
    let mut client = RpcClient::connect(&booth.directory.resolve_path("data"))
        .unwrap()
        .unwrap();
    let mut estimate_age = || {
        let observation = recognition_donation.observation.clone();
        client.estimate_from_walk(observation).unwrap().unwrap().estimate
    };
    assert_eq!(
        estimate_age(),
        baseline_age,
        "a donation without `Purpose::Age` must not train the model"
    );

    let age_donation = donate_walk(&mut booth, 40.0, ['7', '0'], Purpose::Age);
    assert!(
        (age_donation.estimated_age - baseline_age).abs() < 1.0,
        "a donation must not affect its own estimate"
    );
    // A background refit can finish at any time, so each immediate assertion holds both before and after it.
    assert!(
        estimate_age() > baseline_age,
        "a donation must affect the next estimate"
    );

    let examples = vec![create_donor_example(&age_donation.observation, StatedAge(70))];
    let mut incremental_model = fit_default_model(Vec::new());
    incremental_model.add_examples(examples.clone());
    let [incremental_age, refitted_age] = [incremental_model, fit_default_model(examples)]
        .map(|model| estimate_years(&model, &recognition_donation.observation));
    assert!(
        baseline_age < incremental_age && incremental_age < refitted_age,
        "a first donor must count no more before the refit than after it: \
         baseline {baseline_age}, incremental {incremental_age}, refitted {refitted_age}"
    );
    wait_until("the model is refitted with the donation", || {
        estimate_age() == refitted_age
    });

    booth
        .directory
        .run_for_stdout(&format!("records erase {}", age_donation.receipt));
    assert!(
        estimate_age() < refitted_age,
        "an erasure must affect the next estimate"
    );
    wait_until("the estimate returns to its baseline", || {
        estimate_age() == baseline_age
    });

    let implausible_donation = donate_walk(&mut booth, 4.0, ['9', '9'], Purpose::Age);
    let record = booth
        .directory
        .run_for_json(&format!("records show {}", implausible_donation.receipt));
    assert_eq!(record["review"], "held_back");
    assert_eq!(estimate_age(), baseline_age);
}
