//! The records tab: looks up a record by its receipt code, then erases or copies it.

use std::sync::Arc;

use eframe::egui::Rect;

use super::controls::{ConfirmationChoice, DialogState, apply_keypad_input};
use super::record_panels::{draw_erasure_confirmation, draw_record_preview, draw_record_text, format_donor_summary};
use super::record_search::RecordSearchForm;
use crate::settings::language::Language;
use crate::station::StaffCommand;
use crate::station::staff::StaffNotice;
use crate::store::exchange::donor_copy::format_local_time;
use crate::store::{LegalBasis, Record};
use crate::ui::widgets::{ButtonKind, Canvas, format_partial_code, split_into_grid, split_off_bottom};
use crate::visit::Signer;
use crate::visit::receipt::Receipt;

#[derive(Default)]
pub struct RecordsTab {
    code_input: String,
    /// The code of the latest lookup.
    requested_receipt: Option<Receipt>,
    search_form: Option<RecordSearchForm>,
    is_confirming_erasure: bool,
}

#[derive(Debug, Hash)]
enum RecordsTabPage {
    CodeEntry,
    Search,
    Details,
    ErasureConfirmation,
    AbsentRecord,
}

enum RecordMenuItem {
    Back,
    CopyToUsb,
    Erase,
}

impl RecordsTab {
    pub fn draw_tab(&mut self, canvas: &mut Canvas) {
        let staff_view = &canvas.view.staff;
        // Ignore the review tab's record, which stays in the view until the station has handled `ClearView`.
        let record = staff_view
            .record
            .as_ref()
            .filter(|_| staff_view.pending_review_count.is_none());
        self.is_confirming_erasure &= record.is_some();
        let absent_receipt = self
            .requested_receipt
            .filter(|receipt| staff_view.notice == Some(StaffNotice::from_absent_record(receipt.to_record_id())));
        match (record, &mut self.search_form) {
            (Some(record), _) if self.is_confirming_erasure => self.draw_erasure_page(canvas, record),
            (Some(record), _) => self.draw_details_page(canvas, record),
            (None, Some(search_form)) => {
                canvas.set_tab_page(RecordsTabPage::Search);
                if search_form.draw_dialog(canvas) == DialogState::Closed {
                    self.search_form = None;
                }
            }
            (None, None) => match absent_receipt {
                Some(receipt) => draw_absent_record_page(canvas, receipt),
                None => self.draw_code_entry_page(canvas),
            },
        }
    }

    fn draw_code_entry_page(&mut self, canvas: &mut Canvas) {
        canvas.set_tab_page(RecordsTabPage::CodeEntry);
        let (mut prompt_rect, keypad_rect) = canvas.split_body(0.42);
        let button_row_rect = split_off_bottom(&mut prompt_rect, 68.0);
        let touches = canvas.draw_receipt_keypad(keypad_rect, &canvas.language.get_text("staff-delete"));
        let is_enter_pressed = apply_keypad_input(&mut self.code_input, &touches, Receipt::LENGTH);
        let receipt = self.code_input.parse::<Receipt>().ok();
        let description_id = if self.code_input.len() == Receipt::LENGTH && receipt.is_none() {
            "staff-find-mistyped"
        } else {
            "staff-find-about"
        };
        canvas.draw_input_prompt(
            prompt_rect,
            &canvas.language.get_text("staff-find-title"),
            &canvas.language.get_text(description_id),
            &format_partial_code(&self.code_input),
        );

        let button_rects: Vec<Rect> = split_into_grid(button_row_rect, 2, 1, 12.0).collect();
        if canvas.draw_console_button(button_rects[0], "staff-receipt-lost", ButtonKind::Secondary) {
            self.search_form = Some(RecordSearchForm::new());
        }
        let is_find_clicked = canvas.draw_console_button(
            button_rects[1],
            "staff-find",
            ButtonKind::from_enabled(receipt.is_some()),
        );
        if (is_find_clicked || is_enter_pressed)
            && let Some(receipt) = receipt
        {
            canvas.emit_staff_command(StaffCommand::OpenRecord(receipt.to_record_id()));
            self.requested_receipt = Some(receipt);
            self.code_input.clear();
        }
    }

    fn draw_details_page(&mut self, canvas: &mut Canvas, record: &Arc<Record>) {
        canvas.set_tab_page(RecordsTabPage::Details);
        let (preview_rect, side_rect) = canvas.split_body(0.42);
        draw_record_preview(canvas, preview_rect, record);
        let summary = &record.summary;
        let language = canvas.language;
        let retention_text = match summary.expiry_time {
            Some(time) => language.format_message("staff-kept-until", [("time", format_local_time(time).into())]),
            None => language.get_text("staff-kept-until-erased"),
        };
        let details = format!(
            "{}\n{}\n{retention_text}",
            format_local_time(summary.creation_time),
            format_legal_basis(language, &record.body.legal_basis),
        );
        draw_record_text(canvas, side_rect, &format_donor_summary(language, summary), &details);
        let items = [
            ("staff-back", RecordMenuItem::Back),
            ("staff-copy", RecordMenuItem::CopyToUsb),
            ("staff-erase", RecordMenuItem::Erase),
        ];
        match canvas.draw_console_menu(side_rect, &items) {
            Some(RecordMenuItem::Back) => canvas.emit_staff_command(StaffCommand::CloseRecord),
            Some(RecordMenuItem::CopyToUsb) => canvas.emit_staff_command(StaffCommand::CopyToUsb(summary.id)),
            Some(RecordMenuItem::Erase) => self.is_confirming_erasure = true,
            None => {}
        }
    }

    fn draw_erasure_page(&mut self, canvas: &mut Canvas, record: &Arc<Record>) {
        canvas.set_tab_page(RecordsTabPage::ErasureConfirmation);
        let (preview_rect, side_rect) = canvas.split_body(0.42);
        draw_record_preview(canvas, preview_rect, record);
        match draw_erasure_confirmation(canvas, side_rect, &record.summary) {
            Some(ConfirmationChoice::Confirm) => {
                canvas.emit_staff_command(StaffCommand::EraseRecord(record.summary.id))
            }
            Some(ConfirmationChoice::Cancel) => self.is_confirming_erasure = false,
            None => {}
        }
    }
}

/// Offers to withdraw a record that only another booth of the exchange can have.
fn draw_absent_record_page(canvas: &mut Canvas, receipt: Receipt) {
    canvas.set_tab_page(RecordsTabPage::AbsentRecord);
    let body_rect = canvas.get_body_rect();
    let title = canvas.language.get_text("staff-erase-title");
    let details = format!("{receipt}\n{}", canvas.language.get_text("staff-record-absent-about"));
    draw_record_text(canvas, body_rect, &title, &details);
    // The menu does not overlap the previous page's "Find" button, so that a double tap erases nothing.
    let (_, menu_rect) = canvas.split_body(0.42);
    let items = [
        ("staff-erase-confirm", ConfirmationChoice::Confirm),
        ("staff-erase-cancel", ConfirmationChoice::Cancel),
    ];
    match canvas.draw_console_menu(menu_rect, &items) {
        Some(ConfirmationChoice::Confirm) => {
            canvas.emit_staff_command(StaffCommand::EraseRecord(receipt.to_record_id()))
        }
        Some(ConfirmationChoice::Cancel) => canvas.emit_staff_command(StaffCommand::CloseRecord),
        None => {}
    }
}

fn format_legal_basis(language: &Language, legal_basis: &LegalBasis) -> String {
    match legal_basis {
        LegalBasis::Consent {
            wording,
            purposes,
            signer,
            ..
        } => {
            let message_id = if *signer == Signer::Visitor {
                "staff-visitor-agreed"
            } else {
                "staff-guardian-agreed"
            };
            let purposes_id = match (purposes.age, purposes.recognition) {
                (true, true) => "staff-purpose-both",
                (true, false) => "staff-purpose-age",
                (false, _) => "staff-purpose-recognition",
            };
            let arguments = [
                ("purposes", language.get_text(purposes_id).into()),
                ("version", (&wording.version).into()),
                ("language", (&wording.language).into()),
            ];
            language.format_message(message_id, arguments)
        }
        LegalBasis::Licence { source } => language.format_message("staff-licensed", [("source", source.into())]),
    }
}
