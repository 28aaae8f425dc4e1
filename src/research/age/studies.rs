//! The experiments that retrain one method on different subsets of the data.

use std::collections::BTreeMap;

use super::subgroups::{
    AGE_GROUPS, AdulthoodFilter, GENDERS, build_age_band_charts, build_gender_mae_cells, get_age_band_index,
    get_age_group_index, get_gender_index,
};
use super::training_set::AgeTrainingSet;
use super::{
    AgeMethod, AgeMethodOptions, AgeSample, compute_optional_mean, evaluate_method, get_age_years, iter_signed_errors,
    svr,
};
use crate::dataset::split_stratified;
use crate::gait::Gei;
use crate::gait::vectors::PairwiseDistances;
use crate::io::text::get_value_name;
use crate::math::stats;
use crate::report::{ChartSeries, ReportCell, ReportChart, ReportSection, ReportTable};
use crate::research::{
    EvaluationError, ExperimentRng, ProgressReporter, QUERY_BATCH_SIZE, Result, create_rng, list_training_sizes,
    sample_without_replacement,
};

/// The paper's balanced training set took 400 of its 31,923 subjects from each gender and five-year band.
const BALANCED_STRATUM_FRACTION: f64 = 400.0 / 31_923.0;

pub struct AgeStudy<'a> {
    pub method: AgeMethod,
    pub options: AgeMethodOptions,
    pub training_samples: &'a [&'a AgeSample],
    pub test_samples: &'a [&'a AgeSample],
    /// The number of random splits in the repeated-split study.
    pub split_count: usize,
    pub progress: &'a ProgressReporter,
}

impl AgeStudy<'_> {
    /// Returns one section per study. `cached_estimates` are the test estimates of `method` trained on all of
    /// `training_samples`, if the caller has already computed them.
    pub fn run_all_studies(&self, cached_estimates: Option<Vec<f64>>) -> Result<Vec<ReportSection>> {
        self.progress.set_job_name(get_value_name(&self.method));
        let baseline_estimates = match cached_estimates {
            Some(estimates) => estimates,
            None => self.estimate_ages(self.training_samples, self.test_samples)?,
        };
        Ok(vec![
            self.run_distribution_study()?,
            self.run_gender_specific_study(&baseline_estimates)?,
            self.run_age_group_study(&baseline_estimates)?,
            self.run_training_size_study(&baseline_estimates)?,
            self.run_repeated_split_study()?,
            self.run_gender_classification_study(),
        ])
    }

    fn estimate_ages(&self, training_samples: &[&AgeSample], test_samples: &[&AgeSample]) -> Result<Vec<f64>> {
        Ok(evaluate_method(self.method, self.options, training_samples, test_samples, self.progress)?.estimates)
    }

    /// Returns `None` instead of an error if there are too few samples.
    fn try_estimate_ages(
        &self,
        training_samples: &[&AgeSample],
        test_samples: &[&AgeSample],
    ) -> Result<Option<Vec<f64>>> {
        match self.estimate_ages(training_samples, test_samples) {
            Err(
                EvaluationError::TooFewTestSubjects { .. }
                | EvaluationError::TooFewTrainingSubjects { .. }
                | EvaluationError::NoUsableFeatures { .. },
            ) => Ok(None),
            result => result.map(Some),
        }
    }

    fn start_section(&self, key: &str, title: &str, description: &str) -> ReportSection {
        self.progress.set_job_name(title);
        ReportSection::new(
            key,
            title,
            format!("With {}. {description}", get_value_name(&self.method)),
        )
    }

    fn run_distribution_study(&self) -> Result<ReportSection> {
        let description = "The equal set has the same number from each gender and band of five years, or all where \
                           there are fewer. The unequal set is as large, and drawn at random.";
        let section = self.start_section("distribution", "Training distribution", description);
        let mut rng = create_rng(self.options.seed);
        let balanced_samples = sample_balanced_set(self.training_samples, &mut rng);
        let random_samples = sample_without_replacement(self.training_samples, balanced_samples.len(), &mut rng);
        let estimates = [
            self.try_estimate_ages(&balanced_samples, self.test_samples)?,
            self.try_estimate_ages(&random_samples, self.test_samples)?,
        ];
        let named_estimates: Vec<(&str, &[f64])> = ["equal", "unequal"]
            .into_iter()
            .zip(estimates.iter().flatten().map(Vec::as_slice))
            .collect();
        let header = ["training set", "subjects", "MAE, male", "MAE, female", "MAE, all"];
        let rows = named_estimates.iter().map(|&(name, estimates)| {
            let mut row = vec![ReportCell::from_text(name), ReportCell::Count(balanced_samples.len())];
            row.extend(build_gender_mae_cells(estimates, self.test_samples));
            row
        });
        Ok(ReportSection {
            table: Some(ReportTable::new(header, rows)),
            charts: build_age_band_charts(&named_estimates, self.test_samples),
            ..section
        })
    }

    /// Returns a table row: `name`, the subgroup's test sample count, and its MAE with a model trained on the subgroup
    /// alone, with `baseline_estimates`, and with the subgroup's mean training age.
    fn evaluate_subgroup(
        &self,
        name: &str,
        baseline_estimates: &[f64],
        is_member: impl Fn(&AgeSample) -> bool,
    ) -> Result<Vec<ReportCell>> {
        let training_samples = filter_samples(self.training_samples, &is_member);
        let (test_samples, general_estimates): (Vec<&AgeSample>, Vec<f64>) = self
            .test_samples
            .iter()
            .copied()
            .zip(baseline_estimates.iter().copied())
            .filter(|(sample, _)| is_member(sample))
            .unzip();
        let specific_estimates = self.try_estimate_ages(&training_samples, &test_samples)?;
        let mean_age = compute_optional_mean(training_samples.iter().map(|sample| get_age_years(sample)));
        Ok(vec![
            ReportCell::from_text(name),
            ReportCell::Count(test_samples.len()),
            ReportCell::from_number(specific_estimates.and_then(|estimates| compute_mae(&estimates, &test_samples))),
            ReportCell::from_number(compute_mae(&general_estimates, &test_samples)),
            ReportCell::from_number(mean_age.and_then(|age| compute_constant_mae(age, &test_samples))),
        ])
    }

    fn run_gender_specific_study(&self, baseline_estimates: &[f64]) -> Result<ReportSection> {
        let description = "MAE in years, when the gender is known. Chance is guessing the mean training age.";
        let section = self.start_section("gender_specific", "Gender-specific models", description);
        let mut rows = Vec::new();
        for (name, gender) in GENDERS {
            let is_member = |sample: &AgeSample| sample.labels.gender == Some(gender);
            rows.push(self.evaluate_subgroup(name, baseline_estimates, is_member)?);
        }
        let header = ["gender", "test subjects", "specific", "not specific", "chance"];
        Ok(ReportSection {
            table: Some(ReportTable::new(header, rows)),
            ..section
        })
    }

    fn run_age_group_study(&self, baseline_estimates: &[f64]) -> Result<ReportSection> {
        let description = "MAE in years, when the age group is known. The chance levels guess the group's mean \
                           training age, and its middle. An SVR takes its constants from the group's ages.";
        let section = self.start_section("group_specific", "Group-specific models", description);
        let group_study = AgeStudy {
            options: AgeMethodOptions {
                derives_svr_parameters: true,
                ..self.options
            },
            ..*self
        };
        let max_test_age = self
            .test_samples
            .iter()
            .map(|sample| get_age_years(sample))
            .fold(0.0, f64::max);
        let mut rows = Vec::new();
        for (group_index, group) in AGE_GROUPS.iter().enumerate() {
            let min_age = f64::from(*group.start());
            if min_age > max_test_age {
                break;
            }
            let max_age = f64::from(*group.end()).min(max_test_age);
            let is_member = |sample: &AgeSample| get_age_group_index(get_age_years(sample) as f32) == group_index;
            let midpoint_mae =
                compute_constant_mae(min_age.midpoint(max_age), &filter_samples(self.test_samples, is_member));
            let mut row =
                group_study.evaluate_subgroup(&format!("{min_age} to {max_age}"), baseline_estimates, is_member)?;
            row.push(ReportCell::from_number(midpoint_mae));
            rows.push(row);
        }
        let header = [
            "ages",
            "test subjects",
            "specific",
            "not specific",
            "chance, training",
            "chance, uniform",
        ];
        Ok(ReportSection {
            table: Some(ReportTable::new(header, rows)),
            ..section
        })
    }

    fn run_training_size_study(&self, baseline_estimates: &[f64]) -> Result<ReportSection> {
        let section = self.start_section("training_size", "Training size", "Each smaller set is drawn at random.");
        let full_size = self.training_samples.len();
        let mut rng = create_rng(self.options.seed);
        let mut rows = Vec::new();
        let mut points = Vec::new();
        for size in list_training_sizes(full_size).into_iter().filter(|&size| size > 0) {
            let estimates = if size == full_size {
                Some(baseline_estimates.to_vec())
            } else {
                let training_samples = sample_without_replacement(self.training_samples, size, &mut rng);
                self.try_estimate_ages(&training_samples, self.test_samples)?
            };
            if let Some(estimates) = estimates
                && let Some(mae) = compute_mae(&estimates, self.test_samples)
            {
                rows.push(vec![ReportCell::Count(size), ReportCell::Number(mae)]);
                points.push((size as f64, mae));
            }
        }
        let chart = ReportChart::from_series("MAE", "training subjects", "years", [ChartSeries::new("", points)]);
        Ok(ReportSection {
            table: Some(ReportTable::new(["training subjects", "MAE, years"], rows)),
            charts: vec![chart.with_log_x_axis()],
            ..section
        })
    }

    fn run_repeated_split_study(&self) -> Result<ReportSection> {
        let description = "All subjects, halved at random each time. The deviation is that of a sample.";
        let section = self.start_section("splits", "Repeated splits", description);
        let mut maes = Vec::new();
        for split_number in 1..=self.split_count {
            self.progress
                .set_job_name(format!("Split {split_number} of {}", self.split_count));
            let seed = self.options.seed.wrapping_add(split_number as u64);
            let all_samples = [self.training_samples, self.test_samples].concat();
            let split = split_stratified(all_samples, |_| 0, seed);
            if let Some(estimates) = self.try_estimate_ages(&split.training, &split.test)? {
                maes.extend(compute_mae(&estimates, &split.test));
            }
        }
        let row = vec![
            ReportCell::Count(maes.len()),
            ReportCell::from_number(compute_optional_mean(maes.iter().copied())),
            ReportCell::from_number(compute_sample_standard_deviation(&maes)),
            ReportCell::from_number(maes.iter().copied().reduce(f64::min)),
            ReportCell::from_number(maes.iter().copied().reduce(f64::max)),
        ];
        let header = ["splits", "mean MAE", "deviation", "least", "most"];
        Ok(ReportSection {
            table: Some(ReportTable::new(header, [row])),
            ..section
        })
    }

    fn run_gender_classification_study(&self) -> ReportSection {
        let description =
            "A Gaussian SVM on the pixels, for subjects who gave male or female. The booth never does this.";
        let section = ReportSection::new("gender", "Gender classification", description);
        self.progress.set_job_name(&section.title);
        let test_samples = filter_samples(self.test_samples, |sample| get_gender_index(sample).is_some());
        let predictions = self.predict_gender_indices(&test_samples);
        let build_row = |name: &str, filter: AdulthoodFilter| {
            let indicators = predictions
                .iter()
                .zip(&test_samples)
                .filter(|(_, sample)| filter.matches_sample(sample))
                .map(|(&prediction, sample)| f64::from(get_gender_index(sample) == Some(prediction)));
            vec![
                ReportCell::from_text(name),
                ReportCell::Count(indicators.clone().count()),
                ReportCell::from_fraction(compute_optional_mean(indicators)),
            ]
        };
        let rows = [
            build_row("all", AdulthoodFilter::All),
            build_row("under 18", AdulthoodFilter::Minors),
            build_row("adults", AdulthoodFilter::Adults),
        ];
        ReportSection {
            table: Some(ReportTable::new(["ages", "test subjects", "accuracy"], rows)),
            ..section
        }
    }

    /// Returns an index into [`GENDERS`] per test sample, or an empty list if no training sample is male or female.
    fn predict_gender_indices(&self, test_samples: &[&AgeSample]) -> Vec<usize> {
        let (training_samples, gender_indices): (Vec<&AgeSample>, Vec<usize>) = self
            .training_samples
            .iter()
            .filter_map(|&sample| Some((sample, get_gender_index(sample)?)))
            .take(PairwiseDistances::MAX_GEI_COUNT)
            .unzip();
        if training_samples.is_empty() {
            return Vec::new();
        }
        let classifier = svr::train_classifier(
            &AgeTrainingSet::new(&training_samples, test_samples.len(), self.options, self.progress),
            &gender_indices,
        );
        let geis: Vec<&Gei> = test_samples.iter().map(|sample| &sample.geis[0]).collect();
        geis.chunks(QUERY_BATCH_SIZE)
            .flat_map(|batch| classifier.predict(batch))
            .collect()
    }
}

/// Draws the same number of samples from each gender and age band, or all samples of a smaller stratum.
fn sample_balanced_set<'a>(samples: &[&'a AgeSample], rng: &mut ExperimentRng) -> Vec<&'a AgeSample> {
    let mut strata: BTreeMap<_, Vec<&AgeSample>> = BTreeMap::new();
    for &sample in samples {
        let gender_key = sample.labels.gender.map(|gender| gender as u8);
        let band_index = get_age_band_index(get_age_years(sample));
        strata.entry((gender_key, band_index)).or_default().push(sample);
    }
    let samples_per_stratum = (BALANCED_STRATUM_FRACTION * samples.len() as f64).ceil() as usize;
    strata
        .values()
        .flat_map(|stratum| sample_without_replacement(stratum, samples_per_stratum, rng))
        .collect()
}

fn filter_samples<'a>(samples: &[&'a AgeSample], is_included: impl Fn(&AgeSample) -> bool) -> Vec<&'a AgeSample> {
    samples.iter().copied().filter(|sample| is_included(sample)).collect()
}

fn compute_mae(estimates: &[f64], samples: &[&AgeSample]) -> Option<f64> {
    compute_optional_mean(iter_signed_errors(estimates, samples).map(f64::abs))
}

/// The MAE of predicting `age_years` for every sample.
fn compute_constant_mae(age_years: f64, samples: &[&AgeSample]) -> Option<f64> {
    compute_mae(&vec![age_years; samples.len()], samples)
}

/// With Bessel's correction. Returns `None` for fewer than two values.
fn compute_sample_standard_deviation(values: &[f64]) -> Option<f64> {
    let value_count = values.len() as f64;
    (value_count > 1.0).then(|| stats::compute_standard_deviation(values) * (value_count / (value_count - 1.0)).sqrt())
}
