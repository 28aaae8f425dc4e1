//! Hip and knee angles over a gait cycle, from the outline of the legs in a walk's silhouettes.

use std::ops::{Range, RangeInclusive};

use super::joint_curves::FourierSeries;
use super::leg_fit::{LegContour, LegFit};
use super::leg_model::{LegParameter, LegSegment, PlaneVector};
use super::pose::{self, SilhouettePose};
use super::sinusoid::Sinusoid;
use crate::math::stats::{self, LinearFit};

/// A `hip_height_ratio` outside this range comes from a misplaced skeleton.
const HIP_HEIGHT_RATIO_RANGE: RangeInclusive<f64> = 0.33..=0.65;
/// The fitted time range extends beyond each end of the cycle by this fraction of the period.
const CYCLE_MARGIN_RATIO: f64 = 0.25;
const MIN_POSE_COUNT: usize = 10;
const MAX_POSE_COUNT: usize = 31;
const CONTOUR_ROW_COUNT: usize = 16;
/// The highest contour row, relative to the height of the hip. Above it are the buttocks and the hems of jackets.
const TOP_ROW_RATIO: f64 = 0.9;
/// A narrower run, relative to body height, is a cane, a strap or noise.
const MIN_RUN_WIDTH_RATIO: f64 = 0.022;
/// A fit needs [`MIN_INLIER_FRACTION`] of the contour within this distance of its outline, relative to body height.
const INLIER_DISTANCE_RATIO: f64 = 0.012;
const MIN_INLIER_FRACTION: f64 = 0.7;
/// A contour point further than this outside a thigh, relative to body height, is on something that hides it.
const OCCLUDER_DISTANCE_RATIO: f64 = 0.03;
/// Hands account for up to this fraction of the thighs' contour. A bag or a knee-length coat accounts for more.
const MAX_OCCLUDED_FRACTION: f64 = 0.2;
/// The radius of a knee in trousers, relative to body height. A fit to a long coat or skirt has a larger one.
const KNEE_RADIUS_RATIO_RANGE: RangeInclusive<f64> = 0.012..=0.052;
/// The phase of the normative curves at which the leg spread peaks.
const PEAK_SPREAD_PHASE: f64 = 0.03;
/// The number of phases at which a curve is sampled for its range.
const RANGE_SAMPLE_COUNT: u32 = 100;

/// What the pose model contributes to the fit.
#[derive(Clone, Copy, Debug)]
pub struct LegProportions {
    /// The height of the hip joints above the soles, relative to that of the crown.
    pub hip_height_ratio: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct JointAngles {
    /// The thigh's angle forwards from straight down.
    pub hip_deg: f64,
    /// Flexion: 0 is a straight leg.
    pub knee_deg: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct LegPose {
    /// The positions of the hip, the knee and the ankle.
    pub joints: [[f64; 2]; 3],
    pub angles: JointAngles,
}

/// Gives each pose the origin and the phase of the leg model.
#[derive(Clone, Debug)]
struct LegReferenceFrame {
    period_s: f64,
    body_height: f64,
    hip_height_ratio: f64,
    hip_offset_x: f64,
    position_fit: LinearFit,
    peak_spread_time_s: f64,
}

impl LegReferenceFrame {
    fn from_poses(poses: &[SilhouettePose], period_s: f64, hip_height_ratio: f64) -> Self {
        Self {
            period_s,
            body_height: pose::compute_mean_height(poses),
            hip_height_ratio,
            hip_offset_x: estimate_hip_offset_x(poses, hip_height_ratio),
            position_fit: pose::fit_forward_position(poses),
            peak_spread_time_s: Sinusoid::fit(poses, SilhouettePose::compute_leg_spread, period_s / 2.0).peak_time_s,
        }
    }

    fn locate_origin(&self, pose: &SilhouettePose) -> PlaneVector {
        PlaneVector {
            x: self.position_fit.predict(pose.time_s) + self.hip_offset_x,
            y: pose.top - (1.0 - self.hip_height_ratio) * self.body_height,
        }
    }

    fn compute_phase(&self, pose: &SilhouettePose) -> f64 {
        (pose.time_s - self.peak_spread_time_s) / self.period_s + PEAK_SPREAD_PHASE
    }
}

/// The joint angles over a gait cycle, common to both legs.
#[derive(Clone, Debug)]
pub struct JointAngleCurves {
    thigh: FourierSeries,
    knee: FourierSeries,
    reference_frame: LegReferenceFrame,
    /// This and the two lengths are relative to body height.
    hip_position: PlaneVector,
    thigh_length: f64,
    shank_length: f64,
}

impl JointAngleCurves {
    /// Fits the `poses` in and around `cycle`. Returns `None` if their outline is not that of two legs.
    pub(super) fn fit_poses(poses: &[SilhouettePose], cycle: &Range<f64>, proportions: LegProportions) -> Option<Self> {
        let LegProportions { hip_height_ratio } = proportions;
        let period_s = cycle.end - cycle.start;
        let margin_s = CYCLE_MARGIN_RATIO * period_s;
        let count_poses_before = |time_s: f64| poses.partition_point(|pose| pose.time_s < time_s);
        let poses = &poses[count_poses_before(cycle.start - margin_s)..count_poses_before(cycle.end + margin_s)];
        if poses.len() < MIN_POSE_COUNT || !HIP_HEIGHT_RATIO_RANGE.contains(&hip_height_ratio) {
            return None;
        }
        let frame = LegReferenceFrame::from_poses(poses, period_s, hip_height_ratio);
        let contours = sample_leg_contours(poses, cycle, &frame);
        let step_length = frame.position_fit.slope * period_s / 2.0;
        let fit = LegFit::fit_contours(&contours, hip_height_ratio, step_length / frame.body_height)?;
        is_fit_reliable(&fit).then(|| Self {
            thigh: fit.get_angle_curve(LegParameter::ThighAngle),
            knee: fit.get_angle_curve(LegParameter::KneeAngle),
            reference_frame: frame,
            hip_position: PlaneVector {
                x: fit.get_mean(LegParameter::HipX),
                y: fit.get_mean(LegParameter::HipY),
            },
            thigh_length: fit.get_mean(LegParameter::ThighLength),
            shank_length: fit.get_mean(LegParameter::ShankLength),
        })
    }

    /// Returns both legs, in the coordinates of `pose`.
    pub(super) fn locate_legs(&self, pose: &SilhouettePose) -> [LegPose; 2] {
        let frame = &self.reference_frame;
        let hip = frame
            .locate_origin(pose)
            .add_scaled(self.hip_position, frame.body_height);
        [0.0, 0.5].map(|phase_offset| {
            let angles = self.sample_angles(frame.compute_phase(pose) + phase_offset);
            let thigh = PlaneVector::from_angle(angles.hip_deg.to_radians());
            let shank = PlaneVector::from_angle((angles.hip_deg - angles.knee_deg).to_radians());
            let knee = hip.add_scaled(thigh, self.thigh_length * frame.body_height);
            let ankle = knee.add_scaled(shank, self.shank_length * frame.body_height);
            LegPose {
                joints: [hip, knee, ankle].map(|joint| [joint.x, joint.y]),
                angles,
            }
        })
    }

    /// `phase` is in gait cycles, from approximately the heel strike of the same leg.
    pub fn sample_angles(&self, phase: f64) -> JointAngles {
        JointAngles {
            hip_deg: self.thigh.evaluate_angle(phase, 1.0).to_degrees(),
            knee_deg: self.knee.evaluate_angle(phase, 1.0).to_degrees(),
        }
    }

    pub fn compute_hip_range_deg(&self) -> f64 {
        compute_range_deg(&self.thigh)
    }

    pub fn compute_knee_range_deg(&self) -> f64 {
        compute_range_deg(&self.knee)
    }
}

fn is_fit_reliable(fit: &LegFit) -> bool {
    let projections: Vec<_> = fit.project_points().collect();
    let inlier_fraction = stats::compute_fraction(&projections, |projection| {
        projection.distance.abs() < INLIER_DISTANCE_RATIO
    });
    let thigh_projections = projections
        .iter()
        .filter(|projection| projection.segment == LegSegment::Thigh);
    let occluded_fraction = stats::compute_fraction(thigh_projections, |projection| {
        projection.distance > OCCLUDER_DISTANCE_RATIO
    });
    inlier_fraction >= MIN_INLIER_FRACTION
        && occluded_fraction <= MAX_OCCLUDED_FRACTION
        && KNEE_RADIUS_RATIO_RANGE.contains(&fit.get_mean(LegParameter::KneeRadius))
}

fn compute_range_deg(curve: &FourierSeries) -> f64 {
    let angles: Vec<f64> = (0..RANGE_SAMPLE_COUNT)
        .map(|sample_index| curve.evaluate_angle(f64::from(sample_index) / f64::from(RANGE_SAMPLE_COUNT), 1.0))
        .collect();
    let compute_quantile = |level| stats::compute_quantile(angles.iter().copied(), level);
    (compute_quantile(1.0) - compute_quantile(0.0)).to_degrees()
}

/// The median distance from `median_x` to the middle of the pelvis, which a stoop or a backpack changes.
pub(super) fn estimate_hip_offset_x(poses: &[SilhouettePose], hip_height_ratio: f64) -> f64 {
    stats::compute_median(poses.iter().filter_map(|pose| {
        let runs = pose.get_row(hip_height_ratio).iter();
        let pelvis_run = runs.max_by(|a, b| a.get_width().total_cmp(&b.get_width()))?;
        Some(f64::from(pelvis_run.get_centre_x()) - pose.median_x)
    }))
}

/// Samples the ends of the runs in [`CONTOUR_ROW_COUNT`] rows of up to [`MAX_POSE_COUNT`] `poses`.
fn sample_leg_contours(poses: &[SilhouettePose], cycle: &Range<f64>, frame: &LegReferenceFrame) -> Vec<LegContour> {
    let LegReferenceFrame {
        body_height,
        hip_height_ratio,
        ..
    } = *frame;
    let centre_x = frame.position_fit.predict(cycle.start.midpoint(cycle.end));
    let sample_contour = |pose: &SilhouettePose| {
        let origin = frame.locate_origin(pose);
        let row_spacing_ratio = TOP_ROW_RATIO * hip_height_ratio / CONTOUR_ROW_COUNT as f64;
        let runs =
            (0..CONTOUR_ROW_COUNT).flat_map(|row_index| pose.get_row((row_index as f64 + 0.5) * row_spacing_ratio));
        let leg_runs = runs.filter(|run| f64::from(run.get_width()) >= MIN_RUN_WIDTH_RATIO * body_height);
        let points = leg_runs.flat_map(|run| {
            [run.back, run.front].map(|x| PlaneVector {
                x: (f64::from(x) - origin.x) / body_height,
                y: (f64::from(run.top.midpoint(run.bottom)) - origin.y) / body_height,
            })
        });
        LegContour {
            phase: frame.compute_phase(pose),
            travel: (frame.position_fit.predict(pose.time_s) - centre_x) / body_height,
            points: points.collect(),
        }
    };
    stats::sample_indices_evenly(poses.len(), MAX_POSE_COUNT)
        .map(|pose_index| sample_contour(&poses[pose_index]))
        .collect()
}
