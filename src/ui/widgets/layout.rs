//! Rectangle arithmetic for page layout.

use eframe::egui::{Rect, vec2};

use crate::ui::theme::ITEM_SPACING;

/// Splits `rect` into equal cells that are `gap` apart, in row-major order.
pub fn split_into_grid(rect: Rect, column_count: usize, row_count: usize, gap: f32) -> impl Iterator<Item = Rect> {
    let pitch = (rect.size() + vec2(gap, gap)) / vec2(column_count as f32, row_count as f32);
    (0..column_count * row_count).map(move |cell_index| {
        let column = cell_index % column_count;
        let row = cell_index / column_count;
        Rect::from_min_size(
            rect.min + pitch * vec2(column as f32, row as f32),
            pitch - vec2(gap, gap),
        )
    })
}

/// Returns the top `height` of `rect`, and shrinks `rect` by `height` plus [`ITEM_SPACING`].
pub fn split_off_top(rect: &mut Rect, height: f32) -> Rect {
    let strip = rect.with_max_y(rect.top() + height);
    rect.min.y += height + ITEM_SPACING;
    strip
}

/// Returns the bottom `height` of `rect`, and shrinks `rect` by `height` plus [`ITEM_SPACING`].
pub fn split_off_bottom(rect: &mut Rect, height: f32) -> Rect {
    let strip = rect.with_min_y(rect.bottom() - height);
    rect.max.y -= height + ITEM_SPACING;
    strip
}

/// The largest rectangle of aspect ratio `width`:`height` that is centred in `rect`.
pub fn fit_aspect_ratio(rect: Rect, width: f32, height: f32) -> Rect {
    let size = vec2(width, height);
    Rect::from_center_size(rect.center(), size * (rect.size() / size).min_elem())
}
