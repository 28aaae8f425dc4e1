//! Decides whether the person at the screen may be taken to be the one who walked.
//!
//! The booth recognises nobody, so it goes by continuity. Once that is broken, a donation needs a new walk.

use super::{CapturedWalk, Screen};

/// After this long without input, the walker may have left and another person taken their place.
const MAX_IDLE_S: f64 = 30.0;
/// The same limit on the consent screen, which takes longer to read.
const MAX_CONSENT_IDLE_S: f64 = 45.0;
/// The same limit once another person has walked the lane, as they will expect the screen to show their own walk.
const MAX_IDLE_AT_OTHER_WALK_S: f64 = 10.0;
/// Two passes by one person differ in height by less than this fraction.
const MAX_HEIGHT_DIFFERENCE_RATIO: f32 = 0.06;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WalkOwnership {
    #[default]
    Continuous,
    Uncertain,
}

impl WalkOwnership {
    /// Records a walk that the visit did not ask for, and that ended after `idle_s` without input.
    pub(super) fn record_other_walk(&mut self, idle_s: f64) {
        if idle_s > MAX_IDLE_AT_OTHER_WALK_S {
            *self = Self::Uncertain;
        }
    }
}

/// Whether the walker may have left `screen`, which has had no input for `idle_s`.
pub(super) fn is_unattended(screen: &Screen, idle_s: f64) -> bool {
    match screen {
        Screen::Consent(_) => idle_s > MAX_CONSENT_IDLE_S,
        // The donor has agreed already. Only staff, who see who is at the screen, can continue from here.
        Screen::Guardian { .. } => false,
        _ => idle_s > MAX_IDLE_S,
    }
}

/// Always true without a calibration, which gives everyone one height.
pub(super) fn has_similar_height(a: &CapturedWalk, b: &CapturedWalk) -> bool {
    (a.replay.height_m / b.replay.height_m - 1.0).abs() < MAX_HEIGHT_DIFFERENCE_RATIO
}

/// Whether `second` can be the walker of `first`, on the way back along the lane to the screen.
pub(super) fn is_return_trip(first: &CapturedWalk, second: &CapturedWalk) -> bool {
    first.replay.is_to_scale && first.replay.direction != second.replay.direction && has_similar_height(first, second)
}
