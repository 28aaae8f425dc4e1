//! The report section that relates a method's largest errors to the nearest training subject.

use super::subgroups::group_points_by_gender;
use super::{AgeEvaluation, AgeSample, get_age_years, iter_signed_errors};
use crate::dataset::AgeLabels;
use crate::gait::Gei;
use crate::gait::vectors::{compute_squared_distance, compute_squared_distances};
use crate::math::stats;
use crate::report::{ReportChart, ReportSection};
use crate::research::{ProgressReporter, SampleSplit, map_columns};

/// Examples shown with a close neighbour, and again without one.
const FAILURE_EXAMPLE_COUNT: usize = 4;

/// Requires a non-empty training set.
pub fn build_failure_section(
    evaluation: &AgeEvaluation,
    split: &SampleSplit<AgeLabels>,
    progress: &ProgressReporter,
) -> ReportSection {
    progress.set_job_name("failures");
    let (neighbour_indices, distances): (Vec<usize>, Vec<f64>) =
        find_nearest_training_samples(split, progress).into_iter().unzip();
    let absolute_errors: Vec<f64> = iter_signed_errors(&evaluation.estimates, &split.test)
        .map(f64::abs)
        .collect();
    let median_distance = stats::compute_median(distances.iter().copied());

    let mut indices_by_error: Vec<usize> = (0..split.test.len()).collect();
    indices_by_error.sort_by(|&a, &b| absolute_errors[b].total_cmp(&absolute_errors[a]));
    let (close_indices, distant_indices): (Vec<usize>, Vec<usize>) = indices_by_error
        .into_iter()
        .partition(|&index| distances[index] <= median_distance);
    let image_groups = [close_indices, distant_indices]
        .into_iter()
        .flat_map(|indices| indices.into_iter().take(FAILURE_EXAMPLE_COUNT))
        .map(|index| {
            let neighbour = split.training[neighbour_indices[index]];
            vec![
                create_captioned_gei(
                    split.test[index],
                    &format!("estimate {:.0}", evaluation.estimates[index]),
                ),
                create_captioned_gei(neighbour, &format!("distance {:.1}", distances[index])),
            ]
        })
        .collect();

    let chart = ReportChart::from_series(
        "Error against distance",
        "distance to the nearest training GEI",
        "absolute error, years",
        group_points_by_gender(&split.test, |index| (distances[index], absolute_errors[index])),
    );
    let description = format!(
        "For {}. The correlation between error and distance is {:.2}. Below are the worst errors, each beside its \
         nearest training subject: first those with a close neighbour, then those with none within the median \
         distance of {median_distance:.1}.",
        evaluation.method_name,
        stats::compute_correlation(&distances, &absolute_errors)
    );
    ReportSection {
        charts: vec![chart.into_scatter_plot()],
        image_groups,
        ..ReportSection::new("failures", "Failures", description)
    }
}

/// For each test sample, returns the index of the nearest training sample and the Euclidean distance to it.
fn find_nearest_training_samples(split: &SampleSplit<AgeLabels>, progress: &ProgressReporter) -> Vec<(usize, f64)> {
    progress.start_stage("finding neighbours", split.test.len());
    let training_geis: Vec<&Gei> = split.training.iter().map(|sample| &sample.geis[0]).collect();
    let test_geis: Vec<&Gei> = split.test.iter().map(|sample| &sample.geis[0]).collect();
    map_columns(
        test_geis.len(),
        |range| compute_squared_distances(&training_geis, &test_geis[range]),
        |test_index, squared_distances| {
            progress.advance_steps(1);
            let nearest_index = (0..squared_distances.len())
                .min_by(|&a, &b| squared_distances[a].total_cmp(&squared_distances[b]))
                .unwrap_or(0);
            let distance = compute_squared_distance(training_geis[nearest_index], test_geis[test_index]).sqrt();
            (nearest_index, f64::from(distance))
        },
    )
}

fn create_captioned_gei(sample: &AgeSample, last_line: &str) -> (Gei, String) {
    let caption = format!("{}\nage {}\n{last_line}", sample.id, get_age_years(sample));
    (sample.geis[0].clone(), caption)
}
