//! Exhaustive nearest-neighbour search among the columns of a matrix.

use faer::MatRef;

use crate::age::gpr::select_nearest_indices;
use crate::math::linalg::compute_squared_distances;
use crate::research::map_columns;

/// Calls `map_query` with the index of each column of `queries` and its squared distances to all of `references`.
pub fn map_query_distances<T: Send>(
    references: MatRef<f32>,
    queries: MatRef<f32>,
    map_query: impl Fn(usize, &[f32]) -> T + Sync,
) -> Vec<T> {
    map_columns(
        queries.ncols(),
        |range| compute_squared_distances(references, queries.subcols(range.start, range.len())),
        map_query,
    )
}

/// Returns the indices of the `k` smallest `distances`, among the indices for which `is_candidate` holds.
pub fn find_nearest_indices(distances: &[f32], k: usize, is_candidate: impl Fn(usize) -> bool) -> Vec<usize> {
    // Non-negative floats have the same order as their bit patterns.
    let candidates = distances
        .iter()
        .map(|distance| distance.to_bits())
        .zip(0..)
        .filter(|&(_, index)| is_candidate(index));
    let mut nearest_indices = select_nearest_indices(candidates, k);
    nearest_indices.shrink_to_fit();
    nearest_indices
}
