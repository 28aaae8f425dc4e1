//! Benchmarks each stage of a visit, on the simulated lane.

#[path = "../tests/booth/screen_cases.rs"]
mod screen_cases;
#[path = "../tests/booth/screen_fixtures.rs"]
mod screen_fixtures;

use std::sync::Arc;
use std::time::Duration;

use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use eframe::egui;
use gaitbooth::age::{AgeModel, FitMode, GaitObservation, StatedAge, TrainingExample};
use gaitbooth::capture::{Frame, LaneSide};
use gaitbooth::gait;
use gaitbooth::io::clock::{MonotonicTime, StationClock};
use gaitbooth::sim::{LaneCrossing, SimulatedLane, SimulatedLaneConfig, SimulatedPerson, SimulationRng};
use gaitbooth::station::vision_worker::VisionSnapshot;
use gaitbooth::station::{Appearance, StaffView, Station, StationConfig, StationView, simulation};
use gaitbooth::store::StoreKind;
use gaitbooth::ui::{RenderInput, ScreenRenderer, StaffTab};
use gaitbooth::vision::pose::{CropSquare, PoseEstimator, PoseModel, VisionSettings};
use gaitbooth::vision::{Backdrop, BlobClassifier, CallBudget, Outline, Segmenter, Tracker, Tracklet};
use gaitbooth::visit::CapturedWalk;
use rand::{RngExt, SeedableRng};

use crate::screen_cases::{TargetDisplay, build_screen_cases};
use crate::screen_fixtures::ScreenFixtures;

const FRAME_RATE_HZ: f64 = 30.0;
const MINOR_FRACTION: f64 = 0.4;
const SCREEN_AREA: egui::Rect = egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1920.0, 1080.0));
/// Ten seconds at `FRAME_RATE_HZ`, which covers the reveal.
const SCREEN_FRAME_COUNT: i32 = 300;
/// Each frame's time is the least of this many runs, which removes interruptions.
const SCREEN_REPETITION_COUNT: usize = 3;

fn compute_frame_time(frame_index: i32) -> MonotonicTime {
    MonotonicTime::from_seconds(f64::from(frame_index) / FRAME_RATE_HZ)
}

/// Returns four seconds of frames of a walking adult.
fn render_walk_frames(lane_config: SimulatedLaneConfig) -> Vec<Frame> {
    let mut lane = SimulatedLane::new(lane_config, 1);
    lane.add_crossing(LaneCrossing::new_walk(
        SimulatedPerson::sample_with_age(30.0, &mut SimulationRng::seed_from_u64(1)),
        LaneSide::Left,
        MonotonicTime::default(),
    ));
    (0..120)
        .map(|frame_index| lane.render_frame(compute_frame_time(frame_index)).0)
        .collect()
}

fn load_pose_model() -> PoseModel {
    let model_dir = std::path::Path::new(env!("CARGO_BIN_EXE_gaitbooth")).with_file_name("models");
    let settings = VisionSettings {
        model_dir: Some(model_dir),
    };
    PoseModel::load_model(&settings).expect("`make bench` fetches the model")
}

fn create_tracklet() -> Tracklet {
    let frames = render_walk_frames(SimulatedLaneConfig::default());
    let mut segmenter = Segmenter::new(Backdrop::Green);
    segmenter.restart_from_frames(frames.iter());
    let mut classifier = BlobClassifier::new(Some(Box::new(load_pose_model())));
    let mut tracker = Tracker::default();
    for frame in frames {
        for classified in classifier.classify_frame(segmenter.segment_frame(frame), CallBudget::Unlimited) {
            _ = tracker.update_tracks(classified);
        }
    }
    tracker.flush_tracklets().remove(0)
}

fn create_captured_walk() -> CapturedWalk {
    let geometry = Some(SimulatedLaneConfig::default().geometry);
    CapturedWalk::new(
        gait::measure_walk(&create_tracklet(), geometry).expect("the walk is measured"),
        geometry,
    )
}

fn benchmark_vision(criterion: &mut Criterion) {
    for (backdrop, frame_size) in [
        (Backdrop::Green, (640, 480)),
        (Backdrop::Green, (1920, 1080)),
        (Backdrop::None, (640, 480)),
    ] {
        let frames = render_walk_frames(SimulatedLaneConfig {
            backdrop,
            frame_size,
            ..SimulatedLaneConfig::default()
        });
        let mut segmenter = Segmenter::new(backdrop);
        criterion.bench_function(&format!("learn the lane/{backdrop:?} {frame_size:?}"), |bencher| {
            bencher.iter(|| segmenter.restart_from_frames(frames.iter()))
        });
        segmenter.restart_from_frames(frames.iter());
        let mut frames = frames.iter().cycle().cloned();
        criterion.bench_function(&format!("segment a frame/{backdrop:?} {frame_size:?}"), |bencher| {
            bencher.iter_batched(
                || frames.next(),
                |frame| frame.map(|frame| segmenter.segment_frame(frame)),
                BatchSize::PerIteration,
            );
        });
    }
    let frame = render_walk_frames(SimulatedLaneConfig::default()).swap_remove(60);
    let mut model = load_pose_model();
    criterion.bench_function("call the pose model", |bencher| {
        bencher.iter(|| model.infer_pose(&frame.image, CropSquare::from_body_extent(320.0, 130.0, 380.0)))
    });
    let tracklet = create_tracklet();
    let silhouette = &tracklet.detections[tracklet.detections.len() / 2].silhouette;
    criterion.bench_function("trace an outline", |bencher| {
        bencher.iter(|| Outline::new(silhouette.clone()).get_mesh().rings.len())
    });
    criterion.bench_function("measure a walk", |bencher| {
        bencher.iter(|| gait::measure_walk(&tracklet, Some(SimulatedLaneConfig::default().geometry)))
    });
}

fn benchmark_age_model(criterion: &mut Criterion) {
    let walk = create_captured_walk();
    let mut rng = SimulationRng::seed_from_u64(1);
    let create_example = |key| {
        let pixels: Vec<u8> = walk
            .gei
            .as_pixels()
            .iter()
            .map(|level| level ^ (rng.random::<u8>() >> 2))
            .collect();
        let observation = GaitObservation {
            downsampled_gei: gait::Gei::from_pixels(&pixels)
                .expect("`pixels` has `Gei::PIXEL_COUNT` elements")
                .to_downsampled(),
            measures: walk.measures,
        };
        Arc::new(TrainingExample {
            key,
            age: StatedAge(rng.random_range(18..80)),
            is_verified: false,
            observation: observation.into(),
        })
    };
    let examples: Vec<_> = (0..64_000).map(create_example).collect();
    for record_count in [0, 1000, 64_000] {
        let model = AgeModel::fit(examples[..record_count].to_vec(), MINOR_FRACTION, FitMode::Quick);
        criterion.bench_function(&format!("estimate an age/{record_count} records"), |bencher| {
            bencher.iter(|| model.estimate_age(&examples[0].observation))
        });
    }
}

struct ScreenBenchmark {
    id: String,
    view: StationView,
    vision_snapshot: VisionSnapshot,
    display: TargetDisplay,
    staff_tab: StaffTab,
}

fn list_visitor_benchmarks(base_view: &StationView) -> Vec<ScreenBenchmark> {
    let visitor_view = StationView {
        staff: Default::default(),
        ..base_view.clone()
    };
    build_screen_cases(&visitor_view, &ScreenFixtures::simulate_walks())
        .into_iter()
        .filter_map(|case| {
            Some(ScreenBenchmark {
                id: case.name?.into(),
                view: case.view,
                vision_snapshot: case.vision_snapshot,
                display: case.display,
                staff_tab: StaffTab::Status,
            })
        })
        .collect()
}

fn list_staff_benchmarks(base_view: &StationView) -> Vec<ScreenBenchmark> {
    let view = StationView {
        staff: StaffView {
            statistics: Some(Arc::default()),
            ..base_view.staff.clone()
        },
        ..base_view.clone()
    };
    let (frame, _) = SimulatedLane::new(SimulatedLaneConfig::default(), 1).render_frame(MonotonicTime::default());
    let vision_snapshot = VisionSnapshot {
        frame_size: frame.image.dimensions(),
        preview_image: Some(frame.image.into()),
        ..VisionSnapshot::default()
    };
    let staff_tabs = [
        StaffTab::Status,
        StaffTab::Camera,
        StaffTab::Records,
        StaffTab::Figures,
        StaffTab::Calibrate,
    ];
    staff_tabs
        .into_iter()
        .map(|staff_tab| ScreenBenchmark {
            id: format!("staff {staff_tab:?}"),
            view: view.clone(),
            vision_snapshot: vision_snapshot.clone(),
            display: TargetDisplay::Main,
            staff_tab,
        })
        .collect()
}

fn read_thread_time() -> Duration {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    time.try_into().expect("a thread's CPU time is positive")
}

/// Returns the CPU time for the layout and tessellation of each of a screen's first `SCREEN_FRAME_COUNT` frames. It
/// starts with no glyph and no texture cached.
fn measure_frames(benchmark: &ScreenBenchmark) -> Vec<Duration> {
    let context = egui::Context::default();
    let mut renderer = ScreenRenderer::with_staff_tab(benchmark.staff_tab);
    renderer.apply_appearance(&context, &benchmark.view.appearance);
    let create_raw_input = || egui::RawInput {
        screen_rect: Some(SCREEN_AREA),
        ..Default::default()
    };
    context.run_ui(create_raw_input(), |_| {}).textures_delta.clear();
    let measure_frame = |frame_index| {
        let input = RenderInput {
            view: &benchmark.view,
            vision_snapshot: &benchmark.vision_snapshot,
            now: compute_frame_time(frame_index),
        };
        let start_time = read_thread_time();
        let mut output = context.run_ui(create_raw_input(), |ui| {
            _ = match benchmark.display {
                TargetDisplay::Main => renderer.draw_frame(ui, input),
                TargetDisplay::Lane => renderer.draw_lane_frame(ui, SCREEN_AREA, input),
            };
        });
        output.textures_delta.clear();
        context.tessellate(output.shapes, 1.0);
        read_thread_time() - start_time
    };
    (0..SCREEN_FRAME_COUNT).map(measure_frame).collect()
}

/// Prints its own table, as each screen has three figures.
fn benchmark_screens(_: &mut Criterion) {
    let data_directory = tempfile::tempdir().expect("a temporary directory can be created");
    let appearance = Appearance::from_settings(simulation::to_simulation_settings(Default::default()))
        .expect("the built-in appearance loads");
    let config = StationConfig::new(
        appearance,
        data_directory.path().into(),
        StoreKind::Simulated,
        StationClock::new_simulated(),
    );
    let station = Station::start(StationConfig {
        is_console_unlocked: true,
        ..config
    })
    .expect("the station starts");
    let base_view = station.handle.get_view();
    let mut benchmarks = list_visitor_benchmarks(&base_view);
    benchmarks.extend(list_staff_benchmarks(&base_view));

    println!(
        "{:<24} {:>10} {:>10} {:>10}",
        "screen, in ms", "first", "slowest", "median"
    );
    for benchmark in &benchmarks {
        let [mut frame_times, repetitions @ ..] = [(); SCREEN_REPETITION_COUNT].map(|()| measure_frames(benchmark));
        for repetition in repetitions {
            for (frame_time, time) in frame_times.iter_mut().zip(repetition) {
                *frame_time = time.min(*frame_time);
            }
        }
        let first_time = frame_times.remove(0);
        frame_times.sort();
        let times = [
            first_time,
            frame_times[frame_times.len() - 1],
            frame_times[frame_times.len() / 2],
        ];
        let [first, slowest, median] = times.map(|time| 1000.0 * time.as_secs_f64());
        println!("{:<24} {first:>10.2} {slowest:>10.2} {median:>10.2}", benchmark.id);
    }
}

criterion_group!(stages, benchmark_vision, benchmark_age_model, benchmark_screens);
criterion_main!(stages);
