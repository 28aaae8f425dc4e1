//! Divides a stream into shots, stabilises each frame, and segments it against its shot's background.

use std::sync::Arc;

use image::RgbImage;

use super::Backdrop;
use super::background::BackgroundSamples;
use super::frame::{FrameInfo, Interruption, SegmentedFrame};
use super::fusion::BlobReliability;
use super::illumination::{ColourMode, Thumbnail};
use super::scene_model::SceneModel;
use super::silhouette::PixelRect;
use super::stabiliser::{CameraOffset, Stabiliser};
use crate::capture::Frame;

/// How long a live stream is sampled before the background model is initialised.
const WARM_UP_S: f64 = 1.8;
/// The largest camera offset that is stabilised, as a fraction of the frame's width.
const MAX_CAMERA_OFFSET_FRACTION: f64 = 0.12;

pub struct Segmenter {
    configured_backdrop: Backdrop,
    /// `None` until the first frame after a reset.
    shot: Option<Shot>,
    scene: Option<SceneModel>,
    samples: BackgroundSamples,
}

/// A run of frames with one size, one colour mode and one camera position.
struct Shot {
    frame_size: (u32, u32),
    colour_mode: Option<ColourMode>,
    stabiliser: Stabiliser,
}

impl Shot {
    fn from_first_frame(frame: &Frame) -> Self {
        Self {
            frame_size: frame.image.dimensions(),
            colour_mode: None,
            stabiliser: Stabiliser::default(),
        }
    }

    /// Returns the camera offset of `frame`, or the reason why it is not part of this shot.
    fn add_frame(
        &mut self,
        frame: &Frame,
        thumbnail: &Thumbnail,
        occupied_regions: &[PixelRect],
    ) -> Result<CameraOffset, Interruption> {
        let has_other_mode = |mode: ColourMode| *self.colour_mode.get_or_insert(mode) != mode;
        if frame.image.dimensions() != self.frame_size || thumbnail.detect_colour_mode().is_some_and(has_other_mode) {
            return Err(Interruption::NoBackground);
        }
        let offset = self
            .stabiliser
            .estimate_offset(&frame.image, frame.time, occupied_regions);
        let max_distance = MAX_CAMERA_OFFSET_FRACTION * f64::from(self.frame_size.0.max(self.frame_size.1));
        if offset.compute_distance(CameraOffset::default()) > max_distance {
            return Err(Interruption::CameraMoved);
        }
        Ok(offset)
    }
}

/// How many of the frames given to [`Segmenter::restart_from_frames`] belong to the first shot, and what ended it.
pub struct ShotExtent {
    pub frame_count: usize,
    pub interruption: Option<Interruption>,
}

impl Segmenter {
    /// The first frames that are segmented initialise the background.
    pub fn new(backdrop: Backdrop) -> Self {
        Self {
            configured_backdrop: backdrop,
            shot: None,
            scene: None,
            samples: BackgroundSamples::default(),
        }
    }

    /// Initialises the background from the `frames` of a recording that will be segmented next. A backdrop that they do
    /// not show is overridden, because a recording can come from any site.
    pub fn restart_from_frames<'a>(&mut self, frames: impl Iterator<Item = &'a Frame>) -> ShotExtent {
        self.reset_background();
        let mut shot = None;
        let mut samples = BackgroundSamples::default();
        let mut extent = ShotExtent {
            frame_count: 0,
            interruption: None,
        };
        let mut thumbnail = None;
        for frame in frames {
            let is_sample_due = samples.is_sample_due(frame.time);
            thumbnail.take_if(|_| is_sample_due);
            let thumbnail = thumbnail.get_or_insert_with(|| Thumbnail::from_image(&frame.image));
            match shot
                .get_or_insert_with(|| Shot::from_first_frame(frame))
                .add_frame(frame, thumbnail, &[])
            {
                Ok(offset) if is_sample_due => samples.add_sample(frame.time, &frame.image, offset),
                Ok(_) => {}
                Err(interruption) => {
                    extent.interruption = Some(interruption);
                    break;
                }
            }
            extent.frame_count += 1;
        }
        self.scene = SceneModel::from_samples(&samples, self.configured_backdrop, Backdrop::resolve_from_background);
        extent
    }

    pub fn get_background(&self) -> Option<&RgbImage> {
        self.scene.as_ref().map(|scene| scene.background.get_image())
    }

    /// Discards the background model. The next frames initialise a new one.
    pub fn reset_background(&mut self) {
        *self = Self::new(self.configured_backdrop);
    }

    /// Stabilises `frame`, finds its blobs, and updates the background model.
    pub fn segment_frame(&mut self, frame: Frame) -> SegmentedFrame {
        let mut info = FrameInfo::from_frame(&frame);
        let thumbnail = Thumbnail::from_image(&frame.image);
        let shot = self.shot.get_or_insert_with(|| Shot::from_first_frame(&frame));
        let occupied_regions = self.scene.as_ref().map_or(&[][..], |scene| &scene.occupied_regions);
        let offset = shot.add_frame(&frame, &thumbnail, occupied_regions);
        let (Ok(offset), Some(scene)) = (offset, &mut self.scene) else {
            match offset {
                Ok(offset) => self.collect_background_sample(&frame, offset),
                Err(_) => self.reset_background(),
            }
            return SegmentedFrame {
                info,
                image: Arc::new(frame.image),
                blobs: Vec::new(),
                reliability: BlobReliability::Unknown,
                interruption: Some(offset.err().unwrap_or(Interruption::NoBackground)),
            };
        };
        info.camera_offset = offset;
        info.visible_bounds = offset.stabilise_bounds(scene.picture_bounds);
        let (image, thumbnail) = if offset.is_zero() {
            (frame.image, thumbnail)
        } else {
            let mut image = scene.background.get_image().clone();
            offset.stabilise_image(&frame.image, &mut image);
            let thumbnail = Thumbnail::from_image(&image);
            if scene.is_realignment_due(frame.time) {
                scene.background.replace_image(&frame.image);
                self.shot = None;
            }
            (image, thumbnail)
        };
        let blobs = match self.shot {
            Some(_) => scene.find_blobs(&image, &thumbnail, info),
            None => Vec::new(),
        };
        let reliability = scene.reliability;
        if scene.has_changed(frame.time) {
            self.reset_background();
        }
        SegmentedFrame {
            info,
            image: Arc::new(image),
            blobs,
            reliability,
            interruption: None,
        }
    }

    fn collect_background_sample(&mut self, frame: &Frame, offset: CameraOffset) {
        if self.samples.is_sample_due(frame.time) {
            self.samples.add_sample(frame.time, &frame.image, offset);
        }
        if self.samples.get_duration_s() >= WARM_UP_S {
            let samples = std::mem::take(&mut self.samples);
            self.scene = SceneModel::from_samples(&samples, self.configured_backdrop, resolve_live_backdrop);
        }
    }
}

/// Returns `backdrop`, unless the camera has switched to greyscale, which leaves no colour to key.
fn resolve_live_backdrop(backdrop: Backdrop, background: &RgbImage) -> Backdrop {
    match Thumbnail::from_image(background).detect_colour_mode() {
        Some(ColourMode::Greyscale) => Backdrop::None,
        _ => backdrop,
    }
}
