//! The joints that leave the pose model's module: the trunk and the legs, with no face, arm or hand.

/// In pixels, from the top left corner of the frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ImagePoint {
    pub x: f64,
    pub y: f64,
}

impl ImagePoint {
    /// Returns `self` at a `fraction` of 0, and `end` at 1.
    #[must_use]
    pub fn interpolate_to(self, end: Self, fraction: f64) -> Self {
        Self {
            x: self.x + fraction * (end.x - self.x),
            y: self.y + fraction * (end.y - self.y),
        }
    }

    pub fn compute_distance(self, other: Self) -> f64 {
        (self.x - other.x).hypot(self.y - other.y)
    }

    /// The direction of `end` in radians, from straight down towards the right.
    fn compute_angle_to(self, end: Self) -> f64 {
        (end.x - self.x).atan2(end.y - self.y)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct LegJoints {
    pub knee: ImagePoint,
    pub ankle: ImagePoint,
    pub heel: ImagePoint,
    pub toe: ImagePoint,
    /// The log odds that the foot is visible rather than hidden.
    pub foot_visibility: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Skeleton {
    /// The model's estimate of the top of the body, without a hat.
    pub crown: ImagePoint,
    /// Midway between the shoulders.
    pub shoulder: ImagePoint,
    /// Midway between the hips.
    pub hip: ImagePoint,
    /// In a side view, the model can swap them from one frame to the next.
    pub legs: [LegJoints; 2],
}

impl Skeleton {
    /// The row of the lowest heel or toe.
    pub fn get_sole_y(&self) -> f64 {
        let [first, second] = self.legs.map(|leg| leg.heel.y.max(leg.toe.y));
        first.max(second)
    }

    pub fn get_height(&self) -> f64 {
        self.get_sole_y() - self.crown.y
    }

    /// The mean horizontal extent from heel to toe, relative to body height. It is positive if the feet point right.
    pub fn compute_facing_ratio(&self) -> f64 {
        let [first, second] = self.legs.map(|leg| leg.toe.x - leg.heel.x);
        (first + second) / 2.0 / self.get_height()
    }

    /// The flexion of the more flexed knee, in degrees.
    pub fn compute_max_knee_flexion_deg(&self) -> f64 {
        let [first, second] =
            (self.legs).map(|leg| (self.hip.compute_angle_to(leg.knee) - leg.knee.compute_angle_to(leg.ankle)).abs());
        first.max(second).to_degrees()
    }
}
