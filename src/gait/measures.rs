//! The gait measures. `docs/measures.md` defines each value.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::limbs::{self, StepSequence};
use super::normalise::CropWindow;
use super::pose::{self, SilhouettePose};
use super::trunk::TrunkProfile;

/// A measure that could not be observed is `None`. Fields that end in `_share` are relative to body height.
///
/// This is stored in records: a change of fields needs a new record version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GaitMeasures {
    pub period_s: Option<f64>,
    pub cadence_spm: Option<f64>,
    pub speed_mps: Option<f64>,
    pub step_length_m: Option<f64>,
    pub height_m: Option<f64>,
    pub step_length_share: Option<f64>,
    pub arm_swing_forward_share: Option<f64>,
    pub arm_swing_backward_share: Option<f64>,
    pub arm_symmetry: Option<f64>,
    pub leg_symmetry: Option<f64>,
    pub back_straightness_deg: Option<f64>,
    pub head_share: Option<f64>,
    pub belly_depth_share: Option<f64>,
    pub hip_range_deg: Option<f64>,
    pub knee_range_deg: Option<f64>,
}

impl GaitMeasures {
    /// The trunk's angle forwards from upright.
    pub fn get_lean_deg(&self) -> Option<f64> {
        self.back_straightness_deg.map(|angle_deg| 90.0 - angle_deg)
    }
}

/// Computes the posture and limb measures, which are independent of scale. `centre_time_s` is the time at which the
/// person crosses the centre of the view.
pub(super) fn compute_body_measures(
    poses: &[SilhouettePose],
    windows: &[CropWindow],
    cycle: &Range<f64>,
    centre_time_s: f64,
) -> GaitMeasures {
    let trunk = TrunkProfile::from_cycle(poses, windows, cycle);
    let steps = StepSequence {
        poses,
        body_height: pose::compute_mean_height(poses),
        step_duration_s: (cycle.end - cycle.start) / 2.0,
        centre_time_s,
    };
    let speed = pose::fit_forward_position(poses).slope;
    let arm_swing = steps.compute_arm_swing(cycle, &trunk);
    GaitMeasures {
        step_length_share: Some(speed * steps.step_duration_s / steps.body_height),
        arm_swing_forward_share: limbs::average_observed_sides(arm_swing.forward),
        arm_swing_backward_share: limbs::average_observed_sides(arm_swing.backward),
        arm_symmetry: limbs::compute_symmetry(arm_swing.forward),
        leg_symmetry: limbs::compute_symmetry(steps.compute_step_length_ratios()),
        back_straightness_deg: trunk.compute_straightness_deg(),
        head_share: trunk.compute_head_ratio(),
        belly_depth_share: trunk.compute_belly_depth_ratio(),
        ..GaitMeasures::default()
    }
}
