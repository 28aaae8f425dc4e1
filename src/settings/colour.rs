//! An sRGB colour, parsed from hexadecimal notation.

use eframe::egui::ecolor::linear_f32_from_gamma_u8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Colour(pub [u8; 3]);

impl TryFrom<String> for Colour {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        data_encoding::HEXLOWER_PERMISSIVE
            .decode(text.trim_start_matches('#').as_bytes())
            .ok()
            .and_then(|bytes| bytes.try_into().ok())
            .map(Self)
            .ok_or_else(|| format!("{text:?} is not a colour such as \"#0b1530\""))
    }
}

impl std::fmt::Display for Colour {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "#{}", data_encoding::HEXLOWER.encode(&self.0))
    }
}

impl Colour {
    /// The WCAG contrast ratio, from 1 to 21.
    pub fn compute_contrast_ratio(self, background: Self) -> f32 {
        let a = self.compute_relative_luminance() + 0.05;
        let b = background.compute_relative_luminance() + 0.05;
        a.max(b) / a.min(b)
    }

    fn compute_relative_luminance(self) -> f32 {
        let [red, green, blue] = self.0.map(linear_f32_from_gamma_u8);
        0.2126 * red + 0.7152 * green + 0.0722 * blue
    }
}
