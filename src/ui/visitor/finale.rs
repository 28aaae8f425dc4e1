//! A class's finale: everyone walking together in order of height, beside their average walk.

use std::sync::Arc;

use eframe::egui::{Rect, lerp};

use crate::ui::theme::{BODY_FONT_SIZE, TITLE_FONT_SIZE};
use crate::ui::widgets::chronophotograph::compute_gei_rect;
use crate::ui::widgets::stage::{FigureStyle, Stage};
use crate::ui::widgets::{ButtonKind, Canvas, TouchButton, split_into_grid, split_off_bottom, split_off_top};
use crate::visit::{AverageWalk, CapturedWalk, ClassFinale, Touch};

/// The distance between two walkers in a row, relative to the height of the tallest.
const SPACING_RATIO: f32 = 0.36;
const MAX_ROW_COUNT: usize = 6;
const ROW_GAP: f32 = 14.0;
/// The time over which the walkers appear, one after another.
const ENTRY_DURATION_S: f32 = 2.5;

pub fn draw_finale_screen(canvas: &mut Canvas, finale: &Arc<ClassFinale>) {
    draw_finale(canvas, canvas.get_body_rect(), finale);
    canvas.draw_button_bar(&[
        TouchButton::new("more-walkers", ButtonKind::Secondary, Touch::Back),
        TouchButton::new("finish", ButtonKind::Secondary, Touch::Finish),
    ]);
}

pub fn draw_finale(canvas: &mut Canvas, mut rect: Rect, finale: &Arc<ClassFinale>) {
    let title = (canvas.language).format_message("finale-title", [("count", finale.walks.len().into())]);
    let title_rect = split_off_top(&mut rect, if canvas.is_portrait() { 120.0 } else { 60.0 });
    canvas.draw_headline(title_rect, TITLE_FONT_SIZE, &title, "");
    if let Some(average) = &finale.average {
        let average_rect;
        (rect, average_rect) = canvas.split_rect(rect, if canvas.is_portrait() { 0.62 } else { 0.78 });
        draw_average_walk(canvas, average_rect, finale, average);
    }
    draw_walkers(canvas, rect, &finale.walks);
}

/// `walks` is ordered shortest first. It takes as many rows as make the figures largest.
fn draw_walkers(canvas: &mut Canvas, rect: Rect, walks: &[Arc<CapturedWalk>]) {
    let max_height_m = walks.last().map_or(1.0, |walk| walk.replay.height_m);
    let compute_figure_height = |row_count: usize| {
        let row_width_ratio = SPACING_RATIO * (walks.len().div_ceil(row_count) as f32 + 0.5);
        (rect.height() / row_count as f32 - ROW_GAP).min(rect.width() / row_width_ratio)
    };
    let row_count = (1..=MAX_ROW_COUNT)
        .max_by_key(|&row_count| compute_figure_height(row_count) as u32)
        .unwrap_or(1);
    let figure_height = compute_figure_height(row_count);
    let column_count = walks.len().div_ceil(row_count).max(1);
    let time_s = canvas.get_loop_time_s();
    let rows = walks
        .chunks(column_count)
        .zip(split_into_grid(rect, 1, row_count, ROW_GAP));
    for (row_index, (row, row_rect)) in rows.enumerate() {
        let stage = Stage::with_height(row_rect.with_min_y(row_rect.bottom() - figure_height), max_height_m);
        stage.draw_floor(canvas, rect.x_range());
        for (column_index, walk) in row.iter().enumerate() {
            let order_fraction = (row_index * column_count + column_index) as f32 / walks.len() as f32;
            let entry_s = order_fraction * ENTRY_DURATION_S;
            let colour = canvas.theme.compute_trail_colour(0.5 * (1.0 - order_fraction));
            let style =
                FigureStyle::new_translucent(colour, 0.7).with_opacity(canvas.animate_progress(entry_s, entry_s + 0.5));
            let x = lerp(rect.x_range(), (column_index as f32 + 0.75) / (row.len() as f32 + 0.5));
            let pose = walk.replay.get_pose(walk.replay.step_time_s + time_s);
            stage.with_origin_x(x).draw_pose(canvas, pose, style);
        }
    }
}

fn draw_average_walk(canvas: &mut Canvas, mut rect: Rect, finale: &Arc<ClassFinale>, average: &AverageWalk) {
    let style = canvas.create_text_style(BODY_FONT_SIZE - 2.0).with_centre_alignment();
    canvas.draw_text(
        split_off_bottom(&mut rect, 64.0),
        &canvas.language.get_text("average-walk"),
        style,
    );
    rect.min.y = rect.top().max(rect.bottom() - 1.5 * rect.width());
    let stage = Stage::with_height(rect, average.height_m);
    stage.draw_floor(canvas, rect.x_range());
    let step_phase = (canvas.get_loop_time_s() / average.step_duration_s).fract();
    let frame_index = (step_phase * average.frames.len() as f32) as usize;
    let texture = canvas.load_gei_texture(finale, frame_index, &average.frames[frame_index]);
    canvas.draw_faded_texture(compute_gei_rect(stage, average.height_m), texture, 1.0);
}
