//! Fits a sinusoid and a linear trend to a signal of a walk's poses by least squares, which is unbiased even for a
//! fraction of a period.

use std::f64::consts::TAU;

use super::pose::SilhouettePose;
use crate::math::stats::LinearFit;

/// A signal's values with its linear trend removed, and their times.
pub struct DetrendedSignal {
    times_s: Vec<f64>,
    values: Vec<f64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Sinusoid {
    pub amplitude: f64,
    /// The time of the maximum that is nearest to zero.
    pub peak_time_s: f64,
    /// The fraction of the detrended signal's variance that the sinusoid explains.
    pub explained_fraction: f64,
}

impl DetrendedSignal {
    pub fn from_poses(poses: &[SilhouettePose], compute_value: impl Fn(&SilhouettePose) -> f64) -> Self {
        let times_s: Vec<f64> = poses.iter().map(|pose| pose.time_s).collect();
        let values = remove_trend(&times_s, poses.iter().map(compute_value).collect());
        Self { times_s, values }
    }

    pub fn fit_sinusoid(&self, period_s: f64) -> Sinusoid {
        let (sines, cosines) = self
            .times_s
            .iter()
            .map(|time_s| (TAU * time_s / period_s).sin_cos())
            .unzip();
        let [sines, cosines] = [sines, cosines].map(|basis| remove_trend(&self.times_s, basis));
        let compute_dot_product = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let [cos_norm, sin_norm, signal_norm] = [&cosines, &sines, &self.values].map(|a| compute_dot_product(a, a));
        let [cos_product, sin_product] = [&cosines, &sines].map(|basis| compute_dot_product(basis, &self.values));
        let cross_product = compute_dot_product(&cosines, &sines);
        let determinant = (cos_norm * sin_norm - cross_product.powi(2)).max(f64::EPSILON);
        let cos_coefficient = (sin_norm * cos_product - cross_product * sin_product) / determinant;
        let sin_coefficient = (cos_norm * sin_product - cross_product * cos_product) / determinant;
        Sinusoid {
            amplitude: cos_coefficient.hypot(sin_coefficient),
            peak_time_s: sin_coefficient.atan2(cos_coefficient) / TAU * period_s,
            explained_fraction: (cos_coefficient * cos_product + sin_coefficient * sin_product)
                / signal_norm.max(f64::EPSILON),
        }
    }
}

impl Sinusoid {
    pub fn fit(poses: &[SilhouettePose], compute_value: impl Fn(&SilhouettePose) -> f64, period_s: f64) -> Self {
        DetrendedSignal::from_poses(poses, compute_value).fit_sinusoid(period_s)
    }

    /// The amplitude of the component in phase with `reference`, which has the same period. It is negative in antiphase.
    pub fn compute_in_phase_amplitude(self, reference: Self, period_s: f64) -> f64 {
        self.amplitude * (TAU * (self.peak_time_s - reference.peak_time_s) / period_s).cos()
    }
}

fn remove_trend(times_s: &[f64], mut values: Vec<f64>) -> Vec<f64> {
    let trend = LinearFit::fit(times_s.iter().copied().zip(values.iter().copied()));
    for (value, &time_s) in values.iter_mut().zip(times_s) {
        *value -= trend.predict(time_s);
    }
    values
}
