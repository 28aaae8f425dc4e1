//! Set operations and morphology on run-length encoded silhouettes. Structuring elements are squares.

use super::silhouette::{PixelRect, PixelRun, Silhouette};

impl Silhouette {
    pub fn from_rect(rect: PixelRect) -> Self {
        let PixelRect { left, right, .. } = rect;
        let rows = (rect.top..rect.bottom).filter(|_| left < right);
        Self::new(rows.map(|y| PixelRun { y, left, right }).collect())
    }

    #[must_use]
    pub fn compute_union(&self, other: &Self) -> Self {
        self.with_added_runs(other.get_runs())
    }

    /// The pixels of `self` that are not in `other`.
    #[must_use]
    pub fn compute_difference(&self, other: &Self) -> Self {
        let mut other_runs = other.get_runs();
        let mut runs = Vec::new();
        for &run in self.get_runs() {
            let is_before_run = |hole: &&PixelRun| (hole.y, hole.right) <= (run.y, run.left);
            other_runs = &other_runs[other_runs.iter().take_while(is_before_run).count()..];
            let mut left = run.left;
            for hole in (other_runs.iter()).take_while(|hole| hole.y == run.y && hole.left < run.right) {
                runs.push(PixelRun {
                    left,
                    right: hole.left,
                    ..run
                });
                left = hole.right;
            }
            runs.push(PixelRun { left, ..run });
        }
        runs.retain(|run| run.get_width() > 0);
        Self::new(runs)
    }

    #[must_use]
    pub fn compute_intersection(&self, other: &Self) -> Self {
        self.compute_difference(&self.compute_difference(other))
    }

    pub fn count_common_pixels(&self, other: &Self) -> usize {
        if !self.get_bounds().has_overlap_with(other.get_bounds()) {
            return 0;
        }
        self.get_area() - self.compute_difference(other).get_area()
    }

    /// The intersection over the union, from 0 to 1.
    pub fn compute_overlap(&self, other: &Self) -> f64 {
        let common_count = self.count_common_pixels(other);
        common_count as f64 / (self.get_area() + other.get_area() - common_count).max(1) as f64
    }

    #[must_use]
    pub fn clip_to_rect(&self, rect: PixelRect) -> Self {
        let clip_run = |run: &PixelRun| PixelRun {
            y: run.y,
            left: run.left.max(rect.left),
            right: run.right.min(rect.right),
        };
        let is_inside = |run: &PixelRun| run.get_width() > 0 && (rect.top..rect.bottom).contains(&run.y);
        Self::new(self.get_runs().iter().map(clip_run).filter(is_inside).collect())
    }

    #[must_use]
    pub fn translate_by(&self, dx: i32, dy: i32) -> Self {
        let translate_run = |run: &PixelRun| PixelRun {
            y: run.y + dy,
            left: run.left + dx,
            right: run.right + dx,
        };
        Self::new(self.get_runs().iter().map(translate_run).collect())
    }

    /// Enlarges a silhouette in a frame of `frame_size` to one of `target_size`, by nearest neighbour.
    #[must_use]
    pub fn scale_to_size(&self, frame_size: (u32, u32), target_size: (u32, u32)) -> Self {
        let scale_x = |x: i32| x * target_size.0 as i32 / frame_size.0 as i32;
        let scale_y = |y: i32| y * target_size.1 as i32 / frame_size.1 as i32;
        let scale_run = |&run: &PixelRun| {
            (scale_y(run.y)..scale_y(run.y + 1)).map(move |y| PixelRun {
                y,
                left: scale_x(run.left),
                right: scale_x(run.right),
            })
        };
        Self::new(self.get_runs().iter().flat_map(scale_run).collect())
    }

    /// Adds the pixels within `radius` along both axes.
    #[must_use]
    pub fn dilate_by(&self, radius: i32) -> Self {
        let widen_run = |run: &PixelRun| PixelRun {
            y: run.y - radius,
            left: run.left - radius,
            right: run.right + radius,
        };
        let mut dilated = Self::new(self.get_runs().iter().map(widen_run).collect());
        let mut covered_row_count = 1;
        while covered_row_count < 2 * radius + 1 {
            let shift = covered_row_count.min(2 * radius + 1 - covered_row_count);
            dilated = dilated.compute_union(&dilated.translate_by(0, shift));
            covered_row_count += shift;
        }
        dilated
    }

    /// Removes the pixels within `radius` of the background along both axes.
    #[must_use]
    pub fn erode_by(&self, radius: i32) -> Self {
        let background = Self::from_rect(self.get_bounds().expand_by(1, 1)).compute_difference(self);
        self.compute_difference(&background.dilate_by(radius))
    }

    /// Removes the parts that are no more than twice `radius` thick.
    #[must_use]
    pub fn remove_thin_parts(&self, radius: i32) -> Self {
        self.erode_by(radius).dilate_by(radius)
    }

    /// The union of the connected components that satisfy `predicate`.
    #[must_use]
    pub fn select_components(&self, predicate: impl FnMut(&Self) -> bool) -> Self {
        let components = self.find_connected_components().into_iter().filter(predicate);
        components.collect()
    }
}

impl FromIterator<Self> for Silhouette {
    /// The union of `parts`.
    fn from_iter<T: IntoIterator<Item = Self>>(parts: T) -> Self {
        Self::new(parts.into_iter().flat_map(|part| part.get_runs().to_vec()).collect())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use proptest::prelude::*;

    use super::*;

    const GRID_SIZE: i32 = 14;

    fn generate_silhouette() -> impl Strategy<Value = Silhouette> {
        let labels = prop::collection::vec(prop::bool::weighted(0.8), GRID_SIZE.pow(2) as usize);
        labels.prop_map(|labels| {
            let pixels: Vec<u8> = labels.iter().map(|&label| 255 * u8::from(label)).collect();
            Silhouette::from_rows(pixels.chunks(GRID_SIZE as usize), PixelRect::default())
        })
    }

    fn list_pixels(silhouette: &Silhouette) -> HashSet<(i32, i32)> {
        let runs = silhouette.get_runs().iter();
        runs.flat_map(|run| (run.left..run.right).map(|x| (x, run.y))).collect()
    }

    proptest! {
        #![proptest_config(crate::create_proptest_config(100))]
        #[test]
        fn run_operations_match_pixel_operations(
            a in generate_silhouette(),
            b in generate_silhouette(),
            radius in 0..4_i32,
        ) {
            let a_pixels = list_pixels(&a);
            let b_pixels = list_pixels(&b);
            prop_assert_eq!(list_pixels(&a.compute_difference(&b)), &a_pixels - &b_pixels);
            prop_assert_eq!(list_pixels(&a.compute_intersection(&b)), &a_pixels & &b_pixels);
            let iter_neighbours = |(x, y): (i32, i32)| {
                (-radius..=radius).flat_map(move |dy| (-radius..=radius).map(move |dx| (x + dx, y + dy)))
            };
            let dilated: HashSet<_> = a_pixels.iter().copied().flat_map(iter_neighbours).collect();
            prop_assert_eq!(list_pixels(&a.dilate_by(radius)), dilated);
            let mut eroded = a_pixels.clone();
            eroded.retain(|&pixel| iter_neighbours(pixel).all(|neighbour| a_pixels.contains(&neighbour)));
            prop_assert_eq!(list_pixels(&a.erode_by(radius)), eroded);
        }
    }
}
