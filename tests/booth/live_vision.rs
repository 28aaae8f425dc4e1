//! The live vision pipeline at the camera's pace, with no backdrop and a slow pose model.

use std::time::{Duration, Instant};

use gaitbooth::capture::{BeamDriver, Frame, LaneSide};
use gaitbooth::gait::SceneSettings;
use gaitbooth::io::clock::MonotonicTime;
use gaitbooth::settings::Settings;
use gaitbooth::sim::{GaitGroundTruth, SimulatedLane, SimulatedLaneConfig};
use gaitbooth::station::vision_worker::{VisionConfig, VisionEvent, VisionWorker};
use gaitbooth::vision::Backdrop;
use gaitbooth::vision::pose::{CropSquare, InferredPose, PoseEstimator, PoseModel};
use image::RgbImage;

use crate::harness::{create_crossing, generate_person, load_pose_model};
use crate::measures::{assert_within_tolerance, generate_frame_times};

/// The duration of a call on a machine that is five times slower than a desktop.
const SLOW_CALL_DURATION: Duration = Duration::from_millis(125);

struct SlowPoseModel(PoseModel);

impl PoseEstimator for SlowPoseModel {
    fn infer_pose(&mut self, image: &RgbImage, square: CropSquare) -> Option<InferredPose> {
        let end_time = Instant::now() + SLOW_CALL_DURATION;
        let pose = self.0.infer_pose(image, square);
        std::thread::sleep(end_time.saturating_duration_since(Instant::now()));
        pose
    }
}

/// Mirrors the 60 rows above the lane's centre line into the floor, so that every silhouette needs repair.
fn add_floor_reflection(image: &mut RgbImage) {
    const FLOOR_ROW: usize = 380;
    let row_length = 3 * image.width() as usize;
    let (scene, floor) = image.split_at_mut(FLOOR_ROW * row_length);
    for (source_row, target_row) in scene.rchunks(row_length).zip(floor.chunks_mut(row_length)).take(60) {
        for (target, source) in target_row.iter_mut().zip(source_row) {
            *target = *target / 2 + source / 2;
        }
    }
}

#[test]
fn slow_model_drops_no_frame_and_the_walk_is_measured() {
    let lane_config = SimulatedLaneConfig {
        backdrop: Backdrop::None,
        ..SimulatedLaneConfig::default()
    };
    let person = generate_person(30.0, 2);
    let mut lane = SimulatedLane::new(lane_config, 1);
    lane.add_crossing(create_crossing(person.clone(), LaneSide::Left, 2.0));
    let render_frame = |time_s| {
        let mut frame = lane.render_frame(MonotonicTime::from_seconds(time_s)).0;
        add_floor_reflection(&mut frame.image);
        frame
    };
    let frames: Vec<Frame> = generate_frame_times(30.0, 7.0).map(render_frame).collect();

    let mut settings = Settings {
        scene: SceneSettings::new(Backdrop::None, lane_config.geometry),
        ..Settings::default()
    };
    settings.beams.driver = BeamDriver::Virtual;
    let (attempt_sender, attempt_receiver) = crossbeam_channel::bounded(8);
    let send_event = move |event| {
        if let VisionEvent::Attempt { attempt, arrival_time } = event {
            println!("the result came {:?} after its last frame", arrival_time.elapsed());
            attempt_sender.send(attempt).unwrap();
        }
    };
    let model = Box::new(SlowPoseModel(load_pose_model()));
    let vision = VisionWorker::spawn_threads(VisionConfig::from_settings(&settings), Some(model), send_event);
    let frame_count = frames.len() as u64;
    for frame in frames {
        vision.try_send_frame(frame);
        std::thread::sleep(Duration::from_secs(1) / 30);
    }
    vision.flush_queue();

    let snapshot = vision.get_snapshot();
    assert_eq!((snapshot.frame_count, snapshot.dropped_frame_count), (frame_count, 0));
    let attempts: Vec<_> = attempt_receiver.try_iter().collect();
    assert_eq!(
        attempts.iter().map(|attempt| attempt.rejection).collect::<Vec<_>>(),
        [None]
    );
    let measures = attempts[0].walk.measures;
    assert_within_tolerance(
        "height_m",
        measures.height_m,
        GaitGroundTruth::from_person(&person).height_m,
        0.025,
    );
    assert_within_tolerance("period_s", measures.period_s, person.period_s, 0.03 * person.period_s);
}
