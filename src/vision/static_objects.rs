//! Decides when a static blob is absorbed into the background.

use image::RgbImage;

use super::blobs::has_person_height;
use super::chroma_key::FrameComparison;
use super::silhouette::{PixelRect, Silhouette};
use crate::io::clock::MonotonicTime;

const GHOST_TIMEOUT_S: f64 = 0.3;
const SMALL_OBJECT_TIMEOUT_S: f64 = 8.0;
const LARGE_OBJECT_TIMEOUT_S: f64 = 60.0;
/// Longer than a person holds a pose. It applies to objects such as a sign on a pole.
const PERSON_SHAPED_TIMEOUT_S: f64 = 1800.0;
/// An object that has been static for this long keeps its `static_since` while a person occludes it.
const MIN_STATIC_DURATION_S: f64 = 1.0;
/// A blob is a ghost if its outline is this many times stronger in the background than in the frame.
const GHOST_OUTLINE_RATIO: f32 = 2.0;
/// The outline is sampled at both ends of one run in this many.
const OUTLINE_SAMPLE_STRIDE: usize = 5;

pub struct ClassifiedBlob {
    pub silhouette: Silhouette,
    /// Whether the blob is a ghost: the region of an object that is in the background model and has since left.
    is_ghost: bool,
}

impl ClassifiedBlob {
    pub fn new(silhouette: Silhouette, comparison: FrameComparison) -> Self {
        let mean_gain = comparison.illumination.channel_gains.iter().sum::<f32>() / 3.0;
        let frame_strength = measure_outline_strength(&silhouette, comparison.image);
        let background_strength = measure_outline_strength(&silhouette, comparison.background);
        Self {
            silhouette,
            is_ghost: background_strength * mean_gain > GHOST_OUTLINE_RATIO * frame_strength,
        }
    }

    pub fn is_person_candidate(&self, frame_bounds: PixelRect) -> bool {
        !self.is_ghost && has_person_height(&self.silhouette, frame_bounds)
    }

    /// How long the blob must be static before it is absorbed.
    fn get_timeout_s(&self, frame_bounds: PixelRect) -> f64 {
        let bounds = self.silhouette.get_bounds();
        if self.is_ghost {
            GHOST_TIMEOUT_S
        } else if !has_person_height(&self.silhouette, frame_bounds) {
            SMALL_OBJECT_TIMEOUT_S
        } else if bounds.get_height() < bounds.get_width() {
            LARGE_OBJECT_TIMEOUT_S
        } else {
            PERSON_SHAPED_TIMEOUT_S
        }
    }
}

/// The sum of the absolute horizontal differences in `image` across the outline of `silhouette`.
fn measure_outline_strength(silhouette: &Silhouette, image: &RgbImage) -> f32 {
    let last_column = image.width() as i32 - 1;
    let radius = (image.height() as i32 / 200).max(2);
    let get_pixel = |x: i32, y: i32| image[(x.clamp(0, last_column) as u32, y as u32)].0;
    let measure_edge = |x: i32, y: i32| -> u32 {
        let left = get_pixel(x - radius, y);
        let right = get_pixel(x + radius, y);
        (0..3)
            .map(|channel| u32::from(left[channel].abs_diff(right[channel])))
            .sum()
    };
    let runs = silhouette.get_runs().iter().step_by(OUTLINE_SAMPLE_STRIDE);
    runs.map(|run| measure_edge(run.left, run.y) + measure_edge(run.right, run.y))
        .sum::<u32>() as f32
}

#[derive(Default)]
pub struct StaticObjects {
    objects: Vec<StaticObject>,
}

#[derive(Clone, Copy)]
struct StaticObject {
    bounds: PixelRect,
    static_since: MonotonicTime,
    is_person_shaped: bool,
}

impl StaticObjects {
    /// Matches all the `blobs` of one frame to the known objects. Returns the regions to absorb into the background.
    pub fn take_expired_regions(
        &mut self,
        blobs: &[ClassifiedBlob],
        frame_bounds: PixelRect,
        time: MonotonicTime,
    ) -> Vec<PixelRect> {
        let tolerance = 2 * (frame_bounds.get_height() / 100).max(2);
        let mut unmatched_objects = std::mem::take(&mut self.objects);
        let mut expired_regions = Vec::new();
        for blob in blobs {
            let bounds = blob.silhouette.get_bounds();
            let previous = unmatched_objects
                .iter()
                .position(|object| object.has_same_bounds(bounds, tolerance))
                .map(|index| unmatched_objects.swap_remove(index));
            let timeout_s = blob.get_timeout_s(frame_bounds);
            let object = StaticObject {
                bounds: previous.map_or(bounds, |previous| previous.bounds),
                static_since: previous.map_or(time, |previous| previous.static_since),
                is_person_shaped: timeout_s >= PERSON_SHAPED_TIMEOUT_S,
            };
            let region = bounds
                .expand_by(tolerance, tolerance)
                .compute_intersection(frame_bounds);
            let is_person_in_region = |neighbour: &ClassifiedBlob| {
                let neighbour_bounds = neighbour.silhouette.get_bounds();
                neighbour.is_person_candidate(frame_bounds)
                    && neighbour_bounds != bounds
                    && neighbour_bounds.has_overlap_with(region)
            };
            if time.get_seconds_since(object.static_since) >= timeout_s && !blobs.iter().any(is_person_in_region) {
                expired_regions.push(region);
            } else {
                self.objects.push(object);
            }
        }
        unmatched_objects.retain(|object| {
            !object.is_person_shaped
                && time.get_seconds_since(object.static_since) >= MIN_STATIC_DURATION_S
                && blobs
                    .iter()
                    .any(|blob| object.is_occluded_by(&blob.silhouette, frame_bounds))
        });
        self.objects.extend(unmatched_objects);
        expired_regions
    }
}

impl StaticObject {
    /// `tolerance` limits the total displacement of two opposite sides, in pixels.
    fn has_same_bounds(&self, bounds: PixelRect, tolerance: i32) -> bool {
        let outer = self.bounds.compute_union(bounds);
        let inner = self.bounds.compute_intersection(bounds);
        outer.get_width() - inner.get_width() <= tolerance && outer.get_height() - inner.get_height() <= tolerance
    }

    fn is_occluded_by(&self, blob: &Silhouette, frame_bounds: PixelRect) -> bool {
        has_person_height(blob, frame_bounds) && blob.get_bounds().has_overlap_with(self.bounds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vision::silhouette::PixelRun;

    fn build_blob(left: i32, right: i32, top: i32) -> ClassifiedBlob {
        ClassifiedBlob {
            silhouette: Silhouette::new((top..400).map(|y| PixelRun { y, left, right }).collect()),
            is_ghost: false,
        }
    }

    #[test]
    fn repeatedly_occluded_bag_expires_and_its_occluders_do_not() {
        let build_bag = || build_blob(300, 330, 380);
        let frame_bounds = PixelRect::from_size((640, 480));
        let mut static_objects = StaticObjects::default();
        let mut expired_regions = Vec::new();
        for frame_index in 0..100 {
            // At 10 fps, a person merges with the bag for one second in every four.
            let phase = frame_index % 40;
            let blob = if phase < 30 {
                build_bag()
            } else {
                build_blob(250 + phase, 340, 100)
            };
            let time = MonotonicTime::from_seconds(f64::from(frame_index) / 10.0);
            expired_regions.extend(static_objects.take_expired_regions(&[blob], frame_bounds, time));
        }
        assert_eq!(expired_regions, [build_bag().silhouette.get_bounds().expand_by(8, 8)]);
    }
}
