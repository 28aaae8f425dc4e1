//! A rehearsal: consecutive simulated visits on a simulated clock, optionally with erasures and device faults.

use std::time::Duration;

use rand::{RngExt, SeedableRng};
use serde::Serialize;

use super::{FRAME_INTERVAL_S, SimulationDriver, count_frames, to_visitor_view};
use crate::capture::{BeamEdge, LaneSide};
use crate::io::clock::MonotonicTime;
use crate::sim::SimulationRng;
use crate::sim::visitor::{SimulatedVisitor, VisitorAction, VisitorGoal};
use crate::station::view::StationView;
use crate::visit::receipt::Receipt;
use crate::visit::{ErasureResult, Screen, Touch, VisitOutcome};

/// The probabilities, for each visit, that it is an erasure and that it has a device fault.
const ERASURE_PROBABILITY: f64 = 0.06;
const FAULT_PROBABILITY: f64 = 0.08;
/// On overflow, the new receipt is not kept.
const RECEIPT_CAPACITY: usize = 100;
/// The real time between checks of whether a job has completed.
const JOB_POLL_INTERVAL: Duration = Duration::from_micros(200);
/// The simulated time before each touch.
const TOUCH_DELAY_S: f64 = 0.6;
/// The simulated time between checks of the view, while the visitor waits and while the visitor walks.
const WAIT_STEP_S: f64 = 1.0;
const WALK_STEP_S: f64 = 0.2;
/// The frame interval before a visit has started, when the background model may still need frames.
const STARTUP_FRAME_INTERVAL_S: f64 = 0.1;
const CAMERA_STALL_DELAY_S: f64 = 1.5;
const FRAME_DELIVERY_PROBABILITY: f64 = 0.75;
const BEAM_NOISE_DURATION_S: f64 = 0.4;

/// A device fault during a walk.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SimulatedFault {
    /// Frames stop after `CAMERA_STALL_DELAY_S`.
    CameraStalled,
    /// Each frame is delivered with `FRAME_DELIVERY_PROBABILITY`.
    FramesDropped,
    /// No edge is delivered.
    BeamsDead,
    /// The left beam gives zero-length pulses for `BEAM_NOISE_DURATION_S`.
    BeamsNoisy,
}

impl SimulatedFault {
    const ALL: [Self; 4] = [
        Self::CameraStalled,
        Self::FramesDropped,
        Self::BeamsDead,
        Self::BeamsNoisy,
    ];
}

/// One line of `rehearse --json`.
#[derive(Serialize)]
pub struct SimulatedVisitReport {
    pub outcome: &'static str,
    pub receipt: Option<String>,
    /// `None` if the visit had no clip.
    pub latency_ms: Option<f64>,
    /// The receipt whose record the visit erased.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub erased: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<SimulatedFault>,
}

impl SimulatedVisitReport {
    fn update_from_view(&mut self, view: &StationView, goal: VisitorGoal) {
        match &view.screen {
            Screen::Rejected { reason, .. } => {
                self.outcome = reason.get_name();
                self.latency_ms = Some(view.latency_ms);
            }
            Screen::Result(screen) => {
                let outcome = if screen.result.is_measured {
                    VisitOutcome::Measured
                } else {
                    VisitOutcome::Silhouette
                };
                self.outcome = outcome.get_name();
                self.latency_ms = Some(view.latency_ms);
            }
            Screen::Receipt(screen) => self.receipt = screen.receipt.map(|receipt| receipt.to_string()),
            Screen::ErasureCompleted(ErasureResult::Erased) if let VisitorGoal::Erase(receipt) = goal => {
                self.outcome = "erased";
                self.erased = Some(receipt.to_string());
            }
            _ => {}
        }
    }
}

pub struct Rehearsal<'a> {
    driver: &'a mut SimulationDriver,
    rng: SimulationRng,
    /// The receipts that a later visitor may use for an erasure.
    receipts: Vec<Receipt>,
}

impl<'a> Rehearsal<'a> {
    pub fn new(driver: &'a mut SimulationDriver) -> Self {
        Self {
            rng: SimulationRng::seed_from_u64(driver.seed),
            driver,
            receipts: Vec::new(),
        }
    }

    pub fn simulate_normal_visit(&mut self) -> SimulatedVisitReport {
        let visitor = self.driver.create_next_visitor();
        self.simulate_visit(visitor, None)
    }

    pub fn simulate_visit_with_faults(&mut self) -> SimulatedVisitReport {
        let mut visitor = self.driver.create_next_visitor();
        if !self.receipts.is_empty() && self.rng.random_bool(ERASURE_PROBABILITY) {
            let receipt_index = self.rng.random_range(0..self.receipts.len());
            visitor.goal = VisitorGoal::Erase(self.receipts.swap_remove(receipt_index));
        }
        let has_fault = self.rng.random_bool(FAULT_PROBABILITY);
        let fault = has_fault.then(|| SimulatedFault::ALL[self.rng.random_range(0..SimulatedFault::ALL.len())]);
        let report = self.simulate_visit(visitor, fault);
        if self.receipts.len() < RECEIPT_CAPACITY
            && let Some(code) = &report.receipt
            && let Ok(receipt) = code.parse()
        {
            self.receipts.push(receipt);
        }
        report
    }

    fn simulate_visit(&mut self, mut visitor: SimulatedVisitor, fault: Option<SimulatedFault>) -> SimulatedVisitReport {
        let mut report = SimulatedVisitReport {
            outcome: VisitOutcome::Abandoned.get_name(),
            receipt: None,
            latency_ms: None,
            erased: None,
            fault: None,
        };
        let mut has_started = false;
        loop {
            let view = self.driver.handle.get_view();
            let is_idle = matches!(view.screen, Screen::Welcome | Screen::Unavailable(_));
            if is_idle && has_started {
                return report;
            }
            has_started |= !is_idle;
            report.update_from_view(&view, visitor.goal);
            match visitor.select_next_action(to_visitor_view(&view)) {
                _ if view.is_waiting => std::thread::sleep(JOB_POLL_INTERVAL),
                VisitorAction::Touch(touch) => {
                    self.driver.simulate_frames_at_interval(TOUCH_DELAY_S, TOUCH_DELAY_S);
                    self.driver.send_touch(touch);
                    self.driver.handle.vision.flush_queue();
                    if touch == Touch::Retry {
                        visitor.disable_retries();
                    }
                }
                VisitorAction::Walk => {
                    report.fault = fault;
                    self.simulate_walk(&mut visitor, view.screen_entry_time, fault);
                }
                VisitorAction::Wait | VisitorAction::Leave => {
                    let interval_s = if has_started {
                        WAIT_STEP_S
                    } else {
                        STARTUP_FRAME_INTERVAL_S
                    };
                    self.driver.simulate_frames_at_interval(WAIT_STEP_S, interval_s);
                }
            }
        }
    }

    /// Sends frames until the station leaves the screen that it entered at `screen_entry_time`.
    fn simulate_walk(
        &mut self,
        visitor: &mut SimulatedVisitor,
        screen_entry_time: MonotonicTime,
        fault: Option<SimulatedFault>,
    ) {
        self.driver.schedule_crossings(visitor);
        self.driver
            .set_beams_disconnected(fault == Some(SimulatedFault::BeamsDead));
        let start_time = self.driver.time;
        while self.driver.handle.get_view().screen_entry_time == screen_entry_time {
            self.simulate_walk_step(start_time, fault);
        }
        self.driver.lane.clear_crossings();
    }

    fn simulate_walk_step(&mut self, walk_start_time: MonotonicTime, fault: Option<SimulatedFault>) {
        let step_start_time = self.driver.time;
        let elapsed_s = step_start_time.get_seconds_since(walk_start_time);
        for _ in 0..count_frames(WALK_STEP_S, FRAME_INTERVAL_S) {
            let (frame, mut edges) = self.driver.capture_frame(FRAME_INTERVAL_S);
            if fault == Some(SimulatedFault::BeamsNoisy) && edges.is_empty() && elapsed_s < BEAM_NOISE_DURATION_S {
                edges.extend([true, false].map(|is_broken| BeamEdge {
                    side: LaneSide::Left,
                    is_broken,
                    time: step_start_time,
                }));
            }
            self.driver.send_edges(edges);
            let is_delivered = match fault {
                Some(SimulatedFault::CameraStalled) => elapsed_s < CAMERA_STALL_DELAY_S,
                Some(SimulatedFault::FramesDropped) => self.rng.random_bool(FRAME_DELIVERY_PROBABILITY),
                _ => true,
            };
            if is_delivered {
                self.driver.handle.vision.send_frame(frame);
            }
        }
        self.driver.handle.vision.flush_queue();
    }
}
