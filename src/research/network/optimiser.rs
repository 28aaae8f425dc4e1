//! AdamW (Loshchilov and Hutter, 2019) in one parallel pass over the weights. candle's own makes over a dozen serial
//! passes, which for GEINet take longer than the gradient.

use std::cell::RefCell;

use candle_core::backprop::GradStore;
use candle_core::{CpuStorage, InplaceOp2, Layout, Result, Var};
use rayon::prelude::*;

use super::ops::get_contiguous_slice;

const MEAN_DECAY: f32 = 0.9;
const MEAN_SQUARE_DECAY: f32 = 0.999;
const EPSILON: f32 = 1e-8;
/// The number of weights that one parallel task updates.
const CHUNK_LENGTH: usize = 1 << 16;

/// The moving averages of one weight's gradient.
#[derive(Clone, Copy, Default)]
struct GradientMoments {
    mean: f32,
    mean_square: f32,
}

pub struct AdamOptimiser {
    variables: Vec<(Var, Vec<GradientMoments>)>,
    weight_decay: f64,
    step_count: i32,
}

impl AdamOptimiser {
    pub fn new(variables: impl Iterator<Item = Var>, weight_decay: f64) -> Self {
        let attach_moments = |variable: Var| {
            let moments = vec![GradientMoments::default(); variable.elem_count()];
            (variable, moments)
        };
        Self {
            variables: variables.map(attach_moments).collect(),
            weight_decay,
            step_count: 0,
        }
    }

    pub fn apply_gradients(&mut self, gradients: &GradStore, learning_rate: f64) -> Result<()> {
        self.step_count += 1;
        for (variable, moments) in &mut self.variables {
            let Some(gradient) = gradients.get(variable) else {
                continue;
            };
            let update = AdamUpdateOp {
                moments: RefCell::new(moments),
                retained_fraction: (1.0 - learning_rate * self.weight_decay) as f32,
                step_size: learning_rate as f32 / (1.0 - MEAN_DECAY.powi(self.step_count)),
                mean_square_scale: 1.0 / (1.0 - MEAN_SQUARE_DECAY.powi(self.step_count)),
            };
            variable.inplace_op2(&gradient.contiguous()?, &update)?;
        }
        Ok(())
    }
}

/// `step_size` and `mean_square_scale` correct the bias of the moments towards their initial zeros.
struct AdamUpdateOp<'a> {
    moments: RefCell<&'a mut [GradientMoments]>,
    retained_fraction: f32,
    step_size: f32,
    mean_square_scale: f32,
}

impl InplaceOp2 for AdamUpdateOp<'_> {
    fn name(&self) -> &'static str {
        "adamw"
    }

    /// A variable's storage holds exactly its elements, in order.
    fn cpu_fwd(&self, storage: &mut CpuStorage, _: &Layout, gradients: &CpuStorage, layout: &Layout) -> Result<()> {
        let CpuStorage::F32(weights) = storage else {
            candle_core::bail!("the weights are not f32")
        };
        let &Self {
            retained_fraction,
            step_size,
            mean_square_scale,
            ..
        } = self;
        weights
            .par_chunks_mut(CHUNK_LENGTH)
            .zip(self.moments.borrow_mut().par_chunks_mut(CHUNK_LENGTH))
            .zip(get_contiguous_slice(gradients, layout)?.par_chunks(CHUNK_LENGTH))
            .for_each(|((weights, moments), gradients)| {
                for ((weight, moments), gradient) in weights.iter_mut().zip(moments).zip(gradients) {
                    moments.mean += (1.0 - MEAN_DECAY) * (gradient - moments.mean);
                    moments.mean_square += (1.0 - MEAN_SQUARE_DECAY) * (gradient * gradient - moments.mean_square);
                    let direction = moments.mean / ((mean_square_scale * moments.mean_square).sqrt() + EPSILON);
                    *weight = retained_fraction * *weight - step_size * direction;
                }
            });
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use candle_core::Device;
    use candle_nn::{AdamW, Optimizer, ParamsAdamW};

    use super::*;

    #[test]
    fn steps_match_candle_optimiser() -> Result<()> {
        let create_variable = || Var::new(&[1.0_f32, -2.0, 0.0, 0.3], &Device::Cpu);
        let (actual, expected) = (create_variable()?, create_variable()?);
        let parameters = ParamsAdamW {
            lr: 0.1,
            weight_decay: 0.5,
            ..ParamsAdamW::default()
        };
        let mut optimiser = AdamOptimiser::new([actual.clone()].into_iter(), parameters.weight_decay);
        let mut reference_optimiser = AdamW::new(vec![expected.clone()], parameters.clone())?;
        for _ in 0..20 {
            optimiser.apply_gradients(&actual.sqr()?.sum_all()?.backward()?, parameters.lr)?;
            reference_optimiser.backward_step(&expected.sqr()?.sum_all()?)?;
        }
        let max_error: f32 = actual.sub(&expected)?.abs()?.max_all()?.to_scalar()?;
        assert!(max_error < 1e-4, "max_error = {max_error}");
        Ok(())
    }
}
