//! Estimates the gait period from two cues: the autocorrelation of the silhouettes, which tolerates noisy legs, and a
//! sinusoid fitted to the spread of the legs, which tells a step from a stride and needs only one cycle.

use std::cell::OnceCell;
use std::ops::RangeInclusive;

use faer::Mat;

use super::normalise::{CropWindow, rasterise_pose};
use super::pose::{self, SilhouettePose};
use super::sinusoid::DetrendedSignal;
use crate::math::linalg;
use crate::math::stats;

/// Covers, with a margin, steps from 0.25 s (a toddler) to 1 s (a very slow adult).
const STEP_DURATION_RANGE_S: RangeInclusive<f64> = 0.2..=1.3;
/// The longest lag, in steps of the longest duration: two periods and a margin.
const MAX_LAG_STEP_COUNT: f64 = 4.2;
/// The height at which silhouettes are compared. Limbs are still two pixels wide.
const COMPARISON_HEIGHT_PX: usize = 24;
/// The correlation that the fundamental peak needs, relative to the highest peak.
const MIN_RELATIVE_CORRELATION: f64 = 0.4;
/// A step shorter than this fraction of body height needs [`MIN_SHORT_STEP_RELATIVE_CORRELATION`], because noisy leg
/// silhouettes also repeat at half a step.
const SHORT_STEP_RATIO: f64 = 0.25;
const MIN_SHORT_STEP_RELATIVE_CORRELATION: f64 = 0.8;
/// Such a step is also accepted if a sinusoid at its duration explains this fraction of the leg spread's variance.
const MIN_SHORT_STEP_FRACTION: f64 = 0.25;
/// A peak refines the period if its lag is within this fraction of a period of the expected lag.
const REFINEMENT_TOLERANCE_RATIO: f64 = 0.15;
/// The overlap that such a peak needs, as a fraction of the period.
const MIN_REFINEMENT_OVERLAP_RATIO: f64 = 0.4;
/// The quantile of the intervals between poses that is taken as the frame interval.
const FRAME_INTERVAL_QUANTILE: f64 = 0.3;
/// A higher sample rate adds cost but no precision.
const MIN_SAMPLE_INTERVAL_S: f64 = 1.0 / 40.0;
/// A pose with no more than this interpolation weight is omitted from a sample.
const MIN_INTERPOLATION_WEIGHT: f32 = 0.01;
/// The fewest pairs of samples from which a correlation is computed.
const MIN_OVERLAP_SAMPLE_COUNT: usize = 3;

/// The sinusoid decides the step duration if it explains this fraction of the leg spread's variance.
const MIN_DECISIVE_FRACTION: f64 = 0.6;
/// The ratio between consecutive step durations at which the sinusoid is fitted.
const SEARCH_STEP_RATIO: f64 = 1.02;
/// The fewest steps over which a sinusoid is determined.
const MIN_FITTED_STEP_COUNT: f64 = 1.5;
/// The two cues agree if their periods differ by less than this fraction.
const MAX_CUE_DIFFERENCE_RATIO: f64 = 0.12;

pub struct PeriodEstimate {
    /// The duration of two steps.
    pub period_s: f64,
    /// The strength of the cue that gave the period: 1 for an exact repetition.
    pub periodicity: f64,
}

struct AutocorrelationPeak {
    lag_s: f64,
    correlation: f64,
}

/// Returns `None` if `poses` have no period with steps in [`STEP_DURATION_RANGE_S`].
pub fn estimate_period(poses: &[SilhouettePose], windows: &[CropWindow]) -> Option<PeriodEstimate> {
    let leg_spread = DetrendedSignal::from_poses(poses, SilhouettePose::compute_leg_spread);
    let by_autocorrelation = estimate_by_autocorrelation(poses, windows, &leg_spread);
    let by_sinusoid = estimate_by_sinusoid(&leg_spread, pose::get_duration_s(poses));
    match (
        by_autocorrelation,
        by_sinusoid.filter(|estimate| estimate.periodicity >= MIN_DECISIVE_FRACTION),
    ) {
        (Some(first), Some(second)) if (first.period_s / second.period_s - 1.0).abs() < MAX_CUE_DIFFERENCE_RATIO => {
            let second_weight = second.periodicity.powi(2) / (first.periodicity.powi(2) + second.periodicity.powi(2));
            Some(PeriodEstimate {
                period_s: first.period_s + second_weight * (second.period_s - first.period_s),
                periodicity: first.periodicity.max(second.periodicity),
            })
        }
        (first, second) => second.or(first),
    }
}

/// Searches the step durations that fit into `duration_s`. Returns `None` if the best is at either end.
fn estimate_by_sinusoid(leg_spread: &DetrendedSignal, duration_s: f64) -> Option<PeriodEstimate> {
    let max_step_s = STEP_DURATION_RANGE_S.end().min(duration_s / MIN_FITTED_STEP_COUNT);
    // A longer signal has a narrower peak, which a finer search is needed to find.
    let step_ratio = SEARCH_STEP_RATIO.min(1.0 + STEP_DURATION_RANGE_S.start() / duration_s / 2.0);
    let compute_step_s = |index: f64| STEP_DURATION_RANGE_S.start() * step_ratio.powf(index);
    let fractions: Vec<f64> = (0..)
        .map(|index| compute_step_s(f64::from(index)))
        .take_while(|&step_s| step_s <= max_step_s)
        .map(|step_s| leg_spread.fit_sinusoid(step_s).explained_fraction)
        .collect();
    let best_index = (0..fractions.len()).max_by(|&a, &b| fractions[a].total_cmp(&fractions[b]))?;
    let neighbourhood = fractions[best_index.checked_sub(1)?..].first_chunk()?;
    Some(PeriodEstimate {
        period_s: 2.0 * compute_step_s(best_index as f64 + compute_vertex_offset(neighbourhood)),
        periodicity: fractions[best_index],
    })
}

/// The position of a peak relative to the middle of three samples, by parabolic interpolation.
fn compute_vertex_offset(&[previous, current, next]: &[f64; 3]) -> f64 {
    0.5 * (previous - next) / (previous - 2.0 * current + next).min(-f64::EPSILON)
}

fn estimate_by_autocorrelation(
    poses: &[SilhouettePose],
    windows: &[CropWindow],
    leg_spread: &DetrendedSignal,
) -> Option<PeriodEstimate> {
    let sample_interval_s = choose_sample_interval_s(poses);
    let samples = resample_silhouettes(poses, windows, sample_interval_s);
    let peaks = find_peaks(&compute_autocorrelation(samples, sample_interval_s), sample_interval_s);
    let heights_per_s = pose::fit_forward_position(poses).slope / pose::compute_mean_height(poses);
    let fundamental = find_fundamental_peak(&peaks, heights_per_s)?;
    let lag_s = fundamental.lag_s;

    // In a side view consecutive steps look alike, so the fundamental lag is one step. With a limp they differ and the
    // lag is a whole period, in which the leg spread peaks twice.
    let half_lag_fit = leg_spread.fit_sinusoid(lag_s / 2.0);
    let has_two_peaks = half_lag_fit.amplitude > leg_spread.fit_sinusoid(lag_s).amplitude
        && (lag_s * heights_per_s > 2.0 * SHORT_STEP_RATIO
            || half_lag_fit.explained_fraction > MIN_SHORT_STEP_FRACTION);
    let is_whole_period = STEP_DURATION_RANGE_S.contains(&(lag_s / 2.0))
        && (has_two_peaks
            || lag_s > *STEP_DURATION_RANGE_S.end() && half_lag_fit.explained_fraction > MIN_SHORT_STEP_FRACTION);
    let coarse_period_s = if is_whole_period { lag_s } else { 2.0 * lag_s };

    let period_s = refine_period_s(coarse_period_s, &peaks, pose::get_duration_s(poses));
    STEP_DURATION_RANGE_S
        .contains(&(period_s / 2.0))
        .then_some(PeriodEstimate {
            period_s,
            periodicity: fundamental.correlation,
        })
}

/// The smallest multiple of the frame interval that is at least [`MIN_SAMPLE_INTERVAL_S`].
fn choose_sample_interval_s(poses: &[SilhouettePose]) -> f64 {
    let intervals_s = poses
        .array_windows()
        .map(|[previous, next]| next.time_s - previous.time_s);
    let frame_interval_s = stats::compute_quantile(intervals_s, FRAME_INTERVAL_QUANTILE).max(1e-3);
    frame_interval_s * (MIN_SAMPLE_INTERVAL_S / frame_interval_s).ceil()
}

/// Interpolates the rasterised poses linearly at uniform times. Returns a column of pixels for each sample.
fn resample_silhouettes(poses: &[SilhouettePose], windows: &[CropWindow], sample_interval_s: f64) -> Mat<f32> {
    let sample_count = (pose::get_duration_s(poses) / sample_interval_s + 0.01) as usize + 1;
    let raster_cache: Vec<OnceCell<Vec<f32>>> = vec![OnceCell::new(); poses.len()];
    let get_raster = |index: usize| {
        raster_cache[index].get_or_init(|| rasterise_pose(&poses[index], windows[index], COMPARISON_HEIGHT_PX))
    };
    let mut samples = Mat::<f32>::zeros(get_raster(0).len(), sample_count);
    for sample_index in 0..sample_count {
        let time_s = sample_index as f64 * sample_interval_s;
        let next_index = poses
            .partition_point(|pose| pose.time_s < time_s)
            .clamp(1, poses.len() - 1);
        let previous_index = next_index - 1;
        let previous_time_s = poses[previous_index].time_s;
        let next_weight =
            ((time_s - previous_time_s) / (poses[next_index].time_s - previous_time_s)).clamp(0.0, 1.0) as f32;
        for (pose_index, weight) in [(previous_index, 1.0 - next_weight), (next_index, next_weight)] {
            if weight > MIN_INTERPOLATION_WEIGHT {
                let sample = samples.col_as_slice_mut(sample_index);
                for (sum, pixel) in sample.iter_mut().zip(get_raster(pose_index)) {
                    *sum += weight * pixel;
                }
            }
        }
    }
    samples
}

/// Returns the normalised autocorrelation of the columns of `samples`, indexed by lag.
fn compute_autocorrelation(mut samples: Mat<f32>, sample_interval_s: f64) -> Vec<f64> {
    let sample_count = samples.ncols();
    // Subtract the mean silhouette: the trunk is constant, and would flatten the peaks.
    linalg::centre_columns(&mut samples);
    let gram = linalg::compute_gram(samples.as_ref());
    let compute_correlation = |lag: usize| {
        let sum_diagonal = |first_row: usize, first_column: usize| {
            (0..sample_count - lag)
                .map(|index| f64::from(gram[(index + first_row, index + first_column)]))
                .sum::<f64>()
        };
        sum_diagonal(lag, 0) / (sum_diagonal(0, 0) * sum_diagonal(lag, lag)).sqrt().max(1e-9)
    };
    let min_overlap_count =
        ((STEP_DURATION_RANGE_S.start() / sample_interval_s) as usize).max(MIN_OVERLAP_SAMPLE_COUNT);
    let max_lag_count = (MAX_LAG_STEP_COUNT * STEP_DURATION_RANGE_S.end() / sample_interval_s) as usize;
    let lag_count = sample_count.saturating_sub(min_overlap_count).min(max_lag_count);
    (0..lag_count).map(compute_correlation).collect()
}

/// Returns the positive local maxima at lags of at least the shortest step, located by parabolic interpolation.
fn find_peaks(autocorrelation: &[f64], sample_interval_s: f64) -> Vec<AutocorrelationPeak> {
    (1_usize..)
        .zip(autocorrelation.array_windows())
        .filter(|&(_, &[previous, current, next])| current > previous && current >= next && current > 0.0)
        .map(|(lag, samples)| AutocorrelationPeak {
            lag_s: (lag as f64 + compute_vertex_offset(samples)) * sample_interval_s,
            correlation: samples[1],
        })
        .filter(|peak| peak.lag_s >= *STEP_DURATION_RANGE_S.start())
        .collect()
}

/// Returns the first peak that is high enough. `heights_per_s` is the speed in body heights per second.
fn find_fundamental_peak(peaks: &[AutocorrelationPeak], heights_per_s: f64) -> Option<&AutocorrelationPeak> {
    let max_correlation = peaks.iter().map(|peak| peak.correlation).fold(0.0, f64::max);
    peaks.iter().find(|peak| {
        let min_relative_correlation = if peak.lag_s * heights_per_s < SHORT_STEP_RATIO {
            MIN_SHORT_STEP_RELATIVE_CORRELATION
        } else {
            MIN_RELATIVE_CORRELATION
        };
        peak.correlation >= max_correlation * min_relative_correlation
    })
}

/// Refines `period_s` from the peaks at one and then two periods. These compare steps of the same leg, so they are the
/// most precise.
fn refine_period_s(mut period_s: f64, peaks: &[AutocorrelationPeak], duration_s: f64) -> f64 {
    for period_count in [1.0, 2.0] {
        let highest_peak = peaks
            .iter()
            .filter(|peak| (peak.lag_s - period_count * period_s).abs() < REFINEMENT_TOLERANCE_RATIO * period_s)
            .max_by(|a, b| a.correlation.total_cmp(&b.correlation));
        if let Some(peak) = highest_peak
            && duration_s - peak.lag_s > MIN_REFINEMENT_OVERLAP_RATIO * period_s
        {
            period_s = peak.lag_s / period_count;
        }
    }
    period_s
}
