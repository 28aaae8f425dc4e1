//! RankSVM: weights on the absolute pixel differences of two GEIs, such that an impostor pair is farther apart than a
//! genuine pair. The squared hinge loss is minimised in the primal, by truncated Newton steps (Chapelle and Keerthi,
//! 2010).

use faer::{Col, Mat, RowRef};
use rayon::prelude::*;

use super::matching::DistanceMatrixFn;
use super::training_set::{IMPOSTORS_PER_GENUINE_PAIR, LabelledGeis, Triplet};
use crate::gait::Gei;
use crate::math::linalg::with_simd;
use crate::research::patches::{DOWNSAMPLED_HEIGHT, DOWNSAMPLED_WIDTH, downsample_gei};
use crate::research::{ProgressReporter, create_rng};

/// The weight of |w|² relative to the mean loss.
const L2_PENALTY: f64 = 0.003;
const NEWTON_STEP_COUNT: usize = 10;
const MAX_CONJUGATE_GRADIENT_STEP_COUNT: usize = 15;
/// The conjugate gradient method stops when the squared norm of the residual is below this.
const SQUARED_RESIDUAL_TOLERANCE: f64 = 1e-12;
/// The multiples of a Newton step that the line search compares.
const LINE_SEARCH_STEP_SIZES: [f32; 6] = [0.0, 0.125, 0.25, 0.5, 1.0, 1.5];
/// Sums are reduced in this many chunks regardless of the thread count, so that a seed gives the same weights on any
/// machine.
const REDUCTION_CHUNK_COUNT: usize = 16;
/// Distances are computed in tiles of this many gallery GEIs by `PROBES_PER_TILE` probes, which fill the SIMD
/// registers.
const SIMD_LANE_COUNT: usize = 32;
const PROBES_PER_TILE: usize = 4;

pub struct RankSvm {
    /// The pixels of the downsampled GEI that vary in the training set.
    pixel_indices: Vec<usize>,
    weights: Vec<f32>,
}

impl RankSvm {
    pub fn fit(training_set: &LabelledGeis, seed: u64, progress: &ProgressReporter) -> Self {
        let mut points: Vec<Vec<u8>> = training_set
            .geis
            .par_iter()
            .map(|gei| downsample_to_bytes(gei))
            .collect();
        let pixel_indices: Vec<usize> = (0..DOWNSAMPLED_HEIGHT * DOWNSAMPLED_WIDTH)
            .filter(|&index| points.iter().any(|point| point[index] != points[0][index]))
            .collect();
        for point in &mut points {
            *point = pixel_indices.iter().map(|&index| point[index]).collect();
        }
        let problem = RankingProblem {
            points,
            dimension_count: pixel_indices.len(),
        };
        let triplets = training_set.sample_triplets(IMPOSTORS_PER_GENUINE_PAIR, &mut create_rng(seed));
        let weights = problem.solve_weights(&triplets, progress);
        Self {
            pixel_indices,
            weights: weights.iter().map(|weight| weight / 255.0).collect(),
        }
    }

    pub fn create_distance_function<'a>(&'a self, gallery: &[&Gei], probes: &'a [&Gei]) -> DistanceMatrixFn<'a> {
        let gallery_size = gallery.len();
        let gallery_tiles: Vec<Vec<[u8; SIMD_LANE_COUNT]>> = gallery
            .par_chunks(SIMD_LANE_COUNT)
            .map(|geis| self.interleave_pixels(geis))
            .collect();
        Box::new(move |probe_range| {
            let probes = &probes[probe_range];
            let probe_tiles: Vec<Vec<[f32; PROBES_PER_TILE]>> = probes
                .par_chunks(PROBES_PER_TILE)
                .map(|geis| convert_tile_to_floats(&self.interleave_pixels(geis)))
                .collect();
            let mut distances = Mat::zeros(gallery_size, probes.len());
            distances
                .par_row_chunks_mut(SIMD_LANE_COUNT)
                .zip(&gallery_tiles)
                .for_each(|(mut rows, gallery_tile)| {
                    let gallery_tile = convert_tile_to_floats(gallery_tile);
                    for (tile_index, probe_tile) in probe_tiles.iter().enumerate() {
                        let columns = rows.as_mut().col_iter_mut().skip(tile_index * PROBES_PER_TILE);
                        for (column, sums) in columns.zip(self.compute_tile_distances(&gallery_tile, probe_tile)) {
                            for (distance, sum) in column.iter_mut().zip(sums) {
                                *distance = sum;
                            }
                        }
                    }
                });
            distances
        })
    }

    /// For each of `pixel_indices`, returns that pixel's level in each of up to `N` GEIs, padded with zeros.
    fn interleave_pixels<const N: usize>(&self, geis: &[&Gei]) -> Vec<[u8; N]> {
        let images: Vec<Vec<u8>> = geis.iter().map(|gei| downsample_to_bytes(gei)).collect();
        self.pixel_indices
            .iter()
            .map(|&pixel_index| std::array::from_fn(|lane| images.get(lane).map_or(0, |image| image[pixel_index])))
            .collect()
    }

    fn compute_tile_distances(
        &self,
        gallery_tile: &[[f32; SIMD_LANE_COUNT]],
        probe_tile: &[[f32; PROBES_PER_TILE]],
    ) -> [[f32; SIMD_LANE_COUNT]; PROBES_PER_TILE] {
        with_simd(
            #[inline(always)]
            || {
                let mut sums = [[0.0; SIMD_LANE_COUNT]; PROBES_PER_TILE];
                for ((gallery_levels, probe_levels), weight) in gallery_tile.iter().zip(probe_tile).zip(&self.weights) {
                    for probe_index in 0..PROBES_PER_TILE {
                        for lane in 0..SIMD_LANE_COUNT {
                            sums[probe_index][lane] +=
                                weight * (gallery_levels[lane] - probe_levels[probe_index]).abs();
                        }
                    }
                }
                sums
            },
        )
    }
}

fn downsample_to_bytes(gei: &Gei) -> Vec<u8> {
    downsample_gei(gei, f32::from)
        .map(|level| (level + 0.5) as u8)
        .collect()
}

fn convert_tile_to_floats<const N: usize>(tile: &[[u8; N]]) -> Vec<[f32; N]> {
    tile.iter().map(|levels| levels.map(f32::from)).collect()
}

/// A triplet of `points` has the feature vector z = (|anchor − impostor| − |anchor − genuine|) / 255, and the margin
/// w·z.
struct RankingProblem {
    points: Vec<Vec<u8>>,
    dimension_count: usize,
}

impl RankingProblem {
    fn solve_weights(&self, triplets: &[Triplet<usize>], progress: &ProgressReporter) -> Col<f32> {
        let penalty = L2_PENALTY * triplets.len() as f64;
        let mut weights = Col::<f32>::zeros(self.dimension_count);
        let mut margins = vec![0.0; triplets.len()];
        progress.start_stage("training", NEWTON_STEP_COUNT);
        for _ in 0..NEWTON_STEP_COUNT {
            let active_triplets: Vec<Triplet<usize>> = triplets
                .iter()
                .zip(&margins)
                .filter(|&(_, &margin)| margin < 1.0)
                .map(|(&triplet, _)| triplet)
                .collect();
            let newton_step = self.compute_newton_step(&active_triplets, &weights, penalty);
            let (_, margin_changes) = self.accumulate_weighted_features(triplets, &newton_step, |_| 0.0);
            let compute_objective = |step_size: f32| {
                let hinge_losses = margins
                    .iter()
                    .zip(&margin_changes)
                    .map(|(margin, change)| (1.0 - margin - step_size * change).max(0.0));
                let squared_norm = (&weights + &newton_step * f64::from(step_size)).squared_norm_l2();
                penalty * f64::from(squared_norm) + hinge_losses.map(|loss| f64::from(loss * loss)).sum::<f64>()
            };
            let step_size = LINE_SEARCH_STEP_SIZES
                .into_iter()
                .min_by(|&a, &b| compute_objective(a).total_cmp(&compute_objective(b)))
                .unwrap_or(0.0);
            weights += newton_step * f64::from(step_size);
            for (margin, change) in margins.iter_mut().zip(margin_changes) {
                *margin += step_size * change;
            }
            progress.advance_steps(1);
        }
        weights
    }

    /// The loss over `active_triplets`, whose margins are below 1, is quadratic. Returns the step from `weights`
    /// towards
    /// its minimum, found by the conjugate gradient method.
    fn compute_newton_step(&self, active_triplets: &[Triplet<usize>], weights: &Col<f32>, penalty: f64) -> Col<f32> {
        let (negative_loss_gradient, _) =
            self.accumulate_weighted_features(active_triplets, weights, |margin| 1.0 - margin);
        let mut residual = negative_loss_gradient - weights * penalty;
        let mut newton_step = Col::zeros(self.dimension_count);
        let mut direction = residual.clone();
        for _ in 0..MAX_CONJUGATE_GRADIENT_STEP_COUNT {
            let squared_residual = f64::from(residual.squared_norm_l2());
            if squared_residual < SQUARED_RESIDUAL_TOLERANCE {
                break;
            }
            let (loss_hessian_product, _) =
                self.accumulate_weighted_features(active_triplets, &direction, |margin| margin);
            let hessian_product = loss_hessian_product + &direction * penalty;
            let step_size = squared_residual / f64::from(direction.transpose() * &hessian_product);
            newton_step += &direction * step_size;
            residual -= hessian_product * step_size;
            direction = &residual + direction * (f64::from(residual.squared_norm_l2()) / squared_residual);
        }
        newton_step
    }

    /// Returns Σ `compute_factor`(margin) z over `triplets`, and each triplet's margin z·`weights`.
    fn accumulate_weighted_features(
        &self,
        triplets: &[Triplet<usize>],
        weights: &Col<f32>,
        compute_factor: impl Fn(f32) -> f32 + Sync,
    ) -> (Col<f32>, Vec<f32>) {
        let accumulate_chunk = |chunk: &[Triplet<usize>]| {
            let mut sums = vec![0.0; self.dimension_count];
            let mut features = vec![0.0; self.dimension_count];
            let mut margins = Vec::with_capacity(chunk.len());
            with_simd(
                #[inline(always)]
                || {
                    for &triplet in chunk {
                        self.compute_features(triplet, &mut features);
                        let margin = RowRef::from_slice(&features) * weights;
                        let factor = compute_factor(margin);
                        for (sum, feature) in sums.iter_mut().zip(&features) {
                            *sum += factor * feature;
                        }
                        margins.push(margin);
                    }
                },
            );
            (sums, margins)
        };
        let (chunk_sums, chunk_margins): (Vec<_>, Vec<_>) = triplets
            .par_chunks(triplets.len() / REDUCTION_CHUNK_COUNT + 1)
            .map(accumulate_chunk)
            .unzip();
        let total = Col::from_fn(self.dimension_count, |index| {
            chunk_sums.iter().map(|sums| sums[index]).sum()
        });
        (total, chunk_margins.concat())
    }

    /// Writes z to `features`. Inlined, so that it is compiled with the target features of `with_simd`.
    #[inline(always)]
    fn compute_features(&self, triplet: Triplet<usize>, features: &mut [f32]) {
        let anchor_levels = &self.points[triplet.anchor];
        let genuine_levels = &self.points[triplet.genuine];
        let impostor_levels = &self.points[triplet.impostor];
        let levels = anchor_levels.iter().zip(genuine_levels.iter().zip(impostor_levels));
        for (feature, (anchor, (&genuine, &impostor))) in features.iter_mut().zip(levels) {
            let difference = i16::from(anchor.abs_diff(impostor)) - i16::from(anchor.abs_diff(genuine));
            *feature = f32::from(difference) * (1.0 / 255.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn single_triplet_gives_closed_form_weights() {
        // z = (1, -1), so the minimum of λ|w|² + (1 − w·z)² is at z / (2 + λ).
        let problem = RankingProblem {
            points: vec![vec![0, 0], vec![0, 255], vec![255, 0]],
            dimension_count: 2,
        };
        let triplet = Triplet {
            anchor: 0,
            genuine: 1,
            impostor: 2,
        };
        let weights = problem.solve_weights(&[triplet], &ProgressReporter::new(indicatif::ProgressBar::hidden()));
        let expected = 1.0 / (2.0 + L2_PENALTY as f32);
        assert!((weights[0] - expected).abs() < 1e-5, "{weights:?}");
        assert!((weights[1] + expected).abs() < 1e-5, "{weights:?}");
    }

    #[test]
    fn distance_is_weighted_sum_of_absolute_differences() {
        let geis: Vec<Gei> = (0..40)
            .map(|level| Gei::from_fn(|index| if index % Gei::WIDTH < 2 { level } else { 3 * level }))
            .collect();
        let geis: Vec<&Gei> = geis.iter().collect();
        let svm = RankSvm {
            pixel_indices: vec![0, 1],
            weights: vec![2.0, -0.5],
        };
        let distances = svm.create_distance_function(&geis, &geis)(1..7);
        let expected = Mat::from_fn(40, 6, |row, column| 0.5 * row.abs_diff(column + 1) as f32);
        assert_eq!(distances, expected);
    }
}
