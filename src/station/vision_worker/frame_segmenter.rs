//! The vision thread's work on one frame: everything that needs the whole image and must keep pace with the camera.

use std::sync::Arc;

use image::RgbImage;

use super::config::VisionConfig;
use crate::capture::{BeamEdge, Frame};
use crate::io::clock::MonotonicTime;
use crate::vision::{SceneProfile, SegmentedFrame, Segmenter};

const SCENE_PROFILE_INTERVAL_S: f64 = 2.0;

pub struct LiveFrame {
    pub segmented: SegmentedFrame,
    /// Those received since the previous frame.
    pub edges: Vec<BeamEdge>,
    pub config: VisionConfig,
    pub has_background: bool,
    /// `None` unless a new profile was due.
    pub scene_profile: Option<Arc<SceneProfile>>,
    pub preview_image: Option<Arc<RgbImage>>,
}

pub struct FrameSegmenter {
    pub initial_config: VisionConfig,
    segmenter: Segmenter,
    last_profile_time: Option<MonotonicTime>,
}

impl FrameSegmenter {
    pub fn new(config: VisionConfig) -> Self {
        Self {
            initial_config: config,
            segmenter: Segmenter::new(config.scene.backdrop),
            last_profile_time: None,
        }
    }

    /// The profile and the preview are of `frame` before stabilisation, so that they show a camera that was moved.
    pub fn segment_frame(&mut self, frame: Frame, edges: Vec<BeamEdge>, config: VisionConfig) -> LiveFrame {
        LiveFrame {
            scene_profile: self.compute_profile_if_due(&frame),
            preview_image: config.is_preview_enabled.then(|| Arc::new(frame.image.clone())),
            segmented: self.segmenter.segment_frame(frame),
            has_background: self.segmenter.get_background().is_some(),
            edges,
            config,
        }
    }

    fn compute_profile_if_due(&mut self, frame: &Frame) -> Option<Arc<SceneProfile>> {
        let is_due = self
            .last_profile_time
            .is_none_or(|time| frame.time.get_seconds_since(time) >= SCENE_PROFILE_INTERVAL_S);
        if !is_due || self.segmenter.get_background().is_none() {
            return None;
        }
        self.last_profile_time = Some(frame.time);
        Some(Arc::new(SceneProfile::from_image(&frame.image)))
    }
}
