//! GEIs without the pixels that are equal in all of them, in the layout that [`IntegerGram`] multiplies fastest.

use rayon::prelude::*;

use crate::gait::Gei;
use crate::gait::vectors::sum_squared_differences;
use crate::math::linalg::IntegerGram;

/// Pixels are packed in vertical runs, because a silhouette's edges are mostly vertical.
const RUN_HEIGHT: usize = IntegerGram::BLOCK_LENGTH;

type PixelRun = [u8; RUN_HEIGHT];

pub struct PackedGeis {
    /// The runs in which any two GEIs differ.
    run_indices: Vec<usize>,
    /// The levels of every GEI outside those runs.
    shared_gei: Gei,
    runs: Vec<Vec<PixelRun>>,
}

pub struct PackedQuery {
    pub levels: Vec<u8>,
    /// The sum of squared level differences from any of the GEIs, over the pixels that are not packed.
    pub omitted_distance: u32,
}

impl PackedGeis {
    pub fn new(geis: &[&Gei]) -> Self {
        let shared_gei = geis.first().map_or_else(|| Gei::from_fn(|_| 0), |&gei| gei.clone());
        let mut min_levels = shared_gei.as_pixels().to_vec();
        let mut max_levels = min_levels.clone();
        for gei in geis {
            for ((min_level, max_level), &level) in min_levels.iter_mut().zip(&mut max_levels).zip(gei.as_pixels()) {
                *min_level = level.min(*min_level);
                *max_level = level.max(*max_level);
            }
        }
        let run_indices: Vec<usize> = split_into_runs(&min_levels)
            .into_iter()
            .zip(split_into_runs(&max_levels))
            .enumerate()
            .filter_map(|(index, (min_run, max_run))| (min_run != max_run).then_some(index))
            .collect();
        Self {
            runs: geis.par_iter().map(|gei| select_runs(gei, &run_indices)).collect(),
            run_indices,
            shared_gei,
        }
    }

    pub fn get_levels(&self, index: usize) -> &[u8] {
        self.runs[index].as_flattened()
    }

    pub fn pack_query(&self, query: &Gei) -> PackedQuery {
        let levels = select_runs(query, &self.run_indices).into_flattened();
        let shared_levels = select_runs(&self.shared_gei, &self.run_indices).into_flattened();
        PackedQuery {
            omitted_distance: sum_squared_differences(self.shared_gei.as_pixels(), query.as_pixels(), 0)
                - sum_squared_differences(&shared_levels, &levels, 0),
            levels,
        }
    }

    /// The sum of squared level differences between the GEI at `index` and `query`, over all pixels.
    pub fn compute_distance(&self, index: usize, query: &PackedQuery) -> u32 {
        sum_squared_differences(self.get_levels(index), &query.levels, 0) + query.omitted_distance
    }
}

fn select_runs(gei: &Gei, run_indices: &[usize]) -> Vec<PixelRun> {
    let runs = split_into_runs(gei.as_pixels());
    run_indices.iter().map(|&index| runs[index]).collect()
}

fn split_into_runs(levels: &[u8]) -> Vec<PixelRun> {
    let (rows, _) = levels.as_chunks::<{ Gei::WIDTH }>();
    let mut runs = Vec::with_capacity(levels.len() / RUN_HEIGHT);
    for band in rows.as_chunks::<RUN_HEIGHT>().0 {
        runs.extend((0..Gei::WIDTH).map(|column| band.each_ref().map(|row| row[column])));
    }
    runs
}
