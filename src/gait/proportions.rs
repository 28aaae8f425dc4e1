//! Body proportions from a downsampled GEI, which every record has. `docs/measures.md` defines each value.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::DownsampledGei;
use super::trunk::{
    BACKPACK_HEIGHT_RATIO, BELLY_HEIGHT_RATIO, HEAD_HEIGHT_RATIO, HIP_HEIGHT_RATIO, MIN_BACKPACK_PROTRUSION_RATIO,
    TrunkEdges, compute_straightness_deg, find_row_edges,
};
use crate::math::stats::LinearFit;

const ROW_COUNT: usize = DownsampledGei::PIXEL_COUNT / DownsampledGei::WIDTH;
/// Lower than the trunk profile's threshold, because block averaging blurs an edge. Both give the same belly depth.
const EDGE_OCCUPANCY: f32 = 0.6;
/// Just below the gluteal furrow, which is at 0.46 of stature (Snyder et al. 1977).
const THIGH_HEIGHT_RATIO: f64 = 0.44;
/// From the calves to the thighs, which is below the hands.
const SWING_BAND_RATIOS: Range<f64> = 0.2..0.42;
/// The legs' swing must widen by this much per unit of height towards the floor. A long coat hides it.
const MIN_SWING_SLOPE: f64 = 0.08;
/// The chin is searched for at the top edge of these rows: 9% to 25% of body height below the crown.
const CHIN_ROWS: Range<usize> = 3..9;
/// The front edge must recede by more than this between two rows to count as a chin.
const MIN_CHIN_RECESSION_RATIO: f64 = 0.008;

// A value outside its range comes from a broken silhouette, or from an image that is not of a walker.
const VALID_DEPTH_RATIOS: Range<f64> = 0.06..0.36;
const VALID_LEG_LENGTH_RATIOS: Range<f64> = 0.33..0.62;
const VALID_STRAIGHTNESS_DEG: Range<f64> = 55.0..110.0;

/// Relative to body height. These are not stored in records: they are computed from the GEI.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LegMeasures {
    pub thigh_depth_share: Option<f64>,
    pub leg_length_share: Option<f64>,
}

impl LegMeasures {
    pub const COLUMN_NAMES: [&str; 2] = ["thigh_depth_share", "leg_length_share"];

    /// In the order of [`Self::COLUMN_NAMES`].
    pub fn to_values(self) -> [Option<f64>; 2] {
        [self.thigh_depth_share, self.leg_length_share]
    }
}

/// The first three fields approximate those of [`GaitMeasures`](super::GaitMeasures) with the same names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GeiProportions {
    pub back_straightness_deg: Option<f64>,
    pub head_share: Option<f64>,
    pub belly_depth_share: Option<f64>,
    pub legs: LegMeasures,
}

impl GeiProportions {
    pub fn from_gei(gei: &DownsampledGei) -> Self {
        let occupancies = gei.as_pixels().map(|level| f32::from(level) / 255.0);
        let (rows, _) = occupancies.as_chunks::<{ DownsampledGei::WIDTH }>();
        let outline = CoarseOutline(std::array::from_fn(|row| {
            find_row_edges(&rows[row], EDGE_OCCUPANCY, ROW_COUNT)
        }));
        Self {
            back_straightness_deg: outline.compute_back_angle_deg(),
            head_share: outline.compute_head_ratio(),
            belly_depth_share: outline.compute_belly_depth_ratio(),
            legs: LegMeasures {
                thigh_depth_share: outline.compute_depth_ratio(THIGH_HEIGHT_RATIO),
                leg_length_share: compute_leg_length_ratio(rows),
            },
        }
    }
}

/// The edges of each row, from the crown down.
struct CoarseOutline([Option<TrunkEdges>; ROW_COUNT]);

impl CoarseOutline {
    fn interpolate_edges(&self, height_ratio: f64) -> Option<TrunkEdges> {
        let position = (1.0 - height_ratio) * ROW_COUNT as f64 - 0.5;
        let upper = self.0[position as usize]?;
        let lower = self.0[position as usize + 1]?;
        Some(TrunkEdges {
            back: upper.back + position.fract() * (lower.back - upper.back),
            front: upper.front + position.fract() * (lower.front - upper.front),
        })
    }

    fn compute_depth_ratio(&self, height_ratio: f64) -> Option<f64> {
        let edges = self.interpolate_edges(height_ratio)?;
        Some(edges.front - edges.back).filter(|depth| VALID_DEPTH_RATIOS.contains(depth))
    }

    fn compute_back_angle_deg(&self) -> Option<f64> {
        let hips = self.interpolate_edges(HIP_HEIGHT_RATIO)?;
        let head = self.interpolate_edges(HEAD_HEIGHT_RATIO)?;
        Some(compute_straightness_deg(hips, head)).filter(|angle_deg| VALID_STRAIGHTNESS_DEG.contains(angle_deg))
    }

    /// Returns `None` if the person wears a backpack.
    fn compute_belly_depth_ratio(&self) -> Option<f64> {
        let hips = self.interpolate_edges(HIP_HEIGHT_RATIO)?;
        let head = self.interpolate_edges(HEAD_HEIGHT_RATIO)?;
        let back_protrusion = (hips.back + head.back) / 2.0 - self.interpolate_edges(BACKPACK_HEIGHT_RATIO)?.back;
        self.compute_depth_ratio(BELLY_HEIGHT_RATIO)
            .filter(|_| back_protrusion < MIN_BACKPACK_PROTRUSION_RATIO)
    }

    /// The centroid of the front edge's squared recession.
    fn compute_head_ratio(&self) -> Option<f64> {
        let mut weighted_row_sum = 0.0;
        let mut weight_sum = 0.0;
        for row in CHIN_ROWS {
            if let Some((upper, lower)) = self.0[row - 1].zip(self.0[row]) {
                let weight = (upper.front - lower.front).max(0.0).powi(2);
                weighted_row_sum += row as f64 * weight;
                weight_sum += weight;
            }
        }
        (weight_sum > MIN_CHIN_RECESSION_RATIO.powi(2)).then(|| weighted_row_sum / weight_sum / ROW_COUNT as f64)
    }
}

/// The crotch is hidden in a side view, so this is the height of the legs' pivot: where their swing extrapolates to zero.
fn compute_leg_length_ratio(rows: &[[f32; DownsampledGei::WIDTH]]) -> Option<f64> {
    let swing_by_height: Vec<(f64, f64)> = rows
        .iter()
        .enumerate()
        .map(|(row, occupancies)| (1.0 - (row as f64 + 0.5) / ROW_COUNT as f64, occupancies))
        .filter(|(height_ratio, _)| SWING_BAND_RATIOS.contains(height_ratio))
        .map(|(height_ratio, occupancies)| Some((height_ratio, compute_swing_ratio(occupancies)?)))
        .collect::<Option<_>>()?;
    let fit = LinearFit::fit(swing_by_height.iter().copied());
    Some(-fit.intercept / fit.slope)
        .filter(|length| -fit.slope > MIN_SWING_SLOPE && VALID_LEG_LENGTH_RATIOS.contains(length))
}

/// Returns the horizontal standard deviation of a row, in excess of that of a solid bar of the same area.
fn compute_swing_ratio(occupancies: &[f32]) -> Option<f64> {
    let compute_moment = |order: i32| -> f64 {
        (0..)
            .zip(occupancies)
            .map(|(column, &occupancy)| f64::from(occupancy) * f64::from(column).powi(order))
            .sum()
    };
    let area = Some(compute_moment(0)).filter(|&area| area > 0.0)?;
    let variance = compute_moment(2) / area - (compute_moment(1) / area).powi(2);
    Some((variance - area * area / 12.0).max(0.0).sqrt() / ROW_COUNT as f64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gait::Gei;

    const PHASE_COUNT: u8 = 15;

    /// An upright trunk under a head that is 0.15 high, on a leg that swings about `pivot_ratio`.
    fn draw_walker(depth_ratio: f64, pivot_ratio: f64) -> Gei {
        Gei::from_fn(|index| {
            let x = ((index % Gei::WIDTH) as f64 + 0.5 - 44.0) / 128.0;
            let y = 1.0 - ((index / Gei::WIDTH) as f64 + 0.5) / 128.0;
            let is_foreground = |phase: &u8| {
                let swing = 0.45 * (std::f64::consts::TAU * f64::from(*phase) / f64::from(PHASE_COUNT)).sin();
                match y {
                    0.85.. => x.abs() < 0.065,
                    0.79.. => (-0.065..0.02).contains(&x),
                    _ => (x - swing * (pivot_ratio - y).max(0.0)).abs() < depth_ratio / 2.0,
                }
            };
            (0..PHASE_COUNT).filter(is_foreground).count() as u8 * (u8::MAX / PHASE_COUNT)
        })
    }

    #[test]
    fn proportions_match_drawn_walker() {
        for (depth_ratio, pivot_ratio) in [(0.125, 0.44), (0.156, 0.5), (0.188, 0.47)] {
            let proportions = GeiProportions::from_gei(&draw_walker(depth_ratio, pivot_ratio).to_downsampled());
            let assert_close = |actual: Option<f64>, expected: f64, tolerance: f64| {
                assert!((actual.unwrap() - expected).abs() < tolerance, "{proportions:?}");
            };
            // Half of a block of the downsampled GEI is 0.016.
            assert_close(proportions.belly_depth_share, depth_ratio, 0.016);
            assert_close(proportions.legs.thigh_depth_share, depth_ratio, 0.016);
            assert_close(proportions.legs.leg_length_share, pivot_ratio, 0.02);
            assert_close(proportions.head_share, 0.15, 0.01);
            assert_close(proportions.back_straightness_deg, 90.0, 0.5);
        }
    }

    #[test]
    fn uniform_image_has_no_depth_or_length() {
        for level in [0, 100, 255] {
            let proportions = GeiProportions::from_gei(&Gei::from_fn(|_| level).to_downsampled());
            assert_eq!(proportions.legs, LegMeasures::default());
            assert_eq!(proportions.belly_depth_share.or(proportions.head_share), None);
        }
    }
}
