//! The page that sets the staff PIN and the approval PIN.

use super::frame::{ROW_HEIGHT, SaveTracker, lay_out_rows};
use crate::station::ConsoleRole;
use crate::station::staff::pin::PinKind;
use crate::station::staff::setup::{BoothInventory, SetupCommand};
use crate::ui::staff::controls::{DialogState, apply_keypad_input};
use crate::ui::staff::texts::get_titled_text;
use crate::ui::widgets::{ButtonKind, Canvas, split_off_bottom};
use crate::visit::PIN_LENGTH_RANGE;

fn get_title_id(kind: PinKind) -> &'static str {
    match kind {
        PinKind::Staff => "setup-staff-pin",
        PinKind::Approval => "setup-approval-pin",
    }
}

pub fn draw_pins_page(canvas: &mut Canvas, inventory: &BoothInventory) -> Option<NewPinDialog> {
    let has_staff_pin = canvas.view.staff.role != ConsoleRole::Installer;
    let (staff_rect, approval_rect) = canvas.split_body(0.5);
    let mut dialog = None;
    for (kind, mut rect, is_set) in [
        (PinKind::Staff, staff_rect, has_staff_pin),
        (PinKind::Approval, approval_rect, inventory.has_approval_pin),
    ] {
        let is_removable = kind == PinKind::Approval && is_set;
        let button_count = 1 + usize::from(is_removable);
        let button_rects = lay_out_rows(&mut split_off_bottom(&mut rect, ROW_HEIGHT), button_count, button_count);
        let title_id = get_title_id(kind);
        let (title, description) = get_titled_text(canvas.language, title_id);
        canvas.draw_instructions(rect, &title, &description);
        let (action, button_kind) = match is_set {
            true => ("change", ButtonKind::Secondary),
            false => ("set", ButtonKind::from_enabled(has_staff_pin || kind == PinKind::Staff)),
        };
        if canvas.draw_console_button(button_rects[0], &format!("{title_id}-{action}"), button_kind) {
            dialog = Some(NewPinDialog::new(canvas, kind));
        }
        if is_removable
            && canvas.draw_console_button(button_rects[1], "setup-approval-pin-remove", ButtonKind::Secondary)
        {
            canvas.emit_setup_command(SetupCommand::RemoveApprovalPin);
        }
    }
    dialog
}

pub struct NewPinDialog {
    kind: PinKind,
    input: String,
    /// The first entry, while it is being repeated.
    first_entry: Option<String>,
    has_mismatch: bool,
    save_tracker: SaveTracker,
}

impl NewPinDialog {
    fn new(canvas: &mut Canvas, kind: PinKind) -> Self {
        Self {
            kind,
            input: String::new(),
            first_entry: None,
            has_mismatch: false,
            save_tracker: SaveTracker::new(canvas),
        }
    }

    pub fn draw_dialog(&mut self, canvas: &mut Canvas) -> DialogState {
        canvas.set_tab_page("new pin");
        let language = canvas.language;
        canvas.draw_page_title(&language.get_text(get_title_id(self.kind)));
        let (prompt_id, button_id) = match self.first_entry {
            Some(_) => ("setup-pin-repeat", "staff-save"),
            None if self.has_mismatch => ("setup-pin-mismatch", "staff-next"),
            None => ("setup-pin-enter", "staff-next"),
        };
        let arguments = [
            ("low", PIN_LENGTH_RANGE.start().into()),
            ("high", PIN_LENGTH_RANGE.end().into()),
        ];
        let (prompt_rect, keypad_rect) = canvas.split_body(0.5);
        canvas.draw_input_prompt(
            prompt_rect,
            "",
            &language.format_message(prompt_id, arguments),
            &"•".repeat(self.input.len()),
        );
        let touches = canvas.draw_numeric_keypad(keypad_rect, &language.get_text("staff-delete"));
        let is_enter_pressed = apply_keypad_input(&mut self.input, &touches, *PIN_LENGTH_RANGE.end());

        let has_valid_length = PIN_LENGTH_RANGE.contains(&self.input.len());
        let is_cancelled = canvas.draw_cancel_button("");
        if canvas.draw_forward_button(button_id, ButtonKind::from_enabled(has_valid_length))
            || (is_enter_pressed && has_valid_length)
        {
            self.submit_entry(canvas);
        }
        DialogState::from_closed(is_cancelled || self.save_tracker.is_saved(canvas))
    }

    fn submit_entry(&mut self, canvas: &mut Canvas) {
        let entry = std::mem::take(&mut self.input);
        self.has_mismatch = false;
        match self.first_entry.take() {
            None => self.first_entry = Some(entry),
            Some(first_entry) if first_entry == entry => {
                canvas.emit_setup_command(SetupCommand::SetPin(self.kind, entry))
            }
            Some(_) => self.has_mismatch = true,
        }
    }
}
