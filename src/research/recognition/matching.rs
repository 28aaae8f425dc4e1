//! Ranks and z-normalised error rates, computed in one pass without storing the distance matrix.

use std::ops::Range;

use faer::{Col, ColRef, Mat};
use parking_lot::Mutex;
use serde::Serialize;

use crate::gait::CarryingLabel;
use crate::math::stats;
use crate::research::{ProgressReporter, map_columns};

/// Resolution of the histograms of impostor z-scores, which cover `MIN_Z_SCORE..MAX_Z_SCORE`.
const BINS_PER_UNIT: f32 = 4096.0;
const MIN_Z_SCORE: f32 = -24.0;
const MAX_Z_SCORE: f32 = 8.0;
const BIN_COUNT: usize = ((MAX_Z_SCORE - MIN_Z_SCORE) * BINS_PER_UNIT) as usize;
/// Prevents a division by zero when all of a probe's distances are equal.
const MIN_STANDARD_DEVIATION: f32 = 1e-20;
/// Probes are grouped by carrying label. This is the index of the last group, for probes without a label.
const UNLABELLED_GROUP_INDEX: usize = CarryingLabel::ALL.len();
const GROUP_COUNT: usize = UNLABELLED_GROUP_INDEX + 1;

/// Returns the distances for a range of probes: one column per probe, and one row per gallery GEI.
pub type DistanceMatrixFn<'a> = Box<dyn Fn(Range<usize>) -> Mat<f32> + 'a>;

#[derive(Clone, Copy, Serialize)]
pub struct RecognitionRates {
    pub rank1: f64,
    pub rank5: f64,
    /// Equal error rate.
    pub z_eer: f64,
    /// False rejection rate at a false acceptance rate of 1%.
    pub z_frr_1: f64,
    /// Area under the curve of false rejection rate against false acceptance rate.
    pub z_auc: f64,
}

pub struct MatchResults {
    pub overall: MatchCurves,
    /// One entry for each carrying label that occurs. Its probes are matched against the whole gallery.
    pub by_label: Vec<(CarryingLabel, MatchCurves)>,
}

impl MatchResults {
    /// A probe and its genuine match in the gallery have the same index.
    pub fn from_distances(
        compute_distances: DistanceMatrixFn,
        probe_labels: &[Option<CarryingLabel>],
        progress: &ProgressReporter,
    ) -> Self {
        let scores = MatchScores::from_distances(compute_distances, probe_labels, progress);
        let by_label = CarryingLabel::ALL
            .into_iter()
            .filter(|&label| probe_labels.contains(&Some(label)))
            .map(|label| (label, scores.compute_curves(label as usize..label as usize + 1)))
            .collect();
        Self {
            overall: scores.compute_curves(0..GROUP_COUNT),
            by_label,
        }
    }
}

struct ProbeScore {
    group_index: usize,
    /// The number of impostors that are at least as near as the genuine match.
    rank: usize,
    /// The histogram bin of the genuine match's z-score.
    genuine_bin_index: usize,
}

struct MatchScores {
    probes: Vec<ProbeScore>,
    /// For each thread, the concatenated impostor histograms of all groups.
    thread_histograms: Vec<Vec<u64>>,
}

impl MatchScores {
    fn from_distances(
        compute_distances: DistanceMatrixFn,
        probe_labels: &[Option<CarryingLabel>],
        progress: &ProgressReporter,
    ) -> Self {
        progress.start_stage("matching", probe_labels.len());
        let thread_histograms: Vec<_> = (0..rayon::current_num_threads())
            .map(|_| Mutex::new(vec![0_u64; GROUP_COUNT * BIN_COUNT]))
            .collect();
        let probes = map_columns(probe_labels.len(), compute_distances, |probe_index, distances| {
            let group_index = probe_labels[probe_index].map_or(UNLABELLED_GROUP_INDEX, |label| label as usize);
            let get_bin_index = create_z_score_quantiser(distances);
            let genuine_distance = distances[probe_index];
            let genuine_bin_index = get_bin_index(genuine_distance);

            let mut histograms = thread_histograms[rayon::current_thread_index().unwrap_or(0)].lock();
            let histogram = &mut histograms[group_index * BIN_COUNT..][..BIN_COUNT];
            for &distance in distances {
                histogram[get_bin_index(distance)] += 1;
            }
            histogram[genuine_bin_index] -= 1;
            progress.advance_steps(1);

            // A tie counts as an error. Otherwise a method with constant distances would score best.
            let farther_count = distances
                .iter()
                .filter(|&&distance| distance > genuine_distance)
                .count();
            ProbeScore {
                group_index,
                rank: distances.len() - 1 - farther_count,
                genuine_bin_index,
            }
        });
        Self {
            probes,
            thread_histograms: thread_histograms.into_iter().map(Mutex::into_inner).collect(),
        }
    }

    /// Pools the probes and the impostor scores of the groups in `group_range`.
    fn compute_curves(&self, group_range: Range<usize>) -> MatchCurves {
        let mut cumulative_counts = vec![0; BIN_COUNT + 1];
        for bin_index in 0..BIN_COUNT {
            let counts = self.thread_histograms.iter().flat_map(|histograms| {
                group_range
                    .clone()
                    .map(move |group_index| histograms[group_index * BIN_COUNT + bin_index])
            });
            cumulative_counts[bin_index + 1] = cumulative_counts[bin_index] + counts.sum::<u64>();
        }
        let impostor_count = cumulative_counts[BIN_COUNT];
        // Half of the impostors in the threshold's own bin count as accepted.
        let compute_false_acceptance_rate = |bin_index: usize| {
            (cumulative_counts[bin_index] + cumulative_counts[bin_index + 1]) as f64 / (2 * impostor_count) as f64
        };
        let (ranks, mut false_acceptance_rates): (Vec<_>, Vec<_>) = self
            .probes
            .iter()
            .filter(|probe| group_range.contains(&probe.group_index))
            .map(|probe| (probe.rank, compute_false_acceptance_rate(probe.genuine_bin_index)))
            .unzip();
        false_acceptance_rates.sort_by(f64::total_cmp);
        MatchCurves {
            ranks,
            false_acceptance_rates,
        }
    }
}

/// Returns a function that maps a distance to the histogram bin of its z-score among `distances`.
fn create_z_score_quantiser(distances: &[f32]) -> impl Fn(f32) -> usize {
    let distance_count = distances.len() as f32;
    let mean = ColRef::from_slice(distances).sum() / distance_count;
    let variance = Col::from_fn(distances.len(), |index| distances[index] - mean).squared_norm_l2() / distance_count;
    let scale = BINS_PER_UNIT / variance.sqrt().max(MIN_STANDARD_DEVIATION);
    move |distance| (((distance - mean) * scale - MIN_Z_SCORE * BINS_PER_UNIT) as u32 as usize).min(BIN_COUNT - 1)
}

/// The CMC and z-ROC curves of a set of probes.
pub struct MatchCurves {
    /// For each probe, the number of impostors that are at least as near as its genuine match.
    ranks: Vec<usize>,
    /// For each probe, the false acceptance rate at the lowest threshold that accepts it. Sorted in ascending order.
    false_acceptance_rates: Vec<f64>,
}

impl MatchCurves {
    pub fn get_probe_count(&self) -> usize {
        self.ranks.len()
    }

    /// The fraction of probes whose genuine match is among the nearest `max_rank` gallery GEIs.
    pub fn compute_identification_rate(&self, max_rank: usize) -> f64 {
        stats::compute_fraction(&self.ranks, |&rank| rank < max_rank)
    }

    pub fn compute_false_rejection_rate(&self, false_acceptance_rate: f64) -> f64 {
        let accepted_count = self
            .false_acceptance_rates
            .partition_point(|&rate| rate <= false_acceptance_rate);
        1.0 - accepted_count as f64 / self.get_probe_count() as f64
    }

    pub fn compute_rates(&self) -> RecognitionRates {
        RecognitionRates {
            rank1: self.compute_identification_rate(1),
            rank5: self.compute_identification_rate(5),
            z_eer: self.compute_equal_error_rate(),
            z_frr_1: self.compute_false_rejection_rate(0.01),
            z_auc: stats::compute_mean(self.false_acceptance_rates.iter().copied()),
        }
    }

    /// The minimum, over all thresholds, of the larger of the two error rates.
    fn compute_equal_error_rate(&self) -> f64 {
        self.false_acceptance_rates
            .iter()
            .map(|&rate| rate.max(self.compute_false_rejection_rate(rate)))
            .fold(1.0, f64::min)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `get_distance` takes a gallery index and a probe index.
    fn compute_test_matches(get_distance: fn(usize, usize) -> f32) -> MatchResults {
        let probe_labels = [
            CarryingLabel::Back,
            CarryingLabel::Back,
            CarryingLabel::Back,
            CarryingLabel::Front,
        ]
        .map(Some);
        MatchResults::from_distances(
            Box::new(move |probe_range| Mat::from_fn(4, probe_range.len(), get_distance)),
            &probe_labels,
            &ProgressReporter::new(indicatif::ProgressBar::hidden()),
        )
    }

    #[test]
    fn rates_match_manual_count_for_one_error_in_four_probes() {
        // Each probe has the distances 1, 2, 3 and 4, times its own scale. The last probe's genuine match is at 3.
        let matches = compute_test_matches(|gallery_index, probe_index| {
            let unscaled_distance = 1 + (gallery_index + 4 - probe_index + 2 * (probe_index / 3)) % 4;
            (probe_index + 1) as f32 * unscaled_distance as f32
        });
        let rates = matches.overall.compute_rates();
        assert_eq!(rates.rank1, 0.75);
        assert_eq!(rates.rank5, 1.0);
        assert_eq!(rates.z_eer, 0.25);
        assert_eq!(rates.z_frr_1, 1.0);
        // Of 12 impostors, one ties with the three correct matches. Five are nearer than the last probe's genuine
        // match, and three tie with it.
        assert!((rates.z_auc - (3.0 * 0.5 + 6.5) / 12.0 / 4.0).abs() < 1e-9);
        let rank1_by_label: Vec<f64> = matches
            .by_label
            .iter()
            .map(|(_, curves)| curves.compute_identification_rate(1))
            .collect();
        assert_eq!(rank1_by_label, [0.0, 1.0]);
    }

    #[test]
    fn constant_distances_identify_no_probe() {
        let rates = compute_test_matches(|_, _| 1.0).overall.compute_rates();
        assert_eq!(rates.rank1, 0.0);
        assert_eq!(rates.z_eer, 0.5);
    }
}
