//! Drives a real station with the simulated lane and simulated visitors: in real time for the demo, and as fast as
//! possible for a rehearsal.

mod demo;
mod rehearsal;
mod settings;

use std::ops::ControlFlow;

pub use rehearsal::{SimulatedFault, SimulatedVisitReport};
pub use settings::to_simulation_settings;

use super::handle::StationHandle;
use super::message::StationMessage;
use super::view::StationView;
use crate::capture::{BeamEdge, Frame};
use crate::io::clock::MonotonicTime;
use crate::sim::visitor::{SimulatedVisitor, VisitorView};
use crate::sim::{SimulatedLane, SimulatedLaneConfig};
use crate::visit::{Screen, Touch, WalkGoal};
use rehearsal::Rehearsal;

const FRAME_INTERVAL_S: f64 = 1.0 / 30.0;
/// On a machine that cannot keep up, frames are skipped, so that the lane lags the clock by no more than this.
const MAX_LAG_S: f64 = 0.3;

#[derive(Clone, Copy)]
pub enum FaultInjection {
    Disabled,
    /// Adds erasures and device faults to a rehearsal.
    Enabled,
}

pub struct SimulationDriver {
    handle: StationHandle,
    lane: SimulatedLane,
    /// The capture time of the latest frame.
    time: MonotonicTime,
    seed: u64,
    visitor_count: u64,
    are_beams_disconnected: bool,
}

impl SimulationDriver {
    pub fn new(handle: StationHandle, seed: u64) -> Self {
        Self {
            time: handle.clock.now(),
            handle,
            lane: SimulatedLane::new(SimulatedLaneConfig::default(), seed),
            seed,
            visitor_count: 0,
            are_beams_disconnected: false,
        }
    }

    /// Runs until the station stops. While a person uses the screen, it simulates only the walks.
    pub fn run_demo(mut self) {
        demo::run_until_stopped(&mut self);
    }

    /// Simulates `visit_count` visits, and calls `report_visit` after each one.
    pub fn run_rehearsal(
        &mut self,
        visit_count: u64,
        fault_injection: FaultInjection,
        mut report_visit: impl FnMut(SimulatedVisitReport) -> ControlFlow<()>,
    ) {
        let mut rehearsal = Rehearsal::new(self);
        for _ in 0..visit_count {
            let report = match fault_injection {
                FaultInjection::Disabled => rehearsal.simulate_normal_visit(),
                FaultInjection::Enabled => rehearsal.simulate_visit_with_faults(),
            };
            if report_visit(report).is_break() {
                return;
            }
        }
    }

    pub fn get_lane_mut(&mut self) -> &mut SimulatedLane {
        &mut self.lane
    }

    pub fn set_beams_disconnected(&mut self, are_disconnected: bool) {
        self.are_beams_disconnected = are_disconnected;
    }

    /// Sends `duration_s` of frames at the full frame rate, and waits until the station has processed them.
    pub fn simulate_frames(&mut self, duration_s: f64) {
        self.simulate_frames_at_interval(duration_s, FRAME_INTERVAL_S);
    }

    /// Advances the clock by `duration_s`, with just enough frames for the camera to count as live.
    pub fn advance_time(&mut self, duration_s: f64) {
        self.handle.vision.flush_queue();
        // Each frame is flushed: a backlog of frames this far apart would look like a stalled camera.
        let interval_s = duration_s / duration_s.ceil();
        for _ in 0..duration_s.ceil() as u32 {
            self.simulate_frames_at_interval(interval_s, interval_s);
        }
    }

    fn simulate_frames_at_interval(&mut self, duration_s: f64, interval_s: f64) {
        for _ in 0..count_frames(duration_s, interval_s) {
            let (frame, edges) = self.capture_frame(interval_s);
            self.send_edges(edges);
            self.handle.vision.send_frame(frame);
        }
        self.handle.vision.flush_queue();
    }

    /// Renders the frame `interval_s` after the previous one, and waits until the clock reaches its capture time.
    fn capture_frame(&mut self, interval_s: f64) -> (Frame, Vec<BeamEdge>) {
        let earliest_time = self.handle.clock.now().add_seconds(-MAX_LAG_S);
        self.time = self.time.add_seconds(interval_s).max(earliest_time);
        let capture = self.lane.render_frame(self.time);
        self.handle.clock.wait_until(self.time);
        capture
    }

    fn send_edges(&self, edges: Vec<BeamEdge>) {
        if !self.are_beams_disconnected {
            self.handle.vision.send_edges(edges);
        }
    }

    /// Unlike [`StationHandle::send_touch`], blocks while the inbox is full, and does not count as user input.
    fn send_touch(&self, touch: Touch) {
        _ = self.handle.inbox.blocking_send(StationMessage::Touch(touch));
    }

    fn create_next_visitor(&mut self) -> SimulatedVisitor {
        self.visitor_count += 1;
        SimulatedVisitor::new(self.seed, self.visitor_count)
    }

    fn schedule_crossings(&mut self, visitor: &mut SimulatedVisitor) {
        let goal = match self.handle.get_view().screen {
            Screen::Walk(prompt) => prompt.goal,
            _ => WalkGoal::Estimate,
        };
        for crossing in visitor.generate_crossings(self.time, goal) {
            self.lane.add_crossing(crossing);
        }
    }
}

fn count_frames(duration_s: f64, interval_s: f64) -> usize {
    (duration_s / interval_s).round().max(1.0) as usize
}

fn to_visitor_view(view: &StationView) -> VisitorView<'_> {
    VisitorView {
        screen: &view.screen,
        can_donate: view.can_donate,
    }
}
