//! The page with the walker's stride in slow motion, their measures, and a comparison with a bus.

use eframe::egui::{Rect, Shape, Stroke, StrokeKind, Vec2, lerp, pos2, vec2};

use super::body_annotations::{BodyAnnotations, STEP_ANNOTATION_HEIGHT};
use super::scrubber::draw_scrubber;
use crate::ui::theme::{BODY_FONT_SIZE, TITLE_FONT_SIZE};
use crate::ui::widgets::stage::{FigureStyle, Stage};
use crate::ui::widgets::{ButtonKind, Canvas, TouchButton, fit_aspect_ratio, split_off_bottom, split_off_top};
use crate::visit::{Touch, VisitResult};

const BUS_LENGTH_M: f64 = 12.0;
const BUS_WINDOW_COUNT: u32 = 7;

pub fn draw_measures_page(canvas: &mut Canvas, result: &VisitResult) {
    let (figure_rect, mut text_rect) = canvas.split_body(if canvas.is_portrait() { 0.6 } else { 0.64 });
    draw_stride(canvas, figure_rect, result);

    let language = canvas.language;
    let measures = &result.observation.measures;
    let title_id = if result.is_measured {
        "measures-title"
    } else {
        "portrait-title"
    };
    let title_rect = split_off_top(&mut text_rect, if canvas.is_portrait() { 56.0 } else { 110.0 });
    canvas.draw_headline(title_rect, TITLE_FONT_SIZE - 6.0, &language.get_text(title_id), "");
    canvas.draw_footnote(
        split_off_bottom(&mut text_rect, 56.0),
        &language.get_text("measures-about"),
    );
    let comparison = match (measures.step_length_m, measures.cadence_spm) {
        (Some(step_length_m), _) => {
            let step_count = (BUS_LENGTH_M / step_length_m).round() as u32;
            let bus_height = 0.55 * text_rect.height();
            draw_bus(canvas, split_off_top(&mut text_rect, bus_height), step_count);
            language.format_message("bus-steps", [("steps", step_count.into())])
        }
        (None, Some(cadence_spm)) => language.format_message("minute-steps", [("steps", cadence_spm.round().into())]),
        (None, None) => language.get_text("portrait-about"),
    };
    let style = canvas.create_text_style(BODY_FONT_SIZE + 2.0).with_centre_alignment();
    canvas.draw_text(text_rect, &comparison, style.with_announcement());

    let back_button = TouchButton::new("back", ButtonKind::Secondary, Touch::Back);
    let mut buttons = Vec::from_iter(result.is_measured.then_some(back_button));
    let challenge_id = if result.is_measured { "challenge" } else { "compare" };
    buttons.push(TouchButton::new(
        challenge_id,
        ButtonKind::Secondary,
        Touch::OpenChallenges,
    ));
    buttons.push(TouchButton::new("my-poster", ButtonKind::Primary, Touch::Next));
    canvas.draw_button_bar(&buttons);
}

fn draw_stride(canvas: &mut Canvas, mut rect: Rect, result: &VisitResult) {
    let walk = result.get_main_walk();
    let replay = &walk.replay;
    rect.max.y += 12.0;
    let phase = draw_scrubber(canvas, split_off_bottom(&mut rect, 52.0), replay.duration_s);
    let time_s = replay.step_time_s + phase * replay.duration_s;
    rect.max.y -= STEP_ANNOTATION_HEIGHT - 12.0;
    let stage = Stage::with_height(rect, 1.04 * replay.height_m);
    stage.draw_floor(canvas, rect.x_range());
    stage.draw_pose(
        canvas,
        replay.get_pose(time_s),
        FigureStyle::new_translucent(canvas.theme.secondary, 0.3).with_rim(canvas.theme.accent),
    );
    let annotations = BodyAnnotations {
        stage,
        rect,
        walk,
        measures: &result.observation.measures,
        time_s,
    };
    annotations.draw_annotations(canvas);
}

/// Draws a bus above `step_count` footprints, which appear one by one.
fn draw_bus(canvas: &mut Canvas, rect: Rect, step_count: u32) {
    let rect = fit_aspect_ratio(rect, 1.0, 0.38);
    let theme = canvas.theme;
    let unit = rect.width();
    let locate_point = |x: f32, y: f32| rect.min + unit * vec2(x, y);
    let stroke = Stroke::new(2.5, theme.secondary);
    let body_rect = Rect::from_min_max(rect.min, locate_point(1.0, 0.24));
    canvas.draw_shape(Shape::rect_filled(
        body_rect,
        0.035 * unit,
        theme.secondary.gamma_multiply(0.18),
    ));
    canvas.draw_shape(Shape::rect_stroke(body_rect, 0.035 * unit, stroke, StrokeKind::Inside));
    for window_index in 0..BUS_WINDOW_COUNT {
        let height = if window_index + 1 == BUS_WINDOW_COUNT {
            0.17
        } else {
            0.085
        };
        let corner = locate_point(0.035 + 0.135 * window_index as f32, 0.035);
        let window_rect = Rect::from_min_size(corner, unit * vec2(0.115, height));
        canvas.draw_shape(Shape::rect_filled(
            window_rect,
            4.0,
            theme.secondary.gamma_multiply(0.6),
        ));
    }
    for x in [0.2, 0.73] {
        canvas.draw_shape(Shape::circle_filled(
            locate_point(x, 0.24),
            0.05 * unit,
            theme.background,
        ));
        canvas.draw_shape(Shape::circle_stroke(locate_point(x, 0.24), 0.042 * unit, stroke));
    }
    let progress = canvas.animate_progress(0.3, 3.3);
    let radius = Vec2::min(vec2(0.5 / step_count as f32, 1.0) * unit, vec2(9.0, 4.0));
    for step_index in 0..(progress * step_count as f32).round() as u32 {
        let x = lerp(rect.x_range(), (step_index as f32 + 0.5) / step_count as f32);
        let y = locate_point(0.0, 0.33 + 0.03 * (step_index % 2) as f32).y;
        canvas.draw_shape(Shape::ellipse_filled(pos2(x, y), radius, theme.accent));
    }
}
