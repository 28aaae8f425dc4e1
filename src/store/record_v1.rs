//! The types that record version 1 stored in place of the current ones. They are frozen, and are only read.

use serde::Deserialize;

use crate::age::GaitObservation;
use crate::gait::{DownsampledGei, GaitMeasures};

/// [`GaitMeasures`] without the joint ranges.
#[derive(Clone, Deserialize)]
pub(super) struct GaitMeasuresV1 {
    period_s: Option<f64>,
    cadence_spm: Option<f64>,
    speed_mps: Option<f64>,
    step_length_m: Option<f64>,
    height_m: Option<f64>,
    step_length_share: Option<f64>,
    arm_swing_forward_share: Option<f64>,
    arm_swing_backward_share: Option<f64>,
    arm_symmetry: Option<f64>,
    leg_symmetry: Option<f64>,
    back_straightness_deg: Option<f64>,
    head_share: Option<f64>,
    belly_depth_share: Option<f64>,
}

impl From<GaitMeasuresV1> for GaitMeasures {
    fn from(measures: GaitMeasuresV1) -> Self {
        Self {
            period_s: measures.period_s,
            cadence_spm: measures.cadence_spm,
            speed_mps: measures.speed_mps,
            step_length_m: measures.step_length_m,
            height_m: measures.height_m,
            step_length_share: measures.step_length_share,
            arm_swing_forward_share: measures.arm_swing_forward_share,
            arm_swing_backward_share: measures.arm_swing_backward_share,
            arm_symmetry: measures.arm_symmetry,
            leg_symmetry: measures.leg_symmetry,
            back_straightness_deg: measures.back_straightness_deg,
            head_share: measures.head_share,
            belly_depth_share: measures.belly_depth_share,
            ..Self::default()
        }
    }
}

#[derive(Clone, Deserialize)]
pub(super) struct GaitObservationV1 {
    downsampled_gei: DownsampledGei,
    measures: GaitMeasuresV1,
}

impl From<GaitObservationV1> for GaitObservation {
    fn from(observation: GaitObservationV1) -> Self {
        Self {
            downsampled_gei: observation.downsampled_gei,
            measures: observation.measures.into(),
        }
    }
}
