//! Segmentation, tracking and gait measures, against the ground truth of simulated walks.

use gaitbooth::capture::LaneSide;
use gaitbooth::gait::{self, CameraGeometry, GaitMeasures, RejectionReason};
use gaitbooth::io::clock::MonotonicTime;
use gaitbooth::sim::{
    CarriedObject, GaitGroundTruth, LaneCrossing, MotionType, SimulatedLane, SimulatedLaneConfig, SimulatedPerson,
};
use gaitbooth::vision::{Backdrop, BlobClassifier, CallBudget, Segmenter, Tracker, Tracklet};
use image::RgbImage;

use crate::harness::{create_crossing, generate_person, load_pose_model};

type MeasurementResult = Result<GaitMeasures, RejectionReason>;

fn measure_scene(
    lane_config: SimulatedLaneConfig,
    crossings: Vec<LaneCrossing>,
    times: impl Iterator<Item = f64>,
    modify_image: impl Fn(f64, &mut RgbImage),
) -> Vec<MeasurementResult> {
    let tracklets = track_scene(lane_config, crossings, times, modify_image);
    tracklets
        .iter()
        .map(|tracklet| gait::measure_walk(tracklet, Some(lane_config.geometry)))
        .map(|result| result.map(|walk| walk.measures).map_err(|rejection| rejection.reason))
        .collect()
}

/// Renders two seconds of empty lane, then a frame at each of `times`. `modify_image` runs before segmentation.
pub fn track_scene(
    lane_config: SimulatedLaneConfig,
    crossings: Vec<LaneCrossing>,
    times: impl Iterator<Item = f64>,
    modify_image: impl Fn(f64, &mut RgbImage),
) -> Vec<Tracklet> {
    let mut lane = SimulatedLane::new(lane_config, 1);
    let mut tracker = Tracker::default();
    let mut tracklets = Vec::new();
    let mut segmenter = Segmenter::new(lane_config.backdrop);
    let mut classifier = BlobClassifier::new(Some(Box::new(load_pose_model())));
    for crossing in crossings {
        lane.add_crossing(crossing);
    }
    for time in (-16..0).map(|frame_index| f64::from(frame_index) / 8.0).chain(times) {
        let mut frame = lane.render_frame(MonotonicTime::from_seconds(time)).0;
        modify_image(time, &mut frame.image);
        for classified in classifier.classify_frame(segmenter.segment_frame(frame), CallBudget::Unlimited) {
            tracklets.extend(tracker.update_tracks(classified));
        }
    }
    tracklets.extend(tracker.flush_tracklets());
    tracklets
}

pub fn generate_frame_times(fps: f64, duration_s: f64) -> impl Iterator<Item = f64> {
    (0..(fps * duration_s) as u32).map(move |frame_index| f64::from(frame_index) / fps)
}

fn measure_crossings(crossings: Vec<LaneCrossing>) -> Vec<MeasurementResult> {
    measure_scene(
        SimulatedLaneConfig::default(),
        crossings,
        generate_frame_times(30.0, 13.0),
        |_, _| {},
    )
}

fn measure_person(person: &SimulatedPerson) -> GaitMeasures {
    measure_crossings(vec![create_crossing(person.clone(), LaneSide::Left, 0.0)])[0].unwrap()
}

#[track_caller]
pub fn assert_within_tolerance(measure_name: &str, actual: Option<f64>, expected: f64, tolerance: f64) {
    assert!(
        actual.is_some_and(|actual| (actual - expected).abs() <= tolerance),
        "{measure_name} is {actual:?}, expected {expected:.3} ± {tolerance:.3}"
    );
}

#[track_caller]
fn assert_matches_ground_truth(results: &[MeasurementResult], person: &SimulatedPerson) {
    let [Ok(measures)] = results else {
        panic!("expected one measured walk, got {results:?} for {person:.2?}")
    };
    assert_within_tolerance("period", measures.period_s, person.period_s, 0.015 * person.period_s);
    assert_within_tolerance("speed", measures.speed_mps, person.speed_mps, 0.025 * person.speed_mps);
    let step_length_m = person.speed_mps * person.period_s / 2.0;
    assert_within_tolerance("step", measures.step_length_m, step_length_m, 0.03 * step_length_m);
    assert_within_tolerance(
        "height",
        measures.height_m,
        GaitGroundTruth::from_person(person).height_m,
        0.02,
    );
}

#[test]
fn every_age_is_measured_in_both_directions_and_at_any_lane_offset() {
    for (seed, age) in (0..).zip([2.2, 4.0, 7.0, 12.0, 17.0, 30.0, 55.0, 88.0]) {
        let crossing = LaneCrossing {
            offset_m: 0.1 * seed as f64 - 0.35,
            ..create_crossing(generate_person(age, seed), LaneSide::BOTH[seed as usize % 2], 0.0)
        };
        assert_matches_ground_truth(&measure_crossings(vec![crossing]), &generate_person(age, seed));
    }
}

#[test]
fn periods_from_half_a_second_to_two_seconds_are_measured() {
    for (age, period_s, speed_mps) in [(2.0, 0.5, 0.9), (80.0, 2.0, 0.48)] {
        let person = SimulatedPerson {
            period_s,
            speed_mps,
            ..generate_person(age, 1)
        };
        assert_matches_ground_truth(
            &measure_crossings(vec![create_crossing(person.clone(), LaneSide::Left, 0.0)]),
            &person,
        );
    }
}

#[test]
fn measures_are_independent_of_frame_rate() {
    let irregular_times: Vec<f64> = generate_frame_times(30.0, 7.0)
        .enumerate()
        .filter(|(index, _)| index * index % 7 != 2)
        .map(|(_, time)| time)
        .collect();
    for times in [
        generate_frame_times(15.0, 7.0).collect(),
        generate_frame_times(60.0, 7.0).collect(),
        irregular_times,
    ] {
        let results = measure_scene(
            SimulatedLaneConfig::default(),
            vec![create_crossing(generate_person(9.0, 3), LaneSide::Right, 0.0)],
            times.into_iter(),
            |_, _| {},
        );
        assert_matches_ground_truth(&results, &generate_person(9.0, 3));
    }
}

#[test]
fn blue_backdrop_no_backdrop_and_elevated_camera_are_supported() {
    let elevated_geometry = CameraGeometry {
        camera_height_m: 3.2,
        lane_distance_m: 5.5,
        horizontal_fov_deg: 42.0,
        tilt_deg: 23.0,
    };
    let default_config = SimulatedLaneConfig::default();
    for lane_config in [
        SimulatedLaneConfig {
            backdrop: Backdrop::Blue,
            ..default_config
        },
        SimulatedLaneConfig {
            backdrop: Backdrop::None,
            ..default_config
        },
        SimulatedLaneConfig {
            geometry: elevated_geometry,
            frame_size: (960, 720),
            ..default_config
        },
    ] {
        let person = SimulatedPerson {
            top_colour: [200, 40, 50],
            trouser_colour: [110, 35, 45],
            ..generate_person(30.0, 2)
        };
        assert_matches_ground_truth(
            &measure_scene(
                lane_config,
                vec![create_crossing(person.clone(), LaneSide::Left, 0.0)],
                generate_frame_times(30.0, 6.0),
                |_, _| {},
            ),
            &person,
        );
    }
}

#[test]
fn arm_swing_and_body_shape_match_ground_truth() {
    let people = [
        SimulatedPerson {
            arm_gain: [1.3, 1.3],
            stoop_deg: 1.0,
            abdomen_depth_ratio: 0.13,
            ..generate_person(30.0, 1)
        },
        SimulatedPerson {
            arm_gain: [1.5, 0.8],
            stoop_deg: 10.0,
            abdomen_depth_ratio: 0.19,
            ..generate_person(70.0, 2)
        },
        SimulatedPerson {
            arm_gain: [1.0, 1.0],
            stoop_deg: 3.0,
            abdomen_depth_ratio: 0.15,
            ..generate_person(5.0, 3)
        },
    ];
    for person in people {
        let measures = measure_person(&person);
        let ground_truth = GaitGroundTruth::from_person(&person);
        let [near_forward, far_forward] = ground_truth.arm_forward_ratio;
        let [near_backward, far_backward] = ground_truth.arm_backward_ratio;
        assert_within_tolerance(
            "forward swing",
            measures.arm_swing_forward_share,
            (near_forward + far_forward) / 2.0,
            0.02,
        );
        // The hips occlude the stooping person's smaller backward swing.
        let visible_backward_swing = if person.stoop_deg > 5.0 {
            near_backward
        } else {
            (near_backward + far_backward) / 2.0
        };
        assert_within_tolerance(
            "backward swing",
            measures.arm_swing_backward_share,
            visible_backward_swing,
            0.03,
        );
        assert_within_tolerance(
            "arm symmetry",
            measures.arm_symmetry,
            near_forward.min(far_forward) / near_forward.max(far_forward),
            0.1,
        );
        assert_within_tolerance("leg symmetry", measures.leg_symmetry, 1.0, 0.08);
        assert_within_tolerance("back", measures.back_straightness_deg, 90.0 - person.stoop_deg, 2.5);
        assert_within_tolerance("head", measures.head_share, person.head_ratio, 0.02);
        assert_within_tolerance("belly", measures.belly_depth_share, person.abdomen_depth_ratio, 0.025);
    }
}

#[test]
fn limp_cane_and_bag_are_measured_and_occluded_measures_are_absent() {
    let adult = generate_person(60.0, 5);
    let limp_measures = measure_person(&SimulatedPerson {
        far_leg_gain: 0.6,
        ..adult.clone()
    });
    assert!(
        limp_measures.leg_symmetry.unwrap() < measure_person(&adult).leg_symmetry.unwrap() - 0.04,
        "{limp_measures:?}"
    );
    assert_within_tolerance("period", limp_measures.period_s, adult.period_s, 0.02);
    let measure_with_object = |carried_object| {
        measure_person(&SimulatedPerson {
            carried_object,
            ..adult.clone()
        })
    };
    let cane_measures = measure_with_object(CarriedObject::Cane);
    assert_within_tolerance("period", cane_measures.period_s, adult.period_s, 0.02);
    let bag_measures = measure_with_object(CarriedObject::Bag);
    assert!(
        bag_measures.arm_symmetry.is_none() && bag_measures.arm_swing_forward_share.is_some(),
        "{bag_measures:?}"
    );
    assert_eq!(measure_with_object(CarriedObject::Backpack).belly_depth_share, None);
}

#[track_caller]
fn assert_rejected(crossings: Vec<LaneCrossing>, expected_reason: RejectionReason) {
    let results = measure_crossings(crossings.clone());
    assert!(
        !results.is_empty() && results.iter().all(|result| *result == Err(expected_reason)),
        "{:?} for {crossings:.2?}",
        results.iter().map(|result| result.err()).collect::<Vec<_>>()
    );
}

#[test]
fn unsteady_cut_off_and_short_walks_are_rejected() {
    for (seed, age) in [(1, 6.0), (2, 40.0)] {
        let crossing = create_crossing(generate_person(age, seed), LaneSide::Left, 0.0);
        for motion_type in [MotionType::Run, MotionType::StopMidway, MotionType::TurnBack] {
            assert_rejected(
                vec![LaneCrossing {
                    motion_type,
                    ..crossing.clone()
                }],
                RejectionReason::NotWalking,
            );
        }
    }
    assert_rejected(
        vec![LaneCrossing {
            offset_m: -2.0,
            ..create_crossing(generate_person(30.0, 1), LaneSide::Left, 0.0)
        }],
        RejectionReason::CutOff,
    );
    let short_clip_results = measure_scene(
        SimulatedLaneConfig::default(),
        vec![create_crossing(generate_person(30.0, 1), LaneSide::Left, 0.0)],
        generate_frame_times(30.0, 2.8).skip(60),
        |_, _| {},
    );
    assert_eq!(short_clip_results, [Err(RejectionReason::TooShort)]);
}

#[test]
fn overlapping_people_are_rejected() {
    let adult = generate_person(35.0, 1);
    for (age, lag_s) in [(5.0, 0.0), (5.0, 0.25), (11.0, 0.15), (35.0, 0.1), (35.0, 0.3)] {
        let companion = SimulatedPerson {
            speed_mps: adult.speed_mps,
            ..generate_person(age, 7)
        };
        assert_rejected(
            vec![
                create_crossing(adult.clone(), LaneSide::Left, 0.0),
                LaneCrossing {
                    offset_m: -0.45,
                    ..create_crossing(companion, LaneSide::Left, lag_s)
                },
            ],
            RejectionReason::SeveralPeople,
        );
    }
    assert_rejected(
        vec![
            create_crossing(adult, LaneSide::Left, 0.0),
            LaneCrossing {
                offset_m: 0.4,
                ..create_crossing(generate_person(20.0, 2), LaneSide::Right, 0.0)
            },
        ],
        RejectionReason::SeveralPeople,
    );
}

#[test]
fn consecutive_people_are_measured_separately_and_bystander_is_ignored() {
    let adult = generate_person(30.0, 1);
    let child = generate_person(9.0, 2);
    let results = measure_crossings(vec![
        create_crossing(adult.clone(), LaneSide::Left, 0.0),
        create_crossing(child.clone(), LaneSide::Left, 1.8),
    ]);
    assert_matches_ground_truth(&results[..1], &adult);
    assert_matches_ground_truth(&results[1..], &child);
    let bystander = LaneCrossing {
        motion_type: MotionType::Stand(0.85),
        offset_m: 0.4,
        ..create_crossing(adult, LaneSide::Right, 0.0)
    };
    assert_matches_ground_truth(
        &measure_crossings(vec![bystander, create_crossing(child.clone(), LaneSide::Left, 1.0)]),
        &child,
    );
}

#[test]
fn illumination_change_creates_no_tracklet_and_preserves_measures() {
    let modulate_illumination = |time: f64, image: &mut RgbImage| {
        for (y, row) in image.chunks_mut(3 * 640).enumerate() {
            let flicker = 1.0 + 0.06 * (y as f64 / 25.0 + 40.0 * time).sin();
            let gains = if time > 2.0 { [0.85, 0.7, 0.62] } else { [1.0; 3] }.map(|gain| gain * flicker);
            for (level, gain) in row.iter_mut().zip(gains.iter().cycle()) {
                *level = (f64::from(*level) * gain) as u8;
            }
        }
    };
    assert_eq!(
        measure_scene(
            SimulatedLaneConfig::default(),
            Vec::new(),
            generate_frame_times(30.0, 8.0),
            modulate_illumination
        ),
        []
    );
    assert_matches_ground_truth(
        &measure_scene(
            SimulatedLaneConfig::default(),
            vec![create_crossing(generate_person(30.0, 1), LaneSide::Left, 0.0)],
            generate_frame_times(30.0, 6.0),
            modulate_illumination,
        ),
        &generate_person(30.0, 1),
    );
}

#[test]
fn stationary_person_is_not_absorbed_into_background() {
    let mut lane = SimulatedLane::new(SimulatedLaneConfig::default(), 1);
    let mut segmenter = Segmenter::new(Backdrop::Green);
    lane.add_crossing(LaneCrossing {
        motion_type: MotionType::Stand(0.0),
        ..create_crossing(generate_person(8.0, 1), LaneSide::Left, 3.0)
    });
    let measure_area = |time_s| {
        let time = MonotonicTime::from_seconds(time_s);
        let (frame, _) = lane.render_frame(time);
        let blobs = segmenter.segment_frame(frame).blobs;
        blobs.first().map_or(0, |blob| blob.get_area())
    };
    let areas: Vec<usize> = generate_frame_times(5.0, 300.0).map(measure_area).collect();
    let initial_area = areas[20];
    let final_area = areas[areas.len() - 1];
    assert!(
        initial_area > 2000 && initial_area.abs_diff(final_area) < 100,
        "the area went from {initial_area} to {final_area} pixels"
    );
}

#[test]
fn normalisation_does_not_crop_top_of_head() {
    let tracklets = track_scene(
        SimulatedLaneConfig::default(),
        vec![create_crossing(generate_person(7.0, 1), LaneSide::Left, 0.0)],
        generate_frame_times(30.0, 7.0),
        |_, _| {},
    );
    for silhouette in gait::measure_walk(&tracklets[0], None).unwrap().normalise_silhouettes() {
        let measure_row_width = |y| (0..88).filter(|&x| silhouette.to_image()[(x, y)].0 == [255]).count();
        assert!(
            measure_row_width(0) <= 9 && measure_row_width(12) > 9,
            "the top row is {} pixels wide at {} s",
            measure_row_width(0),
            silhouette.time_s
        );
    }
}
