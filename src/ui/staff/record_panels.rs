//! Views of one record, shared by the records tab and the review tab.

use std::sync::Arc;

use eframe::egui::Rect;

use super::controls::ConfirmationChoice;
use crate::age::Gender;
use crate::settings::language::Language;
use crate::store::exchange::donor_copy::format_local_time;
use crate::store::{Record, RecordSummary};
use crate::ui::theme::{BODY_FONT_SIZE, SMALL_FONT_SIZE};
use crate::ui::widgets::Canvas;

pub fn format_donor_summary(language: &Language, summary: &RecordSummary) -> String {
    let stated_age = language.format_message("staff-stated-age", [("age", summary.age.0.into())]);
    format!("{stated_age}, {}", format_donor_features(language, summary))
}

/// Gender, height and estimate, which distinguish a donor from others of the same day and age.
pub fn format_donor_features(language: &Language, summary: &RecordSummary) -> String {
    let mut features = vec![language.get_text(match summary.gender {
        Some(Gender::Female) => "staff-female",
        Some(Gender::Male) => "staff-male",
        Some(Gender::Other) => "staff-other-gender",
        None => "staff-no-gender",
    })];
    if let Some(height_m) = summary.observation.measures.height_m {
        features.push(format!("{:.0} cm", 100.0 * height_m));
    }
    if let Some(age) = summary.estimate {
        features.push(language.format_message("staff-guessed", [("age", age.estimate.floor().into())]));
    }
    features.join(", ")
}

/// Plays the silhouettes of the record's first pass in a loop, beside the GEI of that pass.
pub fn draw_record_preview(canvas: &mut Canvas, rect: Rect, record: &Arc<Record>) {
    canvas.draw_surface(rect);
    let (animation_rect, gei_rect) = rect.shrink(12.0).split_left_right_at_fraction(0.5);
    let first_pass = &record.body.passes[0];
    let duration_s = first_pass
        .silhouettes
        .last()
        .map_or(1.0, |silhouette| silhouette.time_s.max(0.1));
    let time_s = canvas.get_elapsed_s() % duration_s;
    canvas.draw_silhouette_frame(
        animation_rect,
        record,
        &first_pass.silhouettes,
        time_s,
        canvas.theme.text,
    );
    canvas.draw_gei(gei_rect, record, &first_pass.gei, 1.0);
    canvas.output.is_animating = true;
}

/// Leaves room at the bottom of `rect` for a menu of three buttons.
pub fn draw_record_text(canvas: &mut Canvas, rect: Rect, title: &str, details: &str) {
    canvas.draw_paragraphs(
        rect.with_max_y(rect.bottom() - 250.0),
        &[
            (title, canvas.create_text_style(BODY_FONT_SIZE + 4.0).with_bold_font()),
            (details, canvas.create_text_style(SMALL_FONT_SIZE + 2.0)),
        ],
    );
}

/// Returns `None` until a button is clicked.
pub fn draw_erasure_confirmation(
    canvas: &mut Canvas,
    rect: Rect,
    summary: &RecordSummary,
) -> Option<ConfirmationChoice> {
    let details = format!(
        "{}\n{}",
        format_donor_summary(canvas.language, summary),
        format_local_time(summary.creation_time)
    );
    let title = canvas.language.get_text("staff-erase-title");
    draw_record_text(canvas, rect, &title, &details);
    // Cancel has the position of the previous page's "Erase" button, so that a double tap erases nothing.
    let items = [
        ("staff-erase-confirm", ConfirmationChoice::Confirm),
        ("staff-erase-cancel", ConfirmationChoice::Cancel),
    ];
    canvas.draw_console_menu(rect, &items).copied()
}
