//! The screens on which a donor enters a receipt code, to view or erase their record.

use std::sync::Arc;

use eframe::egui::Rect;

use crate::ui::widgets::{ButtonKind, Canvas, TouchButton, format_partial_code};
use crate::visit::receipt::Receipt;
use crate::visit::{DonorRecord, ErasureResult, LookupError, Purpose, Touch};

pub fn draw_code_entry_screen(canvas: &mut Canvas, input: &str, error: Option<LookupError>) {
    let (prompt_rect, keypad_rect) = canvas.split_body(0.42);
    let description_id = match error {
        None => "code-about",
        Some(LookupError::Mistyped) => "code-mistyped",
        Some(LookupError::Unknown) => "code-unknown",
        Some(LookupError::Unreadable) => "code-unreadable",
    };
    canvas.draw_input_prompt(
        prompt_rect,
        &canvas.language.get_text("code-title"),
        &canvas.language.get_text(description_id),
        &format_partial_code(input),
    );
    for touch in canvas.draw_receipt_keypad(keypad_rect, &canvas.language.get_text("delete")) {
        canvas.emit_touch(touch);
    }
    let back_button = TouchButton::new("back", ButtonKind::Secondary, Touch::Finish);
    let submit_button = match error {
        Some(LookupError::Unreadable) => TouchButton::new("erase", ButtonKind::Secondary, Touch::Erase),
        _ => TouchButton::new(
            "next",
            ButtonKind::from_enabled(input.len() == Receipt::LENGTH),
            Touch::Next,
        ),
    };
    canvas.draw_button_bar(&[back_button, submit_button]);
}

pub fn draw_record_screen(canvas: &mut Canvas, record: &Arc<DonorRecord>) {
    let (image_rect, text_rect) = canvas.split_body(0.42);
    draw_record_gei(canvas, image_rect, record);
    let language = canvas.language;
    let summary = language.format_message(
        "record-about",
        [
            ("made", (&record.creation_date).into()),
            ("age", record.age.0.into()),
            ("expires", (&record.expiry_date).into()),
        ],
    );
    let purpose_list: String = [
        (Purpose::Age, "purpose-age"),
        (Purpose::Recognition, "purpose-recognition"),
    ]
    .into_iter()
    .filter(|&(purpose, _)| record.purposes.has_purpose(purpose))
    .map(|(_, message_id)| format!("\n• {}", language.get_text(message_id)))
    .collect();
    let description = format!("{summary}{purpose_list}\n\n{}", language.get_text("record-copy"));
    canvas.draw_message(text_rect, &language.get_text("record-title"), &description);
    canvas.draw_button_bar(&[
        TouchButton::new("finish", ButtonKind::Secondary, Touch::Finish),
        TouchButton::new("erase", ButtonKind::Secondary, Touch::Erase),
    ]);
}

pub fn draw_erasure_confirmation_screen(canvas: &mut Canvas, record: &Arc<DonorRecord>) {
    let (image_rect, text_rect) = canvas.split_body(0.42);
    draw_record_gei(canvas, image_rect, record);
    let title = canvas.language.get_text("erase-title");
    let description = canvas.language.get_text("erase-about");
    canvas.draw_message(text_rect, &title, &description);
    // "keep" has the position of the previous screen's "erase", so that a slow double tap erases nothing.
    canvas.draw_button_bar(&[
        TouchButton::new("erase-for-good", ButtonKind::Secondary, Touch::Erase),
        TouchButton::new("keep", ButtonKind::Secondary, Touch::Back),
    ]);
}

pub fn draw_erasure_result_screen(canvas: &mut Canvas, result: ErasureResult) {
    let title_id = match result {
        ErasureResult::Erased => "erased",
        ErasureResult::Queued => "erasure-queued",
        ErasureResult::Failed => "not-erased",
    };
    let title = canvas.language.get_text(title_id);
    let description = canvas.language.get_text(&format!("{title_id}-about"));
    canvas.draw_message(canvas.get_body_rect(), &title, &description);
    canvas.draw_button_bar(&[TouchButton::new("finish", ButtonKind::Primary, Touch::Finish)]);
}

fn draw_record_gei(canvas: &mut Canvas, rect: Rect, record: &Arc<DonorRecord>) {
    canvas.draw_gei(rect.shrink(24.0), record, &record.gei, 1.0);
}
