//! The two threads of the vision pipeline.
//!
//! The vision thread segments every frame. The pose thread calls the pose model, tracks, measures, and is the only
//! writer of the snapshot channel. It stops calling the model while camera frames are late, so none is dropped.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use parking_lot::Mutex;
use tokio::sync::watch;

use super::config::VisionConfig;
use super::device_status::DeviceStatus;
use super::frame_segmenter::{FrameSegmenter, LiveFrame};
use super::snapshot::VisionSnapshot;
use super::walk_detector::WalkDetector;
use crate::capture::{BeamEdge, Frame};
use crate::station::catch_panic;
use crate::vision::pose::PoseEstimator;
use crate::vision::{BlobClassifier, CallBudget};
use crate::visit::WalkAttempt;

/// The longest wait for an input before the heartbeat is published again.
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(1);
/// The pose model is not called on a camera frame that has waited longer than this.
const MAX_FRAME_DELAY: Duration = Duration::from_millis(60);

/// Whether frames keep arriving while the pipeline is busy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FramePacing {
    RealTime,
    /// The sender waits, so the result does not depend on the machine's speed.
    Blocking,
}

pub struct QueuedFrame<T> {
    pub content: T,
    pub arrival_time: Instant,
    pub pacing: FramePacing,
}

pub enum VisionInput {
    Frame(QueuedFrame<Frame>),
    Flush(Sender<()>),
}

impl VisionInput {
    pub fn from_frame(frame: Frame, pacing: FramePacing) -> Self {
        Self::Frame(QueuedFrame {
            content: frame,
            arrival_time: Instant::now(),
            pacing,
        })
    }
}

pub enum PoseInput {
    Frame(Box<QueuedFrame<LiveFrame>>),
    Flush(Sender<()>),
    /// The vision thread is idle. Passing through both threads, it shows that both are responsive.
    Heartbeat,
    /// The vision thread has recovered from a panic.
    Restarted,
}

pub enum VisionEvent {
    Attempt {
        attempt: WalkAttempt,
        /// When the attempt's last frame entered the queue.
        arrival_time: Instant,
    },
    /// Follows the snapshots and attempts of all earlier frames. Replying, or dropping the sender, ends `flush_queue`.
    Flushed(Sender<()>),
}

pub struct VisionThread {
    pub input_receiver: Receiver<VisionInput>,
    pub edge_receiver: Receiver<BeamEdge>,
    pub config_receiver: watch::Receiver<VisionConfig>,
    pub device_status: Arc<Mutex<DeviceStatus>>,
    pub output_sender: Sender<PoseInput>,
}

impl VisionThread {
    pub fn run_until_disconnected(self) {
        let mut segmenter = None;
        loop {
            let output = match self.input_receiver.recv_timeout(HEARTBEAT_INTERVAL) {
                Ok(VisionInput::Frame(frame)) => catch_panic(|| self.segment_frame(&mut segmenter, frame))
                    .unwrap_or_else(|| {
                        segmenter = None;
                        PoseInput::Restarted
                    }),
                Ok(VisionInput::Flush(reply)) => PoseInput::Flush(reply),
                Err(RecvTimeoutError::Timeout) => PoseInput::Heartbeat,
                Err(RecvTimeoutError::Disconnected) => return,
            };
            _ = self.output_sender.send(output);
        }
    }

    fn segment_frame(&self, segmenter: &mut Option<FrameSegmenter>, frame: QueuedFrame<Frame>) -> PoseInput {
        let mut config = *self.config_receiver.borrow();
        // Virtual beams take over while the physical ones report an error.
        config.has_physical_beams &= self.device_status.lock().beam_error.is_none();
        segmenter.take_if(|segmenter| config.requires_reset_from(&segmenter.initial_config));
        let segmenter = segmenter.get_or_insert_with(|| FrameSegmenter::new(config));
        PoseInput::Frame(Box::new(QueuedFrame {
            content: segmenter.segment_frame(frame.content, self.edge_receiver.try_iter().collect(), config),
            arrival_time: frame.arrival_time,
            pacing: frame.pacing,
        }))
    }
}

pub struct PoseThread {
    pub input_receiver: Receiver<PoseInput>,
    pub snapshot_sender: watch::Sender<VisionSnapshot>,
}

impl PoseThread {
    pub fn run_until_disconnected(self, estimator: Option<Box<dyn PoseEstimator>>, send_event: impl Fn(VisionEvent)) {
        let mut classifier = BlobClassifier::new(estimator);
        let mut detector = None;
        loop {
            self.snapshot_sender
                .send_modify(|snapshot| snapshot.last_heartbeat = Some(Instant::now()));
            let has_panicked = match self.input_receiver.recv() {
                Ok(PoseInput::Frame(frame)) => {
                    let arrival_time = frame.arrival_time;
                    let attempts = catch_panic(|| self.process_frame(&mut classifier, &mut detector, *frame));
                    let has_panicked = attempts.is_none();
                    for attempt in attempts.unwrap_or_default() {
                        send_event(VisionEvent::Attempt { attempt, arrival_time });
                    }
                    has_panicked
                }
                Ok(PoseInput::Flush(reply)) => {
                    send_event(VisionEvent::Flushed(reply));
                    false
                }
                Ok(PoseInput::Heartbeat) => false,
                Ok(PoseInput::Restarted) => true,
                Err(_) => return,
            };
            if has_panicked {
                detector = None;
                self.snapshot_sender.send_modify(|snapshot| snapshot.restart_count += 1);
            }
        }
    }

    /// Publishes the snapshot for `frame`, and returns the attempts that ended with it.
    fn process_frame(
        &self,
        classifier: &mut BlobClassifier,
        detector: &mut Option<WalkDetector>,
        frame: QueuedFrame<LiveFrame>,
    ) -> Vec<WalkAttempt> {
        let config = frame.content.config;
        detector.take_if(|detector| config.requires_reset_from(detector.get_config()));
        let detector = detector.get_or_insert_with(|| {
            classifier.reset_state();
            WalkDetector::new(config)
        });
        let budget = match frame.pacing {
            FramePacing::Blocking => CallBudget::Unlimited,
            FramePacing::RealTime if frame.arrival_time.elapsed() <= MAX_FRAME_DELAY => CallBudget::SingleCall,
            FramePacing::RealTime => CallBudget::Exhausted,
        };
        let (summary, attempts) = detector.process_frame(frame.content, classifier, budget);
        self.snapshot_sender
            .send_modify(|snapshot| snapshot.record_frame(summary));
        attempts
    }
}
