//! The station's thread: passes each message to the actor, then publishes the resulting view.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio::time::MissedTickBehavior;

use super::actor::StationActor;
use super::handle::SharedWindowState;
use super::message::StationMessage;
use super::view::StationView;
use super::vision_worker::VisionEvent;
use super::{catch_panic, rpc};
use crate::visit::VisitEvent;

const TICK_INTERVAL: Duration = Duration::from_millis(100);

pub struct EventLoop {
    messages: mpsc::Receiver<StationMessage>,
    view_sender: watch::Sender<Arc<StationView>>,
    window: Arc<SharedWindowState>,
    actor: StationActor,
}

impl EventLoop {
    pub fn new(actor: StationActor, messages: mpsc::Receiver<StationMessage>) -> Self {
        Self {
            messages,
            view_sender: watch::Sender::new(Arc::new(actor.build_view())),
            window: Arc::default(),
            actor,
        }
    }

    pub fn subscribe_to_views(&self) -> watch::Receiver<Arc<StationView>> {
        self.view_sender.subscribe()
    }

    pub fn get_window_state(&self) -> Arc<SharedWindowState> {
        self.window.clone()
    }

    pub async fn run_until_stopped(mut self) {
        let records = self.actor.get_workers().records.clone();
        let health = self.actor.subscribe_to_health();
        let rpc_server = (!self.actor.is_laptop()).then(|| tokio::spawn(rpc::serve_clients(records, health)));
        let mut ticks = tokio::time::interval(TICK_INTERVAL);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let message = tokio::select! {
                message = self.messages.recv() => message.unwrap_or(StationMessage::Stop),
                _ = ticks.tick() => StationMessage::Tick,
            };
            if matches!(message, StationMessage::Stop) {
                break;
            }
            self.process_message(message);
        }
        // Unblocks the vision thread and any job that is waiting for space in the inbox.
        self.messages.close();
        if let Some(rpc_server) = rpc_server {
            rpc_server.abort();
            _ = rpc_server.await;
        }
    }

    fn process_message(&mut self, message: StationMessage) {
        let is_tick = matches!(message, StationMessage::Tick);
        let window = &self.window;
        let actor = &mut self.actor;
        let mut flush_reply = None;
        let dispatch_message = || match message {
            StationMessage::Touch(touch) => actor.handle_visit_event(VisitEvent::Touch(touch)),
            StationMessage::StaffCommand(command) => actor.handle_staff_command(command),
            StationMessage::Print(request) => actor.handle_print_request(request),
            StationMessage::JobCompleted(result) => actor.handle_job_result(result),
            StationMessage::Vision(VisionEvent::Attempt { attempt, arrival_time }) => {
                actor.handle_walk_attempt(attempt, arrival_time);
            }
            StationMessage::Vision(VisionEvent::Flushed(reply)) => {
                flush_reply = Some(reply);
                actor.handle_tick(window);
            }
            StationMessage::SetDemoMode(mode) => actor.set_demo_mode(mode),
            StationMessage::Tick => actor.handle_tick(window),
            StationMessage::Stop => {}
        };
        if catch_panic(dispatch_message).is_none() {
            actor.recover_from_panic();
        }
        actor.update_printer_context();

        let view = Arc::new(actor.build_view());
        let previous_view = self.view_sender.send_replace(view.clone());
        if !is_tick || needs_repaint_after_tick(&previous_view, &view) {
            self.window.request_repaint();
        }
        // Sent last, so that `flush_queue` returns only after the view reflects every earlier frame.
        if let Some(reply) = flush_reply {
            _ = reply.send(());
        }
    }
}

fn needs_repaint_after_tick(previous: &StationView, current: &StationView) -> bool {
    previous.screen_entry_time != current.screen_entry_time
        || previous.imminent_deadline != current.imminent_deadline
        || previous.wall_results.len() != current.wall_results.len()
}
