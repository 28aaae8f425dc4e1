//! A dialog that edits one setting: a text, a colour or a number.

use std::ops::RangeInclusive;

use eframe::egui::Rect;

use super::file_picker::FilePicker;
use super::frame::{CONTROL_GAP, ROW_HEIGHT, SaveTracker, lay_out_rows};
use super::keyboard::{KeyInput, OnScreenKeyboard};
use super::text_field::TextField;
use crate::settings::{Colour, SettingEdit};
use crate::station::StaffCommand;
use crate::station::staff::setup::SetupCommand;
use crate::ui::staff::controls::{DialogState, apply_keypad_input};
use crate::ui::widgets::{ButtonKind, Canvas, split_off_bottom};

/// In page units.
pub const KEYBOARD_HEIGHT: f32 = 300.0;
const SOURCE_COLUMN_WIDTH: f32 = 230.0;
const MAX_DIGIT_COUNT: usize = 5;

pub enum ValueKind {
    /// An empty text removes the key.
    Text {
        max_length: usize,
        example: Option<String>,
    },
    Colour,
    Number(RangeInclusive<u32>),
}

pub struct EditableSetting {
    pub name: String,
    pub table_name: &'static str,
    pub key: String,
    pub value: String,
    pub kind: ValueKind,
}

impl EditableSetting {
    /// Draws a button with the current value. Returns an editor if it was clicked.
    pub fn draw_button(self, canvas: &mut Canvas, rect: Rect) -> Option<SettingEditor> {
        canvas
            .draw_field_button(rect, &self.name, &self.value)
            .then(|| SettingEditor::new(canvas, self))
    }

    /// Returns `None` if `input` is invalid.
    fn build_edit(&self, input: &str) -> Option<SettingEdit> {
        let input = input.trim();
        let Self { table_name, key, .. } = self;
        match &self.kind {
            ValueKind::Text { max_length, .. } => (input.chars().count() <= *max_length)
                .then(|| SettingEdit::set_or_remove_key(table_name, key, Some(input).filter(|text| !text.is_empty()))),
            ValueKind::Colour => {
                let colour = Colour::try_from(input.to_owned()).ok()?;
                Some(SettingEdit::set_key(table_name, key, colour.to_string()))
            }
            ValueKind::Number(range) => {
                let number: u32 = input.parse().ok().filter(|number| range.contains(number))?;
                Some(SettingEdit::set_key(table_name, key, i64::from(number)))
            }
        }
    }

    fn format_hint(&self, canvas: &Canvas, input: &str) -> String {
        let language = canvas.language;
        match &self.kind {
            ValueKind::Text { max_length, .. } => {
                let arguments = [
                    ("count", input.trim().chars().count().into()),
                    ("limit", max_length.into()),
                ];
                language.format_message("setup-character-count", arguments)
            }
            ValueKind::Colour => language.get_text("setup-colour-format"),
            ValueKind::Number(range) => language.format_message(
                "setup-number-range",
                [("low", range.start().into()), ("high", range.end().into())],
            ),
        }
    }
}

pub struct SettingEditor {
    setting: EditableSetting,
    field: TextField,
    keyboard: OnScreenKeyboard,
    file_picker: Option<FilePicker>,
    save_tracker: SaveTracker,
}

impl SettingEditor {
    fn new(canvas: &mut Canvas, setting: EditableSetting) -> Self {
        let initial_text = if let ValueKind::Number(_) = setting.kind {
            ""
        } else {
            &setting.value
        };
        Self {
            field: TextField::new(initial_text),
            setting,
            keyboard: OnScreenKeyboard::default(),
            file_picker: None,
            save_tracker: SaveTracker::new(canvas),
        }
    }

    pub fn draw_dialog(&mut self, canvas: &mut Canvas) -> DialogState {
        canvas.set_tab_page(("editor", self.file_picker.is_some()));
        canvas.draw_page_title(&self.setting.name);
        if self.file_picker.is_some() {
            self.draw_file_picker(canvas);
            return DialogState::Open;
        }
        let is_enter_pressed = match self.setting.kind {
            ValueKind::Number(_) => self.draw_number_input(canvas),
            _ => self.draw_text_input(canvas),
        };
        let input = self.field.get_text();
        let edit = self.setting.build_edit(&input);
        let is_cancelled = canvas.draw_cancel_button(&self.setting.format_hint(canvas, &input));
        let is_save_clicked = canvas.draw_forward_button("staff-save", ButtonKind::from_enabled(edit.is_some()));
        if (is_save_clicked || is_enter_pressed)
            && let Some(edit) = edit
        {
            canvas.save_setting_edits([edit]);
        }
        DialogState::from_closed(is_cancelled || self.save_tracker.is_saved(canvas))
    }

    /// Returns whether Enter was pressed.
    fn draw_number_input(&mut self, canvas: &mut Canvas) -> bool {
        let (prompt_rect, keypad_rect) = canvas.split_body(0.5);
        let mut digits = self.field.get_text();
        let description = match self.setting.value.as_str() {
            "" => String::new(),
            value => canvas
                .language
                .format_message("setup-current-value", [("value", value.into())]),
        };
        canvas.draw_input_prompt(prompt_rect, "", &description, &digits);
        let touches = canvas.draw_numeric_keypad(keypad_rect, &canvas.language.get_text("staff-delete"));
        let is_enter_pressed = apply_keypad_input(&mut digits, &touches, MAX_DIGIT_COUNT);
        self.field = TextField::new(&digits);
        is_enter_pressed
    }

    /// Returns whether Enter was pressed.
    fn draw_text_input(&mut self, canvas: &mut Canvas) -> bool {
        let mut field_rect = canvas.get_body_rect();
        let inputs = self
            .keyboard
            .draw_keys(canvas, split_off_bottom(&mut field_rect, KEYBOARD_HEIGHT));
        for input in &inputs {
            self.field.apply_input(input);
        }
        if let ValueKind::Text { example, .. } = &self.setting.kind {
            let source_rects = if canvas.is_portrait() {
                lay_out_rows(&mut split_off_bottom(&mut field_rect, ROW_HEIGHT), 2, 2)
            } else {
                let mut column_rect = field_rect.with_min_x(field_rect.right() - SOURCE_COLUMN_WIDTH);
                field_rect.max.x = column_rect.left() - CONTROL_GAP;
                lay_out_rows(&mut column_rect, 2, 1)
            };
            if canvas.draw_console_button(source_rects[0], "setup-from-stick", ButtonKind::Secondary) {
                self.file_picker = Some(FilePicker::default());
            }
            if let Some(example) = example
                && canvas.draw_console_button(source_rects[1], "setup-use-example", ButtonKind::Secondary)
            {
                self.field = TextField::new(example);
            }
        }
        self.field.draw_field(canvas, field_rect);
        inputs.contains(&KeyInput::Submit)
    }

    fn draw_file_picker(&mut self, canvas: &mut Canvas) {
        let setup = &canvas.view.staff.setup;
        let paths = setup
            .inventory
            .as_ref()
            .map_or_default(|inventory| &inventory.text_files[..]);
        if let Some(picker) = &mut self.file_picker
            && let Some(path) = picker.draw_files(canvas, "setup-pick-text", paths)
        {
            canvas.emit_setup_command(SetupCommand::LoadTextFile(path));
        }
        if let Some(text) = &setup.loaded_text {
            self.field = TextField::new(text);
        }
        if canvas.draw_cancel_button("") || setup.loaded_text.is_some() {
            self.file_picker = None;
            canvas.emit_staff_command(StaffCommand::ClearView);
        }
    }
}
