//! Walk-through mode: the latest walker's result, beside those before it.

use eframe::egui::{Rect, vec2};

use super::rejection_texts::RejectionTexts;
use crate::settings::language::Language;
use crate::ui::theme::{
    BODY_FONT_SIZE, DISPLAY_FONT_SIZE, HEADLINE_FONT_SIZE, ITEM_SPACING, LABEL_FONT_SIZE, SMALL_FONT_SIZE,
};
use crate::ui::widgets::chronophotograph::{Chronophotograph, GEI_END_S, MERGE_START_S};
use crate::ui::widgets::stage::Stage;
use crate::ui::widgets::{
    AgeTexts, ButtonKind, Canvas, TouchButton, lane_view, split_into_grid, split_off_bottom, split_off_top,
};
use crate::visit::{ClassFinale, Touch, WalkThroughEntry};

const PREVIOUS_ENTRY_COUNT: usize = 3;
/// How long the row of poses is shown before it merges.
const STILL_DURATION_S: f32 = 0.7;

/// `entries` is ordered newest first.
pub fn draw_walk_through_screen(canvas: &mut Canvas, entries: &[WalkThroughEntry]) {
    draw_class(canvas, canvas.get_body_rect(), entries);
    if ClassFinale::is_available(entries) {
        canvas.draw_button_bar(&[TouchButton::new("finale", ButtonKind::Primary, Touch::ShowFinale)]);
    }
}

pub fn draw_class(canvas: &mut Canvas, mut rect: Rect, entries: &[WalkThroughEntry]) {
    canvas.draw_camera_notice(&mut rect, "parade-notice");
    let language = canvas.language;
    let Some((latest_entry, previous_entries)) = entries.split_first() else {
        let title_rect = split_off_top(&mut rect, if canvas.is_portrait() { 260.0 } else { 120.0 });
        lane_view::draw_idle_stage(canvas, rect);
        let description = language.get_text("parade-about");
        return canvas.draw_headline(
            title_rect,
            HEADLINE_FONT_SIZE,
            &language.get_text("welcome-title"),
            &description,
        );
    };
    let (latest_rect, history_rect) = canvas.split_rect(rect, 0.78);
    draw_latest_entry(canvas, latest_rect, latest_entry);
    let tile_rects = if canvas.is_portrait() {
        split_into_grid(history_rect, PREVIOUS_ENTRY_COUNT, 1, ITEM_SPACING)
    } else {
        split_into_grid(history_rect, 1, PREVIOUS_ENTRY_COUNT, ITEM_SPACING)
    };
    for (entry, rect) in previous_entries.iter().zip(tile_rects) {
        draw_previous_entry(canvas, rect, entry);
    }
}

fn format_caption(language: &Language, entry: &WalkThroughEntry) -> String {
    language.format_message("walker", [("number", entry.sequence_number.into())])
}

fn draw_latest_entry(canvas: &mut Canvas, rect: Rect, entry: &WalkThroughEntry) {
    let (gei_rect, text_rect) = canvas.split_rect(rect, if canvas.is_portrait() { 0.42 } else { 0.44 });
    let walk = entry.result.get_main_walk();
    let mut stage = Stage::new(gei_rect, walk.replay.height_m);
    stage.facing_sign = walk.replay.direction.get_sign() as f32;
    stage.draw_backdrop(canvas, gei_rect.x_range(), &walk.replay);
    let merge_end_s = STILL_DURATION_S + GEI_END_S - MERGE_START_S;
    let text_opacity = canvas.animate_progress(merge_end_s - 0.6, merge_end_s);
    let elapsed_s = match text_opacity {
        1.0 => GEI_END_S,
        _ => MERGE_START_S + (canvas.get_elapsed_s() - STILL_DURATION_S).max(0.0),
    };
    Chronophotograph::new(walk, stage, rect.x_range()).draw_animation(canvas, elapsed_s, stage.origin.x);

    let language = canvas.language;
    let create_style = |font_size| {
        canvas
            .create_text_style(font_size)
            .with_centre_alignment()
            .with_announcement()
    };
    let mut title_style = create_style(LABEL_FONT_SIZE + 10.0).with_bold_font();
    let (title, description) = match entry.rejection {
        None if entry.result.age.is_none() => (language.get_text("no-guess"), language.get_text("no-guess-about")),
        None => {
            title_style = create_style(1.5 * DISPLAY_FONT_SIZE)
                .with_bold_font()
                .with_colour(canvas.theme.accent);
            let texts = AgeTexts::new(language, &entry.result);
            (texts.estimate, texts.range)
        }
        Some(reason) => {
            let texts = RejectionTexts::new(language, reason);
            (texts.title, texts.hint)
        }
    };
    let caption_style = create_style(LABEL_FONT_SIZE);
    let description_style = create_style(BODY_FONT_SIZE).with_colour(canvas.theme.muted_text);
    let mut title_rect = text_rect.shrink2(vec2(0.0, 0.06 * text_rect.height()));
    let caption_rect = split_off_top(&mut title_rect, 44.0);
    let description_rect = split_off_bottom(&mut title_rect, 0.34 * text_rect.height());
    canvas.painter.set_opacity(text_opacity);
    canvas.draw_text(caption_rect, &format_caption(language, entry), caption_style);
    canvas.draw_text(title_rect, &title, title_style);
    canvas.draw_text(description_rect, &description, description_style);
    canvas.painter.set_opacity(1.0);
}

fn draw_previous_entry(canvas: &mut Canvas, rect: Rect, entry: &WalkThroughEntry) {
    let (image_rect, text_rect) = rect.split_left_right_at_fraction(0.4);
    let walk = entry.result.get_main_walk();
    canvas.draw_gei(image_rect, walk, &walk.gei, 0.8);
    let caption_style = canvas.create_text_style(SMALL_FONT_SIZE).with_centre_alignment();
    let age_style = (canvas.create_text_style(LABEL_FONT_SIZE + 12.0).with_bold_font())
        .with_centre_alignment()
        .with_colour(canvas.theme.accent);
    let paragraphs = [
        (&*format_caption(canvas.language, entry), caption_style),
        (&AgeTexts::new(canvas.language, &entry.result).estimate, age_style),
    ];
    canvas.draw_paragraphs(text_rect, &paragraphs);
}
