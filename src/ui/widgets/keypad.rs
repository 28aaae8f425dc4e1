//! On-screen keypads, and the prompt that displays their input.

use eframe::egui::{Event, Key, Memory, Rect, Sense};

use super::buttons::ButtonKind;
use super::canvas::Canvas;
use super::layout::{split_into_grid, split_off_bottom};
use crate::sim::visitor::SIMULATED_STAFF_PIN;
use crate::ui::theme::DISPLAY_FONT_SIZE;
use crate::visit::Touch;
use crate::visit::receipt::{RECEIPT_ALPHABET, Receipt, format_in_groups, normalise_code};

#[derive(Clone, Copy, PartialEq)]
enum KeyFeedback {
    Visible,
    Masked,
}

impl Canvas<'_> {
    /// Draws a message above a field that displays `input`.
    pub fn draw_input_prompt(&mut self, mut rect: Rect, title: &str, description: &str, input: &str) {
        let field_rect = split_off_bottom(&mut rect, 130.0);
        self.draw_message(rect, title, description);
        self.draw_surface(field_rect);
        let style = self
            .create_text_style(0.7 * DISPLAY_FONT_SIZE)
            .with_bold_font()
            .with_centre_alignment()
            .with_colour(self.theme.accent);
        self.draw_text(field_rect.shrink(12.0), input, style);
    }

    /// Appends the staff PIN to `text` in a simulation, whose user has no staff to ask for it.
    pub fn append_demo_pin(&self, text: String) -> String {
        if self.view.is_simulated {
            format!(
                "{text}\n{}: {SIMULATED_STAFF_PIN}",
                self.language.get_text("simulation")
            )
        } else {
            text
        }
    }

    /// A pressed key is not highlighted, as that would show a PIN to onlookers. The input field is the only feedback.
    pub fn draw_numeric_keypad(&mut self, rect: Rect, delete_label: &str) -> Vec<Touch> {
        self.draw_keypad(rect, "1234567890", 3, delete_label, KeyFeedback::Masked)
    }

    pub fn draw_receipt_keypad(&mut self, rect: Rect, delete_label: &str) -> Vec<Touch> {
        self.draw_keypad(rect, RECEIPT_ALPHABET, 7, delete_label, KeyFeedback::Visible)
    }

    /// Draws a key for each of `symbols`, then a delete key. Returns this frame's input from those keys, and from a
    /// keyboard or a barcode scanner.
    fn draw_keypad(
        &mut self,
        rect: Rect,
        symbols: &str,
        column_count: usize,
        delete_label: &str,
        feedback: KeyFeedback,
    ) -> Vec<Touch> {
        let row_count = (symbols.len() + 1).div_ceil(column_count);
        let gap = if column_count > 4 { 9.0 } else { 12.0 };
        let key_rects: Vec<Rect> = split_into_grid(rect, column_count, row_count, gap).collect();
        let mut touches = Vec::new();
        for (symbol, &key_rect) in symbols.chars().zip(&key_rects) {
            let is_clicked = self.draw_button(key_rect, &symbol.to_string(), ButtonKind::Secondary);
            let is_cover_clicked = feedback == KeyFeedback::Masked && self.cover_key(key_rect, symbol);
            if is_clicked || is_cover_clicked {
                touches.push(Touch::Key(symbol));
            }
        }
        let delete_rect = key_rects[symbols.len()].union(key_rects[key_rects.len() - 1]);
        if self.draw_button(delete_rect, delete_label, ButtonKind::Secondary) {
            touches.push(Touch::Delete);
        }
        touches.extend(self.read_keyboard_input(symbols));
        touches
    }

    /// Adds an invisible widget that takes the pointer's presses from the key at `rect`, so that the key is never drawn
    /// as held. The key keeps the keyboard focus and its label. Returns whether the cover was clicked.
    fn cover_key(&self, rect: Rect, symbol: char) -> bool {
        let id = self.id_salt.with(("key cover", symbol));
        let response = self.ui.interact(self.page_to_screen * rect, id, Sense::CLICK);
        response.clicked() && !self.is_debouncing
    }

    fn read_keyboard_input(&self, symbols: &str) -> Vec<Touch> {
        let mut touches = Vec::new();
        for event in self.ui.input(|state| state.events.clone()) {
            match event {
                Event::Text(text) => {
                    let input = normalise_code(&text);
                    touches.extend(input.chars().filter(|&symbol| symbols.contains(symbol)).map(Touch::Key));
                    // Clear the focus, so that Enter submits the input instead of clicking the focused key.
                    if !input.is_empty() {
                        self.ui.memory_mut(Memory::stop_text_input);
                    }
                }
                Event::Key { key, pressed: true, .. } => match key {
                    Key::Backspace => touches.push(Touch::Delete),
                    Key::Enter if self.ui.memory(Memory::focused).is_none() => touches.push(Touch::Next),
                    _ => {}
                },
                _ => {}
            }
        }
        touches
    }
}

/// Formats a partial receipt code as two lines of two groups, padded with a bullet for each missing character.
pub fn format_partial_code(input: &str) -> String {
    let padded_code = format!("{input:•<width$}", width = Receipt::LENGTH);
    let characters: Vec<char> = format_in_groups(&padded_code).chars().collect();
    // The line break replaces the middle hyphen, at index 9.
    format!(
        "{}\n{}",
        String::from_iter(&characters[..9]),
        String::from_iter(&characters[10..])
    )
}
