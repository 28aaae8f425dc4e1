//! A network that predicts a distribution over age (label distribution learning: Gao et al., 2018). The estimate is the
//! median of that distribution.

use candle_core::{D, Device, Tensor};

use super::regressor::{AgePrediction, AgeRegressor};
use super::training_set::AgeTrainingSet;
use crate::gait::Gei;
use crate::research::network::{ConvolutionalNetwork, InputResolution, NetworkConfig, NetworkLayer, create_batches};
use crate::research::{Result, create_rng};

const DEFAULT_EPOCH_COUNT: usize = 40;
const TRAINING_BATCH_SIZE: usize = 32;

pub fn train_regressor<'a>(training_set: &AgeTrainingSet<'a>) -> Result<AgeRegressor<'a>> {
    let AgeTrainingSet {
        geis,
        ages,
        options,
        progress,
        ..
    } = training_set;
    let (_, max_age) = training_set.compute_age_range();
    let year_count = max_age as usize + 1;
    let mut network = ConvolutionalNetwork::new(create_network_config(year_count), geis, create_rng(options.seed))?;
    let epoch_count = options.epoch_count.unwrap_or(DEFAULT_EPOCH_COUNT);
    let batches = create_batches(geis.len(), TRAINING_BATCH_SIZE, epoch_count, &mut network.rng);
    network.fit(geis, &batches, progress, |batch, logits| {
        let targets = batch
            .iter()
            .flat_map(|&index| create_soft_label(ages[index], year_count))
            .collect();
        let targets = Tensor::from_vec(targets, logits.shape(), &Device::Cpu)?;
        let log_probabilities = candle_nn::ops::log_softmax(logits, D::Minus1)?;
        (targets * log_probabilities)?.sum(1)?.mean_all()?.neg()
    })?;
    Ok(Box::new(move |queries| {
        let geis: Vec<&Gei> = queries.iter().map(|query| query.gei).collect();
        let logits = network.compute_activations(&geis, 0)?;
        Ok((0..queries.len())
            .map(|column| Some(decode_prediction(logits.col_as_slice(column))))
            .collect())
    }))
}

/// The network has one output for each age in `0..year_count`.
fn create_network_config(year_count: usize) -> NetworkConfig {
    NetworkConfig {
        input_resolution: InputResolution::Half,
        layers: vec![
            NetworkLayer::Convolution {
                filter_count: 16,
                kernel_size: 5,
            },
            NetworkLayer::MaxPool { window_size: 2 },
            NetworkLayer::Convolution {
                filter_count: 32,
                kernel_size: 3,
            },
            NetworkLayer::MaxPool { window_size: 2 },
            NetworkLayer::Convolution {
                filter_count: 32,
                kernel_size: 3,
            },
            NetworkLayer::Dropout { probability: 0.3 },
            NetworkLayer::Dense { unit_count: 96 },
            NetworkLayer::Relu,
            NetworkLayer::Dense { unit_count: year_count },
        ],
        learning_rate: 2e-3,
        weight_decay: 0.1,
        max_jitter_px: 1,
    }
}

/// A discrete Gaussian around `age`. It widens with age, because a year changes a child more than an adult.
fn create_soft_label(age: f32, year_count: usize) -> impl Iterator<Item = f32> {
    let standard_deviation = 0.5 + 0.08 * age;
    let weights = (0..year_count).map(move |year| (-0.5 * ((year as f32 - age) / standard_deviation).powi(2)).exp());
    let total_weight: f32 = weights.clone().sum();
    weights.map(move |weight| weight / total_weight)
}

fn decode_prediction(logits: &[f32]) -> AgePrediction {
    AgePrediction {
        age_years: compute_age_quantile(logits, 0.5),
        interval: Some(compute_age_quantile(logits, 0.1)..=compute_age_quantile(logits, 0.9)),
    }
}

/// Treats each year's probability as uniform over half a year on either side of it.
fn compute_age_quantile(logits: &[f32], probability: f64) -> f64 {
    let max_logit = logits.iter().copied().fold(f32::MIN, f32::max);
    let weights = logits.iter().map(|logit| f64::from(logit - max_logit).exp());
    let mut remaining_weight = probability * weights.clone().sum::<f64>();
    for (year, weight) in weights.enumerate() {
        if remaining_weight <= weight {
            return (year as f64 - 0.5 + remaining_weight / weight).max(0.0);
        }
        remaining_weight -= weight;
    }
    logits.len() as f64 - 0.5
}
