//! The paper's two networks: GEINet and a Siamese network.

use candle_core::{Device, Tensor};
use rand::seq::SliceRandom;

use super::projection::GeiProjection;
use super::training_set::{IMPOSTORS_PER_GENUINE_PAIR, LabelledGeis, RecognitionOptions};
use crate::research::network::{
    ConvolutionalNetwork, InputResolution, NetworkConfig, NetworkLayer, create_batches, create_grouped_batches,
};
use crate::research::{ExperimentRng, ProgressReporter, Result, create_rng, sample_without_replacement};

const DEFAULT_GEINET_EPOCH_COUNT: usize = 24;
const GEINET_BATCH_SIZE: usize = 64;
/// With few GEIs of each subject, only a strong decay stops the embedding from memorising them.
const GEINET_MAX_WEIGHT_DECAY: f64 = 20.0;
/// Limits the sum of the decay over an epoch, so that a class's weights outlast the steps between its GEIs.
const GEINET_MAX_EPOCH_WEIGHT_DECAY: f64 = 400.0;
/// The layers after GEINet's 1,024-unit embedding, which serve only for training.
const GEINET_HEAD_LAYER_COUNT: usize = 4;
const DEFAULT_SIAMESE_EPOCH_COUNT: usize = 20;
/// A batch consists of groups of up to this many GEIs of one class, so that it contains genuine pairs.
const SIAMESE_GROUP_SIZE: usize = 3;
const SIAMESE_GROUPS_PER_BATCH: usize = 12;
/// An impostor pair adds to the loss until its distance reaches this.
const CONTRASTIVE_MARGIN: f64 = 3.0;
/// Keeps the gradient of the square root finite at a distance of zero.
const SQUARED_DISTANCE_EPSILON: f64 = 1e-6;

/// Shiraga et al. (2016). It is trained as a classifier, and matched on its embedding.
pub fn train_geinet(
    training_set: &LabelledGeis,
    options: RecognitionOptions,
    progress: &ProgressReporter,
) -> Result<GeiProjection> {
    let config = create_geinet_config(training_set);
    let mut network = ConvolutionalNetwork::new(config, &training_set.geis, create_rng(options.seed))?;
    let epoch_count = options.epoch_count.unwrap_or(DEFAULT_GEINET_EPOCH_COUNT);
    let batches = create_batches(
        training_set.geis.len(),
        GEINET_BATCH_SIZE,
        epoch_count,
        &mut network.rng,
    );
    network.fit(&training_set.geis, &batches, progress, |batch, logits| {
        let targets = create_index_tensor(batch.iter().map(|&index| training_set.class_indices[index]))?;
        candle_nn::loss::cross_entropy(logits, &targets)
    })?;
    Ok(Box::new(move |geis| {
        Ok(network.compute_activations(geis, GEINET_HEAD_LAYER_COUNT)?)
    }))
}

fn create_geinet_config(training_set: &LabelledGeis) -> NetworkConfig {
    let batches_per_epoch = training_set.geis.len().div_ceil(GEINET_BATCH_SIZE);
    NetworkConfig {
        input_resolution: InputResolution::Full,
        layers: vec![
            NetworkLayer::Convolution {
                filter_count: 18,
                kernel_size: 7,
            },
            NetworkLayer::MaxPool { window_size: 2 },
            NetworkLayer::LocalResponseNorm,
            NetworkLayer::Convolution {
                filter_count: 45,
                kernel_size: 5,
            },
            NetworkLayer::MaxPool { window_size: 3 },
            NetworkLayer::LocalResponseNorm,
            NetworkLayer::Dense { unit_count: 1024 },
            // A unit's 22,680 inputs are non-negative, so each step shifts its output for every GEI alike. Unless that
            // shift is removed, most units fall below the ReLU's threshold and stop learning.
            NetworkLayer::BatchNorm,
            NetworkLayer::Relu,
            NetworkLayer::Dropout { probability: 0.2 },
            NetworkLayer::Dense {
                unit_count: training_set.class_members.len(),
            },
        ],
        learning_rate: 1e-3,
        weight_decay: GEINET_MAX_WEIGHT_DECAY.min(GEINET_MAX_EPOCH_WEIGHT_DECAY / batches_per_epoch as f64),
        max_jitter_px: 2,
    }
}

/// Zhang et al. (2016). Pairs are formed within a batch, so one forward pass of a GEI serves all of its pairs.
pub fn train_siamese_network(
    training_set: &LabelledGeis,
    options: RecognitionOptions,
    progress: &ProgressReporter,
) -> Result<GeiProjection> {
    let mut network = ConvolutionalNetwork::new(create_siamese_config(), &training_set.geis, create_rng(options.seed))?;
    let mut groups = Vec::new();
    for mut members in training_set.class_members.iter().cloned() {
        members.shuffle(&mut network.rng);
        groups.extend(members.chunks(SIAMESE_GROUP_SIZE).map(Vec::from));
    }
    let epoch_count = options.epoch_count.unwrap_or(DEFAULT_SIAMESE_EPOCH_COUNT);
    let batches = create_grouped_batches(&groups, SIAMESE_GROUPS_PER_BATCH, epoch_count, &mut network.rng);
    let mut impostor_rng = create_rng(options.seed);
    network.fit(&training_set.geis, &batches, progress, |batch, embeddings| {
        let class_indices: Vec<usize> = batch.iter().map(|&index| training_set.class_indices[index]).collect();
        compute_contrastive_loss(embeddings, &class_indices, &mut impostor_rng)
    })?;
    Ok(Box::new(move |geis| Ok(network.compute_activations(geis, 0)?)))
}

fn create_siamese_config() -> NetworkConfig {
    NetworkConfig {
        input_resolution: InputResolution::Full,
        layers: vec![
            NetworkLayer::Convolution {
                filter_count: 16,
                kernel_size: 7,
            },
            NetworkLayer::MaxPool { window_size: 2 },
            NetworkLayer::Convolution {
                filter_count: 64,
                kernel_size: 7,
            },
            NetworkLayer::MaxPool { window_size: 2 },
            NetworkLayer::Convolution {
                filter_count: 256,
                kernel_size: 7,
            },
            NetworkLayer::Dense { unit_count: 52 },
        ],
        learning_rate: 2e-4,
        weight_decay: 0.1,
        max_jitter_px: 1,
    }
}

/// Uses all genuine pairs and a random sample of impostor pairs. `class_indices` has one entry per row of `embeddings`.
fn compute_contrastive_loss(
    embeddings: &Tensor,
    class_indices: &[usize],
    rng: &mut ExperimentRng,
) -> candle_core::Result<Tensor> {
    let batch_size = class_indices.len();
    let (genuine_pairs, impostor_pairs): (Vec<_>, Vec<_>) = (0..batch_size)
        .flat_map(|second_row| (0..second_row).map(move |first_row| (first_row, second_row)))
        .partition(|&(first_row, second_row)| class_indices[first_row] == class_indices[second_row]);
    let max_impostor_count = IMPOSTORS_PER_GENUINE_PAIR * genuine_pairs.len().max(1);
    let impostor_pairs = sample_without_replacement(&impostor_pairs, max_impostor_count, rng);

    // A zero that depends on `embeddings`, so that a batch without pairs still has a gradient.
    let mut loss = (embeddings.sum_all()? * 0.0)?;
    if !genuine_pairs.is_empty() {
        loss = (loss + compute_squared_pair_distances(embeddings, &genuine_pairs)?.sum_all()?)?;
    }
    if !impostor_pairs.is_empty() {
        let distances =
            (compute_squared_pair_distances(embeddings, &impostor_pairs)? + SQUARED_DISTANCE_EPSILON)?.sqrt()?;
        loss = (loss + (CONTRASTIVE_MARGIN - distances)?.relu()?.sqr()?.sum_all()?)?;
    }
    loss / batch_size as f64
}

fn compute_squared_pair_distances(embeddings: &Tensor, row_pairs: &[(usize, usize)]) -> candle_core::Result<Tensor> {
    let first_rows = create_index_tensor(row_pairs.iter().map(|&(first_row, _)| first_row))?;
    let second_rows = create_index_tensor(row_pairs.iter().map(|&(_, second_row)| second_row))?;
    let differences = (embeddings.index_select(&first_rows, 0)? - embeddings.index_select(&second_rows, 0)?)?;
    differences.sqr()?.sum(1)
}

fn create_index_tensor(indices: impl Iterator<Item = usize>) -> candle_core::Result<Tensor> {
    Tensor::from_iter(indices.map(|index| index as u32), &Device::Cpu)
}
