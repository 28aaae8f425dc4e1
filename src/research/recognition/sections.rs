//! The recognition experiments, as sections of a report.

use super::{
    MIN_SUBJECT_COUNT, OptionalCarryingLabel, RecognitionEvaluation, RecognitionMethod, RecognitionOptions,
    RecognitionProtocol, RecognitionRates, compare_methods,
};
use crate::gait::CarryingLabel;
use crate::io::text::get_value_name;
use crate::report::{ChartSeries, ReportCell, ReportChart, ReportSection, ReportTable};
use crate::research::{
    ProgressReporter, Result, SampleSplit, create_rng, list_training_sizes, sample_without_replacement,
};

const MAX_CMC_RANK: usize = 20;
/// The z-ROC chart covers this many decades of the false acceptance rate, up to 1.
const ROC_DECADE_COUNT: u32 = 4;
const ROC_POINTS_PER_DECADE: u32 = 20;

pub fn build_summary_table(evaluations: &[RecognitionEvaluation]) -> ReportTable {
    let header = [
        "method",
        "setting",
        "rank-1",
        "rank-5",
        "z-EER",
        "z-FRR at 1%",
        "z-AUC",
        "training, s",
        "testing, s",
    ];
    let rows = evaluations.iter().map(|evaluation| {
        let metrics = &evaluation.metrics;
        vec![
            ReportCell::from_text(&evaluation.method_name),
            ReportCell::Text(get_value_name(&evaluation.protocol)),
            ReportCell::Fraction(metrics.rates.rank1),
            ReportCell::Fraction(metrics.rates.rank5),
            ReportCell::Fraction(metrics.rates.z_eer),
            ReportCell::Fraction(metrics.rates.z_frr_1),
            ReportCell::Fraction(metrics.rates.z_auc),
            ReportCell::Number(metrics.train_s),
            ReportCell::Number(metrics.project_s + metrics.match_s),
        ]
    });
    ReportTable::new(header, rows)
}

pub fn build_report_sections(evaluations: &[RecognitionEvaluation]) -> Vec<ReportSection> {
    let mut sections = vec![build_accuracy_section(evaluations)];
    let cooperative_evaluations = filter_by_protocol(evaluations, RecognitionProtocol::Cooperative);
    if cooperative_evaluations
        .iter()
        .any(|evaluation| !evaluation.matches.by_label.is_empty())
    {
        sections.extend([
            build_per_label_section(
                &cooperative_evaluations,
                "label_rank1",
                "Rank-1 by carrying label",
                |rates| rates.rank1,
            ),
            build_per_label_section(
                &cooperative_evaluations,
                "label_z_eer",
                "z-EER by carrying label",
                |rates| rates.z_eer,
            ),
        ]);
    }
    sections
}

fn filter_by_protocol(
    evaluations: &[RecognitionEvaluation],
    protocol: RecognitionProtocol,
) -> Vec<&RecognitionEvaluation> {
    evaluations
        .iter()
        .filter(|evaluation| evaluation.protocol == protocol)
        .collect()
}

fn build_accuracy_section(evaluations: &[RecognitionEvaluation]) -> ReportSection {
    let mut charts = Vec::new();
    for protocol in [RecognitionProtocol::Cooperative, RecognitionProtocol::Uncooperative] {
        let protocol_name = get_value_name(&protocol);
        let protocol_evaluations = filter_by_protocol(evaluations, protocol);
        let cmc_chart = ReportChart::from_series(
            format!("CMC, {protocol_name}"),
            "rank",
            "identified, %",
            protocol_evaluations.iter().copied().map(build_cmc_curve),
        );
        let roc_chart = ReportChart::from_series(
            format!("z-ROC, {protocol_name}"),
            "false acceptances, %",
            "false rejections, %",
            protocol_evaluations.iter().copied().map(build_roc_curve),
        );
        charts.extend([cmc_chart, roc_chart.with_log_x_axis()]);
    }
    let description = "In the cooperative setting the gallery is without belongings; in the uncooperative one it is \
                       mixed. Each probe's distances are standardised before they are pooled for the z-ROC. Smaller \
                       is better for z-EER, z-FRR and z-AUC.";
    ReportSection {
        table: Some(build_summary_table(evaluations)),
        charts,
        ..ReportSection::new("accuracy", "Identification and verification", description)
    }
}

/// The cumulative match characteristic: identification rate by rank.
fn build_cmc_curve(evaluation: &RecognitionEvaluation) -> ChartSeries {
    let curves = &evaluation.matches.overall;
    let ranks = 1..=curves.get_probe_count().min(MAX_CMC_RANK);
    let points = ranks.map(|rank| (rank as f64, 100.0 * curves.compute_identification_rate(rank)));
    ChartSeries::new(&evaluation.method_name, points)
}

fn build_roc_curve(evaluation: &RecognitionEvaluation) -> ChartSeries {
    let points = (0..=ROC_DECADE_COUNT * ROC_POINTS_PER_DECADE).map(|point_index| {
        let exponent = f64::from(point_index) / f64::from(ROC_POINTS_PER_DECADE) - f64::from(ROC_DECADE_COUNT);
        let false_acceptance_rate = 10.0_f64.powf(exponent);
        let false_rejection_rate = evaluation
            .matches
            .overall
            .compute_false_rejection_rate(false_acceptance_rate);
        (100.0 * false_acceptance_rate, 100.0 * false_rejection_rate)
    });
    ChartSeries::new(&evaluation.method_name, points)
}

pub(super) fn format_carrying_label(label: CarryingLabel) -> String {
    format!("{}: {}", label.get_code(), label.get_description().to_lowercase())
}

/// Requires at least one evaluation. All of them must have the same probes.
fn build_per_label_section(
    evaluations: &[&RecognitionEvaluation],
    key: &str,
    title: &str,
    select_rate: fn(RecognitionRates) -> f64,
) -> ReportSection {
    let method_names = evaluations.iter().map(|evaluation| evaluation.method_name.as_str());
    let header = ["label", "probes"].into_iter().chain(method_names);
    let mut rows = Vec::new();
    for (label_index, (label, curves)) in evaluations[0].matches.by_label.iter().enumerate() {
        let mut row = vec![
            ReportCell::Text(format_carrying_label(*label)),
            ReportCell::Count(curves.get_probe_count()),
        ];
        for evaluation in evaluations {
            let (_, method_curves) = &evaluation.matches.by_label[label_index];
            row.push(ReportCell::Fraction(select_rate(method_curves.compute_rates())).with_shading());
        }
        rows.push(row);
    }
    let description = "Cooperative. Each label's probes, against the whole gallery.";
    ReportSection {
        table: Some(ReportTable::new(header, rows)),
        ..ReportSection::new(key, title, description)
    }
}

/// `cached_rates` are the cooperative rates of `method` trained on the whole training set, if the caller has already
/// computed them.
pub fn run_training_size_study(
    method: RecognitionMethod,
    cached_rates: Option<RecognitionRates>,
    options: RecognitionOptions,
    split: &SampleSplit<OptionalCarryingLabel>,
    progress: &ProgressReporter,
) -> Result<ReportSection> {
    let full_size = split.training.len();
    let mut rng = create_rng(options.seed);
    let mut rates_by_size = Vec::new();
    for size in list_training_sizes(full_size)
        .into_iter()
        .filter(|&size| size >= MIN_SUBJECT_COUNT)
    {
        let rates = match cached_rates {
            Some(rates) if size == full_size => rates,
            _ => {
                let reduced_split = SampleSplit {
                    training: sample_without_replacement(&split.training, size, &mut rng),
                    test: split.test.clone(),
                };
                let protocols = [RecognitionProtocol::Cooperative];
                let evaluations = compare_methods(&[method], &protocols, options, &reduced_split, progress)?;
                evaluations[0].metrics.rates
            }
        };
        rates_by_size.push((size, rates));
    }

    let build_chart = |title, select_rate: fn(RecognitionRates) -> f64| {
        let points = rates_by_size
            .iter()
            .map(|&(size, rates)| (size as f64, 100.0 * select_rate(rates)));
        ReportChart::from_series(title, "training subjects", "%", [ChartSeries::new("", points)]).with_log_x_axis()
    };
    let rows = rates_by_size.iter().map(|&(size, rates)| {
        vec![
            ReportCell::Count(size),
            ReportCell::Fraction(rates.rank1),
            ReportCell::Fraction(rates.z_eer),
        ]
    });
    let description = format!(
        "With {}, cooperative. Each smaller set is drawn at random.",
        get_value_name(&method)
    );
    Ok(ReportSection {
        table: Some(ReportTable::new(["training subjects", "rank-1", "z-EER"], rows)),
        charts: vec![
            build_chart("Rank-1", |rates| rates.rank1),
            build_chart("z-EER", |rates| rates.z_eer),
        ],
        ..ReportSection::new("training_size", "Training size", description)
    })
}
