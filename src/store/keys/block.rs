//! The 128-byte blocks of a key file: postcard, zero padding, and a checksum. A block never spans two disk sectors,
//! so overwriting one is atomic.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::visit::receipt::compute_digest;

pub const BLOCK_SIZE: usize = 128;
const CHECKSUM_SIZE: usize = 4;
/// Replaces a damaged block once a restore has accounted for it.
pub const CLEARED_BLOCK: Block = [0xff; BLOCK_SIZE];

pub type Block = [u8; BLOCK_SIZE];

pub fn encode_block(value: &impl Serialize) -> Block {
    let mut block = [0; BLOCK_SIZE];
    let (content, checksum) = block.split_at_mut(BLOCK_SIZE - CHECKSUM_SIZE);
    postcard::to_slice(value, content).expect("a header or a slot fits in a block");
    checksum.copy_from_slice(&compute_digest::<CHECKSUM_SIZE>(&[content]));
    block
}

/// Returns `None` if the checksum does not match.
pub fn decode_block<T: DeserializeOwned>(block: &Block) -> Option<T> {
    let (content, checksum) = block.split_at(BLOCK_SIZE - CHECKSUM_SIZE);
    (compute_digest::<CHECKSUM_SIZE>(&[content]) == checksum).then(|| postcard::from_bytes(content).ok())?
}

/// Decodes a block with exactly one flipped bit, by trying all 1,024. Format 1 has no replica to repair it from.
pub fn correct_block<T: DeserializeOwned>(block: &Block) -> Option<T> {
    (0..8 * BLOCK_SIZE).find_map(|bit_index| {
        let mut candidate = *block;
        candidate[bit_index / 8] ^= 1 << (bit_index % 8);
        decode_block(&candidate)
    })
}
