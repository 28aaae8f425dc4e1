//! Arm swing and step length for each side of the body. Lengths are relative to body height.

use std::ops::Range;

use super::pose::{self, ProjectedRun, SilhouettePose};
use super::sinusoid::Sinusoid;
use super::trunk::TrunkProfile;
use crate::math::stats::{self, LinearFit};

/// The heights at which the hands are visible beside the body: above the swinging thighs and below the shoulders.
const HAND_BAND_RATIOS: Range<f64> = 0.44..0.74;
const HEAD_BAND_RATIOS: Range<f64> = 0.9..0.97;
const FOOT_BAND_RATIOS: Range<f64> = 0.0..0.07;
/// The height at which the trunk's axis is located.
const SHOULDER_HEIGHT_RATIO: f64 = 0.8;
/// The quantile of the reach over a cycle that is taken as the body's outline.
const BODY_OUTLINE_QUANTILE: f64 = 0.1;
/// A hand counts as observed if it extends this far beyond the body's outline.
const MIN_HAND_CLEARANCE_RATIO: f64 = 0.025;
const FOOT_LENGTH_RATIO: f64 = 0.15;
/// Excludes the tip of a cane, which is narrower than any foot.
const MIN_FOOT_WIDTH_RATIO: f64 = 0.03;
/// A step is used only if its peak is this fraction of a step duration from both ends of the sequence.
const END_MARGIN_STEP_FRACTION: f64 = 0.2;
/// A signal's peak is searched for within this fraction of a step duration from the leg spread's peak.
const PEAK_SEARCH_STEP_FRACTION: f64 = 0.3;

/// One value for each side of the body, in arbitrary order. A side that was not observed is `None`.
pub type SideValues = [Option<f64>; 2];

/// The peak reach of each hand from the trunk's axis.
pub struct ArmSwing {
    pub forward: SideValues,
    pub backward: SideValues,
}

pub struct StepSequence<'a> {
    pub poses: &'a [SilhouettePose],
    /// In the unit of `poses`.
    pub body_height: f64,
    pub step_duration_s: f64,
    /// The time at which the person crosses the centre of the view.
    pub centre_time_s: f64,
}

impl StepSequence<'_> {
    pub fn compute_arm_swing(&self, cycle: &Range<f64>, trunk: &TrunkProfile) -> ArmSwing {
        let iter_cycle_poses = || self.poses.iter().filter(|pose| cycle.contains(&pose.time_s));
        // The trunk's axis is located relative to the head, because the limbs displace each pose's `median_x`.
        let median_offset = stats::compute_mean(iter_cycle_poses().map(|pose| pose.median_x - compute_head_x(pose)));
        let axis_offset_ratio =
            median_offset / self.body_height + trunk.get_centre_x(SHOULDER_HEIGHT_RATIO).unwrap_or(0.0);

        let compute_peak_reaches = |sign: f64, get_signed_edge: fn(&ProjectedRun) -> f32| {
            let compute_reach = |pose: &SilhouettePose| {
                let edges = pose.get_band(HAND_BAND_RATIOS).iter().map(get_signed_edge);
                let outermost_edge = edges.map(f64::from).fold(f64::MIN, f64::max);
                (outermost_edge - sign * compute_head_x(pose)) / self.body_height - sign * axis_offset_ratio
            };
            let outline_reach = stats::compute_quantile(iter_cycle_poses().map(compute_reach), BODY_OUTLINE_QUANTILE);
            self.compute_side_peaks(compute_reach)
                .map(|peak| peak.filter(|&reach| reach > outline_reach + MIN_HAND_CLEARANCE_RATIO))
        };
        ArmSwing {
            forward: compute_peak_reaches(1.0, |run| run.front),
            backward: compute_peak_reaches(-1.0, |run| -run.back),
        }
    }

    /// Measures each leg's step as the peak span of the feet, less one foot length.
    pub fn compute_step_length_ratios(&self) -> SideValues {
        self.compute_side_peaks(|pose| {
            let (back, front) = pose
                .get_band(FOOT_BAND_RATIOS)
                .iter()
                .filter(|run| f64::from(run.get_width()) > MIN_FOOT_WIDTH_RATIO * self.body_height)
                .fold((f32::MAX, f32::MIN), |(back, front), run| {
                    (back.min(run.back), front.max(run.front))
                });
            (f64::from(front - back) / self.body_height - FOOT_LENGTH_RATIO).max(0.0)
        })
    }

    /// Returns the peak of a signal in the even steps and in the odd steps.
    ///
    /// Perspective lengthens the near limb's reach and shortens the far limb's, in proportion to the distance from the
    /// centre of the view. Each side's peaks are therefore fitted with a line, which is evaluated at `centre_time_s`.
    fn compute_side_peaks(&self, compute_signal: impl Fn(&SilhouettePose) -> f64) -> SideValues {
        let step_duration_s = self.step_duration_s;
        let phase_time_s = Sinusoid::fit(self.poses, SilhouettePose::compute_leg_spread, step_duration_s).peak_time_s;
        let centre_step_index = ((self.centre_time_s - phase_time_s) / step_duration_s).floor() as i32;
        let end_margin_s = END_MARGIN_STEP_FRACTION * step_duration_s;
        let usable_times_s = end_margin_s..pose::get_duration_s(self.poses) - end_margin_s;
        let find_peak_near = |time_s: f64| {
            self.poses
                .iter()
                .filter(|pose| (pose.time_s - time_s).abs() < PEAK_SEARCH_STEP_FRACTION * step_duration_s)
                .map(&compute_signal)
                .reduce(f64::max)
        };
        let fit_side_peak = |parity: i32| {
            let peaks: Vec<(f64, f64)> = (centre_step_index - 2..=centre_step_index + 3)
                .filter(|step_index| step_index.rem_euclid(2) == parity)
                .map(|step_index| phase_time_s + f64::from(step_index) * step_duration_s)
                .filter(|time_s| usable_times_s.contains(time_s))
                .filter_map(|time_s| Some((time_s, find_peak_near(time_s)?)))
                .collect();
            let &(first_time_s, _) = peaks.first()?;
            let &(last_time_s, _) = peaks.last()?;
            let time_s = (self.centre_time_s).clamp(first_time_s - step_duration_s, last_time_s + step_duration_s);
            Some(LinearFit::fit(peaks.iter().copied()).predict(time_s))
        };
        [fit_side_peak(0), fit_side_peak(1)]
    }
}

fn compute_head_x(pose: &SilhouettePose) -> f64 {
    let head_runs = pose.get_band(HEAD_BAND_RATIOS).iter();
    stats::compute_mean(head_runs.map(|run| f64::from(run.get_centre_x())))
}

pub fn average_observed_sides(values: SideValues) -> Option<f64> {
    let is_observed = values.iter().any(Option::is_some);
    is_observed.then(|| stats::compute_mean(values.into_iter().flatten()))
}

/// Returns the ratio of the smaller value to the larger, or `None` unless both are observed and positive.
pub fn compute_symmetry([first_side, second_side]: SideValues) -> Option<f64> {
    let (a, b) = first_side.zip(second_side)?;
    (a.min(b) > 0.0).then(|| a.min(b) / a.max(b))
}
