//! Combines a frame's blobs with the pose model's mask of one person.
//!
//! Where the two differ by a sliver, the blobs are right, as their edge is finer. Where they differ by a thick region,
//! the model is right: the region is a lost limb, a reflection or a shadow. The exception is a carried object.

use std::ops::Range;

use super::mask_warp::warp_mask;
use super::pose::InferredPose;
use super::silhouette::{PixelRect, PixelRun, Silhouette};

/// Half the thickness of the thickest sliver, relative to body height. A shin is over twice as thick.
const SLIVER_RADIUS_RATIO: f64 = 0.011;
/// The error of the lowest row of the model's mask, relative to body height.
const SOLE_TOLERANCE_RATIO: f64 = 0.015;
/// Foreground that lies wholly below this height is on the floor. Relative to body height.
const FLOOR_BAND_RATIO: f64 = 0.12;
/// With no backdrop, a carried object lies within these heights, reaches no further from the body than this, and has at
/// most this fraction of the body's area. Anything else is more likely a shadow, a reflection or foliage.
const CARRIED_HEIGHT_RATIOS: Range<f64> = 0.15..0.9;
const MAX_CARRIED_WIDTH_RATIO: f64 = 0.25;
const MAX_CARRIED_AREA_FRACTION: f64 = 0.25;
/// A carried object fills at least this fraction of its bounding box.
const MIN_CARRIED_SOLIDITY: f64 = 0.55;
/// How far an interpolated mask is shifted to fit the blobs, relative to body height.
const MAX_ALIGNMENT_SHIFT_RATIO: f64 = 0.03;
/// A row of the blobs lacks its limbs if it has less than this fraction of the width of an interpolated mask's row.
const MIN_ROW_WIDTH_FRACTION: f64 = 0.35;
/// The blobs need no repair if they overlap the fused silhouette by this much.
const MIN_AGREEMENT_OVERLAP: f64 = 0.93;
/// Their top and bottom rows must also be this close, relative to body height.
const MAX_AGREEMENT_ROW_RATIO: f64 = 0.012;

/// How much of a blob can be assumed to be an object, rather than an effect of light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlobReliability {
    /// A backdrop fills the background, so only the floor adds false foreground.
    AboveFloor,
    Unknown,
}

/// Where the model says that a body is in one frame.
pub struct BodyPrior {
    pub mask: Silhouette,
    /// Between keyframes, a second estimate, from the further one. The limbs of both are approximate.
    pub alternative_mask: Option<Silhouette>,
}

impl BodyPrior {
    pub fn from_keyframe(pose: &InferredPose) -> Self {
        Self {
            mask: pose.mask.clone(),
            alternative_mask: None,
        }
    }

    /// The prior at `fraction` of the time from `earlier` to `later`.
    pub fn interpolate_keyframes(earlier: &InferredPose, later: &InferredPose, fraction: f64) -> Self {
        let mut masks = [
            warp_mask(earlier, later, fraction),
            warp_mask(later, earlier, 1.0 - fraction),
        ];
        if fraction > 0.5 {
            masks.reverse();
        }
        let [mask, alternative_mask] = masks;
        Self {
            mask,
            alternative_mask: Some(alternative_mask),
        }
    }
}

/// Returns the silhouette of the person that `prior` describes. `foreground` is the blobs that touch it.
pub fn fuse_silhouette(foreground: &Silhouette, prior: &BodyPrior, reliability: BlobReliability) -> Silhouette {
    // `core` is the body by every estimate, and `extent` by any.
    let [body, core, extent] = match &prior.alternative_mask {
        None => std::array::repeat(prior.mask.clone()),
        Some(alternative) => {
            let [body, alternative] = [&prior.mask, alternative].map(|mask| align_trunk(mask, foreground));
            let core = body.compute_intersection(&alternative);
            let extent = body.compute_union(&alternative);
            [body, core, extent]
        }
    };
    let bounds = body.get_bounds();
    let height = f64::from(bounds.get_height());
    let radius = (SLIVER_RADIUS_RATIO * height).round().max(1.0) as i32;
    let mut limits = foreground.get_bounds();
    if f64::from(limits.bottom - bounds.bottom) > SOLE_TOLERANCE_RATIO * height {
        limits.bottom = bounds.bottom;
    }
    let foreground = foreground.clip_to_rect(limits);
    let excess = foreground.compute_difference(&extent).remove_thin_parts(radius);
    let convert_to_ratio = |row: i32| f64::from(bounds.bottom - row) / height;
    let retained = match reliability {
        BlobReliability::AboveFloor => foreground.compute_difference(
            &excess.select_components(|part| convert_to_ratio(part.get_bounds().top) < FLOOR_BAND_RATIO),
        ),
        BlobReliability::Unknown => {
            let surroundings = extent.dilate_by(radius);
            let is_carried = |part: &Silhouette| {
                let part_bounds = part.get_bounds();
                [part_bounds.top, part_bounds.bottom]
                    .iter()
                    .all(|&row| CARRIED_HEIGHT_RATIOS.contains(&convert_to_ratio(row)))
                    && f64::from(part_bounds.get_width()) < MAX_CARRIED_WIDTH_RATIO * height
                    && (part.get_area() as f64) < MAX_CARRIED_AREA_FRACTION * body.get_area() as f64
                    && part.get_area() as f64 > MIN_CARRIED_SOLIDITY * part_bounds.get_area() as f64
                    && part.count_common_pixels(&surroundings) > 0
            };
            let edge = foreground
                .compute_intersection(&surroundings)
                .compute_difference(&excess);
            edge.compute_union(&excess.select_components(is_carried))
        }
    };
    let expected = core.compute_union(&select_deficient_rows(&body, &retained));
    let mut missing = expected.compute_difference(&retained).remove_thin_parts(radius);
    if reliability == BlobReliability::Unknown {
        missing = missing.compute_union(&expected.erode_by(radius));
    }
    // An interpolated foot that touches nothing is out of place.
    let fused = retained.compute_union(&missing);
    fused.select_components(|part| {
        prior.alternative_mask.is_none()
            || part.count_common_pixels(&retained) > 0
            || 4 * part.get_area() > body.get_area()
    })
}

/// Shifts `mask` sideways to where its upper half best covers `foreground`. Interpolation assumes a steady speed and
/// exact hips, and has neither.
fn align_trunk(mask: &Silhouette, foreground: &Silhouette) -> Silhouette {
    let bounds = mask.get_bounds();
    let max_shift = (MAX_ALIGNMENT_SHIFT_RATIO * f64::from(bounds.get_height())).ceil() as i32;
    let upper_bounds = PixelRect {
        bottom: bounds.top + bounds.get_height() / 2,
        ..bounds.expand_by(max_shift, 0)
    };
    let [trunk, foreground] = [mask, foreground].map(|silhouette| silhouette.clip_to_rect(upper_bounds));
    let count_covered_pixels = |shift: i32| trunk.translate_by(shift, 0).count_common_pixels(&foreground);
    let shift = (-max_shift..=max_shift).max_by_key(|&shift| (count_covered_pixels(shift), -shift.abs()));
    // A fragment of the trunk says nothing about its position.
    let shift = shift.filter(|&shift| 3 * count_covered_pixels(shift) > 2 * trunk.get_area());
    mask.translate_by(shift.unwrap_or(0), 0)
}

/// The rows of `body` in which `retained` is much narrower. In any other row the blobs have every limb,
/// and the interpolated one is only out of place.
fn select_deficient_rows(body: &Silhouette, retained: &Silhouette) -> Silhouette {
    let compute_row_width = |silhouette: &Silhouette, y: i32| {
        let runs = silhouette.get_runs();
        let row = runs[runs.partition_point(|run| run.y < y)..]
            .iter()
            .take_while(|run| run.y == y);
        f64::from(row.map(|run| run.get_width()).sum::<i32>())
    };
    let is_deficient = |row: &&[PixelRun]| {
        compute_row_width(retained, row[0].y) < MIN_ROW_WIDTH_FRACTION * compute_row_width(body, row[0].y)
    };
    Silhouette::new(body.iter_rows().filter(is_deficient).flatten().copied().collect())
}

/// Whether `foreground` is so like the `fused` silhouette that it can be used as it is.
pub fn is_in_agreement(foreground: &Silhouette, fused: &Silhouette) -> bool {
    let actual = foreground.get_bounds();
    let expected = fused.get_bounds();
    let tolerance = (MAX_AGREEMENT_ROW_RATIO * f64::from(expected.get_height())).max(1.0);
    f64::from(
        (actual.top - expected.top)
            .abs()
            .max((actual.bottom - expected.bottom).abs()),
    ) <= tolerance
        && foreground.compute_overlap(fused) >= MIN_AGREEMENT_OVERLAP
}
