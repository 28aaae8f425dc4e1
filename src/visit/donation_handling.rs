//! A donation: the consent form, a guardian's confirmation, the save and the receipt.

use std::sync::Arc;

use super::machine::Visit;
use super::ownership::WalkOwnership;
use super::{
    AgeEntryPurpose, AgeStatement, Consent, Donation, DonorForm, PIN_LENGTH_RANGE, Purpose, Purposes, ReceiptScreen,
    ResultPage, ResultScreen, SaveStatus, Screen, Signer, Touch, VisitEffect, VisitRequest, VisitResult, WalkGoal,
};

impl Visit {
    /// Asks for the age unless `age_statement` is known to be that of the person at the screen.
    pub(super) fn start_donation(&mut self, age_statement: Option<AgeStatement>) {
        match age_statement.filter(|_| self.state.ownership == WalkOwnership::Continuous) {
            _ if self.config.terms[self.state.language_index].is_none() => {}
            Some(age_statement) => self.show_consent_form(age_statement),
            None => self.show_age_entry(AgeEntryPurpose::Donation),
        }
    }

    /// Shows an empty form in the selected language, or the result if that language has no consent terms.
    pub(super) fn show_consent_form(&mut self, age_statement: AgeStatement) {
        let result = match (&self.screen, &self.state.suspended_result) {
            (Screen::Result(screen), _) | (_, Some(screen)) => screen.result.clone(),
            _ => return self.end_visit(),
        };
        let Some(terms) = self.config.terms[self.state.language_index].clone() else {
            return self.restore_result();
        };
        self.show_screen(Screen::Consent(DonorForm {
            terms,
            result,
            age_statement,
            gender: None,
            purposes: Purposes::default(),
        }));
    }

    pub(super) fn handle_consent_touch(&mut self, touch: Touch) {
        let Screen::Consent(form) = &mut self.screen else {
            return;
        };
        match touch {
            Touch::Toggle(Purpose::Age) => form.purposes.age = !form.purposes.age,
            Touch::Toggle(Purpose::Recognition) => form.purposes.recognition = !form.purposes.recognition,
            Touch::Gender(gender) => form.gender = (form.gender != Some(gender)).then_some(gender),
            Touch::EnterAge => self.show_age_entry(AgeEntryPurpose::Donation),
            Touch::Agree if form.purposes.has_any() => {
                let form = form.clone();
                self.submit_donor_form(form);
            }
            Touch::Decline => self.restore_result(),
            _ => {}
        }
    }

    fn submit_donor_form(&mut self, form: DonorForm) {
        if !form.needs_guardian() {
            self.grant_consent(form, Signer::Visitor);
        } else if form.terms.guardian_needs_pin {
            self.show_screen(Screen::Guardian {
                form,
                digit_count: 0,
                pin_result: None,
            });
        } else {
            self.grant_consent(form, Signer::Guardian);
        }
    }

    pub(super) fn handle_guardian_touch(&mut self, touch: Touch) {
        let Screen::Guardian {
            digit_count,
            pin_result,
            ..
        } = &mut self.screen
        else {
            return;
        };
        let pin = &mut self.state.pin;
        match touch {
            Touch::Key(digit @ '0'..='9') if pin.len() < *PIN_LENGTH_RANGE.end() => pin.push(digit),
            Touch::Delete => _ = pin.pop(),
            Touch::Next if PIN_LENGTH_RANGE.contains(digit_count) => {
                *digit_count = 0;
                let request = VisitRequest::VerifyPin(std::mem::take(pin));
                return self.send_request(request);
            }
            Touch::Decline => {
                // The child may have left to fetch staff.
                self.state.ownership = WalkOwnership::Uncertain;
                return self.restore_result();
            }
            _ => return,
        }
        *digit_count = pin.len();
        *pin_result = None;
    }

    /// Saves the walk in `form`, or asks for a new one if it may be another person's.
    pub(super) fn grant_consent(&mut self, form: DonorForm, signer: Signer) {
        self.state.consent = Some(Consent {
            terms: form.terms,
            purposes: form.purposes,
            signer,
            grant_time: self.now,
            age_statement: form.age_statement,
            gender: form.gender,
        });
        self.state.goal = WalkGoal::Donation;
        match self.state.ownership {
            // Another person may have made one of the passes.
            WalkOwnership::Continuous if form.result.walks.len() > 1 => {
                self.show_screen(Screen::Confirm(form.result, form.age_statement.age));
            }
            WalkOwnership::Continuous => self.save_donation(form.result),
            WalkOwnership::Uncertain => self.request_walk(WalkGoal::Donation),
        }
    }

    /// Moves the consent into the request, so that one consent stores at most one record.
    pub(super) fn save_donation(&mut self, result: Arc<VisitResult>) {
        let (Some(consent), Some(screen)) = (self.state.consent.take(), &mut self.state.suspended_result) else {
            return;
        };
        if !Arc::ptr_eq(&screen.result, &result) {
            *screen = ResultScreen::new(ResultPage::Poster, result.clone());
        }
        screen.page = ResultPage::Poster;
        screen.age_statement = Some(consent.age_statement);
        // The booth may have stopped taking donations since the form was opened.
        if self.config.terms.iter().all(Option::is_none) {
            self.record_save_status(SaveStatus::Failed);
            return self.restore_result();
        }
        self.send_request(VisitRequest::SaveDonation(Box::new(Donation { consent, result })));
        self.show_screen(Screen::Receipt(ReceiptScreen {
            receipt: None,
            is_printed: false,
        }));
    }

    /// Links an entry on the wall to the new record, so that an erasure removes it.
    pub(super) fn record_save_status(&mut self, save_status: SaveStatus) {
        let record_id = save_status.get_record_id();
        self.state.has_donation |= record_id.is_some();
        if let Some(screen) = &mut self.state.suspended_result {
            screen.save_status = save_status;
        }
        if let Some(result) = self.state.wall_result.clone() {
            self.effects.push(VisitEffect::ShowOnWall(result, record_id));
        }
    }

    /// Advances from a receipt to the result. Does nothing unless a receipt is shown.
    pub(super) fn dismiss_receipt(&mut self) {
        if matches!(self.screen, Screen::Receipt(ReceiptScreen { receipt: Some(_), .. })) {
            self.restore_result();
        }
    }
}
