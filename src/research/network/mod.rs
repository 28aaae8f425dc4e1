//! Small convolutional networks on GEIs, trained on the CPU with candle.

mod ops;
mod optimiser;

use std::f64::consts::PI;

use candle_core::{Device, Result, Tensor, Var};
use faer::Mat;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::patches::{DOWNSAMPLED_HEIGHT, DOWNSAMPLED_WIDTH, downsample_gei};
use super::{ExperimentRng, ProgressReporter};
use crate::gait::Gei;
use crate::gait::vectors::compute_squared_distance;
use crate::math::stats;
use ops::{ConvolutionOp, MaxPoolOp, POOLING_STRIDE};
use optimiser::AdamOptimiser;

const INFERENCE_BATCH_SIZE: usize = 64;
/// The fraction of the training steps over which the learning rate rises linearly.
const WARMUP_FRACTION: f64 = 0.08;
/// Local response normalisation sums over this many channels on either side.
const RESPONSE_NORM_RADIUS: usize = 2;
const RESPONSE_NORM_ALPHA: f32 = 0.02;
/// Keeps batch normalisation finite for a unit that does not vary.
const BATCH_NORM_EPSILON: f64 = 1e-5;

#[derive(Clone, Copy)]
pub enum NetworkLayer {
    /// Includes a ReLU.
    Convolution {
        filter_count: usize,
        kernel_size: usize,
    },
    /// Has a stride of [`POOLING_STRIDE`].
    MaxPool {
        window_size: usize,
    },
    LocalResponseNorm,
    Dense {
        unit_count: usize,
    },
    /// Standardises each unit over the batch. It keeps no running statistics, so it is active in training only.
    BatchNorm,
    Relu,
    /// Active in training only.
    Dropout {
        probability: f32,
    },
}

#[derive(Clone, Copy)]
pub enum InputResolution {
    Full,
    Half,
}

pub struct NetworkConfig {
    pub input_resolution: InputResolution,
    pub layers: Vec<NetworkLayer>,
    pub learning_rate: f64,
    pub weight_decay: f64,
    /// Training GEIs are shifted horizontally by up to this many pixels, because registration is never exact.
    pub max_jitter_px: i64,
}

pub struct ConvolutionalNetwork {
    config: NetworkConfig,
    /// One entry per layer, `None` for a layer without parameters. The last row of a matrix holds the biases.
    weights: Vec<Option<Var>>,
    /// An input is standardised as `input_scale * (input - input_mean)`.
    input_mean: Vec<f32>,
    input_scale: f32,
    pub rng: ExperimentRng,
}

impl ConvolutionalNetwork {
    /// Creates an untrained network that standardises its inputs with the mean and variance of `geis`.
    pub fn new(config: NetworkConfig, geis: &[&Gei], mut rng: ExperimentRng) -> Result<Self> {
        let mut shape = config.input_resolution.get_shape();
        let mut weights = Vec::new();
        for &layer in &config.layers {
            let fan_in = layer.get_fan_in(shape);
            shape = layer.compute_output_shape(shape);
            weights.push(
                fan_in
                    .map(|fan_in| initialise_weights(fan_in, shape.channel_count, &mut rng))
                    .transpose()?,
            );
        }
        let mean_gei = Gei::compute_mean(geis.iter().copied());
        let total_variance = stats::compute_mean(
            geis.iter()
                .map(|gei| f64::from(compute_squared_distance(gei, &mean_gei))),
        );
        Ok(Self {
            input_mean: config.input_resolution.convert_gei(&mean_gei),
            input_scale: 0.5 * (Gei::PIXEL_COUNT as f64 / total_variance.max(1.0)).sqrt() as f32,
            config,
            weights,
            rng,
        })
    }

    /// Trains with AdamW, linear warm-up and cosine decay. Each batch holds indices into `geis`. `compute_loss`
    /// receives a batch and the output of the last layer.
    pub fn fit(
        &mut self,
        geis: &[&Gei],
        batches: &[Vec<usize>],
        progress: &ProgressReporter,
        mut compute_loss: impl FnMut(&[usize], &Tensor) -> Result<Tensor>,
    ) -> Result<()> {
        crate::io::heap::recycle_large_blocks();
        let mut optimiser = AdamOptimiser::new(self.weights.iter().flatten().cloned(), self.config.weight_decay);
        let max_jitter_px = self.config.max_jitter_px;
        progress.start_stage("training the network", batches.len());
        let mut rng = self.rng.clone();
        for (step_index, batch) in batches.iter().enumerate() {
            let completed_fraction = (step_index as f64 + 0.5) / batches.len() as f64;
            let rate_factor = (completed_fraction / WARMUP_FRACTION).min(0.5 + 0.5 * (PI * completed_fraction).cos());
            let jittered_geis: Vec<Gei> = batch
                .iter()
                .map(|&index| geis[index].shift_columns(rng.random_range(-max_jitter_px..=max_jitter_px) as isize))
                .collect();
            let output = self.run_forward_pass(&Vec::from_iter(&jittered_geis), self.weights.len(), Some(&mut rng))?;
            let gradients = compute_loss(batch, &output)?.backward()?;
            optimiser.apply_gradients(&gradients, self.config.learning_rate * rate_factor)?;
            progress.advance_steps(1);
        }
        Ok(())
    }

    /// Returns one column per GEI: the output of the network without its last `omitted_layer_count` layers.
    pub fn compute_activations(&self, geis: &[&Gei], omitted_layer_count: usize) -> Result<Mat<f32>> {
        let layer_count = self.weights.len() - omitted_layer_count;
        let mut columns: Vec<Vec<f32>> = Vec::new();
        for batch in geis.chunks(INFERENCE_BATCH_SIZE) {
            columns.extend(self.run_forward_pass(batch, layer_count, None)?.to_vec2()?);
        }
        let unit_count = columns.first().map_or(0, Vec::len);
        Ok(Mat::from_fn(unit_count, columns.len(), |row, column| {
            columns[column][row]
        }))
    }

    /// Applies the first `layer_count` layers. Without `training_rng`, dropout and gradient tracking are off.
    fn run_forward_pass(
        &self,
        geis: &[&Gei],
        layer_count: usize,
        mut training_rng: Option<&mut ExperimentRng>,
    ) -> Result<Tensor> {
        let is_training = training_rng.is_some();
        let mut x = self.create_input_tensor(geis)?;
        for (&layer, weights) in self.config.layers.iter().zip(&self.weights).take(layer_count) {
            let weights = weights.as_ref().map(|variable| {
                if is_training {
                    variable.as_tensor().clone()
                } else {
                    variable.detach()
                }
            });
            x = match (layer, weights) {
                (NetworkLayer::Convolution { kernel_size, .. }, Some(weights)) => {
                    x.apply_op2(&weights, ConvolutionOp { kernel_size })?
                }
                (NetworkLayer::Dense { .. }, Some(weights)) => {
                    let bias_inputs = Tensor::ones((geis.len(), 1), x.dtype(), x.device())?;
                    Tensor::cat(&[x.flatten_from(1)?, bias_inputs], 1)?.matmul(&weights)?
                }
                (NetworkLayer::MaxPool { window_size }, _) => x.apply_op1(MaxPoolOp { window_size })?,
                (NetworkLayer::LocalResponseNorm, _) => apply_local_response_norm(&x)?,
                (NetworkLayer::BatchNorm, _) if is_training => apply_batch_norm(&x)?,
                (NetworkLayer::Relu, _) => x.relu()?,
                (NetworkLayer::Dropout { probability }, _) if let Some(rng) = &mut training_rng => {
                    apply_dropout(&x, probability, rng)?
                }
                _ => x,
            };
        }
        Ok(x)
    }

    /// Returns the standardised GEIs in NHWC layout.
    fn create_input_tensor(&self, geis: &[&Gei]) -> Result<Tensor> {
        let resolution = self.config.input_resolution;
        let values = geis
            .iter()
            .flat_map(|gei| resolution.convert_gei(gei).into_iter().zip(&self.input_mean))
            .map(|(value, mean)| self.input_scale * (value - mean))
            .collect();
        let shape = resolution.get_shape();
        Tensor::from_vec(
            values,
            (geis.len(), shape.height, shape.width, shape.channel_count),
            &Device::Cpu,
        )
    }
}

#[derive(Clone, Copy)]
struct ActivationShape {
    height: usize,
    width: usize,
    channel_count: usize,
}

impl NetworkLayer {
    /// The number of inputs of each unit, or `None` if the layer has no weights.
    fn get_fan_in(self, input: ActivationShape) -> Option<usize> {
        match self {
            Self::Convolution { kernel_size, .. } => Some(kernel_size * kernel_size * input.channel_count),
            Self::Dense { .. } => Some(input.height * input.width * input.channel_count),
            Self::MaxPool { .. } | Self::LocalResponseNorm | Self::BatchNorm | Self::Relu | Self::Dropout { .. } => {
                None
            }
        }
    }

    fn compute_output_shape(self, input: ActivationShape) -> ActivationShape {
        match self {
            Self::Convolution {
                filter_count,
                kernel_size,
            } => ActivationShape {
                height: input.height - kernel_size + 1,
                width: input.width - kernel_size + 1,
                channel_count: filter_count,
            },
            Self::MaxPool { window_size } => ActivationShape {
                height: (input.height - window_size) / POOLING_STRIDE + 1,
                width: (input.width - window_size) / POOLING_STRIDE + 1,
                ..input
            },
            Self::Dense { unit_count } => ActivationShape {
                height: 1,
                width: 1,
                channel_count: unit_count,
            },
            Self::LocalResponseNorm | Self::BatchNorm | Self::Relu | Self::Dropout { .. } => input,
        }
    }
}

impl InputResolution {
    fn get_shape(self) -> ActivationShape {
        let (height, width) = match self {
            Self::Full => (Gei::HEIGHT, Gei::WIDTH),
            Self::Half => (DOWNSAMPLED_HEIGHT, DOWNSAMPLED_WIDTH),
        };
        ActivationShape {
            height,
            width,
            channel_count: 1,
        }
    }

    /// Returns the pixels at this resolution, scaled to `0.0..=1.0`.
    fn convert_gei(self, gei: &Gei) -> Vec<f32> {
        let normalise_level = |level: u8| f32::from(level) / 255.0;
        match self {
            Self::Full => gei.as_pixels().iter().copied().map(normalise_level).collect(),
            Self::Half => downsample_gei(gei, normalise_level).collect(),
        }
    }
}

/// Shuffles `groups` of sample indices for each epoch, and concatenates up to `groups_per_batch` of them per batch.
pub fn create_grouped_batches(
    groups: &[Vec<usize>],
    groups_per_batch: usize,
    epoch_count: usize,
    rng: &mut ExperimentRng,
) -> Vec<Vec<usize>> {
    // Equalise the batch sizes: a small final batch would give a noisy gradient.
    let batches_per_epoch = groups.len().div_ceil(groups_per_batch).max(1);
    let chunk_size = groups.len().div_ceil(batches_per_epoch).max(1);
    let mut batches = Vec::new();
    for _ in 0..epoch_count {
        let mut shuffled_groups = groups.to_vec();
        shuffled_groups.shuffle(rng);
        batches.extend(shuffled_groups.chunks(chunk_size).map(<[_]>::concat));
    }
    batches
}

/// Shuffles the indices `0..sample_count` for each epoch, and divides them into batches of up to `batch_size`.
pub fn create_batches(
    sample_count: usize,
    batch_size: usize,
    epoch_count: usize,
    rng: &mut ExperimentRng,
) -> Vec<Vec<usize>> {
    let singletons: Vec<Vec<usize>> = (0..sample_count).map(|index| vec![index]).collect();
    create_grouped_batches(&singletons, batch_size, epoch_count, rng)
}

/// He uniform initialisation, with a last row of zero biases.
fn initialise_weights(fan_in: usize, unit_count: usize, rng: &mut ExperimentRng) -> Result<Var> {
    let bound = (6.0 / fan_in as f32).sqrt();
    let mut values: Vec<f32> = (0..fan_in * unit_count)
        .map(|_| rng.random_range(-bound..bound))
        .collect();
    values.resize((fan_in + 1) * unit_count, 0.0);
    Var::from_vec(values, (fan_in + 1, unit_count), &Device::Cpu)
}

/// Zeroes each element with `probability`, and scales the others to preserve the expected value.
fn apply_dropout(x: &Tensor, probability: f32, rng: &mut ExperimentRng) -> Result<Tensor> {
    let scale = 1.0 / (1.0 - probability);
    let mask = (0..x.elem_count())
        .map(|_| if rng.random::<f32>() < probability { 0.0 } else { scale })
        .collect();
    x * Tensor::from_vec(mask, x.shape(), x.device())?
}

/// Gives each column of `x` a mean of 0 and a variance of 1.
fn apply_batch_norm(x: &Tensor) -> Result<Tensor> {
    let deviations = x.broadcast_sub(&x.mean_keepdim(0)?)?;
    deviations.broadcast_div(&(deviations.sqr()?.mean_keepdim(0)? + BATCH_NORM_EPSILON)?.sqrt()?)
}

/// Computes x / (1 + α Σx²)^¾, where the sum runs over neighbouring channels.
fn apply_local_response_norm(x: &Tensor) -> Result<Tensor> {
    let channel_count = x.dim(3)?;
    let band_values = (0..channel_count * channel_count).map(|index| {
        let channel_distance = (index / channel_count).abs_diff(index % channel_count);
        if channel_distance <= RESPONSE_NORM_RADIUS {
            RESPONSE_NORM_ALPHA
        } else {
            0.0
        }
    });
    let band_matrix = Tensor::from_vec(band_values.collect(), (channel_count, channel_count), x.device())?;
    let pixels = x.flatten_to(2)?;
    let square_root = (pixels.sqr()?.matmul(&band_matrix)? + 1.0)?.sqrt()?;
    (pixels / (square_root.sqrt()? * square_root)?)?.reshape(x.shape())
}
