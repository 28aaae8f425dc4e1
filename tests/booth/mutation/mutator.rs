//! Mutates a valid sample, mostly at the boundaries of its fields and with the tokens of its format.

use proptest::prelude::*;
use proptest::sample::{Index, select};

const MAX_MUTATION_COUNT: usize = 3;
const RUN_LENGTHS: &[usize] = &[1, 2, 4, 8, 20, 128, 512];
/// The fraction of offsets that are field boundaries.
const ALIGNED_FRACTION: f64 = 0.6;

/// Extreme lengths, as `u32` and as postcard's varint, and extreme `f64` values.
const BINARY_TOKENS: &[&[u8]] = &[
    &[0],
    &[1],
    &[0x7f],
    &[0xff],
    &[0xff, 0x7f],
    &[0xff, 0xff, 0xff, 0xff, 0x0f],
    &[0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x01],
    &0_u32.to_le_bytes(),
    &100_000_u32.to_le_bytes(),
    &u32::MAX.to_le_bytes(),
    &0_f64.to_le_bytes(),
    &(-1_f64).to_le_bytes(),
    &f64::NAN.to_le_bytes(),
    &f64::INFINITY.to_le_bytes(),
    &f64::MAX.to_le_bytes(),
    &f64::MIN_POSITIVE.to_le_bytes(),
    &1e-30_f64.to_le_bytes(),
    &1e30_f64.to_le_bytes(),
];
#[rustfmt::skip]
const TEXT_TOKENS: &[&str] = &[
    "\"", "'", "\"\"\"", ",", ";", "\t", "\n", "\r", "\r\n", " ", "\u{a0}", "\u{3000}", "\u{feff}", "\0", "歩", "#", "=",
    "[", "]", "[]", "{", "}", "\\", "\\u", "$", ".", "-", "0", "nan", "inf", "1e999", "99999999999999999999", "A",
];

#[derive(Clone, Copy, Debug)]
enum MutationKind {
    FlipBit(u8),
    Truncate,
    DeleteRun,
    FillRun(u8),
    /// Overwrites a run with another part of the sample, as a misdirected write does.
    CopyRun,
    InsertToken,
    OverwriteWithToken,
}

#[derive(Clone, Copy, Debug)]
pub struct Mutation {
    kind: MutationKind,
    is_aligned: bool,
    target: Index,
    /// Selects the token, or the start of the copied run.
    source: Index,
    run_length: usize,
}

pub fn generate_mutations() -> impl Strategy<Value = Vec<Mutation>> {
    let kind = prop_oneof![
        2 => (0_u8..8).prop_map(MutationKind::FlipBit),
        1 => Just(MutationKind::Truncate),
        1 => Just(MutationKind::DeleteRun),
        1 => select(&[0, 0xff][..]).prop_map(MutationKind::FillRun),
        1 => Just(MutationKind::CopyRun),
        3 => Just(MutationKind::InsertToken),
        4 => Just(MutationKind::OverwriteWithToken),
    ];
    let is_aligned = prop::bool::weighted(ALIGNED_FRACTION);
    let mutation = (kind, is_aligned, any::<[Index; 2]>(), select(RUN_LENGTHS)).prop_map(
        |(kind, is_aligned, [target, source], run_length)| Mutation {
            kind,
            is_aligned,
            target,
            source,
            run_length,
        },
    );
    prop::collection::vec(mutation, 1..=MAX_MUTATION_COUNT)
}

pub struct Sample {
    pub bytes: Vec<u8>,
    /// Never empty.
    field_offsets: Vec<usize>,
    tokens: Vec<&'static [u8]>,
}

impl Sample {
    pub fn from_binary(bytes: Vec<u8>, field_offsets: impl IntoIterator<Item = usize>) -> Self {
        Self {
            bytes,
            field_offsets: field_offsets.into_iter().chain([0]).collect(),
            tokens: BINARY_TOKENS.into(),
        }
    }

    /// Each side of a punctuation mark or a line feed is a field boundary.
    pub fn from_text(text: &str) -> Self {
        let marks = text.match_indices(|symbol: char| symbol.is_ascii_punctuation() || symbol == '\n');
        Self {
            tokens: TEXT_TOKENS.iter().map(|token| token.as_bytes()).collect(),
            ..Self::from_binary(text.into(), marks.flat_map(|(offset, _)| [offset, offset + 1]))
        }
    }

    pub fn apply_mutations(&self, mutations: &[Mutation]) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        for &mutation in mutations {
            self.apply_mutation(&mut bytes, mutation);
        }
        bytes
    }

    /// Replaces invalid UTF-8, which would not reach a parser.
    pub fn apply_to_text(&self, mutations: &[Mutation]) -> String {
        String::from_utf8_lossy(&self.apply_mutations(mutations)).into()
    }

    fn apply_mutation(&self, bytes: &mut Vec<u8>, mutation: Mutation) {
        let select_offset = |index: Index| match mutation.is_aligned {
            true => *index.get(&self.field_offsets),
            false => index.index(self.bytes.len()),
        };
        let start = select_offset(mutation.target).min(bytes.len());
        let tail_length = bytes.len() - start;
        let run_length = mutation.run_length;
        let token = *mutation.source.get(&self.tokens);
        let (removed_length, replacement) = match mutation.kind {
            MutationKind::FlipBit(bit) => (1, Vec::from_iter(bytes.get(start).map(|byte| byte ^ (1 << bit)))),
            MutationKind::Truncate => (tail_length, Vec::new()),
            MutationKind::DeleteRun => (run_length, Vec::new()),
            MutationKind::FillRun(byte) => (run_length, vec![byte; run_length]),
            MutationKind::CopyRun => {
                let run = self.bytes.iter().skip(select_offset(mutation.source)).take(run_length);
                (run.len(), run.copied().collect())
            }
            MutationKind::InsertToken => (0, token.into()),
            MutationKind::OverwriteWithToken => (token.len(), token.into()),
        };
        bytes.splice(start..start + removed_length.min(tail_length), replacement);
    }
}
