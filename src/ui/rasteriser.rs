//! Rasterises egui's meshes into an in-memory image, without a GPU.

use std::collections::HashMap;

use eframe::egui::epaint::{ImageData, Primitive, Vertex};
use eframe::egui::{self, Color32, ColorImage, FullOutput, Pos2, Rect, TextureId, TexturesDelta, pos2};
use image::RgbaImage;

/// The sample position within a pixel is slightly off centre. An edge shared by two triangles could otherwise pass
/// through it, and the pixel would be blended twice.
const SAMPLE_OFFSET_X: f64 = 0.500_137;
const SAMPLE_OFFSET_Y: f64 = 0.500_059;

#[derive(Default)]
pub struct SoftwareRasteriser {
    textures: HashMap<TextureId, ColorImage>,
    /// Removed by the next update, as the current frame may still use them.
    freed_texture_ids: Vec<TextureId>,
}

impl SoftwareRasteriser {
    pub fn update_textures(&mut self, delta: &mut TexturesDelta) {
        for id in self.freed_texture_ids.drain(..) {
            self.textures.remove(&id);
        }
        for (id, changes) in delta.set.drain() {
            for change in changes {
                let ImageData::Color(patch) = change.image;
                match change.pos.zip(self.textures.get_mut(&id)) {
                    Some((origin, texture)) => copy_patch(texture, &patch, origin),
                    None => _ = self.textures.insert(id, (*patch).clone()),
                }
            }
        }
        self.freed_texture_ids.extend(delta.free.drain());
    }

    pub fn render_image(&self, context: &egui::Context, output: &FullOutput) -> RgbaImage {
        let scale = output.pixels_per_point;
        let screen_rect = context.content_rect() * scale;
        let mut image = RgbaImage::from_pixel(
            screen_rect.width().round() as u32,
            screen_rect.height().round() as u32,
            [0, 0, 0, 255].into(),
        );
        for clipped_primitive in context.tessellate(output.shapes.clone(), scale) {
            let Primitive::Mesh(mesh) = clipped_primitive.primitive else {
                continue;
            };
            let Some(texture) = self.textures.get(&mesh.texture_id) else {
                continue;
            };
            let clip_rect = (clipped_primitive.clip_rect * scale).intersect(screen_rect);
            for vertex_indices in mesh.triangles() {
                let vertices = vertex_indices.map(|index| {
                    let vertex = mesh.vertices[index as usize];
                    Vertex {
                        pos: vertex.pos * scale,
                        ..vertex
                    }
                });
                rasterise_triangle(&mut image, vertices, texture, clip_rect);
            }
        }
        image
    }
}

fn copy_patch(texture: &mut ColorImage, patch: &ColorImage, [left, top]: [usize; 2]) {
    for (y, row) in (top..).zip(patch.pixels().chunks(patch.width().max(1))) {
        let start_index = y * texture.width() + left;
        texture.pixels_mut()[start_index..][..row.len()].copy_from_slice(row);
    }
}

/// Twice the signed area of the triangle `start`, `end`, `point`.
fn compute_edge_function(start: [f64; 2], end: [f64; 2], point: [f64; 2]) -> f64 {
    (end[0] - start[0]) * (point[1] - start[1]) - (end[1] - start[1]) * (point[0] - start[0])
}

fn rasterise_triangle(image: &mut RgbaImage, vertices: [Vertex; 3], texture: &ColorImage, clip_rect: Rect) {
    let bounds = Rect::from_points(&vertices.map(|vertex| vertex.pos)).intersect(clip_rect);
    let [a, b, c] = vertices.map(|vertex| [f64::from(vertex.pos.x), f64::from(vertex.pos.y)]);
    let area = compute_edge_function(a, b, c);
    let is_uniform = vertices
        .iter()
        .all(|vertex| vertex.uv == vertices[0].uv && vertex.color == vertices[0].color);
    let uniform_colour = is_uniform.then(|| shade_pixel(&vertices, [1.0, 0.0, 0.0], texture));
    for y in bounds.top() as u32..(bounds.bottom().ceil() as u32).min(image.height()) {
        for x in bounds.left() as u32..(bounds.right().ceil() as u32).min(image.width()) {
            let sample = [f64::from(x) + SAMPLE_OFFSET_X, f64::from(y) + SAMPLE_OFFSET_Y];
            let weights = [
                compute_edge_function(b, c, sample),
                compute_edge_function(c, a, sample),
                compute_edge_function(a, b, sample),
            ]
            .map(|partial_area| (partial_area / area) as f32);
            if area != 0.0 && weights.iter().all(|&weight| weight >= 0.0) {
                let colour = uniform_colour.unwrap_or_else(|| shade_pixel(&vertices, weights, texture));
                let alpha = colour[3];
                for (destination, source) in image[(x, y)].0[..3].iter_mut().zip(colour) {
                    *destination = (255.0 * source + f32::from(*destination) * (1.0 - alpha) + 0.5) as u8;
                }
            }
        }
    }
}

/// Multiplies the bilinear texture sample by the vertex colour at the barycentric `weights`. Returns premultiplied RGBA
/// in `0.0..=1.0`.
fn shade_pixel(vertices: &[Vertex; 3], weights: [f32; 3], texture: &ColorImage) -> [f32; 4] {
    let uv = vertices
        .iter()
        .zip(weights)
        .fold(Pos2::ZERO, |sum, (vertex, weight)| sum + weight * vertex.uv.to_vec2());
    let texel_position = pos2(
        uv.x * texture.width() as f32 - 0.5,
        uv.y * texture.height() as f32 - 0.5,
    )
    .max(Pos2::ZERO);
    let get_texel = |dx: usize, dy: usize| {
        let x = (texel_position.x as usize + dx).min(texture.width() - 1);
        let y = (texel_position.y as usize + dy).min(texture.height() - 1);
        texture[(x, y)]
    };
    let fraction_x = texel_position.x.fract();
    let fraction_y = texel_position.y.fract();
    let texels = [
        (get_texel(0, 0), (1.0 - fraction_x) * (1.0 - fraction_y)),
        (get_texel(1, 0), fraction_x * (1.0 - fraction_y)),
        (get_texel(0, 1), (1.0 - fraction_x) * fraction_y),
        (get_texel(1, 1), fraction_x * fraction_y),
    ];
    let tints: [_; 3] = std::array::from_fn(|index| (vertices[index].color, weights[index]));
    std::array::from_fn(|channel| blend_channel(&texels, channel) * blend_channel(&tints, channel))
}

fn blend_channel(weighted_colours: &[(Color32, f32)], channel: usize) -> f32 {
    weighted_colours
        .iter()
        .map(|(colour, weight)| weight * f32::from(colour[channel]))
        .sum::<f32>()
        / 255.0
}
