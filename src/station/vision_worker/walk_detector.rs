//! Turns frames into walk attempts: a beam break starts a clip, and a tracklet that matches the clip is measured.

use std::collections::VecDeque;
use std::sync::Arc;

use image::RgbImage;

use super::beam_monitor::{BeamMonitor, BeamSummary};
use super::config::VisionConfig;
use super::frame_segmenter::LiveFrame;
use crate::capture::{Clip, ClipScheduler, LaneSide};
use crate::gait::{self, RejectionReason};
use crate::io::clock::MonotonicTime;
use crate::vision::{
    BlobClassifier, CallBudget, ClassifiedFrame, FrameInfo, MEASUREMENT_ZONE, SceneProfile, Silhouette, Tracker,
    Tracklet,
};
use crate::visit::{CapturedWalk, WalkAttempt};

/// A gap of this length between frames discards all tracklets and clips.
const MAX_FRAME_GAP_S: f64 = 1.5;
/// More tracklets than can be active at once. On overflow, the oldest id is dropped.
const TRACKLET_HISTORY_CAPACITY: usize = 64;
/// A tracklet that covers more than this fraction of the measurement zone should have broken a beam.
const MIN_CROSSING_ZONE_FRACTION: f64 = 0.9;
/// A rejected walk is reported only if its travel fraction is greater than this.
const MIN_REJECTED_TRAVEL_FRACTION: f64 = 0.15;
/// A tracklet matches a clip only if it moves inwards by more than this fraction of the frame width.
const MIN_INWARD_TRAVEL_FRACTION: f64 = 0.08;
/// A tracklet matches a clip only if it is detected within this time of the clip's start.
const MAX_CLIP_ENTRY_DELAY_S: f64 = 1.0;

/// What one frame contributes to the snapshot.
pub struct FrameSummary {
    pub time: MonotonicTime,
    /// The time since the previous frame. `None` for the first frame, and after a gap.
    pub interval_s: Option<f64>,
    pub frame_size: (u32, u32),
    pub has_background: bool,
    pub silhouettes: Vec<Arc<Silhouette>>,
    /// `None` unless a new profile was due.
    pub scene_profile: Option<Arc<SceneProfile>>,
    pub preview_image: Option<Arc<RgbImage>>,
    pub beams: BeamSummary,
}

pub struct WalkDetector {
    config: VisionConfig,
    tracker: Tracker,
    beam_monitor: BeamMonitor,
    clips: ClipScheduler,
    /// The tracklets that have entered the measurement zone.
    entered_ids: VecDeque<u64>,
    /// The tracklets that have been reported as an attempt.
    reported_ids: VecDeque<u64>,
    /// Those of the last frame that was tracked.
    visible_silhouettes: Vec<Arc<Silhouette>>,
    last_frame_time: Option<MonotonicTime>,
}

impl WalkDetector {
    pub fn new(config: VisionConfig) -> Self {
        Self {
            config,
            tracker: Tracker::default(),
            beam_monitor: BeamMonitor::new(config.debounce_ms),
            clips: ClipScheduler::default(),
            entered_ids: VecDeque::new(),
            reported_ids: VecDeque::new(),
            visible_silhouettes: Vec::new(),
            last_frame_time: None,
        }
    }

    pub fn get_config(&self) -> &VisionConfig {
        &self.config
    }

    /// Also returns the attempts that ended with the frames that `classifier` completes, which can lag `frame`.
    pub fn process_frame(
        &mut self,
        frame: LiveFrame,
        classifier: &mut BlobClassifier,
        budget: CallBudget,
    ) -> (FrameSummary, Vec<WalkAttempt>) {
        self.config = frame.config;
        let FrameInfo {
            time, size: frame_size, ..
        } = frame.segmented.info;
        let interval_s = self
            .last_frame_time
            .replace(time)
            .map(|previous_time| time.get_seconds_since(previous_time))
            .filter(|&interval_s| interval_s < MAX_FRAME_GAP_S);
        if interval_s.is_none() {
            classifier.reset_state();
            self.tracker.flush_tracklets();
            self.clips = ClipScheduler::default();
        }

        let beams = self.beam_monitor.process_edges(frame.edges.into_iter(), time);
        for &(side, start_time) in &beams.breaks {
            self.clips.start_clip(side, start_time, self.config.clip);
        }
        let mut attempts = Vec::new();
        for classified in classifier.classify_frame(frame.segmented, budget) {
            attempts.extend(self.track_frame(classified, &beams));
        }

        let summary = FrameSummary {
            time,
            interval_s,
            frame_size,
            has_background: frame.has_background,
            silhouettes: self.visible_silhouettes.clone(),
            scene_profile: frame.scene_profile,
            preview_image: frame.preview_image,
            beams,
        };
        (summary, attempts)
    }

    fn track_frame(&mut self, frame: ClassifiedFrame, beams: &BeamSummary) -> Vec<WalkAttempt> {
        let time = frame.info.time;
        let ended_tracklets = self.tracker.update_tracks(frame);
        self.visible_silhouettes = self.list_visible_silhouettes(time);
        self.trigger_virtual_beams(time, beams);

        let mut attempts = Vec::new();
        for tracklet in &ended_tracklets {
            attempts.extend(self.handle_tracklet_end(tracklet));
        }
        for clip in self.clips.take_ended_clips(time) {
            attempts.extend(self.handle_clip_end(clip));
        }
        attempts
    }

    /// Where a physical beam is absent or faulty, entering the measurement zone starts a clip.
    fn trigger_virtual_beams(&mut self, time: MonotonicTime, beams: &BeamSummary) {
        for tracklet in self.tracker.iter_active_tracklets() {
            let is_in_zone = tracklet
                .detections
                .last()
                .is_some_and(|detection| tracklet.is_in_measurement_zone(detection));
            if !is_in_zone || self.entered_ids.contains(&tracklet.id) {
                continue;
            }
            push_recent_id(&mut self.entered_ids, tracklet.id);
            let side = get_starting_side(tracklet);
            if !self.config.has_physical_beams || beams.is_faulty(side) {
                self.clips.start_clip(side, time, self.config.clip);
            }
        }
    }

    /// Reports the matching tracklet that travelled furthest, preferring a person. If there is none, or its walk is too short, extends
    /// `clip` where possible.
    fn handle_clip_end(&mut self, clip: Clip) -> Option<WalkAttempt> {
        let best_match = self
            .tracker
            .iter_active_tracklets()
            .filter(|tracklet| !self.reported_ids.contains(&tracklet.id))
            .filter_map(|tracklet| trim_to_clip(tracklet, clip))
            .max_by(|a, b| {
                let by_class = a.has_person().cmp(&b.has_person());
                by_class.then(a.compute_travel_fraction().total_cmp(&b.compute_travel_fraction()))
            });
        if let Some(tracklet) = best_match {
            let attempt = self.build_attempt(&tracklet, clip.start_time);
            if attempt.rejection != Some(RejectionReason::TooShort) || !clip.is_extendable() {
                push_recent_id(&mut self.reported_ids, tracklet.id);
                return Some(attempt);
            }
        }
        if clip.is_extendable() {
            self.clips.extend_clip(clip);
        }
        None
    }

    /// Reports a tracklet that no clip has reported: a fast walker leaves before the clip ends, and a walker whom the
    /// beam missed has no clip.
    fn handle_tracklet_end(&mut self, tracklet: &Tracklet) -> Option<WalkAttempt> {
        let entry_time = tracklet
            .detections
            .iter()
            .find(|detection| tracklet.is_in_measurement_zone(detection))?
            .time;
        let zone_width = MEASUREMENT_ZONE.end() - MEASUREMENT_ZONE.start();
        let has_crossed = tracklet.compute_travel_fraction() > MIN_CROSSING_ZONE_FRACTION * zone_width;
        if self.config.has_physical_beams && has_crossed {
            self.beam_monitor
                .record_crossing(get_starting_side(tracklet), entry_time);
        }
        if self.reported_ids.contains(&tracklet.id) {
            return None;
        }
        let (trimmed, start_time) = self
            .clips
            .get_active_clips()
            .iter()
            .filter_map(|&clip| Some((trim_to_clip(tracklet, clip)?, clip.start_time)))
            .max_by_key(|(_, start_time)| *start_time)
            .unwrap_or_else(|| (tracklet.slice_from_time(entry_time), entry_time));
        // Stepping in and out at the same end of the lane is not an attempt.
        if !trimmed.is_walk_attempt() {
            return None;
        }
        let attempt = self.build_attempt(&trimmed, start_time);
        (attempt.rejection.is_none() || trimmed.compute_travel_fraction() > MIN_REJECTED_TRAVEL_FRACTION)
            .then_some(attempt)
    }

    /// The attempt starts no earlier than the first detection, as another person may have started the clip.
    fn build_attempt(&self, tracklet: &Tracklet, clip_start_time: MonotonicTime) -> WalkAttempt {
        let geometry = match self.config.walker_height_m {
            Some(height_m) => gait::solve_geometry_from_walk(tracklet, height_m),
            None => self
                .config
                .scene
                .get_geometry()
                .filter(|_| self.config.is_geometry_trusted),
        };
        let (walk, rejection) = match gait::measure_walk(tracklet, geometry) {
            Ok(walk) => (walk, None),
            Err(rejection) => (gait::build_unmeasured_walk(tracklet), Some(rejection.reason)),
        };
        WalkAttempt {
            start_time: tracklet.detections[0].time.max(clip_start_time),
            walk: Arc::new(CapturedWalk::new(walk, geometry)),
            rejection,
        }
    }

    fn list_visible_silhouettes(&self, frame_time: MonotonicTime) -> Vec<Arc<Silhouette>> {
        self.tracker
            .iter_active_tracklets()
            .filter_map(|tracklet| tracklet.detections.last())
            .filter(|detection| detection.time == frame_time)
            .map(|detection| detection.silhouette.clone())
            .collect()
    }
}

fn get_starting_side(tracklet: &Tracklet) -> LaneSide {
    if tracklet.detections[0].centroid_x < f64::from(tracklet.frame_size.0) / 2.0 {
        LaneSide::Left
    } else {
        LaneSide::Right
    }
}

/// Returns the part of `tracklet` from `clip.start_time`, if it starts at `clip.side` at that time and moves inwards.
fn trim_to_clip(tracklet: &Tracklet, clip: Clip) -> Option<Tracklet> {
    let trimmed = tracklet.slice_from_time(clip.start_time);
    let first_detection = trimmed.detections.first()?;
    let inward_sign = match clip.side {
        LaneSide::Left => 1.0,
        LaneSide::Right => -1.0,
    };
    let min_travel_px = MIN_INWARD_TRAVEL_FRACTION * f64::from(tracklet.frame_size.0);
    let moves_inwards = trimmed
        .detections
        .iter()
        .any(|detection| inward_sign * (detection.centroid_x - first_detection.centroid_x) > min_travel_px);
    let starts_in_time = first_detection.time.get_seconds_since(clip.start_time) < MAX_CLIP_ENTRY_DELAY_S;
    let starts_at_beam = get_starting_side(&trimmed) == clip.side;
    (moves_inwards && starts_in_time && starts_at_beam && trimmed.is_walk_attempt()).then_some(trimmed)
}

fn push_recent_id(ids: &mut VecDeque<u64>, id: u64) {
    ids.push_front(id);
    ids.truncate(TRACKLET_HISTORY_CAPACITY);
}
