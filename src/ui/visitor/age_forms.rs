//! The screens on which a visitor may type their age: before the reveal, and after it.

use eframe::egui::{Rect, Shape, Stroke};

use crate::ui::theme::{BODY_FONT_SIZE, HEADLINE_FONT_SIZE, ITEM_SPACING, TITLE_FONT_SIZE};
use crate::ui::widgets::stage::draw_walker_in_place;
use crate::ui::widgets::{ButtonKind, Canvas, TouchButton, split_off_top};
use crate::visit::{AgeEntryPurpose, Touch, VisitResult};

pub fn draw_claim_screen(canvas: &mut Canvas, result: &VisitResult, digits: &str) {
    let language = canvas.language;
    let mut body_rect = canvas.get_body_rect();
    // A walk leads here without the welcome, which has the same notice.
    body_rect.max.y += ITEM_SPACING;
    canvas.draw_camera_notice(&mut body_rect, "notice");
    let (mut stage_rect, mut input_rect) = canvas.split_rect(body_rect, if canvas.is_portrait() { 0.47 } else { 0.6 });
    let title_rect = split_off_top(&mut stage_rect, 60.0);
    draw_walker_in_place(canvas, stage_rect, &result.get_main_walk().replay);
    canvas.draw_headline(title_rect, TITLE_FONT_SIZE, &language.get_text("claim-title"), "");

    let (prompt_rect, field_rect) = split_off_top(&mut input_rect, 112.0).split_left_right_at_fraction(0.68);
    let prompt_style = canvas.create_text_style(BODY_FONT_SIZE - 2.0).with_announcement();
    canvas.draw_text(prompt_rect, &language.get_text("claim-about"), prompt_style);
    draw_digits(canvas, field_rect.shrink(8.0), digits);
    draw_visitor_keypad(canvas, input_rect);
    let reveal_id = if digits.is_empty() { "reveal" } else { "seal" };
    canvas.draw_button_bar(&[
        TouchButton::new("not-me", ButtonKind::Secondary, Touch::RejectWalk),
        TouchButton::new(reveal_id, ButtonKind::Primary, Touch::Next),
    ]);
}

fn draw_digits(canvas: &mut Canvas, rect: Rect, digits: &str) {
    let (text, colour) = match digits {
        "" => ("?", canvas.theme.outline),
        _ => (digits, canvas.theme.accent),
    };
    canvas.draw_shape(Shape::hline(rect.x_range(), rect.bottom(), Stroke::new(3.0, colour)));
    let style = canvas.create_text_style(HEADLINE_FONT_SIZE).with_bold_font();
    canvas.draw_text(rect, text, style.with_centre_alignment().with_colour(colour));
}

pub fn draw_age_form(canvas: &mut Canvas, digits: &str, purpose: AgeEntryPurpose) {
    let (prompt_rect, keypad_rect) = canvas.split_body(0.5);
    let description_id = match purpose {
        AgeEntryPurpose::Verdict => "age-about-verdict",
        AgeEntryPurpose::Donation => "age-about",
    };
    let title = canvas.language.get_text("age-title");
    canvas.draw_input_prompt(prompt_rect, &title, &canvas.language.get_text(description_id), digits);
    draw_visitor_keypad(canvas, keypad_rect);
    canvas.draw_button_bar(&[
        TouchButton::new("back", ButtonKind::Secondary, Touch::Back),
        TouchButton::new("next", ButtonKind::from_enabled(!digits.is_empty()), Touch::Next),
    ]);
}

fn draw_visitor_keypad(canvas: &mut Canvas, rect: Rect) {
    for touch in canvas.draw_numeric_keypad(rect, &canvas.language.get_text("delete")) {
        canvas.emit_touch(touch);
    }
}
