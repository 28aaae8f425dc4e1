//! The choice of language: a row of buttons on the welcome, and a button that opens a menu on every other screen.

use eframe::egui::{Id, Rect, Shape, Stroke, Vec2, vec2};

use crate::io::clock::MonotonicTime;
use crate::ui::theme::{BUTTON_HEIGHT, ITEM_SPACING};
use crate::ui::widgets::{ButtonKind, Canvas, split_into_grid};
use crate::visit::{DOUBLE_TAP_WINDOW_S, Screen, Touch};

const GLOBE_RADIUS: f32 = 24.0;

/// It belongs to one screen, so the menu closes when the screen changes.
#[derive(Clone, Copy)]
struct LanguageMenuState {
    screen_id: Id,
    is_open: bool,
    change_time: MonotonicTime,
}

pub struct LanguageMenu {
    state: Option<LanguageMenuState>,
    screen_id: Id,
}

impl LanguageMenu {
    /// Also reserves the button's place in the button bar, and debounces the buttons after the menu opens or closes.
    pub fn load_state(canvas: &mut Canvas) -> Self {
        let screen_id = canvas.id_salt;
        let state = (canvas.ui.data(|data| data.get_temp::<LanguageMenuState>(Id::NULL)))
            .filter(|state| state.screen_id == screen_id);
        if let Some(state) = state {
            canvas.id_salt = screen_id.with(state.change_time);
            canvas.is_debouncing |= canvas.now.get_seconds_since(state.change_time) < DOUBLE_TAP_WINDOW_S;
        }
        if canvas.view.appearance.languages.len() > 1 && !matches!(canvas.view.screen, Screen::Welcome) {
            canvas.button_bar_inset = BUTTON_HEIGHT + ITEM_SPACING;
        }
        Self { state, screen_id }
    }

    pub fn is_open(&self) -> bool {
        self.state.is_some_and(|state| state.is_open)
    }

    pub fn draw_button(&self, canvas: &mut Canvas) {
        if canvas.button_bar_inset == 0.0 {
            return;
        }
        let corner = canvas.get_button_bar_rect().left_bottom();
        let rect = Rect::from_two_pos(corner, corner + vec2(BUTTON_HEIGHT, -BUTTON_HEIGHT));
        let label = canvas.language.get_text("change-language");
        let response = canvas.draw_button_frame(rect, &label, ButtonKind::Secondary);
        let stroke = Stroke::new(2.5, response.foreground);
        let centre = rect.center();
        canvas.draw_shape(Shape::circle_stroke(centre, GLOBE_RADIUS, stroke));
        canvas.draw_shape(Shape::ellipse_stroke(centre, vec2(0.45, 1.0) * GLOBE_RADIUS, stroke));
        for y_fraction in [-0.35_f32, 0.35] {
            let offset = GLOBE_RADIUS * vec2((1.0 - y_fraction.powi(2)).sqrt(), y_fraction);
            let ends = [centre + offset, centre + offset * vec2(-1.0, 1.0)];
            canvas.draw_shape(Shape::line_segment(ends, stroke));
        }
        if response.is_clicked {
            self.toggle_menu(canvas);
        }
    }

    pub fn draw_options(&self, canvas: &mut Canvas) {
        let row_count = canvas.view.appearance.languages.len().div_ceil(2);
        let area = canvas.get_full_body_rect();
        let size = Vec2::min(area.size(), vec2(800.0, 136.0 * row_count as f32));
        let rect = Rect::from_center_size(area.center_bottom() - vec2(0.0, size.y / 2.0), size);
        if draw_language_buttons(canvas, split_into_grid(rect, 2, row_count, ITEM_SPACING)) {
            self.toggle_menu(canvas);
        }
    }

    fn toggle_menu(&self, canvas: &Canvas) {
        let state = LanguageMenuState {
            screen_id: self.screen_id,
            is_open: !self.is_open(),
            change_time: canvas.now,
        };
        canvas.ui.data_mut(|data| data.insert_temp(Id::NULL, state));
        canvas.ui.ctx().request_repaint();
    }
}

/// Returns whether a language was selected.
pub fn draw_language_buttons(canvas: &mut Canvas, rects: impl Iterator<Item = Rect>) -> bool {
    let mut has_selection = false;
    for (language_index, (language, rect)) in canvas.view.appearance.languages.iter().zip(rects).enumerate() {
        let is_selected = language_index == canvas.view.language_index;
        if canvas.draw_button(rect, &language.get_text("language"), ButtonKind::Toggle { is_selected }) {
            canvas.emit_touch(Touch::Language(language_index));
            has_selection = true;
        }
    }
    has_selection
}
