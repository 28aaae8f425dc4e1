//! The measures that the prior uses, transformed so that each is about normally distributed at one age.

use serde::{Deserialize, Serialize};

use super::GaitObservation;
use crate::gait::{GaitMeasures, GeiProportions, LegMeasures};

pub const MEASURE_COUNT: usize = 9;
/// The `belly_depth_share` at which [`transform_belly_ratio`] is zero, and has the slope of the logarithm.
pub const REFERENCE_BELLY_RATIO: f64 = 0.15;
/// A measure outside it, as in a corrupt import, counts as missing: its transform could overflow, and spoil the whole fit.
const USABLE_VALUE_RANGE: std::ops::RangeInclusive<f64> = 1e-6..=1e6;

/// One row of a table of measures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AgeMeasures {
    pub gait: GaitMeasures,
    pub legs: LegMeasures,
}

impl AgeMeasures {
    /// Takes from the GEI each proportion that `observation` lacks.
    pub fn from_observation(observation: &GaitObservation) -> Self {
        let measures = observation.measures;
        let proportions = GeiProportions::from_gei(&observation.downsampled_gei);
        Self {
            gait: GaitMeasures {
                back_straightness_deg: measures.back_straightness_deg.or(proportions.back_straightness_deg),
                head_share: measures.head_share.or(proportions.head_share),
                belly_depth_share: measures.belly_depth_share.or(proportions.belly_depth_share),
                ..measures
            },
            legs: proportions.legs,
        }
    }
}

/// A piece of evidence about a walker's age, in the order in which the model applies them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EvidenceKind {
    /// The age distribution of visitors, before anything is known of the walker.
    Visitors,
    Height,
    /// Speed, cadence and step length.
    Pace,
    /// The depths of the belly and the thigh, and the lengths of the legs and the head.
    Build,
    /// The angle of the back. Only donors teach its relation to age.
    Posture,
    /// The similarity of the GEI to donors' GEIs.
    Donors,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PriorMeasure {
    Height,
    Speed,
    Cadence,
    StepLength,
    Belly,
    Thigh,
    Leg,
    Head,
    BackAngle,
}

impl PriorMeasure {
    pub const ALL: [Self; MEASURE_COUNT] = [
        Self::Height,
        Self::Speed,
        Self::Cadence,
        Self::StepLength,
        Self::Belly,
        Self::Thigh,
        Self::Leg,
        Self::Head,
        Self::BackAngle,
    ];

    pub fn get_kind(self) -> EvidenceKind {
        match self {
            Self::Height => EvidenceKind::Height,
            Self::Speed | Self::Cadence | Self::StepLength => EvidenceKind::Pace,
            Self::Belly | Self::Thigh | Self::Leg | Self::Head => EvidenceKind::Build,
            Self::BackAngle => EvidenceKind::Posture,
        }
    }
}

/// A set of [`PriorMeasure`]s, as a bit mask.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MeasureSet(pub usize);

impl MeasureSet {
    pub const COMBINATION_COUNT: usize = 1 << MEASURE_COUNT;

    pub fn from_measures(measures: impl IntoIterator<Item = PriorMeasure>) -> Self {
        Self(measures.into_iter().map(|measure| 1 << measure as usize).sum())
    }

    pub fn iter_measures(self) -> impl Iterator<Item = PriorMeasure> {
        PriorMeasure::ALL
            .into_iter()
            .filter(move |&measure| self.0 >> measure as usize & 1 == 1)
    }
}

/// Indexed by [`PriorMeasure`]. Values are natural logarithms, except the belly's and the back's.
#[derive(Clone, Copy, Default)]
pub struct MeasureVector(pub [Option<f64>; MEASURE_COUNT]);

impl MeasureVector {
    pub fn from_observation(observation: &GaitObservation) -> Self {
        Self::from_measures(&AgeMeasures::from_observation(observation))
    }

    pub fn from_measures(AgeMeasures { gait, legs }: &AgeMeasures) -> Self {
        let keep_positive = |value: Option<f64>| value.filter(|value| USABLE_VALUE_RANGE.contains(value));
        let to_log = |value: Option<f64>| keep_positive(value).map(f64::ln);
        // Any two of speed, cadence and step length determine the third, so step length counts only on its own.
        let log_minute = 60_f64.ln();
        let step = to_log(gait.step_length_m);
        let cadence = to_log(gait.cadence_spm);
        let speed = to_log(gait.speed_mps).or(step.zip(cadence).map(|(step, cadence)| step + cadence - log_minute));
        let cadence = cadence.or(speed.zip(step).map(|(speed, step)| speed - step + log_minute));
        let height = to_log(gait.height_m);
        let vector = Self([
            height,
            speed,
            cadence,
            step.filter(|_| speed.is_none()),
            keep_positive(gait.belly_depth_share).map(transform_belly_ratio),
            to_log(legs.thigh_depth_share),
            to_log(legs.leg_length_share),
            to_log(gait.head_share),
            keep_positive(gait.back_straightness_deg),
        ]);
        // In real footage, hair and clothes bias a proportion by about as much as it differs between a child and an
        // adult, so proportions only refine what a height shows.
        if height.is_some() {
            vector
        } else {
            vector.truncate_after(EvidenceKind::Pace)
        }
    }

    pub fn get_value(&self, measure: PriorMeasure) -> Option<f64> {
        self.0[measure as usize]
    }

    pub fn has_height(&self) -> bool {
        self.get_value(PriorMeasure::Height).is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Option::is_none)
    }

    pub fn get_measure_set(&self) -> MeasureSet {
        MeasureSet::from_measures(
            PriorMeasure::ALL
                .into_iter()
                .filter(|&measure| self.get_value(measure).is_some()),
        )
    }

    /// Removes the measures of every kind after `last_kind`.
    #[must_use]
    pub fn truncate_after(&self, last_kind: EvidenceKind) -> Self {
        Self(PriorMeasure::ALL.map(|measure| self.get_value(measure).filter(|_| measure.get_kind() <= last_kind)))
    }
}

/// A Box-Cox transform with exponent −2. Belly depth is skewed even after a logarithm, most of all among children.
pub fn transform_belly_ratio(ratio: f64) -> f64 {
    0.5 * (1.0 - (REFERENCE_BELLY_RATIO / ratio).powi(2))
}
