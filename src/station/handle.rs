//! The interface between a window and the station: views out, touches and commands in.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use parking_lot::Mutex;
use tokio::sync::{mpsc, watch};

use super::message::StationMessage;
use super::printer::PrintRequest;
use super::staff::StaffCommand;
use super::view::StationView;
use super::vision_worker::VisionWorker;
use crate::io::clock::StationClock;
use crate::visit::{Touch, VisitId};

/// None of its methods waits for the station, so all can be called on the UI thread.
#[derive(Clone)]
pub struct StationHandle {
    pub(super) inbox: mpsc::Sender<StationMessage>,
    pub(super) view_receiver: watch::Receiver<Arc<StationView>>,
    pub(super) window: Arc<SharedWindowState>,
    pub vision: VisionWorker,
    pub clock: StationClock,
}

impl StationHandle {
    pub fn get_view(&self) -> Arc<StationView> {
        self.view_receiver.borrow().clone()
    }

    pub fn send_touch(&self, touch: Touch) {
        self.send_user_input(StationMessage::Touch(touch));
    }

    pub fn send_command(&self, command: StaffCommand) {
        self.send_user_input(StationMessage::StaffCommand(command));
    }

    /// Prints `png`, unless the visit `visit_id` ends first.
    pub fn send_print_request(&self, visit_id: VisitId, png: Vec<u8>) {
        self.send_user_input(StationMessage::Print(PrintRequest { visit_id, png }));
    }

    /// Drops `message` if the inbox is full.
    fn send_user_input(&self, message: StationMessage) {
        *self.window.last_input_time.lock() = Some(Instant::now());
        _ = self.inbox.try_send(message);
    }

    /// The station's thread calls `callback` whenever the view changes.
    pub fn set_repaint_callback(&self, callback: impl Fn() + Send + Sync + 'static) {
        _ = self.window.repaint_callback.set(Box::new(callback));
    }

    /// The window calls this from its event loop, whether or not it draws, for the systemd watchdog.
    pub fn record_window_heartbeat(&self) {
        *self.window.last_heartbeat.lock() = Some(Instant::now());
    }

    pub fn has_stopped(&self) -> bool {
        self.inbox.is_closed()
    }
}

/// The state that the station and its window share outside of the view.
#[derive(Default)]
pub struct SharedWindowState {
    repaint_callback: OnceLock<Box<dyn Fn() + Send + Sync>>,
    last_heartbeat: Mutex<Option<Instant>>,
    last_input_time: Mutex<Option<Instant>>,
}

impl SharedWindowState {
    pub fn request_repaint(&self) {
        if let Some(callback) = self.repaint_callback.get() {
            callback();
        }
    }

    pub fn get_last_heartbeat(&self) -> Option<Instant> {
        *self.last_heartbeat.lock()
    }

    pub fn get_last_input_time(&self) -> Option<Instant> {
        *self.last_input_time.lock()
    }
}
