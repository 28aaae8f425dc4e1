//! The calibration steps in which staff pick points in the camera image.

use eframe::egui::{Pos2, Rect, Role, Sense, Shape, Stroke, Vec2, WidgetInfo, vec2};

use super::StepStatus;
use crate::ui::widgets::{ButtonKind, Canvas, fit_aspect_ratio, split_into_grid, split_off_bottom};

pub const POINT_COUNT: usize = 4;
/// In the order of `CalibrationInput::image_points`.
const POINT_PROMPT_IDS: [&str; POINT_COUNT] = [
    "staff-point-left-mark",
    "staff-point-right-mark",
    "staff-point-left-top",
    "staff-point-right-top",
];
/// The side length of the magnified region, in camera pixels.
const MAGNIFIER_SIZE_PX: f32 = 40.0;

#[derive(Default)]
pub struct PointPicker {
    /// In camera pixels.
    points: [Option<Pos2>; POINT_COUNT],
}

impl PointPicker {
    /// A point that has not been picked is at the origin.
    pub fn get_image_points(&self) -> [[f64; 2]; POINT_COUNT] {
        self.points
            .map(Option::unwrap_or_default)
            .map(|point| [point.x.into(), point.y.into()])
    }

    /// A touch on the image sets the point roughly. Four buttons then move it by one pixel, beside a magnified view.
    pub fn draw_step(
        &mut self,
        canvas: &mut Canvas,
        preview_rect: Rect,
        mut side_rect: Rect,
        point_index: usize,
    ) -> StepStatus {
        let point = &mut self.points[point_index];
        let (frame_width, frame_height) = canvas.vision_snapshot.frame_size;
        let frame_size = vec2(frame_width as f32, frame_height as f32).max(Vec2::splat(1.0));
        let image_rect = canvas.fit_camera_rect(preview_rect);
        canvas.draw_camera_image(image_rect);
        if let Some(touch_position) = read_image_touch(canvas, image_rect) {
            *point = Some(((touch_position - image_rect.min) / image_rect.size() * frame_size).to_pos2());
        }

        let (magnifier_rect, buttons_rect) = split_off_bottom(&mut side_rect, 190.0).split_left_right_at_fraction(0.45);
        let title_arguments = [("number", (point_index + 1).into()), ("count", POINT_COUNT.into())];
        let title = canvas.language.format_message("staff-point-title", title_arguments);
        canvas.draw_instructions(
            side_rect,
            &title,
            &canvas.language.get_text(POINT_PROMPT_IDS[point_index]),
        );
        let buttons = [
            ("staff-left", -Vec2::X),
            ("staff-right", Vec2::X),
            ("staff-up", -Vec2::Y),
            ("staff-down", Vec2::Y),
        ];
        let button_rects = split_into_grid(buttons_rect.shrink2(vec2(0.0, 24.0)), 2, 2, 8.0);
        for ((message_id, offset), button_rect) in buttons.into_iter().zip(button_rects) {
            if canvas.draw_console_button(button_rect, message_id, ButtonKind::Secondary) {
                *point.get_or_insert((frame_size / 2.0).to_pos2()) += offset;
            }
        }

        let Some(point) = *point else {
            return StepStatus::Incomplete;
        };
        let point_uv = point.to_vec2() / frame_size;
        let magnifier_rect = fit_aspect_ratio(magnifier_rect, 1.0, 1.0);
        let uv_rect = Rect::from_center_size(point_uv.to_pos2(), Vec2::splat(MAGNIFIER_SIZE_PX) / frame_size);
        canvas.draw_camera_region(magnifier_rect, uv_rect);
        draw_crosshair(canvas, image_rect.min + point_uv * image_rect.size(), 14.0);
        draw_crosshair(canvas, magnifier_rect.center(), magnifier_rect.width() / 2.0);
        StepStatus::Complete
    }
}

/// The position of a click or drag on `image_rect`, in page units.
fn read_image_touch(canvas: &Canvas, image_rect: Rect) -> Option<Pos2> {
    let screen_rect = canvas.page_to_screen * image_rect;
    let response = canvas
        .ui
        .interact(screen_rect, canvas.id_salt.with("image"), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, canvas.language.get_text("staff-camera-picture")));
    Some(canvas.page_to_screen.inverse() * response.interact_pointer_pos()?)
}

fn draw_crosshair(canvas: &Canvas, centre: Pos2, radius: f32) {
    for direction in [Vec2::X, Vec2::Y] {
        let line = [centre - radius * direction, centre + radius * direction];
        canvas.draw_shape(Shape::line_segment(line, Stroke::new(2.0, canvas.theme.accent)));
    }
}
