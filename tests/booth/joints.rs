//! The hip and knee ranges of motion, against the limbs of simulated walkers as they are drawn.

use gaitbooth::capture::LaneSide;
use gaitbooth::gait::{self, CameraGeometry, LegProportions, MeasuredWalk};
use gaitbooth::sim::{CarriedObject, GaitGroundTruth, SimulatedLaneConfig, SimulatedPerson};
use gaitbooth::vision::Tracklet;
use image::{Rgb, RgbImage};

use crate::harness::{create_crossing, generate_person};
use crate::measures::{assert_within_tolerance, generate_frame_times, track_scene};

const RANGE_TOLERANCE_DEG: f64 = 4.0;
/// The errors of the pose model's `hip_height_ratio` that the fit must tolerate.
const HIP_RATIO_ERRORS: [f64; 3] = [-0.03, 0.0, 0.03];
/// Longer than the view and its entry margins.
const CROSSING_LENGTH_M: f64 = 6.0;

struct RecordingSetup {
    lane_config: SimulatedLaneConfig,
    entry_side: LaneSide,
    fps: f64,
}

impl Default for RecordingSetup {
    fn default() -> Self {
        Self {
            lane_config: SimulatedLaneConfig::default(),
            entry_side: LaneSide::Left,
            fps: 30.0,
        }
    }
}

impl RecordingSetup {
    fn track_person(&self, person: &SimulatedPerson, modify_image: impl Fn(f64, &mut RgbImage)) -> Tracklet {
        let crossings = vec![create_crossing(person.clone(), self.entry_side, 0.0)];
        let times = generate_frame_times(self.fps, CROSSING_LENGTH_M / person.speed_mps);
        track_scene(self.lane_config, crossings, times, modify_image).remove(0)
    }

    fn measure_person(&self, person: &SimulatedPerson) -> MeasuredWalk {
        gait::measure_walk(&self.track_person(person, |_, _| {}), Some(self.lane_config.geometry))
            .unwrap_or_else(|reason| panic!("the walk of {person:.2?} was rejected as {reason:?}"))
    }
}

fn get_true_proportions(person: &SimulatedPerson) -> LegProportions {
    LegProportions {
        hip_height_ratio: GaitGroundTruth::from_person(person).hip_height_ratio,
    }
}

#[track_caller]
fn assert_ranges_match(mut walk: MeasuredWalk, person: &SimulatedPerson) {
    let truth = GaitGroundTruth::from_person(person);
    for ratio_error in HIP_RATIO_ERRORS {
        walk.fit_joint_curves(LegProportions {
            hip_height_ratio: truth.hip_height_ratio + ratio_error,
        });
        let format_name = |joint: &str| format!("the {joint} range of {person:.2?} at a ratio error of {ratio_error}");
        assert_within_tolerance(
            &format_name("hip"),
            walk.measures.hip_range_deg,
            truth.hip_range_deg,
            RANGE_TOLERANCE_DEG,
        );
        assert_within_tolerance(
            &format_name("knee"),
            walk.measures.knee_range_deg,
            truth.knee_range_deg,
            RANGE_TOLERANCE_DEG,
        );
    }
}

#[track_caller]
fn assert_ranges_are_absent(walk: &MeasuredWalk) {
    assert_eq!(walk.measures.hip_range_deg, None);
    assert_eq!(walk.measures.knee_range_deg, None);
    assert!(walk.joint_angles.is_none());
}

#[test]
fn every_age_is_measured_in_both_directions() {
    for (seed, age) in (0..).zip([2.2, 4.0, 7.0, 12.0, 17.0, 30.0, 55.0, 88.0]) {
        let person = generate_person(age, seed);
        for entry_side in LaneSide::BOTH {
            let setup = RecordingSetup {
                entry_side,
                ..RecordingSetup::default()
            };
            assert_ranges_match(setup.measure_person(&person), &person);
        }
    }
}

#[test]
fn knee_range_follows_knee_flexion() {
    for (seed, knee_gain) in (0..).zip([0.5, 0.75, 1.2]) {
        for age in [6.0, 35.0, 75.0] {
            let person = SimulatedPerson {
                knee_gain,
                ..generate_person(age, seed)
            };
            assert_ranges_match(RecordingSetup::default().measure_person(&person), &person);
        }
    }
}

#[test]
fn hip_range_follows_step_length() {
    for (seed, step_gain) in (0..).zip([0.75, 0.85, 1.15]) {
        for age in [6.0, 35.0] {
            let mut person = generate_person(age, seed);
            person.speed_mps *= step_gain;
            assert_ranges_match(RecordingSetup::default().measure_person(&person), &person);
        }
    }
}

#[test]
fn limp_gives_the_mean_of_both_legs() {
    let person = SimulatedPerson {
        far_leg_gain: 0.75,
        ..generate_person(40.0, 1)
    };
    assert_ranges_match(RecordingSetup::default().measure_person(&person), &person);
}

#[test]
fn cane_and_backpack_do_not_change_the_ranges() {
    for carried_object in [CarriedObject::Cane, CarriedObject::Backpack] {
        let person = SimulatedPerson {
            carried_object,
            ..generate_person(70.0, 2)
        };
        assert_ranges_match(RecordingSetup::default().measure_person(&person), &person);
    }
}

#[test]
fn low_frame_rate_and_elevated_camera_are_supported() {
    let person = generate_person(9.0, 3);
    let slow_setup = RecordingSetup {
        fps: 15.0,
        ..RecordingSetup::default()
    };
    let mut elevated_setup = RecordingSetup::default();
    elevated_setup.lane_config.frame_size = (960, 720);
    elevated_setup.lane_config.geometry = CameraGeometry {
        camera_height_m: 3.2,
        lane_distance_m: 5.5,
        horizontal_fov_deg: 42.0,
        tilt_deg: 23.0,
    };
    for setup in [slow_setup, elevated_setup] {
        assert_ranges_match(setup.measure_person(&person), &person);
    }
}

#[test]
fn ranges_need_no_camera_geometry() {
    let person = generate_person(30.0, 4);
    let tracklet = RecordingSetup::default().track_person(&person, |_, _| {});
    assert_ranges_match(gait::measure_walk(&tracklet, None).unwrap(), &person);
}

#[test]
fn curves_start_at_heel_strike() {
    let person = generate_person(30.0, 5);
    let mut walk = RecordingSetup::default().measure_person(&person);
    walk.fit_joint_curves(get_true_proportions(&person));
    let curves = walk.joint_angles.unwrap();
    let heel_strike = curves.sample_angles(0.0);
    let terminal_stance = curves.sample_angles(0.5);
    let mid_swing = curves.sample_angles(0.75);
    assert!(
        heel_strike.hip_deg > 20.0 && terminal_stance.hip_deg < 0.0,
        "{curves:?}"
    );
    assert!(heel_strike.knee_deg < 30.0 && mid_swing.knee_deg > 50.0, "{curves:?}");
}

#[test]
fn ranges_are_absent_without_plausible_proportions() {
    let mut walk = RecordingSetup::default().measure_person(&generate_person(30.0, 6));
    assert!(walk.measures.knee_range_deg.is_some());
    for hip_height_ratio in [0.0, 0.9, f64::NAN] {
        walk.fit_joint_curves(LegProportions { hip_height_ratio });
        assert_ranges_are_absent(&walk);
    }
}

#[test]
fn ranges_are_absent_under_a_long_coat() {
    const COAT_COLOUR: Rgb<u8> = Rgb([120, 30, 40]);
    const COAT_HALF_WIDTH_PX: u32 = 30;
    const COAT_ROWS: std::ops::Range<u32> = 250..342;
    const CHEST_ROW: u32 = 215;
    let draw_coat = |_, image: &mut RgbImage| {
        let is_backdrop = |Rgb([red, green, _]): Rgb<u8>| green / 2 > red;
        let chest_columns: Vec<u32> = (0..image.width())
            .filter(|&x| !is_backdrop(image[(x, CHEST_ROW)]))
            .collect();
        let Some(&centre_column) = chest_columns.get(chest_columns.len() / 2) else {
            return;
        };
        for x in
            centre_column.saturating_sub(COAT_HALF_WIDTH_PX)..(centre_column + COAT_HALF_WIDTH_PX).min(image.width())
        {
            COAT_ROWS.for_each(|y| image[(x, y)] = COAT_COLOUR);
        }
    };
    let person = generate_person(30.0, 7);
    let mut walk = gait::measure_walk(&RecordingSetup::default().track_person(&person, draw_coat), None).unwrap();
    walk.fit_joint_curves(get_true_proportions(&person));
    assert_ranges_are_absent(&walk);
}
