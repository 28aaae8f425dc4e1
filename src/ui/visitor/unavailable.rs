//! The screens of an unavailable booth, and the inactivity warning.

use eframe::egui::{Color32, Rect, Stroke, vec2};

use crate::io::clock::MonotonicTime;
use crate::ui::theme::{BODY_FONT_SIZE, TITLE_FONT_SIZE};
use crate::ui::widgets::{ButtonKind, Canvas, TouchButton};
use crate::visit::{TIMEOUT_WARNING_S, Touch, UnavailableReason};

pub fn draw_unavailable_screen(canvas: &mut Canvas, reason: &UnavailableReason) {
    let rect = canvas.get_full_body_rect();
    match reason {
        UnavailableReason::Closed => {
            canvas
                .painter
                .rect_filled(canvas.painter.clip_rect(), 0.0, Color32::BLACK);
        }
        UnavailableReason::InvalidSettings(error) => {
            let description = format!("{}\n\n{error}", canvas.language.get_text("bad-settings"));
            canvas.draw_message(rect, &canvas.language.get_text("back-soon"), &description);
        }
        UnavailableReason::CameraNotReady | UnavailableReason::Paused => {
            // This screen has no language buttons, so it shows one line per language.
            let languages = &canvas.view.appearance.languages;
            let texts: Vec<String> = languages
                .iter()
                .map(|language| language.get_text("back-soon"))
                .collect();
            let title_style = canvas
                .create_text_style(TITLE_FONT_SIZE + 12.0)
                .with_bold_font()
                .with_centre_alignment();
            let translation_style = canvas
                .create_text_style(BODY_FONT_SIZE + 6.0)
                .with_centre_alignment()
                .with_colour(canvas.theme.muted_text);
            let styles = std::iter::once(title_style).chain(std::iter::repeat(translation_style));
            let paragraphs: Vec<_> = texts.iter().map(String::as_str).zip(styles).collect();
            canvas.draw_paragraphs(rect, &paragraphs);
        }
    }
}

pub fn draw_timeout_warning(canvas: &mut Canvas, deadline: MonotonicTime) {
    let body_rect = canvas.get_body_rect();
    let (text_rect, lower_rect) = body_rect.split_top_bottom_at_fraction(0.7);
    let title = canvas.language.get_text("still-there");
    let description = canvas.language.get_text("still-there-about");
    canvas.draw_message(text_rect, &title, &description);
    let track_rect = Rect::from_center_size(lower_rect.center_top(), vec2(0.6 * body_rect.width(), 20.0));
    let remaining_fraction = deadline.get_seconds_since(canvas.now) / TIMEOUT_WARNING_S;
    draw_remaining_time(canvas, track_rect, remaining_fraction as f32);
    canvas.draw_button_bar(&[
        TouchButton::new("start-again", ButtonKind::Secondary, Touch::Finish),
        TouchButton::new("more-time", ButtonKind::Primary, Touch::ExtendTimeout),
    ]);
}

/// Draws a bar that shrinks, because a number could be misread as an age or as part of a receipt code.
pub fn draw_remaining_time(canvas: &mut Canvas, track_rect: Rect, remaining_fraction: f32) {
    canvas.output.is_animating |= !canvas.is_motion_reduced();
    canvas.draw_surface(track_rect);
    let width = remaining_fraction.clamp(0.0, 1.0) * track_rect.width();
    canvas.draw_panel(
        track_rect.with_max_x(track_rect.left() + width),
        canvas.theme.accent,
        Stroke::NONE,
    );
}
