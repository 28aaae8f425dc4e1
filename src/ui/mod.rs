//! The visitor screens, the lane screen and the staff console. They draw a [`StationView`] and return [`UiAction`]s,
//! and access neither devices nor storage.

mod display_mapper;
mod lane;
mod printing;
pub mod rasteriser;
mod screen_layout;
mod staff;
mod theme;
mod visitor;
mod widgets;
pub mod window;

use std::sync::Arc;

use eframe::egui::{self, Rect};

pub use staff::StaffTab;

use crate::io::clock::MonotonicTime;
use crate::station::vision_worker::VisionSnapshot;
use crate::station::{Appearance, StaffCommand, StationView};
use crate::visit::Touch;
use staff::StaffConsole;
use widgets::{Canvas, TextureCache};

/// The state that one frame is drawn from.
#[derive(Clone, Copy)]
pub struct RenderInput<'a> {
    pub view: &'a StationView,
    pub vision_snapshot: &'a VisionSnapshot,
    pub now: MonotonicTime,
}

#[derive(Clone)]
pub enum UiAction {
    Touch(Touch),
    StaffCommand(StaffCommand),
    /// Print the displayed card or receipt. Emitted on every frame once the visitor has requested it.
    Print,
}

/// The result of drawing one frame.
#[derive(Default)]
pub struct RenderOutput {
    pub actions: Vec<UiAction>,
    /// Texts that overflow their rectangle even at the minimum font size.
    pub clipped_texts: Vec<String>,
    /// Requests a repaint at the animation rate.
    pub is_animating: bool,
}

#[derive(Default)]
pub struct ScreenRenderer {
    applied_appearance: Option<Arc<Appearance>>,
    texture_cache: TextureCache,
    lane_texture_cache: TextureCache,
    console: StaffConsole,
}

impl ScreenRenderer {
    pub fn with_staff_tab(tab: StaffTab) -> Self {
        Self {
            console: StaffConsole::with_tab(tab),
            ..Self::default()
        }
    }

    /// Must be called once before the first frame is drawn: egui applies new fonts only from the next frame.
    pub fn apply_appearance(&mut self, context: &egui::Context, appearance: &Arc<Appearance>) {
        let previous_appearance = self.applied_appearance.replace(appearance.clone());
        if previous_appearance.is_none_or(|previous| !Arc::ptr_eq(&previous, appearance)) {
            theme::configure_context(context, appearance);
            self.texture_cache = TextureCache::default();
            self.lane_texture_cache = TextureCache::default();
        }
    }

    /// Draws the visitor screen or the staff console over the whole viewport.
    pub fn draw_frame(&mut self, ui: &mut egui::Ui, input: RenderInput) -> RenderOutput {
        self.draw_visitor_frame(ui, ui.ctx().content_rect(), input)
    }

    fn draw_visitor_frame(&mut self, ui: &egui::Ui, area: Rect, input: RenderInput) -> RenderOutput {
        self.apply_appearance(ui.ctx(), &input.view.appearance);
        let mut output = RenderOutput::default();
        let mut canvas = Canvas::new(ui, area, input, &mut self.texture_cache, &mut output);
        let is_console_visible = self.console.draw_console(&mut canvas);
        if !is_console_visible {
            visitor::draw_visitor_screen(&mut canvas);
            self.console.draw_staff_button(&mut canvas);
        }
        canvas.finish_frame();
        output
    }

    pub fn draw_lane_frame(&mut self, ui: &egui::Ui, area: Rect, input: RenderInput) -> RenderOutput {
        let mut output = RenderOutput::default();
        let mut canvas = Canvas::new(ui, area, input, &mut self.lane_texture_cache, &mut output);
        canvas.id_salt = egui::Id::unique("lane");
        canvas.has_announcements = false;
        lane::draw_lane_screen(&mut canvas);
        canvas.finish_frame();
        output
    }
}
