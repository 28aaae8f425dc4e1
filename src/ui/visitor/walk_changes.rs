//! The measures that differ most between two walks.

use crate::gait::GaitMeasures;
use crate::settings::language::Language;

const MAX_CHANGE_COUNT: usize = 3;

struct ComparedMeasure {
    name_id: &'static str,
    /// A message that formats `$value`.
    unit_id: &'static str,
    get_value: fn(&GaitMeasures) -> Option<f64>,
    precision: usize,
    /// The difference between two of one person's ordinary walks rarely exceeds this. It is a judgement.
    noise_threshold: f64,
}

const COMPARED_MEASURES: [ComparedMeasure; 6] = [
    ComparedMeasure {
        name_id: "height",
        unit_id: "cm",
        get_value: |measures| Some(100.0 * measures.height_m?),
        precision: 0,
        noise_threshold: 2.0,
    },
    ComparedMeasure {
        name_id: "speed",
        unit_id: "km-per-hour",
        get_value: |measures| Some(3.6 * measures.speed_mps?),
        precision: 1,
        noise_threshold: 0.3,
    },
    ComparedMeasure {
        name_id: "step",
        unit_id: "cm",
        get_value: |measures| Some(100.0 * measures.step_length_m?),
        precision: 0,
        noise_threshold: 3.0,
    },
    ComparedMeasure {
        name_id: "rhythm",
        unit_id: "steps-per-minute",
        get_value: |measures| measures.cadence_spm,
        precision: 0,
        noise_threshold: 5.0,
    },
    ComparedMeasure {
        name_id: "lean",
        unit_id: "degrees",
        // An integer has no negative zero.
        get_value: |measures| Some(f64::from(measures.get_lean_deg()?.round() as i32)),
        precision: 0,
        noise_threshold: 2.5,
    },
    ComparedMeasure {
        name_id: "knee-bend",
        unit_id: "degrees",
        get_value: |measures| measures.knee_range_deg,
        precision: 0,
        noise_threshold: 7.0,
    },
];

/// Returns a line for each of the largest changes, such as "Speed: 4.9 » 2.8 km/h".
pub fn list_changes(language: &Language, before: &GaitMeasures, after: &GaitMeasures) -> Vec<String> {
    let describe_change = |measure: &ComparedMeasure| {
        let values = [(measure.get_value)(before)?, (measure.get_value)(after)?];
        let [first, second] = values.map(|value| language.format_decimal(value, measure.precision));
        let change = language.format_message(measure.unit_id, [("value", format!("{first} » {second}").into())]);
        let significance = (values[1] - values[0]).abs() / measure.noise_threshold;
        (significance > 1.0).then(|| {
            (
                significance,
                format!("{}: {change}", language.get_text(measure.name_id)),
            )
        })
    };
    let mut changes: Vec<_> = COMPARED_MEASURES.iter().filter_map(describe_change).collect();
    changes.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    changes
        .into_iter()
        .take(MAX_CHANGE_COUNT)
        .map(|(_, line)| line)
        .collect()
}
