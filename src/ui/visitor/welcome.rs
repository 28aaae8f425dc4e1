//! The welcome screen.

use super::language_menu::draw_language_buttons;
use crate::ui::theme::{HEADLINE_FONT_SIZE, ITEM_SPACING};
use crate::ui::widgets::{
    ButtonKind, Canvas, TouchButton, lane_view, split_into_grid, split_off_bottom, split_off_top,
};
use crate::visit::Touch;

const LANGUAGE_BUTTON_HEIGHT: f32 = 56.0;

pub fn draw_welcome_screen(canvas: &mut Canvas) {
    let mut rect = canvas.get_body_rect();
    let languages = &canvas.view.appearance.languages;
    let row_count = if canvas.is_portrait() {
        languages.len().div_ceil(3)
    } else {
        1
    };
    let language_rect = (languages.len() > 1)
        .then(|| split_off_bottom(&mut rect, row_count as f32 * (LANGUAGE_BUTTON_HEIGHT + 8.0) - 8.0));
    rect.max.y += ITEM_SPACING / 2.0;
    canvas.draw_camera_notice(&mut rect, "notice");
    let title_rect = split_off_top(&mut rect, if canvas.is_portrait() { 260.0 } else { 120.0 });
    // The stage reaches behind the title, which only a tall walker's head passes.
    lane_view::draw_idle_stage(canvas, rect.with_min_y(rect.top() - 2.0 * ITEM_SPACING));
    let title = canvas.language.get_text("welcome-title");
    let lead = canvas.language.get_text("welcome-lead");
    canvas.draw_headline(title_rect, HEADLINE_FONT_SIZE, &title, &lead);

    // The start button is drawn first, so that it is first in focus order.
    let button_rects = canvas.lay_out_button_bar(2);
    let start_button = TouchButton::new("start", ButtonKind::Primary, Touch::Start);
    let record_button = TouchButton::new("my-record", ButtonKind::Secondary, Touch::OpenRecord);
    canvas.draw_touch_button(button_rects[1], start_button);
    if canvas.view.laptop.is_none() {
        canvas.draw_touch_button(button_rects[0], record_button);
    }
    if let Some(rect) = language_rect {
        draw_language_buttons(
            canvas,
            split_into_grid(rect, languages.len().div_ceil(row_count), row_count, 8.0),
        );
    }
}
