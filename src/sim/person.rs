//! The parameters of a simulated person: body proportions, gait, clothing and carried object.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_distr::StandardNormal;

use super::SimulationRng;
use crate::math::stats::interpolate_linear;

const GRAVITY_MPS2: f64 = 9.81;
/// The fraction of minors among the visitors of a museum that many children attend.
const MINOR_FRACTION: f64 = 0.45;
/// The age in years from which speed, arm swing and posture decline.
const DECLINE_ONSET_AGE: f64 = 60.0;
/// Typical stature, by age in years.
const HEIGHT_M_BY_AGE: [(f64, f64); 7] = [
    (2.0, 0.88),
    (4.0, 1.03),
    (8.0, 1.29),
    (13.0, 1.58),
    (17.0, 1.7),
    (55.0, 1.69),
    (95.0, 1.6),
];
/// Typical head length as a fraction of stature, by age in years.
const HEAD_RATIO_BY_AGE: [(f64, f64); 5] = [(2.0, 0.2), (4.0, 0.175), (8.0, 0.15), (13.0, 0.131), (17.0, 0.127)];
const SHIRT_COLOURS: [[u8; 3]; 7] = [
    [200, 40, 50],
    [240, 235, 225],
    [235, 150, 30],
    [120, 50, 150],
    [30, 30, 36],
    [235, 120, 170],
    [150, 150, 158],
];
const TROUSER_COLOURS: [[u8; 3]; 4] = [[28, 28, 32], [150, 120, 85], [110, 35, 45], [95, 90, 100]];
const SKIN_COLOURS: [[u8; 3]; 4] = [[240, 200, 175], [210, 160, 120], [160, 110, 75], [100, 65, 45]];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CarriedObject {
    None,
    /// Held in the near hand. That arm does not swing.
    Bag,
    Backpack,
    Cane,
}

#[derive(Clone, Debug)]
pub struct SimulatedPerson {
    pub age: f64,
    pub stature_m: f64,
    pub period_s: f64,
    pub speed_mps: f64,
    pub head_ratio: f64,
    pub abdomen_depth_ratio: f64,
    pub stoop_deg: f64,
    /// The swing amplitude of the near and the far arm, relative to the typical amplitude.
    pub arm_gain: [f64; 2],
    /// The swing amplitude of the far leg relative to the near leg. A value below 1 produces a limp.
    pub far_leg_gain: f64,
    /// The flexion of both knees, relative to the typical flexion. A value below 1 produces a stiff-knee gait.
    pub knee_gain: f64,
    pub carried_object: CarriedObject,
    pub top_colour: [u8; 3],
    pub trouser_colour: [u8; 3],
    pub skin_colour: [u8; 3],
}

impl SimulatedPerson {
    pub fn sample_with_random_age(rng: &mut SimulationRng) -> Self {
        let age = if rng.random_bool(MINOR_FRACTION) {
            rng.random_range(2.5..18.0)
        } else {
            rng.random_range(18.0..85.0)
        };
        Self::sample_with_age(age, rng)
    }

    /// The same body, acting another walk.
    #[must_use]
    pub fn with_pace(&self, speed_ratio: f64, stoop_deg: f64) -> Self {
        Self {
            speed_mps: speed_ratio * self.speed_mps,
            period_s: self.period_s / speed_ratio.sqrt(),
            arm_gain: self.arm_gain.map(|gain| speed_ratio * gain),
            stoop_deg,
            ..self.clone()
        }
    }

    pub fn sample_with_age(age: f64, rng: &mut SimulationRng) -> Self {
        let decline_years = (age - DECLINE_ONSET_AGE).max(0.0);
        let stature_m = interpolate_linear(&HEIGHT_M_BY_AGE, age) * sample_scale_factor(0.04, rng);
        let speed_factor = sample_scale_factor(0.08, rng) * (1.0 - 0.006 * decline_years);
        let arm_gain = sample_scale_factor(0.2, rng) * (1.0 - 0.01 * decline_years);
        Self {
            age,
            stature_m,
            // Dynamic similarity: speed and period both scale with the square root of stature.
            speed_mps: 0.29 * speed_factor * (GRAVITY_MPS2 * stature_m).sqrt(),
            period_s: 2.55 * sample_scale_factor(0.03, rng) * (stature_m / GRAVITY_MPS2 / speed_factor).sqrt(),
            head_ratio: interpolate_linear(&HEAD_RATIO_BY_AGE, age) * sample_scale_factor(0.03, rng),
            abdomen_depth_ratio: (0.125 + 0.0005 * (age - 14.0).abs()) * sample_scale_factor(0.07, rng),
            stoop_deg: 2.0 * sample_scale_factor(0.5, rng) + 0.25 * decline_years,
            arm_gain: [arm_gain * sample_scale_factor(0.06, rng), arm_gain],
            far_leg_gain: 1.0,
            knee_gain: 1.0,
            carried_object: CarriedObject::None,
            top_colour: sample_colour(&SHIRT_COLOURS, rng),
            trouser_colour: sample_colour(&TROUSER_COLOURS, rng),
            skin_colour: sample_colour(&SKIN_COLOURS, rng),
        }
    }
}

/// Samples a normal distribution with a mean of 1, clamped to two standard deviations.
fn sample_scale_factor(standard_deviation: f64, rng: &mut SimulationRng) -> f64 {
    1.0 + standard_deviation * rng.sample::<f64, _>(StandardNormal).clamp(-2.0, 2.0)
}

fn sample_colour(palette: &[[u8; 3]], rng: &mut SimulationRng) -> [u8; 3] {
    *palette.choose(rng).expect("`palette` is not empty")
}
