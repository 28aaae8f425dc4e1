//! Rasterises the convex hull of two discs, with horizontal anti-aliasing.

use std::ops::Range;

use image::RgbImage;

/// A disc in image coordinates, in pixels.
#[derive(Clone, Copy)]
pub struct PixelDisc {
    pub x: f64,
    pub y: f64,
    pub radius: f64,
}

/// `get_colour` returns the fill colour at a column and a row.
pub fn fill_disc_hull(image: &mut RgbImage, ends: [PixelDisc; 2], get_colour: impl Fn(u32, u32) -> [u8; 3]) {
    let [start, end] = ends;
    let top = (start.y - start.radius).min(end.y - end.radius).max(0.0) as u32;
    let bottom = ((start.y + start.radius).max(end.y + end.radius).ceil() as u32).min(image.height());
    for (y, (left, right)) in (top..).zip(compute_row_spans(ends, top..bottom)) {
        for x in left as u32..(right.ceil() as u32).min(image.width()) {
            // The covered fraction of the pixel, in units of 1/256.
            let coverage = (256.0 * (right.min(f64::from(x + 1)) - left.max(f64::from(x)))) as u16;
            let background = image[(x, y)].0;
            let fill = get_colour(x, y);
            image[(x, y)].0 = std::array::from_fn(|channel| {
                ((u16::from(background[channel]) * (256 - coverage) + u16::from(fill[channel]) * coverage) >> 8) as u8
            });
        }
    }
}

/// The left and right bounds of the hull in each of `rows`, as the union of discs interpolated between its ends.
fn compute_row_spans([start, end]: [PixelDisc; 2], rows: Range<u32>) -> Vec<(f64, f64)> {
    let mut spans = vec![(f64::MAX, f64::MIN); rows.len()];
    let max_spacing = (0.4 * start.radius.min(end.radius)).max(1.0);
    let step_count = ((end.x - start.x).hypot(end.y - start.y) / max_spacing) as u32 + 1;
    for step_index in 0..=step_count {
        let interpolate_value = |a: f64, b: f64| a + (b - a) * f64::from(step_index) / f64::from(step_count);
        let x = interpolate_value(start.x, end.x);
        let y = interpolate_value(start.y, end.y);
        let radius = interpolate_value(start.radius, end.radius);
        for row in ((y - radius).round() as u32).max(rows.start)..((y + radius).round() as u32).min(rows.end) {
            let half_width = (radius.powi(2) - (f64::from(row) + 0.5 - y).powi(2)).max(0.0).sqrt();
            let (left, right) = &mut spans[(row - rows.start) as usize];
            *left = left.min(x - half_width);
            *right = right.max(x + half_width);
        }
    }
    spans
}
