//! The prompt to walk, and the portrait of a crossing that could not be measured.

use std::sync::Arc;

use eframe::egui::{Rect, Shape, Stroke, vec2};

use super::rejection_texts::RejectionTexts;
use crate::gait::{RejectionReason, WalkDirection};
use crate::ui::theme::{HEADLINE_FONT_SIZE, TITLE_FONT_SIZE};
use crate::ui::widgets::chronophotograph::{Chronophotograph, GEI_END_S};
use crate::ui::widgets::stage::Stage;
use crate::ui::widgets::{ButtonKind, Canvas, TouchButton, lane_view, split_off_bottom, split_off_top};
use crate::visit::{CapturedWalk, Challenge, Touch, WalkGoal, WalkPrompt};

const CHEVRON_COUNT: i32 = 8;
/// The portrait's animation repeats at this interval, so that a visitor who arrives late sees all of it.
const PORTRAIT_LOOP_S: f32 = GEI_END_S + 2.5;

pub fn draw_walk_screen(canvas: &mut Canvas, prompt: WalkPrompt) {
    draw_walk_instructions(canvas, canvas.get_body_rect(), prompt);
    canvas.draw_button_bar(&[TouchButton::new("cancel", ButtonKind::Secondary, Touch::Back)]);
}

pub fn draw_walk_instructions(canvas: &mut Canvas, mut rect: Rect, prompt: WalkPrompt) {
    let language = canvas.language;
    let (title_id, hint_id) = match prompt.goal {
        WalkGoal::Estimate => ("walk-title", "walk-hint"),
        WalkGoal::Donation => ("walk-again-title", "walk-again-hint"),
        WalkGoal::Challenge(Challenge::Older) => ("challenge-older", "challenge-older-hint"),
        WalkGoal::Challenge(Challenge::Younger) => ("challenge-younger", "challenge-younger-hint"),
        WalkGoal::Challenge(Challenge::Friend) => ("challenge-friend", "challenge-friend-hint"),
    };
    let hint = match (prompt.pass_count, prompt.pass_index) {
        (1, _) => language.get_text(hint_id),
        (_, 0) => language.get_text("pass-with"),
        (_, pass_index) => language.format_message("pass-without", [("pass", (pass_index + 1).into())]),
    };
    let title_rect = split_off_top(&mut rect, if canvas.is_portrait() { 260.0 } else { 116.0 });
    let chevron_rect = split_off_bottom(&mut rect, 36.0);
    lane_view::draw_live_stage(canvas, rect.with_min_y(rect.top() - 24.0));
    let direction = canvas.vision_snapshot.trail.direction.or(prompt.expected_direction);
    draw_chevrons(canvas, chevron_rect, direction);
    canvas.draw_headline(title_rect, HEADLINE_FONT_SIZE, &language.get_text(title_id), &hint);
}

/// Without a `direction`, each half points inwards, as the walk may start at either end.
fn draw_chevrons(canvas: &mut Canvas, rect: Rect, direction: Option<WalkDirection>) {
    let time_s = canvas.get_loop_time_s();
    for chevron_index in 0..CHEVRON_COUNT {
        let x_fraction = (chevron_index as f32 + 0.5) / CHEVRON_COUNT as f32 - 0.5;
        let x_sign = direction.map_or(-x_fraction.signum(), |direction| direction.get_sign() as f32);
        let highlight = 1.0 - (0.8 * time_s - x_sign * x_fraction).rem_euclid(1.0);
        let half_size = rect.height() / 2.0;
        let tip = rect.center() + vec2(0.8 * x_fraction * rect.width() + x_sign * half_size / 2.0, 0.0);
        let points = [-1.0, 0.0, 1.0].map(|y: f32| tip + half_size * vec2(-x_sign * y.abs(), y));
        let colour = canvas.theme.outline.lerp_to_gamma(canvas.theme.accent, highlight);
        canvas.draw_shape(Shape::line(points.into(), Stroke::new(8.0, colour)));
    }
}

/// Anyone who crosses gets this, however they move.
pub fn draw_rejection_screen(canvas: &mut Canvas, reason: RejectionReason, walk: &Arc<CapturedWalk>, goal: WalkGoal) {
    let mut rect = canvas.get_body_rect();
    let texts = RejectionTexts::new(canvas.language, reason);
    let title_rect = split_off_top(&mut rect, if canvas.is_portrait() { 130.0 } else { 60.0 });
    let hint_rect = split_off_bottom(&mut rect, if canvas.is_portrait() { 220.0 } else { 88.0 });
    let stage_rect = rect.with_min_y(rect.top().max(rect.bottom() - 0.7 * rect.width()));
    let stage = Stage::new(stage_rect, walk.replay.height_m);
    stage.draw_floor(canvas, canvas.get_bleed_range());
    let chronophotograph = Chronophotograph::new(walk, stage, rect.x_range());
    if canvas.is_motion_reduced() {
        chronophotograph.draw_still(canvas);
    } else {
        let elapsed_s = canvas.get_loop_time_s() % PORTRAIT_LOOP_S;
        chronophotograph.draw_animation(canvas, elapsed_s, rect.center().x);
    }
    canvas.draw_headline(
        title_rect,
        TITLE_FONT_SIZE,
        &canvas.language.get_text("portrait-title"),
        "",
    );
    canvas.draw_headline(hint_rect, 30.0, &texts.title, &texts.hint);
    let retry_button = TouchButton::new("again", ButtonKind::Secondary, Touch::Retry);
    match goal {
        WalkGoal::Estimate => canvas.draw_button_bar(&[
            TouchButton::new("not-me", ButtonKind::Secondary, Touch::RejectWalk),
            retry_button,
            TouchButton::new("look-closer", ButtonKind::Primary, Touch::Next),
        ]),
        _ => canvas.draw_button_bar(&[
            TouchButton::new("cancel", ButtonKind::Secondary, Touch::Back),
            retry_button,
        ]),
    }
}
