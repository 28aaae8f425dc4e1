//! Estimates an age and its interval from gait measures and a GEI. Independent of storage. `docs/age.md` explains the
//! model.

mod adaptation;
mod answer;
mod calibration;
mod cohort;
mod credibility;
mod distribution;
mod donors;
mod evidence;
mod features;
mod fusion;
pub mod gpr;
mod interval;
mod learner;
mod metric;
mod model;
mod modes;
mod neighbours;
mod norms;
mod population;
mod prior;
mod refit;
mod settings;
mod training;

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use answer::{AgeAnswer, AgeAnswerJson, AgeInterval, AgeRegion};
pub use distribution::{AgeBin, AgeDistribution};
pub use evidence::{AgeMeasures, EvidenceKind};
pub use model::{AgeAssessment, AgeModel, EvidenceStep};
pub use norms::PopulationNorms;
pub use refit::fit_norms;
pub use settings::AgeSettings;
pub use training::FitMode;

use crate::gait::{DownsampledGei, GaitMeasures};

pub const MIN_AGE_YEARS: f64 = 2.0;
pub const MAX_AGE_YEARS: f64 = 95.0;
pub const ADULT_AGE_YEARS: f64 = 18.0;
/// Why [`AgeModel::estimate_age`] returns `None` for a measured walk.
pub const NO_AGE_EXPLANATION: &str = "unknown: with no height, this cadence fits both a child and an adult";

/// A self-reported age, in completed years.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StatedAge(pub u8);

impl StatedAge {
    pub const VALID_RANGE: RangeInclusive<u8> = 1..=120;

    /// Returns the expected exact age: 7.5 for a stated age of 7.
    pub fn to_years(self) -> f64 {
        f64::from(self.0) + 0.5
    }

    pub fn is_minor(self) -> bool {
        self.to_years() < ADULT_AGE_YEARS
    }
}

/// A donor's self-reported gender. It is stored in records, so a change needs a new record version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Gender {
    Female,
    Male,
    Other,
}

/// The part of an [`AgeAnswer`] that records store, so a change needs a new record version.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgeEstimate {
    pub estimate: f64,
    pub low: f64,
    pub high: f64,
}

impl AgeEstimate {
    pub fn contains_age(&self, years: f64) -> bool {
        (self.low..=self.high).contains(&years)
    }
}

impl fmt::Display for AgeEstimate {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { estimate, low, high } = self;
        write!(formatter, "{estimate:.1} (80% range {low:.1} to {high:.1})")
    }
}

/// The evidence that influenced an estimate most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EstimateBasis {
    /// A height that only children have.
    ChildHeight,
    /// An adult height, which is weak evidence, and little other evidence.
    AdultHeight,
    /// Pace alone, because `height_m` is unknown.
    Pace,
    /// The similarity of the GEI to donors' GEIs.
    DonorSimilarity,
}

/// The model's input for one walk.
#[derive(Clone, Serialize, Deserialize)]
pub struct GaitObservation {
    pub downsampled_gei: DownsampledGei,
    pub measures: GaitMeasures,
}

/// An observation labelled with an age.
#[derive(Clone)]
pub struct TrainingExample {
    /// An opaque identifier that the caller assigns.
    pub key: u64,
    pub age: StatedAge,
    /// Staff have accepted `age`, so it counts as certainly true.
    pub is_verified: bool,
    pub observation: Arc<GaitObservation>,
}
