//! Population norms of body size and pace by age. Means and deviations are those of natural logarithms.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

const ATTRIBUTION_HEADER: &str = "\
# Bodies and pace by age, as means, standard deviations and correlations of natural logarithms. Each list has one value for each
# bin of src/age/distribution.rs. Written by `gaitbooth refit`; docs/age.md gives the method. Fitted to:
# NHANES 2001-2006 and 2011-2016 (CDC/NCHS, public domain); Snyder et al. 1977 (CPSC/NIST, public domain);
# Lencioni et al. 2019 (CC0); Van Criekinge et al. 2023 (CC0); Fukuchi, Fukuchi and Duarte 2018 (CC BY 4.0).
";
/// Speed is modelled as constant up to this age.
pub const SLOWING_ONSET_YEARS: f64 = 60.0;

#[derive(Clone, Serialize, Deserialize)]
pub struct PopulationNorms {
    pub(super) pace: PaceNorms,
    /// Chin-to-crown height, as a fraction of stature.
    pub(super) head: ProportionNorms,
    /// The height of the hip (trochanter), as a fraction of stature.
    pub(super) leg: ProportionNorms,
    /// Female, then male.
    pub(super) sexes: [BodyNorms; 2],
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct BodyNorms {
    /// Barefoot, in metres.
    pub stature: GrowthCurve,
    /// Abdominal depth, as a fraction of stature.
    pub belly: ProportionNorms,
    /// The diameter of the thigh, as a fraction of stature.
    pub thigh: ProportionNorms,
    /// Indexed by age bin.
    pub belly_thigh_correlation: Vec<f64>,
}

/// Each field has one value per age bin.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ProportionNorms {
    #[serde(flatten)]
    pub curve: GrowthCurve,
    /// Among people of one age.
    pub stature_correlation: Vec<f64>,
}

/// Each field has one value per age bin.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct GrowthCurve {
    pub mean: Vec<f64>,
    pub deviation: Vec<f64>,
}

/// Assumes dynamic similarity: speed is proportional to √height, and cadence to 1 / √height.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct PaceNorms {
    /// The mean of ln(`speed_mps` / √`height_m`).
    #[serde(rename = "speed")]
    pub log_speed: f64,
    pub speed_deviation: f64,
    /// The change in `log_speed` per year after [`SLOWING_ONSET_YEARS`].
    #[serde(rename = "slowing")]
    pub slowing_per_year: f64,
    /// The mean of ln(`cadence_spm` × √`height_m`) at the mean speed.
    #[serde(rename = "cadence")]
    pub log_cadence: f64,
    pub cadence_deviation: f64,
    /// The fraction of a change in log speed that is due to cadence. The remainder is due to step length.
    #[serde(rename = "cadence_part")]
    pub cadence_elasticity: f64,
}

impl PopulationNorms {
    pub fn get_builtin() -> &'static Self {
        static NORMS: LazyLock<PopulationNorms> = LazyLock::new(|| {
            toml::from_str(include_str!("../../assets/norms.toml")).expect("assets/norms.toml is valid")
        });
        &NORMS
    }

    pub fn to_toml(&self) -> Result<String, toml::ser::Error> {
        Ok(format!("{ATTRIBUTION_HEADER}{}", toml::to_string(self)?))
    }
}
