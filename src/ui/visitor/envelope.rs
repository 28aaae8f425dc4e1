//! The envelope that holds the visitor's age until the booth has guessed.

use eframe::egui::{Rect, Shape, Stroke, StrokeKind, lerp, pos2, remap_clamp, vec2};

use crate::age::StatedAge;
use crate::ui::widgets::{Canvas, fit_aspect_ratio};

/// `openness` is 0 when sealed. The flap lifts up to 0.5, and the age has risen out of it at 1. The envelope takes the
/// lower half of `rect`.
pub fn draw_envelope(canvas: &mut Canvas, rect: Rect, age: StatedAge, openness: f32) {
    let rect = fit_aspect_ratio(rect, 1.0, 1.15);
    let theme = canvas.theme;
    let body_rect = rect.with_min_y(rect.bottom() - 0.6 * rect.width());
    let stroke = Stroke::new(2.5, theme.text);
    let flap_depth = 0.6 * body_rect.height() * remap_clamp(openness, 0.0..=0.5, 1.0..=-1.0);
    let flap_tip = body_rect.center_top() + vec2(0.0, flap_depth);
    let flap = Shape::convex_polygon(
        vec![body_rect.left_top(), body_rect.right_top(), flap_tip],
        theme.surface,
        Stroke::NONE,
    );
    let flap_edge = Shape::line(vec![body_rect.left_top(), flap_tip, body_rect.right_top()], stroke);
    if flap_depth < 0.0 {
        canvas.draw_shape(vec![flap.clone(), flap_edge.clone()]);
    }
    if openness > 0.5 {
        let card_size = vec2(0.86 * rect.width(), body_rect.height() - 4.0);
        let card_top = lerp(body_rect.top()..=rect.top(), 2.0 * openness - 1.0);
        let card_rect = Rect::from_min_size(pos2(rect.center().x - card_size.x / 2.0, card_top), card_size);
        canvas.draw_shape(Shape::rect_filled(card_rect, 6.0, theme.text));
        let style = (canvas.create_text_style(0.72 * card_size.y).with_bold_font())
            .with_centre_alignment()
            .with_colour(theme.background)
            .without_label();
        canvas.draw_text(card_rect, &age.0.to_string(), style);
    }
    canvas.draw_shape(Shape::rect_filled(body_rect, 4.0, theme.surface));
    canvas.draw_shape(Shape::rect_stroke(body_rect, 4.0, stroke, StrokeKind::Middle));
    let fold = [body_rect.left_bottom(), body_rect.center(), body_rect.right_bottom()];
    canvas.draw_shape(Shape::line(fold.into(), Stroke::new(1.5, theme.outline)));
    if flap_depth >= 0.0 {
        canvas.draw_shape(vec![flap, flap_edge]);
        let seal_radius = 0.11 * rect.width() * remap_clamp(openness, 0.0..=0.1, 1.0..=0.0);
        canvas.draw_shape(Shape::circle_filled(flap_tip, seal_radius, theme.accent));
    }
}
