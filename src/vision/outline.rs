//! A silhouette as smooth, triangulated polygons, which can be drawn at any size.

use std::sync::{Arc, OnceLock};

use opencv::core::{Mat, Point, Vec4i, Vector};
use opencv::imgproc;

use super::Silhouette;

/// A silhouette is traced in a mask whose longer side has this length, so the cost is independent of the camera.
const MASK_SIZE_PX: f32 = 384.0;
/// The standard deviation of the smoothing along a contour, in the silhouette's pixels and, as a minimum, the mask's.
const SMOOTHING_SIGMA_PX: f32 = 1.8;
const MIN_SMOOTHING_SIGMA_MASK_PX: f32 = 3.0;
/// The number of contour pixels per polygon vertex.
const VERTEX_SPACING_MASK_PX: usize = 4;
/// A contour with fewer pixels is noise.
const MIN_CONTOUR_LENGTH_MASK_PX: usize = 32;

/// A silhouette whose polygons are traced on first use.
#[derive(Debug)]
pub struct Outline {
    silhouette: Arc<Silhouette>,
    mesh: OnceLock<OutlineMesh>,
}

/// Coordinates are the silhouette's pixels.
#[derive(Debug, Default)]
pub struct OutlineMesh {
    /// Outer boundaries and holes.
    pub rings: Vec<Vec<[f32; 2]>>,
    /// Three indices per triangle, into the concatenation of `rings`.
    pub triangle_indices: Vec<u32>,
}

impl Outline {
    pub fn new(silhouette: Arc<Silhouette>) -> Self {
        Self {
            silhouette,
            mesh: OnceLock::new(),
        }
    }

    pub fn get_silhouette(&self) -> &Silhouette {
        &self.silhouette
    }

    pub fn get_mesh(&self) -> &OutlineMesh {
        self.mesh
            .get_or_init(|| trace_mesh(&self.silhouette).expect("OpenCV can trace the contours of an 8-bit mask"))
    }
}

impl OutlineMesh {
    /// `rings` is an outer boundary, followed by its holes.
    fn add_polygon(&mut self, rings: Vec<Vec<[f32; 2]>>) {
        let count_vertices = |rings: &[Vec<[f32; 2]>]| rings.iter().map(Vec::len).sum::<usize>() as u32;
        let hole_indices: Vec<u32> = (1..rings.len()).map(|index| count_vertices(&rings[..index])).collect();
        let mut indices = Vec::new();
        earcut::Earcut::new().earcut(rings.iter().flatten().copied(), &hole_indices, &mut indices);
        let first_index = count_vertices(&self.rings);
        self.triangle_indices
            .extend(indices.into_iter().map(|index| first_index + index));
        self.rings.extend(rings);
    }
}

fn trace_mesh(silhouette: &Silhouette) -> opencv::Result<OutlineMesh> {
    let bounds = silhouette.get_bounds();
    let scale = MASK_SIZE_PX / bounds.get_width().max(bounds.get_height()).max(1) as f32;
    let scale_length = |length_px: i32| (scale * length_px as f32).round() as usize;
    let column_count = scale_length(bounds.get_width()) + 1;
    let row_count = scale_length(bounds.get_height()) + 1;
    let mut pixels = vec![0_u8; column_count * row_count];
    for run in silhouette.get_runs() {
        let columns = scale_length(run.left - bounds.left)..scale_length(run.right - bounds.left);
        for row in scale_length(run.y - bounds.top)..scale_length(run.y + 1 - bounds.top) {
            pixels[row * column_count..][columns.clone()].fill(u8::MAX);
        }
    }
    let mut contours = Vector::<Vector<Point>>::new();
    let mut hierarchy = Vector::<Vec4i>::new();
    imgproc::find_contours_with_hierarchy_def(
        &Mat::new_rows_cols_with_data(row_count as i32, column_count as i32, &pixels)?,
        &mut contours,
        &mut hierarchy,
        imgproc::RETR_CCOMP,
        imgproc::CHAIN_APPROX_NONE,
    )?;

    let sigma = (SMOOTHING_SIGMA_PX * scale).max(MIN_SMOOTHING_SIGMA_MASK_PX);
    let to_ring = |contour: Vector<Point>| {
        let convert_point = |[x, y]: [f32; 2]| {
            [
                bounds.left as f32 + (x + 0.5) / scale,
                bounds.top as f32 + (y + 0.5) / scale,
            ]
        };
        (contour.len() >= MIN_CONTOUR_LENGTH_MASK_PX)
            .then(|| smooth_contour(contour.as_slice(), sigma).map(convert_point).collect())
    };
    let mut rings: Vec<Option<Vec<[f32; 2]>>> = contours.into_iter().map(to_ring).collect();
    let parent_indices: Vec<Option<usize>> = hierarchy.iter().map(|links| links[3].try_into().ok()).collect();
    let mut mesh = OutlineMesh::default();
    for outer_index in (0..rings.len()).filter(|&index| parent_indices[index].is_none()) {
        let Some(outer_ring) = rings[outer_index].take() else {
            continue;
        };
        let holes = (rings.iter_mut().zip(&parent_indices))
            .filter(|(_, parent_index)| **parent_index == Some(outer_index))
            .filter_map(|(ring, _)| ring.take());
        mesh.add_polygon(std::iter::once(outer_ring).chain(holes).collect());
    }
    Ok(mesh)
}

/// Convolves the closed `contour` with a Gaussian, and subsamples it.
fn smooth_contour(contour: &[Point], sigma: f32) -> impl Iterator<Item = [f32; 2]> {
    // The lower `sigma` keeps a small hole from collapsing to a point.
    let sigma = sigma.min(contour.len() as f32 / 12.0);
    let radius = (2.5 * sigma) as usize;
    let weights: Vec<f32> = (0..=2 * radius)
        .map(|offset| (-0.5 * ((offset as f32 - radius as f32) / sigma).powi(2)).exp())
        .collect();
    let weight_sum: f32 = weights.iter().sum();
    (0..contour.len()).step_by(VERTEX_SPACING_MASK_PX).map(move |start| {
        let neighbours = contour[start..].iter().chain(contour);
        neighbours.zip(&weights).fold([0.0; 2], |[x, y], (point, weight)| {
            [
                x + point.x as f32 * weight / weight_sum,
                y + point.y as f32 * weight / weight_sum,
            ]
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vision::PixelRun;

    fn create_outline(size_px: i32, is_foreground: impl Fn(f32, f32) -> bool) -> Outline {
        let pixels = (0..size_px).flat_map(|y| (0..size_px).map(move |x| (x, y)));
        let runs = pixels
            .filter(|&(x, y)| is_foreground(x as f32 + 0.5, y as f32 + 0.5))
            .map(|(x, y)| PixelRun {
                y,
                left: x,
                right: x + 1,
            });
        Outline::new(Silhouette::new(runs.collect()).into())
    }

    #[test]
    fn annulus_keeps_its_area_and_has_no_stair_steps_at_any_resolution() {
        for radius_px in [40.0_f32, 150.0, 500.0] {
            let compute_radius = |x: f32, y: f32| (x - radius_px).hypot(y - radius_px);
            let outline = create_outline(2 * radius_px as i32, |x, y| {
                (radius_px / 2.0..radius_px).contains(&compute_radius(x, y))
            });
            let mesh = outline.get_mesh();
            assert_eq!(mesh.rings.len(), 2);
            for &[x, y] in &mesh.rings[0] {
                assert!((compute_radius(x, y) / radius_px - 1.0).abs() < 0.012, "{radius_px}");
            }
            let vertices = mesh.rings.concat();
            let compute_area = |indices: &[u32; 3]| {
                let [a, b, c] = indices.map(|index| vertices[index as usize]);
                ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])).abs() / 2.0
            };
            let area: f32 = mesh.triangle_indices.as_chunks().0.iter().map(compute_area).sum();
            let area_ratio = area / outline.get_silhouette().get_area() as f32;
            assert!((area_ratio - 1.0).abs() < 0.02, "{radius_px}: {area_ratio}");
        }
    }

    #[test]
    fn degenerate_silhouettes_have_valid_meshes() {
        for outline in [
            create_outline(0, |_, _| true),
            create_outline(1, |_, _| true),
            create_outline(900, |x, _| x < 1.0),
            create_outline(60, |x, y| ((x + y) as u32).is_multiple_of(2)),
        ] {
            let mesh = outline.get_mesh();
            let vertex_count = mesh.rings.concat().len() as u32;
            assert!(mesh.triangle_indices.iter().all(|&index| index < vertex_count));
        }
    }
}
