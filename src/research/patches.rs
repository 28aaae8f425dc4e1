//! Filtering as a matrix product (im2col): each patch of an image becomes a column.

use faer::Mat;

use crate::gait::Gei;

pub const DOWNSAMPLED_HEIGHT: usize = Gei::HEIGHT / 2;
pub const DOWNSAMPLED_WIDTH: usize = Gei::WIDTH / 2;

/// Applies `map_level` to each pixel and averages the results over 2×2 blocks, in row-major order.
pub fn downsample_gei(gei: &Gei, map_level: impl Fn(u8) -> f32) -> impl Iterator<Item = f32> {
    (0..DOWNSAMPLED_HEIGHT * DOWNSAMPLED_WIDTH).map(move |block_index| {
        let top_left_index = 2 * (block_index / DOWNSAMPLED_WIDTH * Gei::WIDTH + block_index % DOWNSAMPLED_WIDTH);
        let block_sum: f32 = [0, 1, Gei::WIDTH, Gei::WIDTH + 1]
            .iter()
            .map(|offset| map_level(gei.as_pixels()[top_left_index + offset]))
            .sum();
        block_sum / 4.0
    })
}

/// The square patches that lie wholly inside an image with interleaved channels.
#[derive(Clone, Copy)]
pub struct PatchGrid {
    pub height: usize,
    pub width: usize,
    pub channel_count: usize,
    pub patch_size: usize,
    pub stride: usize,
}

impl PatchGrid {
    pub fn get_output_height(self) -> usize {
        (self.height - self.patch_size) / self.stride + 1
    }

    pub fn get_output_width(self) -> usize {
        (self.width - self.patch_size) / self.stride + 1
    }

    pub fn count_patches(self) -> usize {
        self.get_output_height() * self.get_output_width()
    }

    /// The offset in the image of the first value of each row of a patch.
    pub fn iter_row_offsets(self, patch_index: usize) -> impl Iterator<Item = usize> {
        let output_width = self.get_output_width();
        let top_left_index = self.stride * (patch_index / output_width * self.width + patch_index % output_width);
        (0..self.patch_size).map(move |row| (top_left_index + row * self.width) * self.channel_count)
    }

    /// Allocates the output of [`Self::gather_patches`]. Its last row stays 1, to multiply a bias.
    pub fn allocate_patch_matrix(self) -> Mat<f32> {
        Mat::ones(
            self.patch_size * self.patch_size * self.channel_count + 1,
            self.count_patches(),
        )
    }

    /// Copies each patch of `image` to a column of `patches`.
    pub fn gather_patches(self, image: &[f32], patches: &mut Mat<f32>) {
        let row_length = self.patch_size * self.channel_count;
        for patch_index in 0..self.count_patches() {
            let patch_rows = patches.col_as_slice_mut(patch_index).chunks_exact_mut(row_length);
            for (patch_row, offset) in patch_rows.zip(self.iter_row_offsets(patch_index)) {
                patch_row.copy_from_slice(&image[offset..][..patch_row.len()]);
            }
        }
    }

    /// Adds each column of `patches` to its patch of `image`: the adjoint of [`Self::gather_patches`].
    pub fn scatter_patches(self, patches: &Mat<f32>, image: &mut [f32]) {
        let row_length = self.patch_size * self.channel_count;
        for patch_index in 0..self.count_patches() {
            let patch_rows = patches.col_as_slice(patch_index).chunks_exact(row_length);
            for (patch_row, offset) in patch_rows.zip(self.iter_row_offsets(patch_index)) {
                for (sum, value) in image[offset..].iter_mut().zip(patch_row) {
                    *sum += value;
                }
            }
        }
    }
}
