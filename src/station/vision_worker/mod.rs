//! The vision pipeline and its handle. Frames and beam edges go in; snapshots and walk attempts come out.

mod beam_monitor;
mod config;
mod device_status;
mod frame_segmenter;
mod snapshot;
mod thread;
mod trail;
mod walk_detector;

use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender};
use parking_lot::Mutex;
use tokio::sync::watch;

pub use config::VisionConfig;
pub(super) use device_status::DeviceEvent;
pub use snapshot::VisionSnapshot;
pub use thread::VisionEvent;
pub use trail::LaneTrail;

use super::spawn_thread;
use crate::capture::{BeamEdge, Frame};
use crate::vision::pose::PoseEstimator;
use device_status::DeviceStatus;
use thread::{FramePacing, PoseThread, VisionInput, VisionThread};

/// A quarter of a second. On overflow, `try_send_frame` drops and counts the new frame, and `send_frame` blocks.
const FRAME_QUEUE_CAPACITY: usize = 8;
/// Half a second, which is more than the longest run of calls to the pose model. On overflow, the vision thread blocks.
const POSE_QUEUE_CAPACITY: usize = 16;
/// Edges are queued until the next frame. On overflow, the oldest edge is dropped.
const EDGE_QUEUE_CAPACITY: usize = 1024;

/// The threads end when the last clone of this handle is dropped.
#[derive(Clone)]
pub struct VisionWorker {
    input_sender: Sender<VisionInput>,
    edge_sender: Sender<BeamEdge>,
    /// Only for dropping the oldest edge on overflow.
    edge_receiver: Receiver<BeamEdge>,
    config_sender: watch::Sender<VisionConfig>,
    snapshot_receiver: watch::Receiver<VisionSnapshot>,
    device_status: Arc<Mutex<DeviceStatus>>,
}

impl VisionWorker {
    /// The pose thread calls `send_event` for each event, in order, and processes no frame until it returns.
    pub fn spawn_threads(
        config: VisionConfig,
        estimator: Option<Box<dyn PoseEstimator>>,
        send_event: impl Fn(VisionEvent) + Send + 'static,
    ) -> Self {
        let (input_sender, input_receiver) = crossbeam_channel::bounded(FRAME_QUEUE_CAPACITY);
        let (edge_sender, edge_receiver) = crossbeam_channel::bounded(EDGE_QUEUE_CAPACITY);
        let (config_sender, config_receiver) = watch::channel(config);
        let (snapshot_sender, snapshot_receiver) = watch::channel(VisionSnapshot::default());
        let device_status = Arc::<Mutex<DeviceStatus>>::default();
        let (pose_sender, pose_receiver) = crossbeam_channel::bounded(POSE_QUEUE_CAPACITY);
        let thread = VisionThread {
            input_receiver,
            edge_receiver: edge_receiver.clone(),
            config_receiver,
            output_sender: pose_sender,
            device_status: device_status.clone(),
        };
        let pose_thread = PoseThread {
            input_receiver: pose_receiver,
            snapshot_sender,
        };
        spawn_thread("vision", move || thread.run_until_disconnected());
        spawn_thread("pose", move || {
            pose_thread.run_until_disconnected(estimator, send_event)
        });
        Self {
            input_sender,
            edge_sender,
            edge_receiver,
            config_sender,
            snapshot_receiver,
            device_status,
        }
    }

    /// For a camera, which must not block: drops `frame` if the queue is full.
    pub fn try_send_frame(&self, frame: Frame) {
        if self
            .input_sender
            .try_send(VisionInput::from_frame(frame, FramePacing::RealTime))
            .is_err()
        {
            self.record_device_event(DeviceEvent::FrameDropped);
        }
    }

    /// For a simulation: blocks while the queue is full.
    pub fn send_frame(&self, frame: Frame) {
        _ = self
            .input_sender
            .send(VisionInput::from_frame(frame, FramePacing::Blocking));
    }

    /// Blocks until both the snapshot and the station's view reflect every frame sent so far.
    pub fn flush_queue(&self) {
        let (reply_sender, reply_receiver) = crossbeam_channel::bounded(1);
        _ = self.input_sender.send(VisionInput::Flush(reply_sender));
        _ = reply_receiver.recv();
    }

    pub fn send_edges(&self, edges: Vec<BeamEdge>) {
        for edge in edges {
            while self.edge_sender.try_send(edge).is_err() {
                _ = self.edge_receiver.try_recv();
            }
        }
    }

    /// Takes effect from the next frame.
    pub fn set_config(&self, config: VisionConfig) {
        self.config_sender.send_replace(config);
    }

    /// Returns the latest published snapshot, combined with the current device status.
    pub fn get_snapshot(&self) -> VisionSnapshot {
        let snapshot = self.snapshot_receiver.borrow().clone();
        snapshot.with_device_status(&self.device_status.lock())
    }

    /// The next `get_snapshot` reflects `event`, even if the vision thread is blocked or its queue is full.
    pub(super) fn record_device_event(&self, event: DeviceEvent) {
        self.device_status.lock().apply_event(event);
    }
}
