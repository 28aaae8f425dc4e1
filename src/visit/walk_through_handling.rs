//! Walk-through mode: each crossing joins the class, and a pause starts its finale.

use std::sync::Arc;

use super::class::is_in_finale;
use super::machine::Visit;
use super::{
    ClassFinale, Screen, SoundEffect, Touch, VisitOutcome, VisitRequest, VisitResult, WalkAttempt, WalkThroughEntry,
};
use crate::gait::RejectionReason;

/// More than a class. On overflow, the oldest entry is dropped.
const CLASS_CAPACITY: usize = 60;
/// Bounds how long a walk is held while walkers keep coming.
const MAX_ENTRY_LIFETIME_S: f64 = 1200.0;
/// The pause that starts the finale.
const FINALE_DELAY_S: f64 = 25.0;
const FINALE_DURATION_S: f64 = 45.0;
/// The pause that ends a class that is too small for a finale.
const SMALL_CLASS_TIMEOUT_S: f64 = 40.0;

impl Visit {
    pub(super) fn handle_walk_through_attempt(&mut self, attempt: WalkAttempt) {
        let walks = vec![attempt.walk];
        match attempt.rejection {
            None => self.send_request(VisitRequest::ComputeResult(walks)),
            // A class that gathers to watch its finale crosses the lane.
            Some(_) if matches!(self.screen, Screen::Finale(_)) && !is_in_finale(attempt.rejection) => {}
            Some(_) => {
                let result = VisitResult::from_walks_without_estimate(walks);
                self.add_walk_through_entry(Arc::new(result), attempt.rejection);
            }
        }
    }

    pub(super) fn handle_walk_through_touch(&mut self, touch: Touch) {
        match (&self.screen, touch) {
            (Screen::WalkThrough(entries), Touch::ShowFinale) if ClassFinale::is_available(entries) => {
                self.show_finale();
            }
            (Screen::Finale(_), Touch::Back) => self.show_class(),
            (Screen::Finale(_), Touch::Finish) => self.end_visit(),
            _ => {}
        }
    }

    pub(super) fn add_walk_through_entry(&mut self, result: Arc<VisitResult>, rejection: Option<RejectionReason>) {
        self.record_outcome(rejection.map_or(VisitOutcome::Measured, VisitOutcome::Rejected));
        self.play_sound(rejection.map_or(SoundEffect::Success, |_| SoundEffect::Retry));
        let entries = &mut self.state.class_entries;
        let entry = WalkThroughEntry {
            sequence_number: entries.first().map_or(1, |latest| latest.sequence_number + 1),
            creation_time: self.now,
            result,
            rejection,
        };
        entries.insert(0, entry);
        entries.truncate(CLASS_CAPACITY);
        entries.retain(|entry| self.now.get_seconds_since(entry.creation_time) < MAX_ENTRY_LIFETIME_S);
        self.show_class();
    }

    pub(super) fn advance_walk_through(&mut self) {
        let elapsed_s = self.now.get_seconds_since(self.screen_entry_time);
        match &self.screen {
            Screen::WalkThrough(entries) if elapsed_s >= FINALE_DELAY_S && ClassFinale::is_available(entries) => {
                self.show_finale();
            }
            Screen::WalkThrough(entries) if elapsed_s >= SMALL_CLASS_TIMEOUT_S && !entries.is_empty() => {
                self.end_visit();
            }
            Screen::Finale(_) if elapsed_s >= FINALE_DURATION_S => self.end_visit(),
            _ => {}
        }
    }

    fn show_class(&mut self) {
        self.show_screen(Screen::WalkThrough(self.state.class_entries.clone()));
    }

    fn show_finale(&mut self) {
        self.play_sound(SoundEffect::Reveal);
        let finale = ClassFinale::from_entries(&self.state.class_entries);
        self.show_screen(Screen::Finale(Arc::new(finale)));
    }
}
