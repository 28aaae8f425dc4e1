//! The page header: the museum's logo and name, and the simulation badge.

use eframe::egui::{Color32, ColorImage, Rect, Stroke, vec2};

use super::canvas::Canvas;
use super::layout::fit_aspect_ratio;
use super::texture_cache::TextureKey;
use crate::ui::theme::{HEADER_HEIGHT, ITEM_SPACING, SMALL_FONT_SIZE};

impl Canvas<'_> {
    pub fn draw_header(&mut self) {
        self.draw_header_with_gap(0.0);
    }

    /// Returns a free rectangle of `gap_width` at the right of the header.
    pub fn draw_header_with_gap(&mut self, gap_width: f32) -> Rect {
        let mut rect = self.get_body_rect().with_min_y(14.0).with_max_y(HEADER_HEIGHT - 16.0);
        // Leaves room for the staff button.
        rect.max.x -= 64.0;
        let gap_rect = rect.with_min_x(rect.right() - gap_width);
        rect.max.x -= gap_width + gap_width.min(ITEM_SPACING);
        if self.view.is_simulated {
            let badge_rect = rect.with_min_x(rect.right() - 170.0).shrink2(vec2(0.0, 4.0));
            self.draw_simulation_badge(badge_rect);
            rect.max.x = badge_rect.left() - ITEM_SPACING;
        }
        rect.min.x += self.draw_logo(rect.with_max_x(rect.left() + 160.0));
        let style = self
            .create_text_style(SMALL_FONT_SIZE)
            .with_colour(self.theme.muted_text);
        self.draw_text(rect, &self.view.appearance.settings.museum.name, style);
        gap_rect
    }

    fn draw_simulation_badge(&mut self, rect: Rect) {
        self.draw_panel(rect, self.theme.background, Stroke::new(2.0, self.theme.accent));
        let style = self
            .create_text_style(SMALL_FONT_SIZE)
            .with_bold_font()
            .with_centre_alignment()
            .with_colour(self.theme.accent);
        self.draw_text(
            rect.shrink2(vec2(10.0, 2.0)),
            &self.language.get_text("simulation"),
            style,
        );
    }

    /// Returns the width used, including the spacing after the logo. It is 0 if there is no logo.
    pub fn draw_logo(&mut self, rect: Rect) -> f32 {
        let appearance = &self.view.appearance;
        let Some(logo) = &appearance.logo else { return 0.0 };
        let texture = self
            .texture_cache
            .get_or_load(self.ui.ctx(), appearance, TextureKey::Logo, || {
                ColorImage::from_rgba_unmultiplied([logo.width() as usize, logo.height() as usize], logo)
            });
        let logo_size = fit_aspect_ratio(rect, logo.width() as f32, logo.height() as f32).size();
        let logo_rect = Rect::from_min_size(rect.min, logo_size);
        let centring_offset = vec2(0.0, rect.center().y - logo_rect.center().y);
        self.draw_texture(logo_rect.translate(centring_offset), texture, Color32::WHITE);
        logo_rect.width() + ITEM_SPACING
    }
}
