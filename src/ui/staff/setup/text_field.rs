//! An editable text with a cursor.

use eframe::egui::text::CCursor;
use eframe::egui::{Rect, Role, Sense, Stroke, WidgetInfo, vec2};
use unicode_normalization::UnicodeNormalization;

use super::keyboard::KeyInput;
use crate::ui::theme::{FontWeight, SMALL_FONT_SIZE};
use crate::ui::widgets::Canvas;

const FONT_SIZE: f32 = SMALL_FONT_SIZE + 3.0;
const CURSOR_WIDTH_PT: f32 = 3.0;

#[derive(Default)]
pub struct TextField {
    /// The text before the cursor.
    prefix: String,
    suffix: String,
    scroll_offset_pt: f32,
}

impl TextField {
    /// The cursor is at the end.
    pub fn new(text: &str) -> Self {
        Self {
            prefix: text.into(),
            ..Self::default()
        }
    }

    pub fn get_text(&self) -> String {
        format!("{}{}", self.prefix, self.suffix)
    }

    pub fn apply_input(&mut self, input: &KeyInput) {
        match input {
            KeyInput::Insert(text) => self.prefix = self.prefix.chars().chain(text.chars()).nfc().collect(),
            KeyInput::DeleteBackward => _ = self.prefix.pop(),
            KeyInput::DeleteForward => self.suffix = self.suffix.chars().skip(1).collect(),
            KeyInput::MoveLeft => self.move_cursor(self.get_cursor_index().saturating_sub(1)),
            KeyInput::MoveRight => self.move_cursor(self.get_cursor_index() + 1),
            KeyInput::ClearText => *self = Self::default(),
            KeyInput::Submit => {}
        }
    }

    /// A touch moves the cursor. The text scrolls to keep the cursor in view, with part of the neighbouring lines.
    pub fn draw_field(&mut self, canvas: &mut Canvas, rect: Rect) {
        canvas.draw_surface(rect);
        let text = self.get_text();
        let screen_rect = canvas.page_to_screen * rect.shrink2(vec2(18.0, 10.0));
        let font_id = FontWeight::Regular.create_font_id((FONT_SIZE * canvas.page_to_screen.scaling).round());
        let galley = canvas
            .painter
            .layout(text.clone(), font_id, canvas.theme.text, screen_rect.width());

        let response = canvas
            .ui
            .interact(screen_rect, canvas.id_salt.with("text field"), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::TextInput, true, &text));
        if response.clicked()
            && let Some(position) = response.interact_pointer_pos()
        {
            let offset = position - screen_rect.min + vec2(0.0, self.scroll_offset_pt);
            self.move_cursor(galley.cursor_from_pos(offset).index.into());
        }

        let cursor_rect = galley.pos_from_cursor(CCursor::new(self.get_cursor_index()));
        let visible_rect = cursor_rect.expand2(vec2(0.0, cursor_rect.height()));
        self.scroll_offset_pt = self
            .scroll_offset_pt
            .max(visible_rect.bottom() - screen_rect.height())
            .min(visible_rect.top())
            .clamp(0.0, (galley.size().y - screen_rect.height()).max(0.0));
        let origin = screen_rect.min - vec2(0.0, self.scroll_offset_pt);
        let painter = canvas.painter.with_clip_rect(screen_rect.expand(CURSOR_WIDTH_PT));
        painter.galley(origin, galley, canvas.theme.text);
        let cursor_rect = cursor_rect.translate(origin.to_vec2());
        painter.vline(
            cursor_rect.left(),
            cursor_rect.y_range(),
            Stroke::new(CURSOR_WIDTH_PT, canvas.theme.accent),
        );
    }

    fn get_cursor_index(&self) -> usize {
        self.prefix.chars().count()
    }

    fn move_cursor(&mut self, char_index: usize) {
        let text = self.get_text();
        self.prefix = text.chars().take(char_index).collect();
        self.suffix = text.chars().skip(char_index).collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_apply_at_cursor_and_voicing_marks_compose() {
        let mut field = TextField::new("かくxy");
        let voicing_mark = KeyInput::Insert('\u{3099}'.into());
        for input in [
            KeyInput::MoveRight,
            KeyInput::DeleteBackward,
            KeyInput::MoveLeft,
            KeyInput::DeleteForward,
            KeyInput::MoveLeft,
            voicing_mark,
        ] {
            field.apply_input(&input);
        }
        assert_eq!(field.get_text(), "がく");
    }
}
