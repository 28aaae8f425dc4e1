//! The estimate, and how it compares with the age that the visitor gave.

use eframe::egui::{Rect, vec2};

use super::envelope::draw_envelope;
use super::reveal::RevealLayout;
use crate::age::{ADULT_AGE_YEARS, AgeAnswer, EstimateBasis, StatedAge};
use crate::settings::language::Language;
use crate::ui::theme::{BODY_FONT_SIZE, DISPLAY_FONT_SIZE, LABEL_FONT_SIZE};
use crate::ui::widgets::age_chart::{AgeChart, AgeCurve};
use crate::ui::widgets::chronophotograph::draw_gei_on_stage;
use crate::ui::widgets::{AgeTexts, ButtonKind, Canvas, TouchButton, split_off_bottom, split_off_top};
use crate::visit::{ResultScreen, Touch};

/// When the envelope opens, in seconds after the estimate appears.
const OPENING_START_S: f32 = 1.0;
const OPENING_END_S: f32 = 2.0;
/// An error of at most this fraction of the age, or of one year, is called close.
const CLOSE_ERROR_RATIO: f64 = 0.1;

pub fn draw_verdict_page(canvas: &mut Canvas, screen: &ResultScreen) {
    let layout = RevealLayout::new(canvas, screen);
    let language = canvas.language;
    let walk = screen.result.get_main_walk();
    layout
        .stage
        .draw_backdrop(canvas, layout.stage_rect.x_range(), &walk.replay);
    draw_gei_on_stage(canvas, layout.stage, walk, 1.0);
    canvas.draw_footnote(layout.caption_rect, &language.get_text("gei-caption"));
    match screen.result.age {
        Some((answer, basis)) => draw_estimate(canvas, &layout, screen, answer, basis),
        None => canvas.draw_message(
            layout.text_rect.union(layout.chart_rect),
            &language.get_text("no-guess"),
            &language.get_text("no-guess-about"),
        ),
    }

    let mut buttons = Vec::new();
    if screen.age_statement.is_none() && screen.result.age.is_some() {
        buttons.push(TouchButton::new("was-i-right", ButtonKind::Secondary, Touch::EnterAge));
    } else if canvas.view.can_donate && screen.is_donatable() {
        buttons.push(TouchButton::new("donate", ButtonKind::Secondary, Touch::Donate));
    }
    buttons.push(TouchButton::new(
        "challenge",
        ButtonKind::Secondary,
        Touch::OpenChallenges,
    ));
    buttons.push(TouchButton::new("look-closer", ButtonKind::Primary, Touch::Next));
    canvas.draw_button_bar(&buttons);
}

fn draw_estimate(
    canvas: &mut Canvas,
    layout: &RevealLayout,
    screen: &ResultScreen,
    answer: AgeAnswer,
    basis: EstimateBasis,
) {
    let language = canvas.language;
    let theme = canvas.theme;
    let texts = AgeTexts::new(language, &screen.result);
    let create_style = |canvas: &Canvas, font_size| {
        canvas
            .create_text_style(font_size)
            .with_centre_alignment()
            .with_announcement()
    };
    let mut text_rect = layout.text_rect;
    let lead_rect = split_off_top(&mut text_rect, 40.0);
    let verdict_rect = screen.age_statement.map(|_| split_off_bottom(&mut text_rect, 44.0));
    let range_rect = split_off_bottom(&mut text_rect, 38.0).translate(vec2(0.0, 8.0));
    canvas.draw_text(
        lead_rect,
        &language.get_text("age-guess"),
        create_style(canvas, BODY_FONT_SIZE),
    );
    let estimate_style = create_style(canvas, 1.4 * DISPLAY_FONT_SIZE).with_bold_font();
    canvas.draw_text(
        text_rect.expand2(vec2(0.0, 26.0)),
        &texts.estimate,
        estimate_style.with_colour(theme.accent),
    );
    canvas.draw_text(
        range_rect,
        &texts.range,
        create_style(canvas, BODY_FONT_SIZE - 2.0).with_colour(theme.muted_text),
    );

    let chart = AgeChart::draw_axis(canvas, layout.chart_rect);
    if let Some(step) = screen.result.evidence.last() {
        chart.draw_curve(
            canvas,
            &AgeCurve::from_distribution(&step.posterior),
            theme.accent,
            0.75,
        );
    }
    let footnote = if answer.high < ADULT_AGE_YEARS || basis == EstimateBasis::DonorSimilarity {
        language.get_text("chart-caption")
    } else if canvas.view.can_donate {
        language.get_text("few-adults-donate")
    } else {
        language.get_text("few-adults")
    };
    canvas.draw_footnote(layout.footnote_rect, &footnote);

    let (Some(statement), Some(verdict_rect)) = (screen.age_statement, verdict_rect) else {
        return;
    };
    let openness = if statement.is_after_reveal {
        1.0
    } else {
        canvas.animate_progress(OPENING_START_S, OPENING_END_S)
    };
    draw_envelope(canvas, layout.envelope_rect, statement.age, openness);
    if openness < 1.0 {
        return;
    }
    let caption_id = if statement.is_after_reveal {
        "age-told-after"
    } else {
        "age-told-before"
    };
    let caption = language.format_message(caption_id, [("age", statement.age.0.into())]);
    canvas.draw_footnote(layout.envelope_caption_rect, &caption);
    chart.draw_marker(canvas, statement.age.to_years(), theme.text);
    let verdict_rect = Rect::from_x_y_ranges(layout.chart_rect.x_range(), verdict_rect.y_range());
    let verdict = format_verdict(language, answer, statement.age);
    canvas.draw_text(
        verdict_rect,
        &verdict,
        create_style(canvas, LABEL_FONT_SIZE).with_bold_font(),
    );
}

/// It speaks of the booth's error, and never of whether the visitor walks young or old.
fn format_verdict(language: &Language, answer: AgeAnswer, age: StatedAge) -> String {
    let guesses = answer.list_guesses();
    let errors = guesses.iter().map(|&guess| (guess as u8).abs_diff(age.0));
    let error_years = errors.min().unwrap_or_default();
    let is_in_range = answer.region.contains_age(age.to_years());
    let message_id = match error_years {
        // The screen gives no number for the older part of such an answer.
        _ if AgeTexts::is_minor_or_adult(answer) && !age.is_minor() => "verdict-adult",
        0 => "verdict-exact",
        _ if f64::from(error_years) <= (CLOSE_ERROR_RATIO * age.to_years()).max(1.0) => "verdict-close",
        _ if is_in_range => "verdict-in-range",
        _ => "verdict-miss",
    };
    language.format_message(message_id, [("years", error_years.into())])
}
