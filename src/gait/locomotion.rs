//! Distinguishes walking from other kinds of locomotion.
//!
//! Walking is an inverted pendulum: the head is lowest when the legs are apart. In running it is highest when the legs
//! are apart, and hopping, skipping and galloping have a large vertical amplitude. Amplitudes are relative to body
//! height.

use super::pose::{self, SilhouettePose};
use super::sinusoid::Sinusoid;
use crate::math::stats;

/// The head's amplitude is 0.01 to 0.03 in walking, including a limp, and 0.045 or more in hopping and galloping.
const MAX_HEAD_AMPLITUDE_RATIO: f64 = 0.038;
/// A larger head amplitude in phase with the leg spread indicates a flight phase.
const MAX_IN_PHASE_RISE_RATIO: f64 = 0.013;
/// Above this amplitude, the head must be in antiphase with the leg spread.
const SIGNIFICANT_HEAD_AMPLITUDE_RATIO: f64 = 0.022;
/// Antiphase means that the cosine of the phase difference is at most this.
const MAX_ANTIPHASE_COSINE: f64 = -0.3;
/// The leg spread's amplitude exceeds this even in a shuffle or under a long skirt, but not on wheels or in a
/// two-footed jump.
const MIN_LEG_AMPLITUDE_RATIO: f64 = 0.008;
/// A wheelchair's leg spread exceeds this. That of a trunk, seen above a barrier, is under 0.09.
const MIN_WHEELED_SPREAD_RATIO: f64 = 0.12;
/// The median deviation of the leg spread is below this on wheels, and several times as large in walking.
const MAX_WHEELED_DEVIATION_RATIO: f64 = 0.003;

/// Whether the lower body is wide and rigid. Its outline would otherwise pass for a second person, or for hidden legs.
pub fn is_on_wheels(poses: &[SilhouettePose]) -> bool {
    let spreads: Vec<f64> = (poses.iter())
        .map(|pose| pose.compute_leg_spread() / pose.get_height())
        .collect();
    let median_spread = stats::compute_median(spreads.iter().copied());
    let deviation = stats::compute_median(spreads.iter().map(|spread| (spread - median_spread).abs()));
    median_spread > MIN_WHEELED_SPREAD_RATIO && deviation < MAX_WHEELED_DEVIATION_RATIO
}

pub fn is_walking(poses: &[SilhouettePose], step_duration_s: f64) -> bool {
    let height = pose::compute_mean_height(poses);
    let leg_spread = Sinusoid::fit(poses, SilhouettePose::compute_leg_spread, step_duration_s);
    let head_per_step = Sinusoid::fit(poses, |pose| pose.top, step_duration_s);
    let head_per_stride = Sinusoid::fit(poses, |pose| pose.top, 2.0 * step_duration_s);
    let head_amplitude_ratio = head_per_step.amplitude / height;
    let in_phase_ratio = head_per_step.compute_in_phase_amplitude(leg_spread, step_duration_s) / height;

    let has_leg_motion = leg_spread.amplitude / height > MIN_LEG_AMPLITUDE_RATIO;
    let is_jumping = head_amplitude_ratio.max(head_per_stride.amplitude / height) > MAX_HEAD_AMPLITUDE_RATIO;
    let has_flight_phase = in_phase_ratio > MAX_IN_PHASE_RISE_RATIO
        || (head_amplitude_ratio > SIGNIFICANT_HEAD_AMPLITUDE_RATIO
            && in_phase_ratio > MAX_ANTIPHASE_COSINE * head_amplitude_ratio);
    has_leg_motion && !is_jumping && !has_flight_phase
}
