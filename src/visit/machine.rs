//! The state of a visit: event dispatch, timeouts and the transitions that several handlers share.

use std::sync::Arc;

use super::ownership::{WalkOwnership, is_unattended};
use super::{
    CapturedWalk, Consent, ReceiptScreen, RequestId, ResultPage, ResultScreen, RevealTimeline, Screen, SoundEffect,
    UnavailableReason, VisitConfig, VisitEffect, VisitEvent, VisitId, VisitOutcome, VisitRequest, VisitResult,
    VisitSummary, WalkAttempt, WalkGoal, WalkThroughEntry,
};
use crate::io::clock::MonotonicTime;

/// How long before a timeout its warning appears.
pub const TIMEOUT_WARNING_S: f64 = 20.0;
/// Each screen change restarts the timeout, and passers-by can cause screen changes. A visit therefore also ends this
/// many timeouts after the last touch.
const MAX_TIMEOUTS_WITHOUT_TOUCH: f64 = 3.0;
/// The timeout of a visit that a walk has started and that has had no touch, as a passer-by's has not.
const UNCLAIMED_TIMEOUT_S: f64 = 25.0;
/// The minimum timeout while a visitor fetches staff to confirm a guardian.
const GUARDIAN_TIMEOUT_S: f64 = 300.0;

/// Everything that is held about the current visitor. The end of a visit resets it.
#[derive(Default)]
pub(super) struct VisitState {
    pub language_index: usize,
    /// `None` until a touch or a walk starts the visit.
    pub start_time: Option<MonotonicTime>,
    /// Whether the visit has had a touch. Nothing is counted for one that has not.
    pub is_claimed: bool,
    /// The outcome of the latest walk of an unclaimed visit.
    pub deferred_outcome: Option<VisitOutcome>,
    pub goal: WalkGoal,
    /// The accepted passes of an incomplete walk.
    pub passes: Vec<Arc<CapturedWalk>>,
    /// The other of two walks that may each be the visitor's. [`Touch::RejectWalk`](super::Touch) switches to it.
    pub alternative_attempt: Option<WalkAttempt>,
    /// Whether another person walked while a measured walk was unclaimed.
    pub has_competing_walk: bool,
    pub ownership: WalkOwnership,
    /// The result that the visitor has put on the wall.
    pub wall_result: Option<Arc<VisitResult>>,
    /// The result, while another screen covers it.
    pub suspended_result: Option<ResultScreen>,
    pub pin: String,
    pub consent: Option<Consent>,
    pub repeat_walk_count: u32,
    pub has_donation: bool,
    pub pending_request: Option<RequestId>,
    /// Newest first.
    pub class_entries: Vec<WalkThroughEntry>,
}

pub struct Visit {
    id: VisitId,
    pub(super) screen: Screen,
    pub(super) config: VisitConfig,
    pub(super) state: VisitState,
    /// A walk that started before this time is not attributed to this visitor.
    pub(super) earliest_walk_time: MonotonicTime,
    request_count: u64,
    pub(super) now: MonotonicTime,
    pub(super) screen_entry_time: MonotonicTime,
    pub(super) last_touch_time: MonotonicTime,
    pub(super) effects: Vec<VisitEffect>,
}

impl Visit {
    pub fn new(config: VisitConfig, now: MonotonicTime) -> Self {
        let mut visit = Self {
            id: VisitId(0),
            screen: Screen::Welcome,
            config,
            state: VisitState::default(),
            earliest_walk_time: now,
            request_count: 0,
            now,
            screen_entry_time: now,
            last_touch_time: now,
            effects: Vec::new(),
        };
        visit.end_visit();
        visit
    }

    pub fn handle_event(&mut self, event: VisitEvent, now: MonotonicTime) -> Vec<VisitEffect> {
        // Apply timeouts first, so that `event` cannot act on an expired consent.
        self.advance_time(now);
        match event {
            VisitEvent::Touch(touch) => self.handle_touch(touch),
            VisitEvent::Attempt(attempt) => self.handle_attempt(attempt),
            VisitEvent::ConfigChanged(config) => self.apply_config(config),
            VisitEvent::Response(request_id, response) if self.state.pending_request == Some(request_id) => {
                self.state.pending_request = None;
                self.handle_response(response);
            }
            VisitEvent::Response(..) | VisitEvent::Tick => {}
        }
        std::mem::take(&mut self.effects)
    }

    pub fn get_id(&self) -> VisitId {
        self.id
    }

    pub fn get_screen(&self) -> &Screen {
        &self.screen
    }

    pub fn get_config(&self) -> &VisitConfig {
        &self.config
    }

    pub fn get_language_index(&self) -> usize {
        self.state.language_index
    }

    pub fn get_ownership(&self) -> WalkOwnership {
        self.state.ownership
    }

    /// Whether a request is awaiting its response.
    pub fn is_waiting(&self) -> bool {
        self.state.pending_request.is_some()
    }

    pub fn get_screen_entry_time(&self) -> MonotonicTime {
        self.screen_entry_time
    }

    /// The time at which a claimed visit will time out, if that is at most [`TIMEOUT_WARNING_S`] away.
    pub fn get_imminent_deadline(&self) -> Option<MonotonicTime> {
        self.get_deadline()
            .filter(|&deadline| self.state.is_claimed && deadline.get_seconds_since(self.now) <= TIMEOUT_WARNING_S)
    }

    /// When the set of buttons last changed: at the start of the timeout warning, or else on entry to the screen.
    pub(super) fn get_layout_change_time(&self) -> MonotonicTime {
        match self.get_imminent_deadline() {
            Some(deadline) => deadline.add_seconds(-TIMEOUT_WARNING_S),
            None => self.screen_entry_time,
        }
    }

    pub(super) fn get_idle_s(&self) -> f64 {
        self.now.get_seconds_since(self.get_last_activity_time())
    }

    fn get_last_activity_time(&self) -> MonotonicTime {
        self.last_touch_time.max(self.screen_entry_time)
    }

    fn get_deadline(&self) -> Option<MonotonicTime> {
        let timeout_s = match &self.screen {
            // These screens have their own timers.
            Screen::Receipt(ReceiptScreen { receipt: Some(_), .. }) | Screen::Finale(_) => return None,
            Screen::Result(screen) if screen.page == ResultPage::Reveal => return None,
            Screen::WalkThrough(entries) if !entries.is_empty() => return None,
            // An idle screen times out only to restore the default language.
            Screen::Welcome | Screen::Unavailable(_) | Screen::WalkThrough(_) => {
                let deadline = self.get_last_activity_time().add_seconds(self.config.timeout_s);
                return (self.state.language_index != 0).then_some(deadline);
            }
            _ if !self.state.is_claimed => UNCLAIMED_TIMEOUT_S,
            Screen::Guardian { .. } => self.config.timeout_s.max(GUARDIAN_TIMEOUT_S),
            _ => self.config.timeout_s,
        };
        let latest_deadline = self.last_touch_time.add_seconds(MAX_TIMEOUTS_WITHOUT_TOUCH * timeout_s);
        let deadline = self.get_last_activity_time().add_seconds(timeout_s);
        Some(deadline.min(latest_deadline))
    }

    fn advance_time(&mut self, now: MonotonicTime) {
        let previous_elapsed_s = self.now.get_seconds_since(self.screen_entry_time);
        let was_warning_shown = self.get_imminent_deadline().is_some();
        self.now = now;
        if is_unattended(&self.screen, self.get_idle_s()) {
            self.state.ownership = WalkOwnership::Uncertain;
        }
        if now.get_seconds_since(self.screen_entry_time) >= ReceiptScreen::DURATION_S {
            self.dismiss_receipt();
        }
        self.advance_reveal(previous_elapsed_s);
        self.advance_walk_through();
        if self.get_deadline().is_some_and(|deadline| deadline <= now) {
            self.end_visit();
        } else if !was_warning_shown && self.get_imminent_deadline().is_some() {
            self.play_sound(SoundEffect::TimeoutWarning);
        }
    }

    /// Plays a sound for each evidence step, and shows the verdict after the last.
    fn advance_reveal(&mut self, previous_elapsed_s: f64) {
        let Screen::Result(screen) = &self.screen else {
            return;
        };
        if screen.page != ResultPage::Reveal {
            return;
        }
        let timeline = RevealTimeline::new(&screen.result);
        let elapsed_s = self.now.get_seconds_since(self.screen_entry_time);
        if elapsed_s >= timeline.get_duration_s() {
            self.play_sound(SoundEffect::Reveal);
            self.show_page(ResultPage::Verdict);
        } else if timeline.count_started_steps(elapsed_s) > timeline.count_started_steps(previous_elapsed_s) {
            self.play_sound(SoundEffect::EvidenceStep);
        }
    }

    fn apply_config(&mut self, config: VisitConfig) {
        let previous_config = std::mem::replace(&mut self.config, config);
        if self.state.language_index >= self.config.terms.len() {
            self.end_visit();
        } else if !self.can_continue_after(&previous_config) {
            match self.config.unavailable_reason {
                // A visitor who was about to walk again keeps their result.
                Some(UnavailableReason::CameraNotReady) => self.restore_result(),
                _ => self.end_visit(),
            }
        }
    }

    /// Whether the current screen remains valid after the change from `previous_config` to `self.config`.
    fn can_continue_after(&self, previous_config: &VisitConfig) -> bool {
        let config = &self.config;
        match self.screen {
            // These screens need no camera, and a donor must not lose their receipt.
            Screen::Receipt(_)
            | Screen::Result(_)
            | Screen::CodeEntry { .. }
            | Screen::Record { .. }
            | Screen::ErasureCompleted(_) => true,
            // `CameraNotReady` may be transient, as when a person occludes the lens.
            Screen::Claim { .. }
            | Screen::Rejected { .. }
            | Screen::AgeEntry { .. }
            | Screen::Consent(_)
            | Screen::Guardian { .. }
            | Screen::Confirm(..) => {
                !config.is_walk_through
                    && matches!(
                        config.unavailable_reason,
                        None | Some(UnavailableReason::CameraNotReady | UnavailableReason::Closed)
                    )
            }
            // A class keeps its walks while one of its members occludes the lens.
            Screen::WalkThrough(_) | Screen::Finale(_) if !self.state.class_entries.is_empty() => {
                config.is_walk_through
                    && matches!(
                        config.unavailable_reason,
                        None | Some(UnavailableReason::CameraNotReady)
                    )
            }
            _ => {
                config.unavailable_reason == previous_config.unavailable_reason
                    && config.is_walk_through == previous_config.is_walk_through
            }
        }
    }

    /// Discards the visitor's language, walks, age, PIN and consent, and shows the idle screen.
    pub(super) fn end_visit(&mut self) {
        let state = std::mem::take(&mut self.state);
        if let Some(start_time) = state.start_time.filter(|_| state.is_claimed) {
            if matches!(self.screen, Screen::Walk(_)) && state.goal == WalkGoal::Estimate {
                self.effects.push(VisitEffect::RecordOutcome(VisitOutcome::Abandoned));
            }
            self.effects.push(VisitEffect::RecordVisit(VisitSummary {
                language_index: state.language_index,
                duration_s: self.last_touch_time.get_seconds_since(start_time),
                repeat_walk_count: state.repeat_walk_count,
                has_donation: state.has_donation,
            }));
        }
        // A crossing in progress may be an acted one, which must not start the next visit.
        if state.goal != WalkGoal::Estimate {
            self.earliest_walk_time = self.now;
        }
        self.id.0 += 1;
        self.show_screen(match self.config.unavailable_reason.clone() {
            Some(reason) => Screen::Unavailable(reason),
            None if self.config.is_walk_through => Screen::WalkThrough(Vec::new()),
            None => Screen::Welcome,
        });
    }

    /// If `screen` replaces a result, that is kept for [`Self::restore_result`].
    pub(super) fn show_screen(&mut self, screen: Screen) {
        let is_visit_open = self.state.start_time.is_some();
        match std::mem::replace(&mut self.screen, screen) {
            _ if matches!(self.screen, Screen::Result(_)) => self.state.suspended_result = None,
            Screen::Result(previous) if is_visit_open => self.state.suspended_result = Some(previous),
            _ => {}
        }
        self.screen_entry_time = self.now;
    }

    /// Changes the page of the result that is shown.
    pub(super) fn show_page(&mut self, page: ResultPage) {
        if let Screen::Result(screen) = &mut self.screen {
            screen.page = page;
            self.screen_entry_time = self.now;
        }
    }

    /// Drops any consent, and returns to the result. Ends the visit if there is no result.
    pub(super) fn restore_result(&mut self) {
        self.state.consent = None;
        self.state.pin.clear();
        self.state.passes.clear();
        match self.state.suspended_result.take() {
            Some(screen) => self.show_screen(Screen::Result(screen)),
            None => self.end_visit(),
        }
    }

    pub(super) fn send_request(&mut self, request: VisitRequest) {
        self.request_count += 1;
        let request_id = RequestId(self.request_count);
        self.state.pending_request = Some(request_id);
        self.effects.push(VisitEffect::SendRequest(request_id, request));
    }

    pub(super) fn record_outcome(&mut self, outcome: VisitOutcome) {
        if self.state.is_claimed || self.config.is_walk_through {
            self.effects.push(VisitEffect::RecordOutcome(outcome));
        } else {
            self.state.deferred_outcome = Some(outcome);
        }
    }

    pub(super) fn play_sound(&mut self, sound: SoundEffect) {
        self.effects.push(VisitEffect::PlaySound(sound));
    }
}
