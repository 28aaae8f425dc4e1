//! The set-up screens of a booth that has no settings file. They take the place of the console.

use std::ops::RangeInclusive;

use eframe::egui::{Id, Rect};

use super::camera::draw_camera_preview;
use super::controls::apply_keypad_input;
use super::language_switch::split_header;
use super::texts::{format_rejection_cause, get_titled_text};
use crate::settings::ExhibitMode;
use crate::station::{LaptopCommand, LaptopStep, LaptopView, StaffCommand};
use crate::ui::theme::SMALL_FONT_SIZE;
use crate::ui::widgets::{ButtonKind, Canvas};
use crate::vision::Backdrop;

const HEIGHT_RANGE_CM: RangeInclusive<u32> = 80..=230;
const MAX_DIGIT_COUNT: usize = 3;
const PREVIEW_FRACTION: f32 = 0.54;

#[derive(Default)]
pub struct LaptopScreen {
    is_entering_height: bool,
    /// Kept for the next calibration.
    height_input_cm: String,
}

impl LaptopScreen {
    /// Returns whether anything was drawn, in place of the visitor screen.
    pub fn draw_screen(&mut self, canvas: &mut Canvas, view: &LaptopView) -> bool {
        if view.step == LaptopStep::Finished {
            return false;
        }
        canvas.id_salt = Id::unique("laptop");
        canvas.set_tab_page((std::mem::discriminant(&view.step), self.is_entering_height));
        let style = canvas
            .create_text_style(SMALL_FONT_SIZE)
            .with_colour(canvas.theme.muted_text);
        canvas.draw_text(
            split_header(canvas).0,
            &canvas.language.get_text("laptop-header"),
            style,
        );
        match view.step {
            LaptopStep::Aiming | LaptopStep::Reaiming if self.is_entering_height => self.draw_height_entry(canvas),
            LaptopStep::Aiming | LaptopStep::Reaiming => self.draw_aiming(canvas, view),
            step => draw_progress(canvas, step),
        }
        true
    }

    fn draw_aiming(&mut self, canvas: &mut Canvas, view: &LaptopView) {
        let text_rect = draw_preview(canvas);
        let language = canvas.language;
        let snapshot = canvas.vision_snapshot;
        let has_image = snapshot.preview_image.is_some() && snapshot.camera_error.is_none();
        let (mut title, mut description) =
            get_titled_text(language, if has_image { "laptop-aim" } else { "laptop-no-camera" });
        let detail = match &snapshot.camera_error {
            Some(error) => error.clone(),
            None if !has_image => String::new(),
            None if view.backdrop == Backdrop::None => language.get_text("laptop-no-cloth"),
            None => language.get_text("laptop-cloth"),
        };
        description = format!("{description}\n\n{detail}");
        if has_image && view.step == LaptopStep::Reaiming {
            title = language.get_text("laptop-moved");
        }
        canvas.draw_instructions(text_rect, &title, description.trim());

        let is_selected = view.mode == ExhibitMode::WalkThrough;
        let other_mode = if is_selected {
            ExhibitMode::Visit
        } else {
            ExhibitMode::WalkThrough
        };
        let mut buttons = vec![(
            "laptop-hands-free",
            ButtonKind::Toggle { is_selected },
            LaptopCommand::SetMode(other_mode),
        )];
        if view.has_other_cameras {
            buttons.push((
                "laptop-next-camera",
                ButtonKind::Secondary,
                LaptopCommand::SelectNextCamera,
            ));
        }
        if has_image {
            buttons.push(("laptop-skip", ButtonKind::Secondary, LaptopCommand::Start(None)));
        }
        let rects = canvas.lay_out_button_bar(buttons.len() + 1);
        for (&(message_id, kind, command), &rect) in buttons.iter().zip(&rects) {
            if canvas.draw_console_button(rect, message_id, kind) {
                canvas.emit_staff_command(StaffCommand::Laptop(command));
            }
        }
        self.is_entering_height = canvas.draw_console_button(
            rects[buttons.len()],
            "laptop-calibrate",
            ButtonKind::from_enabled(has_image),
        );
    }

    fn draw_height_entry(&mut self, canvas: &mut Canvas) {
        let (prompt_rect, keypad_rect) = canvas.split_body(PREVIEW_FRACTION);
        let (title, description) = get_titled_text(canvas.language, "laptop-height");
        canvas.draw_input_prompt(
            prompt_rect,
            &title,
            &description,
            &format!("{} cm", self.height_input_cm),
        );
        let touches = canvas.draw_numeric_keypad(keypad_rect, &canvas.language.get_text("staff-delete"));
        let is_enter_pressed = apply_keypad_input(&mut self.height_input_cm, &touches, MAX_DIGIT_COUNT);
        let height_cm = self
            .height_input_cm
            .parse()
            .ok()
            .filter(|height_cm| HEIGHT_RANGE_CM.contains(height_cm));

        let rects = canvas.lay_out_button_bar(2);
        self.is_entering_height = !canvas.draw_console_button(rects[0], "staff-back", ButtonKind::Secondary);
        let is_next_clicked =
            canvas.draw_console_button(rects[1], "staff-next", ButtonKind::from_enabled(height_cm.is_some()));
        if let Some(height_cm) = height_cm.filter(|_| is_next_clicked || is_enter_pressed) {
            self.is_entering_height = false;
            canvas.emit_staff_command(StaffCommand::Laptop(LaptopCommand::Start(Some(
                f64::from(height_cm) / 100.0,
            ))));
        }
    }
}

/// Returns the area beside the preview.
fn draw_preview(canvas: &mut Canvas) -> Rect {
    let (preview_rect, text_rect) = canvas.split_body(PREVIEW_FRACTION);
    draw_camera_preview(canvas, preview_rect);
    text_rect
}

/// These steps need no touch, and are read from across the room.
fn draw_progress(canvas: &mut Canvas, step: LaptopStep) {
    let text_rect = draw_preview(canvas);
    let language = canvas.language;
    let (title, description) = match step {
        LaptopStep::Clearing { end_time } => {
            let remaining_s = end_time.get_seconds_since(canvas.now).ceil().max(1.0);
            (
                language.format_message("laptop-clear", [("seconds", remaining_s.into())]),
                language.get_text("laptop-clear-about"),
            )
        }
        LaptopStep::Walking { last_rejection: None } => get_titled_text(language, "laptop-walk"),
        LaptopStep::Walking {
            last_rejection: Some(reason),
        } => (
            language.get_text("staff-check-again"),
            format_rejection_cause(language, reason),
        ),
        LaptopStep::Confirming { .. } => get_titled_text(language, "laptop-ready"),
        _ => get_titled_text(language, "laptop-learning"),
    };
    canvas.draw_message(text_rect, &title, &description);
    if canvas.draw_console_button(canvas.lay_out_button_bar(1)[0], "laptop-restart", ButtonKind::Secondary) {
        canvas.emit_staff_command(StaffCommand::Laptop(LaptopCommand::Restart));
    }
}
