//! Descriptive statistics, interpolation and linear regression for small samples.

/// A linear fit has zero slope unless the weighted sum of squares of `x` about its mean exceeds this.
const MIN_X_SUM_OF_SQUARES: f64 = 1e-18;

/// Returns zero if `values` is empty.
pub fn compute_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values
        .into_iter()
        .fold((0.0, 0_usize), |(sum, count), value| (sum + value, count + 1));
    sum / count.max(1) as f64
}

/// Returns the population standard deviation.
pub fn compute_standard_deviation(values: &[f64]) -> f64 {
    let mean = compute_mean(values.iter().copied());
    compute_mean(values.iter().map(|value| (value - mean).powi(2))).sqrt()
}

/// Returns the value whose rank is nearest to `level`, from 0 to 1, without interpolation. Returns zero if `values` is
/// empty.
pub fn compute_quantile(values: impl IntoIterator<Item = f64>, level: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    let Some(last_index) = values.len().checked_sub(1) else {
        return 0.0;
    };
    let rank = (last_index as f64 * level).round() as usize;
    let (_, quantile, _) = values.select_nth_unstable_by(rank, f64::total_cmp);
    *quantile
}

pub fn compute_median(values: impl IntoIterator<Item = f64>) -> f64 {
    compute_quantile(values, 0.5)
}

/// Returns Pearson's correlation coefficient, or zero if either series is constant.
pub fn compute_correlation(x: &[f64], y: &[f64]) -> f64 {
    let slope = LinearFit::fit(x.iter().copied().zip(y.iter().copied())).slope;
    slope * compute_standard_deviation(x) / compute_standard_deviation(y).max(f64::MIN_POSITIVE)
}

/// Returns the fraction of `items` that satisfy `predicate`.
pub fn compute_fraction<T>(items: impl IntoIterator<Item = T>, mut predicate: impl FnMut(T) -> bool) -> f64 {
    compute_mean(items.into_iter().map(|item| f64::from(predicate(item))))
}

/// Evaluates the piecewise linear curve through `points`, which are sorted by x. It is constant beyond its ends.
pub fn interpolate_linear(points: &[(f64, f64)], x: f64) -> f64 {
    let end_index = points
        .partition_point(|&(point_x, _)| point_x < x)
        .clamp(1, points.len() - 1);
    let (start_x, start_y) = points[end_index - 1];
    let (end_x, end_y) = points[end_index];
    start_y + (end_y - start_y) * ((x - start_x) / (end_x - start_x)).clamp(0.0, 1.0)
}

/// Returns at most `max_sample_count` evenly spaced indices in `0..item_count`.
pub fn sample_indices_evenly(
    item_count: usize,
    max_sample_count: usize,
) -> impl ExactSizeIterator<Item = usize> + Clone {
    let sample_count = item_count.min(max_sample_count);
    (0..sample_count).map(move |sample_index| sample_index * item_count / sample_count)
}

/// Returns up to `max_count` indices below `count`, first those for which `is_in_first_stratum`. Each stratum is sampled
/// evenly, and gets half of `max_count` plus what the other leaves unused.
pub fn sample_two_strata(count: usize, is_in_first_stratum: impl Fn(usize) -> bool, max_count: usize) -> Vec<usize> {
    let (first, second): (Vec<usize>, Vec<usize>) = (0..count).partition(|&index| is_in_first_stratum(index));
    let first_count = first.len().min(max_count - second.len().min(max_count / 2));
    let first_sample = sample_indices_evenly(first.len(), first_count).map(|index| first[index]);
    let second_sample = sample_indices_evenly(second.len(), max_count - first_count).map(|index| second[index]);
    first_sample.chain(second_sample).collect()
}

#[derive(Clone, Copy, Debug)]
pub struct WeightedPoint {
    pub x: f64,
    pub y: f64,
    pub weight: f64,
}

/// A least-squares line. Its slope is zero if all the points have the same x.
#[derive(Clone, Copy, Debug)]
pub struct LinearFit {
    pub slope: f64,
    pub intercept: f64,
}

impl LinearFit {
    pub fn fit(points: impl Iterator<Item = (f64, f64)> + Clone) -> Self {
        Self::fit_weighted(points.map(|(x, y)| WeightedPoint { x, y, weight: 1.0 }))
    }

    pub fn fit_weighted(points: impl Iterator<Item = WeightedPoint> + Clone) -> Self {
        let mut x_sum = 0.0;
        let mut y_sum = 0.0;
        let mut total_weight = 0.0;
        for WeightedPoint { x, y, weight } in points.clone() {
            x_sum += weight * x;
            y_sum += weight * y;
            total_weight += weight;
        }
        let total_weight = f64::max(total_weight, f64::MIN_POSITIVE);
        let x_mean = x_sum / total_weight;
        let y_mean = y_sum / total_weight;

        let mut xx_sum = 0.0;
        let mut xy_sum = 0.0;
        for WeightedPoint { x, y, weight } in points {
            xx_sum += weight * (x - x_mean).powi(2);
            xy_sum += weight * (x - x_mean) * (y - y_mean);
        }
        let slope = if xx_sum > MIN_X_SUM_OF_SQUARES {
            xy_sum / xx_sum
        } else {
            0.0
        };
        Self {
            slope,
            intercept: y_mean - slope * x_mean,
        }
    }

    pub fn predict(self, x: f64) -> f64 {
        self.intercept + self.slope * x
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statistics_match_closed_forms() {
        let values = [2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0];
        assert_eq!(compute_mean(values), 5.0);
        assert_eq!(compute_standard_deviation(&values), 2.0);
        assert_eq!(compute_quantile(values, 1.0), 9.0);
        let fit = LinearFit::fit(values.iter().map(|&x| (x, 1.0 - 3.0 * x)));
        assert!((fit.predict(10.0) + 29.0).abs() < 1e-12);
        assert!((compute_correlation(&values, &values.map(|x| -x)) + 1.0).abs() < 1e-12);
    }
}
