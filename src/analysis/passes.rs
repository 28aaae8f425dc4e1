//! Turns a recording's segmented frames into measured or rejected passes.

use std::collections::{HashMap, VecDeque};
use std::ops::RangeInclusive;

use crate::capture::Frame;
use crate::gait::{self, CameraGeometry, MeasuredWalk, Rejection, RejectionReason};
use crate::vision::pose::PoseEstimator;
use crate::vision::{BlobClassifier, CallBudget, ClassifiedFrame, Interruption, SegmentedFrame, Tracker, Tracklet};

/// One pass across the view.
pub struct AnalysedPass {
    pub frame_range: RangeInclusive<u64>,
    /// It has no detections if the camera turned throughout.
    pub tracklet: Tracklet,
    /// The size of the recording's frames, which may be a multiple of the size of the tracklet's.
    pub source_size: (u32, u32),
    pub measurement: Result<MeasuredWalk, Rejection>,
}

pub struct PassCollector {
    classifier: BlobClassifier,
    tracker: Tracker,
    geometry: Option<CameraGeometry>,
    /// The source size of each working size so far.
    pub source_sizes: HashMap<(u32, u32), (u32, u32)>,
    pub completed_passes: VecDeque<AnalysedPass>,
    /// The frames during which the camera has turned since the last pass. Consecutive turns are reported as one.
    camera_motion: Option<AnalysedPass>,
}

impl PassCollector {
    pub fn new(geometry: Option<CameraGeometry>, pose_model: Option<Box<dyn PoseEstimator>>) -> Self {
        Self {
            classifier: BlobClassifier::new(pose_model),
            tracker: Tracker::default(),
            geometry,
            source_sizes: HashMap::new(),
            completed_passes: VecDeque::new(),
            camera_motion: None,
        }
    }

    pub fn add_frame(&mut self, frame: SegmentedFrame) {
        let classified_frames = self.classifier.classify_frame(frame, CallBudget::Unlimited);
        self.track_frames(classified_frames);
    }

    pub fn add_mask(&mut self, mask: &Frame) {
        self.track_frames(vec![ClassifiedFrame::from_mask(mask)]);
    }

    fn track_frames(&mut self, frames: Vec<ClassifiedFrame>) {
        for frame in frames {
            let info = frame.info;
            let has_camera_moved = frame.interruption == Some(Interruption::CameraMoved);
            for tracklet in self.tracker.update_tracks(frame) {
                self.measure_tracklet(tracklet);
            }
            if has_camera_moved {
                self.record_camera_motion(info.index..=info.index, info.size);
            }
        }
    }

    pub fn finish_recording(&mut self) {
        let classified_frames = self.classifier.flush_frames();
        self.track_frames(classified_frames);
        for tracklet in self.tracker.flush_tracklets() {
            self.measure_tracklet(tracklet);
        }
        self.completed_passes.extend(self.camera_motion.take());
    }

    fn measure_tracklet(&mut self, tracklet: Tracklet) {
        let detections: Vec<_> = tracklet.iter_reliable_detections().collect();
        let frame_range = detections[0].frame_index..=detections[detections.len() - 1].frame_index;
        let measurement = gait::measure_walk(&tracklet, self.geometry);
        if measurement
            .as_ref()
            .is_err_and(|rejection| rejection.reason == RejectionReason::CameraMoved)
        {
            return self.record_camera_motion(frame_range, tracklet.frame_size);
        }
        self.completed_passes.extend(self.camera_motion.take());
        self.completed_passes.push_back(AnalysedPass {
            frame_range,
            source_size: self.source_sizes[&tracklet.frame_size],
            tracklet,
            measurement,
        });
    }

    pub fn record_camera_motion(&mut self, frame_range: RangeInclusive<u64>, frame_size: (u32, u32)) {
        let (first_index, last_index) = frame_range.into_inner();
        let pass = self.camera_motion.get_or_insert_with(|| AnalysedPass {
            frame_range: first_index..=last_index,
            tracklet: Tracklet::new(0, frame_size),
            source_size: frame_size,
            measurement: Err(Rejection {
                reason: RejectionReason::CameraMoved,
                frame_index: last_index,
            }),
        });
        pass.frame_range = first_index.min(*pass.frame_range.start())..=last_index.max(*pass.frame_range.end());
    }
}
