//! Partitions of the subjects by age and gender, and the errors within them.

use std::ops::RangeInclusive;

use super::{AgeSample, compute_optional_mean, get_age_years, iter_signed_errors};
use crate::age::Gender;
use crate::report::{ChartSeries, ReportCell, ReportChart};

/// The genders that reports break down by, with their labels.
pub const GENDERS: [(&str, Gender); 2] = [("male", Gender::Male), ("female", Gender::Female)];
/// The paper's age groups, in completed years.
pub const AGE_GROUPS: [RangeInclusive<f32>; 5] = [0.0..=15.0, 16.0..=30.0, 31.0..=45.0, 46.0..=60.0, 61.0..=120.0];
const AGE_BAND_WIDTH_YEARS: f64 = 5.0;

#[derive(Clone, Copy)]
pub enum AdulthoodFilter {
    All,
    Minors,
    Adults,
}

impl AdulthoodFilter {
    pub fn matches_sample(self, sample: &AgeSample) -> bool {
        match self {
            Self::All => true,
            Self::Minors => sample.labels.age.is_minor(),
            Self::Adults => !sample.labels.age.is_minor(),
        }
    }
}

#[derive(Clone, Copy)]
pub enum AgeErrorKind {
    Absolute,
    /// The estimate minus the label.
    Signed,
}

/// The index in [`GENDERS`], or `None` for another or an unstated gender.
pub fn get_gender_index(sample: &AgeSample) -> Option<usize> {
    GENDERS
        .iter()
        .position(|&(_, gender)| sample.labels.gender == Some(gender))
}

/// A `gender` of `None` matches every sample.
fn matches_gender(sample: &AgeSample, gender: Option<Gender>) -> bool {
    gender.is_none() || sample.labels.gender == gender
}

pub fn get_age_group_index(age_years: f32) -> usize {
    AGE_GROUPS.partition_point(|group| *group.end() < age_years)
}

pub fn get_age_band_index(age_years: f64) -> usize {
    (age_years / AGE_BAND_WIDTH_YEARS) as usize
}

/// In completed years: the centre of the band from 0 to 4 is 2.
pub fn get_age_band_centre(band_index: usize) -> f64 {
    AGE_BAND_WIDTH_YEARS * band_index as f64 + (AGE_BAND_WIDTH_YEARS - 1.0) / 2.0
}

/// The number of bands up to and including that of the oldest sample.
pub fn count_age_bands(samples: &[&AgeSample]) -> usize {
    samples
        .iter()
        .map(|sample| get_age_band_index(get_age_years(sample)) + 1)
        .max()
        .unwrap_or(0)
}

/// The mean error of the samples whose index satisfies `is_included`, or `None` if there are none.
fn compute_mean_error(
    estimates: &[f64],
    samples: &[&AgeSample],
    error_kind: AgeErrorKind,
    is_included: impl Fn(usize) -> bool,
) -> Option<f64> {
    let errors = iter_signed_errors(estimates, samples)
        .enumerate()
        .filter(|&(index, _)| is_included(index))
        .map(|(_, error)| match error_kind {
            AgeErrorKind::Absolute => error.abs(),
            AgeErrorKind::Signed => error,
        });
    compute_optional_mean(errors)
}

/// The mean error of the samples of `gender`, or of all samples if it is `None`.
pub fn build_mean_error_cell(
    estimates: &[f64],
    samples: &[&AgeSample],
    error_kind: AgeErrorKind,
    gender: Option<Gender>,
) -> ReportCell {
    let is_included = |index: usize| matches_gender(samples[index], gender);
    ReportCell::from_number(compute_mean_error(estimates, samples, error_kind, is_included))
}

/// The MAE of the male, the female and all samples.
pub fn build_gender_mae_cells(estimates: &[f64], samples: &[&AgeSample]) -> [ReportCell; 3] {
    [Some(Gender::Male), Some(Gender::Female), None]
        .map(|gender| build_mean_error_cell(estimates, samples, AgeErrorKind::Absolute, gender))
}

/// Returns one scatter series per gender. `get_point` maps an index into `samples` to its coordinates.
pub fn group_points_by_gender(samples: &[&AgeSample], get_point: impl Fn(usize) -> (f64, f64)) -> Vec<ChartSeries> {
    let build_series = |name, gender_index| {
        let indices = (0..samples.len()).filter(|&index| get_gender_index(samples[index]) == gender_index);
        ChartSeries::new(name, indices.map(&get_point))
    };
    GENDERS
        .iter()
        .enumerate()
        .map(|(gender_index, &(name, _))| build_series(name, Some(gender_index)))
        .chain([build_series("other or not given", None)])
        .collect()
}

/// For each gender, charts the MAE by true age and the mean signed error by estimated age, as in the paper. Each of
/// `named_estimates` becomes one series.
pub fn build_age_band_charts(named_estimates: &[(&str, &[f64])], samples: &[&AgeSample]) -> Vec<ReportChart> {
    let mut populations: Vec<(&str, Option<Gender>)> = GENDERS
        .into_iter()
        .map(|(name, gender)| (name, Some(gender)))
        .filter(|&(_, gender)| samples.iter().any(|sample| matches_gender(sample, gender)))
        .collect();
    if populations.len() < GENDERS.len() {
        populations.push(("everyone", None));
    }
    let mut charts = Vec::new();
    for error_kind in [AgeErrorKind::Absolute, AgeErrorKind::Signed] {
        let (title, x_label) = match error_kind {
            AgeErrorKind::Absolute => ("MAE", "age"),
            AgeErrorKind::Signed => ("Mean signed error", "estimated age"),
        };
        for &(population_name, gender) in &populations {
            let series = named_estimates.iter().map(|&(name, estimates)| {
                ChartSeries::new(name, compute_band_errors(estimates, samples, error_kind, gender))
            });
            charts.push(ReportChart::from_series(
                format!("{title}, {population_name}"),
                x_label,
                "years",
                series,
            ));
        }
    }
    charts
}

/// Returns the centre and the mean error of each non-empty age band.
fn compute_band_errors(
    estimates: &[f64],
    samples: &[&AgeSample],
    error_kind: AgeErrorKind,
    gender: Option<Gender>,
) -> Vec<(f64, f64)> {
    let get_sample_band = |index: usize| match error_kind {
        AgeErrorKind::Absolute => get_age_band_index(get_age_years(samples[index])),
        AgeErrorKind::Signed => get_age_band_index(estimates[index]),
    };
    (0..count_age_bands(samples))
        .filter_map(|band_index| {
            let is_included = |index| get_sample_band(index) == band_index && matches_gender(samples[index], gender);
            let mean_error = compute_mean_error(estimates, samples, error_kind, is_included)?;
            Some((get_age_band_centre(band_index), mean_error))
        })
        .collect()
}
