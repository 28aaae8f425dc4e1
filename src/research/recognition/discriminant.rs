//! The methods based on linear discriminant analysis (LDA) of principal components.

use std::ops::Range;

use faer::{Col, Mat, MatRef};

use super::features::{GaborFilterBank, create_linear_response, fit_response_function};
use super::projection::GeiProjection;
use super::training_set::{LabelledGeis, Triplet};
use crate::gait::Gei;
use crate::gait::vectors::VaryingPixels;
use crate::math::linalg::{ComponentSelection, EigenDecomposition, Pca, compute_squared_distances};
use crate::math::stats;
use crate::research::create_rng;

/// Just enough to keep the within-class scatter invertible.
const MIN_RIDGE_PENALTY: f32 = 1e-4;
/// The search grid of [`tune_ridge_penalty`], in ascending order.
const CANDIDATE_RIDGE_PENALTIES: [f32; 5] = [1e-4, 1e-3, 1e-2, 1e-1, 1.0];
const RETAINED_VARIANCE: ComponentSelection = ComponentSelection::VarianceFraction(0.99);
const TUNED_LDA_RETAINED_VARIANCE: ComponentSelection = ComponentSelection::VarianceFraction(0.999);
const MAX_TUNING_TRAINING_GEI_COUNT: usize = 12_000;
const MAX_TUNING_VALIDATION_GEI_COUNT: usize = 2000;
/// Limit on the discriminant axes. Even at the paper's data set size, the last of them barely separate the classes.
const MAX_DIMENSION_COUNT: usize = 1024;
const MAX_RESPONSE_TRIPLET_COUNT: usize = 10_000;
/// Prevents a division by zero when a projection is normalised.
const MIN_PROJECTION_NORM: f32 = 1e-20;

pub fn train_pca_lda(training_set: &LabelledGeis) -> GeiProjection {
    let varying_pixels = VaryingPixels::from_geis(&training_set.geis);
    train_lda_on_features(training_set, move |geis| varying_pixels.compute_offsets(geis))
}

/// LDA on Gabor features of a fitted gait energy response function (GERF).
pub fn train_gerf(training_set: &LabelledGeis, seed: u64) -> GeiProjection {
    let index_triplets = training_set.sample_triplets(1, &mut create_rng(seed));
    let triplets: Vec<Triplet<&Gei>> = stats::sample_indices_evenly(index_triplets.len(), MAX_RESPONSE_TRIPLET_COUNT)
        .map(|index| training_set.get_triplet_geis(index_triplets[index]))
        .collect();
    let response = if triplets.is_empty() {
        create_linear_response()
    } else {
        fit_response_function(&triplets)
    };
    let filter_bank = GaborFilterBank::new(response);
    train_lda_on_features(training_set, move |geis| filter_bank.extract_features(geis))
}

fn train_lda_on_features(
    training_set: &LabelledGeis,
    extract_features: impl Fn(&[&Gei]) -> Mat<f32> + 'static,
) -> GeiProjection {
    let analysis = DiscriminantAnalysis::fit(training_set, &extract_features, RETAINED_VARIANCE);
    let axes = analysis.compute_axes(MIN_RIDGE_PENALTY).vectors;
    Box::new(move |geis| Ok(axes.transpose() * analysis.pca.project_samples(extract_features(geis))))
}

/// LDA on Gabor features, with a validated ridge penalty and unit-length projections.
pub fn train_tuned_lda(training_set: &LabelledGeis) -> GeiProjection {
    let filter_bank = GaborFilterBank::new(create_linear_response());
    let extract_features = move |geis: &[&Gei]| filter_bank.extract_features(geis);
    let ridge_penalty = tune_ridge_penalty(training_set, &extract_features);
    let analysis = DiscriminantAnalysis::fit(training_set, &extract_features, TUNED_LDA_RETAINED_VARIANCE);
    let axes = analysis.compute_axes(ridge_penalty);
    Box::new(move |geis| {
        let components = analysis.pca.project_samples(extract_features(geis));
        Ok(project_to_unit_vectors(&axes, components.as_ref()))
    })
}

/// Weights each axis by its between-class fraction of the variance, as in probabilistic LDA, and then normalises each
/// projection, so that distances depend only on angles.
fn project_to_unit_vectors(axes: &EigenDecomposition, components: MatRef<f32>) -> Mat<f32> {
    let axis_weights = Col::from_fn(axes.values.len(), |axis_index| {
        let variance_ratio = axes.values[axis_index].max(0.0);
        (variance_ratio / (variance_ratio + 1.0)).sqrt()
    });
    let mut projections = axis_weights.as_diagonal() * (axes.vectors.transpose() * components);
    for mut projection in projections.col_iter_mut() {
        projection /= f64::from(projection.norm_l2().max(MIN_PROJECTION_NORM));
    }
    projections
}

/// Trains on the first GEIs, and returns the penalty with the lowest ranking loss on the last quarter.
fn tune_ridge_penalty(training_set: &LabelledGeis, extract_features: &impl Fn(&[&Gei]) -> Mat<f32>) -> f32 {
    let gei_count = training_set.geis.len();
    let validation_start = gei_count - (gei_count / 4).min(MAX_TUNING_VALIDATION_GEI_COUNT);
    let select_subset = |range: Range<usize>| {
        LabelledGeis::new(range.map(|index| (training_set.geis[index], training_set.class_indices[index])))
    };
    let reduced_set = select_subset(0..validation_start.min(MAX_TUNING_TRAINING_GEI_COUNT));
    let validation_set = select_subset(validation_start..gei_count);
    let analysis = DiscriminantAnalysis::fit(&reduced_set, extract_features, TUNED_LDA_RETAINED_VARIANCE);
    let components = analysis.pca.project_samples(extract_features(&validation_set.geis));
    // In descending order, so that a tie selects the stronger regularisation.
    CANDIDATE_RIDGE_PENALTIES
        .into_iter()
        .rev()
        .map(|ridge_penalty| {
            let projections = project_to_unit_vectors(&analysis.compute_axes(ridge_penalty), components.as_ref());
            (
                ridge_penalty,
                compute_ranking_loss(&validation_set, projections.as_ref()),
            )
        })
        .min_by(|(_, a), (_, b)| a.total_cmp(b))
        .map_or(1.0, |(ridge_penalty, _)| ridge_penalty)
}

/// The mean of ln(1 + n) over consecutive members of each class, where n counts the impostors that are at least as
/// near to the first member as the second is.
fn compute_ranking_loss(validation_set: &LabelledGeis, projections: MatRef<f32>) -> f64 {
    let distance_matrix = compute_squared_distances(projections, projections);
    let class_indices = &validation_set.class_indices;
    let genuine_pairs = validation_set
        .class_members
        .iter()
        .flat_map(|members| members.array_windows());
    stats::compute_mean(genuine_pairs.map(|&[anchor_index, genuine_index]| {
        let distances = distance_matrix.col_as_slice(anchor_index);
        let nearer_impostor_count = (0..distances.len())
            .filter(|&index| class_indices[index] != class_indices[anchor_index])
            .filter(|&index| distances[index] <= distances[genuine_index])
            .count();
        (nearer_impostor_count as f64).ln_1p()
    }))
}

struct DiscriminantAnalysis {
    pca: Pca,
    within_class_scatter: Mat<f32>,
    between_class_scatter: Mat<f32>,
    class_count: usize,
}

impl DiscriminantAnalysis {
    fn fit(
        training_set: &LabelledGeis,
        extract_features: &impl Fn(&[&Gei]) -> Mat<f32>,
        component_selection: ComponentSelection,
    ) -> Self {
        let gei_count = training_set.geis.len();
        let class_count = training_set.class_members.len();
        let read_batch = |range: Range<usize>| extract_features(&training_set.geis[range]);
        let pca = Pca::fit(gei_count, read_batch, component_selection);
        let mut points = pca.project_in_batches(gei_count, read_batch);
        let mut weighted_means = Mat::zeros(points.nrows(), class_count);
        for (mut weighted_mean, members) in weighted_means.col_iter_mut().zip(&training_set.class_members) {
            let class_sum = members
                .iter()
                .fold(Col::zeros(points.nrows()), |sum, &index| sum + points.col(index));
            let class_mean = class_sum / members.len() as f64;
            for &index in members {
                let mut point = points.col_mut(index);
                point -= &class_mean;
            }
            weighted_mean.copy_from(class_mean * (members.len() as f64).sqrt());
        }
        Self {
            pca,
            within_class_scatter: &points * points.transpose(),
            between_class_scatter: &weighted_means * weighted_means.transpose(),
            class_count,
        }
    }

    fn compute_axes(&self, ridge_penalty: f32) -> EigenDecomposition {
        EigenDecomposition::solve_generalised(
            self.between_class_scatter.as_ref(),
            self.within_class_scatter.as_ref(),
            ridge_penalty,
        )
        .retain_leading((self.class_count - 1).min(MAX_DIMENSION_COUNT))
    }
}
