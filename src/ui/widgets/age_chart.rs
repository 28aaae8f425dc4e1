//! Distributions over age, as curves above a logarithmic axis.

use eframe::egui::{Color32, Mesh, Pos2, Rect, Shape, Stroke, lerp, pos2, remap_clamp, vec2};

use super::canvas::Canvas;
use crate::age::{AgeDistribution, MAX_AGE_YEARS, MIN_AGE_YEARS};
use crate::ui::theme::SMALL_FONT_SIZE;

const TICK_AGES: [u8; 7] = [3, 5, 10, 18, 30, 50, 80];
const AXIS_HEIGHT: f32 = 34.0;
/// The binomial weights that smooth the steps between a distribution's bins.
const SMOOTHING_WEIGHTS: [f32; 5] = [1.0, 4.0, 6.0, 4.0, 1.0];
/// Lifts a low, wide mode, such as that of adults beside a child's, so that it can be seen.
const HEIGHT_EXPONENT: f32 = 0.7;

/// The height of a curve at each bin of an [`AgeDistribution`], scaled to a peak of 1.
pub struct AgeCurve(Vec<f32>);

impl AgeCurve {
    /// The bins have equal widths on the chart's axis, so their probabilities are densities on it.
    pub fn from_distribution(distribution: &AgeDistribution) -> Self {
        let probabilities: Vec<f32> = distribution.iter_bins().map(|bin| bin.probability as f32).collect();
        let smooth_bin = |index: usize| {
            let get_neighbour =
                |offset: usize| probabilities[(index + offset).saturating_sub(2).min(probabilities.len() - 1)];
            (0..)
                .zip(SMOOTHING_WEIGHTS)
                .map(|(offset, weight)| weight * get_neighbour(offset))
                .sum()
        };
        let heights: Vec<f32> = (0..probabilities.len()).map(smooth_bin).collect();
        let peak = heights.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        Self(
            heights
                .into_iter()
                .map(|height| (height / peak).powf(HEIGHT_EXPONENT))
                .collect(),
        )
    }

    #[must_use]
    pub fn interpolate_towards(&self, target: &Self, progress: f32) -> Self {
        let pairs = self.0.iter().zip(&target.0);
        Self(pairs.map(|(&start, &end)| lerp(start..=end, progress)).collect())
    }
}

#[derive(Clone, Copy)]
pub struct AgeChart {
    plot_rect: Rect,
}

impl AgeChart {
    /// Draws the axis at the bottom of `rect`.
    pub fn draw_axis(canvas: &mut Canvas, rect: Rect) -> Self {
        let plot_rect = rect.with_max_y(rect.bottom() - AXIS_HEIGHT);
        let chart = Self { plot_rect };
        let stroke = Stroke::new(2.0, canvas.theme.outline);
        canvas.draw_shape(Shape::hline(plot_rect.x_range(), plot_rect.bottom(), stroke));
        let style = (canvas.create_text_style(SMALL_FONT_SIZE).with_centre_alignment())
            .with_colour(canvas.theme.muted_text)
            .without_label();
        for years in TICK_AGES {
            let x = chart.locate_age(years.into());
            canvas.draw_shape(Shape::vline(x, plot_rect.bottom()..=plot_rect.bottom() + 6.0, stroke));
            let label_rect = Rect::from_center_size(pos2(x, rect.bottom() - 13.0), vec2(50.0, 30.0));
            canvas.draw_text(label_rect, &years.to_string(), style);
        }
        chart
    }

    /// The fill fades from `fill_opacity` at the curve's peak towards the axis.
    pub fn draw_curve(self, canvas: &Canvas, curve: &AgeCurve, colour: Color32, fill_opacity: f32) {
        let rect = self.plot_rect;
        let mut mesh = Mesh::default();
        let mut points: Vec<Pos2> = Vec::new();
        for (index, &height) in (0_u32..).zip(&curve.0) {
            let x = lerp(rect.x_range(), (index as f32 + 0.5) / curve.0.len() as f32);
            let point = *points.push_mut(pos2(x, rect.bottom() - height * rect.height()));
            mesh.colored_vertex(point, colour.gamma_multiply(fill_opacity * lerp(0.2..=1.0, height)));
            mesh.colored_vertex(pos2(x, rect.bottom()), colour.gamma_multiply(0.2 * fill_opacity));
            if index > 0 {
                mesh.add_triangle(2 * index - 2, 2 * index - 1, 2 * index);
                mesh.add_triangle(2 * index - 1, 2 * index + 1, 2 * index);
            }
        }
        canvas.draw_shape(mesh);
        canvas.draw_shape(Shape::line(points, Stroke::new(3.0, colour)));
    }

    /// Draws a pin at `years`.
    pub fn draw_marker(self, canvas: &Canvas, years: f64, colour: Color32) {
        let head = pos2(self.locate_age(years), self.plot_rect.top());
        canvas.draw_shape(Shape::vline(head.x, self.plot_rect.y_range(), Stroke::new(3.0, colour)));
        canvas.draw_shape(Shape::circle_filled(head, 9.0, colour));
    }

    fn locate_age(self, years: f64) -> f32 {
        let fraction = remap_clamp(years.ln(), MIN_AGE_YEARS.ln()..=MAX_AGE_YEARS.ln(), 0.0..=1.0);
        lerp(self.plot_rect.x_range(), fraction as f32)
    }
}
