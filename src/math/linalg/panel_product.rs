//! The inner loop of [`super::IntegerGram`]: products of sparse 8-bit offsets with a dense panel of 8-bit levels.

/// The number of vectors in a panel. Their sums fill half of the SIMD registers of AVX2 and of NEON.
pub const PANEL_WIDTH: usize = 64;
/// The number of 8-bit products that are summed in one 32-bit lane.
pub const BLOCK_LENGTH: usize = 4;
/// The number of blocks in a tile, whose part of a panel stays in the L1 cache.
pub const TILE_BLOCK_COUNT: usize = 128;
/// With this limit on an offset's magnitude, two products with a level sum to an `i16`.
pub const MAX_ENTRY_OFFSET: u8 = 64;

/// AVX2 multiplies signed bytes by unsigned ones, and NEON by signed ones.
#[cfg(target_arch = "aarch64")]
pub type PanelLevel = i8;
#[cfg(not(target_arch = "aarch64"))]
pub type PanelLevel = u8;

/// Shifts `level` into the range of [`PanelLevel`].
#[inline(always)]
pub fn encode_panel_level(level: u8) -> PanelLevel {
    PanelLevel::MIN.wrapping_add(PanelLevel::from_ne_bytes([level]))
}

/// Indexed by block, by vector and by element.
#[repr(align(64))]
pub struct PanelTile(pub [[[PanelLevel; BLOCK_LENGTH]; PANEL_WIDTH]; TILE_BLOCK_COUNT]);
pub type PanelSums = [i32; PANEL_WIDTH];

#[derive(Clone, Copy)]
pub struct SparseEntry {
    pub offsets: [i8; BLOCK_LENGTH],
    /// Within its tile.
    pub block_index: u8,
}

impl PanelTile {
    #[inline(always)]
    fn get_row(&self, entry: &SparseEntry) -> &[[PanelLevel; BLOCK_LENGTH]; PANEL_WIDTH] {
        &self.0[usize::from(entry.block_index) % TILE_BLOCK_COUNT]
    }
}

/// Adds to each of `sums` the products of `panel` with the corresponding one of `vectors`.
pub fn accumulate_products<'a>(
    sums: &mut [PanelSums],
    vectors: impl Iterator<Item = &'a [SparseEntry]>,
    panel: &PanelTile,
) {
    let rows = sums.iter_mut().zip(vectors);
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    if let Some(simd) = native::Simd::try_new() {
        simd.vectorize(
            #[inline(always)]
            || {
                for (sums, entries) in rows {
                    let mut registers: [native::Register; PANEL_WIDTH / native::LANE_COUNT] = pulp::cast(*sums);
                    for entry in entries {
                        let (lanes, _) = panel.get_row(entry).as_chunks::<{ native::LANE_COUNT }>();
                        let offsets = pulp::cast([entry.offsets; native::LANE_COUNT]);
                        for (register, &levels) in registers.iter_mut().zip(lanes) {
                            *register = native::add_dot_products(simd, *register, pulp::cast(levels), offsets);
                        }
                    }
                    *sums = pulp::cast(registers);
                }
            },
        );
        return;
    }
    for (sums, entries) in rows {
        accumulate_products_portably(sums, entries, panel);
    }
}

fn accumulate_products_portably(sums: &mut PanelSums, entries: &[SparseEntry], panel: &PanelTile) {
    for entry in entries {
        for (sum, levels) in sums.iter_mut().zip(panel.get_row(entry)) {
            let multiply = |index: usize| i16::from(entry.offsets[index]) * i16::from(levels[index]);
            *sum += i32::from(multiply(0) + multiply(1)) + i32::from(multiply(2) + multiply(3));
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod native {
    pub use std::arch::x86_64::__m256i as Register;

    pub use pulp::x86::V3 as Simd;

    pub const LANE_COUNT: usize = 8;

    #[inline(always)]
    pub fn add_dot_products(simd: Simd, sums: Register, levels: Register, offsets: Register) -> Register {
        let pair_sums = simd.avx2._mm256_maddubs_epi16(levels, offsets);
        let products = simd.avx2._mm256_madd_epi16(pair_sums, simd.avx._mm256_set1_epi16(1));
        simd.avx2._mm256_add_epi32(sums, products)
    }
}

#[cfg(target_arch = "aarch64")]
mod native {
    use std::arch::aarch64::int8x16_t;
    pub use std::arch::aarch64::int32x4_t as Register;

    pub use pulp::aarch64::Neon as Simd;

    pub const LANE_COUNT: usize = 4;

    #[inline(always)]
    pub fn add_dot_products(simd: Simd, sums: Register, levels: int8x16_t, offsets: int8x16_t) -> Register {
        let neon = simd.neon;
        let low_products = neon.vmull_s8(neon.vget_low_s8(levels), neon.vget_low_s8(offsets));
        let pair_sums = neon.vpaddq_s16(low_products, neon.vmull_high_s8(levels, offsets));
        neon.vpadalq_s16(sums, pair_sums)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn portable_kernel_accumulates_products() {
        let mut panel = PanelTile([[[0; BLOCK_LENGTH]; PANEL_WIDTH]; TILE_BLOCK_COUNT]);
        panel.0[3][5] = [127, 2, 7, 11];
        let entry = SparseEntry {
            offsets: [-64, 3, 10, 64],
            block_index: 3,
        };
        let mut sums = [1; PANEL_WIDTH];
        accumulate_products_portably(&mut sums, &[entry], &panel);
        let mut expected = [1; PANEL_WIDTH];
        expected[5] += -64 * 127 + 6 + 70 + 704;
        assert_eq!(sums, expected);
    }
}
