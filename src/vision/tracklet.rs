//! The detections of one tracked blob during one traversal of the frame.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::frame::{BlobClass, ClassifiedSilhouette, FrameInfo};
use super::pose::Skeleton;
use super::silhouette::{PixelRect, Silhouette};
use super::stabiliser::CameraOffset;
use crate::io::clock::MonotonicTime;
use crate::math::stats;

/// The columns in which a person must be walking, as fractions of the frame's width. Outside them a person may start,
/// stop, turn or stand.
pub const MEASUREMENT_ZONE: RangeInclusive<f64> = 0.2..=0.8;
/// The least travel in a walk attempt, as a fraction of the frame's width.
const MIN_ATTEMPT_TRAVEL_FRACTION: f64 = 0.08;
const MIN_PERSON_DETECTION_COUNT: usize = 6;
const MIN_ATTEMPT_DETECTION_COUNT: usize = 4;
/// The median intersection over union of an object's consecutive silhouettes is at least this, once they are aligned.
const MIN_SHAPE_OVERLAP: f64 = 0.55;
const MAX_SHAPE_SAMPLE_COUNT: usize = 15;

pub(super) fn is_in_measurement_zone(x: f64, frame_width: u32) -> bool {
    MEASUREMENT_ZONE.contains(&(x / f64::from(frame_width)))
}

/// Whether a silhouette includes another person, and whether that person is moving.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occlusion {
    None,
    Stationary,
    Moving,
}

/// A tracked blob in one frame.
#[derive(Clone, Debug)]
pub struct Detection {
    pub frame_index: u64,
    pub time: MonotonicTime,
    /// The blob's mean column. During an occlusion, the tracker's prediction of it.
    pub centroid_x: f64,
    pub silhouette: Arc<Silhouette>,
    pub occlusion: Occlusion,
    pub class: BlobClass,
    /// Present in the frames that the pose model ran on.
    pub skeleton: Option<Arc<Skeleton>>,
    pub camera_offset: CameraOffset,
    /// A silhouette that touches these bounds is cut off.
    pub visible_bounds: PixelRect,
}

impl Detection {
    pub fn from_blob(blob: ClassifiedSilhouette, info: FrameInfo) -> Self {
        Self {
            frame_index: info.index,
            time: info.time,
            centroid_x: blob.silhouette.compute_centroid_x(),
            silhouette: Arc::new(blob.silhouette),
            occlusion: Occlusion::None,
            class: blob.class,
            skeleton: blob.skeleton,
            camera_offset: info.camera_offset,
            visible_bounds: info.visible_bounds,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Tracklet {
    pub id: u64,
    /// Width and height, in pixels.
    pub frame_size: (u32, u32),
    pub detections: Vec<Detection>,
    /// Whether the tracklet ended because the camera turned.
    pub has_camera_moved: bool,
}

impl Tracklet {
    pub fn new(id: u64, frame_size: (u32, u32)) -> Self {
        Self {
            id,
            frame_size,
            detections: Vec::new(),
            has_camera_moved: false,
        }
    }

    /// Whether there was no pose model to classify the blob.
    pub fn is_unchecked(&self) -> bool {
        self.detections
            .iter()
            .any(|detection| detection.class == BlobClass::Unchecked)
    }

    /// Whether the pose model found a person, and kept them for longer than it keeps a false positive.
    pub fn has_person(&self) -> bool {
        let person_detections = self
            .detections
            .iter()
            .filter(|detection| detection.class == BlobClass::Person);
        person_detections.count() >= MIN_PERSON_DETECTION_COUNT.min(self.detections.len())
    }

    /// If the pose model has found a person, omits the blobs from before it did and after it lost them, which are not
    /// repaired.
    pub fn iter_reliable_detections(&self) -> impl Iterator<Item = &Detection> {
        let has_person = self.has_person();
        let is_reliable = move |detection: &&Detection| !has_person || detection.class == BlobClass::Person;
        self.detections.iter().filter(is_reliable)
    }

    pub fn is_in_measurement_zone(&self, detection: &Detection) -> bool {
        is_in_measurement_zone(detection.centroid_x, self.frame_size.0)
    }

    /// The extent of the centroid's travel within [`MEASUREMENT_ZONE`], as a fraction of the frame's width.
    pub fn compute_travel_fraction(&self) -> f64 {
        let frame_width = f64::from(self.frame_size.0);
        let positions = self.detections.iter().map(|detection| {
            (detection.centroid_x / frame_width).clamp(*MEASUREMENT_ZONE.start(), *MEASUREMENT_ZONE.end())
        });
        let max_position = positions.clone().fold(0.0, f64::max);
        let min_position = positions.fold(1.0, f64::min);
        (max_position - min_position).max(0.0)
    }

    /// Whether the person started to cross the measurement zone, rather than standing, swaying or staying at its edge.
    pub fn is_walk_attempt(&self) -> bool {
        self.compute_travel_fraction() >= MIN_ATTEMPT_TRAVEL_FRACTION
            && self.detections.len() >= MIN_ATTEMPT_DETECTION_COUNT
            && (self.has_person() || self.is_one_object())
    }

    /// Whether the blob keeps its shape from frame to frame, as foliage and noise do not.
    fn is_one_object(&self) -> bool {
        let compute_overlap = |[previous, next]: &[Detection; 2]| {
            let shift = (next.centroid_x - previous.centroid_x).round() as i32;
            (previous.silhouette.translate_by(shift, 0)).compute_overlap(&next.silhouette)
        };
        let stride = self.detections.len().div_ceil(MAX_SHAPE_SAMPLE_COUNT);
        let overlaps = self.detections.array_windows().step_by(stride).map(compute_overlap);
        stats::compute_median(overlaps) >= MIN_SHAPE_OVERLAP
    }

    /// A copy with only the detections at or after `start_time`.
    #[must_use]
    pub fn slice_from_time(&self, start_time: MonotonicTime) -> Self {
        let detections = self.detections.iter().filter(|detection| detection.time >= start_time);
        Self {
            detections: detections.cloned().collect(),
            ..*self
        }
    }
}
