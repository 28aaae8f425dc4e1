//! The report sections that compare the methods' estimates, without further training.

use std::iter;

use super::failures::build_failure_section;
use super::subgroups::{
    AgeErrorKind, GENDERS, build_age_band_charts, build_gender_mae_cells, build_mean_error_cell, count_age_bands,
    get_age_band_centre, get_age_band_index, group_points_by_gender,
};
use super::{
    AgeEvaluation, AgeSample, compute_cumulative_score, compute_optional_mean, get_age_years, iter_signed_errors,
};
use crate::dataset::AgeLabels;
use crate::math::stats;
use crate::report::{ChartSeries, ReportCell, ReportChart, ReportSection, ReportTable};
use crate::research::{ProgressReporter, SampleSplit};

/// The end of the x axis of the cumulative score chart.
const MAX_TOLERANCE_YEARS: u32 = 20;

pub fn build_summary_table(evaluations: &[AgeEvaluation]) -> ReportTable {
    let header = [
        "method",
        "MAE, years",
        "within 5 years",
        "within range",
        "training, s",
        "query, ms",
    ];
    let rows = evaluations.iter().map(|evaluation| {
        let metrics = &evaluation.metrics;
        vec![
            ReportCell::from_text(&evaluation.method_name),
            ReportCell::Number(metrics.mae),
            ReportCell::Fraction(metrics.cs5),
            ReportCell::from_fraction(metrics.coverage),
            ReportCell::Number(metrics.train_s),
            ReportCell::Number(metrics.query_ms),
        ]
    });
    ReportTable::new(header, rows)
}

/// The failure section covers only the method with the lowest MAE.
pub fn build_comparison_sections(
    evaluations: &[AgeEvaluation],
    split: &SampleSplit<AgeLabels>,
    progress: &ProgressReporter,
) -> Vec<ReportSection> {
    let mut sections = vec![
        build_accuracy_section(evaluations, split),
        build_scatter_section(evaluations, &split.test),
    ];
    if evaluations.len() > 1 {
        sections.push(build_correlation_section(evaluations, &split.test));
    }
    sections.push(build_group_error_section(evaluations, &split.test));
    if !split.training.is_empty()
        && let Some(best_evaluation) = evaluations
            .iter()
            .min_by(|a, b| a.metrics.mae.total_cmp(&b.metrics.mae))
    {
        sections.push(build_failure_section(best_evaluation, split, progress));
    }
    sections
}

fn build_accuracy_section(evaluations: &[AgeEvaluation], split: &SampleSplit<AgeLabels>) -> ReportSection {
    let baseline_sentence = compute_baseline_mae(split)
        .map(|mae| format!(" Always guessing the median training age gives an MAE of {mae:.2}."))
        .unwrap_or_default();
    let description = format!(
        "MAE is the mean absolute error. A range is meant to hold the age four times in five. The query time is the \
         median for one subject at a time.{baseline_sentence}"
    );
    let score_curves = evaluations
        .iter()
        .map(|evaluation| build_cumulative_score_curve(evaluation, &split.test));
    let histograms = [
        build_age_histogram("training", &split.training),
        build_age_histogram("test", &split.test),
    ];
    ReportSection {
        table: Some(build_summary_table(evaluations)),
        charts: vec![
            ReportChart::from_series("Cumulative score", "error allowed, years", "subjects, %", score_curves),
            ReportChart::from_series("The subjects", "age, in bands of five years", "subjects", histograms),
        ],
        ..ReportSection::new("accuracy", "Accuracy and time", description)
    }
}

/// The MAE of always predicting the median training age, or `None` if either set is empty.
fn compute_baseline_mae(split: &SampleSplit<AgeLabels>) -> Option<f64> {
    if split.training.is_empty() {
        return None;
    }
    let median_age = stats::compute_median(split.training.iter().map(|sample| get_age_years(sample)));
    compute_optional_mean(
        split
            .test
            .iter()
            .map(|sample| (get_age_years(sample) - median_age).abs()),
    )
}

fn build_cumulative_score_curve(evaluation: &AgeEvaluation, test_samples: &[&AgeSample]) -> ChartSeries {
    let points = (0..=MAX_TOLERANCE_YEARS).map(f64::from).map(|tolerance_years| {
        let score = compute_cumulative_score(&evaluation.estimates, test_samples, tolerance_years);
        (tolerance_years, 100.0 * score)
    });
    ChartSeries::new(&evaluation.method_name, points)
}

fn build_age_histogram(name: &str, samples: &[&AgeSample]) -> ChartSeries {
    let points = (0..count_age_bands(samples)).map(|band_index| {
        let sample_count = samples
            .iter()
            .filter(|sample| get_age_band_index(get_age_years(sample)) == band_index)
            .count();
        (get_age_band_centre(band_index), sample_count as f64)
    });
    ChartSeries::new(name, points)
}

fn build_scatter_section(evaluations: &[AgeEvaluation], test_samples: &[&AgeSample]) -> ReportSection {
    let build_chart = |evaluation: &AgeEvaluation| {
        let get_point = |index: usize| (get_age_years(test_samples[index]), evaluation.estimates[index]);
        let series = group_points_by_gender(test_samples, get_point);
        ReportChart::from_series(&evaluation.method_name, "age", "estimate", series)
            .into_scatter_plot()
            .with_diagonal()
    };
    let description = "Each dot is a test subject; a large set is thinned evenly. On the line, the estimate is right.";
    ReportSection {
        charts: evaluations.iter().map(build_chart).collect(),
        ..ReportSection::new("scatter", "Estimate against age", description)
    }
}

/// Requires at least two `evaluations`.
fn build_correlation_section(evaluations: &[AgeEvaluation], test_samples: &[&AgeSample]) -> ReportSection {
    let method_names: Vec<&str> = evaluations
        .iter()
        .map(|evaluation| evaluation.method_name.as_str())
        .collect();
    let signed_errors: Vec<Vec<f64>> = evaluations
        .iter()
        .map(|evaluation| iter_signed_errors(&evaluation.estimates, test_samples).collect())
        .collect();
    let compute_correlation =
        |row: usize, column: usize| stats::compute_correlation(&signed_errors[row], &signed_errors[column]);
    let method_count = evaluations.len();

    let header = iter::once("method").chain(method_names.iter().copied());
    let rows = (0..method_count).map(|row| {
        let cells = (0..method_count).map(|column| ReportCell::Number(compute_correlation(row, column)).with_shading());
        iter::once(ReportCell::from_text(method_names[row]))
            .chain(cells)
            .collect()
    });

    let mut method_pairs: Vec<(usize, usize)> = (0..method_count)
        .flat_map(|column| (0..column).map(move |row| (row, column)))
        .collect();
    method_pairs.sort_by_cached_key(|&(row, column)| (1e6 * compute_correlation(row, column)) as i64);
    let build_chart = |title_prefix: &str, (row, column): (usize, usize)| {
        let title = format!(
            "{title_prefix} alike: {}, then {}",
            method_names[row], method_names[column]
        );
        let get_point = |index: usize| (signed_errors[row][index], signed_errors[column][index]);
        let series = group_points_by_gender(test_samples, get_point);
        ReportChart::from_series(title, "the first's error, years", "the second's", series)
            .into_scatter_plot()
            .with_diagonal()
    };

    let description = "Pearson's correlation of signed errors. Methods that err differently gain most from fusion.";
    ReportSection {
        table: Some(ReportTable::new(header, rows)),
        charts: vec![
            build_chart("Least", method_pairs[0]),
            build_chart("Most", method_pairs[method_pairs.len() - 1]),
        ],
        ..ReportSection::new("correlation", "Correlation between methods", description)
    }
}

fn build_group_error_section(evaluations: &[AgeEvaluation], test_samples: &[&AgeSample]) -> ReportSection {
    let named_estimates: Vec<(&str, &[f64])> = evaluations
        .iter()
        .map(|evaluation| (evaluation.method_name.as_str(), evaluation.estimates.as_slice()))
        .collect();
    let header = [
        "method",
        "MAE, male",
        "MAE, female",
        "MAE, all",
        "signed, male",
        "signed, female",
    ];
    let rows = named_estimates.iter().map(|&(method_name, estimates)| {
        let mut row = vec![ReportCell::from_text(method_name)];
        row.extend(build_gender_mae_cells(estimates, test_samples));
        for (_, gender) in GENDERS {
            row.push(build_mean_error_cell(
                estimates,
                test_samples,
                AgeErrorKind::Signed,
                Some(gender),
            ));
        }
        row
    });
    let description = "In years, and in bands of five. A signed error is positive where the estimate is too old.";
    ReportSection {
        table: Some(ReportTable::new(header, rows)),
        charts: build_age_band_charts(&named_estimates, test_samples),
        ..ReportSection::new("groups", "Error by gender and age", description)
    }
}
