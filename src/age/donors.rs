//! A training example with what is derived from it during a fit.

use super::TrainingExample;
use super::evidence::MeasureVector;
use super::population::AgeHistogram;

/// A less credible donor is left out of the learners.
const MIN_CREDIBILITY: f64 = 0.1;

#[derive(Clone, Copy)]
pub struct WeightedDonor<'a> {
    pub example: &'a TrainingExample,
    pub measures: MeasureVector,
    /// The probability that the stated age is true.
    pub credibility: f64,
}

impl<'a> WeightedDonor<'a> {
    /// `credibility` starts at 1.
    pub fn from_example(example: &'a TrainingExample) -> Self {
        Self {
            example,
            measures: MeasureVector::from_observation(&example.observation),
            credibility: 1.0,
        }
    }

    pub fn is_credible(&self) -> bool {
        self.credibility >= MIN_CREDIBILITY
    }

    /// False for an example without measures, which is imported: its age does not represent this museum's visitors.
    pub fn is_visitor(&self) -> bool {
        !self.measures.is_empty()
    }
}

pub fn build_age_histogram<'a>(donors: impl Iterator<Item = &'a WeightedDonor<'a>>) -> AgeHistogram {
    AgeHistogram::from_weighted_ages(donors.map(|donor| (donor.example.age, donor.credibility)))
}
