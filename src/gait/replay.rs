//! A walk as a loop of outlines in metres, for display. It is never stored.

use std::ops::Range;

use super::WalkDirection;
use super::joints::{self, JointAngleCurves, LegPose};
use super::normalise::CropWindow;
use super::pose::{self, SilhouettePose};
use super::sinusoid::Sinusoid;
use super::trunk::HIP_HEIGHT_RATIO;
use crate::math::stats;
use crate::vision::Outline;

/// The height at which a walker is shown if there is no scale.
const NOMINAL_HEIGHT_M: f64 = 1.6;
/// The height of the feet, relative to body height.
const FOOT_HEIGHT_RATIO: f64 = 0.08;
/// Keeps the loop of a single pose from having no duration.
const MIN_LOOP_DURATION_S: f64 = 0.1;

/// x points forwards from the walker's smoothed centre, and y up from the floor.
#[derive(Debug)]
pub struct WalkReplay {
    /// Never empty.
    pub poses: Vec<ReplayPose>,
    /// One gait cycle, or the whole crossing if it is not a measured walk.
    pub duration_s: f32,
    pub speed_mps: f32,
    pub height_m: f32,
    /// The height that the GEI's 128 rows span.
    pub gei_height_m: f32,
    pub direction: WalkDirection,
    /// False if `height_m` is nominal.
    pub is_to_scale: bool,
    /// A time in the loop at which the feet are furthest apart.
    pub step_time_s: f32,
    /// The x coordinate midway between the feet at `step_time_s`.
    pub step_centre_x_m: f32,
    pub hip_position_m: [f32; 2],
}

#[derive(Debug)]
pub struct ReplayPose {
    /// From the start of the loop.
    pub time_s: f32,
    pub outline: Outline,
    /// The pixel of `outline` at the origin.
    pub origin_px: [f32; 2],
    /// Negative on an axis that is reversed.
    pub metres_per_px: [f32; 2],
    /// `None` if the legs could not be fitted.
    pub legs: Option<[LegPose; 2]>,
}

pub(super) struct ReplayInput<'a> {
    pub poses: &'a [SilhouettePose],
    pub windows: &'a [CropWindow],
    /// `None` for a crossing that is not a measured walk.
    pub cycle: Option<Range<f64>>,
    pub direction: WalkDirection,
    /// Converts the unit of `poses`. `None` if the scale is unknown.
    pub metres_per_unit: Option<f64>,
    pub joint_angles: Option<&'a JointAngleCurves>,
}

impl WalkReplay {
    pub(super) fn from_poses(input: &ReplayInput) -> Self {
        let ReplayInput { poses, windows, .. } = *input;
        let body_height = pose::compute_mean_height(poses);
        let scale = input.metres_per_unit.unwrap_or(NOMINAL_HEIGHT_M / body_height);
        let time_range_s = (input.cycle.clone()).unwrap_or(0.0..pose::get_duration_s(poses).max(MIN_LOOP_DURATION_S));
        let duration_s = time_range_s.end - time_range_s.start;
        let count_poses_before = |time_s: f64| poses.partition_point(|pose| pose.time_s < time_s);
        let start_index = count_poses_before(time_range_s.start).min(poses.len() - 1);
        let pose_indices = start_index..count_poses_before(time_range_s.end).max(start_index + 1);

        let peak_time_s = Sinusoid::fit(poses, SilhouettePose::compute_leg_spread, duration_s / 2.0).peak_time_s;
        let step_time_s = replace_non_finite(peak_time_s - time_range_s.start).rem_euclid(duration_s / 2.0);
        let step_index = count_poses_before(time_range_s.start + step_time_s).min(poses.len() - 1);
        let foot_runs = poses[step_index].get_band(0.0..FOOT_HEIGHT_RATIO).iter();
        let back_x = foot_runs.clone().map(|run| run.back).fold(f32::INFINITY, f32::min);
        let front_x = foot_runs.map(|run| run.front).fold(f32::NEG_INFINITY, f32::max);
        let step_centre_x = f64::from(back_x.midpoint(front_x)) - windows[step_index].centre_x;
        let hip_offset_x = joints::estimate_hip_offset_x(poses, HIP_HEIGHT_RATIO);
        let to_metres = |length: f64| replace_non_finite(scale * length) as f32;
        let convert_pose = |index| {
            let pose: &SilhouettePose = &poses[index];
            ReplayPose {
                time_s: (pose.time_s - time_range_s.start) as f32,
                ..ReplayPose::from_pose(pose, windows[index], scale, input)
            }
        };
        Self {
            poses: pose_indices.map(convert_pose).collect(),
            duration_s: duration_s as f32,
            speed_mps: to_metres(pose::fit_forward_position(poses).slope.max(0.0)),
            height_m: to_metres(body_height),
            gei_height_m: to_metres(stats::compute_mean(
                windows.iter().map(|window| window.top - window.bottom),
            )),
            direction: input.direction,
            is_to_scale: input.metres_per_unit.is_some(),
            step_time_s: step_time_s as f32,
            step_centre_x_m: to_metres(step_centre_x),
            hip_position_m: [hip_offset_x, HIP_HEIGHT_RATIO * body_height].map(to_metres),
        }
    }

    /// The latest pose at `time_s`, which may lie outside the loop.
    pub fn get_pose(&self, time_s: f32) -> &ReplayPose {
        let loop_time_s = time_s.rem_euclid(self.duration_s);
        let next_index = self.poses.partition_point(|pose| pose.time_s <= loop_time_s);
        &self.poses[(next_index + self.poses.len() - 1) % self.poses.len()]
    }
}

impl ReplayPose {
    /// `scale` is in metres per unit of `pose`.
    fn from_pose(pose: &SilhouettePose, window: CropWindow, scale: f64, input: &ReplayInput) -> Self {
        let bounds = pose.silhouette.get_bounds();
        let units_per_row = pose.get_height() / f64::from(bounds.get_height());
        let units_per_column = input.direction.get_sign() * units_per_row;
        let origin_px = [
            pose.silhouette.compute_median_column() + (window.centre_x - pose.median_x) / units_per_column,
            f64::from(bounds.bottom) + (pose.bottom - window.bottom) / units_per_row,
        ];
        let convert_leg = |leg: LegPose| LegPose {
            joints: (leg.joints).map(|[x, y]| [scale * (x - window.centre_x), scale * (y - window.bottom)]),
            ..leg
        };
        Self {
            time_s: 0.0,
            outline: Outline::new(pose.silhouette.clone()),
            origin_px: origin_px.map(|coordinate| coordinate as f32),
            metres_per_px: [units_per_column, -units_per_row].map(|units| (scale * units) as f32),
            legs: (input.joint_angles).map(|curves| curves.locate_legs(pose).map(convert_leg)),
        }
    }
}

/// A fit to the few poses of a rejected crossing may be undefined.
fn replace_non_finite(value: f64) -> f64 {
    if value.is_finite() { value } else { 0.0 }
}
