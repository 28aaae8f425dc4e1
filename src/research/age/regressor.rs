//! The interface of a trained age method.

use std::ops::RangeInclusive;

use super::AgeSample;
use crate::gait::{GaitMeasures, Gei};
use crate::research::Result;

/// Returns one prediction per query, or `None` for a query without usable features.
pub type AgeRegressor<'a> = Box<dyn Fn(&[AgeQuery]) -> Result<Vec<Option<AgePrediction>>> + 'a>;

/// The features of a test subject, without the labels.
pub struct AgeQuery<'a> {
    pub gei: &'a Gei,
    pub measures: GaitMeasures,
}

impl<'a> AgeQuery<'a> {
    pub fn from_sample(sample: &'a AgeSample) -> Self {
        Self {
            gei: &sample.geis[0],
            measures: sample.labels.measures,
        }
    }
}

pub struct AgePrediction {
    pub age_years: f64,
    /// The nominal 80% prediction interval.
    pub interval: Option<RangeInclusive<f64>>,
}

impl AgePrediction {
    pub fn from_point_estimate(age_years: f64) -> Self {
        Self {
            age_years,
            interval: None,
        }
    }
}

/// Adapts a method that uses only the GEIs and gives no interval.
pub fn create_gei_regressor<'a>(estimate_ages: impl Fn(&[&Gei]) -> Vec<f32> + 'a) -> AgeRegressor<'a> {
    Box::new(move |queries| {
        let geis: Vec<&Gei> = queries.iter().map(|query| query.gei).collect();
        Ok(estimate_ages(&geis)
            .into_iter()
            .map(|age_years| Some(AgePrediction::from_point_estimate(age_years.into())))
            .collect())
    })
}
