//! The state of the camera, the beams and the vision thread at one moment.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use image::RgbImage;

use super::device_status::DeviceStatus;
use super::trail::LaneTrail;
use super::walk_detector::FrameSummary;
use crate::capture::{CameraControls, CameraMode, LaneSide};
use crate::io::clock::MonotonicTime;
use crate::vision::{SceneProfile, Silhouette};

/// The weights of the exponential moving average of the frame interval.
const PREVIOUS_INTERVAL_WEIGHT: f64 = 0.95;
const LATEST_INTERVAL_WEIGHT: f64 = 0.05;
/// Keeps the first estimate of the frame rate finite.
const MIN_FRAME_INTERVAL_S: f64 = 1e-3;

/// Cheap to clone: images are shared, not copied. Arrays are indexed by `LaneSide`.
#[derive(Clone, Default)]
pub struct VisionSnapshot {
    // Published by the vision thread.
    pub last_frame_time: Option<MonotonicTime>,
    pub frame_size: (u32, u32),
    pub fps: f64,
    pub frame_count: u64,
    pub has_background: bool,
    pub silhouettes: Vec<Arc<Silhouette>>,
    pub trail: LaneTrail,
    pub preview_image: Option<Arc<RgbImage>>,
    /// Recomputed every few seconds.
    pub scene_profile: Option<Arc<SceneProfile>>,
    pub is_beam_broken: [bool; 2],
    pub beam_break_counts: [u64; 2],
    pub stuck_beams: BTreeSet<LaneSide>,
    pub unresponsive_beams: BTreeSet<LaneSide>,
    /// When the vision thread last started an iteration of its loop.
    pub last_heartbeat: Option<Instant>,
    /// The number of panics that the vision thread and the device threads have recovered from.
    pub restart_count: u64,

    // Filled in from the device status when the snapshot is read.
    pub camera_error: Option<String>,
    pub beam_error: Option<String>,
    pub camera_mode: Option<CameraMode>,
    pub camera_controls: CameraControls,
    pub dropped_frame_count: u64,
    pub damaged_frame_count: u64,
}

impl VisionSnapshot {
    pub(super) fn record_frame(&mut self, summary: FrameSummary) {
        self.last_frame_time = Some(summary.time);
        self.frame_size = summary.frame_size;
        if let Some(interval_s) = summary.interval_s {
            self.update_fps(interval_s);
        }
        self.frame_count += 1;
        self.has_background = summary.has_background;
        self.trail.add_frame(summary.time, &summary.silhouettes);
        self.silhouettes = summary.silhouettes;
        self.preview_image = summary.preview_image;
        if summary.scene_profile.is_some() {
            self.scene_profile = summary.scene_profile;
        }
        self.is_beam_broken = summary.beams.is_broken;
        for (side, _) in summary.beams.breaks {
            self.beam_break_counts[side as usize] += 1;
        }
        self.stuck_beams = summary.beams.stuck_sides;
        self.unresponsive_beams = summary.beams.unresponsive_sides;
    }

    fn update_fps(&mut self, interval_s: f64) {
        let mean_interval_s = if self.fps > 0.0 {
            PREVIOUS_INTERVAL_WEIGHT / self.fps + LATEST_INTERVAL_WEIGHT * interval_s
        } else {
            interval_s.max(MIN_FRAME_INTERVAL_S)
        };
        self.fps = mean_interval_s.recip();
    }

    pub(super) fn with_device_status(self, status: &DeviceStatus) -> Self {
        Self {
            restart_count: self.restart_count + status.restart_count,
            camera_error: status.camera_error.clone(),
            beam_error: status.beam_error.clone(),
            camera_mode: status.camera_mode,
            camera_controls: status.camera_controls,
            dropped_frame_count: status.dropped_frame_count,
            damaged_frame_count: status.damaged_frame_count,
            ..self
        }
    }
}
