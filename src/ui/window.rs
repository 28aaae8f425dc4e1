//! The native window: draws a station's view, and sends the user's actions back to the station.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use eframe::egui::{self, ViewportBuilder, ViewportCommand, ViewportId};

use super::display_mapper::{DisplayMapper, map_output};
use super::screen_layout::{LayoutConfig, MonitorArea, ScreenLayout};
use super::theme::{PAGE_LONG_SIDE, PAGE_SHORT_SIDE};
use super::{RenderInput, RenderOutput, ScreenRenderer, UiAction, printing};
use crate::io::clock::MonotonicTime;
use crate::settings::{DisplaySettings, LaneScreen};
use crate::station::{StationHandle, StationView};
use crate::visit::{Screen, VisitId};

/// Matches the camera's frame rate.
const ANIMATION_REPAINT_INTERVAL: Duration = Duration::from_millis(33);
/// For a static screen: frequent enough for a countdown and for the watchdog.
const IDLE_REPAINT_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Debug, thiserror::Error)]
pub enum WindowError {
    #[error(
        "there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set. Run this on a desktop, or try `gaitbooth rehearse`, which needs none"
    )]
    NoDisplay,
    #[error("the window cannot be opened on this display: {0}")]
    OpenFailed(String),
}

pub fn check_display() -> Result<(), WindowError> {
    let is_variable_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"]
        .into_iter()
        .any(is_variable_set)
    {
        Ok(())
    } else {
        Err(WindowError::NoDisplay)
    }
}

#[derive(Clone, Copy, Default)]
pub struct WindowOptions {
    pub is_fullscreen: bool,
    /// Ignore Ctrl+Q and the window manager's close requests: a visitor may have a keyboard or a scanner.
    pub is_unattended: bool,
}

/// Blocks until the window is closed, the station stops or `stop_flag` is set.
pub fn run_window(
    station_handle: StationHandle,
    renderer: ScreenRenderer,
    options: WindowOptions,
    stop_flag: Arc<AtomicBool>,
) -> Result<(), WindowError> {
    let viewport = ViewportBuilder::default()
        .with_title("gaitbooth")
        .with_inner_size([PAGE_LONG_SIDE, PAGE_SHORT_SIDE])
        .with_fullscreen(options.is_fullscreen)
        // Under the cage compositor, a fullscreen window would still be decorated.
        .with_decorations(!options.is_fullscreen);
    let create_app = |creation_context: &eframe::CreationContext| {
        let mut app = BoothApp {
            stop_flag,
            options,
            ..BoothApp::new(station_handle, renderer)
        };
        app.attach_context(&creation_context.egui_ctx);
        Ok(Box::new(app) as Box<dyn eframe::App>)
    };
    let native_options = eframe::NativeOptions {
        viewport,
        ..Default::default()
    };
    eframe::run_native("gaitbooth", native_options, Box::new(create_app))
        .map_err(|error| WindowError::OpenFailed(error.to_string()))
}

pub struct BoothApp {
    station_handle: StationHandle,
    renderer: ScreenRenderer,
    stop_flag: Arc<AtomicBool>,
    options: WindowOptions,
    /// Those of the latest visit that printed.
    printed_pages: Vec<(VisitId, PrintedPage)>,
}

#[derive(Clone, Copy, PartialEq)]
enum PrintedPage {
    Receipt,
    Poster,
}

impl BoothApp {
    pub fn new(station_handle: StationHandle, renderer: ScreenRenderer) -> Self {
        Self {
            station_handle,
            renderer,
            stop_flag: Arc::default(),
            options: WindowOptions::default(),
            printed_pages: Vec::new(),
        }
    }

    pub fn attach_context(&mut self, context: &egui::Context) {
        self.renderer
            .apply_appearance(context, &self.station_handle.get_view().appearance);
        if self.options.is_unattended {
            context.options_mut(|options| options.quit_shortcuts.clear());
        }
        context.add_plugin(DisplayMapper::new(context.content_rect(), self.build_layout_config()));
        let context = context.clone();
        self.station_handle
            .set_repaint_callback(move || context.request_repaint());
    }

    /// `[display]` describes the booth's monitors, so it does not apply to a window on a desktop.
    fn build_layout_config(&self) -> LayoutConfig {
        let mut config = LayoutConfig::from_settings(&self.station_handle.get_view().appearance.settings);
        if !self.options.is_fullscreen {
            config.display = DisplaySettings::default();
        }
        config
    }

    /// Returns [`RenderOutput::clipped_texts`].
    pub fn draw_frame(&mut self, ui: &mut egui::Ui) -> Vec<String> {
        let view = self.station_handle.get_view();
        let vision_snapshot = self.station_handle.vision.get_snapshot();
        let input = RenderInput {
            view: &view,
            vision_snapshot: &vision_snapshot,
            now: self.station_handle.clock.now(),
        };
        let layout = get_layout(ui.ctx());
        let mut output = self.renderer.draw_visitor_frame(ui, layout.visitor.logical_rect, input);
        if let Some(lane) = layout.lane {
            let lane_output = self.renderer.draw_lane_frame(ui, lane.logical_rect, input);
            output.is_animating |= lane_output.is_animating;
            output.clipped_texts.extend(lane_output.clipped_texts);
        }
        if view.appearance.settings.exhibit.lane_screen == LaneScreen::Window {
            output.is_animating |= self.draw_lane_window(ui.ctx(), input).is_animating;
        }
        for action in output.actions {
            match action {
                UiAction::Touch(touch) => self.station_handle.send_touch(touch),
                UiAction::StaffCommand(command) => self.station_handle.send_command(command),
                UiAction::Print => self.print_page(view.clone(), input.now),
            }
        }
        let repaint_interval = if output.is_animating {
            ANIMATION_REPAINT_INTERVAL
        } else {
            IDLE_REPAINT_INTERVAL
        };
        // egui subtracts `predicted_dt` from the delay, which would double the frame rate.
        let frame_duration = Duration::from_secs_f32(ui.input(|state| state.predicted_dt));
        ui.ctx().request_repaint_after(frame_duration + repaint_interval);
        output.clipped_texts
    }

    fn draw_lane_window(&mut self, context: &egui::Context, input: RenderInput) -> RenderOutput {
        let viewport = ViewportBuilder::default()
            .with_title("gaitbooth lane")
            .with_inner_size([PAGE_LONG_SIDE, PAGE_SHORT_SIDE]);
        context.show_viewport_immediate(ViewportId::from_hash_of("lane"), viewport, |ui, _| {
            self.renderer.draw_lane_frame(ui, ui.max_rect(), input)
        })
    }

    /// Renders and submits the page in `view` on another thread. Ignores a repeated request within a visit.
    fn print_page(&mut self, view: Arc<StationView>, now: MonotonicTime) {
        let page = match view.screen {
            Screen::Receipt(_) => PrintedPage::Receipt,
            _ => PrintedPage::Poster,
        };
        if self.printed_pages.contains(&(view.visit_id, page)) {
            return;
        }
        self.printed_pages.retain(|&(visit_id, _)| visit_id == view.visit_id);
        self.printed_pages.push((view.visit_id, page));
        let station_handle = self.station_handle.clone();
        std::thread::spawn(move || match printing::render_page_png(&view, now) {
            Ok(png) => station_handle.send_print_request(view.visit_id, png),
            Err(error) => tracing::error!("a page was not printed, as its PNG encoding failed: {error}"),
        });
    }
}

impl eframe::App for BoothApp {
    /// Unlike `ui`, this also runs while the monitor is off or unplugged.
    fn logic(&mut self, context: &egui::Context, frame: &mut eframe::Frame) {
        self.station_handle.record_window_heartbeat();
        context.request_repaint_after(IDLE_REPAINT_INTERVAL);
        let mut layout_config = self.build_layout_config();
        if layout_config.display.touch_output.is_some() {
            layout_config.monitors = list_monitors(frame, context.pixels_per_point());
        }
        context.plugin::<DisplayMapper>().lock().config = layout_config;

        if self.stop_flag.load(Ordering::Relaxed) || self.station_handle.has_stopped() {
            context.send_viewport_cmd(ViewportCommand::Close);
        } else if self.options.is_unattended && context.input(|state| state.viewport().close_requested()) {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.draw_frame(ui);
    }

    fn output_hook(&mut self, context: &egui::Context, output: &mut egui::FullOutput) {
        map_output(context, get_layout(context), output);
    }
}

fn get_layout(context: &egui::Context) -> ScreenLayout {
    context.plugin::<DisplayMapper>().lock().get_layout()
}

fn list_monitors(frame: &eframe::Frame, pixels_per_point: f32) -> Vec<MonitorArea> {
    let monitors = (frame.winit_window().into_iter()).flat_map(|window| window.available_monitors());
    monitors
        .map(|monitor| {
            let position = egui::pos2(monitor.position().x as f32, monitor.position().y as f32);
            let size = egui::vec2(monitor.size().width as f32, monitor.size().height as f32);
            MonitorArea {
                name: monitor.name().unwrap_or_default(),
                rect: egui::Rect::from_min_size(position, size) / pixels_per_point,
            }
        })
        .collect()
}
