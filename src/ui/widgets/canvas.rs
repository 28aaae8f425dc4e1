//! The drawing context of one frame: a page of fixed size, scaled to the screen.

use eframe::egui::emath::{TSTransform, easing};
use eframe::egui::epaint::RectShape;
use eframe::egui::{
    self, Color32, Id, Painter, Pos2, Rangef, Rect, Shape, Stroke, StrokeKind, TextureId, Vec2, pos2, vec2,
};

use super::focus::{FocusTarget, move_focus};
use super::texture_cache::TextureCache;
use crate::io::clock::MonotonicTime;
use crate::settings::language::Language;
use crate::station::StationView;
use crate::station::vision_worker::VisionSnapshot;
use crate::ui::theme::{
    BUTTON_HEIGHT, CORNER_RADIUS, HEADER_HEIGHT, ITEM_SPACING, PAGE_LONG_SIDE, PAGE_MARGIN, PAGE_SHORT_SIDE, Theme,
};
use crate::ui::{RenderInput, RenderOutput, UiAction};
use crate::visit::Touch;

/// An endless animation restarts after this long, before `f32` seconds become too coarse for its frames.
const MAX_LOOP_TIME_S: f64 = 3600.0;
pub(super) const FULL_UV_RECT: Rect = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));

pub struct Canvas<'a> {
    pub ui: &'a egui::Ui,
    pub painter: Painter,
    pub view: &'a StationView,
    pub vision_snapshot: &'a VisionSnapshot,
    pub now: MonotonicTime,
    pub language: &'a Language,
    pub theme: Theme,
    pub output: &'a mut RenderOutput,
    /// Maps page units to egui points.
    pub page_to_screen: TSTransform,
    /// Makes widget ids differ from those of the previous screen, so that a press cannot carry over.
    pub id_salt: Id,
    /// Buttons ignore clicks: the page has just changed, so a click would be the second half of a double tap.
    pub is_debouncing: bool,
    /// False on the lane screen, which repeats the main screen's texts.
    pub has_announcements: bool,
    /// The width at the left of the button bar that the language button takes.
    pub button_bar_inset: f32,
    pub(super) texture_cache: &'a mut TextureCache,
    /// The buttons of this frame, in draw order.
    pub(super) focus_targets: Vec<FocusTarget>,
    /// The number of paragraphs drawn in this frame. Gives each label a unique id.
    pub(super) label_count: usize,
    page_rect: Rect,
}

impl<'a> Canvas<'a> {
    /// Fills `area` with the background colour, and centres the page in it.
    pub fn new(
        ui: &'a egui::Ui,
        area: Rect,
        input: RenderInput<'a>,
        texture_cache: &'a mut TextureCache,
        output: &'a mut RenderOutput,
    ) -> Self {
        let RenderInput {
            view,
            vision_snapshot,
            now,
        } = input;
        let page_size = if area.aspect_ratio() >= 1.0 {
            vec2(PAGE_LONG_SIDE, PAGE_SHORT_SIDE)
        } else {
            vec2(PAGE_SHORT_SIDE, PAGE_LONG_SIDE)
        };
        let scale = (area.size() / page_size).min_elem().max(0.01);
        let theme = Theme::from_museum(&view.appearance.settings.museum);
        let painter = Painter::new(ui.ctx().clone(), ui.layer_id(), area);
        painter.rect_filled(area, 0.0, theme.background);
        Self {
            ui,
            painter,
            view,
            vision_snapshot,
            now,
            language: &view.appearance.languages[view.language_index],
            theme,
            output,
            page_to_screen: TSTransform::new(area.center().to_vec2() - scale * page_size / 2.0, scale),
            id_salt: Id::unique((view.screen_entry_time, view.imminent_deadline.is_some())),
            is_debouncing: false,
            has_announcements: true,
            button_bar_inset: 0.0,
            texture_cache,
            focus_targets: Vec::new(),
            label_count: 0,
            page_rect: Rect::from_min_size(Pos2::ZERO, page_size),
        }
    }

    pub fn finish_frame(self) {
        move_focus(self.ui, &self.focus_targets);
        self.texture_cache.evict_unused_entries();
    }

    pub fn emit_touch(&mut self, touch: Touch) {
        self.output.actions.push(UiAction::Touch(touch));
    }

    /// Seconds since the current screen was entered.
    pub fn get_elapsed_s(&self) -> f32 {
        self.now.get_seconds_since(self.view.screen_entry_time).max(0.0) as f32
    }

    /// Eases from 0 to 1 as [`Self::get_elapsed_s`] goes from `start_s` to `end_s`, and requests repaints until then.
    pub fn animate_progress(&mut self, start_s: f32, end_s: f32) -> f32 {
        if self.is_motion_reduced() {
            return 1.0;
        }
        let elapsed_s = self.get_elapsed_s();
        self.output.is_animating |= elapsed_s < end_s;
        easing::cubic_in_out(egui::remap_clamp(elapsed_s, start_s..=end_s, 0.0..=1.0))
    }

    /// The time for an animation that never ends. It requests repaints, or is constant if motion is reduced.
    pub fn get_loop_time_s(&mut self) -> f32 {
        if self.is_motion_reduced() {
            return 0.0;
        }
        self.output.is_animating = true;
        (self.now.get_seconds_since(self.view.screen_entry_time).max(0.0) % MAX_LOOP_TIME_S) as f32
    }

    pub fn is_motion_reduced(&self) -> bool {
        self.view.appearance.settings.exhibit.reduce_motion
    }

    /// The screen's width in page units. It exceeds the page's if their aspect ratios differ.
    pub fn get_bleed_range(&self) -> Rangef {
        (self.page_to_screen.inverse() * self.painter.clip_rect()).x_range()
    }

    /// Calls `draw` with `theme`, and with a coordinate space of `size` that is mapped on to `rect`.
    pub fn draw_nested_page(&mut self, rect: Rect, size: Vec2, theme: Theme, draw: impl FnOnce(&mut Self)) {
        let outer_transform = self.page_to_screen;
        let outer_theme = std::mem::replace(&mut self.theme, theme);
        self.page_to_screen = outer_transform * TSTransform::new(rect.min.to_vec2(), rect.width() / size.x);
        draw(self);
        self.page_to_screen = outer_transform;
        self.theme = outer_theme;
    }

    pub fn is_portrait(&self) -> bool {
        self.page_rect.height() > self.page_rect.width()
    }

    /// The bar is at the bottom of the page, within reach of a child or a seated person.
    pub fn get_button_bar_rect(&self) -> Rect {
        let inner_rect = self.page_rect.shrink2(vec2(PAGE_MARGIN, 28.0));
        let bar_height = if self.is_portrait() {
            2.0 * BUTTON_HEIGHT + ITEM_SPACING
        } else {
            BUTTON_HEIGHT
        };
        inner_rect.with_min_y(inner_rect.bottom() - bar_height)
    }

    /// The area between the header and the button bar.
    pub fn get_body_rect(&self) -> Rect {
        let bar_rect = self.get_button_bar_rect();
        bar_rect.with_min_y(HEADER_HEIGHT).with_max_y(bar_rect.top() - 24.0)
    }

    /// The body extended over the button bar, for screens that have no buttons.
    pub fn get_full_body_rect(&self) -> Rect {
        self.get_body_rect().union(self.get_button_bar_rect())
    }

    /// Applies [`Self::split_rect`] to the body.
    pub fn split_body(&self, fraction: f32) -> (Rect, Rect) {
        self.split_rect(self.get_body_rect(), fraction)
    }

    /// Splits `rect` at about `fraction`: into left and right, or into top and bottom in portrait orientation. Controls
    /// belong in the second part.
    pub fn split_rect(&self, rect: Rect, fraction: f32) -> (Rect, Rect) {
        if self.is_portrait() {
            let (top, bottom) = rect.split_top_bottom_at_fraction(fraction + 0.04);
            (top.with_max_y(top.bottom() - ITEM_SPACING), bottom)
        } else {
            let (left, right) = rect.split_left_right_at_fraction(fraction);
            (left.with_max_x(left.right() - PAGE_MARGIN), right)
        }
    }

    /// `shape` is in page units.
    pub fn draw_shape(&self, shape: impl Into<Shape>) {
        let mut shape = shape.into();
        shape.transform(self.page_to_screen);
        self.painter.add(shape);
    }

    pub fn draw_panel(&self, rect: Rect, fill: Color32, outline: Stroke) {
        let corner_radius = CORNER_RADIUS.min(rect.height() / 3.0);
        self.draw_shape(RectShape::new(rect, corner_radius, fill, outline, StrokeKind::Inside));
    }

    pub fn draw_surface(&self, rect: Rect) {
        self.draw_panel(rect, self.theme.surface, Stroke::NONE);
    }

    pub fn draw_faded_texture(&self, rect: Rect, texture: TextureId, opacity: f32) {
        self.draw_texture(rect, texture, Color32::WHITE.gamma_multiply(opacity));
    }

    pub(super) fn draw_texture(&self, rect: Rect, texture: TextureId, tint: Color32) {
        self.draw_shape(Shape::image(texture, rect, FULL_UV_RECT, tint));
    }
}
