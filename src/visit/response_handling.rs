//! The transition for the response to each [`VisitRequest`](super::VisitRequest).

use super::machine::Visit;
use super::{LookupError, PinResult, SaveStatus, Screen, Signer, VisitResponse};

impl Visit {
    pub(super) fn handle_response(&mut self, response: VisitResponse) {
        match (&mut self.screen, response) {
            (Screen::WalkThrough(_) | Screen::Finale(_), VisitResponse::ResultComputed(result)) => {
                self.add_walk_through_entry(result, None)
            }
            (_, VisitResponse::ResultComputed(result)) => self.show_walk_result(result),
            (Screen::Guardian { form, .. }, VisitResponse::PinVerified(PinResult::Correct)) => {
                let form = form.clone();
                self.grant_consent(form, Signer::GuardianConfirmedByStaff);
            }
            (Screen::Guardian { pin_result, .. }, VisitResponse::PinVerified(result)) => *pin_result = Some(result),
            (Screen::Receipt(screen), VisitResponse::Saved(Some(receipt))) => {
                screen.receipt = Some(receipt);
                self.screen_entry_time = self.now;
                self.record_save_status(SaveStatus::Saved(receipt.to_record_id()));
            }
            (Screen::Receipt(_), VisitResponse::Saved(None)) => {
                self.record_save_status(SaveStatus::Failed);
                self.restore_result();
            }
            (Screen::CodeEntry { input, error }, VisitResponse::Found(Ok(record))) => match input.parse() {
                Ok(receipt) => self.show_screen(Screen::Record {
                    receipt,
                    record,
                    is_confirming_erasure: false,
                }),
                Err(_) => *error = Some(LookupError::Mistyped),
            },
            (Screen::CodeEntry { error, .. }, VisitResponse::Found(Err(lookup_error))) => *error = Some(lookup_error),
            (Screen::Record { .. } | Screen::CodeEntry { .. }, VisitResponse::ErasureCompleted(result)) => {
                self.show_screen(Screen::ErasureCompleted(result))
            }
            _ => {}
        }
    }
}
