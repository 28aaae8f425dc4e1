//! The texts that stand over and under a stage.

use eframe::egui::Rect;

use super::canvas::Canvas;
use super::layout::split_off_bottom;
use crate::ui::theme::{BODY_FONT_SIZE, SMALL_FONT_SIZE};

impl Canvas<'_> {
    /// Centres a bold `title` of `font_size` above a `description` in the accent colour.
    pub fn draw_headline(&mut self, rect: Rect, font_size: f32, title: &str, description: &str) {
        let create_style = |font_size| {
            self.create_text_style(font_size)
                .with_centre_alignment()
                .with_announcement()
        };
        let title_style = create_style(font_size).with_bold_font();
        let description_style = create_style(BODY_FONT_SIZE.max(0.42 * font_size)).with_colour(self.theme.accent);
        self.draw_paragraphs(rect, &[(title, title_style), (description, description_style)]);
    }

    /// Draws small, muted, centred `text`.
    pub fn draw_footnote(&mut self, rect: Rect, text: &str) {
        let style = self.create_text_style(SMALL_FONT_SIZE).with_centre_alignment();
        self.draw_text(rect, text, style.with_colour(self.theme.muted_text));
    }

    /// Splits the notice that a camera is running off the bottom of `rect`.
    pub fn draw_camera_notice(&mut self, rect: &mut Rect, message_id: &str) {
        let notice_rect = split_off_bottom(rect, if self.is_portrait() { 84.0 } else { 32.0 });
        self.draw_footnote(notice_rect, &self.language.get_text(message_id));
    }
}
