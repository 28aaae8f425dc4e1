//! Turns a tracklet's silhouettes into a gait cycle, its GEI and gait measures, or into a rejection reason.
//! Independent of colour images and devices.

pub mod calibration;
mod carrying;
mod columns;
mod gei;
mod geometry;
mod joint_curves;
mod joints;
mod leg_fit;
mod leg_model;
mod limbs;
mod locomotion;
mod measures;
mod normalise;
mod outline_checks;
mod pace;
mod period;
mod pose;
mod proportions;
mod replay;
mod scene;
mod shape;
mod sinusoid;
mod skeleton_checks;
pub mod svm;
mod trajectory;
mod trunk;
pub mod vectors;
mod walk;
mod walk_calibration;

use serde::{Deserialize, Serialize};

use crate::vision::Detection;

pub use carrying::CarryingLabel;
pub use columns::MeasureColumns;
pub use gei::{DownsampledGei, Gei, NormalisedSilhouette};
pub use geometry::{CameraGeometry, CameraProjection, ProjectedPoint, UnprojectedRow};
pub use joint_curves::{FourierSeries, JointCurves};
pub use joints::{JointAngleCurves, JointAngles, LegPose, LegProportions};
pub use measures::GaitMeasures;
pub use proportions::{GeiProportions, LegMeasures};
pub use replay::{ReplayPose, WalkReplay};
pub use scene::SceneSettings;
pub use walk::{MeasuredWalk, build_unmeasured_walk, compute_sequence_gei, measure_walk};
pub use walk_calibration::solve_geometry_from_walk;

/// The ratio of mean walking height to standing height.
pub const WALKING_HEIGHT_RATIO: f64 = 0.987;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WalkDirection {
    LeftToRight,
    RightToLeft,
}

impl WalkDirection {
    #[must_use]
    pub fn to_opposite(self) -> Self {
        match self {
            Self::LeftToRight => Self::RightToLeft,
            Self::RightToLeft => Self::LeftToRight,
        }
    }

    /// The factor that makes a displacement in image columns positive in this direction.
    pub fn get_sign(self) -> f64 {
        match self {
            Self::LeftToRight => 1.0,
            Self::RightToLeft => -1.0,
        }
    }
}

/// Why a tracklet cannot be measured. The messages are shown to users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum RejectionReason {
    #[error("more than one person was in the same place")]
    SeveralPeople,
    #[error("part of the body was out of the picture")]
    CutOff,
    #[error(
        "it was not a person walking steadily forwards: a stop, a turn, a run, a hop, a backward walk or no person"
    )]
    NotWalking,
    #[error("less than one whole gait cycle was in view")]
    TooShort,
    #[error("the silhouette was broken, the head or the feet were hidden, or the feet were not on the lane")]
    PoorSilhouette,
    #[error("the camera moved during the walk")]
    CameraMoved,
    #[error("the measured pace or size was outside the range of human walking")]
    Implausible,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rejection {
    pub reason: RejectionReason,
    /// The frame that best shows the cause. For a property of the whole walk, it is the middle frame.
    pub frame_index: u64,
}

impl RejectionReason {
    pub const ALL: [Self; 7] = [
        Self::SeveralPeople,
        Self::CutOff,
        Self::NotWalking,
        Self::TooShort,
        Self::PoorSilhouette,
        Self::CameraMoved,
        Self::Implausible,
    ];

    fn at_detection(self, detection: &Detection) -> Rejection {
        Rejection {
            reason: self,
            frame_index: detection.frame_index,
        }
    }

    /// The stable identifier used in machine-readable output.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::SeveralPeople => "several_people",
            Self::CutOff => "cut_off",
            Self::NotWalking => "not_walking",
            Self::TooShort => "too_short",
            Self::PoorSilhouette => "poor_silhouette",
            Self::CameraMoved => "camera_moved",
            Self::Implausible => "implausible",
        }
    }
}
