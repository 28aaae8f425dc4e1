//! Reads gait measures from the columns of a CSV table.

use std::ops::RangeInclusive;

use super::{GaitMeasures, LegMeasures};
use crate::io::table::{CsvError, CsvRow, CsvTable};

const MEASURE_COUNT: usize = 15;
/// The index of `step_length_share` in [`GaitMeasures::COLUMN_NAMES`].
const STEP_SHARE_INDEX: usize = 5;
/// The index of `head_share` in [`GaitMeasures::COLUMN_NAMES`].
const FIRST_SHAPE_MEASURE_INDEX: usize = 11;
/// The index of `hip_range_deg` in [`GaitMeasures::COLUMN_NAMES`].
const FIRST_JOINT_MEASURE_INDEX: usize = 13;

/// The physically possible range of each measure in [`GaitMeasures::COLUMN_NAMES`]. A value outside it is mistyped or
/// in another unit.
const VALID_RANGES: [RangeInclusive<f64>; MEASURE_COUNT] = [
    0.4..=2.6,
    20.0..=320.0,
    0.05..=4.0,
    0.03..=1.6,
    0.3..=6.0,
    0.01..=1.5,
    -1.0..=1.0,
    -1.0..=1.0,
    0.0..=1.0,
    0.0..=1.0,
    0.0..=180.0,
    0.01..=1.0,
    0.001..=1.0,
    0.0..=180.0,
    0.0..=180.0,
];

/// Likewise for [`LegMeasures::COLUMN_NAMES`].
const VALID_LEG_RANGE: RangeInclusive<f64> = 0.01..=1.0;

/// Alternative column names for the first measures in [`GaitMeasures::COLUMN_NAMES`], each with its
/// [`MeasureColumn::unit_scale`]. Every name states its unit.
const COLUMN_ALIASES: [&[(&str, f64)]; 4] = [
    &[
        ("height_cm", 100.0),
        ("height_mm", 1000.0),
        ("height_in", 39.370_079),
        ("height_inches", 39.370_079),
    ],
    &[("cadence_steps_min", 1.0)],
    &[
        ("speed_m_s", 1.0),
        ("walking_speed_m_s", 1.0),
        ("gait_speed_m_s", 1.0),
        ("speed_cm_s", 100.0),
        ("speed_km_h", 3.6),
        ("speed_kph", 3.6),
        ("speed_mph", 2.236_936),
    ],
    &[
        ("step_length_cm", 100.0),
        ("step_length_mm", 1000.0),
        ("step_length_in", 39.370_079),
    ],
];

impl GaitMeasures {
    pub const COLUMN_NAMES: [&str; MEASURE_COUNT] = [
        "height_m",
        "cadence_spm",
        "speed_mps",
        "step_length_m",
        "period_s",
        "step_length_share",
        "arm_swing_forward_share",
        "arm_swing_backward_share",
        "arm_symmetry",
        "leg_symmetry",
        "back_straightness_deg",
        "head_share",
        "belly_depth_share",
        "hip_range_deg",
        "knee_range_deg",
    ];

    /// In the order of [`Self::COLUMN_NAMES`].
    pub fn get_values_mut(&mut self) -> [&mut Option<f64>; MEASURE_COUNT] {
        [
            &mut self.height_m,
            &mut self.cadence_spm,
            &mut self.speed_mps,
            &mut self.step_length_m,
            &mut self.period_s,
            &mut self.step_length_share,
            &mut self.arm_swing_forward_share,
            &mut self.arm_swing_backward_share,
            &mut self.arm_symmetry,
            &mut self.leg_symmetry,
            &mut self.back_straightness_deg,
            &mut self.head_share,
            &mut self.belly_depth_share,
            &mut self.hip_range_deg,
            &mut self.knee_range_deg,
        ]
    }

    pub fn to_values(mut self) -> [Option<f64>; MEASURE_COUNT] {
        self.get_values_mut().map(|value| *value)
    }
}

/// The table column of each measure.
pub struct MeasureColumns {
    /// In the order of [`GaitMeasures::COLUMN_NAMES`].
    gait: [Option<MeasureColumn>; MEASURE_COUNT],
    /// In the order of [`LegMeasures::COLUMN_NAMES`].
    legs: [Option<MeasureColumn>; 2],
}

impl MeasureColumns {
    /// The number of leading measures in [`GaitMeasures::COLUMN_NAMES`] that suffice to estimate an age.
    pub const AGE_MEASURE_COUNT: usize = 4;

    /// Yields each column name of a measure with its unit scale, starting with the canonical name.
    fn iter_aliases(measure_index: usize) -> impl Iterator<Item = (&'static str, f64)> {
        let aliases = COLUMN_ALIASES.get(measure_index).copied().unwrap_or_default();
        std::iter::once((GaitMeasures::COLUMN_NAMES[measure_index], 1.0)).chain(aliases.iter().copied())
    }

    /// Lists the canonical names and aliases of the first `measure_count` measures.
    pub fn list_column_names(measure_count: usize) -> Vec<&'static str> {
        (0..measure_count)
            .flat_map(Self::iter_aliases)
            .map(|(name, _)| name)
            .collect()
    }

    /// Logs a warning for each unused column whose header resembles the name of an age measure.
    pub fn from_table(table: &CsvTable) -> Self {
        let find_measure_column = |measure_index| {
            Self::iter_aliases(measure_index).find_map(|(name, unit_scale)| {
                let index = table.find_column(name)?;
                Some(MeasureColumn {
                    index,
                    name,
                    unit_scale,
                })
            })
        };
        let find_leg_column = |name| {
            Some(MeasureColumn {
                index: table.find_column(name)?,
                name,
                unit_scale: 1.0,
            })
        };
        let columns = Self {
            gait: std::array::from_fn(find_measure_column),
            legs: LegMeasures::COLUMN_NAMES.map(find_leg_column),
        };
        columns.warn_about_unused_columns(table);
        columns
    }

    fn warn_about_unused_columns(&self, table: &CsvTable) {
        let age_measure_names = &GaitMeasures::COLUMN_NAMES[..Self::AGE_MEASURE_COUNT];
        for (canonical_name, used_column) in age_measure_names.iter().zip(&self.gait) {
            let keyword = canonical_name.split('_').next().unwrap_or(canonical_name);
            for (column_index, header) in table.get_header().iter().enumerate() {
                if self.get_column_name(column_index).is_some() || !contains_word(header, keyword) {
                    continue;
                }
                match used_column {
                    Some(column) => tracing::warn!("column {header:?} is not used: {} takes precedence", column.name),
                    None => tracing::warn!("column {header:?} is not used: it needs a name such as {canonical_name}"),
                }
            }
        }
    }

    /// Keeps only the measures that the age prior uses, so that the other columns are not validated.
    #[must_use]
    pub fn retain_age_measures(mut self) -> Self {
        self.gait[Self::AGE_MEASURE_COUNT..STEP_SHARE_INDEX].fill(None);
        self.gait[STEP_SHARE_INDEX + 1..FIRST_SHAPE_MEASURE_INDEX].fill(None);
        self.gait[FIRST_JOINT_MEASURE_INDEX..].fill(None);
        self
    }

    /// Returns `None` if no measure is read from `column_index`.
    pub fn get_column_name(&self, column_index: usize) -> Option<&'static str> {
        let column = self
            .gait
            .iter()
            .chain(&self.legs)
            .flatten()
            .find(|column| column.index == column_index)?;
        Some(column.name)
    }

    pub fn parse_row(&self, row: &CsvRow) -> Result<GaitMeasures, CsvError> {
        let mut measures = GaitMeasures::default();
        for (measure_index, value) in measures.get_values_mut().into_iter().enumerate() {
            if let Some(column) = self.gait[measure_index] {
                *value = column.parse_value(row, &VALID_RANGES[measure_index])?;
            }
        }
        Ok(measures)
    }

    pub fn parse_leg_measures(&self, row: &CsvRow) -> Result<LegMeasures, CsvError> {
        let [thigh_depth_share, leg_length_share] = self
            .legs
            .map(|column| column.map_or(Ok(None), |column| column.parse_value(row, &VALID_LEG_RANGE)));
        Ok(LegMeasures {
            thigh_depth_share: thigh_depth_share?,
            leg_length_share: leg_length_share?,
        })
    }
}

#[derive(Clone, Copy)]
struct MeasureColumn {
    index: usize,
    name: &'static str,
    /// The number of the column's units in one canonical unit.
    unit_scale: f64,
}

impl MeasureColumn {
    /// Both `valid_range` and the result are in the canonical unit.
    fn parse_value(self, row: &CsvRow, valid_range: &RangeInclusive<f64>) -> Result<Option<f64>, CsvError> {
        let Some(value) = row.parse_decimal(self.index)? else {
            return Ok(None);
        };
        let convert_bound = |bound: f64| (bound * self.unit_scale * 1000.0).round() / 1000.0;
        let min = convert_bound(*valid_range.start());
        let max = convert_bound(*valid_range.end());
        if (min..=max).contains(&value) {
            return Ok(Some(value / self.unit_scale));
        }

        let text = row.get_text(self.index);
        let hint = if self.name.ends_with("_m") && (min..=max).contains(&(value / 100.0)) {
            "; it looks like centimetres, but must be metres, or in a column that ends in _cm"
        } else if text.contains(',') {
            "; a comma is read as the decimal mark"
        } else {
            ""
        };
        Err(row.create_error(format!("{} is {text}, outside {min} to {max}{hint}", self.name)))
    }
}

/// Ignores the case of `text`. Any non-alphabetic character separates words.
fn contains_word(text: &str, lowercase_word: &str) -> bool {
    text.to_lowercase()
        .split(|character: char| !character.is_alphabetic())
        .any(|word| word == lowercase_word)
}
