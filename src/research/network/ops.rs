//! Convolution and pooling for candle, on image batches in NHWC layout. On a CPU, candle's own convolution trains
//! several times slower, and its pooling has no gradient when windows overlap.

use candle_core::{CpuStorage, CustomOp1, CustomOp2, Device, Layout, Result, Shape, Tensor};
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use crate::research::patches::PatchGrid;

pub const POOLING_STRIDE: usize = 2;
/// A batch's gradient is summed in this many chunks regardless of the thread count, so that a seed gives the same
/// weights on any machine.
const GRADIENT_CHUNK_COUNT: usize = 8;

/// Returns the batch size, and the patch grid of one image.
fn create_patch_grid(shape: &Shape, patch_size: usize, stride: usize) -> Result<(usize, PatchGrid)> {
    let (batch_size, height, width, channel_count) = shape.dims4()?;
    let grid = PatchGrid {
        height,
        width,
        channel_count,
        patch_size,
        stride,
    };
    Ok((batch_size, grid))
}

pub fn get_contiguous_slice<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    let Some((start, end)) = layout.contiguous_offsets() else {
        candle_core::bail!("the tensor is not contiguous")
    };
    Ok(&storage.as_slice()?[start..end])
}

fn flatten_tensor(tensor: &Tensor) -> Result<Vec<f32>> {
    tensor.flatten_all()?.to_vec1()
}

/// A convolution followed by a ReLU. The weights have one column per filter, and the biases as their last row.
pub struct ConvolutionOp {
    pub kernel_size: usize,
}

impl CustomOp2 for ConvolutionOp {
    fn name(&self) -> &'static str {
        "convolve"
    }

    fn cpu_fwd(
        &self,
        input_storage: &CpuStorage,
        input_layout: &Layout,
        weight_storage: &CpuStorage,
        weight_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let (batch_size, grid) = create_patch_grid(input_layout.shape(), self.kernel_size, 1)?;
        let (filter_length, filter_count) = weight_layout.shape().dims2()?;
        let weights = get_contiguous_slice(weight_storage, weight_layout)?;
        let filters = MatRef::from_column_major_slice(weights, filter_count, filter_length);
        let images = get_contiguous_slice(input_storage, input_layout)?;
        let patch_count = grid.count_patches();

        let mut outputs = vec![0.0; batch_size * patch_count * filter_count];
        images
            .par_chunks(images.len() / batch_size)
            .zip(outputs.par_chunks_mut(patch_count * filter_count))
            .with_min_len(batch_size / GRADIENT_CHUNK_COUNT + 1)
            .for_each_init(
                || grid.allocate_patch_matrix(),
                |patches, (image, output)| {
                    grid.gather_patches(image, patches);
                    let responses = MatMut::from_column_major_slice_mut(output, filter_count, patch_count);
                    matmul(responses, Accum::Replace, filters, &*patches, 1.0, Par::Seq);
                    for response in output {
                        *response = response.max(0.0);
                    }
                },
            );
        let output_shape = (
            batch_size,
            grid.get_output_height(),
            grid.get_output_width(),
            filter_count,
        );
        Ok((CpuStorage::F32(outputs), output_shape.into()))
    }

    fn bwd(
        &self,
        input: &Tensor,
        weights: &Tensor,
        output: &Tensor,
        output_gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>)> {
        let (batch_size, grid) = create_patch_grid(input.shape(), self.kernel_size, 1)?;
        let (filter_length, filter_count) = weights.dims2()?;
        let images = flatten_tensor(input)?;
        let weight_values = flatten_tensor(weights)?;
        let filters = MatRef::from_column_major_slice(&weight_values, filter_count, filter_length);
        let response_gradients = backpropagate_relu(output, output_gradient)?;
        let patch_count = grid.count_patches();
        let image_length = images.len() / batch_size;
        let response_length = filter_count * patch_count;
        let images_per_chunk = batch_size.div_ceil(GRADIENT_CHUNK_COUNT);
        // False for the first layer, whose input is constant.
        let needs_input_gradient = input.track_op();

        // Fills `chunk` with its images' gradients, and returns their contribution to the gradient of `filters`.
        let backpropagate_chunk = |(chunk_index, chunk): (usize, &mut [f32])| {
            let mut patches = grid.allocate_patch_matrix();
            let mut patch_gradients = grid.allocate_patch_matrix();
            let mut filter_gradient = Mat::zeros(filter_count, filter_length);
            for (image_index, image_gradient) in (chunk_index * images_per_chunk..).zip(chunk.chunks_mut(image_length))
            {
                let gradient = &response_gradients[image_index * response_length..][..response_length];
                let gradient = MatRef::from_column_major_slice(gradient, filter_count, patch_count);
                grid.gather_patches(&images[image_index * image_length..], &mut patches);
                matmul(
                    &mut filter_gradient,
                    Accum::Add,
                    gradient,
                    patches.transpose(),
                    1.0,
                    Par::Seq,
                );
                if needs_input_gradient {
                    matmul(
                        &mut patch_gradients,
                        Accum::Replace,
                        filters.transpose(),
                        gradient,
                        1.0,
                        Par::Seq,
                    );
                    grid.scatter_patches(&patch_gradients, image_gradient);
                }
            }
            filter_gradient
        };
        let mut image_gradients = vec![0.0; images.len()];
        let partial_gradients: Vec<Mat<f32>> = image_gradients
            .par_chunks_mut(images_per_chunk * image_length)
            .enumerate()
            .map(backpropagate_chunk)
            .collect();
        let filter_gradient = partial_gradients
            .into_iter()
            .fold(Mat::zeros(filter_count, filter_length), |sum, term| sum + term);

        let input_gradient = needs_input_gradient
            .then(|| Tensor::from_vec(image_gradients, input.shape(), &Device::Cpu))
            .transpose()?;
        let gradient_values: Vec<f32> = (0..filter_length)
            .flat_map(|column| filter_gradient.col_as_slice(column))
            .copied()
            .collect();
        let weight_gradient = Tensor::from_vec(gradient_values, weights.shape(), &Device::Cpu)?;
        Ok((input_gradient, Some(weight_gradient)))
    }
}

/// Returns the flattened gradient with respect to the input of the ReLU that produced `output`.
fn backpropagate_relu(output: &Tensor, output_gradient: &Tensor) -> Result<Vec<f32>> {
    let mut gradients = flatten_tensor(output_gradient)?;
    for (gradient, activation) in gradients.iter_mut().zip(flatten_tensor(output)?) {
        *gradient = if activation > 0.0 { *gradient } else { 0.0 };
    }
    Ok(gradients)
}

/// Max pooling with a stride of [`POOLING_STRIDE`].
pub struct MaxPoolOp {
    pub window_size: usize,
}

/// Calls `visit_pixel(output_offset, input_offset)` for each pixel of each patch. Both offsets address channel 0.
fn for_each_patch_pixel(grid: PatchGrid, mut visit_pixel: impl FnMut(usize, usize)) {
    for patch_index in 0..grid.count_patches() {
        for row_offset in grid.iter_row_offsets(patch_index) {
            for column in 0..grid.patch_size {
                visit_pixel(
                    patch_index * grid.channel_count,
                    row_offset + column * grid.channel_count,
                );
            }
        }
    }
}

impl CustomOp1 for MaxPoolOp {
    fn name(&self) -> &'static str {
        "pool"
    }

    fn cpu_fwd(&self, storage: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let (batch_size, grid) = create_patch_grid(layout.shape(), self.window_size, POOLING_STRIDE)?;
        let images = get_contiguous_slice(storage, layout)?;
        let channel_count = grid.channel_count;
        let output_length = grid.count_patches() * channel_count;

        let mut outputs = vec![f32::MIN; batch_size * output_length];
        images
            .par_chunks(images.len() / batch_size)
            .zip(outputs.par_chunks_mut(output_length))
            .for_each(|(image, output)| {
                for_each_patch_pixel(grid, |output_offset, input_offset| {
                    let maxima = &mut output[output_offset..][..channel_count];
                    for (maximum, &value) in maxima.iter_mut().zip(&image[input_offset..]) {
                        *maximum = maximum.max(value);
                    }
                });
            });
        let output_shape = (
            batch_size,
            grid.get_output_height(),
            grid.get_output_width(),
            channel_count,
        );
        Ok((CpuStorage::F32(outputs), output_shape.into()))
    }

    fn bwd(&self, input: &Tensor, output: &Tensor, output_gradient: &Tensor) -> Result<Option<Tensor>> {
        let (batch_size, grid) = create_patch_grid(input.shape(), self.window_size, POOLING_STRIDE)?;
        let images = flatten_tensor(input)?;
        let outputs = flatten_tensor(output)?;
        let mut output_gradients = flatten_tensor(output_gradient)?;
        let image_length = images.len() / batch_size;
        let output_length = outputs.len() / batch_size;

        let mut image_gradients = vec![0.0; images.len()];
        image_gradients
            .par_chunks_mut(image_length)
            .zip(output_gradients.par_chunks_mut(output_length))
            .enumerate()
            .for_each(|(image_index, (image_gradient, remaining_gradient))| {
                for_each_patch_pixel(grid, |output_offset, input_offset| {
                    let values = &images[image_index * image_length + input_offset..];
                    let maxima = &outputs[image_index * output_length + output_offset..][..grid.channel_count];
                    let gradients = image_gradient[input_offset..]
                        .iter_mut()
                        .zip(&mut remaining_gradient[output_offset..]);
                    // In a tie, the first maximum receives the whole gradient.
                    for ((sum, remainder), (value, maximum)) in gradients.zip(values.iter().zip(maxima)) {
                        let routed_gradient = if value == maximum { *remainder } else { 0.0 };
                        *sum += routed_gradient;
                        *remainder -= routed_gradient;
                    }
                });
            });
        Tensor::from_vec(image_gradients, input.shape(), &Device::Cpu).map(Some)
    }
}

#[cfg(test)]
mod tests {
    use candle_core::Var;

    use super::*;

    fn create_test_variable(shape: impl Into<Shape>) -> Var {
        let shape: Shape = shape.into();
        let values = (0..shape.elem_count())
            .map(|index| (1.7 * (index * index) as f32).sin())
            .collect();
        Var::from_vec(values, shape, &Device::Cpu).unwrap()
    }

    #[track_caller]
    fn assert_tensors_close(actual: &Tensor, expected: &Tensor) -> Result<()> {
        let max_error = (actual - expected)?.abs()?.max_all()?.to_scalar::<f32>()?;
        assert!(max_error < 1e-3, "max_error = {max_error}");
        Ok(())
    }

    #[test]
    fn outputs_and_gradients_match_candle_builtins() -> Result<()> {
        let input = create_test_variable((11, 8, 6, 2));
        let weights = create_test_variable((3 * 3 * 2 + 1, 5));
        let actual = input
            .apply_op2(&weights, ConvolutionOp { kernel_size: 3 })?
            .apply_op1(MaxPoolOp { window_size: 2 })?;

        let filters = weights
            .narrow(0, 0, 18)?
            .reshape((3, 3, 2, 5))?
            .permute((3, 2, 0, 1))?
            .contiguous()?;
        let responses = input
            .permute((0, 3, 1, 2))?
            .contiguous()?
            .conv2d(&filters, 0, 1, 1, 1)?
            .permute((0, 2, 3, 1))?;
        let expected = responses
            .broadcast_add(&weights.get(18)?)?
            .relu()?
            .reshape((11, 3, 2, 2, 2, 5))?
            .max(4)?
            .max(2)?;
        assert_tensors_close(&actual, &expected)?;

        let actual_gradients = actual.sqr()?.sum_all()?.backward()?;
        let expected_gradients = expected.sqr()?.sum_all()?.backward()?;
        for variable in [&input, &weights] {
            assert_tensors_close(
                actual_gradients.get(variable).unwrap(),
                expected_gradients.get(variable).unwrap(),
            )?;
        }
        Ok(())
    }
}
