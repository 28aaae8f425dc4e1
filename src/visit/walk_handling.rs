//! Decides whose each walk attempt is, and what it is for.

use std::sync::Arc;

use super::machine::Visit;
use super::ownership::{WalkOwnership, has_similar_height, is_return_trip};
use super::{
    CapturedWalk, ResultPage, Screen, SoundEffect, VisitOutcome, VisitRequest, VisitResult, WalkAttempt,
    WalkComparison, WalkGoal, WalkPrompt,
};

/// A partial crossing that starts this soon after a prompt is the visitor on the way to the start of the lane.
const APPROACH_DURATION_S: f64 = 4.0;
/// The time that a walker needs to reach the screen. Until then, a later walk does not replace theirs.
const RETURN_DURATION_S: f64 = 8.0;

impl Visit {
    /// Prompts for a walk. If the booth has become unavailable, returns to the result or ends the visit.
    pub(super) fn request_walk(&mut self, goal: WalkGoal) {
        if self.config.unavailable_reason.is_some() {
            return self.cancel_walk();
        }
        self.state.goal = goal;
        // The first walk may start before a companion touches "Start", and a retry before they touch "Go again".
        if !matches!(self.screen, Screen::Welcome | Screen::Rejected { .. }) {
            self.earliest_walk_time = self.now;
        }
        let passes = &self.state.passes;
        let prompt = WalkPrompt {
            goal,
            pass_index: passes.len(),
            pass_count: self.get_pass_count(),
            expected_direction: passes.last().map(|walk| walk.replay.direction.to_opposite()),
        };
        self.show_screen(Screen::Walk(prompt));
    }

    pub(super) fn cancel_walk(&mut self) {
        if !matches!(self.screen, Screen::Result(_)) {
            self.restore_result();
        }
    }

    pub(super) fn handle_attempt(&mut self, attempt: WalkAttempt) {
        let is_partial = attempt.is_partial();
        let is_approach = attempt.start_time.get_seconds_since(self.screen_entry_time) < APPROACH_DURATION_S;
        match &self.screen {
            Screen::WalkThrough(_) | Screen::Finale(_) => self.handle_walk_through_attempt(attempt),
            _ if attempt.start_time < self.earliest_walk_time || self.is_waiting() => {}
            Screen::Welcome if !is_partial => {
                self.state.start_time = Some(attempt.start_time);
                self.last_touch_time = self.now;
                self.start_from_attempt(attempt);
            }
            Screen::Walk(prompt) if is_partial && (is_approach || matches!(prompt.goal, WalkGoal::Challenge(_))) => {}
            Screen::Walk(_) => self.accept_attempt(attempt),
            _ if is_partial => {}
            Screen::Rejected { reason, walk, .. } => {
                self.keep_alternative(attempt.with_walk(walk.clone(), Some(*reason)));
                self.accept_attempt(attempt);
            }
            Screen::Claim { result, .. } => self.handle_competing_attempt(&result.clone(), attempt),
            // The next walker cannot take these screens for their own result.
            Screen::Consent(_) | Screen::Guardian { .. } => {}
            _ => self.state.ownership.record_other_walk(self.get_idle_s()),
        }
    }

    /// Handles a walk that ends while `result` is unclaimed, so that either walker may be the next at the screen.
    fn handle_competing_attempt(&mut self, result: &VisitResult, attempt: WalkAttempt) {
        let previous_walk = &result.walks[result.walks.len() - 1];
        if is_return_trip(previous_walk, &attempt.walk) {
            return;
        }
        // One crossing never displaces several passes.
        if self.last_touch_time > self.screen_entry_time || result.walks.len() > 1 {
            return self.state.ownership.record_other_walk(self.get_idle_s());
        }
        self.state.has_competing_walk = true;
        self.state.ownership = WalkOwnership::Uncertain;
        if self.get_idle_s() < RETURN_DURATION_S {
            self.keep_alternative(attempt);
        } else {
            self.keep_alternative(attempt.with_walk(previous_walk.clone(), None));
            self.start_from_attempt(attempt);
        }
    }

    /// A rejected crossing does not replace a measured walk.
    fn keep_alternative(&mut self, attempt: WalkAttempt) {
        let alternative = &mut self.state.alternative_attempt;
        if attempt.rejection.is_none() || alternative.as_ref().is_none_or(|kept| kept.rejection.is_some()) {
            *alternative = Some(attempt);
        }
    }

    /// Makes `attempt` the first pass of the visit.
    pub(super) fn start_from_attempt(&mut self, attempt: WalkAttempt) {
        self.state.goal = WalkGoal::Estimate;
        self.state.passes.clear();
        self.accept_attempt(attempt);
    }

    fn accept_attempt(&mut self, attempt: WalkAttempt) {
        let WalkAttempt { walk, rejection, .. } = attempt;
        match (self.state.goal, rejection) {
            (WalkGoal::Challenge(_), Some(_)) => {
                self.play_sound(SoundEffect::Success);
                self.show_walk_result(Arc::new(VisitResult::from_walks_without_estimate(vec![walk])));
            }
            (goal, Some(reason)) => {
                if goal == WalkGoal::Estimate {
                    self.record_outcome(VisitOutcome::Rejected(reason));
                }
                self.play_sound(SoundEffect::Retry);
                self.show_screen(Screen::Rejected { reason, walk, goal });
            }
            (_, None) => self.add_pass(walk),
        }
    }

    /// Prompts for the next pass, or requests the result after the last one.
    fn add_pass(&mut self, walk: Arc<CapturedWalk>) {
        let state = &mut self.state;
        if (state.passes.first()).is_some_and(|first| !has_similar_height(first, &walk)) {
            // This is another person. One pass may have been a passer-by's, but two were the visitor's.
            if state.passes.len() > 1 {
                return;
            }
            state.passes.clear();
        }
        if state.passes.is_empty() && state.goal == WalkGoal::Estimate && !state.has_competing_walk {
            state.ownership = WalkOwnership::Continuous;
        }
        state.passes.push(walk);
        self.play_sound(SoundEffect::Success);
        if self.state.passes.len() < self.get_pass_count() {
            return self.request_walk(self.state.goal);
        }
        let walks = std::mem::take(&mut self.state.passes);
        self.send_request(VisitRequest::ComputeResult(walks));
    }

    pub(super) fn show_walk_result(&mut self, result: Arc<VisitResult>) {
        match (self.state.goal, &self.state.consent) {
            (WalkGoal::Estimate, _) => {
                self.record_outcome(VisitOutcome::Measured);
                let digits = String::new();
                self.show_screen(Screen::Claim { result, digits });
            }
            (WalkGoal::Challenge(challenge), _) => {
                self.state.repeat_walk_count += 1;
                if let Some(screen) = &mut self.state.suspended_result {
                    if !has_similar_height(screen.result.get_main_walk(), result.get_main_walk()) {
                        self.state.ownership = WalkOwnership::Uncertain;
                    }
                    screen.comparison = Some(WalkComparison { challenge, result });
                    screen.page = ResultPage::Comparison;
                }
                self.restore_result();
            }
            (WalkGoal::Donation, Some(consent)) => self.show_screen(Screen::Confirm(result, consent.age_statement.age)),
            (WalkGoal::Donation, None) => self.restore_result(),
        }
    }

    fn get_pass_count(&self) -> usize {
        match self.state.goal {
            WalkGoal::Challenge(_) => 1,
            WalkGoal::Estimate | WalkGoal::Donation => self.config.pass_count,
        }
    }
}
