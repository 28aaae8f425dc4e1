//! The trajectory of one person through the lane.

use std::f64::consts::TAU;

use super::body::BodyModel;
use super::person::SimulatedPerson;
use crate::capture::LaneSide;
use crate::io::clock::MonotonicTime;

const STOP_DURATION_S: f64 = 2.0;
/// Where a person stops or turns back, as a fraction of the distance from the entry point to the middle of the view.
const MIDWAY_FRACTION: f64 = 0.85;
/// Running speed relative to walking speed.
const RUN_SPEED_RATIO: f64 = 2.2;
/// Running cadence relative to walking cadence.
const RUN_CADENCE_RATIO: f64 = 1.4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MotionType {
    Walk,
    Run,
    Wheelchair,
    /// Stops near the middle of the view for `STOP_DURATION_S`.
    StopMidway,
    TurnBack,
    /// Stands indefinitely at this fraction of the distance from the middle to the edge of the view.
    Stand(f64),
}

#[derive(Clone, Debug)]
pub struct LaneCrossing {
    pub person: SimulatedPerson,
    pub motion_type: MotionType,
    pub entry_side: LaneSide,
    /// The distance from the centre line of the lane, positive away from the camera.
    pub offset_m: f64,
    /// When the person is at the entry point, just outside the view.
    pub start_time: MonotonicTime,
}

/// The position and pose of a person at one time.
pub(super) struct WalkerState {
    /// Along the lane, positive to the right of the middle of the view.
    pub position_m: f64,
    /// From the centre line of the lane, positive away from the camera.
    pub offset_m: f64,
    pub vertical_offset_m: f64,
    /// 1 when facing right, and -1 when facing left.
    pub direction_sign: f64,
    pub stature_m: f64,
    pub body: BodyModel,
}

impl LaneCrossing {
    pub fn new_walk(person: SimulatedPerson, entry_side: LaneSide, start_time: MonotonicTime) -> Self {
        Self {
            person,
            motion_type: MotionType::Walk,
            entry_side,
            offset_m: 0.0,
            start_time,
        }
    }

    /// `half_length_m` is the distance from the middle of the view to the entry point. Returns `None` before
    /// `start_time`, and after the person has left the lane.
    pub(super) fn compute_walker_state(&self, time: MonotonicTime, half_length_m: f64) -> Option<WalkerState> {
        let person = &self.person;
        let elapsed_s = time.get_seconds_since(self.start_time);
        let midway_s = MIDWAY_FRACTION * half_length_m / person.speed_mps;
        // The distance from the entry point, expressed as time at walking speed.
        let mut progress_s = elapsed_s;
        let mut phase = elapsed_s / person.period_s;
        let mut motion_scale = 1.0;
        let mut vertical_offset_m = 0.0;
        match self.motion_type {
            MotionType::Walk | MotionType::Wheelchair => {}
            MotionType::Run => {
                progress_s *= RUN_SPEED_RATIO;
                phase *= RUN_CADENCE_RATIO;
                // A runner is highest in the flight phase, when the legs are apart.
                vertical_offset_m = 0.035 * person.stature_m * (1.0 + (2.0 * TAU * phase).cos());
            }
            MotionType::StopMidway => {
                progress_s -= (elapsed_s - midway_s).clamp(0.0, STOP_DURATION_S);
                phase = progress_s / person.period_s;
                let time_from_stop_s = (elapsed_s - midway_s - STOP_DURATION_S).max(midway_s - elapsed_s);
                motion_scale = (3.0 * time_from_stop_s).clamp(0.0, 1.0);
            }
            MotionType::TurnBack => progress_s = midway_s - (elapsed_s - midway_s).abs(),
            MotionType::Stand(fraction) => {
                progress_s = (1.0 - fraction) * half_length_m / person.speed_mps;
                motion_scale = 0.0;
            }
        }
        let entry_sign = if self.entry_side == LaneSide::Left { 1.0 } else { -1.0 };
        let position_m = -entry_sign * half_length_m + entry_sign * person.speed_mps * progress_s;
        let has_turned_back = self.motion_type == MotionType::TurnBack && elapsed_s > midway_s;
        (elapsed_s >= 0.0 && position_m.abs() <= half_length_m).then(|| WalkerState {
            position_m,
            offset_m: self.offset_m,
            vertical_offset_m,
            direction_sign: if has_turned_back { -entry_sign } else { entry_sign },
            stature_m: person.stature_m,
            body: match self.motion_type {
                MotionType::Wheelchair => BodyModel::from_wheelchair_phase(person, phase),
                _ => BodyModel::from_gait_phase(person, phase, motion_scale),
            },
        })
    }
}
