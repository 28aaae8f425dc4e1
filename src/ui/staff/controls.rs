//! Controls and input handling that the tabs of the staff console share.

use std::fmt::Debug;
use std::hash::Hash;

use eframe::egui::{Id, Rect, vec2};

use crate::station::StaffCommand;
use crate::ui::UiAction;
use crate::ui::theme::{BODY_FONT_SIZE, SMALL_FONT_SIZE};
use crate::ui::widgets::{ButtonKind, Canvas, split_into_grid, split_off_top};
use crate::visit::{DOUBLE_TAP_WINDOW_S, Touch};

/// The height of a menu button plus its spacing, in page units.
pub const MENU_ROW_HEIGHT: f32 = 80.0;

/// The state of a dialog after one frame's input.
#[derive(Clone, Copy, PartialEq)]
pub enum DialogState {
    Open,
    Closed,
}

impl DialogState {
    pub fn from_closed(is_closed: bool) -> Self {
        if is_closed { Self::Closed } else { Self::Open }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum ConfirmationChoice {
    Confirm,
    Cancel,
}

impl Canvas<'_> {
    pub(super) fn emit_staff_command(&mut self, command: StaffCommand) {
        self.output.actions.push(UiAction::StaffCommand(command));
    }

    /// Identifies the current page of a tab. Buttons ignore clicks for [`DOUBLE_TAP_WINDOW_S`] after `page` changes.
    pub(super) fn set_tab_page(&mut self, page: impl Hash + Debug) {
        self.id_salt = self.id_salt.with(page);
        let page_entry_time = self.ui.data_mut(|data| {
            let (page_id, entry_time) = data.get_temp_mut_or(Id::unique("tab page"), (self.id_salt, self.now));
            if *page_id != self.id_salt {
                *page_id = self.id_salt;
                *entry_time = self.now;
            }
            *entry_time
        });
        self.is_debouncing = self.now.get_seconds_since(page_entry_time) < DOUBLE_TAP_WINDOW_S;
    }

    /// Returns whether the button was clicked.
    pub(super) fn draw_console_button(&mut self, rect: Rect, message_id: &str, kind: ButtonKind) -> bool {
        self.draw_button(rect, &self.language.get_text(message_id), kind)
    }

    /// Like [`Self::draw_menu`], with message ids in place of labels.
    pub(super) fn draw_console_menu<'a, T>(&mut self, rect: Rect, items: &'a [(&str, T)]) -> Option<&'a T> {
        let labels: Vec<String> = items.iter().map(|(id, _)| self.language.get_text(id)).collect();
        let labelled_indices: Vec<(&str, usize)> = labels.iter().map(String::as_str).zip(0..).collect();
        self.draw_menu(rect, &labelled_indices).map(|&index| &items[index].1)
    }

    /// Draws `value_text` above one button for each of `steps`. Returns the clicked step, or 0. The message `unit_id`
    /// is only for screen readers.
    pub(super) fn draw_stepper(&mut self, mut rect: Rect, value_text: &str, steps: &[i8], unit_id: &str) -> i8 {
        let value_rect = split_off_top(&mut rect, 36.0).translate(vec2(0.0, 10.0));
        self.draw_text(
            value_rect,
            value_text,
            self.create_text_style(BODY_FONT_SIZE - 2.0).with_bold_font(),
        );
        let step_style = self
            .create_text_style(BODY_FONT_SIZE)
            .with_bold_font()
            .with_centre_alignment();
        let unit = self.language.get_text(unit_id);
        let mut delta = 0;
        for (&step, button_rect) in steps.iter().zip(split_into_grid(rect, steps.len(), 1, 8.0)) {
            let response = self.draw_button_frame(button_rect, &format!("{step:+} {unit}"), ButtonKind::Secondary);
            self.draw_text(
                button_rect.shrink(4.0),
                &format!("{step:+}"),
                step_style.with_colour(response.foreground),
            );
            if response.is_clicked {
                delta += step;
            }
        }
        delta
    }

    /// Draws a heading above a paragraph, smaller than [`Self::draw_message`] does.
    pub(super) fn draw_instructions(&mut self, rect: Rect, title: &str, description: &str) {
        self.draw_paragraphs(
            rect,
            &[
                (title, self.create_text_style(BODY_FONT_SIZE + 4.0).with_bold_font()),
                (description, self.create_text_style(SMALL_FONT_SIZE + 3.0)),
            ],
        );
    }

    /// Draws a column of buttons at the bottom of `rect`, one per item. Returns the clicked item's value.
    pub(super) fn draw_menu<'a, T>(&mut self, rect: Rect, items: &'a [(&str, T)]) -> Option<&'a T> {
        let menu_rect = rect.with_min_y(rect.top().max(rect.bottom() - items.len() as f32 * MENU_ROW_HEIGHT));
        let mut clicked_value = None;
        for ((label, value), button_rect) in items.iter().zip(split_into_grid(menu_rect, 1, items.len(), 12.0)) {
            if self.draw_button(button_rect, label, ButtonKind::Secondary) {
                clicked_value.get_or_insert(value);
            }
        }
        clicked_value
    }
}

/// Applies a keypad's `touches` to `text`, up to `max_length` characters. Returns whether Enter was pressed.
pub fn apply_keypad_input(text: &mut String, touches: &[Touch], max_length: usize) -> bool {
    for &touch in touches {
        match touch {
            Touch::Key(symbol) if text.len() < max_length => text.push(symbol),
            Touch::Delete => _ = text.pop(),
            _ => {}
        }
    }
    touches.contains(&Touch::Next)
}
