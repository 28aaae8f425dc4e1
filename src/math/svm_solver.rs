//! Solves the dual problem of support vector classification and regression by sequential minimal optimisation (SMO)
//! with second-order pair selection (Fan, Chen and Lin, 2005), one working set at a time.

use rayon::prelude::*;

use crate::math::{linalg, stats};

/// The kernel matrix of a working set takes 64 MB. It must be a power of two, because [`find_argmax`] uses it as a
/// bit mask.
const WORKING_SET_SIZE: usize = 4096;
/// The maximum number of free weights that get priority in a working set.
const MAX_FREE_WEIGHT_COUNT: usize = WORKING_SET_SIZE * 7 / 8;
/// A safety limit that only rounding errors could reach.
const MAX_OUTER_ITERATION_COUNT: usize = 2000;
/// After this many SMO steps, the gradient is recomputed and a new working set is selected.
const MAX_INNER_ITERATION_COUNT: usize = 150_000;
/// If samples are almost linearly dependent, the last few weights never converge. The solver therefore also stops when
/// the duality gap is below this fraction of `tolerance`.
const DUALITY_GAP_TOLERANCE_RATIO: f64 = 0.03;
/// A subproblem that omits some weights is solved only to this fraction of the current KKT violation: more precision
/// would be wasted while the other weights are inaccurate.
const SUBPROBLEM_VIOLATION_RATIO: f32 = 0.1;
/// The lower bound on a subproblem's tolerance, as a fraction of `tolerance`.
const SUBPROBLEM_TOLERANCE_RATIO: f32 = 0.9;
const MIN_CURVATURE: f32 = 1e-9;
/// The number of gradient elements that one parallel task updates.
const GRADIENT_CHUNK_SIZE: usize = 256;

/// Minimises ½ wᵀKw − `targets`ᵀw + `epsilon`·|w|₁ over weights w that are within `bounds` and sum to zero.
pub struct DualProblem {
    pub targets: Vec<f32>,
    /// The lower and the upper bound of each weight.
    pub bounds: Vec<(f32, f32)>,
    pub epsilon: f32,
    /// The acceptable KKT violation, in the unit of `targets`.
    pub tolerance: f32,
}

/// The one-sided derivatives with respect to a weight. A derivative is infinite if a bound blocks its direction.
#[derive(Clone, Copy)]
struct OneSidedSlopes {
    /// For an increase of the weight.
    right: f32,
    /// For a decrease of the weight.
    left: f32,
}

impl DualProblem {
    /// Returns the weights and the bias. `kernel` takes two sample indices.
    pub fn solve_weights(&self, kernel: impl Fn(usize, usize) -> f32 + Sync) -> (Vec<f32>, f32) {
        let mut weights = vec![0.0_f32; self.targets.len()];
        let mut gradient: Vec<f64> = self.targets.iter().map(|&target| f64::from(-target)).collect();
        let mut bias = 0.0;
        for _ in 0..MAX_OUTER_ITERATION_COUNT {
            let slopes = self.compute_objective_slopes(&weights, &gradient);
            let min_right_slope = slopes.iter().map(|slope| slope.right).fold(f32::INFINITY, f32::min);
            let max_left_slope = slopes.iter().map(|slope| slope.left).fold(f32::NEG_INFINITY, f32::max);
            let finite_extremes = [min_right_slope, max_left_slope]
                .into_iter()
                .filter(|slope| slope.is_finite());
            bias = -stats::compute_mean(finite_extremes.map(f64::from)) as f32;
            let violation = max_left_slope - min_right_slope;
            if violation < self.tolerance
                || self.compute_duality_gap(&weights, &gradient, bias)
                    < DUALITY_GAP_TOLERANCE_RATIO * f64::from(self.tolerance)
            {
                break;
            }

            let working_set = select_working_set(&slopes);
            let target_violation = if working_set.len() < weights.len() {
                SUBPROBLEM_VIOLATION_RATIO * violation
            } else {
                0.0
            };
            let tolerance = target_violation.max(SUBPROBLEM_TOLERANCE_RATIO * self.tolerance);
            let new_weights = self.solve_subproblem(&working_set, &weights, &gradient, &kernel, tolerance);

            let mut weight_changes = Vec::new();
            for (&index, new_weight) in working_set.iter().zip(new_weights) {
                let change = f64::from(new_weight) - f64::from(weights[index]);
                weights[index] = new_weight;
                if change != 0.0 {
                    weight_changes.push((index, change));
                }
            }
            if weight_changes.is_empty() {
                break;
            }
            update_gradient(&mut gradient, &weight_changes, &kernel);
        }
        (weights, bias)
    }

    /// Returns the mean duality gap per sample, relative to the magnitude of the sample's bounds.
    fn compute_duality_gap(&self, weights: &[f32], gradient: &[f64], bias: f32) -> f64 {
        stats::compute_mean(self.bounds.iter().enumerate().map(|(index, &(lower, upper))| {
            let compute_cost = |weight: f32| {
                (gradient[index] + f64::from(bias)) * f64::from(weight) + f64::from(self.epsilon * weight.abs())
            };
            let min_cost = compute_cost(lower).min(compute_cost(upper)).min(0.0);
            (compute_cost(weights[index]) - min_cost) / f64::from(upper.max(-lower))
        }))
    }

    /// `gradient` excludes the `epsilon` term.
    fn compute_objective_slopes(&self, weights: &[f32], gradient: &[f64]) -> Vec<OneSidedSlopes> {
        (0..weights.len())
            .map(|index| {
                let penalty = self.compute_penalty_slopes(index, weights[index]);
                OneSidedSlopes {
                    right: penalty.right + gradient[index] as f32,
                    left: penalty.left + gradient[index] as f32,
                }
            })
            .collect()
    }

    /// Returns the derivatives of `epsilon`·|`weight`| within the bounds of sample `index`.
    fn compute_penalty_slopes(&self, index: usize, weight: f32) -> OneSidedSlopes {
        let (lower, upper) = self.bounds[index];
        let right = if weight >= 0.0 { self.epsilon } else { -self.epsilon };
        let left = if weight > 0.0 { self.epsilon } else { -self.epsilon };
        OneSidedSlopes {
            right: if weight < upper { right } else { f32::INFINITY },
            left: if weight > lower { left } else { f32::NEG_INFINITY },
        }
    }

    /// Returns new weights for `working_set`, with all the other weights fixed. Each SMO step increases one weight and
    /// decreases another by the same amount.
    fn solve_subproblem(
        &self,
        working_set: &[usize],
        weights: &[f32],
        gradient: &[f64],
        kernel: &(impl Fn(usize, usize) -> f32 + Sync),
        tolerance: f32,
    ) -> Vec<f32> {
        let kernel_rows: Vec<Vec<f32>> = working_set
            .par_iter()
            .map(|&row| working_set.iter().map(|&column| kernel(row, column)).collect())
            .collect();
        let kernel_diagonal: Vec<f32> = (0..working_set.len()).map(|index| kernel_rows[index][index]).collect();
        let mut gradient: Vec<f32> = working_set.iter().map(|&index| gradient[index] as f32).collect();
        let (mut right_penalties, mut left_penalties): (Vec<f32>, Vec<f32>) = working_set
            .iter()
            .map(|&index| self.compute_penalty_slopes(index, weights[index]))
            .map(|slopes| (slopes.right, slopes.left))
            .unzip();
        let mut weights: Vec<f32> = working_set.iter().map(|&index| weights[index]).collect();
        linalg::with_simd(
            #[inline(always)]
            || {
                let mut max_left_slope = gradient
                    .iter()
                    .zip(&left_penalties)
                    .map(|(gradient, penalty)| gradient + penalty)
                    .fold(f32::MIN, f32::max);
                for _ in 0..MAX_INNER_ITERATION_COUNT {
                    let up_index = find_argmax(
                        gradient
                            .iter()
                            .zip(&right_penalties)
                            .map(|(gradient, penalty)| max_left_slope - gradient - penalty),
                    );
                    let min_right_slope = gradient[up_index] + right_penalties[up_index];
                    let iter_violations = || {
                        gradient
                            .iter()
                            .zip(&left_penalties)
                            .map(|(gradient, penalty)| gradient + penalty - min_right_slope)
                    };
                    let max_violation_index = find_argmax(iter_violations());
                    max_left_slope = gradient[max_violation_index] + left_penalties[max_violation_index];
                    if max_left_slope - min_right_slope < tolerance {
                        break;
                    }

                    let compute_curvature = |diagonal: f32, off_diagonal: f32| {
                        (kernel_diagonal[up_index] + diagonal - 2.0 * off_diagonal).max(MIN_CURVATURE)
                    };
                    let curvatures = kernel_diagonal
                        .iter()
                        .zip(&kernel_rows[up_index])
                        .map(|(&diagonal, &off_diagonal)| compute_curvature(diagonal, off_diagonal));
                    let down_index = find_argmax(
                        iter_violations()
                            .zip(curvatures)
                            .map(|(violation, curvature)| violation * violation.abs() / curvature),
                    );

                    // A step also stops at zero, where the slope of the `epsilon` term changes sign.
                    let upper_limit = if weights[up_index] < 0.0 {
                        0.0
                    } else {
                        self.bounds[working_set[up_index]].1
                    };
                    let lower_limit = if weights[down_index] > 0.0 {
                        0.0
                    } else {
                        self.bounds[working_set[down_index]].0
                    };
                    let max_increase = upper_limit - weights[up_index];
                    let max_decrease = weights[down_index] - lower_limit;
                    let violation = gradient[down_index] + left_penalties[down_index] - min_right_slope;
                    let curvature = compute_curvature(kernel_diagonal[down_index], kernel_rows[up_index][down_index]);
                    let step = (violation / curvature).min(max_increase).min(max_decrease);
                    weights[up_index] = if step == max_increase {
                        upper_limit
                    } else {
                        weights[up_index] + step
                    };
                    weights[down_index] = if step == max_decrease {
                        lower_limit
                    } else {
                        weights[down_index] - step
                    };

                    for index in [up_index, down_index] {
                        let slopes = self.compute_penalty_slopes(working_set[index], weights[index]);
                        right_penalties[index] = slopes.right;
                        left_penalties[index] = slopes.left;
                    }
                    let kernel_pairs = kernel_rows[up_index].iter().zip(&kernel_rows[down_index]);
                    for (gradient, (up_kernel, down_kernel)) in gradient.iter_mut().zip(kernel_pairs) {
                        *gradient += step * (up_kernel - down_kernel);
                    }
                }
            },
        );
        weights
    }
}

/// `weight_changes` holds pairs of a sample index and the change in its weight.
fn update_gradient(
    gradient: &mut [f64],
    weight_changes: &[(usize, f64)],
    kernel: &(impl Fn(usize, usize) -> f32 + Sync),
) {
    gradient
        .par_chunks_mut(GRADIENT_CHUNK_SIZE)
        .enumerate()
        .for_each(|(chunk_index, chunk)| {
            for &(changed_index, change) in weight_changes {
                for (index, value) in (GRADIENT_CHUNK_SIZE * chunk_index..).zip(&mut *chunk) {
                    *value += change * f64::from(kernel(index, changed_index));
                }
            }
        });
}

/// Returns sorted sample indices. Free weights, which can move in both directions, have priority: unless they
/// compensate for the others, each outer iteration undoes the previous one. The remainder are the weights whose
/// increase or decrease would reduce the objective most.
fn select_working_set(slopes: &[OneSidedSlopes]) -> Vec<usize> {
    let mut up_candidates: Vec<usize> = (0..slopes.len()).collect();
    let mut down_candidates = up_candidates.clone();
    up_candidates.sort_by(|&a, &b| slopes[a].right.total_cmp(&slopes[b].right));
    down_candidates.sort_by(|&a, &b| slopes[b].left.total_cmp(&slopes[a].left));
    let candidates = up_candidates
        .into_iter()
        .zip(down_candidates)
        .flat_map(<[usize; 2]>::from);

    let mut is_selected = vec![false; slopes.len()];
    let mut try_select = |&index: &usize| !std::mem::replace(&mut is_selected[index], true);
    let mut working_set: Vec<usize> = candidates
        .clone()
        .filter(|&index| slopes[index].right == slopes[index].left)
        .filter(&mut try_select)
        .take(MAX_FREE_WEIGHT_COUNT)
        .collect();
    working_set.extend(candidates.filter(try_select).take(WORKING_SET_SIZE - working_set.len()));
    working_set.sort_unstable();
    working_set
}

/// Returns the index of the largest positive score, compared to three significant digits. Positive floats have the
/// same order as their bits, so packing the index into the low bits gives an integer maximum, which compiles to SIMD.
#[inline(always)]
fn find_argmax(scores: impl Iterator<Item = f32>) -> usize {
    const INDEX_MASK: i32 = WORKING_SET_SIZE as i32 - 1;
    let mut max_packed_score = 0;
    for (index, score) in scores.enumerate() {
        max_packed_score = max_packed_score.max(score.to_bits() as i32 & !INDEX_MASK | index as i32);
    }
    (max_packed_score & INDEX_MASK) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn regression_finds_flattest_line_within_epsilon() {
        // The points exceed one working set. The flattest line within 0.5 of y = 2x + 1 on 0..1 is y = x + 1.5.
        let get_x = |index: usize| index as f32 / 5000.0;
        let problem = DualProblem {
            targets: (0..=5000).map(|index| 2.0 * get_x(index) + 1.0).collect(),
            bounds: vec![(-10.0, 10.0); 5001],
            epsilon: 0.5,
            tolerance: 1e-4,
        };
        let (weights, bias) = problem.solve_weights(|a, b| get_x(a) * get_x(b));
        let slope: f32 = weights
            .iter()
            .enumerate()
            .map(|(index, weight)| weight * get_x(index))
            .sum();
        assert!((slope - 1.0).abs() < 1e-3, "slope is {slope}");
        assert!((bias - 1.5).abs() < 1e-3, "bias is {bias}");
    }
}
