//! Finds the blobs in front of one shot's background: change detection on a thumbnail, then full-resolution
//! segmentation of the regions that changed.

use image::RgbImage;

use super::background::{BackgroundModel, BackgroundSamples};
use super::blobs::extract_blobs;
use super::chroma_key::{ChromaKey, FrameComparison};
use super::frame::FrameInfo;
use super::fusion::BlobReliability;
use super::illumination::{Illumination, Thumbnail};
use super::picture_area::find_picture_bounds;
use super::silhouette::{PixelRect, Silhouette};
use super::static_objects::{ClassifiedBlob, StaticObjects};
use super::{Backdrop, backdrop_segmentation, floor_filter, graph_cut};
use crate::io::clock::MonotonicTime;

/// If a larger fraction of the frame changes, the camera has moved or is covered, or the illumination is different.
const SCENE_CHANGE_FRACTION: f64 = 0.45;
/// A higher noise level, in grey levels at a gain of up to 1, is a scene change too.
const SCENE_CHANGE_NOISE_LEVEL: f32 = 12.0;
/// A scene change that lasts longer resets the background model.
const SCENE_CHANGE_TIMEOUT_S: f64 = 1.5;
/// Up to this region height, blur is under a pixel, and refinement does not improve the graph cut's edge.
const EDGE_REFINEMENT_THRESHOLD_ROWS: i32 = 130;
/// A component of fewer changed cells can extend a region of interest, but cannot start one.
const MIN_SEED_CELL_COUNT: usize = 3;
/// After this long with an offset camera and no blob, the background moves to the camera's new position.
const REALIGNMENT_TIMEOUT_S: f64 = 10.0;

/// The background of one shot, and what has been seen in front of it.
pub struct SceneModel {
    backdrop: Backdrop,
    pub reliability: BlobReliability,
    pub background: BackgroundModel,
    pub picture_bounds: PixelRect,
    /// Around the blobs of the latest frame and their shadows.
    pub occupied_regions: Vec<PixelRect>,
    static_objects: StaticObjects,
    previous_blob_bounds: Vec<PixelRect>,
    /// Since when the frames have not resembled `background`.
    scene_change_time: Option<MonotonicTime>,
    /// The last frame that had a blob or no camera offset.
    last_aligned_time: Option<MonotonicTime>,
}

impl SceneModel {
    /// `resolve_backdrop` gives the backdrop to use, from the configured one and the background.
    pub fn from_samples(
        samples: &BackgroundSamples,
        configured_backdrop: Backdrop,
        resolve_backdrop: fn(Backdrop, &RgbImage) -> Backdrop,
    ) -> Option<Self> {
        let mut background = BackgroundModel::from_samples(samples, configured_backdrop)?;
        let backdrop = resolve_backdrop(configured_backdrop, background.get_image());
        if backdrop != configured_backdrop {
            background = BackgroundModel::from_samples(samples, backdrop)?;
        }
        let is_backdrop_full = backdrop.compute_coverage(background.get_image()) >= Backdrop::FULL_COVERAGE_FRACTION;
        Some(Self {
            backdrop,
            reliability: if is_backdrop_full {
                BlobReliability::AboveFloor
            } else {
                BlobReliability::Unknown
            },
            picture_bounds: find_picture_bounds(background.get_image()),
            background,
            occupied_regions: Vec::new(),
            static_objects: StaticObjects::default(),
            previous_blob_bounds: Vec::new(),
            scene_change_time: None,
            last_aligned_time: None,
        })
    }

    pub fn has_changed(&self, time: MonotonicTime) -> bool {
        (self.scene_change_time).is_some_and(|change_time| time.get_seconds_since(change_time) > SCENE_CHANGE_TIMEOUT_S)
    }

    pub fn is_realignment_due(&mut self, time: MonotonicTime) -> bool {
        time.get_seconds_since(*self.last_aligned_time.get_or_insert(time)) > REALIGNMENT_TIMEOUT_S
    }

    /// Returns the blobs in the stabilised `image` that are tall enough to be people, or none during a scene change.
    pub fn find_blobs(&mut self, image: &RgbImage, thumbnail: &Thumbnail, info: FrameInfo) -> Vec<Silhouette> {
        let time = info.time;
        let background = &mut self.background;
        let frame_bounds = info.visible_bounds;
        let illumination = Illumination::estimate_gains(background.get_thumbnail(), thumbnail, self.backdrop);
        let key = match self.backdrop {
            Backdrop::None => ChromaKey::new_for_change_detection(&illumination),
            Backdrop::Green | Backdrop::Blue => ChromaKey::new_for_backdrop(&illumination),
        };
        let changed_cells = key.find_changed_cells(thumbnail, background.get_thumbnail(), &illumination);
        let changed_area = changed_cells.get_area() * thumbnail.cell_size.pow(2);
        if is_scene_change(&illumination, changed_area, frame_bounds) {
            self.scene_change_time.get_or_insert(time);
            return Vec::new();
        }
        self.scene_change_time = None;

        let comparison = FrameComparison {
            image,
            background: background.get_image(),
            illumination: &illumination,
        };
        let cell_size = thumbnail.cell_size as i32;
        let regions = find_regions_of_interest(&changed_cells, cell_size, &self.previous_blob_bounds, frame_bounds);
        let blobs: Vec<ClassifiedBlob> = regions
            .into_iter()
            .flat_map(|region| match self.backdrop {
                Backdrop::None => segment_without_backdrop(comparison, region),
                backdrop => backdrop_segmentation::segment_region(comparison, region, backdrop),
            })
            .map(|silhouette| ClassifiedBlob::new(silhouette, comparison))
            .collect();

        for region in self.static_objects.take_expired_regions(&blobs, frame_bounds, time) {
            background.replace_region(image, &illumination, region);
        }
        let person_blobs: Vec<Silhouette> = blobs
            .into_iter()
            .filter(|blob| blob.is_person_candidate(frame_bounds))
            .map(|blob| blob.silhouette)
            .collect();
        self.previous_blob_bounds = person_blobs.iter().map(Silhouette::get_bounds).collect();
        self.occupied_regions = self
            .previous_blob_bounds
            .iter()
            .map(|&bounds| add_shadow_margin(bounds).compute_intersection(frame_bounds))
            .collect();
        background.update_from_frame(image, &illumination, &self.occupied_regions, time);
        if info.camera_offset.is_zero() || !person_blobs.is_empty() {
            self.last_aligned_time = Some(time);
        }
        person_blobs
    }
}

/// Whether the background model no longer describes the frame. `changed_area` is in pixels.
fn is_scene_change(illumination: &Illumination, changed_area: usize, frame_bounds: PixelRect) -> bool {
    let [_, green_gain, _] = illumination.channel_gains;
    illumination.noise_level > SCENE_CHANGE_NOISE_LEVEL * green_gain.max(1.0)
        || changed_area as f64 > SCENE_CHANGE_FRACTION * frame_bounds.get_area() as f64
}

/// Expands a blob's `bounds` over its shadow, which must not enter the background either.
fn add_shadow_margin(bounds: PixelRect) -> PixelRect {
    bounds.expand_by(bounds.get_height() / 3, bounds.get_height() / 10)
}

fn segment_without_backdrop(comparison: FrameComparison, region: PixelRect) -> Vec<Silhouette> {
    let mut mask = graph_cut::segment_region(comparison, region);
    if region.get_height() > EDGE_REFINEMENT_THRESHOLD_ROWS {
        let planes = ChromaKey::new_for_backdrop(comparison.illumination).compute_planes(comparison, region);
        mask = mask.refine_edge(&planes.contrast, &planes.scores);
    }
    let blobs = extract_blobs(&mask.to_silhouette());
    blobs.iter().map(floor_filter::clean_blob).collect()
}

/// Returns disjoint regions around `changed_cells` and around `previous_blob_bounds`. The latter are included because
/// the thin parts of a blob can lie between the thumbnail's samples.
fn find_regions_of_interest(
    changed_cells: &Silhouette,
    cell_size: i32,
    previous_blob_bounds: &[PixelRect],
    frame_bounds: PixelRect,
) -> Vec<PixelRect> {
    let get_pixel_bounds =
        |component: &Silhouette, margin: i32| component.get_bounds().scale_by(cell_size).expand_by(margin, margin);
    let (large_components, small_components): (Vec<_>, Vec<_>) = changed_cells
        .find_connected_components()
        .into_iter()
        .partition(|component| component.get_area() >= MIN_SEED_CELL_COUNT);
    let seeds: Vec<PixelRect> = previous_blob_bounds
        .iter()
        .map(|bounds| bounds.expand_by(cell_size, cell_size / 2))
        .chain(
            large_components
                .iter()
                .map(|component| get_pixel_bounds(component, cell_size * 3 / 2)),
        )
        .collect();
    let extensions = small_components
        .iter()
        .map(|component| get_pixel_bounds(component, cell_size))
        .filter(|&bounds| seeds.iter().any(|seed| seed.has_overlap_with(bounds)));
    merge_regions(seeds.iter().copied().chain(extensions), frame_bounds)
}

/// Merges the `regions` that overlap or are vertically aligned, and clips the results to `frame_bounds`.
fn merge_regions(regions: impl Iterator<Item = PixelRect>, frame_bounds: PixelRect) -> Vec<PixelRect> {
    // Vertically aligned regions can be the two ends of a body whose middle the key missed.
    let should_merge = |a: PixelRect, b: PixelRect| {
        let max_gap = (a.get_height() + b.get_height()).min(frame_bounds.get_height() / 3);
        a.expand_by(0, max_gap).has_overlap_with(b)
    };
    let mut merged_regions: Vec<PixelRect> = Vec::new();
    for mut region in regions {
        while let Some(index) = merged_regions.iter().position(|&merged| should_merge(merged, region)) {
            region = region.compute_union(merged_regions.swap_remove(index));
        }
        merged_regions.push(region.compute_intersection(frame_bounds));
    }
    merged_regions.retain(|region| region.get_area() > 0);
    merged_regions
}
