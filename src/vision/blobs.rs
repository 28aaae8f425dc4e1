//! From a foreground mask to blobs: removes noise, merges the components of one body, and fills small holes.

use std::cmp::Reverse;

use super::silhouette::{PixelRect, PixelRun, Silhouette};

/// The least height of a person, as a fraction of the frame's shorter side.
const MIN_PERSON_HEIGHT_FRACTION: f64 = 0.1;
/// Further components are noise, or come from an image that is not a silhouette.
const MAX_COMPONENT_COUNT: usize = 64;
/// A component is noise below this area in pixels, or below the largest component's area divided by
/// [`NOISE_AREA_DIVISOR`].
const MIN_COMPONENT_AREA: usize = 6;
const NOISE_AREA_DIVISOR: usize = 200;
/// A component this many times smaller than another can be its hand, foot or head.
const EXTREMITY_AREA_RATIO: usize = 10;
/// A component this many times smaller than another merges with it only by proximity, and over a shorter distance.
const FRAGMENT_AREA_RATIO: usize = 40;
/// A hole is filled if its area is at most the blob's area divided by this.
const HOLE_AREA_DIVISOR: usize = 250;

pub fn has_person_height(blob: &Silhouette, frame_bounds: PixelRect) -> bool {
    let shorter_side = frame_bounds.get_height().min(frame_bounds.get_width());
    f64::from(blob.get_bounds().get_height()) >= MIN_PERSON_HEIGHT_FRACTION * f64::from(shorter_side)
}

/// Returns the blobs in `foreground`, largest first, including those that are too short to be people.
pub fn extract_blobs(foreground: &Silhouette) -> Vec<Silhouette> {
    let mut components = foreground.find_connected_components();
    components.sort_by_key(|component| Reverse(component.get_area()));
    components.truncate(MAX_COMPONENT_COUNT);
    let largest_area = components.first().map_or(0, Silhouette::get_area);
    let min_area = (largest_area / NOISE_AREA_DIVISOR).max(MIN_COMPONENT_AREA);
    components.retain(|component| component.get_area() >= min_area);

    let mut blobs: Vec<Silhouette> = Vec::new();
    for mut component in components {
        // One component can connect two blobs, as a torso connects a head to legs.
        while let Some(index) = blobs.iter().position(|blob| is_same_blob(blob, &component)) {
            component = blobs.remove(index).with_added_runs(component.get_runs());
        }
        blobs.push(component);
    }
    blobs.sort_by_key(|blob| Reverse(blob.get_area()));
    blobs.into_iter().map(fill_small_holes).collect()
}

fn is_same_blob(a: &Silhouette, b: &Silhouette) -> bool {
    let mut larger = a;
    let mut smaller = b;
    if larger.get_area() < smaller.get_area() {
        std::mem::swap(&mut larger, &mut smaller);
    }
    let combined_height = a.get_bounds().compute_union(b.get_bounds()).get_height();
    if FRAGMENT_AREA_RATIO * smaller.get_area() < larger.get_area() {
        return is_within_distance(larger, smaller.get_bounds(), combined_height / 30);
    }
    if EXTREMITY_AREA_RATIO * smaller.get_area() < larger.get_area()
        && is_within_distance(larger, smaller.get_bounds(), combined_height / 12)
    {
        return true;
    }
    // People stand side by side, never one above another, so vertically aligned components are one body with a part
    // keyed out.
    let overlap = a.get_bounds().compute_intersection(b.get_bounds());
    let is_vertically_aligned = 2 * overlap.get_width() > a.get_bounds().get_width().min(b.get_bounds().get_width());
    let is_side_by_side = 10 * overlap.get_height() > 6 * larger.get_bounds().get_height();
    let vertical_gap = -overlap.get_height();
    is_vertically_aligned && !is_side_by_side && 2 * vertical_gap < combined_height
}

/// Whether `blob` has a pixel within `distance` pixels of `bounds`, along both axes.
fn is_within_distance(blob: &Silhouette, bounds: PixelRect, distance: i32) -> bool {
    let neighbourhood = bounds.expand_by(distance, distance);
    blob.get_runs()
        .iter()
        .any(|run| neighbourhood.has_overlap_with(run.to_rect()))
}

/// Fills the holes that are too small to be the space between an arm and the torso.
fn fill_small_holes(blob: Silhouette) -> Silhouette {
    let max_hole_area = blob.get_area() / HOLE_AREA_DIVISOR;
    let is_covered_in_row = |gap: PixelRun, y: i32| {
        let runs = blob.get_runs();
        let end_index = runs.partition_point(|run| (run.y, run.left) <= (y, gap.left));
        runs[..end_index]
            .last()
            .is_some_and(|run| run.y == y && run.right >= gap.right)
    };
    let is_small_hole = |component: &&Silhouette| {
        let gaps = component.get_runs();
        let top_gap = gaps[0];
        let bottom_gap = gaps[gaps.len() - 1];
        component.get_area() <= max_hole_area
            && is_covered_in_row(top_gap, top_gap.y - 1)
            && is_covered_in_row(bottom_gap, bottom_gap.y + 1)
    };
    let hole_runs: Vec<PixelRun> = Silhouette::new(blob.iter_gaps().collect())
        .find_connected_components()
        .iter()
        .filter(is_small_hole)
        .flat_map(Silhouette::get_runs)
        .copied()
        .collect();
    if hole_runs.is_empty() {
        blob
    } else {
        blob.with_added_runs(&hole_runs)
    }
}
