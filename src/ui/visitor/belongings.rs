//! The page that compares the pass with belongings to those without.

use std::sync::Arc;

use eframe::egui::{Rect, vec2};

use crate::ui::theme::{BODY_FONT_SIZE, ITEM_SPACING, TITLE_FONT_SIZE};
use crate::ui::widgets::{ButtonKind, Canvas, TouchButton, split_into_grid, split_off_bottom, split_off_top};
use crate::visit::{Touch, VisitResult};

pub fn draw_belongings_page(canvas: &mut Canvas, result: &Arc<VisitResult>) {
    let mut body_rect = canvas.get_body_rect();
    let carrying_walk = &result.walks[0];
    let baseline_gei = &result.get_main_walk().gei;
    let body_style = canvas.create_text_style(BODY_FONT_SIZE).with_centre_alignment();
    canvas.draw_text(
        split_off_top(&mut body_rect, 64.0),
        &canvas.language.get_text("belongings-title"),
        canvas
            .create_text_style(TITLE_FONT_SIZE - 6.0)
            .with_announcement()
            .with_bold_font()
            .with_centre_alignment(),
    );
    let description_rect = split_off_bottom(&mut body_rect, if canvas.is_portrait() { 100.0 } else { 60.0 });
    canvas.draw_text(
        description_rect,
        &canvas.language.get_text("belongings-about"),
        body_style,
    );
    let tile_rects: Vec<Rect> = if canvas.is_portrait() {
        let row_rects: Vec<Rect> = split_into_grid(body_rect, 1, 2, ITEM_SPACING).collect();
        split_into_grid(row_rects[0], 2, 1, ITEM_SPACING)
            .chain([row_rects[1]])
            .collect()
    } else {
        split_into_grid(body_rect, 3, 1, ITEM_SPACING).collect()
    };
    let caption_ids = ["with-belongings", "without-belongings", "difference"];
    for (tile_index, (mut tile_rect, caption_id)) in tile_rects.into_iter().zip(caption_ids).enumerate() {
        let caption_rect = split_off_bottom(&mut tile_rect, 48.0).shrink2(vec2(ITEM_SPACING, 0.0));
        canvas.draw_text(caption_rect, &canvas.language.get_text(caption_id), body_style);
        let image_rect = tile_rect.with_min_y(tile_rect.top() + ITEM_SPACING);
        let fade_start_s = 0.5 * tile_index as f32;
        let opacity = canvas.animate_progress(fade_start_s, fade_start_s + 0.5);
        match tile_index {
            0 => canvas.draw_gei(image_rect, carrying_walk, &carrying_walk.gei, opacity),
            1 => canvas.draw_gei(image_rect, result, baseline_gei, opacity),
            _ => {
                canvas.draw_gei(image_rect, result, baseline_gei, 0.14 * opacity);
                canvas.draw_gei_difference(image_rect, carrying_walk, baseline_gei, opacity);
            }
        }
    }
    canvas.draw_button_bar(&[
        TouchButton::new("back", ButtonKind::Secondary, Touch::Back),
        TouchButton::new("next", ButtonKind::Primary, Touch::Next),
    ]);
}
