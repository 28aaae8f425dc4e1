//! What the model says about one walker's age.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{ADULT_AGE_YEARS, AgeEstimate};

/// A younger part with less [`AgeInterval::probability`] appears only in the region.
const MIN_GUESS_PROBABILITY: f64 = 0.25;

/// Ages are in years.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgeAnswer {
    /// The posterior's median or, if a height leaves two modes and a minor's is at least as probable, that mode's median.
    pub estimate: f64,
    /// `low..=high` is the 80% prediction interval.
    pub low: f64,
    pub high: f64,
    pub region: AgeRegion,
}

/// The 80% prediction region.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum AgeRegion {
    OnePart(AgeInterval),
    TwoParts { younger: AgeInterval, older: AgeInterval },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgeInterval {
    pub low: f64,
    /// The median of this part's mode.
    pub median: f64,
    pub high: f64,
    /// The probability of an age in `low..=high`. A region's parts sum to 0.8.
    pub probability: f64,
}

impl AgeRegion {
    /// Lists the younger part first.
    pub fn list_parts(self) -> Vec<AgeInterval> {
        match self {
            Self::OnePart(interval) => vec![interval],
            Self::TwoParts { younger, older } => vec![younger, older],
        }
    }

    pub fn contains_age(self, years: f64) -> bool {
        self.list_parts()
            .iter()
            .any(|part| (part.low..=part.high).contains(&years))
    }
}

impl AgeAnswer {
    pub fn contains_age(&self, years: f64) -> bool {
        self.to_estimate().contains_age(years)
    }

    /// Makes the younger part's median the `estimate`, if it is a minor's age and that part is at least as probable as
    /// the older. The posterior's median then lies in the younger mode's upper tail, and overestimates a child's age.
    #[must_use]
    pub(super) fn prefer_child_mode(mut self) -> Self {
        if let AgeRegion::TwoParts { younger, older } = self.region
            && younger.median < ADULT_AGE_YEARS
            && younger.probability >= older.probability
        {
            self.estimate = younger.median.max(self.low);
        }
        self
    }

    /// Lists the ages to show to a visitor: `estimate`, or each part's median if the younger part is likely.
    pub fn list_guesses(self) -> Vec<f64> {
        match self.region {
            AgeRegion::TwoParts { younger, older } if younger.probability >= MIN_GUESS_PROBABILITY => {
                vec![younger.median, older.median]
            }
            _ => vec![self.estimate],
        }
    }

    pub fn to_estimate(self) -> AgeEstimate {
        AgeEstimate {
            estimate: self.estimate,
            low: self.low,
            high: self.high,
        }
    }

    pub fn to_json(self) -> AgeAnswerJson {
        let parts = self.region.list_parts();
        AgeAnswerJson {
            estimate: self.to_estimate(),
            intervals: parts.iter().map(|part| [part.low, part.high]).collect(),
            interval_probabilities: parts.iter().map(|part| part.probability).collect(),
        }
    }
}

impl fmt::Display for AgeAnswer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.to_estimate().fmt(formatter)?;
        if let AgeRegion::TwoParts { younger, older } = self.region {
            write!(formatter, ": either {younger} or {older}")?;
        }
        Ok(())
    }
}

impl fmt::Display for AgeInterval {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "{:.1} to {:.1} ({:.0}%)",
            self.low,
            self.high,
            100.0 * self.probability
        )
    }
}

/// An [`AgeAnswer`] as the commands print it.
#[derive(Serialize)]
pub struct AgeAnswerJson {
    #[serde(flatten)]
    estimate: AgeEstimate,
    intervals: Vec<[f64; 2]>,
    interval_probabilities: Vec<f64>,
}
