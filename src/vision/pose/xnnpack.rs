//! Runs a [`NetworkGraph`] on one thread with XNNPACK's subgraph API. The pose model's only unsafe code is here.

#![expect(unsafe_code, reason = "XNNPACK is a C library with no Rust binding")]

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use super::tflite::{Activation, GraphOperator, KernelOptions, NetworkGraph, OperatorKind};

/// XNNPACK may read this many values beyond the end of a buffer. `XNN_EXTRA_BYTES` is at most 128.
const PADDING_VALUE_COUNT: usize = 32;
// From `xnnpack.h`.
const FLOAT32_DATATYPE: u32 = 1;
const EXTERNAL_INPUT_FLAG: u32 = 1;
const EXTERNAL_OUTPUT_FLAG: u32 = 2;
const SAME_PADDING_FLAG: u32 = 4;
const INVALID_VALUE_ID: u32 = u32::MAX;

type Handle = *mut c_void;

#[repr(transparent)]
#[derive(Debug, thiserror::Error)]
#[error("XNNPACK returned status {0}")]
pub struct XnnpackStatus(u32);

impl XnnpackStatus {
    fn into_result(self) -> Result<(), Self> {
        if self.0 == 0 { Ok(()) } else { Err(self) }
    }
}

#[repr(C)]
struct ExternalValue {
    id: u32,
    data: *mut f32,
}

#[rustfmt::skip]
#[link(name = "XNNPACK")]
unsafe extern "C" {
    fn xnn_initialize(allocator: *const c_void) -> XnnpackStatus;
    fn xnn_create_subgraph(external_value_count: u32, flags: u32, subgraph: *mut Handle) -> XnnpackStatus;
    fn xnn_delete_subgraph(subgraph: Handle) -> XnnpackStatus;
    fn xnn_define_tensor_value(
        subgraph: Handle, datatype: u32, rank: usize, shape: *const usize, data: *const f32, external_id: u32,
        flags: u32, id: *mut u32,
    ) -> XnnpackStatus;
    fn xnn_define_convolution_2d(
        subgraph: Handle, top: u32, right: u32, bottom: u32, left: u32, height: u32, width: u32, stride_y: u32,
        stride_x: u32, dilation_y: u32, dilation_x: u32, group_count: u32, input_channel_count: usize,
        output_channel_count: usize, min: f32, max: f32, input: u32, filter: u32, bias: u32, output: u32, flags: u32,
    ) -> XnnpackStatus;
    fn xnn_define_depthwise_convolution_2d(
        subgraph: Handle, top: u32, right: u32, bottom: u32, left: u32, height: u32, width: u32, stride_y: u32,
        stride_x: u32, dilation_y: u32, dilation_x: u32, multiplier: u32, channel_count: usize, min: f32, max: f32,
        input: u32, filter: u32, bias: u32, output: u32, flags: u32,
    ) -> XnnpackStatus;
    fn xnn_define_max_pooling_2d(
        subgraph: Handle, top: u32, right: u32, bottom: u32, left: u32, height: u32, width: u32, stride_y: u32,
        stride_x: u32, dilation_y: u32, dilation_x: u32, min: f32, max: f32, input: u32, output: u32, flags: u32,
    ) -> XnnpackStatus;
    fn xnn_define_add2(
        subgraph: Handle, min: f32, max: f32, first: u32, second: u32, output: u32, flags: u32,
    ) -> XnnpackStatus;
    fn xnn_define_static_resize_bilinear_2d(
        subgraph: Handle, height: usize, width: usize, input: u32, output: u32, flags: u32,
    ) -> XnnpackStatus;
    fn xnn_define_static_constant_pad(
        subgraph: Handle, before: *const usize, after: *const usize, value: f32, input: u32, output: u32, flags: u32,
    ) -> XnnpackStatus;
    fn xnn_create_runtime_v2(subgraph: Handle, thread_pool: Handle, flags: u32, runtime: *mut Handle) -> XnnpackStatus;
    fn xnn_setup_runtime(runtime: Handle, value_count: usize, values: *const ExternalValue) -> XnnpackStatus;
    fn xnn_invoke_runtime(runtime: Handle) -> XnnpackStatus;
    fn xnn_delete_runtime(runtime: Handle) -> XnnpackStatus;
}

pub struct NetworkRuntime {
    runtime: Handle,
    /// The input, then each output, each with [`PADDING_VALUE_COUNT`] extra values. Never resized.
    buffers: Vec<Vec<f32>>,
}

// SAFETY: a runtime without a thread pool has no thread-local state, and every use of it takes `&mut self`.
unsafe impl Send for NetworkRuntime {}

impl NetworkRuntime {
    /// `graph` must come from a file whose checksum is known: XNNPACK trusts its shapes. Only its first `output_count`
    /// outputs are computed.
    pub fn new(mut graph: NetworkGraph, output_count: usize) -> Result<Self, XnnpackStatus> {
        for tensor in graph.tensors.iter_mut().filter(|tensor| !tensor.values.is_empty()) {
            tensor.values.extend([0.0; PADDING_VALUE_COUNT]);
        }
        let mut external_indices = vec![graph.input_index];
        external_indices.extend((graph.output_indices[..output_count].iter()).map(|&index| graph.find_source(index)));
        let create_buffer =
            |&index: &usize| vec![0.0; graph.tensors[index].shape.iter().product::<usize>() + PADDING_VALUE_COUNT];
        let mut network = Self {
            runtime: null_mut(),
            buffers: external_indices.iter().map(create_buffer).collect(),
        };
        let mut builder = SubgraphBuilder::new(&graph, external_indices)?;
        for operator in graph.list_required_operators(&builder.external_indices) {
            builder.define_operator(operator)?;
        }
        // SAFETY: the subgraph is complete, and `graph` holds its constants. The runtime keeps a packed copy of them,
        // as every constant is a convolution's filter or bias.
        unsafe { xnn_create_runtime_v2(builder.subgraph, null_mut(), 0, &raw mut network.runtime) }.into_result()?;
        Ok(network)
    }

    pub fn get_input_mut(&mut self) -> &mut [f32] {
        let value_count = self.buffers[0].len() - PADDING_VALUE_COUNT;
        &mut self.buffers[0][..value_count]
    }

    pub fn get_output(&self, output_index: usize) -> &[f32] {
        let buffer = &self.buffers[output_index + 1];
        &buffer[..buffer.len() - PADDING_VALUE_COUNT]
    }

    pub fn run_inference(&mut self) -> Result<(), XnnpackStatus> {
        let pointers = self.buffers.iter_mut().map(Vec::as_mut_ptr);
        let values: Vec<ExternalValue> = (0..)
            .zip(pointers)
            .map(|(id, data)| ExternalValue { id, data })
            .collect();
        // SAFETY: each buffer has the size of its tensor plus padding, and stays borrowed until both calls return.
        unsafe {
            xnn_setup_runtime(self.runtime, values.len(), values.as_ptr()).into_result()?;
            xnn_invoke_runtime(self.runtime).into_result()
        }
    }
}

impl Drop for NetworkRuntime {
    fn drop(&mut self) {
        // SAFETY: `runtime` is null, which XNNPACK ignores, or a runtime that only `self` owns.
        unsafe { xnn_delete_runtime(self.runtime) };
    }
}

struct SubgraphBuilder<'a> {
    subgraph: Handle,
    graph: &'a NetworkGraph,
    /// The tensor index of each external value.
    external_indices: Vec<usize>,
    /// XNNPACK's id of each tensor that has been defined.
    value_ids: Vec<Option<u32>>,
}

impl<'a> SubgraphBuilder<'a> {
    fn new(graph: &'a NetworkGraph, external_indices: Vec<usize>) -> Result<Self, XnnpackStatus> {
        let mut subgraph = null_mut();
        // SAFETY: a null allocator selects the default one, and `subgraph` is writable.
        unsafe {
            xnn_initialize(null()).into_result()?;
            xnn_create_subgraph(external_indices.len() as u32, 0, &raw mut subgraph).into_result()?;
        }
        Ok(Self {
            subgraph,
            graph,
            external_indices,
            value_ids: vec![None; graph.tensors.len()],
        })
    }

    /// Returns the id of the tensor at `tensor_index`, which it defines on first use.
    fn define_value(&mut self, tensor_index: usize) -> Result<u32, XnnpackStatus> {
        let source_index = self.graph.find_source(tensor_index);
        if let Some(id) = self.value_ids[source_index] {
            return Ok(id);
        }
        let tensor = &self.graph.tensors[source_index];
        let (external_id, flags) = match self.external_indices.iter().position(|&index| index == source_index) {
            Some(0) => (0, EXTERNAL_INPUT_FLAG),
            Some(position) => (position as u32, EXTERNAL_OUTPUT_FLAG),
            None => (INVALID_VALUE_ID, 0),
        };
        let data = tensor.values.first().map_or(null(), |_| tensor.values.as_ptr());
        let mut id = 0;
        // SAFETY: `shape` is copied. `data` is null or holds the whole tensor plus padding, and outlives `self`.
        #[rustfmt::skip]
        let status = unsafe {
            xnn_define_tensor_value(
                self.subgraph, FLOAT32_DATATYPE, tensor.shape.len(), tensor.shape.as_ptr(), data, external_id, flags,
                &raw mut id,
            )
        };
        status.into_result()?;
        Ok(*self.value_ids[source_index].insert(id))
    }

    #[rustfmt::skip]
    fn define_operator(&mut self, operator: &GraphOperator) -> Result<(), XnnpackStatus> {
        let subgraph = self.subgraph;
        let tensors = &self.graph.tensors;
        let get_parameter = |position: usize| &tensors[operator.input_indices[position]];
        let output = self.define_value(operator.output_index)?;
        let mut define_input = |position: usize| self.define_value(operator.input_indices[position]);
        let input = define_input(0)?;
        // SAFETY: `subgraph` is valid, each id belongs to it, and the padding arrays have one entry for each axis.
        let status = unsafe {
            match operator.kind {
                OperatorKind::Add(activation) => {
                    let [min, max] = get_output_limits(activation);
                    xnn_define_add2(subgraph, min, max, input, define_input(1)?, output, 0)
                }
                OperatorKind::Convolution(options @ KernelOptions { stride, .. }) => {
                    let [min, max] = get_output_limits(options.activation);
                    let shape = &get_parameter(1).shape;
                    xnn_define_convolution_2d(
                        subgraph, 0, 0, 0, 0, shape[1] as u32, shape[2] as u32, stride, stride, 1, 1, 1, shape[3],
                        shape[0], min, max, input, define_input(1)?, define_input(2)?, output, get_flags(options),
                    )
                }
                OperatorKind::DepthwiseConvolution(options @ KernelOptions { stride, .. }) => {
                    let [min, max] = get_output_limits(options.activation);
                    let shape = &get_parameter(1).shape;
                    xnn_define_depthwise_convolution_2d(
                        subgraph, 0, 0, 0, 0, shape[1] as u32, shape[2] as u32, stride, stride, 1, 1, 1, shape[3],
                        min, max, input, define_input(1)?, define_input(2)?, output, get_flags(options),
                    )
                }
                OperatorKind::MaxPool(options @ KernelOptions { stride, .. }) => {
                    let [min, max] = get_output_limits(options.activation);
                    xnn_define_max_pooling_2d(
                        subgraph, 0, 0, 0, 0, stride, stride, stride, stride, 1, 1, min, max, input, output,
                        get_flags(options),
                    )
                }
                OperatorKind::ResizeBilinear => {
                    let shape = &tensors[operator.output_index].shape;
                    xnn_define_static_resize_bilinear_2d(subgraph, shape[1], shape[2], input, output, 0)
                }
                OperatorKind::Pad => {
                    let [before, after]: [[usize; 4]; 2] = [0, 1]
                        .map(|side| std::array::from_fn(|axis| get_parameter(1).values[2 * axis + side] as usize));
                    xnn_define_static_constant_pad(subgraph, before.as_ptr(), after.as_ptr(), 0.0, input, output, 0)
                }
                OperatorKind::Identity => return Ok(()),
            }
        };
        status.into_result()
    }
}

impl Drop for SubgraphBuilder<'_> {
    fn drop(&mut self) {
        // SAFETY: only `self` owns the subgraph, and a runtime does not refer to it.
        unsafe { xnn_delete_subgraph(self.subgraph) };
    }
}

fn get_output_limits(activation: Activation) -> [f32; 2] {
    match activation {
        Activation::None => [f32::NEG_INFINITY, f32::INFINITY],
        Activation::Relu6 => [0.0, 6.0],
    }
}

fn get_flags(options: KernelOptions) -> u32 {
    if options.has_same_padding { SAME_PADDING_FLAG } else { 0 }
}
