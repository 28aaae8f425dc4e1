//! The console's current language, and the button that changes it.

use eframe::egui::{Id, Rect};

use crate::settings::language::Language;
use crate::station::Appearance;
use crate::ui::theme::{HEADER_HEIGHT, ITEM_SPACING};
use crate::ui::widgets::{ButtonKind, Canvas};

/// In page units.
const BUTTON_WIDTH: f32 = 150.0;
/// The distance from the header's right edge, in page units. A double tap on the staff button must not hit this one.
const BUTTON_MARGIN: f32 = 56.0;

#[derive(Default)]
pub struct LanguageSwitch {
    /// `None` selects the booth's first language.
    selected_code: Option<String>,
}

impl LanguageSwitch {
    pub fn get_language<'a>(&self, appearance: &'a Appearance) -> &'a Language {
        &appearance.console_languages[self.find_index(appearance)]
    }

    /// The button shows the current language, and selects the next one.
    pub fn draw_button(&mut self, canvas: &mut Canvas) {
        canvas.id_salt = Id::unique("console language");
        canvas.is_debouncing = false;
        let (_, rect) = split_header(canvas);
        if canvas.draw_button(rect, &canvas.language.get_text("language"), ButtonKind::Secondary) {
            let appearance = &canvas.view.appearance;
            let next_index = (self.find_index(appearance) + 1) % appearance.console_languages.len();
            self.selected_code = Some(appearance.console_languages[next_index].get_code().into());
        }
    }

    fn find_index(&self, appearance: &Appearance) -> usize {
        let mut languages = appearance.console_languages.iter();
        languages
            .position(|language| Some(language.get_code()) == self.selected_code.as_deref())
            .unwrap_or_default()
    }
}

/// Splits the header into the areas of the notice line and of the language button.
pub fn split_header(canvas: &Canvas) -> (Rect, Rect) {
    let header_rect = canvas.get_body_rect().with_min_y(8.0).with_max_y(HEADER_HEIGHT - 8.0);
    let button_right = header_rect.right() - BUTTON_MARGIN;
    let button_rect = header_rect
        .with_min_x(button_right - BUTTON_WIDTH)
        .with_max_x(button_right);
    (header_rect.with_max_x(button_rect.left() - ITEM_SPACING), button_rect)
}
