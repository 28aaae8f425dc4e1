//! The colour of the backdrop behind the lane, and its detection in a background image.

use image::RgbImage;

use crate::math::stats::compute_fraction;

/// A colour with less coverage is more likely a plant or a poster than a backdrop.
const MIN_COVERAGE_FRACTION: f64 = 0.25;
/// In pixels, along both axes.
const SAMPLE_STRIDE: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Backdrop {
    #[default]
    Green,
    Blue,
    None,
}

impl Backdrop {
    /// The coverage from which a backdrop counts as filling the background.
    pub const FULL_COVERAGE_FRACTION: f64 = 0.8;

    /// Whether the background `pixel` has this backdrop's colour.
    pub fn is_backdrop_colour(self, pixel: [u8; 3]) -> bool {
        let [red, green, blue] = pixel.map(u32::from);
        match self {
            Self::Green => 5 * green > 6 * red && green > blue,
            Self::Blue => 5 * blue > 6 * red && blue > green,
            Self::None => false,
        }
    }

    /// The fraction of the central pixels of `background` that have this backdrop's colour.
    pub fn compute_coverage(self, background: &RgbImage) -> f64 {
        compute_fraction(iter_central_pixels(background), |pixel| self.is_backdrop_colour(pixel))
    }

    /// Returns `self`, unless `background` lacks its colour, as in a recording from another site. Then returns the
    /// backdrop that fills `background`, or [`Self::None`].
    #[must_use]
    pub fn resolve_from_background(self, background: &RgbImage) -> Self {
        if self == Self::None || self.compute_coverage(background) >= MIN_COVERAGE_FRACTION {
            return self;
        }
        Self::detect_in_image(background)
    }

    /// The backdrop that fills `background`, or [`Self::None`].
    pub fn detect_in_image(background: &RgbImage) -> Self {
        [Self::Green, Self::Blue]
            .into_iter()
            .find(|backdrop| backdrop.compute_coverage(background) >= Self::FULL_COVERAGE_FRACTION)
            .unwrap_or(Self::None)
    }
}

/// Samples the central region of `image`, which a walking person's body crosses.
pub fn iter_central_pixels(image: &RgbImage) -> impl Iterator<Item = [u8; 3]> {
    let (width, height) = image.dimensions();
    let rows = (height / 5..height * 3 / 4).step_by(SAMPLE_STRIDE);
    let columns = (width / 5..width * 4 / 5).step_by(SAMPLE_STRIDE);
    rows.flat_map(move |y| columns.clone().map(move |x| image[(x, y)].0))
}
