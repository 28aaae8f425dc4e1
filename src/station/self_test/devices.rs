//! Tests the camera, the lighting, the backdrop and the beams of a booth that is not running.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use image::RgbImage;

use super::camera_setup::check_camera_setup;
use crate::capture::{BeamDriver, LaneSide};
use crate::math::stats;
use crate::settings::Settings;
use crate::station::devices::DeviceSupervisor;
use crate::station::health::{self, CameraActivity, HealthFinding, Severity};
use crate::station::vision_worker::{VisionConfig, VisionEvent, VisionSnapshot, VisionWorker};
use crate::vision::pose::load_optional_model;
use crate::vision::{Backdrop, iter_central_pixels};
use crate::visit::WalkAttempt;

const SAMPLING_TIMEOUT: Duration = Duration::from_secs(15);
const SNAPSHOT_POLL_INTERVAL: Duration = Duration::from_millis(10);
const SAMPLE_FRAME_COUNT: usize = 40;
/// On overflow, the new attempt is dropped.
const ATTEMPT_QUEUE_CAPACITY: usize = 16;
/// The number of horizontal bands in which brightness is measured.
const BAND_COUNT: usize = 16;
/// Lamps flicker visibly if a band's brightness has a higher coefficient of variation over time.
const MAX_FLICKER_RATIO: f64 = 0.02;
/// Limits on the backdrop's 5th and 95th brightness percentiles, out of 255, and on their ratio.
const MIN_BACKDROP_LEVEL: f64 = 50.0;
const MAX_BACKDROP_LEVEL: f64 = 250.0;
const MAX_BACKDROP_LEVEL_RATIO: f64 = 2.5;

/// The device threads and the vision thread, without a station.
pub struct SelfTest {
    vision: VisionWorker,
    attempt_receiver: Receiver<WalkAttempt>,
    _devices: DeviceSupervisor,
}

#[derive(Default)]
struct FrameSamples {
    /// One entry for each sampled frame.
    band_levels: Vec<[f64; BAND_COUNT]>,
    last_image: Option<Arc<RgbImage>>,
}

impl SelfTest {
    pub fn start_devices(settings: &Settings) -> Self {
        let (attempt_sender, attempt_receiver) = crossbeam_channel::bounded(ATTEMPT_QUEUE_CAPACITY);
        let config = VisionConfig {
            is_preview_enabled: true,
            ..VisionConfig::from_settings(settings)
        };
        let vision = VisionWorker::spawn_threads(config, load_optional_model(&settings.vision), move |event| {
            if let VisionEvent::Attempt { attempt, .. } = event {
                _ = attempt_sender.try_send(attempt);
            }
        });
        let devices = DeviceSupervisor::spawn_threads(&vision);
        devices.set_config(Some(&settings.camera), &settings.beams);
        Self {
            vision,
            attempt_receiver,
            _devices: devices,
        }
    }

    pub fn get_snapshot(&self) -> VisionSnapshot {
        self.vision.get_snapshot()
    }

    pub fn wait_for_attempt(&self, timeout: Duration) -> Option<WalkAttempt> {
        self.attempt_receiver.recv_timeout(timeout).ok()
    }

    /// Samples frames for a few seconds. The lane must be empty, so any broken beam is reported as stuck.
    pub fn check_devices(&self, settings: &Settings) -> Vec<HealthFinding> {
        let samples = self.sample_frames();
        let mut snapshot = self.get_snapshot();
        snapshot.stuck_beams = LaneSide::BOTH
            .into_iter()
            .filter(|&side| snapshot.is_beam_broken[side as usize] && settings.beams.driver != BeamDriver::Virtual)
            .collect();
        let camera_activity = match samples.last_image {
            Some(_) => CameraActivity::Live,
            None => CameraActivity::Stalled,
        };
        let mut findings = vec![health::check_camera(&snapshot, camera_activity, settings)];
        if let Some(image) = &samples.last_image {
            findings.extend(check_camera_setup(
                snapshot.camera_mode,
                &snapshot.camera_controls,
                &settings.camera,
            ));
            findings.extend([
                check_flicker(&samples.band_levels),
                check_backdrop(image, settings.scene.backdrop),
            ]);
        }
        findings.push(health::check_beams(&snapshot, settings));
        findings
    }

    /// Stops early on a camera error, or after [`SAMPLING_TIMEOUT`].
    fn sample_frames(&self) -> FrameSamples {
        let start_time = Instant::now();
        let mut samples = FrameSamples::default();
        while samples.band_levels.len() < SAMPLE_FRAME_COUNT && start_time.elapsed() < SAMPLING_TIMEOUT {
            let snapshot = self.get_snapshot();
            if snapshot.camera_error.is_some() {
                break;
            }
            if snapshot.has_background
                && let Some(image) = snapshot.preview_image
                && samples
                    .last_image
                    .as_ref()
                    .is_none_or(|last_image| !Arc::ptr_eq(last_image, &image))
            {
                samples.band_levels.push(measure_band_levels(&image));
                samples.last_image = Some(image);
            }
            std::thread::sleep(SNAPSHOT_POLL_INTERVAL);
        }
        samples
    }
}

/// Returns the brightness of each band's central row. The median excludes a passer-by.
fn measure_band_levels(image: &RgbImage) -> [f64; BAND_COUNT] {
    std::array::from_fn(|band_index| {
        let y = (2 * band_index as u32 + 1) * image.height() / (2 * BAND_COUNT as u32);
        stats::compute_median((0..image.width()).map(|x| image[(x, y)].0.map(f64::from).iter().sum()))
    })
}

fn check_flicker(band_levels: &[[f64; BAND_COUNT]]) -> HealthFinding {
    let flicker_ratio = stats::compute_median((0..BAND_COUNT).map(|band_index| {
        let levels: Vec<f64> = band_levels
            .iter()
            .map(|frame_levels| frame_levels[band_index])
            .collect();
        stats::compute_standard_deviation(&levels) / stats::compute_mean(levels).max(1.0)
    }));
    let state = format!("brightness varies by {:.1}%", 100.0 * flicker_ratio);
    if flicker_ratio > MAX_FLICKER_RATIO {
        let remedy = "Use flicker-free lamps, or set [camera] exposure_ms to 10 (50 Hz mains) or 8.3 (60 Hz).";
        Severity::Warning.create_finding("flicker", state, remedy)
    } else {
        Severity::Ok.create_finding("flicker", state, "")
    }
}

fn check_backdrop(image: &RgbImage, backdrop: Backdrop) -> HealthFinding {
    let coverage = backdrop.compute_coverage(image);
    let compute_level = |quantile| {
        let levels = iter_central_pixels(image).map(|pixel| pixel.into_iter().fold(0, u8::max).into());
        stats::compute_quantile(levels, quantile)
    };
    let low_level = compute_level(0.05);
    let high_level = compute_level(0.95);
    let is_badly_lit = low_level < MIN_BACKDROP_LEVEL
        || high_level > MAX_BACKDROP_LEVEL
        || high_level > MAX_BACKDROP_LEVEL_RATIO * low_level;
    let state = format!(
        "it fills {:.0}% of the course, with levels from {low_level} to {high_level} of 255",
        100.0 * coverage
    );
    match backdrop {
        Backdrop::None => Severity::Ok.create_finding("cloth", "none is used", ""),
        _ if coverage < Backdrop::FULL_COVERAGE_FRACTION => Severity::Warning.create_finding(
            "cloth",
            state,
            "Aim the camera at the cloth, and check [scene] backdrop.",
        ),
        _ if is_badly_lit => {
            Severity::Warning.create_finding("cloth", state, "Light it evenly, neither dim nor glaring.")
        }
        _ => Severity::Ok.create_finding("cloth", state, ""),
    }
}
