//! The pose of a person at one phase of the gait cycle, as tapered capsules. Lengths are fractions of stature.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use super::person::{CarriedObject, SimulatedPerson};
use crate::gait::{JointAngles, JointCurves};
use crate::math::stats;

const HAIR_COLOUR: [u8; 3] = [62, 42, 34];
const SHOE_COLOUR: [u8; 3] = [70, 45, 50];
const CARRIED_OBJECT_COLOUR: [u8; 3] = [150, 80, 45];
/// The step length, as a fraction of stature, at which the fitted joint curves produce no foot sliding.
const REFERENCE_STEP_LENGTH_RATIO: f64 = 0.43;
/// The vertical displacement of the hips at the reference step length, as a fraction of leg length.
const HIP_DROP_RATIO: f64 = 0.06;
const HAND_RADIUS: f64 = 0.02;
const LEG_DEPTH_OFFSET: f64 = 0.04;
const ARM_DEPTH_OFFSET: f64 = 0.11;
const CARRIED_OBJECT_DEPTH_OFFSET: f64 = 0.08;
/// The hips are the origin while a pose is built.
const HIP_DISC: Disc = Disc::new(0.0, 0.0, 0.062);
/// The number of phases at which the ground truth samples one gait cycle.
const GROUND_TRUTH_SAMPLE_COUNT: u32 = 60;

/// In a `BodyModel`, `x` points forwards and `y` upwards from the floor under the hips.
#[derive(Clone, Copy)]
pub struct Disc {
    pub x: f64,
    pub y: f64,
    pub radius: f64,
}

impl Disc {
    const fn new(x: f64, y: f64, radius: f64) -> Self {
        Self { x, y, radius }
    }
}

/// The convex hull of two discs.
#[derive(Clone, Copy)]
pub struct Limb {
    pub ends: [Disc; 2],
    /// Positive towards the camera.
    pub depth_offset: f64,
    pub colour: [u8; 3],
}

impl Limb {
    fn new(ends: [Disc; 2], depth_offset: f64, colour: [u8; 3]) -> Self {
        Self {
            ends,
            depth_offset,
            colour,
        }
    }
}

pub struct BodyModel {
    /// In drawing order, the furthest from the camera first.
    pub limbs: Vec<Limb>,
    /// The forward distance of the near and the far hand from the chest.
    hand_offsets: [f64; 2],
    /// Of the far and the near leg, as drawn.
    joint_angles: [JointAngles; 2],
    hip_height: f64,
}

impl BodyModel {
    /// `phase` is in gait cycles. `motion_scale` is 0 when standing and 1 at full speed.
    pub fn from_gait_phase(person: &SimulatedPerson, phase: f64, motion_scale: f64) -> Self {
        let builder = LimbBuilder::new(person, motion_scale);
        let step_scale =
            motion_scale * person.speed_mps * person.period_s / 2.0 / person.stature_m / REFERENCE_STEP_LENGTH_RATIO;
        let floor_y = builder.compute_floor_y(phase, step_scale);

        let [near_arm_gain, far_arm_gain] = person.arm_gain;
        let is_holding_object = matches!(person.carried_object, CarriedObject::Bag | CarriedObject::Cane);
        let near_arm_gain = if is_holding_object { 0.0 } else { near_arm_gain };
        let near_arm = builder.build_arm(phase, near_arm_gain, ARM_DEPTH_OFFSET);
        let far_arm = builder.build_arm(phase + 0.5, far_arm_gain, -ARM_DEPTH_OFFSET);
        let near_hand = get_hand_disc(&near_arm);
        let far_hand = get_hand_disc(&far_arm);

        let mut legs = [
            builder.build_leg(phase + 0.5, step_scale * person.far_leg_gain, -LEG_DEPTH_OFFSET),
            builder.build_leg(phase, step_scale, LEG_DEPTH_OFFSET),
        ];
        scale_legs_to_floor(legs.as_flattened_mut(), floor_y);

        let mut limbs = far_arm.to_vec();
        limbs.extend(legs.as_flattened());
        limbs.extend(builder.build_trunk_and_head());
        limbs.extend(near_arm);
        limbs.extend(builder.build_carried_object(phase, near_hand, floor_y));
        for disc in limbs.iter_mut().flat_map(|limb| &mut limb.ends) {
            disc.y -= floor_y;
        }
        let chest_x = builder.compute_chest_disc().x;
        Self {
            limbs,
            hand_offsets: [near_hand, far_hand].map(|hand| hand.x - chest_x),
            joint_angles: legs.each_ref().map(compute_joint_angles),
            hip_height: -floor_y,
        }
    }

    /// A person who is seated in a wheelchair, and pushes its rim once in each `phase`.
    pub fn from_wheelchair_phase(person: &SimulatedPerson, phase: f64) -> Self {
        const SEAT_HEIGHT: f64 = 0.34;
        let builder = LimbBuilder::new(person, 0.0);
        let wheel = Disc::new(-0.01, 0.18 - SEAT_HEIGHT, 0.18);
        let castor = Disc::new(0.24, 0.035 - SEAT_HEIGHT, 0.035);
        let knee = Disc::new(0.25, 0.01, 0.036);
        let ankle = Disc::new(0.29, -0.23, 0.024);
        let toe = Disc::new(0.38, -0.25, 0.018);
        let push = (TAU * phase).sin();
        let shoulder = Disc::new(0.0, 0.27, 0.03);
        let elbow = Disc::new(-0.07 + 0.08 * push, 0.14 - 0.02 * push, 0.025);
        let hand = Disc::new(0.05 + 0.1 * push, 0.02, HAND_RADIUS);
        let back_rest = [Disc::new(-0.08, 0.0, 0.015), Disc::new(-0.11, 0.19, 0.015)];
        let mut limbs = builder.build_trunk_and_head().to_vec();
        limbs.extend(
            [[HIP_DISC, knee], [knee, ankle], [ankle, toe]].map(|ends| Limb::new(ends, 0.0, person.trouser_colour)),
        );
        limbs.extend(
            [[wheel; 2], [castor, Disc::new(0.2, 0.0, 0.012)], back_rest].map(|ends| Limb::new(ends, 0.0, SHOE_COLOUR)),
        );
        limbs.extend([[shoulder, elbow], [elbow, hand]].map(|ends| Limb::new(ends, 0.0, person.top_colour)));
        for disc in limbs.iter_mut().flat_map(|limb| &mut limb.ends) {
            disc.y += SEAT_HEIGHT;
        }
        Self {
            limbs,
            hip_height: SEAT_HEIGHT,
            ..Self::from_gait_phase(person, 0.0, 0.0)
        }
    }

    fn compute_height(&self) -> f64 {
        self.limbs
            .iter()
            .flat_map(|limb| limb.ends)
            .map(|disc| disc.y + disc.radius)
            .fold(0.0, f64::max)
    }
}

/// Builds the limbs of one person, in coordinates whose origin is at the hips.
struct LimbBuilder<'a> {
    person: &'a SimulatedPerson,
    curves: &'static JointCurves,
    motion_scale: f64,
    leg_length: f64,
    trunk_length: f64,
}

impl<'a> LimbBuilder<'a> {
    fn new(person: &'a SimulatedPerson, motion_scale: f64) -> Self {
        Self {
            person,
            curves: JointCurves::get_builtin(),
            motion_scale,
            leg_length: 0.55 * (1.0 - person.head_ratio),
            trunk_length: 0.45 * (1.0 - person.head_ratio),
        }
    }

    /// The hips move as an inverted pendulum on the stance leg, and are lowest when the legs are apart.
    fn compute_floor_y(&self, phase: f64, step_scale: f64) -> f64 {
        let drop_fraction = 0.5 + 0.5 * (2.0 * TAU * (phase - 0.02)).cos();
        -self.leg_length * (1.0 - 0.012 * self.motion_scale - HIP_DROP_RATIO * step_scale.powi(2) * drop_fraction)
    }

    /// The disc on the axis of the trunk at `distance` above the hips.
    fn compute_spine_disc(&self, distance: f64, radius: f64) -> Disc {
        compute_joint_position(HIP_DISC, PI - self.person.stoop_deg.to_radians(), distance, radius)
    }

    fn compute_abdomen_disc(&self) -> Disc {
        self.compute_spine_disc(0.33 * self.trunk_length, self.person.abdomen_depth_ratio / 2.0)
    }

    fn compute_chest_disc(&self) -> Disc {
        self.compute_spine_disc(0.76 * self.trunk_length, 0.06)
    }

    /// Returns the thigh, the shank and the foot.
    fn build_leg(&self, phase: f64, gain: f64, depth_offset: f64) -> [Limb; 3] {
        let Self {
            person,
            curves,
            motion_scale,
            leg_length,
            ..
        } = *self;
        let thigh_angle = motion_scale * curves.thigh.evaluate_angle(phase, gain / motion_scale.max(0.1));
        let shank_angle = thigh_angle - motion_scale * person.knee_gain * curves.knee.evaluate_angle(phase, 1.0);
        let foot_pitch = motion_scale * curves.foot.evaluate_angle(phase, 1.0);
        let hip = Disc::new(0.0, 0.0, 0.054);
        let knee = compute_joint_position(hip, thigh_angle, 0.47 * leg_length, 0.034);
        let ankle = compute_joint_position(knee, shank_angle, 0.46 * leg_length, 0.021);
        let sole = compute_joint_position(ankle, -foot_pitch, 0.02, 0.0);
        let heel = compute_joint_position(sole, FRAC_PI_2 - foot_pitch, -0.012, 0.022);
        let toe = compute_joint_position(sole, FRAC_PI_2 - foot_pitch, 0.1, 0.016);
        [
            Limb::new([hip, knee], depth_offset, person.trouser_colour),
            Limb::new([knee, ankle], depth_offset, person.trouser_colour),
            Limb::new([heel, toe], depth_offset, SHOE_COLOUR),
        ]
    }

    /// Returns the upper arm and the forearm.
    fn build_arm(&self, phase: f64, gain: f64, depth_offset: f64) -> [Limb; 2] {
        let Self {
            person,
            curves,
            motion_scale,
            trunk_length,
            ..
        } = *self;
        let upper_arm_angle = curves.upper_arm.evaluate_angle(phase, 1.3 * gain * motion_scale) - 0.06;
        let forearm_angle = upper_arm_angle + 0.55 * gain.min(1.0) * curves.elbow.evaluate_angle(phase, motion_scale);
        let shoulder = self.compute_spine_disc(0.82 * trunk_length, 0.03);
        let elbow = compute_joint_position(shoulder, upper_arm_angle, 0.42 * trunk_length, 0.024);
        let hand = compute_joint_position(elbow, forearm_angle, 0.48 * trunk_length, HAND_RADIUS);
        [
            Limb::new([shoulder, elbow], depth_offset, person.top_colour),
            Limb::new([elbow, hand], depth_offset, person.skin_colour),
        ]
    }

    fn build_trunk_and_head(&self) -> [Limb; 5] {
        let person = self.person;
        let head_length = person.head_ratio;
        let abdomen = self.compute_abdomen_disc();
        let chest = self.compute_chest_disc();
        let neck = self.compute_spine_disc(self.trunk_length + 0.3 * head_length, 0.026);
        let skull = self.compute_spine_disc(self.trunk_length + 0.58 * head_length, 0.42 * head_length);
        let Disc { x, y, .. } = skull;
        let face = Disc::new(x + 0.1 * head_length, y - 0.08 * head_length, 0.31 * head_length);
        let chin = Disc::new(x + 0.24 * head_length, y - 0.43 * head_length, 0.15 * head_length);
        [
            Limb::new([chest, neck], 0.0, person.skin_colour),
            Limb::new([HIP_DISC, abdomen], 0.0, person.top_colour),
            Limb::new([abdomen, chest], 0.0, person.top_colour),
            Limb::new([skull, skull], 0.0, HAIR_COLOUR),
            Limb::new([face, chin], 0.0, person.skin_colour),
        ]
    }

    fn build_carried_object(&self, phase: f64, hand: Disc, floor_y: f64) -> Option<Limb> {
        let ends = match self.person.carried_object {
            CarriedObject::None => return None,
            CarriedObject::Bag => [
                Disc::new(hand.x, hand.y - 0.06, 0.06),
                Disc::new(hand.x, hand.y - 0.1, 0.07),
            ],
            CarriedObject::Backpack => [self.compute_chest_disc(), self.compute_abdomen_disc()]
                .map(|disc| Disc::new(disc.x - 0.11, disc.y, 0.065)),
            CarriedObject::Cane => {
                let tip_x = 0.2 + 0.08 * (TAU * phase).cos();
                [
                    Disc::new(hand.x, hand.y, 0.007),
                    Disc::new(tip_x, floor_y + 0.02, 0.007),
                ]
            }
        };
        Some(Limb::new(ends, CARRIED_OBJECT_DEPTH_OFFSET, CARRIED_OBJECT_COLOUR))
    }
}

/// The disc at `distance` from `parent`. `angle` is in radians, forwards from straight down.
fn compute_joint_position(parent: Disc, angle: f64, distance: f64, radius: f64) -> Disc {
    Disc::new(
        parent.x + distance * angle.sin(),
        parent.y - distance * angle.cos(),
        radius,
    )
}

fn get_hand_disc([_, forearm]: &[Limb; 2]) -> Disc {
    forearm.ends[1]
}

fn compute_joint_angles([thigh, shank, _]: &[Limb; 3]) -> JointAngles {
    let compute_angle_deg = |limb: &Limb| {
        let [proximal, distal] = limb.ends;
        (distal.x - proximal.x).atan2(proximal.y - distal.y).to_degrees()
    };
    JointAngles {
        hip_deg: compute_angle_deg(thigh),
        knee_deg: compute_angle_deg(thigh) - compute_angle_deg(shank),
    }
}

/// Scales `legs` vertically about the hips, so that their lowest point is at `floor_y`.
fn scale_legs_to_floor(legs: &mut [Limb], floor_y: f64) {
    let scale = legs
        .iter()
        .flat_map(|limb| limb.ends)
        .map(|disc| (floor_y + disc.radius) / disc.y.min(-0.01))
        .fold(f64::MAX, f64::min);
    for disc in legs.iter_mut().flat_map(|limb| &mut limb.ends) {
        disc.y *= scale;
    }
}

/// The exact values of gait measures, computed from the joint positions.
#[derive(Clone, Copy, Debug)]
pub struct GaitGroundTruth {
    pub height_m: f64,
    /// The maximum reach of the near and the far arm, as fractions of `height_m`.
    pub arm_forward_ratio: [f64; 2],
    pub arm_backward_ratio: [f64; 2],
    /// The mean height of the hip joints, as a fraction of `height_m`.
    pub hip_height_ratio: f64,
    /// The ranges of motion, each averaged over both legs.
    pub hip_range_deg: f64,
    pub knee_range_deg: f64,
}

impl GaitGroundTruth {
    pub fn from_person(person: &SimulatedPerson) -> Self {
        let poses: Vec<BodyModel> = (0..GROUND_TRUTH_SAMPLE_COUNT)
            .map(|sample_index| f64::from(sample_index) / f64::from(GROUND_TRUTH_SAMPLE_COUNT))
            .map(|phase| BodyModel::from_gait_phase(person, phase, 1.0))
            .collect();
        let mean_height = stats::compute_mean(poses.iter().map(BodyModel::compute_height));
        let compute_reach_ratios = |direction_sign: f64| {
            std::array::from_fn(|arm_index| {
                let offsets = poses.iter().map(|pose| direction_sign * pose.hand_offsets[arm_index]);
                (stats::compute_quantile(offsets, 1.0) + HAND_RADIUS) / mean_height
            })
        };
        let compute_range_deg = |get_angle_deg: fn(JointAngles) -> f64| {
            stats::compute_mean((0..2).map(|leg_index| {
                let angles_deg = poses.iter().map(|pose| get_angle_deg(pose.joint_angles[leg_index]));
                stats::compute_quantile(angles_deg.clone(), 1.0) - stats::compute_quantile(angles_deg, 0.0)
            }))
        };
        Self {
            height_m: mean_height * person.stature_m,
            arm_forward_ratio: compute_reach_ratios(1.0),
            arm_backward_ratio: compute_reach_ratios(-1.0),
            hip_height_ratio: stats::compute_mean(poses.iter().map(|pose| pose.hip_height)) / mean_height,
            hip_range_deg: compute_range_deg(|angles| angles.hip_deg),
            knee_range_deg: compute_range_deg(|angles| angles.knee_deg),
        }
    }
}
