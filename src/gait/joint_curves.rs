//! Joint angles over a gait cycle, as Fourier series fitted to motion capture data.

use std::f64::consts::TAU;
use std::path::Path;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::io::table::{CsvError, CsvTable};
use crate::math::stats;

pub(super) const HARMONIC_COUNT: usize = 4;
/// The number of a series' non-zero coefficients.
const MIN_SAMPLE_COUNT: usize = 2 * HARMONIC_COUNT + 1;
/// The column that gives the phase, as a percentage of the gait cycle.
const PHASE_COLUMN: &str = "cycle_pct";
const ATTRIBUTION_HEADER: &str = "\
# Joint angles of the simulated walkers, in degrees: [cosine, sine] of each harmonic of a stride.
# Written by `gaitbooth refit`. Fitted to the Open Motion Project by ACCAD/The Ohio State University (CC BY 3.0)
# and to data from mocap.cs.cmu.edu, a database created with funding from NSF EIA-0196217.
";

/// The normative curves, which move the simulated walkers and initialise the fit of a measured walk.
#[derive(Serialize, Deserialize)]
pub struct JointCurves {
    pub thigh: FourierSeries,
    pub knee: FourierSeries,
    pub foot: FourierSeries,
    pub upper_arm: FourierSeries,
    pub elbow: FourierSeries,
}

/// The `[cosine, sine]` coefficients of each harmonic in degrees, starting with the constant term.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FourierSeries(pub(super) Vec<[f64; 2]>);

impl JointCurves {
    pub fn get_builtin() -> &'static Self {
        static CURVES: LazyLock<JointCurves> = LazyLock::new(|| {
            toml::from_str(include_str!("../../assets/stride.toml")).expect("the built-in curves parse")
        });
        &CURVES
    }

    /// Fits the mean gait cycle of the CSV table at `path`, whose phases must be evenly spaced.
    pub fn fit(path: &Path) -> Result<Self, CsvError> {
        let table = CsvTable::read_file(path, &[PHASE_COLUMN])?;
        Ok(Self {
            thigh: FourierSeries::fit_column(&table, "thigh_deg")?,
            knee: FourierSeries::fit_column(&table, "knee_deg")?,
            foot: FourierSeries::fit_column(&table, "foot_toes_down_deg")?,
            upper_arm: FourierSeries::fit_column(&table, "upper_arm_deg")?,
            elbow: FourierSeries::fit_column(&table, "elbow_deg")?,
        })
    }

    pub fn to_toml(&self) -> Result<String, toml::ser::Error> {
        Ok(format!("{ATTRIBUTION_HEADER}{}", toml::to_string(self)?))
    }
}

impl FourierSeries {
    /// Coefficients are rounded to two decimals.
    fn fit_column(table: &CsvTable, column_name: &str) -> Result<Self, CsvError> {
        let phase_column = table.require_column(PHASE_COLUMN)?;
        let angle_column = table.require_column(column_name)?;
        let mut samples = Vec::new();
        for row in table.iter_rows() {
            let row = row?;
            let phase_percent = row.parse_number(Some(phase_column))?;
            let angle_deg = row.parse_number(Some(angle_column))?;
            if let Some(percent) = phase_percent.filter(|percent| !(0.0..=100.0).contains(percent)) {
                return Err(row.create_error(format!("{PHASE_COLUMN} is {percent}, but must be from 0 to 100")));
            }
            samples.extend(phase_percent.zip(angle_deg));
        }
        if samples.len() < MIN_SAMPLE_COUNT {
            let sample_count = samples.len();
            let cause = format!("{column_name} has {sample_count} values, but needs at least {MIN_SAMPLE_COUNT}");
            return Err(table.create_error(cause));
        }
        let compute_coefficient = |harmonic: usize, basis_function: fn(f64) -> f64| {
            let products = samples.iter().map(|(phase_percent, angle_deg)| {
                angle_deg * basis_function(TAU * harmonic as f64 * phase_percent / 100.0)
            });
            let normalisation = if harmonic == 0 { 1.0 } else { 2.0 };
            (normalisation * stats::compute_mean(products) * 100.0).round() / 100.0
        };
        let coefficients = (0..=HARMONIC_COUNT)
            .map(|harmonic| {
                [
                    compute_coefficient(harmonic, f64::cos),
                    compute_coefficient(harmonic, f64::sin),
                ]
            })
            .collect();
        Ok(Self(coefficients))
    }

    /// Returns radians. `gain` scales the deviation from the mean. At `phase` 0 the foot on the same side is furthest
    /// forward.
    pub fn evaluate_angle(&self, phase: f64, gain: f64) -> f64 {
        let evaluate_harmonic = |(harmonic, [cosine, sine]): (usize, &[f64; 2])| {
            let argument = TAU * harmonic as f64 * phase;
            cosine * argument.cos() + sine * argument.sin()
        };
        let [mean_deg, _] = self.0[0];
        let deviation_deg: f64 = self.0.iter().enumerate().skip(1).map(evaluate_harmonic).sum();
        (mean_deg + gain * deviation_deg).to_radians()
    }
}
