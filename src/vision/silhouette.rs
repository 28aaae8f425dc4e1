//! Run-length encoded silhouettes. A person is a few hundred runs, so every stage after keying is cheap.

use image::GrayImage;

/// The pixels `left..right` of row `y`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PixelRun {
    pub y: i32,
    pub left: i32,
    pub right: i32,
}

impl PixelRun {
    pub fn get_width(self) -> i32 {
        self.right - self.left
    }

    pub(super) fn to_rect(self) -> PixelRect {
        PixelRect {
            left: self.left,
            top: self.y,
            right: self.right,
            bottom: self.y + 1,
        }
    }
}

/// The pixels `left..right` by `top..bottom`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PixelRect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl PixelRect {
    pub fn from_size((width, height): (u32, u32)) -> Self {
        Self {
            left: 0,
            top: 0,
            right: width as i32,
            bottom: height as i32,
        }
    }

    pub fn get_width(self) -> i32 {
        self.right - self.left
    }

    pub fn get_height(self) -> i32 {
        self.bottom - self.top
    }

    pub fn get_area(self) -> usize {
        self.get_width().max(0) as usize * self.get_height().max(0) as usize
    }

    /// Adds a margin on each side.
    #[must_use]
    pub fn expand_by(self, margin_x: i32, margin_y: i32) -> Self {
        Self {
            left: self.left - margin_x,
            top: self.top - margin_y,
            right: self.right + margin_x,
            bottom: self.bottom + margin_y,
        }
    }

    #[must_use]
    pub fn translate_x(self, dx: i32) -> Self {
        Self {
            left: self.left + dx,
            right: self.right + dx,
            ..self
        }
    }

    /// Scales about the origin.
    #[must_use]
    pub(super) fn scale_by(self, factor: i32) -> Self {
        Self {
            left: self.left * factor,
            top: self.top * factor,
            right: self.right * factor,
            bottom: self.bottom * factor,
        }
    }

    #[must_use]
    pub fn compute_union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// For disjoint rectangles, the width or height of the result is the negated gap between them.
    #[must_use]
    pub fn compute_intersection(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    pub fn has_overlap_with(self, other: Self) -> bool {
        self.compute_intersection(other).get_area() > 0
    }
}

/// A set of pixels, stored as disjoint runs in row-major order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Silhouette {
    runs: Vec<PixelRun>,
    bounds: PixelRect,
    area: usize,
}

impl Silhouette {
    /// `runs` may be in any order, and may overlap.
    pub fn new(mut runs: Vec<PixelRun>) -> Self {
        runs.sort();
        runs.dedup_by(|next, run| {
            let is_contiguous = next.y == run.y && next.left <= run.right;
            if is_contiguous {
                run.right = run.right.max(next.right);
            }
            is_contiguous
        });
        let bounds = runs
            .iter()
            .map(|run| run.to_rect())
            .reduce(PixelRect::compute_union)
            .unwrap_or_default();
        let area = runs.iter().map(|run| run.get_width() as usize).sum();
        Self { runs, bounds, area }
    }

    /// Encodes `rows` of 0 and 255, whose first pixel is at the top left corner of `region`.
    pub fn from_rows<'a>(rows: impl Iterator<Item = &'a [u8]>, region: PixelRect) -> Self {
        let mut runs = Vec::new();
        for (y, row) in (region.top..).zip(rows) {
            let mut x = 0;
            while let Some(start) = memchr::memchr(255, &row[x..]).map(|offset| x + offset) {
                x = memchr::memchr(0, &row[start..]).map_or(row.len(), |offset| start + offset);
                runs.push(PixelRun {
                    y,
                    left: region.left + start as i32,
                    right: region.left + x as i32,
                });
            }
        }
        Self::new(runs)
    }

    pub fn get_runs(&self) -> &[PixelRun] {
        &self.runs
    }

    pub fn iter_rows(&self) -> impl Iterator<Item = &[PixelRun]> {
        self.runs.chunk_by(|a, b| a.y == b.y)
    }

    pub fn get_bounds(&self) -> PixelRect {
        self.bounds
    }

    pub fn get_area(&self) -> usize {
        self.area
    }

    #[must_use]
    pub fn with_added_runs(&self, extra_runs: &[PixelRun]) -> Self {
        Self::new([&self.runs, extra_runs].concat())
    }

    /// The background runs between consecutive runs of the same row.
    pub fn iter_gaps(&self) -> impl Iterator<Item = PixelRun> {
        self.runs
            .array_windows()
            .filter(|[run, next]| run.y == next.y)
            .map(|[run, next]| PixelRun {
                y: run.y,
                left: run.right,
                right: next.left,
            })
    }

    /// The mean column.
    pub fn compute_centroid_x(&self) -> f64 {
        let moment: i64 = self
            .runs
            .iter()
            .map(|run| i64::from(run.get_width()) * i64::from(run.left + run.right))
            .sum();
        moment as f64 / (2 * self.area.max(1)) as f64
    }

    /// The column that halves the area, with subpixel precision.
    pub fn compute_median_column(&self) -> f64 {
        // The difference between the area of each column and that of the previous column.
        let mut area_deltas = vec![0; self.bounds.get_width() as usize + 1];
        for run in &self.runs {
            area_deltas[(run.left - self.bounds.left) as usize] += 1;
            area_deltas[(run.right - self.bounds.left) as usize] -= 1;
        }
        let mut column_area = 0.0;
        let mut remaining_area = self.area as f64 / 2.0;
        for (x, area_delta) in (self.bounds.left..).zip(area_deltas) {
            column_area += f64::from(area_delta);
            if column_area >= remaining_area {
                return f64::from(x) + remaining_area / column_area.max(1.0);
            }
            remaining_area -= column_area;
        }
        f64::from(self.bounds.right)
    }

    /// The eight-connected components, by union-find over the runs.
    pub fn find_connected_components(&self) -> Vec<Self> {
        let runs = &self.runs;
        let mut parents: Vec<usize> = (0..runs.len()).collect();
        // The first run that can touch the current run from the row above.
        let mut first_candidate_index = 0;
        for (run_index, run) in runs.iter().enumerate() {
            while (runs[first_candidate_index].y, runs[first_candidate_index].right) < (run.y - 1, run.left) {
                first_candidate_index += 1;
            }
            let is_adjacent = |&index: &usize| runs[index].y < run.y && runs[index].left <= run.right;
            for adjacent_index in (first_candidate_index..run_index).take_while(is_adjacent) {
                let adjacent_root = find_root(&mut parents, adjacent_index);
                let run_root = find_root(&mut parents, run_index);
                parents[adjacent_root.max(run_root)] = adjacent_root.min(run_root);
            }
        }
        // A root is the first run of its component.
        let mut component_indices = vec![0; runs.len()];
        let mut components: Vec<Vec<PixelRun>> = Vec::new();
        for (run_index, &run) in runs.iter().enumerate() {
            let root_index = find_root(&mut parents, run_index);
            if root_index == run_index {
                component_indices[root_index] = components.len();
                components.push(Vec::new());
            }
            components[component_indices[root_index]].push(run);
        }
        components.into_iter().map(Self::new).collect()
    }

    /// Sets the silhouette's pixels in `mask` to 255.
    pub fn draw_mask(&self, mask: &mut GrayImage) {
        let width = mask.width() as usize;
        let pixels: &mut [u8] = mask;
        for run in &self.runs {
            pixels[run.y as usize * width..][run.left as usize..run.right as usize].fill(255);
        }
    }
}

/// The root of `index` in the union-find forest `parents`, with path halving.
fn find_root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::create_proptest_config(200))]
        #[test]
        fn components_cover_every_pixel_and_are_not_adjacent(
            labels in prop::collection::vec(prop::bool::weighted(0.35), 144),
        ) {
            let pixels: Vec<u8> = labels.iter().map(|&label| 255 * u8::from(label)).collect();
            let silhouette = Silhouette::from_rows(pixels.chunks(12), PixelRect::from_size((12, 12)));
            let components = silhouette.find_connected_components();
            let mut mask = GrayImage::new(12, 12);
            for (index, component) in components.iter().enumerate() {
                component.draw_mask(&mut mask);
                for a in components[..index].iter().flat_map(Silhouette::get_runs) {
                    for b in component.get_runs() {
                        prop_assert!((a.y - b.y).abs() > 1 || a.left > b.right || b.left > a.right);
                    }
                }
            }
            prop_assert_eq!(mask.into_raw(), pixels);
        }
    }

    #[test]
    fn u_shape_and_isolated_pixel_are_two_components() {
        let rows = [[255, 0, 255, 0, 255], [255, 255, 255, 0, 0]];
        let silhouette = Silhouette::from_rows(rows.iter().map(|row| &row[..]), PixelRect::from_size((5, 2)));
        let components = silhouette.find_connected_components();
        let areas: Vec<usize> = components.iter().map(Silhouette::get_area).collect();
        assert_eq!(areas, [5, 1]);
    }
}
