//! The review tab: steps through donated walks, flagged ones first. It never displays an earlier review, so that two
//! reviews of a record are independent.

use eframe::egui::Rect;

use super::controls::ConfirmationChoice;
use super::record_panels::{draw_erasure_confirmation, draw_record_preview, format_donor_summary};
use super::texts::{format_carrying_label, get_titled_text};
use crate::gait::CarryingLabel;
use crate::station::{ReviewDecision, StaffCommand};
use crate::store::RecordSummary;
use crate::ui::theme::{BODY_FONT_SIZE, SMALL_FONT_SIZE};
use crate::ui::widgets::{ButtonKind, Canvas, split_into_grid, split_off_bottom};

#[derive(Default)]
pub struct ReviewTab {
    carrying_label: Option<CarryingLabel>,
    /// The [`RecordSummary::number`] of the record whose erasure awaits confirmation.
    pending_erasure_number: Option<u32>,
}

impl ReviewTab {
    pub fn draw_tab(&mut self, canvas: &mut Canvas) {
        let staff_view = &canvas.view.staff;
        let Some(pending_count) = staff_view.pending_review_count else {
            return;
        };
        let Some(record) = &staff_view.record else {
            let (title, description) = get_titled_text(canvas.language, "staff-review-done");
            return canvas.draw_message(canvas.get_body_rect(), &title, &description);
        };
        let summary = &record.summary;
        canvas.set_tab_page((summary.number, self.pending_erasure_number));
        let (preview_rect, mut side_rect) = canvas.split_body(0.42);
        draw_record_preview(canvas, preview_rect, record);
        if self.pending_erasure_number == Some(summary.number) {
            match draw_erasure_confirmation(canvas, side_rect, summary) {
                Some(ConfirmationChoice::Confirm) => self.submit_decision(canvas, ReviewDecision::Erase),
                Some(ConfirmationChoice::Cancel) => self.pending_erasure_number = None,
                None => {}
            }
            return;
        }
        let decisions_rect = split_off_bottom(&mut side_rect, 68.0);
        let labels_rect = split_off_bottom(&mut side_rect, 140.0);
        draw_review_prompt(canvas, side_rect, summary, pending_count);
        self.draw_label_buttons(canvas, labels_rect);
        self.draw_decision_buttons(canvas, decisions_rect, summary.number);
    }

    fn draw_label_buttons(&mut self, canvas: &mut Canvas, rect: Rect) {
        for (label, button_rect) in CarryingLabel::ALL.into_iter().zip(split_into_grid(rect, 4, 2, 8.0)) {
            let is_selected = self.carrying_label == Some(label);
            let text = format_carrying_label(canvas.language, label);
            if canvas.draw_button(button_rect, &text, ButtonKind::Toggle { is_selected }) {
                self.carrying_label = if is_selected { None } else { Some(label) };
            }
        }
    }

    fn draw_decision_buttons(&mut self, canvas: &mut Canvas, rect: Rect, record_number: u32) {
        let buttons = [
            ("staff-erase", ReviewDecision::Erase),
            ("staff-review-skip", ReviewDecision::Skip),
            ("staff-review-reject", ReviewDecision::Reject),
            ("staff-review-accept", ReviewDecision::Accept),
        ];
        let button_rects = split_into_grid(rect, buttons.len(), 1, 8.0);
        for ((message_id, decision), button_rect) in buttons.into_iter().zip(button_rects) {
            if canvas.draw_console_button(button_rect, message_id, ButtonKind::Secondary) {
                match decision {
                    ReviewDecision::Erase => self.pending_erasure_number = Some(record_number),
                    _ => self.submit_decision(canvas, decision),
                }
            }
        }
    }

    /// Also resets the tab for the next record.
    fn submit_decision(&mut self, canvas: &mut Canvas, decision: ReviewDecision) {
        canvas.emit_staff_command(StaffCommand::ReviewRecord(decision, self.carrying_label));
        *self = Self::default();
    }
}

fn draw_review_prompt(canvas: &mut Canvas, rect: Rect, summary: &RecordSummary, pending_count: usize) {
    let language = canvas.language;
    let count_text = language.format_message("staff-review-left", [("count", pending_count.into())]);
    let range_text = summary.estimate.map_or_default(|age| {
        let arguments = [("low", age.low.floor().into()), ("high", age.high.floor().into())];
        language.format_message("staff-review-range", arguments)
    });
    let flag_text = if summary.review.is_flagged {
        language.get_text("staff-review-flagged")
    } else {
        String::new()
    };
    // The suggested label is displayed but not preselected, so that every stored label is a reviewer's choice.
    let suggestion_text = canvas.view.staff.suggested_carrying.map_or_default(|label| {
        let label_text = format_carrying_label(language, label);
        language.format_message("staff-review-suggestion", [("label", label_text.into())])
    });
    let question = language.get_text("staff-review-question");
    let prompt = format!("{count_text} {range_text}\n{question} {suggestion_text}");
    let title_style = canvas.create_text_style(BODY_FONT_SIZE + 4.0).with_bold_font();
    let prompt_style = canvas.create_text_style(SMALL_FONT_SIZE + 2.0);
    let flag_style = prompt_style.with_bold_font().with_colour(canvas.theme.accent);
    canvas.draw_paragraphs(
        rect,
        &[
            (&format_donor_summary(language, summary), title_style),
            (&flag_text, flag_style),
            (&prompt, prompt_style),
        ],
    );
}
