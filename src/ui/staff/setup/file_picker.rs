//! A paged list of the files on the USB drives.

use std::path::PathBuf;

use super::frame::lay_out_rows;
use crate::ui::widgets::{ButtonKind, Canvas};

const FILES_PER_PAGE: usize = 10;
const HELP_HEIGHT: f32 = 90.0;
/// A longer file name is abbreviated.
const MAX_LABEL_LENGTH: usize = 48;

#[derive(Default)]
pub struct FilePicker {
    page_index: usize,
}

impl FilePicker {
    /// Draws the body, and the bar's right button. Returns the clicked path.
    pub fn draw_files(&mut self, canvas: &mut Canvas, help_id: &str, paths: &[PathBuf]) -> Option<PathBuf> {
        let page_count = paths.len().div_ceil(FILES_PER_PAGE).max(1);
        if page_count > 1 && canvas.draw_forward_button("setup-more-files", ButtonKind::Secondary) {
            self.page_index += 1;
        }
        self.page_index %= page_count;
        let mut rect = canvas.get_body_rect();
        canvas.draw_help_text(&mut rect, HELP_HEIGHT, &canvas.language.get_text(help_id));
        let button_rects = lay_out_rows(&mut rect, FILES_PER_PAGE, if canvas.is_portrait() { 1 } else { 2 });
        let mut clicked_path = None;
        for (path, button_rect) in paths.iter().skip(self.page_index * FILES_PER_PAGE).zip(button_rects) {
            let file_name = path.file_name().unwrap_or_default().to_string_lossy();
            let label: String = file_name.chars().take(MAX_LABEL_LENGTH).collect();
            if canvas.draw_button(button_rect, &label, ButtonKind::Secondary) {
                clicked_path = Some(path.clone());
            }
        }
        clicked_path
    }
}
