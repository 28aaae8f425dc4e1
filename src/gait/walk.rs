//! The measurement pipeline, from a tracklet to a [`MeasuredWalk`].

use std::ops::Range;

use super::gei::{Gei, NormalisedSilhouette};
use super::geometry::{CameraGeometry, CameraProjection};
use super::joints::{JointAngleCurves, LegProportions};
use super::measures::{self, GaitMeasures};
use super::normalise::{self, CropWindow};
use super::pose::{self, SilhouettePose, WalkingPlane};
use super::replay::{ReplayInput, WalkReplay};
use super::shape::{self, IntactnessThresholds};
use super::skeleton_checks::SkeletonSamples;
use super::{Rejection, RejectionReason, WalkDirection, locomotion, outline_checks, pace, period, trajectory};
use crate::math::stats;
use crate::vision::{Detection, Occlusion, Tracklet};

/// The fraction of a walk's silhouettes that must be intact.
const MIN_INTACT_FRACTION: f64 = 0.6;
/// Below this step-to-step correlation, the silhouettes are too noisy to measure.
const MIN_PERIODICITY: f64 = 0.1;
/// A segment longer than this can hold the longest period, so a failed estimate is not due to a lack of frames.
const SUFFICIENT_DURATION_S: f64 = 2.0;
/// A gait cycle must not span an interval between frames of this fraction of the period or more.
const MAX_FRAME_GAP_RATIO: f64 = 0.3;
/// The fraction of a cycle that may be missing from a clip. The other step shows nearly the same poses.
const MAX_CYCLE_SHORTFALL_RATIO: f64 = 0.08;
/// The radius of the head, relative to body height.
const HEAD_RADIUS_RATIO: f64 = 0.05;
/// The maximum rise of the head above its mean position, relative to body height.
const MAX_HEAD_RISE_RATIO: f64 = 0.05;
/// The quantile of the head's rise that a normalised silhouette leaves room for.
const HEAD_RISE_QUANTILE: f64 = 0.95;
/// The duration that a portrait averages over, in place of a gait cycle.
const UNMEASURED_WALK_DURATION_S: f64 = 1.1;
/// A data set's sequence is mirrored if its centroid moves further left than this, relative to body height.
const MIN_LEFTWARD_TRAVEL_RATIO: f64 = 0.25;

#[derive(Clone)]
pub struct MeasuredWalk {
    pub direction: WalkDirection,
    pub measures: GaitMeasures,
    pub gei: Gei,
    /// The time range that `gei` averages over, on the time base of [`NormalisedSilhouette::time_s`].
    pub cycle: Range<f64>,
    /// `None` until [`Self::fit_joint_curves`] succeeds.
    pub joint_angles: Option<JointAngleCurves>,
    poses: Vec<SilhouettePose>,
    windows: Vec<CropWindow>,
    frame_size: (u32, u32),
}

impl MeasuredWalk {
    /// Sets `joint_angles` and the joint ranges in `measures`. They are `None` if the legs cannot be seen.
    pub fn fit_joint_curves(&mut self, proportions: LegProportions) {
        self.joint_angles = JointAngleCurves::fit_poses(&self.poses, &self.cycle, proportions);
        self.measures.hip_range_deg = self.joint_angles.as_ref().map(JointAngleCurves::compute_hip_range_deg);
        self.measures.knee_range_deg = self.joint_angles.as_ref().map(JointAngleCurves::compute_knee_range_deg);
    }

    /// A crossing that has no measured height is scaled as if it were on the centre line of the lane in `geometry`.
    pub fn to_replay(&self, geometry: Option<CameraGeometry>) -> WalkReplay {
        let compute_metres_per_pixel = |geometry: CameraGeometry| {
            let projection = CameraProjection::new(geometry, self.frame_size);
            let floor_point = projection.project_point(0.0, 0.0, geometry.lane_distance_m);
            floor_point.pixels_per_metre.recip()
        };
        WalkReplay::from_poses(&ReplayInput {
            poses: &self.poses,
            windows: &self.windows,
            cycle: self.measures.period_s.map(|_| self.cycle.clone()),
            direction: self.direction,
            metres_per_unit: match self.measures.height_m {
                Some(_) => Some(1.0),
                None => geometry.map(compute_metres_per_pixel),
            },
            joint_angles: self.joint_angles.as_ref(),
        })
    }

    /// Returns a normalised silhouette for each pose. The crop windows are smoothed, so each is extended upwards to
    /// contain the head's vertical oscillation.
    pub fn normalise_silhouettes(&self) -> Vec<NormalisedSilhouette> {
        let windowed_poses = self.poses.iter().zip(&self.windows);
        let head_rise_ratios =
            (windowed_poses.clone()).map(|(pose, window)| (pose.top - window.top) / pose.get_height());
        let headroom_ratio =
            stats::compute_quantile(head_rise_ratios, HEAD_RISE_QUANTILE).clamp(0.0, MAX_HEAD_RISE_RATIO);
        windowed_poses
            .map(|(pose, window)| {
                let top = window.top + headroom_ratio * (window.top - window.bottom);
                NormalisedSilhouette::from_pose(pose, CropWindow { top, ..*window })
            })
            .collect()
    }
}

/// Builds the GEI and silhouettes, without measures, of a tracklet that need not be a walk, such as that of a
/// wheelchair user or of two people holding hands.
pub fn build_unmeasured_walk(tracklet: &Tracklet) -> MeasuredWalk {
    let mut detections: Vec<_> = tracklet
        .detections
        .iter()
        .filter(|detection| tracklet.is_in_measurement_zone(detection))
        .collect();
    if detections.len() < 2 {
        detections = tracklet.detections.iter().collect();
    }
    let direction = if detections[detections.len() - 1].centroid_x >= detections[0].centroid_x {
        WalkDirection::LeftToRight
    } else {
        WalkDirection::RightToLeft
    };
    let poses = pose::project_silhouettes(&detections, tracklet.frame_size.0, direction, None);
    let windows = normalise::compute_wide_crop_windows(&poses);
    let centre_time_s = pose::get_duration_s(&poses) / 2.0;
    let start_time_s = (centre_time_s - UNMEASURED_WALK_DURATION_S / 2.0).max(0.0);
    let end_time_s = (centre_time_s + UNMEASURED_WALK_DURATION_S / 2.0).min(2.0 * centre_time_s + 1e-3);
    let cycle = start_time_s..end_time_s;
    MeasuredWalk {
        direction,
        measures: GaitMeasures::default(),
        gei: Gei::from_cycle(&poses, &windows, &cycle),
        cycle,
        joint_angles: None,
        poses,
        windows,
        frame_size: tracklet.frame_size,
    }
}

/// Computes the GEI of a data set's sequence. The sequence is known to be one person's walk, but may be shorter than a
/// cycle or cropped to the person. Returns `None` if it has too few unclipped silhouettes.
pub fn compute_sequence_gei(tracklet: &Tracklet) -> Option<Gei> {
    let (frame_width, frame_height) = tracklet.frame_size;
    let is_cropped = frame_width <= frame_height;
    let is_unclipped = |detection: &&Detection| {
        let bounds = detection.silhouette.get_bounds();
        is_cropped || (bounds.left > 0 && bounds.right < frame_width as i32)
    };
    let detections: Vec<_> = tracklet.detections.iter().filter(is_unclipped).collect();
    if detections.len() < trajectory::MIN_FRAME_COUNT {
        return None;
    }
    if let Ok(walk) = measure_walk(tracklet, None) {
        return Some(walk.gei);
    }

    // Cropped frames show no displacement, so they are never mirrored.
    let leftward_travel_px = detections[0].centroid_x - detections[detections.len() - 1].centroid_x;
    let height_px = f64::from(detections[0].silhouette.get_bounds().get_height());
    let direction = if leftward_travel_px > MIN_LEFTWARD_TRAVEL_RATIO * height_px {
        WalkDirection::RightToLeft
    } else {
        WalkDirection::LeftToRight
    };
    let poses = pose::project_silhouettes(&detections, frame_width, direction, None);
    let windows = normalise::compute_crop_windows(&poses);
    let duration_s = pose::get_duration_s(&poses);
    let cycle = period::estimate_period(&poses, &windows)
        .and_then(|estimate| find_nearest_cycle(duration_s / 2.0, estimate.period_s, &poses))
        .unwrap_or(0.0..duration_s);
    Some(Gei::from_cycle(&poses, &windows, &cycle))
}

/// Measures the walk in `tracklet`. Without `geometry`, the metric lengths and the speed are `None`.
pub fn measure_walk(tracklet: &Tracklet, geometry: Option<CameraGeometry>) -> Result<MeasuredWalk, Rejection> {
    let detections: Vec<&Detection> = tracklet.iter_reliable_detections().collect();
    let middle_detection = detections[detections.len() / 2];
    let result = if trajectory::has_camera_panned(&detections, tracklet.frame_size) {
        Err(RejectionReason::CameraMoved.at_detection(middle_detection))
    } else if !tracklet.is_unchecked() && !tracklet.has_person() {
        trajectory::check_clipping(tracklet, &detections)
            .and(Err(explain_missing_person(&detections).at_detection(middle_detection)))
    } else if pace::has_inconsistent_timestamps(&detections) {
        Err(RejectionReason::Implausible.at_detection(middle_detection))
    } else {
        measure_detections(tracklet, &detections, geometry)
    };
    let is_occluded =
        |detection: &&Detection| detection.occlusion != Occlusion::None && tracklet.is_in_measurement_zone(detection);
    result.map_err(|rejection| match tracklet.detections.iter().find(is_occluded) {
        _ if tracklet.has_camera_moved => RejectionReason::CameraMoved.at_detection(detections[detections.len() - 1]),
        Some(detection) if rejection.reason == RejectionReason::TooShort => {
            RejectionReason::SeveralPeople.at_detection(detection)
        }
        _ => rejection,
    })
}

/// Why the pose model found nobody: it misses a dark or tiny figure, but a blob that is not upright is something else.
fn explain_missing_person(detections: &[&Detection]) -> RejectionReason {
    let is_upright = |detection: &&Detection| {
        let bounds = detection.silhouette.get_bounds();
        2 * bounds.get_height() > 3 * bounds.get_width()
    };
    if stats::compute_fraction(detections, is_upright) > 0.5 {
        RejectionReason::PoorSilhouette
    } else {
        RejectionReason::NotWalking
    }
}

fn measure_detections(
    tracklet: &Tracklet,
    reliable_detections: &[&Detection],
    geometry: Option<CameraGeometry>,
) -> Result<MeasuredWalk, Rejection> {
    let (direction, steady_detections) = trajectory::find_steady_segment(tracklet, reliable_detections)?;
    let reject_walk = |reason: RejectionReason| reason.at_detection(steady_detections[steady_detections.len() / 2]);
    let skeletons = SkeletonSamples::from_detections(steady_detections.iter().copied())
        .or_else(|| SkeletonSamples::from_detections(reliable_detections.iter().copied()));
    let thresholds = match geometry {
        Some(_) => IntactnessThresholds::FOR_LENGTHS,
        None => IntactnessThresholds::FOR_PERIOD,
    };
    let detections = shape::select_intact_detections(&steady_detections, thresholds);
    if (detections.len() as f64) < MIN_INTACT_FRACTION * steady_detections.len() as f64 {
        return Err(reject_walk(RejectionReason::PoorSilhouette));
    }
    let plane = geometry.and_then(|geometry| {
        // The geometry describes the camera's mean pose, not its pose in the frame that stabilisation refers to.
        let mean_offset_rows = stats::compute_mean(detections.iter().map(|detection| detection.camera_offset.0[1]));
        let projection = CameraProjection::new(geometry, tracklet.frame_size).shift_up_by(mean_offset_rows);
        WalkingPlane::estimate_from_feet(&detections, projection)
    });
    let poses = pose::project_silhouettes(&detections, tracklet.frame_size.0, direction, plane.as_ref());
    if locomotion::is_on_wheels(&poses) {
        return Err(reject_walk(RejectionReason::NotWalking));
    }
    if shape::has_multiple_people(&poses) {
        return Err(reject_walk(RejectionReason::SeveralPeople));
    }

    if let Some(skeletons) = &skeletons {
        skeletons.check_legs_are_visible()?;
        if plane.is_some() {
            skeletons.check_height_is_visible(pose::compute_mean_height(&poses))?;
        }
        skeletons.check_locomotion(direction)?;
    } else if geometry.is_some() && !outline_checks::has_visible_extremities(&poses) {
        return Err(reject_walk(RejectionReason::PoorSilhouette));
    } else if outline_checks::is_facing_backwards(&poses) {
        return Err(reject_walk(RejectionReason::NotWalking));
    }

    let windows = normalise::compute_crop_windows(&poses);
    let period_estimate = match period::estimate_period(&poses, &windows) {
        Some(estimate) => estimate,
        None if pose::get_duration_s(&poses) > SUFFICIENT_DURATION_S => {
            return Err(reject_walk(RejectionReason::NotWalking));
        }
        None => return Err(reject_walk(RejectionReason::TooShort)),
    };
    let period_s = period_estimate.period_s;
    if !locomotion::is_walking(&poses, period_s / 2.0) {
        return Err(reject_walk(RejectionReason::NotWalking));
    }
    let position_fit = pose::fit_forward_position(&poses);
    let centre_time_s = -position_fit.intercept / position_fit.slope;
    let cycle = find_nearest_cycle(centre_time_s, period_s, &poses).ok_or(reject_walk(RejectionReason::TooShort))?;
    if trajectory::is_oblique(&detections, tracklet.frame_size) {
        return Err(reject_walk(RejectionReason::NotWalking));
    }
    if period_estimate.periodicity < MIN_PERIODICITY || (geometry.is_some() && plane.is_none()) {
        return Err(reject_walk(RejectionReason::PoorSilhouette));
    }

    let mut measures = measures::compute_body_measures(&poses, &windows, &cycle, centre_time_s);
    measures.period_s = Some(period_s);
    measures.cadence_spm = Some(120.0 / period_s);
    if let Some(plane) = plane {
        let speed_mps = position_fit.slope.hypot(plane.distance_fit.slope);
        measures.height_m = Some(compute_walking_height_m(&poses, &plane, period_s, centre_time_s));
        measures.speed_mps = Some(speed_mps);
        measures.step_length_m = Some(speed_mps * period_s / 2.0);
    }
    if !pace::has_plausible_pace(&measures) {
        return Err(reject_walk(RejectionReason::Implausible));
    }
    let mut walk = MeasuredWalk {
        direction,
        measures,
        gei: Gei::from_cycle(&poses, &windows, &cycle),
        cycle,
        joint_angles: None,
        poses,
        windows,
        frame_size: tracklet.frame_size,
    };
    if let Some(skeletons) = skeletons {
        walk.fit_joint_curves(skeletons.compute_leg_proportions());
    }
    Ok(walk)
}

/// The mean height of the crown over a whole number of steps.
fn compute_walking_height_m(poses: &[SilhouettePose], plane: &WalkingPlane, period_s: f64, centre_time_s: f64) -> f64 {
    let whole_steps_duration_s = (2.0 * pose::get_duration_s(poses) / period_s).floor() * period_s / 2.0;
    let whole_step_poses = poses.iter().filter(|pose| pose.time_s < whole_steps_duration_s);
    let mean_top_m = stats::compute_mean(whole_step_poses.map(|pose| pose.top));
    // Seen from above or below, the top of the outline is not the crown but the point where the ray is tangent to the
    // head.
    let ray_slope =
        (plane.projection.geometry.camera_height_m - mean_top_m) / plane.distance_fit.predict(centre_time_s);
    mean_top_m * (1.0 - HEAD_RADIUS_RATIO * (ray_slope.hypot(1.0) - 1.0))
}

/// Finds the time range of length `period_s` that is nearest to `centre_time_s` and has no long gap between frames.
fn find_nearest_cycle(centre_time_s: f64, period_s: f64, poses: &[SilhouettePose]) -> Option<Range<f64>> {
    let segments = poses.chunk_by(|a, b| b.time_s - a.time_s < MAX_FRAME_GAP_RATIO * period_s);
    let start_times_s = segments.filter_map(|segment| {
        let first_time_s = segment[0].time_s;
        let last_time_s = segment[segment.len() - 1].time_s;
        // Each frame covers half of the interval to each of its neighbours.
        let margin_s = (last_time_s - first_time_s) / (2 * segment.len()) as f64;
        let earliest_start_s = first_time_s - margin_s;
        let latest_start_s = last_time_s + margin_s - period_s;
        let shortfall_s = (earliest_start_s - latest_start_s).max(0.0);
        (shortfall_s <= MAX_CYCLE_SHORTFALL_RATIO * period_s).then(|| {
            (centre_time_s - period_s / 2.0)
                .max(earliest_start_s - shortfall_s / 2.0)
                .min(latest_start_s + shortfall_s / 2.0)
        })
    });
    let compute_offset_s = |start_time_s: f64| (start_time_s + period_s / 2.0 - centre_time_s).abs();
    let start_time_s = start_times_s.min_by(|&a, &b| compute_offset_s(a).total_cmp(&compute_offset_s(b)))?;
    Some(start_time_s..start_time_s + period_s)
}
