//! Applies a [`ScreenLayout`] to egui's input and output. The booth does this itself because cage 0.1 can only rotate
//! all outputs at startup, and cage 0.2 cannot map a touch screen to an output.

use eframe::egui::epaint::{ClippedPrimitive, ClippedShape, Primitive};
use eframe::egui::{Context, Event, FullOutput, Plugin, RawInput, Rect, Shape, ViewportId};

use super::screen_layout::{LayoutConfig, ScreenLayout, ScreenRegion};

/// A plugin, because `eframe::App::raw_input_hook` receives an event again after each pass that draws no frame.
pub struct DisplayMapper {
    /// Takes effect in the next pass.
    pub config: LayoutConfig,
    window_rect: Rect,
    layout: ScreenLayout,
}

impl DisplayMapper {
    pub fn new(window_rect: Rect, config: LayoutConfig) -> Self {
        Self {
            layout: ScreenLayout::new(window_rect, &config),
            config,
            window_rect,
        }
    }

    /// The layout of the current pass.
    pub fn get_layout(&self) -> ScreenLayout {
        self.layout
    }

    fn map_events(&self, events: &mut [Event]) {
        // eframe follows a touch event with emulated pointer events.
        let mut touch_position = None;
        for event in events {
            match event {
                Event::Touch { pos, .. } => {
                    touch_position = Some(*pos);
                    *pos = self.layout.map_touch_position(*pos);
                }
                Event::PointerMoved(pos) | Event::PointerButton { pos, .. } => {
                    *pos = if touch_position == Some(*pos) {
                        self.layout.map_touch_position(*pos)
                    } else {
                        self.layout.map_mouse_position(*pos)
                    };
                }
                _ => {}
            }
        }
    }
}

impl Plugin for DisplayMapper {
    fn debug_name(&self) -> &'static str {
        "DisplayMapper"
    }

    fn input_hook(&mut self, _: &Context, input: &mut RawInput) {
        if input.viewport_id != ViewportId::ROOT {
            return;
        }
        self.window_rect = input.screen_rect.unwrap_or(self.window_rect);
        self.layout = ScreenLayout::new(self.window_rect, &self.config);
        input.screen_rect = Some(self.layout.get_logical_bounds());
        self.map_events(&mut input.events);
    }
}

/// Converts the shapes of the root viewport's `output` from logical to window coordinates.
pub fn map_output(context: &Context, layout: ScreenLayout, output: &mut FullOutput) {
    if layout.list_regions().all(|region| region.is_identity()) {
        return;
    }
    let primitives = context.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
    for region in layout.list_regions() {
        let shapes = primitives
            .iter()
            .filter_map(|primitive| map_primitive(primitive, region));
        output.shapes.extend(shapes);
    }
}

/// Returns `None` if `clipped_primitive` is not visible in `region`.
fn map_primitive(clipped_primitive: &ClippedPrimitive, region: ScreenRegion) -> Option<ClippedShape> {
    let clip_rect = clipped_primitive.clip_rect.intersect(region.logical_rect);
    let mut mesh = match &clipped_primitive.primitive {
        Primitive::Mesh(mesh) if clip_rect.is_positive() => mesh.clone(),
        _ => return None,
    };
    for vertex in &mut mesh.vertices {
        vertex.pos = region.map_to_window(vertex.pos);
    }
    let window_clip_rect = Rect::from_two_pos(region.map_to_window(clip_rect.min), region.map_to_window(clip_rect.max));
    Some(ClippedShape::new(window_clip_rect, Shape::mesh(mesh)))
}
