//! Renders egui output in software, and compares it with the images in `tests/snapshots`.

use eframe::egui::{self, TexturesDelta, Vec2, vec2};
use egui_kittest::{Harness, SnapshotOptions, TestRenderer};
use gaitbooth::ui::rasteriser::SoftwareRasteriser;

pub const LANDSCAPE_SIZE: Vec2 = vec2(1280.0, 720.0);
pub const PORTRAIT_SIZE: Vec2 = vec2(720.0, 1280.0);

#[derive(Default)]
pub struct SnapshotRenderer(SoftwareRasteriser);

impl TestRenderer for SnapshotRenderer {
    fn handle_delta(&mut self, delta: &mut TexturesDelta) {
        self.0.update_textures(delta);
    }

    fn render(&mut self, context: &egui::Context, output: &egui::FullOutput) -> Result<image::RgbaImage, String> {
        Ok(self.0.render_image(context, output))
    }
}

/// The colour distance that counts as a difference. The simulated camera's noise stays below it.
const COLOUR_THRESHOLD: f32 = 25.0;
/// Below the number of pixels that differ when one digit of the smallest text changes.
const MAX_DIFFERING_PIXELS: usize = 12;

/// `masked_areas` are blanked: their content depends on the time of day or on thread timing.
pub fn assert_snapshot<T>(harness: &mut Harness<T>, name: &str, masked_areas: &[egui::Rect]) {
    let mut image = harness.render().unwrap();
    for (x, y, pixel) in image.enumerate_pixels_mut() {
        if masked_areas
            .iter()
            .any(|area| area.contains(egui::pos2(x as f32, y as f32)))
        {
            *pixel = [0, 0, 0, 255].into();
        }
    }
    let options = SnapshotOptions::new()
        .threshold(COLOUR_THRESHOLD)
        .max_failed_pixels(MAX_DIFFERING_PIXELS);
    egui_kittest::image_snapshot_options(&image, name, &options);
}
