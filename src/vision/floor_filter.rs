//! Removes low, wide false foreground when there is no backdrop: a hard shadow on the floor, or a skirting board that
//! camera shake has displaced.

use super::silhouette::{PixelRun, Silhouette};

/// No vertical run of a body is shorter than this fraction of the frame's height.
const MIN_THICKNESS_FRACTION: f32 = 0.025;
// No part of a body is both this low and this wide, as fractions of the frame's height.
const MAX_STREAK_HEIGHT_FRACTION: f32 = 0.07;
const MIN_STREAK_WIDTH_FRACTION: f32 = 0.22;

/// The height of the top of the shins, as a fraction of the blob's height.
const SHIN_HEIGHT_FRACTION: f32 = 0.22;
/// How far a foot extends beyond the body above the shins, as a fraction of the blob's height.
const FOOT_LENGTH_FRACTION: f32 = 0.18;
/// The widest gap that is filled, as a fraction of the blob's height.
const MAX_GAP_WIDTH_FRACTION: f32 = 0.06;

/// Clears the horizontal streaks in `labels`, a row-major grid with `width` columns. `frame_height` is in grid cells.
pub fn remove_streaks(labels: &mut [bool], width: usize, frame_height: f32) {
    let convert_to_cells = |fraction: f32| (frame_height * fraction).round() as usize;
    let min_thickness = convert_to_cells(MIN_THICKNESS_FRACTION);
    let max_streak_height = convert_to_cells(MAX_STREAK_HEIGHT_FRACTION);
    let min_streak_width = convert_to_cells(MIN_STREAK_WIDTH_FRACTION);
    let is_in_wide_run: Vec<bool> = labels
        .chunks(width)
        .flat_map(|row| row.chunk_by(|a, b| a == b))
        .flat_map(|run| std::iter::repeat_n(run.len() >= min_streak_width, run.len()))
        .collect();
    for column in 0..width {
        let mut run_start = column;
        // One extra row ends a run that reaches the bottom.
        for run_end in (column..labels.len() + width).step_by(width) {
            if labels.get(run_end) == Some(&true) {
                continue;
            }
            let vertical_run = (run_start..run_end).step_by(width);
            let is_streak = vertical_run.len() < min_thickness
                || (vertical_run.len() < max_streak_height && vertical_run.clone().any(|index| is_in_wide_run[index]));
            if is_streak {
                for index in vertical_run {
                    labels[index] = false;
                }
            }
            run_start = run_end + width;
        }
    }
}

/// Clips `blob` to the horizontal extent of its feet, and fills the narrow gaps above its legs, where clothes match the
/// background.
pub fn clean_blob(blob: &Silhouette) -> Silhouette {
    let bounds = blob.get_bounds();
    let convert_to_pixels = |fraction: f32| (bounds.get_height() as f32 * fraction) as i32;
    let shin_y = bounds.bottom - convert_to_pixels(SHIN_HEIGHT_FRACTION);
    let foot_length = convert_to_pixels(FOOT_LENGTH_FRACTION);
    let max_gap_width = convert_to_pixels(MAX_GAP_WIDTH_FRACTION);
    let leg_top_y = bounds.bottom - bounds.get_height() * 2 / 5;

    let mut body_left = i32::MAX;
    let mut body_right = i32::MIN;
    for run in blob.get_runs().iter().filter(|run| run.y < shin_y) {
        body_left = body_left.min(run.left);
        body_right = body_right.max(run.right);
    }
    let clipped_runs = blob
        .get_runs()
        .iter()
        .map(|run| PixelRun {
            y: run.y,
            left: run.left.max(body_left - foot_length),
            right: run.right.min(body_right + foot_length),
        })
        .filter(|run| run.get_width() > 0);
    let narrow_gaps = blob
        .iter_gaps()
        .filter(|gap| gap.y < leg_top_y && gap.get_width() <= max_gap_width);
    Silhouette::new(clipped_runs.chain(narrow_gaps).collect())
}
