//! The reveal: the poses merge into the GEI, and the distribution over ages narrows with each piece of evidence.

use eframe::egui::{Align2, Rect, vec2};

use super::envelope::draw_envelope;
use crate::age::EvidenceKind;
use crate::gait::GaitMeasures;
use crate::settings::language::Language;
use crate::ui::theme::{BODY_FONT_SIZE, TITLE_FONT_SIZE};
use crate::ui::widgets::age_chart::{AgeChart, AgeCurve};
use crate::ui::widgets::chronophotograph::{Chronophotograph, GEI_END_S, MERGE_START_S};
use crate::ui::widgets::stage::Stage;
use crate::ui::widgets::{ButtonKind, Canvas, TouchButton, split_off_bottom, split_off_top};
use crate::visit::{ResultScreen, RevealTimeline, Touch, VisitResult};

/// The part of an evidence step in which the curve changes shape.
const CURVE_TRANSITION_S: f32 = 0.9;
const ENVELOPE_SIZE: f32 = 150.0;

/// The areas that the reveal and the verdict share, so that nothing jumps between them.
pub struct RevealLayout {
    /// Its origin is under the GEI.
    pub stage: Stage,
    pub stage_rect: Rect,
    pub caption_rect: Rect,
    pub text_rect: Rect,
    pub envelope_rect: Rect,
    pub envelope_caption_rect: Rect,
    pub chart_rect: Rect,
    pub footnote_rect: Rect,
}

impl RevealLayout {
    pub fn new(canvas: &Canvas, screen: &ResultScreen) -> Self {
        let (mut stage_rect, mut text_rect) = canvas.split_body(if canvas.is_portrait() { 0.38 } else { 0.32 });
        let caption_rect = split_off_bottom(&mut stage_rect, 32.0);
        let footnote_rect = split_off_bottom(&mut text_rect, if canvas.is_portrait() { 84.0 } else { 56.0 });
        text_rect.max.y += 10.0;
        let chart_height = 0.36 * text_rect.height();
        let chart_rect = split_off_bottom(&mut text_rect, chart_height);
        let envelope_rect = Align2::RIGHT_TOP.align_size_within_rect(vec2(1.15, 1.0) * ENVELOPE_SIZE, text_rect);
        if screen.age_statement.is_some() {
            text_rect.max.x = envelope_rect.left() - 8.0;
        }
        Self {
            stage: Stage::new(stage_rect, screen.result.get_main_walk().replay.height_m),
            stage_rect,
            caption_rect,
            text_rect,
            envelope_rect,
            envelope_caption_rect: Rect::from_min_size(envelope_rect.left_bottom(), vec2(envelope_rect.width(), 66.0)),
            chart_rect,
            footnote_rect,
        }
    }
}

pub fn draw_reveal_page(canvas: &mut Canvas, screen: &ResultScreen) {
    let layout = RevealLayout::new(canvas, screen);
    let walk = screen.result.get_main_walk();
    let elapsed_s = canvas.get_elapsed_s();
    let merge_time_s = if canvas.is_motion_reduced() {
        GEI_END_S
    } else {
        elapsed_s
    };
    canvas.output.is_animating |= !canvas.is_motion_reduced();

    let wide_range = canvas.get_body_rect().x_range();
    let contraction = canvas.animate_progress(MERGE_START_S, GEI_END_S);
    let backdrop_rect = Rect::from_x_y_ranges(wide_range, 0.0..=0.0).lerp_towards(&layout.stage_rect, contraction);
    layout
        .stage
        .draw_backdrop(canvas, backdrop_rect.x_range(), &walk.replay);
    let mut pose_range = wide_range;
    if screen.age_statement.is_some() && !canvas.is_portrait() {
        pose_range.max = layout.envelope_rect.left();
    }
    Chronophotograph::new(walk, layout.stage, pose_range).draw_animation(canvas, merge_time_s, layout.stage.origin.x);
    if merge_time_s < GEI_END_S {
        let caption_rect = Rect::from_x_y_ranges(wide_range, layout.caption_rect.y_range()).expand2(vec2(0.0, 8.0));
        let style = canvas.create_text_style(BODY_FONT_SIZE).with_centre_alignment();
        canvas.draw_text(
            caption_rect,
            &canvas.language.get_text("strip-caption"),
            style.with_announcement(),
        );
    } else {
        canvas.draw_footnote(layout.caption_rect, &canvas.language.get_text("gei-caption"));
    }

    if let Some(statement) = screen.age_statement {
        let openness = 1.0 - canvas.animate_progress(0.1, 1.1);
        draw_envelope(canvas, layout.envelope_rect, statement.age, openness);
        if openness == 0.0 {
            canvas.draw_footnote(layout.envelope_caption_rect, &canvas.language.get_text("age-sealed"));
        }
    }
    let step_count = RevealTimeline::new(&screen.result).count_started_steps(elapsed_s.into());
    if let Some(step_index) = step_count.checked_sub(1) {
        draw_evidence_step(canvas, &layout, &screen.result, step_index);
    }
    canvas.draw_button_bar(&[TouchButton::new("skip", ButtonKind::Secondary, Touch::Next)]);
}

fn draw_evidence_step(canvas: &mut Canvas, layout: &RevealLayout, result: &VisitResult, step_index: usize) {
    let start_s = RevealTimeline::get_step_start_s(step_index) as f32;
    let progress = canvas.animate_progress(start_s, start_s + CURVE_TRANSITION_S);
    let chart = AgeChart::draw_axis(canvas, layout.chart_rect);
    let create_curve = |index: usize| AgeCurve::from_distribution(&result.evidence[index].posterior);
    let previous_curve = create_curve(step_index.saturating_sub(1));
    if step_index > 0 {
        chart.draw_curve(
            canvas,
            &previous_curve,
            canvas.theme.secondary.gamma_multiply(0.6),
            0.15,
        );
    }
    let curve = previous_curve.interpolate_towards(&create_curve(step_index), progress);
    chart.draw_curve(canvas, &curve, canvas.theme.accent, 0.75);
    canvas.draw_footnote(layout.footnote_rect, &canvas.language.get_text("chart-caption"));

    let mut text_rect = layout.text_rect;
    let number_rect = split_off_top(&mut text_rect, 44.0);
    if step_index > 0 {
        let number = (canvas.language).format_message("clue-number", [("number", step_index.into())]);
        canvas.draw_footnote(number_rect, &number);
    }
    let (title, detail) = describe_evidence(
        canvas.language,
        result.evidence[step_index].kind,
        &result.observation.measures,
    );
    canvas.draw_headline(text_rect, TITLE_FONT_SIZE + 8.0, &title, &detail);
}

/// Returns a title, and the measured value if a visitor can make sense of one.
fn describe_evidence(language: &Language, kind: EvidenceKind, measures: &GaitMeasures) -> (String, String) {
    let format_value = |message_id, value: Option<f64>| {
        value.map_or_default(|value| language.format_message(message_id, [("value", value.round().into())]))
    };
    let (title_id, detail) = match kind {
        EvidenceKind::Visitors => ("clue-visitors", language.get_text("clue-visitors-about")),
        EvidenceKind::Height => (
            "clue-height",
            format_value("about-cm", measures.height_m.map(|m| 100.0 * m)),
        ),
        EvidenceKind::Pace => ("clue-rhythm", format_value("steps-per-minute", measures.cadence_spm)),
        EvidenceKind::Build => ("clue-build", language.get_text("clue-build-about")),
        EvidenceKind::Posture => ("clue-posture", String::new()),
        EvidenceKind::Donors => ("clue-donors", language.get_text("clue-donors-about")),
    };
    (language.get_text(title_id), detail)
}
