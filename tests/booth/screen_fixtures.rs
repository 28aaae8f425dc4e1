//! Simulated walks for the screens to show. They use no threads and no pose model, so every run gets the same pixels.

use std::sync::Arc;

use gaitbooth::age::{AgeModel, AgeSettings, FitMode};
use gaitbooth::capture::LaneSide;
use gaitbooth::gait::{self, LegProportions};
use gaitbooth::io::clock::MonotonicTime;
use gaitbooth::sim::{
    CarriedObject, GaitGroundTruth, LaneCrossing, MotionType, SimulatedLane, SimulatedLaneConfig, SimulatedPerson,
    SimulationRng,
};
use gaitbooth::station::vision_worker::VisionSnapshot;
use gaitbooth::vision::{Backdrop, BlobClassifier, CallBudget, Segmenter, Tracker, Tracklet};
use gaitbooth::visit::{CapturedWalk, VisitResult};
use rand::SeedableRng;

const FRAME_RATE_HZ: f64 = 30.0;
/// The background is learnt from the empty lane before the crossing.
const EMPTY_FRAME_COUNT: u32 = 15;

pub struct ScreenFixtures {
    pub small_child: Arc<VisitResult>,
    pub child: Arc<VisitResult>,
    /// Has a two-part estimate.
    pub tall_child: Arc<VisitResult>,
    pub adult: Arc<VisitResult>,
    pub acting_adult: Arc<VisitResult>,
    pub three_passes: Arc<VisitResult>,
    pub wheelchair_user: Arc<VisitResult>,
    pub pair: Arc<VisitResult>,
    /// The child, walking from right to left.
    pub mid_walk_snapshot: VisionSnapshot,
}

impl ScreenFixtures {
    pub fn simulate_walks() -> Self {
        let model = AgeModel::fit(Vec::new(), AgeSettings::default().minors_share, FitMode::Quick);
        let create_person = |age, seed| SimulatedPerson::sample_with_age(age, &mut SimulationRng::seed_from_u64(seed));
        let create_result = |walks| Arc::new(VisitResult::from_walks(walks, &model));
        let adult = create_person(45.0, 2);
        let adult_walk = measure_person(&adult);
        let child = create_person(7.0, 4);
        let tall_child = SimulatedPerson {
            stature_m: 1.5,
            ..create_person(11.0, 3)
        };
        let carrying_adult = SimulatedPerson {
            carried_object: CarriedObject::Backpack,
            ..adult.clone()
        };
        let toddler = SimulatedPerson {
            speed_mps: adult.speed_mps,
            ..create_person(3.0, 2)
        };
        Self {
            small_child: create_result(vec![measure_person(&create_person(5.0, 1))]),
            child: create_result(vec![measure_person(&child)]),
            tall_child: create_result(vec![measure_person(&tall_child)]),
            adult: create_result(vec![adult_walk.clone()]),
            acting_adult: create_result(vec![measure_person(&adult.with_pace(0.62, 14.0))]),
            three_passes: create_result(vec![measure_person(&carrying_adult), adult_walk.clone(), adult_walk]),
            wheelchair_user: capture_portrait(vec![LaneCrossing {
                motion_type: MotionType::Wheelchair,
                ..create_crossing(&adult, 0.0)
            }]),
            pair: capture_portrait(vec![create_crossing(&adult, 0.0), create_crossing(&toddler, 0.25)]),
            mid_walk_snapshot: capture_mid_walk_snapshot(&child),
        }
    }
}

fn create_crossing(person: &SimulatedPerson, delay_s: f64) -> LaneCrossing {
    let start_time = MonotonicTime::from_seconds(f64::from(EMPTY_FRAME_COUNT) / FRAME_RATE_HZ + delay_s);
    LaneCrossing::new_walk(person.clone(), LaneSide::Left, start_time)
}

/// Returns the longest tracklet.
fn track_crossings(crossings: Vec<LaneCrossing>) -> Tracklet {
    let mut lane = SimulatedLane::new(SimulatedLaneConfig::default(), 1);
    crossings.into_iter().for_each(|crossing| lane.add_crossing(crossing));
    let mut frames = (0..).map_while(|frame_index: u32| {
        let (frame, _) = lane.render_frame(MonotonicTime::from_seconds(f64::from(frame_index) / FRAME_RATE_HZ));
        (!lane.is_empty()).then_some(frame)
    });
    let mut segmenter = Segmenter::new(Backdrop::Green);
    segmenter.restart_from_frames(Vec::from_iter(frames.by_ref().take(EMPTY_FRAME_COUNT as usize)).iter());
    let mut classifier = BlobClassifier::new(None);
    let mut tracker = Tracker::default();
    let mut tracklets = Vec::new();
    for frame in frames {
        for classified in classifier.classify_frame(segmenter.segment_frame(frame), CallBudget::Unlimited) {
            tracklets.extend(tracker.update_tracks(classified));
        }
    }
    tracklets.extend(tracker.flush_tracklets());
    (tracklets.into_iter().max_by_key(|tracklet| tracklet.detections.len())).expect("the crossing is tracked")
}

fn measure_person(person: &SimulatedPerson) -> Arc<CapturedWalk> {
    let geometry = Some(SimulatedLaneConfig::default().geometry);
    let tracklet = track_crossings(vec![create_crossing(person, 0.0)]);
    let mut walk = gait::measure_walk(&tracklet, geometry).expect("the walk is measured");
    walk.fit_joint_curves(LegProportions {
        hip_height_ratio: GaitGroundTruth::from_person(person).hip_height_ratio,
    });
    Arc::new(CapturedWalk::new(walk, geometry))
}

fn capture_portrait(crossings: Vec<LaneCrossing>) -> Arc<VisitResult> {
    let walk = gait::build_unmeasured_walk(&track_crossings(crossings));
    let walk = CapturedWalk::new(walk, Some(SimulatedLaneConfig::default().geometry));
    Arc::new(VisitResult::from_walks_without_estimate(vec![walk.into()]))
}

fn capture_mid_walk_snapshot(person: &SimulatedPerson) -> VisionSnapshot {
    let tracklet = track_crossings(vec![LaneCrossing {
        entry_side: LaneSide::Right,
        ..create_crossing(person, 0.0)
    }]);
    let mut snapshot = VisionSnapshot {
        frame_size: tracklet.frame_size,
        ..VisionSnapshot::default()
    };
    for detection in &tracklet.detections[..tracklet.detections.len() * 3 / 4] {
        snapshot.last_frame_time = Some(detection.time);
        snapshot
            .trail
            .add_frame(detection.time, std::slice::from_ref(&detection.silhouette));
    }
    snapshot
}
