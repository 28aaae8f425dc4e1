//! Fits [`PopulationNorms`] to a directory of public measurements. `docs/age.md` lists its files and their sources.

use std::f64::consts::PI;
use std::path::Path;

use super::distribution::BIN_LOG_AGES;
use super::norms::{BodyNorms, GrowthCurve, PaceNorms, PopulationNorms, ProportionNorms, SLOWING_ONSET_YEARS};
use crate::io::table::{CsvError, CsvRow, CsvTable};
use crate::math::stats::{self, LinearFit, WeightedPoint};

/// Pairs of an age in years and the smoothing bandwidth in log age, which is narrow while children grow.
const BANDWIDTH_BY_AGE: [(f64, f64); 2] = [(17.0, 0.07), (30.0, 0.2)];
/// For correlations, and for the table of children, which has few rows.
const WIDE_BANDWIDTH_SCALE: f64 = 2.5;
/// Keeps the measures' covariance positive definite.
const MAX_CORRELATION: f64 = 0.9;
/// Prevents a division by zero.
const MIN_LOG_DEVIATION: f64 = 1e-3;
/// A growth curve is constant above this quantile of its samples' ages, and below the least of them.
const MAX_AGE_QUANTILE: f64 = 0.99;
const MIN_COMPLETE_ROW_COUNT: usize = 20;
/// Pairs of a column name's unit suffix and its greatest plausible value. A greater one is a total, or in another unit.
const MAX_VALUE_BY_UNIT: [(&str, f64); 4] = [("_y", 120.0), ("_m", 3.0), ("_mps", 4.0), ("_spm", 320.0)];

const EARLIER_NHANES_FILE: &str = "nhanes/nhanes_2001_2006.csv";
const LATER_NHANES_FILE: &str = "nhanes/nhanes_2011_2016.csv";
const CHILDREN_FILE: &str = "snyder1977/children.csv";
const SPEED_AND_CADENCE_FILES: [&str; 2] = ["lencioni2019/person_median.csv", "fukuchi2018/comfortable.csv"];
const SPEED_ONLY_FILE: &str = "vancriekinge2023/adults.csv";

pub fn fit_norms(data_directory: &Path) -> Result<PopulationNorms, CsvError> {
    Ok(PopulationNorms {
        head: fit_child_proportion(data_directory, "head_height_m")?,
        leg: fit_child_proportion(data_directory, "trochanteric_height_m")?,
        pace: fit_pace_norms(data_directory)?,
        sexes: [
            fit_body_norms(data_directory, "F")?,
            fit_body_norms(data_directory, "M")?,
        ],
    })
}

/// Returns the logarithm of `value` at `age_years`.
fn create_log_point(age_years: f64, value: f64, weight: f64) -> WeightedPoint {
    WeightedPoint {
        x: age_years.ln(),
        y: value.ln(),
        weight,
    }
}

fn fit_child_proportion(data_directory: &Path, column_name: &str) -> Result<ProportionNorms, CsvError> {
    let columns = ["age_y", "height_m", column_name];
    let (stature_points, ratio_points): (Vec<_>, Vec<_>) =
        read_complete_rows(&data_directory.join(CHILDREN_FILE), None, columns)?
            .into_iter()
            .map(|[age, height, length]| {
                (
                    create_log_point(age, height, 1.0),
                    create_log_point(age, length / height, 1.0),
                )
            })
            .unzip();
    Ok(fit_proportion(&ratio_points, &stature_points, WIDE_BANDWIDTH_SCALE))
}

fn fit_body_norms(data_directory: &Path, sex: &str) -> Result<BodyNorms, CsvError> {
    // Abdominal depth was measured only from age 8 and in the later survey, so it is predicted from girth in all rows.
    let depth_rows = read_complete_rows(
        &data_directory.join(LATER_NHANES_FILE),
        Some(sex),
        ["waist_circ_m", "sagittal_abdominal_diameter_m"],
    )?;
    let log_depth_fit = LinearFit::fit(depth_rows.iter().map(|[girth, depth]| (girth.ln(), depth.ln())));
    let predict_depth_m = |girth_m: f64| log_depth_fit.predict(girth_m.ln()).exp();

    let mut stature_points = Vec::new();
    let mut belly_points = Vec::new();
    for file in [EARLIER_NHANES_FILE, LATER_NHANES_FILE] {
        let columns = ["age_y", "height_m", "exam_weight", "waist_circ_m"];
        for [age, height, weight, girth] in read_complete_rows(&data_directory.join(file), Some(sex), columns)? {
            stature_points.push(create_log_point(age, height, weight));
            belly_points.push(create_log_point(age, predict_depth_m(girth) / height, weight));
        }
    }

    // The thigh was measured only from age 8 and in the earlier survey.
    let columns = ["age_y", "height_m", "exam_weight", "waist_circ_m", "thigh_circ_m"];
    let mut thigh_points = Vec::new();
    let mut paired_stature_points = Vec::new();
    let mut paired_belly_points = Vec::new();
    for [age, height, weight, waist_girth, thigh_girth] in
        read_complete_rows(&data_directory.join(EARLIER_NHANES_FILE), Some(sex), columns)?
    {
        thigh_points.push(create_log_point(age, thigh_girth / PI / height, weight));
        paired_stature_points.push(create_log_point(age, height, weight));
        paired_belly_points.push(create_log_point(age, predict_depth_m(waist_girth) / height, weight));
    }
    Ok(BodyNorms {
        stature: fit_growth_curve(&stature_points, 1.0),
        belly: fit_proportion(&belly_points, &stature_points, 1.0),
        thigh: fit_proportion(&thigh_points, &paired_stature_points, 1.0),
        belly_thigh_correlation: fit_correlation(&thigh_points, &paired_belly_points),
    })
}

/// `ratio_points` and `stature_points` are of the same people, in the same order.
fn fit_proportion(
    ratio_points: &[WeightedPoint],
    stature_points: &[WeightedPoint],
    bandwidth_scale: f64,
) -> ProportionNorms {
    ProportionNorms {
        curve: fit_growth_curve(ratio_points, bandwidth_scale),
        stature_correlation: fit_correlation(ratio_points, stature_points),
    }
}

/// Returns the correlation in each age bin, as the smoothed product of the paired points' standard scores.
fn fit_correlation(first_points: &[WeightedPoint], second_points: &[WeightedPoint]) -> Vec<f64> {
    let products: Vec<WeightedPoint> = compute_standard_scores(first_points)
        .into_iter()
        .zip(compute_standard_scores(second_points))
        .zip(first_points)
        .map(|((first_score, second_score), &point)| WeightedPoint {
            y: first_score * second_score,
            ..point
        })
        .collect();
    let correlations = fit_growth_curve(&products, WIDE_BANDWIDTH_SCALE).mean;
    correlations
        .into_iter()
        .map(|correlation| correlation.clamp(-MAX_CORRELATION, MAX_CORRELATION))
        .collect()
}

fn compute_standard_scores(points: &[WeightedPoint]) -> Vec<f64> {
    let curve = fit_growth_curve(points, 1.0);
    let means: Vec<(f64, f64)> = BIN_LOG_AGES.iter().copied().zip(curve.mean).collect();
    let deviations: Vec<(f64, f64)> = BIN_LOG_AGES.iter().copied().zip(curve.deviation).collect();
    points
        .iter()
        .map(|point| {
            let deviation = stats::interpolate_linear(&deviations, point.x).max(MIN_LOG_DEVIATION);
            (point.y - stats::interpolate_linear(&means, point.x)) / deviation
        })
        .collect()
}

/// Pools the studies, so that the differences between them widen the deviations.
fn fit_pace_norms(data_directory: &Path) -> Result<PaceNorms, CsvError> {
    let mut speed_points = Vec::new();
    for file in SPEED_AND_CADENCE_FILES.into_iter().chain([SPEED_ONLY_FILE]) {
        let columns = ["age_y", "height_m", "speed_mps"];
        for [age, height, speed] in read_complete_rows(&data_directory.join(file), None, columns)? {
            speed_points.push(((age - SLOWING_ONSET_YEARS).max(0.0), (speed / height.sqrt()).ln()));
        }
    }
    let mut cadence_points = Vec::new();
    for file in SPEED_AND_CADENCE_FILES {
        let columns = ["height_m", "speed_mps", "cadence_spm"];
        for [height, speed, cadence] in read_complete_rows(&data_directory.join(file), None, columns)? {
            cadence_points.push(((speed / height.sqrt()).ln(), (cadence * height.sqrt()).ln()));
        }
    }
    let speed_fit = LinearFit::fit(speed_points.iter().copied());
    let cadence_fit = LinearFit::fit(cadence_points.iter().copied());
    Ok(PaceNorms {
        log_speed: round_to_4_decimals(speed_fit.intercept),
        speed_deviation: round_to_4_decimals(compute_residual_deviation(speed_fit, &speed_points)),
        slowing_per_year: round_to_4_decimals(speed_fit.slope),
        log_cadence: round_to_4_decimals(cadence_fit.predict(speed_fit.intercept)),
        cadence_deviation: round_to_4_decimals(compute_residual_deviation(cadence_fit, &cadence_points)),
        cadence_elasticity: round_to_4_decimals(cadence_fit.slope),
    })
}

fn compute_residual_deviation(fit: LinearFit, points: &[(f64, f64)]) -> f64 {
    let residuals: Vec<f64> = points.iter().map(|&(x, y)| y - fit.predict(x)).collect();
    stats::compute_standard_deviation(&residuals)
}

/// Local linear regression with a Gaussian kernel, evaluated at each age bin. Each point's `x` is a log age.
fn fit_growth_curve(points: &[WeightedPoint], bandwidth_scale: f64) -> GrowthCurve {
    let max_log_age = stats::compute_quantile(points.iter().map(|point| point.x), MAX_AGE_QUANTILE);
    let min_log_age = stats::compute_quantile(points.iter().map(|point| point.x), 0.0);
    let fit_bin = |&bin_log_age: &f64| {
        let log_age = bin_log_age.clamp(min_log_age, max_log_age);
        let bandwidth = bandwidth_scale * stats::interpolate_linear(&BANDWIDTH_BY_AGE, log_age.exp());
        let local_points: Vec<WeightedPoint> = points
            .iter()
            .map(|&point| WeightedPoint {
                weight: point.weight * (-0.5 * ((point.x - log_age) / bandwidth).powi(2)).exp(),
                ..point
            })
            .collect();
        let local_fit = LinearFit::fit_weighted(local_points.iter().copied());
        // With a constant `x`, the intercept is the weighted mean of `y`.
        let squared_residuals = local_points.iter().map(|point| WeightedPoint {
            x: 0.0,
            y: (point.y - local_fit.predict(point.x)).powi(2),
            weight: point.weight,
        });
        let variance = LinearFit::fit_weighted(squared_residuals).intercept;
        (
            round_to_4_decimals(local_fit.predict(log_age)),
            round_to_4_decimals(variance.sqrt()),
        )
    };
    let (mean, deviation) = BIN_LOG_AGES.iter().map(fit_bin).unzip();
    GrowthCurve { mean, deviation }
}

/// Returns the rows that have a positive value in each of `column_names`, and that match `sex` if it is given.
fn read_complete_rows<const N: usize>(
    path: &Path,
    sex: Option<&str>,
    column_names: [&str; N],
) -> Result<Vec<[f64; N]>, CsvError> {
    let table = CsvTable::read_file(path, &column_names)?;
    let column_indices = column_names
        .iter()
        .map(|name| table.require_column(name))
        .collect::<Result<Vec<_>, _>>()?;
    let sex_column = table.require_column("sex")?;
    let mut complete_rows = Vec::new();
    for row in table.iter_rows() {
        let row = row?;
        let mut values = Vec::new();
        for (column_name, &column_index) in column_names.iter().zip(&column_indices) {
            values.extend(parse_measurement(&row, column_name, column_index)?.filter(|&value| value > 0.0));
        }
        if sex.is_none_or(|sex| row.get_text(sex_column).eq_ignore_ascii_case(sex))
            && let Ok(complete_row) = values.try_into()
        {
            complete_rows.push(complete_row);
        }
    }
    let row_count = complete_rows.len();
    if row_count < MIN_COMPLETE_ROW_COUNT {
        return Err(table.create_error(format!(
            "too few complete rows to fit: found {row_count}, need at least {MIN_COMPLETE_ROW_COUNT}"
        )));
    }
    Ok(complete_rows)
}

fn parse_measurement(row: &CsvRow, column_name: &str, column_index: usize) -> Result<Option<f64>, CsvError> {
    let value = row.parse_number(Some(column_index))?;
    let limit = MAX_VALUE_BY_UNIT
        .iter()
        .find(|(suffix, _)| column_name.ends_with(suffix));
    match value.zip(limit) {
        Some((value, &(_, max_value))) if value > max_value => {
            Err(row.create_error(format!("{column_name} is {value}, but must be at most {max_value}")))
        }
        _ => Ok(value),
    }
}

fn round_to_4_decimals(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}
