//! The exact Gram matrix of the offsets of GEIs from a query.

use faer::Mat;

use super::packed_geis::{PackedGeis, PackedQuery};
use crate::gait::vectors::SQUARED_LEVEL_SCALE;
use crate::math::linalg::IntegerGram;
use crate::math::stats;

/// The maximum number of GEIs whose median is the origin.
const ORIGIN_SAMPLE_COUNT: usize = 31;
/// A median this near to black or white is rounded to it, because that level is then the most frequent.
const ORIGIN_ROUNDING_MARGIN: u8 = 16;

/// Returns the lower triangle of the Gram matrix of the offsets from `query` of the GEIs at `indices`, for pixel values
/// from 0 to 1.
pub fn compute_offset_gram(geis: &PackedGeis, indices: &[usize], query: &PackedQuery) -> Mat<f32> {
    // In reverse order, a row of `gram` is a column of the result.
    let mut vectors = vec![&query.levels[..]];
    vectors.extend(indices.iter().rev().map(|&index| geis.get_levels(index)));
    let gram = IntegerGram::new(&select_origin(&vectors), &vectors);
    let query_products: Vec<i32> = (0..vectors.len()).map(|index| gram.get_dot_product(index, 0)).collect();
    let mut offset_gram = Mat::zeros(indices.len(), indices.len());
    let mut products = Vec::new();
    for (column, index) in (1..vectors.len()).rev().enumerate() {
        gram.copy_row(index, &mut products);
        let column_term = query_products[0] - query_products[index] + query.omitted_distance.cast_signed();
        let entries = offset_gram.col_as_slice_mut(column)[column..].iter_mut().rev();
        for (entry, (product, query_product)) in entries.zip(products[1..].iter().zip(&query_products[1..])) {
            *entry = (product - query_product + column_term) as f32 / SQUARED_LEVEL_SCALE;
        }
    }
    offset_gram
}

/// Returns levels from which the offsets of `vectors` are mostly zero, and rarely large.
fn select_origin(vectors: &[&[u8]]) -> Vec<u8> {
    let samples: Vec<&[u8]> = stats::sample_indices_evenly(vectors.len(), ORIGIN_SAMPLE_COUNT)
        .map(|index| vectors[index])
        .collect();
    // Each element's median is found by a binary search over the levels, which vectorises.
    let mut medians = vec![0_u8; vectors[0].len()];
    for bit in (0..u8::BITS).rev().map(|bit_index| 1 << bit_index) {
        let mut brighter_counts = vec![0_u8; medians.len()];
        for &sample in &samples {
            for ((count, &level), median) in brighter_counts.iter_mut().zip(sample).zip(&medians) {
                *count += u8::from(level >= median | bit);
            }
        }
        for (median, count) in medians.iter_mut().zip(brighter_counts) {
            *median |= if usize::from(count) > samples.len() / 2 { bit } else { 0 };
        }
    }
    let round_extreme_level = |median: u8| match median {
        ..ORIGIN_ROUNDING_MARGIN => 0,
        _ if median > u8::MAX - ORIGIN_ROUNDING_MARGIN => u8::MAX,
        _ => median,
    };
    medians.into_iter().map(round_extreme_level).collect()
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::gait::Gei;
    use crate::research::create_rng;

    #[test]
    fn gram_matches_direct_products() {
        let mut rng = create_rng(1);
        let geis = [(); 5].map(|()| Gei::from_fn(|index| if index % Gei::WIDTH < 30 { rng.random() } else { 9 }));
        // It also differs from `geis` in the pixels that they share.
        let query = Gei::from_fn(|_| rng.random());
        let expected = Mat::from_fn(geis.len(), geis.len(), |row, column| {
            let get_offset =
                |gei: &Gei, index: usize| i32::from(gei.as_pixels()[index]) - i32::from(query.as_pixels()[index]);
            let product: i32 = (0..Gei::PIXEL_COUNT)
                .map(|index| get_offset(&geis[row], index) * get_offset(&geis[column], index))
                .sum();
            if row < column {
                0.0
            } else {
                product as f32 / SQUARED_LEVEL_SCALE
            }
        });
        let packed_geis = PackedGeis::new(&geis.each_ref());
        let actual = compute_offset_gram(&packed_geis, &[0, 1, 2, 3, 4], &packed_geis.pack_query(&query));
        assert_eq!(actual, expected);
    }
}
