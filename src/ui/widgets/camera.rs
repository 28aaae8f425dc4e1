//! Draws the camera's preview image and the live silhouettes.

use std::sync::Arc;

use eframe::egui::emath::TSTransform;
use eframe::egui::{Color32, ColorImage, Mesh, Rect, Shape, pos2, vec2};

use super::canvas::{Canvas, FULL_UV_RECT};
use super::layout::fit_aspect_ratio;
use super::texture_cache::TextureKey;
use crate::vision::Silhouette;

impl Canvas<'_> {
    /// The largest part of `rect` with the camera's aspect ratio, which is 4:3 until the first frame arrives.
    pub fn fit_camera_rect(&self, rect: Rect) -> Rect {
        let (width, height) = self.vision_snapshot.frame_size;
        fit_aspect_ratio(rect, width.max(4) as f32, height.max(3) as f32)
    }

    /// Maps camera pixels to page units, such that the frame fills `image_rect`.
    pub fn compute_camera_transform(&self, image_rect: Rect) -> TSTransform {
        let (width, _) = self.vision_snapshot.frame_size;
        TSTransform::new(image_rect.min.to_vec2(), image_rect.width() / width.max(1) as f32)
    }

    pub fn draw_silhouettes<'a>(
        &mut self,
        silhouettes: impl Iterator<Item = &'a Arc<Silhouette>>,
        camera_to_page: TSTransform,
        clip_rect: Rect,
        colour: Color32,
    ) {
        let mut mesh = Mesh::default();
        for run in silhouettes.flat_map(|silhouette| silhouette.get_runs()) {
            let run_rect = Rect::from_min_size(pos2(run.left as f32, run.y as f32), vec2(run.get_width() as f32, 1.0));
            let visible_rect = (camera_to_page * run_rect).intersect(clip_rect);
            if visible_rect.is_positive() {
                mesh.add_colored_rect(visible_rect, colour);
            }
        }
        self.draw_shape(mesh);
        self.output.is_animating = true;
    }

    pub fn draw_camera_image(&mut self, rect: Rect) {
        self.draw_camera_region(rect, FULL_UV_RECT);
    }

    /// `uv_rect` is the region of the preview image to draw, in normalised coordinates.
    pub fn draw_camera_region(&mut self, rect: Rect, uv_rect: Rect) {
        match &self.vision_snapshot.preview_image {
            Some(image) => {
                let texture = self
                    .texture_cache
                    .get_or_load(self.ui.ctx(), image, TextureKey::CameraPreview, || {
                        ColorImage::from_rgb([image.width() as usize, image.height() as usize], image)
                    });
                self.draw_shape(Shape::image(texture, rect, uv_rect, Color32::WHITE));
            }
            None => self.draw_surface(rect),
        }
        self.output.is_animating = true;
    }
}
