//! Support vector machines on GEIs: ε-insensitive regression and one-against-one classification.

use std::collections::BTreeSet;

use faer::{ColRef, Mat};
use rayon::prelude::*;

use super::Gei;
use super::vectors::{self, PairwiseDistances};
use crate::math::stats;
use crate::math::svm_solver::DualProblem;

/// The solver's stopping tolerances, in the unit of the targets.
const REGRESSION_TOLERANCE: f32 = 0.01;
const CLASSIFICATION_TOLERANCE: f32 = 0.001;
/// The cost parameter C of [`SvmClassifier::fit_cubic`].
const CUBIC_CLASSIFIER_COST: f32 = 10.0;

/// A kernel on pixels scaled to the range 0 to 1.
#[derive(Clone, Copy)]
pub enum SvmKernel {
    Linear,
    /// exp(−d² / scale²)
    Gaussian {
        scale: f32,
    },
    /// (1 + gamma a·b)³
    Cubic {
        gamma: f32,
    },
}

impl SvmKernel {
    /// Chooses `gamma` so that the scaled dot products are near 1, like scikit-learn's `gamma="scale"`.
    pub fn fit_cubic(geis: &[&Gei]) -> Self {
        let levels = geis.iter().flat_map(|gei| gei.as_pixels());
        let mean_level = stats::compute_mean(levels.map(|&level| f64::from(level) / 255.0));
        let mean_squared_norm = stats::compute_mean(compute_squared_norms(geis).into_iter().map(f64::from));
        let total_variance = mean_squared_norm - Gei::PIXEL_COUNT as f64 * mean_level * mean_level;
        Self::Cubic {
            gamma: 1.0 / total_variance.max(1.0) as f32,
        }
    }

    #[inline]
    fn compute_value(self, squared_distance: f32, squared_norm_sum: f32) -> f32 {
        match self {
            // This differs from a·b by terms in only a or only b, which cancel because the weights sum to zero.
            Self::Linear => -0.5 * squared_distance,
            Self::Gaussian { scale } => (-squared_distance / (scale * scale)).exp(),
            Self::Cubic { gamma } => (1.0 + 0.5 * gamma * (squared_norm_sum - squared_distance)).powi(3),
        }
    }
}

fn compute_squared_norms(geis: &[&Gei]) -> Vec<f32> {
    let origin = Gei::from_fn(|_| 0);
    geis.iter()
        .map(|gei| vectors::compute_squared_distance(gei, &origin))
        .collect()
}

/// The optimisation problem of one SVM, over a subset of the GEIs.
pub struct TrainingProblem {
    sample_indices: Vec<usize>,
    dual_problem: DualProblem,
}

impl TrainingProblem {
    /// Each sample is a GEI index and its target. The part of an error beyond `epsilon` is penalised by `cost`.
    pub fn new_regression(samples: impl Iterator<Item = (usize, f32)>, cost: f32, epsilon: f32) -> Self {
        let (sample_indices, targets): (Vec<_>, Vec<_>) = samples.unzip();
        Self {
            sample_indices,
            dual_problem: DualProblem {
                bounds: vec![(-cost, cost); targets.len()],
                targets,
                epsilon,
                tolerance: REGRESSION_TOLERANCE,
            },
        }
    }

    /// Each sample is a GEI index and its class. Samples of any third class are ignored.
    fn new_classification(samples: &[(usize, usize)], positive_class: usize, negative_class: usize, cost: f32) -> Self {
        let mut sample_indices = Vec::new();
        let mut targets = Vec::new();
        let mut bounds = Vec::new();
        for &(sample_index, class) in samples {
            if class == positive_class {
                targets.push(1.0);
                bounds.push((0.0, cost));
            } else if class == negative_class {
                targets.push(-1.0);
                bounds.push((-cost, 0.0));
            } else {
                continue;
            }
            sample_indices.push(sample_index);
        }
        Self {
            sample_indices,
            dual_problem: DualProblem {
                targets,
                bounds,
                epsilon: 0.0,
                tolerance: CLASSIFICATION_TOLERANCE,
            },
        }
    }
}

/// SVMs with a common kernel and common support vectors.
pub struct SvmEnsemble<'a> {
    decision_function: DecisionFunction<'a>,
    biases: Vec<f32>,
}

enum DecisionFunction<'a> {
    /// For each SVM, the weight of each pixel's 8-bit level.
    Primal(Vec<Vec<f32>>),
    Dual {
        kernel: SvmKernel,
        support_vectors: Vec<&'a Gei>,
        squared_norms: Vec<f32>,
        /// A row for each SVM and a column for each support vector.
        weights: Mat<f32>,
    },
}

impl<'a> SvmEnsemble<'a> {
    /// Trains one SVM for each of `problems`, whose sample indices refer to `distances.geis`.
    pub fn fit(distances: &PairwiseDistances<'a>, kernel: SvmKernel, problems: &[TrainingProblem]) -> Self {
        let geis = &distances.geis;
        let squared_norms = compute_squared_norms(geis);
        let solve_problem = |problem: &TrainingProblem| {
            let indices = &problem.sample_indices;
            problem.dual_problem.solve_weights(|a, b| {
                kernel.compute_value(
                    distances.get_squared_distance(indices[a], indices[b]),
                    squared_norms[indices[a]] + squared_norms[indices[b]],
                )
            })
        };
        let (solutions, mut biases): (Vec<_>, Vec<_>) = problems.par_iter().map(solve_problem).unzip();

        let mut weights = Mat::<f32>::zeros(problems.len(), geis.len());
        for (svm_index, (problem, solution)) in problems.iter().zip(solutions).enumerate() {
            for (&sample_index, weight) in problem.sample_indices.iter().zip(solution) {
                weights[(svm_index, sample_index)] = weight;
            }
        }
        let support_indices: Vec<usize> = (0..geis.len())
            .filter(|&index| weights.col(index).norm_max() > 0.0)
            .collect();

        // Returns the pixel weights, and moves the support vectors' norm terms of the linear kernel into `bias`.
        let convert_to_primal = |(svm_index, bias): (usize, &mut f32)| {
            let mut level_sums = vec![0.0; Gei::PIXEL_COUNT];
            let mut squared_norm_sum = 0.0;
            for &sample_index in &support_indices {
                let weight = f64::from(weights[(svm_index, sample_index)]);
                for (sum, &level) in level_sums.iter_mut().zip(geis[sample_index].as_pixels()) {
                    *sum += weight * f64::from(level);
                }
                squared_norm_sum += weight * f64::from(squared_norms[sample_index]);
            }
            *bias -= 0.5 * squared_norm_sum as f32;
            level_sums
                .into_iter()
                .map(|sum| (sum / (255.0 * 255.0)) as f32)
                .collect()
        };
        let decision_function = match kernel {
            SvmKernel::Linear => {
                DecisionFunction::Primal(biases.iter_mut().enumerate().map(convert_to_primal).collect())
            }
            SvmKernel::Gaussian { .. } | SvmKernel::Cubic { .. } => DecisionFunction::Dual {
                kernel,
                support_vectors: support_indices.iter().map(|&index| geis[index]).collect(),
                squared_norms: support_indices.iter().map(|&index| squared_norms[index]).collect(),
                weights: Mat::from_fn(problems.len(), support_indices.len(), |svm_index, column| {
                    weights[(svm_index, support_indices[column])]
                }),
            },
        };
        Self {
            decision_function,
            biases,
        }
    }

    /// Returns a row for each SVM and a column for each query.
    pub fn compute_decision_values(&self, queries: &[&Gei]) -> Mat<f32> {
        let weighted_sums = match &self.decision_function {
            DecisionFunction::Primal(weights) => {
                Mat::from_fn(weights.len(), queries.len(), |svm_index, query_index| {
                    weights[svm_index]
                        .iter()
                        .zip(queries[query_index].as_pixels())
                        .map(|(weight, &level)| weight * f32::from(level))
                        .sum()
                })
            }
            DecisionFunction::Dual {
                kernel,
                support_vectors,
                squared_norms,
                weights,
            } => {
                // The squared distances are converted to kernel values in place.
                let mut kernel_values = vectors::compute_squared_distances(support_vectors, queries);
                for (query_index, query_squared_norm) in compute_squared_norms(queries).into_iter().enumerate() {
                    let column = kernel_values.col_as_slice_mut(query_index);
                    for (value, support_squared_norm) in column.iter_mut().zip(squared_norms) {
                        *value = kernel.compute_value(*value, query_squared_norm + support_squared_norm);
                    }
                }
                weights * kernel_values
            }
        };
        Mat::from_fn(
            weighted_sums.nrows(),
            weighted_sums.ncols(),
            |svm_index, query_index| weighted_sums[(svm_index, query_index)] + self.biases[svm_index],
        )
    }
}

/// The indices in [`SvmClassifier::classes`] that one SVM votes for, by the sign of its decision value.
struct ClassPair {
    positive_index: usize,
    negative_index: usize,
}

pub struct SvmClassifier<'a> {
    ensemble: SvmEnsemble<'a>,
    /// One for each SVM in `ensemble`.
    class_pairs: Vec<ClassPair>,
    /// The distinct classes, in ascending order.
    classes: Vec<usize>,
}

impl<'a> SvmClassifier<'a> {
    /// Each sample is an index into `distances.geis` and its class.
    pub fn fit(distances: &PairwiseDistances<'a>, kernel: SvmKernel, samples: &[(usize, usize)], cost: f32) -> Self {
        let distinct_classes: BTreeSet<usize> = samples.iter().map(|&(_, class)| class).collect();
        let classes = Vec::from_iter(distinct_classes);
        let mut class_pairs = Vec::new();
        let mut problems = Vec::new();
        for (negative_index, &negative_class) in classes.iter().enumerate() {
            for (positive_index, &positive_class) in classes[..negative_index].iter().enumerate() {
                class_pairs.push(ClassPair {
                    positive_index,
                    negative_index,
                });
                problems.push(TrainingProblem::new_classification(
                    samples,
                    positive_class,
                    negative_class,
                    cost,
                ));
            }
        }
        Self {
            ensemble: SvmEnsemble::fit(distances, kernel, &problems),
            class_pairs,
            classes,
        }
    }

    /// Trains the carrying label classifier of Uddin et al. (2018). `classes` holds the class of each GEI.
    pub fn fit_cubic(geis: Vec<&'a Gei>, classes: &[usize]) -> Self {
        let kernel = SvmKernel::fit_cubic(&geis);
        let samples: Vec<_> = classes.iter().copied().enumerate().collect();
        Self::fit(&PairwiseDistances::new(geis), kernel, &samples, CUBIC_CLASSIFIER_COST)
    }

    /// Returns the class with the most votes for each query. A tie goes to the lower class.
    pub fn predict(&self, queries: &[&Gei]) -> Vec<usize> {
        let select_class = |decision_values: ColRef<f32>| {
            let mut vote_counts = vec![0; self.classes.len()];
            for (&decision_value, pair) in decision_values.iter().zip(&self.class_pairs) {
                let class_index = if decision_value <= 0.0 {
                    pair.negative_index
                } else {
                    pair.positive_index
                };
                vote_counts[class_index] += 1;
            }
            (0..vote_counts.len())
                .rev()
                .max_by_key(|&class_index| vote_counts[class_index])
                .map_or(0, |class_index| self.classes[class_index])
        };
        let decision_values = self.ensemble.compute_decision_values(queries);
        decision_values.col_iter().map(select_class).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_bar_gei(white_pixel_count: usize) -> Gei {
        Gei::from_fn(|index| if index < white_pixel_count { 255 } else { 0 })
    }

    #[test]
    fn two_sample_regression_matches_closed_form() {
        let geis = [100, 300].map(create_bar_gei);
        let query = create_bar_gei(250);
        let distances = PairwiseDistances::new(geis.iter().collect());
        let samples = [(0, 10.0), (1, 30.0)];
        let problems = [TrainingProblem::new_regression(samples.into_iter(), 1e3, 2.0)];
        let predict_query =
            |kernel| SvmEnsemble::fit(&distances, kernel, &problems).compute_decision_values(&[&query])[(0, 0)];
        assert!((predict_query(SvmKernel::Linear) - 24.0).abs() < 0.01);

        let compute_gaussian = |squared_distance: f32| (-squared_distance / 400.0).exp();
        let expected =
            20.0 + 8.0 * (compute_gaussian(50.0) - compute_gaussian(150.0)) / (1.0 - compute_gaussian(200.0));
        assert!((predict_query(SvmKernel::Gaussian { scale: 20.0 }) - expected).abs() < 0.01);
    }

    #[test]
    fn classifier_predicts_each_training_class() {
        let geis = [1000, 1100, 3000, 3100, 5000, 5100].map(create_bar_gei);
        let queries = [5500, 900, 2800].map(create_bar_gei);
        let classifier = SvmClassifier::fit_cubic(geis.iter().collect(), &[4, 4, 0, 0, 6, 6]);
        assert_eq!(classifier.predict(&queries.each_ref()), [6, 4, 0]);

        let single_class_classifier = SvmClassifier::fit_cubic(vec![&geis[0]], &[3]);
        assert_eq!(single_class_classifier.predict(&[&geis[5]]), [3]);
    }
}
