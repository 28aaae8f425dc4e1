//! Divides the window between the visitor screen and the lane screen, and rotates each.
//!
//! *Window coordinates* are the compositor's. *Logical coordinates* are egui's: in them both screens are upright, with
//! the lane screen on the right.

use eframe::egui::{Pos2, Rect, Vec2, emath::RectTransform, vec2};

use crate::settings::{DisplayRotation, DisplaySettings, LaneScreen, Settings};

/// Allows for the rounding of a fractional scale factor.
const SIZE_TOLERANCE_POINTS: f32 = 2.0;

/// A monitor, with its rectangle in the compositor's layout.
#[derive(Clone, Debug)]
pub struct MonitorArea {
    pub name: String,
    pub rect: Rect,
}

#[derive(Clone, Copy, Debug)]
pub struct ScreenRegion {
    pub logical_rect: Rect,
    window_rect: Rect,
    rotation: DisplayRotation,
}

impl ScreenRegion {
    fn new(window_rect: Rect, rotation: DisplayRotation, logical_origin: Pos2) -> Self {
        let logical_size = rotate_vector(window_rect.size(), rotation).abs();
        Self {
            logical_rect: Rect::from_min_size(logical_origin, logical_size),
            window_rect,
            rotation,
        }
    }

    pub fn is_identity(&self) -> bool {
        self.rotation == DisplayRotation::None && self.logical_rect == self.window_rect
    }

    pub fn map_to_window(&self, position: Pos2) -> Pos2 {
        self.window_rect.center() + rotate_vector(position - self.logical_rect.center(), self.rotation)
    }

    fn map_to_logical(&self, position: Pos2) -> Pos2 {
        let inverse_rotation = match self.rotation {
            DisplayRotation::Clockwise => DisplayRotation::Anticlockwise,
            DisplayRotation::Anticlockwise => DisplayRotation::Clockwise,
            self_inverse => self_inverse,
        };
        self.logical_rect.center() + rotate_vector(position - self.window_rect.center(), inverse_rotation)
    }
}

fn rotate_vector(vector: Vec2, rotation: DisplayRotation) -> Vec2 {
    match rotation {
        DisplayRotation::None => vector,
        DisplayRotation::Clockwise => vec2(-vector.y, vector.x),
        DisplayRotation::UpsideDown => -vector,
        DisplayRotation::Anticlockwise => vec2(vector.y, -vector.x),
    }
}

/// What the layout depends on, apart from the window's size.
#[derive(Clone, Debug, Default)]
pub struct LayoutConfig {
    pub display: DisplaySettings,
    pub has_lane_region: bool,
    pub monitors: Vec<MonitorArea>,
}

impl LayoutConfig {
    pub fn from_settings(settings: &Settings) -> Self {
        Self {
            display: settings.display.clone(),
            has_lane_region: settings.exhibit.lane_screen == LaneScreen::Right,
            monitors: Vec::new(),
        }
    }

    /// The monitors in window coordinates, or none unless the window spans them all, as it does under cage.
    fn list_spanned_monitors(&self, window_rect: Rect) -> Vec<MonitorArea> {
        let bounds = (self.monitors.iter()).fold(Rect::NOTHING, |bounds, monitor| bounds | monitor.rect);
        if (bounds.size() - window_rect.size()).length() > SIZE_TOLERANCE_POINTS {
            return Vec::new();
        }
        let translate_monitor = |monitor: &MonitorArea| MonitorArea {
            name: monitor.name.clone(),
            rect: monitor.rect.translate(window_rect.min - bounds.min),
        };
        self.monitors.iter().map(translate_monitor).collect()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ScreenLayout {
    pub visitor: ScreenRegion,
    pub lane: Option<ScreenRegion>,
    /// cage scales a touch panel's coordinates to the whole window. This scales them back to the panel's monitor.
    touch_transform: RectTransform,
}

impl ScreenLayout {
    pub fn new(window_rect: Rect, config: &LayoutConfig) -> Self {
        let display = &config.display;
        let mut monitors = config.list_spanned_monitors(window_rect);
        let touch_rect = (display.touch_output.as_ref())
            .and_then(|name| {
                monitors
                    .iter()
                    .position(|monitor| monitor.name.eq_ignore_ascii_case(name))
            })
            .map(|index| monitors.remove(index).rect);
        let (left_rect, right_rect) = window_rect.split_left_right_at_fraction(0.5);
        let (visitor_rect, lane_rect) = match touch_rect {
            Some(rect) => (rect, monitors.first().map(|monitor| monitor.rect)),
            None if config.has_lane_region => (left_rect, Some(right_rect)),
            None => (window_rect, None),
        };
        let visitor = ScreenRegion::new(visitor_rect, display.rotation_deg, window_rect.min);
        Self {
            visitor,
            lane: lane_rect
                .filter(|_| config.has_lane_region)
                .map(|rect| ScreenRegion::new(rect, display.lane_rotation_deg, visitor.logical_rect.right_top())),
            touch_transform: RectTransform::from_to(window_rect, touch_rect.unwrap_or(window_rect)),
        }
    }

    pub fn list_regions(&self) -> impl Iterator<Item = ScreenRegion> {
        std::iter::once(self.visitor).chain(self.lane)
    }

    pub fn get_logical_bounds(&self) -> Rect {
        (self.list_regions()).fold(Rect::NOTHING, |bounds, region| bounds | region.logical_rect)
    }

    /// Only the visitor screen has controls, so a position outside it stays outside it.
    pub fn map_mouse_position(&self, position: Pos2) -> Pos2 {
        self.visitor.map_to_logical(position)
    }

    pub fn map_touch_position(&self, position: Pos2) -> Pos2 {
        self.visitor.map_to_logical(self.touch_transform * position)
    }
}

#[cfg(test)]
mod tests {
    use eframe::egui::pos2;

    use super::*;

    fn create_rect(left: f32, width: f32, height: f32) -> Rect {
        Rect::from_min_size(pos2(left, 0.0), vec2(width, height))
    }

    fn parse_config(text: &str) -> LayoutConfig {
        let create_monitor = |name: &str, rect| MonitorArea {
            name: name.into(),
            rect,
        };
        LayoutConfig {
            monitors: vec![
                create_monitor("HDMI-A-1", create_rect(0.0, 1280.0, 720.0)),
                create_monitor("HDMI-A-2", create_rect(1280.0, 1920.0, 1080.0)),
            ],
            ..LayoutConfig::from_settings(&toml::from_str(text).unwrap())
        }
    }

    #[test]
    fn rotation_moves_top_left_corner_clockwise() {
        let window_rect = create_rect(0.0, 1280.0, 720.0);
        for (rotation_deg, expected_corner) in [
            (0, window_rect.left_top()),
            (90, window_rect.right_top()),
            (180, window_rect.right_bottom()),
            (270, window_rect.left_bottom()),
        ] {
            let config = parse_config(&format!("display.rotation_deg = {rotation_deg}"));
            let layout = ScreenLayout::new(window_rect, &config);
            assert_eq!(layout.visitor.map_to_window(Pos2::ZERO), expected_corner);
            assert_eq!(layout.map_touch_position(expected_corner), Pos2::ZERO);
            assert_eq!(layout.visitor.is_identity(), rotation_deg == 0);
        }
    }

    #[test]
    fn touch_output_gets_visitor_screen_and_all_touches() {
        let window_rect = create_rect(0.0, 3200.0, 1080.0);
        let config =
            parse_config("exhibit.lane_screen = 'right'\n[display]\ntouch_output = 'hdmi-a-2'\nrotation_deg = 90");
        let layout = ScreenLayout::new(window_rect, &config);
        assert_eq!(layout.visitor.logical_rect, create_rect(0.0, 1080.0, 1920.0));
        assert_eq!(layout.lane.unwrap().logical_rect, create_rect(1080.0, 1280.0, 720.0));
        assert_eq!(layout.lane.unwrap().map_to_window(pos2(1080.0, 0.0)), Pos2::ZERO);
        assert_eq!(layout.map_touch_position(Pos2::ZERO), pos2(0.0, 1920.0));
        assert_eq!(layout.map_mouse_position(pos2(1280.0, 0.0)), pos2(0.0, 1920.0));
    }

    #[test]
    fn touch_output_is_ignored_if_missing_or_not_spanned() {
        for (name, window_rect) in [
            ("DP-1", create_rect(0.0, 3200.0, 1080.0)),
            ("HDMI-A-2", create_rect(0.0, 1920.0, 1080.0)),
        ] {
            let config = parse_config(&format!(
                "exhibit.lane_screen = 'right'\ndisplay.touch_output = '{name}'"
            ));
            let layout = ScreenLayout::new(window_rect, &config);
            assert!(layout.list_regions().all(|region| region.is_identity()));
            assert_eq!(layout.visitor.logical_rect.width(), window_rect.width() / 2.0);
        }
    }
}
