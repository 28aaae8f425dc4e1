//! The PIN pad that unlocks the staff console.

use eframe::egui::Id;

use super::controls::{DialogState, apply_keypad_input};
use crate::io::clock::MonotonicTime;
use crate::settings::language::Language;
use crate::station::StaffCommand;
use crate::ui::widgets::{ButtonKind, Canvas};
use crate::visit::{PIN_LENGTH_RANGE, PinResult};

/// The pad closes after this long without input, as a child may have opened it.
const PIN_PAD_TIMEOUT_S: f64 = 20.0;

pub struct PinPad {
    pin: String,
    last_input_time: MonotonicTime,
}

impl PinPad {
    pub fn new(now: MonotonicTime) -> Self {
        Self {
            pin: String::new(),
            last_input_time: now,
        }
    }

    pub fn has_timed_out(&self, now: MonotonicTime) -> bool {
        now.get_seconds_since(self.last_input_time) > PIN_PAD_TIMEOUT_S
    }

    pub fn draw_dialog(&mut self, canvas: &mut Canvas) -> DialogState {
        canvas.id_salt = Id::unique("pin");
        let (prompt_rect, keypad_rect) = canvas.split_body(0.5);
        let description =
            canvas.append_demo_pin(self.format_description(canvas.language, canvas.view.staff.pin_result));
        canvas.draw_input_prompt(
            prompt_rect,
            &canvas.language.get_text("staff-pin-title"),
            &description,
            &"•".repeat(self.pin.len()),
        );
        let touches = canvas.draw_numeric_keypad(keypad_rect, &canvas.language.get_text("staff-delete"));
        if !touches.is_empty() {
            self.last_input_time = canvas.now;
        }
        let is_enter_pressed = apply_keypad_input(&mut self.pin, &touches, *PIN_LENGTH_RANGE.end());
        let has_valid_length = PIN_LENGTH_RANGE.contains(&self.pin.len());

        let button_rects = canvas.lay_out_button_bar(2);
        let is_unlock_clicked = canvas.draw_console_button(
            button_rects[1],
            "staff-pin-unlock",
            ButtonKind::from_enabled(has_valid_length),
        );
        if is_unlock_clicked || (is_enter_pressed && has_valid_length) {
            canvas.emit_staff_command(StaffCommand::Unlock(std::mem::take(&mut self.pin)));
        }
        if canvas.draw_console_button(button_rects[0], "staff-back", ButtonKind::Secondary) {
            DialogState::Closed
        } else {
            DialogState::Open
        }
    }

    fn format_description(&self, language: &Language, pin_result: Option<PinResult>) -> String {
        match pin_result {
            Some(PinResult::Incorrect) if self.pin.is_empty() => language.get_text("staff-pin-wrong"),
            Some(PinResult::Throttled { seconds }) if self.pin.is_empty() => {
                language.format_message("staff-pin-wait", [("seconds", seconds.into())])
            }
            Some(PinResult::NotSet) => language.get_text("staff-pin-not-set"),
            _ => language.get_text("staff-pin-about"),
        }
    }
}
