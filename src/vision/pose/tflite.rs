//! Reads the tensors and operators of a TensorFlow Lite file, which is a FlatBuffer.
//!
//! Field indices and operator codes are those of TensorFlow Lite's `schema.fbs`. Every read is bounds-checked, and an
//! unsupported or malformed file gives `None`.

use half::f16;

const FLOAT32_TYPE: u8 = 0;
const FLOAT16_TYPE: u8 = 1;
const INT32_TYPE: u8 = 2;

pub struct NetworkGraph {
    pub tensors: Vec<GraphTensor>,
    /// In execution order.
    pub operators: Vec<GraphOperator>,
    pub input_index: usize,
    pub output_indices: Vec<usize>,
}

pub struct GraphTensor {
    pub shape: Vec<usize>,
    /// Empty unless the tensor is a constant.
    pub values: Vec<f32>,
}

pub struct GraphOperator {
    pub kind: OperatorKind,
    pub input_indices: Vec<usize>,
    pub output_index: usize,
}

#[derive(Clone, Copy)]
pub enum OperatorKind {
    Add(Activation),
    Convolution(KernelOptions),
    DepthwiseConvolution(KernelOptions),
    /// The window is as large as the stride.
    MaxPool(KernelOptions),
    /// With half-pixel centres.
    ResizeBilinear,
    Pad,
    /// A reshape, a widening of weights to `f32`, or a sigmoid, which callers apply themselves.
    Identity,
}

#[derive(Clone, Copy)]
pub struct KernelOptions {
    pub has_same_padding: bool,
    /// Along both axes.
    pub stride: u32,
    pub activation: Activation,
}

#[derive(Clone, Copy)]
pub enum Activation {
    None,
    Relu6,
}

impl NetworkGraph {
    pub fn parse_file(bytes: &[u8]) -> Option<Self> {
        let model = FlatTable::from_offset(bytes, 0)?;
        let operator_codes = model.read_tables(1)?;
        let subgraph = *model.read_tables(2)?.first()?;
        let buffers = model.read_tables(4)?;
        let tensors = subgraph.read_tables(0)?.into_iter();
        let operators = subgraph.read_tables(3)?.into_iter();
        Some(Self {
            tensors: tensors
                .map(|tensor| parse_tensor(tensor, &buffers))
                .collect::<Option<_>>()?,
            operators: operators
                .map(|operator| parse_operator(operator, &operator_codes))
                .collect::<Option<_>>()?,
            input_index: *subgraph.read_indices(1)?.first()?,
            output_indices: subgraph.read_indices(2)?,
        })
    }

    /// The tensor that holds the values of `tensor_index`, found through any [`OperatorKind::Identity`].
    pub fn find_source(&self, tensor_index: usize) -> usize {
        let producer = (self.operators.iter()).find(|operator| operator.output_index == tensor_index);
        match producer {
            Some(operator) if matches!(operator.kind, OperatorKind::Identity) => {
                self.find_source(operator.input_indices[0])
            }
            _ => tensor_index,
        }
    }

    /// The operators that `tensor_indices` depend on, in execution order.
    pub fn list_required_operators(&self, tensor_indices: &[usize]) -> Vec<&GraphOperator> {
        let mut required_indices = tensor_indices.to_vec();
        let mut operators = Vec::new();
        for operator in self.operators.iter().rev() {
            if required_indices.contains(&operator.output_index) {
                required_indices.extend(&operator.input_indices);
                operators.push(operator);
            }
        }
        operators.reverse();
        operators
    }
}

fn parse_tensor(tensor: FlatTable, buffers: &[FlatTable]) -> Option<GraphTensor> {
    let buffer = buffers.get(tensor.read_u32(2) as usize)?;
    let bytes = buffer.read_vector::<1>(0).unwrap_or_default().as_flattened();
    let values = match tensor.read_u8(1) {
        FLOAT32_TYPE => decode_values(bytes, f32::from_le_bytes),
        FLOAT16_TYPE => decode_values(bytes, |value| f16::from_le_bytes(value).to_f32()),
        INT32_TYPE => decode_values(bytes, |value| i32::from_le_bytes(value) as f32),
        _ => return None,
    };
    Some(GraphTensor {
        shape: tensor.read_indices(0)?,
        values,
    })
}

fn decode_values<const BYTE_COUNT: usize>(bytes: &[u8], decode_value: impl Fn([u8; BYTE_COUNT]) -> f32) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(decode_value).collect()
}

fn parse_operator(operator: FlatTable, operator_codes: &[FlatTable]) -> Option<GraphOperator> {
    let options = operator.read_table(4);
    let parse_activation = |field_index| match options?.read_u8(field_index) {
        0 => Some(Activation::None),
        3 => Some(Activation::Relu6),
        _ => None,
    };
    let parse_kernel_options = |activation_field_index| {
        Some(KernelOptions {
            has_same_padding: options?.read_u8(0) == 0,
            stride: options?.read_u32(1),
            activation: parse_activation(activation_field_index)?,
        })
    };
    let kind = match operator_codes.get(operator.read_u32(0) as usize)?.read_u8(0) {
        0 => OperatorKind::Add(parse_activation(0)?),
        3 => OperatorKind::Convolution(parse_kernel_options(3)?),
        4 => OperatorKind::DepthwiseConvolution(parse_kernel_options(4)?),
        17 => OperatorKind::MaxPool(parse_kernel_options(5)?),
        23 => OperatorKind::ResizeBilinear,
        34 => OperatorKind::Pad,
        6 | 14 | 22 => OperatorKind::Identity,
        _ => return None,
    };
    Some(GraphOperator {
        kind,
        input_indices: operator.read_indices(1)?,
        output_index: *operator.read_indices(2)?.first()?,
    })
}

#[derive(Clone, Copy)]
struct FlatTable<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> FlatTable<'a> {
    /// The table or vector that the offset stored at `offset_position` points to.
    fn from_offset(bytes: &'a [u8], offset_position: usize) -> Option<Self> {
        let offset = u32::from_le_bytes(read_array(bytes, offset_position)?);
        let position = offset_position + offset as usize;
        Some(Self { bytes, position })
    }

    fn locate_field(self, field_index: usize) -> Option<usize> {
        let vtable_offset = i32::from_le_bytes(read_array(self.bytes, self.position)?);
        let vtable_position = self.position.checked_sub_signed(vtable_offset as isize)?;
        let read_entry = |offset| read_array(self.bytes, vtable_position + offset).map(u16::from_le_bytes);
        let entry_offset = 4 + 2 * field_index;
        let is_listed = entry_offset < usize::from(read_entry(0)?);
        let field_offset = read_entry(entry_offset).filter(|&offset| is_listed && offset > 0)?;
        Some(self.position + usize::from(field_offset))
    }

    fn read_scalar<const BYTE_COUNT: usize>(self, field_index: usize) -> Option<[u8; BYTE_COUNT]> {
        read_array(self.bytes, self.locate_field(field_index)?)
    }

    /// An absent field is 0.
    fn read_u8(self, field_index: usize) -> u8 {
        self.read_scalar(field_index).map_or(0, u8::from_le_bytes)
    }

    /// An absent field is 0.
    fn read_u32(self, field_index: usize) -> u32 {
        self.read_scalar(field_index).map_or(0, u32::from_le_bytes)
    }

    fn read_table(self, field_index: usize) -> Option<Self> {
        Self::from_offset(self.bytes, self.locate_field(field_index)?)
    }

    fn read_vector<const BYTE_COUNT: usize>(self, field_index: usize) -> Option<&'a [[u8; BYTE_COUNT]]> {
        let position = self.read_table(field_index)?.position;
        let element_count = u32::from_le_bytes(read_array(self.bytes, position)?);
        self.bytes[position + 4..].as_chunks().0.get(..element_count as usize)
    }

    fn read_indices(self, field_index: usize) -> Option<Vec<usize>> {
        let elements = self.read_vector(field_index)?.iter();
        Some(elements.map(|&element| u32::from_le_bytes(element) as usize).collect())
    }

    fn read_tables(self, field_index: usize) -> Option<Vec<Self>> {
        let position = self.read_table(field_index)?.position;
        (1..=self.read_vector::<4>(field_index)?.len())
            .map(|element_number| Self::from_offset(self.bytes, position + 4 * element_number))
            .collect()
    }
}

fn read_array<const BYTE_COUNT: usize>(bytes: &[u8], position: usize) -> Option<[u8; BYTE_COUNT]> {
    bytes.get(position..)?.first_chunk().copied()
}
