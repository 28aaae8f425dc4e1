//! Splits a posterior into a younger and an older mode: a tall child looks like a short adult, and like nobody between.

use std::ops::Range;

use super::distribution::{AgeDistribution, BIN_COUNT};

/// A mode, or an age category, with less probability than this is ignored.
pub const MIN_MODE_PROBABILITY: f64 = 0.12;
/// The density between two modes must fall below this fraction of the lower peak.
const MAX_VALLEY_RATIO: f64 = 0.6;

/// Each mode is a range of the posterior's cumulative probability.
pub struct ModePair {
    pub younger: Range<f64>,
    pub older: Range<f64>,
}

impl ModePair {
    /// Splits at the deepest valley of the density over log age. Returns `None` if `distribution` has one mode.
    pub fn find_modes(distribution: &AgeDistribution) -> Option<Self> {
        let mut older_peaks = [0.0_f64; BIN_COUNT + 1];
        for bin_index in (0..BIN_COUNT).rev() {
            older_peaks[bin_index] = older_peaks[bin_index + 1].max(distribution.get_probability(bin_index));
        }
        let mut younger_peak = 0.0_f64;
        let mut cumulative_probability = 0.0;
        let mut min_ratio = MAX_VALLEY_RATIO;
        let mut split_level = None;
        for (bin_index, &older_peak) in older_peaks[..BIN_COUNT].iter().enumerate() {
            let probability = distribution.get_probability(bin_index);
            younger_peak = younger_peak.max(probability);
            let ratio = probability / younger_peak.min(older_peak);
            if ratio < min_ratio {
                min_ratio = ratio;
                split_level = Some(cumulative_probability + probability / 2.0);
            }
            cumulative_probability += probability;
        }
        let split_level =
            split_level.filter(|level| (MIN_MODE_PROBABILITY..1.0 - MIN_MODE_PROBABILITY).contains(level))?;
        Some(Self {
            younger: 0.0..split_level,
            older: split_level..1.0,
        })
    }
}
