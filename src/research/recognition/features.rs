//! Feature transforms that are applied to a GEI before training or matching.

use std::f32::consts::PI;
use std::sync::LazyLock;

use faer::Mat;
use rayon::prelude::*;

use super::training_set::Triplet;
use crate::gait::Gei;
use crate::math::linalg::EigenDecomposition;
use crate::research::patches::{DOWNSAMPLED_HEIGHT, DOWNSAMPLED_WIDTH, PatchGrid, downsample_gei};

const LEVEL_COUNT: usize = 256;
/// A pixel with a lower entropy is foreground, or background, for over 97% of the gait cycle.
const MAX_STATIC_ENTROPY_BITS: f32 = 0.2;
const RESPONSE_SLOPE_PENALTY: f32 = 0.3;
const RESPONSE_CURVATURE_PENALTY: f32 = 100.0;

/// The binary entropy of each grey level, read as a foreground probability.
static ENTROPY_BITS_BY_LEVEL: LazyLock<[f32; LEVEL_COUNT]> = LazyLock::new(|| {
    let compute_term = |probability: f32| {
        if probability > 0.0 {
            -probability * probability.log2()
        } else {
            0.0
        }
    };
    std::array::from_fn(|level| compute_term(level as f32 / 255.0) + compute_term((255 - level) as f32 / 255.0))
});

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum GeiFeature {
    /// The gait energy image
    Gei,
    /// The gait entropy image: each pixel's binary entropy
    Geni,
    /// The GEI without its still parts, which hold most belongings
    Masked,
}

impl GeiFeature {
    pub fn transform_geis(self, geis: &mut [Gei]) {
        if self == Self::Gei {
            return;
        }
        for gei in geis {
            *gei = Gei::from_fn(|index| self.transform_level(gei.as_pixels()[index]));
        }
    }

    fn transform_level(self, level: u8) -> u8 {
        let entropy_bits = ENTROPY_BITS_BY_LEVEL[usize::from(level)];
        match self {
            Self::Geni => (255.0 * entropy_bits).round() as u8,
            Self::Masked if entropy_bits < MAX_STATIC_ENTROPY_BITS => 0,
            Self::Gei | Self::Masked => level,
        }
    }
}

/// A lookup table from grey level to feature value.
pub type ResponseFunction = [f32; LEVEL_COUNT];

pub fn create_linear_response() -> ResponseFunction {
    std::array::from_fn(|level| level as f32 / 255.0)
}

/// Fits the smooth function, zero at level 0, that maximises the ratio of impostor to genuine squared pixel differences
/// (Li et al., 2016).
pub fn fit_response_function(triplets: &[Triplet<&Gei>]) -> ResponseFunction {
    // The unknowns are the increments between consecutive levels, which keeps the problem well conditioned.
    let increment_count = LEVEL_COUNT - 1;
    let prefix_sum_matrix = Mat::from_fn(LEVEL_COUNT, increment_count, |level, increment_index| {
        f32::from(increment_index < level)
    });
    let convert_to_increments = |scatter: Mat<f32>| prefix_sum_matrix.transpose() * scatter * &prefix_sum_matrix;
    let genuine_pairs = triplets.iter().map(|triplet| (triplet.anchor, triplet.genuine));
    let impostor_pairs = triplets.iter().map(|triplet| (triplet.anchor, triplet.impostor));
    let mut genuine_scatter = convert_to_increments(compute_level_scatter(genuine_pairs));
    let impostor_scatter = convert_to_increments(compute_level_scatter(impostor_pairs));
    for index in 0..increment_count {
        genuine_scatter[(index, index)] += RESPONSE_SLOPE_PENALTY;
    }
    for index in 1..increment_count {
        add_squared_difference(&mut genuine_scatter, index - 1, index, RESPONSE_CURVATURE_PENALTY);
    }

    let eigenvectors =
        EigenDecomposition::solve_generalised(impostor_scatter.as_ref(), genuine_scatter.as_ref(), 0.0).vectors;
    let Some(increments) = eigenvectors.col_iter().next() else {
        return create_linear_response();
    };
    let response = prefix_sum_matrix * increments;
    let peak = response
        .iter()
        .copied()
        .max_by(|a, b| a.abs().total_cmp(&b.abs()))
        .unwrap_or(1.0);
    std::array::from_fn(|level| response[level] / peak)
}

/// The quadratic form that maps a response function to the mean squared pixel difference within `pairs`.
fn compute_level_scatter<'a>(pairs: impl ExactSizeIterator<Item = (&'a Gei, &'a Gei)>) -> Mat<f32> {
    let pixel_count = (pairs.len().max(1) * Gei::PIXEL_COUNT) as f32;
    let mut joint_histogram = vec![[0_u64; LEVEL_COUNT]; LEVEL_COUNT];
    for (first_gei, second_gei) in pairs {
        for (&first_level, &second_level) in first_gei.as_pixels().iter().zip(second_gei.as_pixels()) {
            joint_histogram[usize::from(first_level)][usize::from(second_level)] += 1;
        }
    }
    let mut scatter = Mat::zeros(LEVEL_COUNT, LEVEL_COUNT);
    for (row, column) in (0..LEVEL_COUNT).flat_map(|row| (0..row).map(move |column| (row, column))) {
        let pair_count = joint_histogram[row][column] + joint_histogram[column][row];
        add_squared_difference(&mut scatter, row, column, pair_count as f32 / pixel_count);
    }
    scatter
}

/// Adds `weight * (x[first_index] - x[second_index])²` to a quadratic form in `x`.
fn add_squared_difference(form: &mut Mat<f32>, first_index: usize, second_index: usize, weight: f32) {
    form[(first_index, first_index)] += weight;
    form[(second_index, second_index)] += weight;
    form[(first_index, second_index)] -= weight;
    form[(second_index, first_index)] -= weight;
}

/// Computes the magnitudes of Gabor filter responses at every eighth pixel of a GEI.
pub struct GaborFilterBank {
    response: ResponseFunction,
    /// Two consecutive rows per filter: its real part and its imaginary part.
    filters: Mat<f32>,
}

impl GaborFilterBank {
    const SCALE_COUNT: usize = 5;
    const ORIENTATION_COUNT: usize = 8;
    const FILTER_COUNT: usize = Self::SCALE_COUNT * Self::ORIENTATION_COUNT;
    /// In pixels of the downsampled GEI.
    const KERNEL_SIZE_PX: usize = 21;
    /// Zero padding around the downsampled GEI.
    const PADDING_PX: usize = 8;
    const PATCH_GRID: PatchGrid = PatchGrid {
        height: DOWNSAMPLED_HEIGHT + 2 * Self::PADDING_PX + 1,
        width: DOWNSAMPLED_WIDTH + 2 * Self::PADDING_PX + 1,
        channel_count: 1,
        patch_size: Self::KERNEL_SIZE_PX,
        stride: 4,
    };
    /// Amortises the allocation of a parallel task's buffers.
    const MIN_GEIS_PER_TASK: usize = 16;

    /// `response` is applied to each pixel before filtering.
    pub fn new(response: ResponseFunction) -> Self {
        let mut filters = Mat::zeros(2 * Self::FILTER_COUNT, Self::KERNEL_SIZE_PX.pow(2) + 1);
        for filter_index in 0..Self::FILTER_COUNT {
            let scale_index = filter_index / Self::ORIENTATION_COUNT;
            let orientation_index = filter_index % Self::ORIENTATION_COUNT;
            let frequency = PI / 2.0 / 2.0_f32.powf(scale_index as f32 / 2.0);
            let angle = orientation_index as f32 * PI / Self::ORIENTATION_COUNT as f32;
            for (row, phase_shift) in [(2 * filter_index, 0.0), (2 * filter_index + 1, PI / 2.0)] {
                for (column, weight) in Self::compute_kernel(frequency, angle, phase_shift).enumerate() {
                    filters[(row, column)] = weight;
                }
            }
        }
        Self { response, filters }
    }

    /// Returns the taps in row-major order. `frequency` is in radians per pixel.
    fn compute_kernel(frequency: f32, angle: f32, phase_shift: f32) -> impl Iterator<Item = f32> {
        let scale_coordinate =
            move |coordinate: usize| frequency * (coordinate as f32 - (Self::KERNEL_SIZE_PX / 2) as f32);
        let taps = (0..Self::KERNEL_SIZE_PX.pow(2)).map(move |tap_index| {
            let x = scale_coordinate(tap_index % Self::KERNEL_SIZE_PX);
            let y = scale_coordinate(tap_index / Self::KERNEL_SIZE_PX);
            let envelope = frequency.powi(2) * (-(x * x + y * y) / (2.0 * PI * PI)).exp();
            let carrier = (x * angle.cos() + y * angle.sin() - phase_shift).cos();
            (envelope, carrier)
        });
        // Remove the DC component, so that a uniform region gives no response.
        let tap_sum: f32 = taps.clone().map(|(envelope, carrier)| envelope * carrier).sum();
        let envelope_sum: f32 = taps.clone().map(|(envelope, _)| envelope).sum();
        let dc_offset = tap_sum / envelope_sum;
        taps.map(move |(envelope, carrier)| envelope * (carrier - dc_offset))
    }

    /// Returns one column per GEI.
    pub fn extract_features(&self, geis: &[&Gei]) -> Mat<f32> {
        let grid = Self::PATCH_GRID;
        let mut features = Mat::zeros(Self::FILTER_COUNT * grid.count_patches(), geis.len());
        let allocate_buffers = || (vec![0.0; grid.height * grid.width], grid.allocate_patch_matrix());
        features
            .par_col_iter_mut()
            .zip(geis)
            .with_min_len(Self::MIN_GEIS_PER_TASK)
            .for_each_init(allocate_buffers, |(padded_image, patches), (magnitudes, gei)| {
                self.fill_padded_image(gei, padded_image);
                Self::PATCH_GRID.gather_patches(padded_image, patches);
                let outputs = &self.filters * &*patches;
                let complex_outputs =
                    (0..outputs.ncols()).flat_map(|column| outputs.col_as_slice(column).as_chunks().0);
                for (magnitude, [real, imaginary]) in magnitudes.iter_mut().zip(complex_outputs) {
                    *magnitude = (real * real + imaginary * imaginary).sqrt();
                }
            });
        features
    }

    /// Writes the downsampled response of `gei` to the interior of `padded_image`.
    fn fill_padded_image(&self, gei: &Gei, padded_image: &mut [f32]) {
        for (index, value) in downsample_gei(gei, |level| self.response[usize::from(level)]).enumerate() {
            let row = index / DOWNSAMPLED_WIDTH + Self::PADDING_PX;
            let column = index % DOWNSAMPLED_WIDTH + Self::PADDING_PX;
            padded_image[row * Self::PATCH_GRID.width + column] = value;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_periodic_gei(levels: &[u8]) -> Gei {
        Gei::from_fn(|index| levels[index % levels.len()])
    }

    fn transform_test_levels(feature: GeiFeature) -> Vec<u8> {
        let levels = [0, 64, 128, 254, 255];
        let mut geis = [create_periodic_gei(&levels)];
        feature.transform_geis(&mut geis);
        geis[0].as_pixels()[..levels.len()].to_vec()
    }

    #[test]
    fn entropy_image_peaks_at_mid_grey() {
        assert_eq!(transform_test_levels(GeiFeature::Geni), [0, 207, 255, 9, 0]);
    }

    #[test]
    fn masked_gei_zeroes_static_pixels() {
        assert_eq!(transform_test_levels(GeiFeature::Masked), [0, 64, 128, 0, 0]);
    }

    #[test]
    fn response_is_flat_where_only_genuine_pairs_differ() {
        let response = fit_response_function(&[Triplet {
            anchor: &create_periodic_gei(&[0, 128]),
            genuine: &create_periodic_gei(&[0, 255]),
            impostor: &create_periodic_gei(&[128, 128]),
        }]);
        assert_eq!(response[0], 0.0);
        assert!(response[128] > 0.9, "{response:?}");
        assert!((response[255] - response[128]).abs() < 0.02, "{response:?}");
    }

    #[test]
    fn stripes_maximise_filter_of_matching_scale_and_orientation() {
        let stripes = Gei::from_fn(|index| if index / Gei::WIDTH % 16 < 8 { 255 } else { 0 });
        let features = GaborFilterBank::new(create_linear_response()).extract_features(&[&stripes]);
        let filter_count = GaborFilterBank::FILTER_COUNT;
        let central_patch_index = 8 * 11 + 5;
        let magnitudes = &features.col_as_slice(0)[central_patch_index * filter_count..][..filter_count];
        let strongest_index = (0..filter_count).max_by(|&a, &b| magnitudes[a].total_cmp(&magnitudes[b]));
        assert_eq!(strongest_index, Some(2 * GaborFilterBank::ORIENTATION_COUNT + 4));
    }
}
