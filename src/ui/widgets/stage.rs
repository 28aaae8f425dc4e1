//! Draws outlines as figures of light, standing on a floor at a scale in metres.

use eframe::egui::{Align2, Color32, Mesh, Pos2, Rangef, Rect, Shape, Stroke, Vec2, pos2, vec2};

use super::canvas::Canvas;
use crate::gait::{ReplayPose, WalkReplay};
use crate::ui::theme::{SMALL_FONT_SIZE, Theme};
use crate::vision::Outline;

/// A stage shows at least this height, so that the figures of different visitors compare.
const MIN_STAGE_HEIGHT_M: f32 = 1.95;
const HEADROOM_M: f32 = 0.08;
const RULER_SPACING_M: f32 = 0.5;
const RULER_LINE_COUNT: u32 = 4;
/// The approximate time between the poses of a trail.
const TRAIL_INTERVAL_S: f32 = 0.21;
const FLOOR_GLOW_DEPTH: f32 = 56.0;
/// The width and the opacity of each stroke of a glow.
const GLOW_LAYERS: [(f32, f32); 3] = [(22.0, 0.05), (13.0, 0.08), (6.0, 0.16)];

#[derive(Clone, Copy)]
pub struct FigureStyle {
    fill: Color32,
    rim: Color32,
    has_glow: bool,
}

impl FigureStyle {
    pub fn new_solid(colour: Color32) -> Self {
        Self {
            fill: colour,
            rim: colour,
            has_glow: true,
        }
    }

    /// Lets other figures and annotations show through.
    pub fn new_translucent(colour: Color32, fill_opacity: f32) -> Self {
        Self {
            fill: colour.gamma_multiply(fill_opacity),
            rim: colour,
            has_glow: false,
        }
    }

    /// `age_fraction` is 0 at the walker, and 1 at the end of the trail.
    pub fn new_trail(theme: &Theme, age_fraction: f32) -> Self {
        let colour = theme.compute_trail_colour(age_fraction);
        Self::new_translucent(colour, 0.2).with_opacity(0.85 * (1.0 - age_fraction.powi(2)))
    }

    #[must_use]
    pub fn with_rim(self, rim: Color32) -> Self {
        Self { rim, ..self }
    }

    #[must_use]
    pub fn with_opacity(self, opacity: f32) -> Self {
        Self {
            fill: self.fill.gamma_multiply(opacity.clamp(0.0, 1.0)),
            rim: self.rim.gamma_multiply(opacity.clamp(0.0, 1.0)),
            ..self
        }
    }
}

impl Canvas<'_> {
    /// A pixel `p` of `outline` is drawn at `offset + scale * p`, in page units.
    pub fn draw_outline(&self, outline: &Outline, offset: Vec2, scale: Vec2, style: FigureStyle) {
        let source = outline.get_mesh();
        let to_page = |&[x, y]: &[f32; 2]| (offset + scale * vec2(x, y)).to_pos2();
        let rings: Vec<Vec<Pos2>> = (source.rings.iter())
            .map(|ring| ring.iter().map(to_page).collect())
            .collect();
        if style.has_glow {
            for ring in &rings {
                // A wide stroke would fold over itself between close vertices.
                let sparse_ring: Vec<Pos2> = ring.iter().copied().step_by(2).collect();
                for (width, opacity) in GLOW_LAYERS {
                    let stroke = Stroke::new(width, style.rim.gamma_multiply(opacity));
                    self.draw_shape(Shape::closed_line(sparse_ring.clone(), stroke));
                }
            }
        }
        let mut mesh = Mesh {
            indices: source.triangle_indices.clone(),
            ..Mesh::default()
        };
        for &vertex in rings.iter().flatten() {
            mesh.colored_vertex(vertex, style.fill);
        }
        self.draw_shape(mesh);
        for ring in rings {
            self.draw_shape(Shape::closed_line(ring, Stroke::new(1.6, style.rim)));
        }
    }
}

/// Maps metres to page units.
#[derive(Clone, Copy)]
pub struct Stage {
    /// The point on the floor at x = 0.
    pub origin: Pos2,
    pub units_per_metre: f32,
    /// 1 if figures face right, and -1 if they face left.
    pub facing_sign: f32,
    top: f32,
}

impl Stage {
    /// The floor is the bottom of `rect`, and x = 0 is its centre. A figure of `figure_height_m` fits.
    pub fn new(rect: Rect, figure_height_m: f32) -> Self {
        Self::with_height(rect, (figure_height_m + HEADROOM_M).max(MIN_STAGE_HEIGHT_M))
    }

    /// `rect` spans exactly `height_m`.
    pub fn with_height(rect: Rect, height_m: f32) -> Self {
        Self {
            origin: rect.center_bottom(),
            units_per_metre: rect.height() / height_m,
            facing_sign: 1.0,
            top: rect.top(),
        }
    }

    #[must_use]
    pub fn with_origin_x(self, x: f32) -> Self {
        Self {
            origin: pos2(x, self.origin.y),
            ..self
        }
    }

    /// Moves the origin `distance_m` in the direction that figures face.
    #[must_use]
    pub fn move_forward(self, distance_m: f32) -> Self {
        self.with_origin_x(self.locate_point([distance_m, 0.0]).x)
    }

    /// `x_m` points in the direction that figures face.
    pub fn locate_point(self, [x_m, y_m]: [f32; 2]) -> Pos2 {
        self.origin + self.units_per_metre * vec2(self.facing_sign * x_m, -y_m)
    }

    /// Draws a line of light across `x_range`, which fades downwards and towards both ends.
    pub fn draw_floor(self, canvas: &Canvas, x_range: Rangef) {
        let mut mesh = Mesh::default();
        let column_opacities = [(0.0, 0.0), (0.2, 1.0), (0.8, 1.0), (1.0, 0.0)];
        let row_opacities = [(0.0, 0.7), (2.0, 0.7), (2.5, 0.16), (FLOOR_GLOW_DEPTH, 0.0)];
        for (depth, row_opacity) in row_opacities {
            for (x_fraction, column_opacity) in column_opacities {
                let position = pos2(x_range.min + x_fraction * x_range.span(), self.origin.y + depth);
                let colour = canvas.theme.secondary.gamma_multiply(row_opacity * column_opacity);
                mesh.colored_vertex(position, colour);
            }
        }
        let stride = column_opacities.len() as u32;
        for corner in (0..stride * (row_opacities.len() as u32 - 1)).filter(|index| index % stride < stride - 1) {
            mesh.add_triangle(corner, corner + 1, corner + stride);
            mesh.add_triangle(corner + 1, corner + stride + 1, corner + stride);
        }
        canvas.draw_shape(mesh);
    }

    /// Draws a faint line across `x_range` at every half metre, and labels each at the left.
    pub fn draw_ruler(self, canvas: &mut Canvas, x_range: Rangef) {
        let theme = canvas.theme;
        for height_m in (1..=RULER_LINE_COUNT).map(|index| index as f32 * RULER_SPACING_M) {
            let y = self.locate_point([0.0, height_m]).y;
            if y < self.top + SMALL_FONT_SIZE {
                break;
            }
            canvas.draw_shape(Shape::hline(
                x_range,
                y,
                Stroke::new(1.0, theme.outline.gamma_multiply(0.4)),
            ));
            let label = format!("{} m", canvas.language.format_decimal(height_m.into(), 1));
            let style = (canvas.create_text_style(SMALL_FONT_SIZE - 4.0))
                .with_colour(theme.outline.lerp_to_gamma(theme.text, 0.3))
                .with_alignment(Align2::LEFT_BOTTOM)
                .without_label();
            canvas.draw_text(
                Rect::from_min_size(pos2(x_range.min, y - 28.0), vec2(80.0, 26.0)),
                &label,
                style,
            );
        }
    }

    /// Draws the floor, and the ruler if `replay` is to scale.
    pub fn draw_backdrop(self, canvas: &mut Canvas, x_range: Rangef, replay: &WalkReplay) {
        self.draw_floor(canvas, x_range);
        if replay.is_to_scale {
            self.draw_ruler(canvas, x_range);
        }
    }

    pub fn draw_pose(self, canvas: &Canvas, pose: &ReplayPose, style: FigureStyle) {
        let scale = self.units_per_metre * vec2(self.facing_sign, -1.0) * Vec2::from(pose.metres_per_px);
        let offset = self.origin.to_vec2() - scale * Vec2::from(pose.origin_px);
        canvas.draw_outline(&pose.outline, offset, scale, style);
    }

    /// Draws the poses that a walker, who is at the origin at `time_s`, has left in the last `length_m`.
    pub fn draw_trail(self, canvas: &Canvas, replay: &WalkReplay, time_s: f32, length_m: f32) {
        let interval_s = compute_trail_interval_s(replay);
        let duration_s = (length_m / replay.speed_mps).min(18.0 * interval_s);
        let first_index = ((time_s - duration_s) / interval_s).ceil() as i32;
        for pose_time_s in (first_index..=(time_s / interval_s).floor() as i32).map(|index| index as f32 * interval_s) {
            let age_s = time_s - pose_time_s;
            let style = FigureStyle::new_trail(&canvas.theme, age_s / duration_s);
            self.move_forward(-age_s * replay.speed_mps)
                .draw_pose(canvas, replay.get_pose(pose_time_s), style);
        }
    }

    /// Draws the walker at the origin, ahead of a trail of `trail_length_m`.
    pub fn draw_walker(self, canvas: &Canvas, replay: &WalkReplay, time_s: f32, trail_length_m: f32) {
        self.draw_trail(canvas, replay, time_s, trail_length_m);
        self.draw_pose(
            canvas,
            replay.get_pose(time_s),
            FigureStyle::new_solid(canvas.theme.accent),
        );
    }
}

/// Divides the loop evenly, so that a trail repeats with it.
pub fn compute_trail_interval_s(replay: &WalkReplay) -> f32 {
    replay.duration_s / (replay.duration_s / TRAIL_INTERVAL_S).round().max(1.0)
}

/// Fills `rect` with a walker who stays in place while their trail moves away behind them.
pub fn draw_walker_in_place(canvas: &mut Canvas, rect: Rect, replay: &WalkReplay) {
    let stage = Stage::new(rect, replay.height_m);
    stage.draw_backdrop(canvas, rect.x_range(), replay);
    let margin = 0.34 * replay.gei_height_m * stage.units_per_metre;
    let x = (rect.right() - 1.2 * margin).max(rect.center().x);
    let trail_length_m = ((x - rect.left() - 0.6 * margin) / stage.units_per_metre).max(0.01);
    let time_s = canvas.get_loop_time_s();
    stage
        .with_origin_x(x)
        .draw_walker(canvas, replay, time_s, trail_length_m);
}
