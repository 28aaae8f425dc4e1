//! The outline of the head and trunk, and the posture measures derived from it. Lengths are relative to body height.

use std::ops::Range;

use super::gei::{Gei, compute_mean_silhouette};
use super::normalise::CropWindow;
use super::pose::SilhouettePose;
use crate::math::stats;

/// A pixel belongs to the trunk if it is foreground for this fraction of the cycle.
const MIN_OCCUPANCY: f32 = 0.7;
pub(super) const HIP_HEIGHT_RATIO: f64 = 0.5;
pub(super) const BELLY_HEIGHT_RATIO: f64 = 0.6;
pub(super) const BACKPACK_HEIGHT_RATIO: f64 = 0.7;
pub(super) const HEAD_HEIGHT_RATIO: f64 = 0.93;
/// The rows that are searched for the chin: 10% to 28% of body height below the crown.
const CHIN_ROWS: Range<usize> = Gei::HEIGHT / 10..Gei::HEIGHT * 28 / 100;
/// The front edge must recede by more than this over two rows to count as a chin.
const MIN_CHIN_RECESSION_RATIO: f64 = 0.012;
/// A back that protrudes this far behind the line from the hips to the head is a backpack.
pub(super) const MIN_BACKPACK_PROTRUSION_RATIO: f64 = 0.055;
/// Averages include this many rows above and below the row of interest.
const AVERAGING_RADIUS_PX: usize = 2;

/// The x coordinates of a row's edges, from the centre of the crop window.
#[derive(Clone, Copy)]
pub(super) struct TrunkEdges {
    pub back: f64,
    pub front: f64,
}

impl TrunkEdges {
    fn get_centre_x(self) -> f64 {
        (self.back + self.front) / 2.0
    }
}

/// The outline of the region that is foreground for most of a cycle, which excludes the swinging limbs.
pub struct TrunkProfile {
    /// Ordered from the crown down. A row without a pixel of [`MIN_OCCUPANCY`] is `None`.
    row_edges: Vec<Option<TrunkEdges>>,
}

impl TrunkProfile {
    pub fn from_cycle(poses: &[SilhouettePose], windows: &[CropWindow], cycle: &Range<f64>) -> Self {
        // Align the windows to the crown, so that the head's vertical oscillation does not blur the chin.
        let crown_aligned_windows: Vec<CropWindow> = poses
            .iter()
            .zip(windows)
            .map(|(pose, window)| CropWindow {
                top: pose.top,
                bottom: window.bottom + pose.top - window.top,
                ..*window
            })
            .collect();
        let occupancies = compute_mean_silhouette(poses, &crown_aligned_windows, cycle);
        Self {
            row_edges: occupancies
                .chunks(Gei::WIDTH)
                .map(|row| find_row_edges(row, MIN_OCCUPANCY, Gei::HEIGHT))
                .collect(),
        }
    }

    /// Returns the mean edges of the rows around `height_ratio`.
    fn get_edges(&self, height_ratio: f64) -> Option<TrunkEdges> {
        let row = ((1.0 - height_ratio) * Gei::HEIGHT as f64) as usize;
        let nearby_edges: Vec<TrunkEdges> = self.row_edges[row - AVERAGING_RADIUS_PX..=row + AVERAGING_RADIUS_PX]
            .iter()
            .copied()
            .collect::<Option<_>>()?;
        Some(TrunkEdges {
            back: stats::compute_mean(nearby_edges.iter().map(|edges| edges.back)),
            front: stats::compute_mean(nearby_edges.iter().map(|edges| edges.front)),
        })
    }

    pub fn get_centre_x(&self, height_ratio: f64) -> Option<f64> {
        self.get_edges(height_ratio).map(TrunkEdges::get_centre_x)
    }

    /// The angle from horizontal of the line from the hips to the head. A backpack affects neither point.
    pub fn compute_straightness_deg(&self) -> Option<f64> {
        Some(compute_straightness_deg(
            self.get_edges(HIP_HEIGHT_RATIO)?,
            self.get_edges(HEAD_HEIGHT_RATIO)?,
        ))
    }

    /// The distance from the crown to the chin, which is where the front edge recedes most steeply.
    pub fn compute_head_ratio(&self) -> Option<f64> {
        let compute_recession = |row: usize| Some(self.row_edges[row - 1]?.front - self.row_edges[row + 1]?.front);
        let (chin_row, chin_recession) = CHIN_ROWS
            .filter_map(|row| Some((row, compute_recession(row)?)))
            .max_by(|(_, a), (_, b)| a.total_cmp(b))?;

        // Refine the row to the centroid of the squared recession.
        let mut weighted_row_sum = 0.0;
        let mut weight_sum = 0.0;
        for row in chin_row - AVERAGING_RADIUS_PX..=chin_row + AVERAGING_RADIUS_PX {
            if let Some(recession) = compute_recession(row) {
                let weight = recession.max(0.0).powi(2);
                weighted_row_sum += (row as f64 + 0.5) * weight;
                weight_sum += weight;
            }
        }
        (chin_recession > MIN_CHIN_RECESSION_RATIO).then(|| weighted_row_sum / weight_sum / Gei::HEIGHT as f64)
    }

    /// Returns `None` if the person wears a backpack.
    pub fn compute_belly_depth_ratio(&self) -> Option<f64> {
        let hips = self.get_edges(HIP_HEIGHT_RATIO)?;
        let head = self.get_edges(HEAD_HEIGHT_RATIO)?;
        let back_protrusion = (hips.back + head.back) / 2.0 - self.get_edges(BACKPACK_HEIGHT_RATIO)?.back;
        let belly = self.get_edges(BELLY_HEIGHT_RATIO)?;
        (back_protrusion < MIN_BACKPACK_PROTRUSION_RATIO).then_some(belly.front - belly.back)
    }
}

pub(super) fn compute_straightness_deg(hips: TrunkEdges, head: TrunkEdges) -> f64 {
    let dx = head.get_centre_x() - hips.get_centre_x();
    let dy = HEAD_HEIGHT_RATIO - HIP_HEIGHT_RATIO;
    dy.atan2(dx).to_degrees()
}

/// Locates the outermost crossings of `min_occupancy` in one of an image's `row_count` rows, with subpixel precision.
pub(super) fn find_row_edges(occupancies: &[f32], min_occupancy: f32, row_count: usize) -> Option<TrunkEdges> {
    let is_occupied = |&occupancy: &f32| occupancy >= min_occupancy;
    let back_column = occupancies.iter().position(is_occupied)?;
    let front_column = occupancies.iter().rposition(is_occupied)?;
    // Returns the distance in pixels from the centre of `inner_column` to the crossing.
    let interpolate_crossing = |inner_column: usize, outer_column: usize| {
        let inner_occupancy = occupancies[inner_column];
        occupancies.get(outer_column).map_or(0.5, |outer_occupancy| {
            f64::from((inner_occupancy - min_occupancy) / (inner_occupancy - outer_occupancy))
        })
    };
    let to_x = |column: f64| (column + 0.5 - occupancies.len() as f64 / 2.0) / row_count as f64;
    Some(TrunkEdges {
        back: to_x(back_column as f64 - interpolate_crossing(back_column, back_column.wrapping_sub(1))),
        front: to_x(front_column as f64 + interpolate_crossing(front_column, front_column + 1)),
    })
}
