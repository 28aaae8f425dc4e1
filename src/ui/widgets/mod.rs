//! The [`Canvas`], and the widgets that the visitor screens, the lane screen and the staff console share.

pub mod age_chart;
mod age_texts;
mod buttons;
mod camera;
mod canvas;
mod captions;
pub mod chronophotograph;
mod focus;
mod header;
mod images;
mod keypad;
pub mod lane_view;
mod layout;
mod line_breaks;
pub mod stage;
mod text;
mod texture_cache;

pub use age_texts::AgeTexts;
pub use buttons::{ButtonKind, Checkbox, TouchButton};
pub use canvas::Canvas;
pub use keypad::format_partial_code;
pub use layout::{fit_aspect_ratio, split_into_grid, split_off_bottom, split_off_top};
pub use texture_cache::TextureCache;
