//! "Fool the machine": the choice of a second walk, and both walks overlaid.

use eframe::egui::{Color32, Rect, vec2};

use super::walk_changes::list_changes;
use crate::settings::language::Language;
use crate::ui::theme::{BODY_FONT_SIZE, HEADLINE_FONT_SIZE, ITEM_SPACING, SMALL_FONT_SIZE, TITLE_FONT_SIZE};
use crate::ui::widgets::age_chart::{AgeChart, AgeCurve};
use crate::ui::widgets::stage::{FigureStyle, Stage, draw_walker_in_place};
use crate::ui::widgets::{AgeTexts, ButtonKind, Canvas, TouchButton, split_into_grid, split_off_bottom, split_off_top};
use crate::visit::{Challenge, ResultScreen, Touch, VisitResult, WalkComparison};

const PLAYBACK_RATE: f32 = 0.6;

pub fn draw_selection_page(canvas: &mut Canvas, result: &VisitResult) {
    let (stage_rect, mut option_rect) = canvas.split_body(if canvas.is_portrait() { 0.4 } else { 0.5 });
    draw_walker_in_place(canvas, stage_rect, &result.get_main_walk().replay);
    let language = canvas.language;
    let (title_id, options): (_, &[_]) = if result.is_measured {
        (
            "challenge",
            &[
                ("challenge-older", Challenge::Older),
                ("challenge-younger", Challenge::Younger),
                ("challenge-friend", Challenge::Friend),
            ],
        )
    } else {
        ("compare", &[("challenge-friend", Challenge::Friend)])
    };
    let title_rect = split_off_top(&mut option_rect, 150.0);
    let description = language.get_text("challenge-about");
    canvas.draw_headline(title_rect, TITLE_FONT_SIZE, &language.get_text(title_id), &description);
    for (&(message_id, challenge), rect) in options.iter().zip(split_into_grid(option_rect, 1, 3, ITEM_SPACING)) {
        canvas.draw_touch_button(
            rect,
            TouchButton::new(message_id, ButtonKind::Secondary, Touch::Challenge(challenge)),
        );
    }
    canvas.draw_button_bar(&[TouchButton::new("back", ButtonKind::Secondary, Touch::Back)]);
}

pub fn draw_comparison_page(canvas: &mut Canvas, screen: &ResultScreen, comparison: &WalkComparison) {
    let (stage_rect, mut text_rect) = canvas.split_body(0.38);
    let language = canvas.language;
    let theme = canvas.theme;
    let results = [&*screen.result, &*comparison.result];
    let colours = [theme.accent, theme.secondary.lerp_to_gamma(theme.text, 0.5)];
    draw_overlay(canvas, stage_rect, results, colours);

    let title = describe_outcome(language, &screen.result, comparison);
    canvas.draw_headline(split_off_top(&mut text_rect, 92.0), TITLE_FONT_SIZE - 10.0, &title, "");
    let second_id = match comparison.challenge {
        Challenge::Friend => "legend-friend",
        Challenge::Older | Challenge::Younger => "legend-acted",
    };
    let legend_rects = split_into_grid(split_off_top(&mut text_rect, 124.0), 2, 1, ITEM_SPACING);
    for (((rect, result), colour), label_id) in legend_rects.zip(results).zip(colours).zip(["legend-you", second_id]) {
        let create_style = |font_size| {
            canvas
                .create_text_style(font_size)
                .with_centre_alignment()
                .with_colour(colour)
        };
        let estimate = AgeTexts::new(language, result).estimate;
        let label_style = create_style(BODY_FONT_SIZE - 2.0);
        let estimate_style = create_style(HEADLINE_FONT_SIZE).with_bold_font();
        let (label_rect, estimate_rect) = rect.split_top_bottom_at_fraction(0.3);
        canvas.draw_text(label_rect, &language.get_text(label_id), label_style);
        canvas.draw_text(estimate_rect, &estimate, estimate_style);
    }
    let changes = list_changes(
        language,
        &results[0].observation.measures,
        &results[1].observation.measures,
    );
    let change_text = match &changes[..] {
        [] if results.iter().all(|result| result.is_measured) => language.get_text("no-change"),
        _ => changes.join("\n"),
    };
    let change_style = canvas.create_text_style(SMALL_FONT_SIZE + 3.0).with_centre_alignment();
    canvas.draw_text(
        split_off_bottom(&mut text_rect, 100.0),
        &change_text,
        change_style.with_announcement(),
    );
    if let [Some(first), Some(second)] = results.map(|result| result.evidence.last()) {
        let chart = AgeChart::draw_axis(canvas, text_rect);
        for (step, colour) in [first, second].into_iter().zip(colours) {
            chart.draw_curve(canvas, &AgeCurve::from_distribution(&step.posterior), colour, 0.4);
        }
    }

    let mut buttons = vec![TouchButton::new("again", ButtonKind::Secondary, Touch::OpenChallenges)];
    buttons.push(TouchButton::new("look-closer", ButtonKind::Secondary, Touch::Back));
    buttons.push(TouchButton::new("my-poster", ButtonKind::Primary, Touch::Next));
    canvas.draw_button_bar(&buttons);
}

/// Both figures are on one spot and in step, so that only their postures and strides differ.
fn draw_overlay(canvas: &mut Canvas, rect: Rect, results: [&VisitResult; 2], colours: [Color32; 2]) {
    let replays = results.map(|result| &result.get_main_walk().replay);
    let stage = Stage::new(
        rect.shrink2(vec2(0.0, ITEM_SPACING)),
        replays[0].height_m.max(replays[1].height_m),
    );
    stage.draw_backdrop(canvas, rect.x_range(), replays[0]);
    let time_s = PLAYBACK_RATE * canvas.get_loop_time_s();
    let is_in_step = results.iter().all(|result| result.is_measured);
    for (replay, colour) in replays.into_iter().zip(colours) {
        let rate = if is_in_step {
            replay.duration_s / replays[0].duration_s
        } else {
            1.0
        };
        let pose = replay.get_pose(replay.step_time_s + rate * time_s);
        stage.draw_pose(canvas, pose, FigureStyle::new_translucent(colour, 0.3));
    }
}

fn describe_outcome(language: &Language, own_result: &VisitResult, comparison: &WalkComparison) -> String {
    let (own_age, other_age) = match (comparison.challenge, own_result.age, comparison.result.age) {
        (Challenge::Friend, ..) | (_, None, _) => return language.get_text("two-walks"),
        (_, _, None) => return language.get_text("fooled-completely"),
        (_, Some((own_age, _)), Some((other_age, _))) => (own_age, other_age),
    };
    // The screen gives no single number for these, so it cannot give their difference.
    match [own_age, other_age].map(AgeTexts::is_single_number) {
        [true, true] => {}
        [true, false] => return language.get_text("fooled-into-doubt"),
        [false, _] => return language.get_text("two-walks"),
    }
    let shift_years = other_age.estimate as i32 - own_age.estimate as i32;
    let message_id = match shift_years {
        0 => "not-fooled",
        1.. => "moved-older",
        _ => "moved-younger",
    };
    language.format_message(message_id, [("years", shift_years.abs().into())])
}
