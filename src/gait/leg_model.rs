//! One leg as three tapered capsules, and the signed distance from a point to its outline.
//!
//! Lengths are fractions of body height, and angles are in radians. x points forwards and y upwards.

use std::ops::{Index, IndexMut};

/// The foot's shape. Its axis is this far below the ankle, and extends from the heel to the toe.
const FOOT_AXIS_DEPTH: f64 = 0.02;
const HEEL_OFFSET: f64 = 0.012;
/// Keeps the direction from a capsule's axis to a point on that axis finite.
const MIN_AXIS_DISTANCE: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LegParameter {
    HipX,
    HipY,
    /// Forwards from straight down.
    ThighAngle,
    /// Flexion: 0 is a straight leg.
    KneeAngle,
    /// Toes down from the horizontal.
    FootAngle,
    ThighLength,
    ShankLength,
    /// From below the ankle to the centre of the toe.
    FootLength,
    HipRadius,
    KneeRadius,
    /// What the calf adds to the back of the shank, at its middle.
    CalfDepth,
    AnkleRadius,
    FootRadius,
}

impl LegParameter {
    pub fn is_angle(self) -> bool {
        matches!(self, Self::ThighAngle | Self::KneeAngle | Self::FootAngle)
    }
}

pub const LEG_PARAMETER_COUNT: usize = LegParameter::FootRadius as usize + 1;

/// A value for each [`LegParameter`].
#[derive(Clone, Copy, Debug, Default)]
pub struct LegVector(pub [f64; LEG_PARAMETER_COUNT]);

impl Index<LegParameter> for LegVector {
    type Output = f64;

    fn index(&self, parameter: LegParameter) -> &f64 {
        &self.0[parameter as usize]
    }
}

impl IndexMut<LegParameter> for LegVector {
    fn index_mut(&mut self, parameter: LegParameter) -> &mut f64 {
        &mut self.0[parameter as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct PlaneVector {
    pub x: f64,
    pub y: f64,
}

impl PlaneVector {
    /// The unit vector at `angle` forwards from straight down.
    pub fn from_angle(angle: f64) -> Self {
        let (sine, cosine) = angle.sin_cos();
        Self { x: sine, y: -cosine }
    }

    pub fn add_scaled(self, other: Self, scale: f64) -> Self {
        Self {
            x: self.x + scale * other.x,
            y: self.y + scale * other.y,
        }
    }

    fn subtract_vector(self, other: Self) -> Self {
        self.add_scaled(other, -1.0)
    }

    fn compute_dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    fn compute_cross(self, other: Self) -> f64 {
        self.x * other.y - self.y * other.x
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LegSegment {
    Thigh,
    Shank,
    Foot,
}

#[derive(Clone, Copy)]
struct Capsule {
    segment: LegSegment,
    start: PlaneVector,
    /// A unit vector.
    direction: PlaneVector,
    length: f64,
    start_radius: f64,
    end_radius: f64,
    /// The maximum of a parabolic bulge on the rear side.
    bulge_depth: f64,
}

impl Capsule {
    fn project_point(&self, point: PlaneVector) -> OutlineProjection {
        let from_start = point.subtract_vector(self.start);
        let axis_fraction = (from_start.compute_dot(self.direction) * self.length.recip()).clamp(0.0, 1.0);
        let offset = from_start.add_scaled(self.direction, -axis_fraction * self.length);
        let radius = self.start_radius + axis_fraction * (self.end_radius - self.start_radius);
        let is_behind = self.direction.compute_cross(offset) < 0.0;
        let bulge_fraction = if is_behind {
            4.0 * axis_fraction * (1.0 - axis_fraction)
        } else {
            0.0
        };
        OutlineProjection {
            segment: self.segment,
            distance: offset.compute_dot(offset).sqrt() - radius - bulge_fraction * self.bulge_depth,
            bulge_fraction,
            axis_fraction,
            offset,
        }
    }
}

/// A point's position relative to the nearest capsule of a leg.
#[derive(Clone, Copy)]
pub struct OutlineProjection {
    pub segment: LegSegment,
    /// To the outline. It is negative inside the leg.
    pub distance: f64,
    /// The nearest position on the capsule's axis, from 0 at its start to 1 at its end.
    axis_fraction: f64,
    /// The fraction of the capsule's `bulge_depth` that applies there.
    bulge_fraction: f64,
    /// From that position to the point.
    offset: PlaneVector,
}

pub struct LegOutline {
    /// In the order of [`LegSegment`].
    capsules: [Capsule; 3],
    ankle: PlaneVector,
}

impl LegOutline {
    pub fn from_parameters(parameters: &LegVector) -> Self {
        use LegParameter::*;
        let thigh = Capsule {
            segment: LegSegment::Thigh,
            start: PlaneVector {
                x: parameters[HipX],
                y: parameters[HipY],
            },
            direction: PlaneVector::from_angle(parameters[ThighAngle]),
            length: parameters[ThighLength],
            start_radius: parameters[HipRadius],
            end_radius: parameters[KneeRadius],
            bulge_depth: 0.0,
        };
        let shank = Capsule {
            segment: LegSegment::Shank,
            start: thigh.start.add_scaled(thigh.direction, thigh.length),
            direction: PlaneVector::from_angle(parameters[ThighAngle] - parameters[KneeAngle]),
            length: parameters[ShankLength],
            start_radius: parameters[KneeRadius],
            end_radius: parameters[AnkleRadius],
            bulge_depth: parameters[CalfDepth],
        };
        let ankle = shank.start.add_scaled(shank.direction, shank.length);
        let sole_normal = PlaneVector::from_angle(-parameters[FootAngle]);
        let foot_direction = PlaneVector {
            x: -sole_normal.y,
            y: sole_normal.x,
        };
        let foot = Capsule {
            segment: LegSegment::Foot,
            start: (ankle.add_scaled(sole_normal, FOOT_AXIS_DEPTH)).add_scaled(foot_direction, -HEEL_OFFSET),
            direction: foot_direction,
            length: HEEL_OFFSET + parameters[FootLength],
            start_radius: parameters[FootRadius],
            end_radius: parameters[FootRadius],
            bulge_depth: 0.0,
        };
        Self {
            capsules: [thigh, shank, foot],
            ankle,
        }
    }

    #[inline]
    pub fn project_point(&self, point: PlaneVector) -> OutlineProjection {
        let select_nearer = |a: OutlineProjection, b: OutlineProjection| if a.distance <= b.distance { a } else { b };
        let [thigh, shank, foot] = &self.capsules;
        let upper_projection = select_nearer(thigh.project_point(point), shank.project_point(point));
        select_nearer(upper_projection, foot.project_point(point))
    }

    /// The derivatives of the outline's outward displacement at `projection`, which is the negated distance.
    #[inline]
    pub fn compute_gradient(&self, projection: &OutlineProjection) -> LegVector {
        use LegParameter::*;
        let OutlineProjection {
            axis_fraction, offset, ..
        } = *projection;
        let [thigh, shank, foot] = &self.capsules;
        let capsule = &self.capsules[projection.segment as usize];
        let axis_point = (capsule.start).add_scaled(capsule.direction, axis_fraction * capsule.length);
        let axis_distance = offset.compute_dot(offset).sqrt().max(MIN_AXIS_DISTANCE);
        let normal = PlaneVector {
            x: offset.x / axis_distance,
            y: offset.y / axis_distance,
        };
        let differentiate_rotation =
            |pivot: PlaneVector, point: PlaneVector| point.subtract_vector(pivot).compute_cross(normal);

        let mut gradient = LegVector::default();
        gradient[HipX] = normal.x;
        gradient[HipY] = normal.y;
        gradient[ThighLength] = thigh.direction.compute_dot(normal);
        // The foot's angle is absolute, so the hip and the knee translate the foot without rotating it.
        let rotated_point = match projection.segment {
            LegSegment::Thigh | LegSegment::Shank => axis_point,
            LegSegment::Foot => self.ankle,
        };
        gradient[ThighAngle] = differentiate_rotation(thigh.start, rotated_point);
        match projection.segment {
            LegSegment::Thigh => {
                gradient[ThighLength] *= axis_fraction;
                gradient[HipRadius] = 1.0 - axis_fraction;
                gradient[KneeRadius] = axis_fraction;
            }
            LegSegment::Shank => {
                gradient[KneeAngle] = -differentiate_rotation(shank.start, rotated_point);
                gradient[ShankLength] = axis_fraction * shank.direction.compute_dot(normal);
                gradient[KneeRadius] = 1.0 - axis_fraction;
                gradient[CalfDepth] = projection.bulge_fraction;
                gradient[AnkleRadius] = axis_fraction;
            }
            LegSegment::Foot => {
                gradient[KneeAngle] = -differentiate_rotation(shank.start, rotated_point);
                gradient[FootAngle] = -differentiate_rotation(self.ankle, axis_point);
                gradient[ShankLength] = shank.direction.compute_dot(normal);
                gradient[FootLength] = axis_fraction * foot.direction.compute_dot(normal);
                gradient[FootRadius] = 1.0;
            }
        }
        gradient
    }
}
