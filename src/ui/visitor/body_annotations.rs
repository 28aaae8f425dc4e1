//! Draws the step length, the arm swing, the lean and the leg's angles on the walker's own figure.

use eframe::egui::{Align2, Color32, Mesh, Pos2, Rect, Shape, Stroke, Vec2, pos2, vec2};

use crate::gait::{GaitMeasures, LegPose};
use crate::ui::theme::{LABEL_FONT_SIZE, SMALL_FONT_SIZE};
use crate::ui::widgets::Canvas;
use crate::ui::widgets::stage::Stage;
use crate::visit::CapturedWalk;

/// Heights above the floor, relative to body height.
const SHOULDER_HEIGHT_RATIO: f32 = 0.8;
const HEAD_HEIGHT_RATIO: f32 = 0.96;
/// From the shoulder to the hand, relative to body height.
const ARM_LENGTH_RATIO: f32 = 0.38;
/// The distance of the labels from the figure's centre, relative to body height.
const LABEL_OFFSET_RATIO: f32 = 0.36;
const ARC_SEGMENT_COUNT: u32 = 12;
const LABEL_HEIGHT: f32 = 76.0;
/// The space that the step's marks and label take below the floor.
pub const STEP_ANNOTATION_HEIGHT: f32 = 56.0;

pub struct BodyAnnotations<'a> {
    pub stage: Stage,
    /// The labels stay inside it.
    pub rect: Rect,
    pub walk: &'a CapturedWalk,
    pub measures: &'a GaitMeasures,
    /// In the walk's replay.
    pub time_s: f32,
}

/// Where a label is: beside the figure, at a height relative to the body's.
#[derive(Clone, Copy)]
enum LabelSlot {
    Behind(f32),
    Ahead(f32),
}

impl BodyAnnotations<'_> {
    /// Omits each measure that was not observed.
    pub fn draw_annotations(&self, canvas: &mut Canvas) {
        self.draw_step(canvas);
        self.draw_arm_swing(canvas);
        self.draw_lean(canvas);
        if let Some([leg, other_leg]) = self.walk.replay.get_pose(self.time_s).legs {
            let faint_stroke = Stroke::new(3.0, canvas.theme.text.gamma_multiply(0.3));
            canvas.draw_shape(Shape::line(self.locate_joints(other_leg).into(), faint_stroke));
            self.draw_leg(canvas, leg);
        }
    }

    fn get_body_height(&self) -> f32 {
        self.walk.replay.height_m * self.stage.units_per_metre
    }

    fn get_lean_rad(&self) -> Option<f32> {
        self.measures
            .get_lean_deg()
            .map(|lean_deg| lean_deg.to_radians() as f32)
    }

    /// The point on the line from the hips to the head that is at `height_ratio`.
    fn locate_trunk(&self, height_ratio: f32) -> Pos2 {
        let [hip_x_m, hip_y_m] = self.walk.replay.hip_position_m;
        let y_m = height_ratio * self.walk.replay.height_m;
        let x_m = hip_x_m + (y_m - hip_y_m) * self.get_lean_rad().unwrap_or_default().tan();
        self.stage.locate_point([x_m, y_m])
    }

    fn locate_joints(&self, leg: LegPose) -> [Pos2; 3] {
        (leg.joints).map(|[x_m, y_m]| self.stage.locate_point([x_m as f32, y_m as f32]))
    }

    /// Footprints move back along the floor, and a line joins the two that are nearest to the walker.
    fn draw_step(&self, canvas: &mut Canvas) {
        let Some(step_ratio) = self.measures.step_length_share else {
            return;
        };
        let replay = &self.walk.replay;
        let step_count = (self.time_s - replay.step_time_s) / (replay.duration_s / 2.0);
        let step_m = step_ratio as f32 * replay.height_m;
        let centre_m = replay.step_centre_x_m - step_m * (step_count - step_count.round());
        let [back, front] = [-0.5, 0.5].map(|offset| self.stage.locate_point([centre_m + offset * step_m, 0.0]));
        let stroke = Stroke::new(3.0, canvas.theme.text);
        let y = self.stage.origin.y + 14.0;
        canvas.draw_shape(Shape::hline(back.x..=front.x, y, stroke));
        for end in [back, front] {
            canvas.draw_shape(Shape::vline(end.x, y - 9.0..=y + 9.0, stroke));
        }
        let language = canvas.language;
        let value = match self.measures.step_length_m {
            Some(length_m) => language.format_message("cm", [("value", (100.0 * length_m).round().into())]),
            None => language.format_message("of-height", [("value", (100.0 * step_ratio).round().into())]),
        };
        let label_rect = Rect::from_x_y_ranges(self.rect.x_range(), y + 8.0..=y + STEP_ANNOTATION_HEIGHT - 8.0);
        let style = canvas.create_text_style(SMALL_FONT_SIZE + 3.0).with_bold_font();
        let label = format!("{}  {value}", language.get_text("step"));
        canvas.draw_text(label_rect, &label, style.with_centre_alignment());
    }

    /// The sector that the hands sweep, as seen from the shoulder.
    fn draw_arm_swing(&self, canvas: &mut Canvas) {
        let reaches = [
            self.measures.arm_swing_backward_share,
            self.measures.arm_swing_forward_share,
        ];
        if reaches == [None, None] {
            return;
        }
        let [backward, forward] =
            reaches.map(|reach| (reach.unwrap_or_default() as f32 / ARM_LENGTH_RATIO).min(1.0).asin());
        let shoulder = self.locate_trunk(SHOULDER_HEIGHT_RATIO);
        let radius = ARM_LENGTH_RATIO * self.get_body_height();
        let [start, end] = [-backward, forward].map(|angle| vec2(angle.sin(), angle.cos()));
        draw_sector(canvas, shoulder, [start, end], radius, canvas.theme.accent);
        let angle_deg = (backward + forward).to_degrees();
        self.draw_label(
            canvas,
            LabelSlot::Behind(0.62),
            shoulder + radius * start,
            "arm-swing",
            angle_deg,
        );
    }

    fn draw_lean(&self, canvas: &mut Canvas) {
        let Some(lean_rad) = self.get_lean_rad() else {
            return;
        };
        let hip = self.stage.locate_point(self.walk.replay.hip_position_m);
        let head = self.locate_trunk(HEAD_HEIGHT_RATIO);
        let plumb_line = [hip, pos2(hip.x, self.locate_trunk(1.04).y)];
        canvas.draw_shape(Shape::dashed_line(
            &plumb_line,
            Stroke::new(1.5, canvas.theme.muted_text),
            7.0,
            6.0,
        ));
        canvas.draw_shape(Shape::line_segment([hip, head], Stroke::new(4.0, canvas.theme.text)));
        self.draw_label(canvas, LabelSlot::Ahead(0.88), head, "lean", lean_rad.to_degrees());
    }

    fn draw_leg(&self, canvas: &mut Canvas, leg: LegPose) {
        let [hip, knee, ankle] = self.locate_joints(leg);
        let radius = 0.15 * self.get_body_height();
        let thigh = (knee - hip).normalized();
        let colour = canvas.theme.text;
        draw_sector(canvas, hip, [Vec2::DOWN, thigh], radius, colour);
        draw_sector(canvas, knee, [thigh, (ankle - knee).normalized()], radius, colour);
        canvas.draw_shape(Shape::line(vec![hip, knee, ankle], Stroke::new(4.0, colour)));
        for joint in [hip, knee, ankle] {
            canvas.draw_shape(Shape::circle_filled(joint, 7.0, colour));
        }
        self.draw_label(canvas, LabelSlot::Ahead(0.56), hip, "hip", leg.angles.hip_deg as f32);
        self.draw_label(
            canvas,
            LabelSlot::Ahead(0.25),
            knee,
            "knee",
            leg.angles.knee_deg.max(0.0) as f32,
        );
    }

    /// The slots are fixed and far apart, so that labels never overlap in any language.
    fn draw_label(&self, canvas: &mut Canvas, slot: LabelSlot, target: Pos2, name_id: &str, angle_deg: f32) {
        let offset = LABEL_OFFSET_RATIO * self.get_body_height();
        let centre_x = self.stage.origin.x;
        let (height_ratio, anchor_x, outer_x, alignment) = match slot {
            LabelSlot::Behind(ratio) => (ratio, centre_x - offset, self.rect.left(), Align2::RIGHT_CENTER),
            LabelSlot::Ahead(ratio) => (ratio, centre_x + offset, self.rect.right(), Align2::LEFT_CENTER),
        };
        let y = self.stage.origin.y - height_ratio * self.get_body_height();
        let leader_end = pos2(anchor_x + 10.0 * (centre_x - anchor_x).signum(), y);
        canvas.draw_shape(Shape::line_segment(
            [target, leader_end],
            Stroke::new(1.2, canvas.theme.outline),
        ));
        let rect = Rect::from_two_pos(
            pos2(anchor_x, y - LABEL_HEIGHT / 2.0),
            pos2(outer_x, y + LABEL_HEIGHT / 2.0),
        );
        let (name_rect, value_rect) = rect.split_top_bottom_at_fraction(0.44);
        let create_style = |canvas: &Canvas, font_size| canvas.create_text_style(font_size).with_alignment(alignment);
        let name_style = create_style(canvas, SMALL_FONT_SIZE).with_colour(canvas.theme.muted_text);
        canvas.draw_text(name_rect, &canvas.language.get_text(name_id), name_style);
        let value_style = create_style(canvas, LABEL_FONT_SIZE).with_bold_font();
        canvas.draw_text(value_rect, &format!("{}°", angle_deg.round() as i32), value_style);
    }
}

/// `directions` are unit vectors that are less than half a turn apart.
fn draw_sector(canvas: &Canvas, centre: Pos2, [start, end]: [Vec2; 2], radius: f32, colour: Color32) {
    let sweep = (start.x * end.y - start.y * end.x).atan2(start.dot(end));
    let arc: Vec<Pos2> = (0..=ARC_SEGMENT_COUNT)
        .map(|index| centre + radius * Vec2::angled(start.angle() + sweep * index as f32 / ARC_SEGMENT_COUNT as f32))
        .collect();
    let mut mesh = Mesh::default();
    mesh.colored_vertex(centre, colour.gamma_multiply(0.1));
    for &point in &arc {
        mesh.colored_vertex(point, colour.gamma_multiply(0.45));
    }
    for index in 1..=ARC_SEGMENT_COUNT {
        mesh.add_triangle(0, index, index + 1);
    }
    canvas.draw_shape(mesh);
    canvas.draw_shape(Shape::line(arc, Stroke::new(2.5, colour)));
}
