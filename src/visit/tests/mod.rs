//! A visit on a simulated clock, for the scenario and property tests of the state machine.

use std::sync::Arc;

use super::*;
use crate::age::StatedAge;
use crate::gait::{GaitMeasures, Gei, NormalisedSilhouette, WalkDirection, WalkReplay};
use crate::io::clock::MonotonicTime;

const ADULT_HEIGHT_M: f32 = 1.7;
const CHILD_HEIGHT_M: f32 = 1.2;

struct VisitFixture {
    visit: Visit,
    now: MonotonicTime,
    saved_donations: Vec<Donation>,
    outcomes: Vec<VisitOutcome>,
    summaries: Vec<VisitSummary>,
    /// PIN and store requests, which stay pending until the test calls `send_response`.
    pending_requests: Vec<RequestId>,
}

/// Language 0 has consent terms, and language 1 has none.
fn create_config() -> VisitConfig {
    let wording = ConsentWording {
        language: "en".into(),
        version: "1".into(),
        text: String::new(),
        controller_notice: String::new(),
        age_purpose: String::new(),
        recognition_purpose: String::new(),
        agree: String::new(),
        guardian_agrees: String::new(),
    };
    let terms = ConsentTerms {
        wording,
        retention_days: 30,
        guardian_age_limit: 18,
        guardian_needs_pin: true,
    };
    VisitConfig {
        terms: vec![Some(terms), None],
        pass_count: 1,
        timeout_s: 60.0,
        ..VisitConfig::default()
    }
}

/// The tests tell walkers apart by `height_m`.
fn create_walk(height_m: f32, direction: WalkDirection) -> CapturedWalk {
    CapturedWalk {
        gei: Gei::from_pixels(&[0; Gei::PIXEL_COUNT]).unwrap(),
        measures: GaitMeasures::default(),
        silhouettes: vec![NormalisedSilhouette::from_fn(0.0, |_| true)],
        cycle_range_s: 0.0..1.0,
        geometry: None,
        replay: WalkReplay {
            poses: Vec::new(),
            duration_s: 1.0,
            speed_mps: 1.0,
            height_m,
            gei_height_m: height_m,
            direction,
            is_to_scale: true,
            step_time_s: 0.0,
            step_centre_x_m: 0.0,
            hip_position_m: [0.0; 2],
        },
    }
}

impl VisitFixture {
    fn new(config: VisitConfig) -> Self {
        Self {
            visit: Visit::new(config, MonotonicTime::default()),
            now: MonotonicTime::default(),
            saved_donations: Vec::new(),
            outcomes: Vec::new(),
            summaries: Vec::new(),
            pending_requests: Vec::new(),
        }
    }

    /// Responds to a resulting `ComputeResult` request immediately.
    fn send_event_after(&mut self, delay_s: f64, event: VisitEvent) {
        self.now = self.now.add_seconds(delay_s);
        for effect in self.visit.handle_event(event, self.now) {
            match effect {
                VisitEffect::RecordOutcome(outcome) => self.outcomes.push(outcome),
                VisitEffect::RecordVisit(summary) => self.summaries.push(summary),
                _ => {}
            }
            let VisitEffect::SendRequest(request_id, request) = effect else {
                continue;
            };
            match request {
                VisitRequest::ComputeResult(walks) => {
                    let result = Arc::new(VisitResult {
                        is_measured: true,
                        ..VisitResult::from_walks_without_estimate(walks)
                    });
                    let response = VisitResponse::ResultComputed(result);
                    self.send_event_after(0.0, VisitEvent::Response(request_id, response));
                }
                VisitRequest::SaveDonation(donation) => {
                    self.pending_requests.push(request_id);
                    self.saved_donations.push(*donation);
                }
                _ => self.pending_requests.push(request_id),
            }
        }
    }

    fn advance_clock(&mut self, duration_s: f64) {
        self.send_event_after(duration_s, VisitEvent::Tick);
    }

    fn send_touch_after(&mut self, delay_s: f64, touch: Touch) {
        self.send_event_after(delay_s, VisitEvent::Touch(touch));
    }

    fn send_touches(&mut self, touches: &[Touch]) {
        for &touch in touches {
            self.send_touch_after(1.0, touch);
        }
    }

    fn set_unavailable_reason_after(&mut self, delay_s: f64, unavailable_reason: Option<UnavailableReason>) {
        let config = VisitConfig {
            unavailable_reason,
            ..create_config()
        };
        self.send_event_after(delay_s, VisitEvent::ConfigChanged(config));
    }

    fn enter_digits(&mut self, digits: &str) {
        for digit in digits.chars() {
            self.send_touches(&[Touch::Key(digit)]);
        }
        self.send_touches(&[Touch::Next]);
    }

    /// Walks, seals `age` and skips the reveal.
    fn reach_verdict(&mut self, age: &str) {
        self.send_attempt(ADULT_HEIGHT_M, None);
        self.enter_digits(age);
        self.send_touches(&[Touch::Next]);
    }

    /// For an adult, leaves the `SaveDonation` request pending.
    fn donate_walk(&mut self, age: &str) {
        self.reach_verdict(age);
        self.send_touches(&[Touch::Donate, Touch::Toggle(Purpose::Age), Touch::Agree]);
    }

    fn send_attempt(&mut self, height_m: f32, rejection: Option<RejectionReason>) {
        self.send_walk(1.0, create_walk(height_m, WalkDirection::LeftToRight), rejection);
    }

    /// The walk starts `delay_s` from now and ends 5 s from now.
    fn send_walk(&mut self, delay_s: f64, walk: CapturedWalk, rejection: Option<RejectionReason>) {
        let attempt = WalkAttempt {
            start_time: self.now.add_seconds(delay_s),
            walk: Arc::new(walk),
            rejection,
        };
        self.send_event_after(5.0, VisitEvent::Attempt(attempt));
    }

    /// The height of the walker on the screen that shows one.
    #[track_caller]
    fn get_shown_height_m(&self) -> f32 {
        match self.visit.get_screen() {
            Screen::Claim { result, .. } | Screen::Confirm(result, _) => result.get_main_walk().replay.height_m,
            Screen::Rejected { walk, .. } => walk.replay.height_m,
            _ => panic!("expected a screen with a walk"),
        }
    }

    /// Responds to the latest pending request, if there is one.
    fn send_response(&mut self, response: VisitResponse) {
        if let Some(request_id) = self.pending_requests.pop() {
            self.send_event_after(0.1, VisitEvent::Response(request_id, response));
        }
    }

    fn send_receipt(&mut self) {
        self.send_response(VisitResponse::Saved(Some(Receipt::generate_random())));
    }

    fn is_warning_shown(&self) -> bool {
        self.visit.get_imminent_deadline().is_some()
    }

    /// `None` unless the result screen is shown.
    fn get_save_status(&self) -> Option<SaveStatus> {
        match self.visit.get_screen() {
            Screen::Result(screen) => Some(screen.save_status),
            _ => None,
        }
    }
}

/// `assert_matches!` requires `Debug`, which `Screen` does not implement.
macro_rules! assert_screen {
    ($fixture:expr, $pattern:pat) => {
        assert!(matches!($fixture.visit.get_screen(), $pattern))
    };
}

mod donations;
mod random_events;
mod walks;
