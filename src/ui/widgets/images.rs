//! Draws GEIs and normalised silhouettes as textures.

use std::any::Any;
use std::sync::Arc;

use eframe::egui::{Color32, ColorImage, Rect, TextureId, remap_clamp};
use image::GrayImage;
use opencv::imgproc;
use opencv::prelude::*;

use super::canvas::Canvas;
use super::layout::fit_aspect_ratio;
use super::texture_cache::TextureKey;
use crate::gait::{Gei, NormalisedSilhouette};
use crate::visit::CapturedWalk;

/// Images are upscaled by this factor before they are scaled to the screen, so that their edges stay smooth.
const UPSCALE_FACTOR: i32 = 4;

impl Canvas<'_> {
    /// `owner` holds `gei`, and is the texture's cache key.
    pub fn draw_gei<T: Any + Send + Sync>(&mut self, rect: Rect, owner: &Arc<T>, gei: &Gei, opacity: f32) {
        let texture = self.load_gei_texture(owner, 0, gei);
        self.draw_faded_texture(fit_gei_rect(rect), texture, opacity);
    }

    /// `frame_index` distinguishes the GEIs of one `owner`.
    pub fn load_gei_texture<T: Any + Send + Sync>(
        &mut self,
        owner: &Arc<T>,
        frame_index: usize,
        gei: &Gei,
    ) -> TextureId {
        let theme = self.theme;
        self.texture_cache
            .get_or_load(self.ui.ctx(), owner, TextureKey::Gei { frame_index }, || {
                create_texture_image(&gei.to_image(), 0.6, |coverage| theme.compute_gei_colour(coverage))
            })
    }

    /// Draws the GEI of `carrying_walk` minus `baseline_gei`: positive in the accent colour, negative in the secondary.
    pub fn draw_gei_difference(
        &mut self,
        rect: Rect,
        carrying_walk: &Arc<CapturedWalk>,
        baseline_gei: &Gei,
        opacity: f32,
    ) {
        let theme = self.theme;
        // An intensity of 0.5 encodes a difference of zero.
        let map_colour = |intensity: f32| {
            let colour = if intensity > 0.5 { theme.accent } else { theme.secondary };
            colour.gamma_multiply(remap_clamp((intensity - 0.5).abs(), 0.03..=0.3, 0.0..=1.0))
        };
        let texture = self
            .texture_cache
            .get_or_load(self.ui.ctx(), carrying_walk, TextureKey::GeiDifference, || {
                let difference = carrying_walk.gei.compute_aligned_difference(baseline_gei);
                create_texture_image(&difference.to_image(), 0.8, map_colour)
            });
        self.draw_faded_texture(fit_gei_rect(rect), texture, opacity);
    }

    /// Draws the first of `silhouettes` at or after `time_s`, or else the last. `owner` holds `silhouettes`.
    pub fn draw_silhouette_frame<T: Any + Send + Sync>(
        &mut self,
        rect: Rect,
        owner: &Arc<T>,
        silhouettes: &[NormalisedSilhouette],
        time_s: f32,
        colour: Color32,
    ) {
        let Some(last_index) = silhouettes.len().checked_sub(1) else {
            return;
        };
        let frame_index = silhouettes
            .partition_point(|silhouette| silhouette.time_s < time_s)
            .min(last_index);
        let map_colour = |intensity| Color32::WHITE.gamma_multiply(remap_clamp(intensity, 0.38..=0.54, 0.0..=1.0));
        let key = TextureKey::Silhouette { frame_index };
        let texture = self.texture_cache.get_or_load(self.ui.ctx(), owner, key, || {
            create_texture_image(&silhouettes[frame_index].to_image(), 0.9, map_colour)
        });
        self.draw_texture(fit_gei_rect(rect), texture, colour);
    }
}

fn fit_gei_rect(rect: Rect) -> Rect {
    fit_aspect_ratio(rect, Gei::WIDTH as f32, Gei::HEIGHT as f32)
}

/// Blurs and upscales `image`, then applies `map_colour` to each intensity in `0.0..=1.0`.
fn create_texture_image(image: &GrayImage, blur_sigma_px: f64, map_colour: impl Fn(f32) -> Color32) -> ColorImage {
    let palette: [Color32; 256] = std::array::from_fn(|level| map_colour(level as f32 / 255.0));
    let upscaled = blur_and_upscale(image, blur_sigma_px).expect("OpenCV can blur and resize an 8-bit image");
    let levels = upscaled.data_bytes().expect("a newly allocated `Mat` is continuous");
    ColorImage::new(
        [upscaled.cols() as usize, upscaled.rows() as usize],
        levels.iter().map(|&level| palette[usize::from(level)]).collect(),
    )
}

/// `blur_sigma_px` is in pixels of `image`.
fn blur_and_upscale(image: &GrayImage, blur_sigma_px: f64) -> opencv::Result<Mat> {
    let width = image.width() as i32;
    let height = image.height() as i32;
    let source = Mat::new_rows_cols_with_data(height, width, image)?;
    let mut blurred = Mat::default();
    imgproc::gaussian_blur_def(&source, &mut blurred, (5, 5).into(), blur_sigma_px)?;
    let upscaled_size = (UPSCALE_FACTOR * width, UPSCALE_FACTOR * height).into();
    let mut upscaled = Mat::default();
    imgproc::resize(&blurred, &mut upscaled, upscaled_size, 0.0, 0.0, imgproc::INTER_CUBIC)?;
    Ok(upscaled)
}
