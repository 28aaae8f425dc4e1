//! The transition for each touch on each screen. A touch that has no transition only restarts the timeout.

use std::sync::Arc;

use super::machine::Visit;
use super::ownership::{WalkOwnership, is_unattended};
use super::receipt::{RECEIPT_ALPHABET, Receipt};
use super::{
    AgeEntryPurpose, AgeStatement, Challenge, DOUBLE_TAP_WINDOW_S, LookupError, ReceiptScreen, ResultPage,
    ResultScreen, Screen, SoundEffect, Touch, VisitEffect, VisitOutcome, VisitRequest, VisitResult, WalkGoal,
};
use crate::age::StatedAge;

impl Visit {
    pub(super) fn handle_touch(&mut self, touch: Touch) {
        let is_double_tap = self.now.get_seconds_since(self.get_layout_change_time()) < DOUBLE_TAP_WINDOW_S;
        let is_form_abandoned =
            matches!(self.screen, Screen::Consent(_)) && is_unattended(&self.screen, self.get_idle_s());
        self.last_touch_time = self.now;
        if is_double_tap || self.is_waiting() {
            return;
        }
        match (&self.screen, touch) {
            (_, Touch::Language(language_index)) => self.select_language(language_index),
            (Screen::WalkThrough(_) | Screen::Finale(_), _) => self.handle_walk_through_touch(touch),
            (Screen::Welcome, Touch::Start) => {
                self.state.start_time = Some(self.now);
                self.claim_visit();
                self.play_sound(SoundEffect::Start);
                self.request_walk(WalkGoal::Estimate);
            }
            (Screen::Welcome, Touch::OpenRecord) => {
                self.claim_visit();
                self.show_screen(Screen::CodeEntry {
                    input: String::new(),
                    error: None,
                });
            }
            (Screen::Welcome | Screen::Unavailable(_), _) => {}
            (_, Touch::Finish) => self.end_visit(),
            // Whoever is at the screen now must not inherit the form's age or purposes.
            _ if is_form_abandoned => self.show_age_entry(AgeEntryPurpose::Donation),
            (Screen::Claim { .. } | Screen::Rejected { .. }, Touch::RejectWalk) => self.switch_to_other_walk(),
            _ => {
                self.claim_visit();
                self.handle_claimed_touch(touch);
            }
        }
    }

    fn handle_claimed_touch(&mut self, touch: Touch) {
        match (self.screen.clone(), touch) {
            (Screen::Walk(_) | Screen::Rejected { .. }, Touch::Back) | (Screen::Confirm(..), Touch::Decline) => {
                self.cancel_walk();
            }
            (Screen::Rejected { .. }, Touch::Retry) | (Screen::Confirm(..), Touch::RejectWalk) => {
                self.request_walk(self.state.goal);
            }
            (Screen::Rejected { walk, .. }, Touch::Next) if self.state.goal == WalkGoal::Estimate => {
                self.record_outcome(VisitOutcome::Silhouette);
                self.state.passes.clear();
                let result = Arc::new(VisitResult::from_walks_without_estimate(vec![walk]));
                self.show_first_result(ResultScreen::new(ResultPage::Measures, result));
            }
            (Screen::Claim { result, digits }, Touch::Next) => self.show_first_result(ResultScreen {
                age_statement: parse_stated_age(&digits).map(|age| AgeStatement {
                    age,
                    is_after_reveal: false,
                }),
                ..ResultScreen::new(ResultPage::Reveal, result)
            }),
            (Screen::AgeEntry { digits, purpose }, Touch::Next) if let Some(age) = parse_stated_age(&digits) => {
                self.submit_age(age, purpose);
            }
            (Screen::AgeEntry { .. }, Touch::Back) => self.restore_result(),
            (Screen::Claim { .. } | Screen::AgeEntry { .. }, _) => self.edit_age_digits(touch),
            (Screen::Result(_), _) => self.handle_result_touch(touch),
            (Screen::Consent(_), _) => self.handle_consent_touch(touch),
            (Screen::Guardian { .. }, _) => self.handle_guardian_touch(touch),
            (Screen::Confirm(result, _), Touch::ConfirmWalk) => self.save_donation(result),
            (Screen::Receipt(_), Touch::Next) => self.dismiss_receipt(),
            (Screen::Receipt(_), Touch::ExtendTimeout) => self.screen_entry_time = self.now,
            (Screen::Receipt(screen), Touch::Print) if self.config.has_printer => {
                self.screen = Screen::Receipt(ReceiptScreen {
                    is_printed: true,
                    ..screen
                });
            }
            (Screen::CodeEntry { .. }, _) => self.handle_code_entry_touch(touch),
            (Screen::Record { .. }, _) => self.handle_record_touch(touch),
            _ => {}
        }
    }

    fn claim_visit(&mut self) {
        self.state.is_claimed = true;
        if let Some(outcome) = self.state.deferred_outcome.take() {
            self.record_outcome(outcome);
        }
    }

    /// A consent form restarts, so that the record holds the wording that was shown when each purpose was chosen.
    fn select_language(&mut self, language_index: usize) {
        if language_index >= self.config.terms.len() || language_index == self.state.language_index {
            return;
        }
        self.state.language_index = language_index;
        if let Screen::Consent(form) = &self.screen {
            self.show_consent_form(form.age_statement);
        }
    }

    /// Replaces a walk that is not the visitor's with the other candidate. Without one, starts again.
    fn switch_to_other_walk(&mut self) {
        match self.state.alternative_attempt.take() {
            _ if self.state.goal != WalkGoal::Estimate => {}
            Some(attempt) => self.start_from_attempt(attempt),
            None => {
                let language_index = self.state.language_index;
                self.end_visit();
                self.state.language_index = language_index;
            }
        }
    }

    fn show_first_result(&mut self, screen: ResultScreen) {
        self.state.alternative_attempt = None;
        self.show_screen(Screen::Result(screen));
    }

    pub(super) fn show_age_entry(&mut self, purpose: AgeEntryPurpose) {
        let digits = String::new();
        self.show_screen(Screen::AgeEntry { digits, purpose });
    }

    fn edit_age_digits(&mut self, touch: Touch) {
        let (Screen::Claim { digits, .. } | Screen::AgeEntry { digits, .. }) = &mut self.screen else {
            return;
        };
        match touch {
            Touch::Key(digit @ '0'..='9') if parse_stated_age(&format!("{digits}{digit}")).is_some() => {
                digits.push(digit)
            }
            Touch::Delete => _ = digits.pop(),
            _ => {}
        }
    }

    fn submit_age(&mut self, age: StatedAge, purpose: AgeEntryPurpose) {
        let Some(screen) = &mut self.state.suspended_result else {
            return self.end_visit();
        };
        // An age that repeats the sealed one was not influenced by the estimate.
        let age_statement = (screen.age_statement)
            .filter(|previous| previous.age == age)
            .unwrap_or(AgeStatement {
                age,
                is_after_reveal: true,
            });
        screen.age_statement = Some(age_statement);
        match purpose {
            AgeEntryPurpose::Verdict => self.restore_result(),
            AgeEntryPurpose::Donation => self.show_consent_form(age_statement),
        }
    }

    fn handle_result_touch(&mut self, touch: Touch) {
        let Screen::Result(screen) = &mut self.screen else {
            return;
        };
        let age_statement = screen.age_statement;
        match (screen.page, touch) {
            (ResultPage::Reveal, Touch::Next) => {
                self.play_sound(SoundEffect::Reveal);
                self.show_page(ResultPage::Verdict);
            }
            (ResultPage::Reveal, _) => {}
            (ResultPage::Verdict, Touch::EnterAge) if age_statement.is_none() => {
                self.show_age_entry(AgeEntryPurpose::Verdict);
            }
            (_, Touch::Donate) if screen.is_donatable() => self.start_donation(age_statement),
            (ResultPage::ChallengeSelection, Touch::Challenge(challenge)) => {
                // Two people will have walked, and both will be at the screen.
                if challenge == Challenge::Friend {
                    self.state.ownership = WalkOwnership::Uncertain;
                }
                self.play_sound(SoundEffect::Start);
                self.request_walk(WalkGoal::Challenge(challenge));
            }
            (ResultPage::Poster, Touch::ShowOnWall) if !screen.is_on_wall => {
                screen.is_on_wall = true;
                self.state.wall_result = Some(screen.result.clone());
                let record_id = screen.save_status.get_record_id();
                self.effects
                    .push(VisitEffect::ShowOnWall(screen.result.clone(), record_id));
            }
            (ResultPage::Poster, Touch::Print) if self.config.has_printer => screen.is_printed = true,
            _ if let Some(page) = select_target_page(screen, touch) => self.show_page(page),
            _ => {}
        }
    }

    fn handle_code_entry_touch(&mut self, touch: Touch) {
        let Screen::CodeEntry { input, error } = &mut self.screen else {
            return;
        };
        match touch {
            Touch::Key(symbol) if input.len() < Receipt::LENGTH && RECEIPT_ALPHABET.contains(symbol) => {
                input.push(symbol);
                *error = None;
            }
            Touch::Delete => {
                input.pop();
                *error = None;
            }
            Touch::Next | Touch::Erase if !input.is_empty() => match input.parse() {
                Ok(receipt) if touch == Touch::Next => self.send_request(VisitRequest::FindRecord(receipt)),
                Ok(receipt) if *error == Some(LookupError::Unreadable) => {
                    self.send_request(VisitRequest::EraseRecord(receipt))
                }
                Ok(_) => {}
                Err(_) => *error = Some(LookupError::Mistyped),
            },
            _ => {}
        }
    }

    fn handle_record_touch(&mut self, touch: Touch) {
        let Screen::Record {
            receipt,
            is_confirming_erasure,
            ..
        } = &mut self.screen
        else {
            return;
        };
        match touch {
            Touch::Erase if *is_confirming_erasure => {
                let request = VisitRequest::EraseRecord(*receipt);
                self.send_request(request);
            }
            Touch::Erase | Touch::Back => {
                *is_confirming_erasure = touch == Touch::Erase;
                self.screen_entry_time = self.now;
            }
            _ => {}
        }
    }
}

/// The page that `touch` navigates to, skipping pages that the result has no data for.
fn select_target_page(screen: &ResultScreen, touch: Touch) -> Option<ResultPage> {
    use ResultPage::{Belongings, ChallengeSelection, Comparison, Measures, Poster, Verdict};
    let has_several_walks = screen.result.walks.len() > 1;
    match (screen.page, touch) {
        (_, Touch::OpenChallenges) => Some(ChallengeSelection),
        (Verdict, Touch::Next) | (Measures, Touch::Back) if has_several_walks => Some(Belongings),
        (Belongings | Measures | ChallengeSelection, Touch::Back) if screen.result.is_measured => Some(Verdict),
        (Verdict | Belongings, Touch::Next) | (ChallengeSelection | Comparison | Poster, Touch::Back) => Some(Measures),
        (Measures | Comparison, Touch::Next) => Some(Poster),
        _ => None,
    }
}

fn parse_stated_age(digits: &str) -> Option<StatedAge> {
    digits
        .parse()
        .ok()
        .filter(|years| StatedAge::VALID_RANGE.contains(years))
        .map(StatedAge)
}
