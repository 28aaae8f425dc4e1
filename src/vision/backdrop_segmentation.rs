//! Segmentation against a coloured backdrop: the chroma key, then repairs of the foreground that it cannot detect.

use super::Backdrop;
use super::blobs::extract_blobs;
use super::chroma_key::{ChromaKey, FOREGROUND_THRESHOLD, FrameComparison, KeyPlanes};
use super::plane::GreyPlane;
use super::silhouette::{PixelRect, PixelRun, Silhouette};
use crate::math::stats::compute_quantile;

/// Streaks are looked for if a run is wider than the frame's height divided by this. Their pieces can be a third as wide.
const MIN_STREAK_WIDTH_DIVISOR: i32 = 5;
/// A streak is at most twice this thick, in pixels.
const STREAK_RADIUS: i32 = 2;
/// A post is no wider than the frame's height divided by this.
const POST_WIDTH_DIVISOR: i32 = 40;
/// From the shoulders to the shins, every row of a complete body is at least as wide as its height divided by this.
const MIN_BODY_WIDTH_DIVISOR: i32 = 25;
/// A garment is missing if the number of narrower rows is at least the blob's height divided by this.
const MIN_NARROW_ROW_DIVISOR: usize = 12;
/// A recovered component must be taller than the blob's height divided by this.
const MIN_GARMENT_HEIGHT_DIVISOR: i32 = 8;
/// The quantile of the contrast in a garment's bounds that is taken as the contrast of the garment.
const GARMENT_CONTRAST_QUANTILE: f64 = 0.8;
/// A pixel belongs to the garment above this fraction of the garment's contrast.
const GARMENT_THRESHOLD_FRACTION: f64 = 0.55;
/// In pixels.
const CONTRAST_SAMPLE_STRIDE: usize = 7;

pub fn segment_region(comparison: FrameComparison, region: PixelRect, backdrop: Backdrop) -> Vec<Silhouette> {
    let key = ChromaKey::new_for_backdrop(comparison.illumination);
    let KeyPlanes { scores, contrast } = key.compute_planes(comparison, region);
    let foreground = scores
        .blur_and_threshold(FOREGROUND_THRESHOLD)
        .refine_edge(&contrast, &scores)
        .to_silhouette();
    let foreground = remove_edge_streaks(foreground, comparison.image.height() as i32);
    let repair_blob = |blob: Silhouette| {
        let mut missing_runs = find_post_gaps(&blob, comparison, backdrop);
        missing_runs.extend(find_backdrop_coloured_runs(&blob, &contrast, comparison, region));
        if missing_runs.is_empty() {
            blob
        } else {
            blob.with_added_runs(&missing_runs)
        }
    };
    extract_blobs(&foreground).into_iter().map(repair_blob).collect()
}

/// Removes the long, thin lines that vibration leaves along a horizontal edge of the background.
fn remove_edge_streaks(foreground: Silhouette, frame_height: i32) -> Silhouette {
    let has_wide_run = |silhouette: &Silhouette, divisor: i32| {
        (silhouette.get_runs().iter()).any(|run| divisor * run.get_width() > frame_height)
    };
    if !has_wide_run(&foreground, MIN_STREAK_WIDTH_DIVISOR) {
        return foreground;
    }
    let thin_parts = foreground.compute_difference(&foreground.remove_thin_parts(STREAK_RADIUS));
    let is_streak = |part: &Silhouette| has_wide_run(part, 3 * MIN_STREAK_WIDTH_DIVISOR);
    foreground.compute_difference(&thin_parts.select_components(is_streak))
}

/// The narrow gaps in `blob` where the background is not `backdrop`: a dark leg in front of a dark post, or any leg
/// behind a post.
fn find_post_gaps(blob: &Silhouette, comparison: FrameComparison, backdrop: Backdrop) -> Vec<PixelRun> {
    let background = comparison.background;
    let max_post_width = background.height() as i32 / POST_WIDTH_DIVISOR;
    let last_column = background.width() as i32 - 1;
    let is_post = |gap: &PixelRun| {
        let is_backdrop = |x: i32| backdrop.is_backdrop_colour(background[(x as u32, gap.y as u32)].0);
        let centre_x = (gap.left + gap.right) / 2;
        gap.get_width() <= max_post_width
            && !is_backdrop(centre_x)
            && is_backdrop((centre_x - max_post_width).max(0))
            && is_backdrop((centre_x + max_post_width).min(last_column))
    };
    blob.iter_gaps().filter(is_post).collect()
}

/// Recovers a garment of the backdrop's hue, which the key classifies as shadow. Between the head and the feet a shadow
/// is less likely than a garment, so any significant `contrast` there is foreground.
fn find_backdrop_coloured_runs(
    blob: &Silhouette,
    contrast: &GreyPlane,
    comparison: FrameComparison,
    region: PixelRect,
) -> Vec<PixelRun> {
    let Some(garment_bounds) = locate_missing_garment(blob) else {
        return Vec::new();
    };
    let garment_bounds = garment_bounds.compute_intersection(region);
    let rows = garment_bounds.top..garment_bounds.bottom;
    let mut garment_contrast = GreyPlane::new(garment_bounds);
    for y in rows.clone() {
        let columns = (garment_bounds.left - region.left) as usize..(garment_bounds.right - region.left) as usize;
        garment_contrast
            .get_row_mut(y)
            .copy_from_slice(&contrast.get_row(y)[columns]);
    }

    let samples = rows
        .flat_map(|y| garment_contrast.get_row(y))
        .step_by(CONTRAST_SAMPLE_STRIDE)
        .map(|&value| f64::from(value));
    let noise_floor = f64::from(5.0 + 3.0 * comparison.illumination.noise_level);
    let threshold =
        (GARMENT_THRESHOLD_FRACTION * compute_quantile(samples, GARMENT_CONTRAST_QUANTILE)).max(noise_floor);
    let blob_height = blob.get_bounds().get_height();
    garment_contrast
        .blur_and_threshold(threshold as u8)
        .to_silhouette()
        .find_connected_components()
        .iter()
        .filter(|component| MIN_GARMENT_HEIGHT_DIVISOR * component.get_bounds().get_height() > blob_height)
        .flat_map(Silhouette::get_runs)
        .copied()
        .collect()
}

/// The bounds, with a margin, of the rows in which `blob` is too narrow for a body. `None` if there are too few.
fn locate_missing_garment(blob: &Silhouette) -> Option<PixelRect> {
    let bounds = blob.get_bounds();
    let height = bounds.get_height();
    let mut row_widths = vec![0; height as usize];
    for run in blob.get_runs() {
        row_widths[(run.y - bounds.top) as usize] += run.get_width();
    }
    let shoulder_row = height / 6;
    let shin_row = height * 9 / 10;
    let narrow_rows: Vec<i32> = (shoulder_row..shin_row)
        .filter(|&row| MIN_BODY_WIDTH_DIVISOR * row_widths[row as usize] < height)
        .collect();
    if MIN_NARROW_ROW_DIVISOR * narrow_rows.len() < height as usize {
        return None;
    }
    let narrow_bounds = PixelRect {
        top: bounds.top + narrow_rows.first()?,
        bottom: bounds.top + narrow_rows.last()? + 1,
        ..bounds
    };
    // The margin can extend beyond the sides of `blob`, but not above or below it.
    let limits = bounds.expand_by(height, 0);
    Some(
        narrow_bounds
            .expand_by(height / 10, height / 8)
            .compute_intersection(limits),
    )
}
