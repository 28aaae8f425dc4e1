//! The carried-object classification results, as sections of a report.

use std::iter;

use super::{CarryingEvaluation, CarryingMetrics, LABEL_COUNT};
use crate::gait::CarryingLabel;
use crate::report::{ReportCell, ReportSection, ReportTable};
use crate::research::recognition::sections::format_carrying_label;

/// One row per method, followed by the subject counts, which are the same for all methods.
pub fn build_summary_table(evaluations: &[CarryingEvaluation]) -> ReportTable {
    let header = ["method", "CCR", "mean CCR"]
        .into_iter()
        .chain(CarryingLabel::ALL.map(CarryingLabel::get_code))
        .chain(["training, s"]);
    let mut rows: Vec<Vec<ReportCell>> = evaluations.iter().map(build_method_row).collect();
    if let Some(CarryingEvaluation { metrics, .. }) = evaluations.first() {
        rows.push(build_count_row("trained on", metrics.training_per_label));
        rows.push(build_count_row("tested on", metrics.test_per_label));
    }
    ReportTable::new(header, rows)
}

fn build_method_row(evaluation: &CarryingEvaluation) -> Vec<ReportCell> {
    let metrics = &evaluation.metrics;
    let mut row = vec![
        ReportCell::from_text(&evaluation.method_name),
        ReportCell::Fraction(metrics.ccr),
        ReportCell::Fraction(metrics.mean_ccr),
    ];
    row.extend((0..LABEL_COUNT).map(|label| build_confusion_cell(metrics, label, label)));
    row.push(ReportCell::Number(metrics.train_s));
    row
}

fn build_count_row(name: &str, subject_counts: [usize; LABEL_COUNT]) -> Vec<ReportCell> {
    let mut row = vec![ReportCell::from_text(name), ReportCell::Empty, ReportCell::Empty];
    row.extend(subject_counts.map(ReportCell::Count));
    row.push(ReportCell::Empty);
    row
}

/// The cell is empty if `true_label` has no test subjects.
fn build_confusion_cell(metrics: &CarryingMetrics, true_label: usize, predicted_label: usize) -> ReportCell {
    let has_test_subjects = metrics.test_per_label[true_label] > 0;
    ReportCell::from_fraction(has_test_subjects.then_some(metrics.confusion[true_label][predicted_label]))
        .with_shading()
}

pub fn build_report_sections(evaluations: &[CarryingEvaluation]) -> Vec<ReportSection> {
    let description = "CCR is the share of test subjects who are given the right label; the mean counts each label \
                       equally. Each label is trained on as many subjects as the rarest has, and on at least 30 where \
                       it has them.";
    let accuracy_section = ReportSection {
        table: Some(build_summary_table(evaluations)),
        ..ReportSection::new("accuracy", "Classification rates", description)
    };
    iter::once(accuracy_section)
        .chain(evaluations.iter().map(build_confusion_section))
        .collect()
}

fn build_confusion_section(evaluation: &CarryingEvaluation) -> ReportSection {
    let CarryingEvaluation { method_name, metrics } = evaluation;
    let header = ["true label", "subjects"]
        .into_iter()
        .chain(CarryingLabel::ALL.map(CarryingLabel::get_code));
    let rows = CarryingLabel::ALL.map(|label| {
        let true_label = label as usize;
        let mut row = vec![
            ReportCell::Text(format_carrying_label(label)),
            ReportCell::Count(metrics.test_per_label[true_label]),
        ];
        row.extend((0..LABEL_COUNT).map(|predicted_label| build_confusion_cell(metrics, true_label, predicted_label)));
        row
    });
    ReportSection {
        table: Some(ReportTable::new(header, rows)),
        ..ReportSection::new(
            format!("confusion_{method_name}"),
            format!("Confusion: {method_name}"),
            "Each row shows the labels that its subjects were given.",
        )
    }
}
