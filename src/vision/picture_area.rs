//! Finds the picture between the black bars of a letterboxed or pillarboxed frame.

use image::RgbImage;

use super::silhouette::PixelRect;
use crate::math::stats::compute_fraction;

/// No pixel of a bar is brighter in any channel. Some encoders store black as 16.
const MAX_BAR_LEVEL: u8 = 20;
/// A bar is flat, whereas a dark floor has noise and texture. In grey levels.
const MAX_BAR_LEVEL_RANGE: u8 = 4;
/// Compression blurs a bar's edge over this many lines.
const EDGE_LINE_COUNT: u32 = 3;
/// Beyond a bar's edge, at least this fraction of a line is brighter than a bar.
const MIN_LIT_FRACTION: f64 = 0.5;
/// In pixels, along a line.
const SAMPLE_STRIDE: usize = 4;

/// The bounds of `background` without its bars.
pub fn find_picture_bounds(background: &RgbImage) -> PixelRect {
    let (width, height) = background.dimensions();
    let read_level = |x: u32, y: u32| background[(x, y)].0.into_iter().fold(0, u8::max);
    let left = measure_bar(width, height, read_level);
    let right = width - measure_bar(width, height, |depth, y| read_level(width - 1 - depth, y));
    let picture_width = right - left;
    let top = measure_bar(height, picture_width, |depth, x| read_level(left + x, depth));
    let bottom = height
        - measure_bar(height, picture_width, |depth, x| {
            read_level(left + x, height - 1 - depth)
        });
    PixelRect {
        left: left as i32,
        top: top as i32,
        right: right as i32,
        bottom: bottom as i32,
    }
}

/// The thickness of the bar along one side, including its blurred edge, or 0. `read_level` takes a line's distance from
/// that side and a position along the line.
fn measure_bar(line_count: u32, line_length: u32, read_level: impl Fn(u32, u32) -> u8) -> u32 {
    let read_level = &read_level;
    let iter_line = |depth: u32| {
        (0..line_length)
            .step_by(SAMPLE_STRIDE)
            .map(move |along| read_level(depth, along))
    };
    let outer_level = read_level(0, 0);
    let is_bar_level = |level: u8| level <= MAX_BAR_LEVEL && level.abs_diff(outer_level) <= MAX_BAR_LEVEL_RANGE;
    let max_thickness = (line_count * 9 / 20).saturating_sub(EDGE_LINE_COUNT);
    // Ringing precedes the edge, so a line is in the bar until most of its pixels are not.
    let is_bar_line = |&depth: &u32| compute_fraction(iter_line(depth), is_bar_level) > 1.0 - MIN_LIT_FRACTION;
    if !iter_line(0).all(is_bar_level) {
        return 0;
    }
    let thickness = (0..max_thickness).take_while(is_bar_line).count() as u32;
    let lit_fraction = compute_fraction(iter_line(thickness + EDGE_LINE_COUNT), |level| level > MAX_BAR_LEVEL);
    if lit_fraction >= MIN_LIT_FRACTION {
        thickness + 1
    } else {
        0
    }
}
