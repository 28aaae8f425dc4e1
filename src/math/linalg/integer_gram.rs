//! The exact Gram matrix of the offsets of byte vectors from an origin.
//!
//! Each product is of one vector's sparse offsets with a dense panel of other vectors, so its cost is proportional to
//! the number of non-zero offsets.

use rayon::prelude::*;

use super::panel_product::{
    BLOCK_LENGTH, MAX_ENTRY_OFFSET, PANEL_WIDTH, PanelLevel, PanelSums, PanelTile, SparseEntry, TILE_BLOCK_COUNT,
    accumulate_products, encode_panel_level,
};
use super::with_simd;

const TILE_LENGTH: usize = BLOCK_LENGTH * TILE_BLOCK_COUNT;

/// One tile of one vector.
type TileLevels = [u8; TILE_LENGTH];

pub struct IntegerGram {
    /// For each panel, its products with the offsets of every vector from its own first one onwards.
    panels: Vec<Vec<PanelSums>>,
}

impl IntegerGram {
    /// Offsets are skipped in aligned blocks of this many elements, if all of them are zero.
    pub const BLOCK_LENGTH: usize = BLOCK_LENGTH;

    /// Each of `vectors` has the length of `origin`, which is at most 33,000. It is fastest if most offsets are zero, and
    /// few are large.
    pub fn new(origin: &[u8], vectors: &[&[u8]]) -> Self {
        let mut tiles: Vec<SparseTile> = origin
            .chunks(TILE_LENGTH)
            .map(|tile_origin| SparseTile::new(tile_origin, vectors.len()))
            .collect();
        // A panel holds levels, and subtracting the product with the origin leaves the product of two offsets.
        let mut origin_products = Vec::new();
        for &vector in vectors {
            origin_products.push(with_simd(
                #[inline(always)]
                || {
                    for (tile, levels) in tiles.iter_mut().zip(vector.chunks(TILE_LENGTH)) {
                        tile.push_vector(&pad_levels(levels));
                    }
                    compute_origin_product(origin, vector)
                },
            ));
        }
        let multiply_panel = |first_index: usize| {
            let mut sums: Vec<PanelSums> = origin_products[first_index..]
                .iter()
                .map(|&origin_product: &i32| [-origin_product; PANEL_WIDTH])
                .collect();
            let mut panel = PanelTile([[[0; BLOCK_LENGTH]; PANEL_WIDTH]; TILE_BLOCK_COUNT]);
            for tile in &tiles {
                tile.fill_panel(&mut panel, first_index);
                accumulate_products(&mut sums, tile.iter_vectors(first_index), &panel);
            }
            sums
        };
        let first_indices = (0..vectors.len()).into_par_iter().step_by(PANEL_WIDTH);
        Self {
            panels: first_indices.with_max_len(1).map(multiply_panel).collect(),
        }
    }

    /// Replaces `products` with those of the vector at `index` and the vectors up to and including it.
    pub fn copy_row(&self, index: usize, products: &mut Vec<i32>) {
        products.clear();
        for (panel, first_index) in self.panels.iter().zip((0..=index).step_by(PANEL_WIDTH)) {
            products.extend(panel[index - first_index]);
        }
        products.truncate(index + 1);
    }

    #[inline]
    pub fn get_dot_product(&self, first_index: usize, second_index: usize) -> i32 {
        let row = first_index.max(second_index);
        let column = first_index.min(second_index);
        let panel_index = column / PANEL_WIDTH;
        self.panels[panel_index][row - panel_index * PANEL_WIDTH][column % PANEL_WIDTH]
    }
}

/// The product of the offsets of `levels` with `origin`, as a panel would hold it.
#[inline(always)]
fn compute_origin_product(origin: &[u8], levels: &[u8]) -> i32 {
    let mut product = 0;
    for (&level, &origin_level) in levels.iter().zip(origin) {
        let offset = i16::from(level) - i16::from(origin_level);
        product += i32::from(offset) * i32::from(encode_panel_level(origin_level));
    }
    product
}

#[inline(always)]
fn pad_levels(levels: &[u8]) -> TileLevels {
    levels.try_into().unwrap_or_else(|_| {
        let mut padded_levels = [0; TILE_LENGTH];
        padded_levels[..levels.len()].copy_from_slice(levels);
        padded_levels
    })
}

/// One tile of every vector's offsets, in compressed sparse row format. A block with an offset beyond
/// [`MAX_ENTRY_OFFSET`] is the sum of several entries.
struct SparseTile {
    origin: TileLevels,
    entries: Vec<SparseEntry>,
    /// The index in `entries` at which each vector starts, followed by the number of entries.
    start_indices: Vec<usize>,
}

impl SparseTile {
    fn new(origin: &[u8], vector_count: usize) -> Self {
        Self {
            origin: pad_levels(origin),
            entries: Vec::with_capacity(vector_count * TILE_BLOCK_COUNT),
            start_indices: vec![0],
        }
    }

    #[inline(always)]
    fn push_vector(&mut self, levels: &TileLevels) {
        let mut approximation = self.origin;
        while approximation != *levels {
            let mut offsets = [0; TILE_LENGTH];
            for ((offset, approximate_level), &level) in offsets.iter_mut().zip(&mut approximation).zip(levels) {
                let next_level = level
                    .max(approximate_level.saturating_sub(MAX_ENTRY_OFFSET))
                    .min(approximate_level.saturating_add(MAX_ENTRY_OFFSET));
                *offset = next_level.wrapping_sub(*approximate_level).cast_signed();
                *approximate_level = next_level;
            }
            self.push_non_zero_blocks(offsets.as_chunks().0);
        }
        self.start_indices.push(self.entries.len());
    }

    #[inline(always)]
    fn push_non_zero_blocks(&mut self, blocks: &[[i8; BLOCK_LENGTH]]) {
        const MASK_LENGTH: usize = u64::BITS as usize;

        for (chunk_index, chunk) in blocks.as_chunks::<MASK_LENGTH>().0.iter().enumerate() {
            // A bit mask avoids an unpredictable branch for each block.
            let mut mask = 0_u64;
            for (bit_index, &block) in chunk.iter().enumerate() {
                mask |= u64::from(pulp::cast::<_, u32>(block) != 0) << bit_index;
            }
            self.entries.extend((0..mask.count_ones()).map(|_| {
                let bit_index = mask.trailing_zeros() as usize % MASK_LENGTH;
                mask &= mask - 1;
                SparseEntry {
                    offsets: chunk[bit_index],
                    block_index: (chunk_index * MASK_LENGTH + bit_index) as u8,
                }
            }));
        }
    }

    /// Yields the entries of each vector from `first_index` onwards.
    fn iter_vectors(&self, first_index: usize) -> impl Iterator<Item = &[SparseEntry]> {
        self.start_indices[first_index..]
            .array_windows()
            .map(|&[start_index, end_index]| &self.entries[start_index..end_index])
    }

    /// Writes the levels of the vectors from `first_index` onwards.
    fn fill_panel(&self, panel: &mut PanelTile, first_index: usize) {
        for (panel_row, origin_block) in panel.0.iter_mut().zip(self.origin.as_chunks().0) {
            panel_row.fill(origin_block.map(encode_panel_level));
        }
        for (column, entries) in (0..PANEL_WIDTH).zip(self.iter_vectors(first_index)) {
            for entry in entries {
                let block = &mut panel.0[usize::from(entry.block_index)][column];
                *block = std::array::from_fn(|index| block[index].wrapping_add(entry.offsets[index] as PanelLevel));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[track_caller]
    fn assert_products_are_exact(origin: &[u8], vectors: &[Vec<u8>]) {
        let gram = IntegerGram::new(origin, &Vec::from_iter(vectors.iter().map(Vec::as_slice)));
        for (row, first) in vectors.iter().enumerate() {
            for (column, second) in vectors.iter().enumerate() {
                let get_offset = |vector: &[u8], index: usize| i32::from(vector[index]) - i32::from(origin[index]);
                let expected: i32 = (0..origin.len())
                    .map(|index| get_offset(first, index) * get_offset(second, index))
                    .sum();
                assert_eq!(gram.get_dot_product(row, column), expected, "({row}, {column})");
            }
        }
    }

    #[test]
    fn products_are_exact_with_partial_panel_and_tile() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let origin: Vec<u8> = (0..2 * TILE_LENGTH + 7).map(|_| rng.random()).collect();
        let mut generate_level = |&level: &u8| if rng.random_bool(0.2) { rng.random() } else { level };
        let vectors: Vec<Vec<u8>> = (0..2 * PANEL_WIDTH + 3)
            .map(|_| origin.iter().map(&mut generate_level).collect())
            .collect();
        assert_products_are_exact(&origin, &vectors);
    }

    #[test]
    fn extreme_levels_do_not_saturate() {
        let vectors = [0, u8::MAX, 0, u8::MAX].map(|level| vec![level; 33_000]);
        for origin in &vectors[..2] {
            assert_products_are_exact(origin, &vectors);
        }
    }
}
