//! The second screen, beside the lane. Except in walk-through mode, it displays no age.

use super::theme::HEADLINE_FONT_SIZE;
use super::visitor::{self, RejectionTexts};
use super::widgets::{Canvas, lane_view, split_off_top};
use crate::visit::{ResultPage, Screen};

pub fn draw_lane_screen(canvas: &mut Canvas) {
    let view = canvas.view;
    let rect = canvas.get_full_body_rect();
    match &view.screen {
        Screen::Unavailable(reason) => return visitor::draw_unavailable_screen(canvas, reason),
        Screen::WalkThrough(entries) if !is_next_walker_crossing(canvas) => visitor::draw_class(canvas, rect, entries),
        Screen::Finale(finale) => visitor::draw_finale(canvas, rect, finale),
        Screen::Walk(prompt) => visitor::draw_walk_instructions(canvas, rect, *prompt),
        _ => draw_lane_activity(canvas),
    }
    canvas.draw_header();
}

/// In walk-through mode, a result stays until it has been seen and another person is in the lane.
fn is_next_walker_crossing(canvas: &Canvas) -> bool {
    const MIN_RESULT_DURATION_S: f32 = 3.5;
    canvas.vision_snapshot.trail.direction.is_some() && canvas.get_elapsed_s() > MIN_RESULT_DURATION_S
}

fn draw_lane_activity(canvas: &mut Canvas) {
    let view = canvas.view;
    let language = canvas.language;
    let is_walk_through = matches!(view.screen, Screen::WalkThrough(_));
    let mut rect = canvas.get_full_body_rect();
    canvas.draw_camera_notice(&mut rect, if is_walk_through { "parade-notice" } else { "notice" });
    let title_rect = split_off_top(&mut rect, if canvas.is_portrait() { 300.0 } else { 120.0 });
    rect.min.y -= 24.0;
    let crossing = view.latest_crossing.as_ref().filter(|_| !is_walk_through);
    match crossing {
        Some(crossing) => lane_view::draw_merging_crossing(canvas, rect, crossing),
        None => lane_view::draw_idle_stage(canvas, rect),
    }

    let is_result_waiting = match &view.screen {
        Screen::Claim { .. } | Screen::Confirm(..) => true,
        Screen::Result(screen) => screen.page == ResultPage::Comparison,
        _ => false,
    };
    let (title, description) = match &view.screen {
        Screen::Rejected { reason, .. } if crossing.is_some() => (
            language.get_text("portrait-title"),
            RejectionTexts::new(language, *reason).hint,
        ),
        _ if crossing.is_some() && is_result_waiting => (language.get_text("go-to-screen"), String::new()),
        _ if crossing.is_some() => (language.get_text("portrait-title"), String::new()),
        Screen::Welcome => (language.get_text("welcome-title"), language.get_text("welcome-lead")),
        _ => (language.get_text("welcome-title"), String::new()),
    };
    canvas.draw_headline(title_rect, HEADLINE_FONT_SIZE, &title, &description);
}
