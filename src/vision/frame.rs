//! What each stage of vision passes to the next for one frame.

use std::sync::Arc;

use image::RgbImage;

use super::blobs::{extract_blobs, has_person_height};
use super::fusion::BlobReliability;
use super::pose::Skeleton;
use super::silhouette::{PixelRect, Silhouette};
use super::stabiliser::CameraOffset;
use crate::capture::Frame;
use crate::io::clock::MonotonicTime;

#[derive(Clone, Copy, Debug)]
pub struct FrameInfo {
    pub index: u64,
    pub time: MonotonicTime,
    /// Width and height, in pixels.
    pub size: (u32, u32),
    /// Silhouettes are stabilised: adding this offset gives their position in the frame as it was captured.
    pub camera_offset: CameraOffset,
    /// The stabilised frame without black bars. A body that touches its edge is cut off.
    pub visible_bounds: PixelRect,
}

impl FrameInfo {
    /// Describes a frame that needs no stabilisation and has no bars.
    pub fn from_frame(frame: &Frame) -> Self {
        let size = frame.image.dimensions();
        Self {
            index: frame.index,
            time: frame.time,
            size,
            camera_offset: CameraOffset::default(),
            visible_bounds: PixelRect::from_size(size),
        }
    }
}

/// Why a frame has no background model to be compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interruption {
    /// The camera has turned further than stabilisation can undo.
    CameraMoved,
    /// The model is being built, or the picture's size, colour mode or content has changed.
    NoBackground,
}

/// The segmenter's output.
pub struct SegmentedFrame {
    pub info: FrameInfo,
    /// Stabilised.
    pub image: Arc<RgbImage>,
    /// The blobs that are tall enough to be people.
    pub blobs: Vec<Silhouette>,
    pub reliability: BlobReliability,
    pub interruption: Option<Interruption>,
}

/// What the pose model has said about a blob.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlobClass {
    /// There is no model.
    Unchecked,
    /// The model has found nobody in it so far.
    Unconfirmed,
    Person,
}

#[derive(Clone, Debug)]
pub struct ClassifiedSilhouette {
    pub silhouette: Silhouette,
    pub class: BlobClass,
    /// Present in the frames that the model ran on.
    pub skeleton: Option<Arc<Skeleton>>,
}

/// The tracker's input.
pub struct ClassifiedFrame {
    pub info: FrameInfo,
    pub blobs: Vec<ClassifiedSilhouette>,
    pub interruption: Option<Interruption>,
}

impl ClassifiedFrame {
    /// The blobs that are tall enough to be people in a `frame` that is already a mask, largest first.
    pub fn from_mask(frame: &Frame) -> Self {
        let info = FrameInfo::from_frame(frame);
        let binarise_pixel = |&[_, green, _]: &[u8; 3]| if green > 127 { 255 } else { 0 };
        let pixels: Vec<u8> = frame.image.as_chunks().0.iter().map(binarise_pixel).collect();
        let mut blobs = extract_blobs(&Silhouette::from_rows(
            pixels.chunks(info.size.0 as usize),
            info.visible_bounds,
        ));
        blobs.retain(|blob| has_person_height(blob, info.visible_bounds));
        Self::from_blobs(info, blobs, BlobClass::Unchecked)
    }

    pub(super) fn from_blobs(info: FrameInfo, blobs: Vec<Silhouette>, class: BlobClass) -> Self {
        let classify_blob = |silhouette| ClassifiedSilhouette {
            silhouette,
            class,
            skeleton: None,
        };
        Self {
            info,
            blobs: blobs.into_iter().map(classify_blob).collect(),
            interruption: None,
        }
    }
}
