//! Colours, sizes and fonts. Sizes are in page units: a page is 1280×720, or 720×1280 in portrait orientation.

use eframe::egui::{self, Color32, FontData, FontDefinitions, FontFamily, FontId};

use crate::settings::{Colour, MuseumSettings};
use crate::station::Appearance;
use crate::station::health::Severity;

pub const PAGE_LONG_SIDE: f32 = 1280.0;
pub const PAGE_SHORT_SIDE: f32 = 720.0;
pub const PAGE_MARGIN: f32 = 40.0;
pub const ITEM_SPACING: f32 = 16.0;
pub const HEADER_HEIGHT: f32 = 76.0;
pub const BUTTON_HEIGHT: f32 = 88.0;
pub const CORNER_RADIUS: f32 = 22.0;

/// Gives a cap height of 37 mm on a 24-inch screen, which is legible at 3 m.
pub const DISPLAY_FONT_SIZE: f32 = 124.0;
pub const HEADLINE_FONT_SIZE: f32 = 68.0;
pub const TITLE_FONT_SIZE: f32 = 48.0;
pub const LABEL_FONT_SIZE: f32 = 32.0;
pub const BODY_FONT_SIZE: f32 = 28.0;
pub const SMALL_FONT_SIZE: f32 = 21.0;
/// Lower limit when text is scaled down to fit its rectangle.
pub const MIN_FONT_SIZE: f32 = 15.0;

const MIN_CONTRAST_RATIO: f32 = 4.5;
const REGULAR_FONT_NAME: &str = "text";
/// Names both the font and its family.
const BOLD_FONT_NAME: &str = "bold";
const MUSEUM_FONT_NAME: &str = "museum";

#[derive(Clone, Copy)]
pub struct Theme {
    pub background: Color32,
    pub surface: Color32,
    pub outline: Color32,
    pub text: Color32,
    pub muted_text: Color32,
    pub accent: Color32,
    /// The second colour of charts and GEIs. Never used for or behind text.
    pub secondary: Color32,
}

impl Theme {
    /// `surface` falls back to `background`, and `muted_text` to `text`, if the derived shade would be below
    /// [`MIN_CONTRAST_RATIO`].
    pub fn from_museum(museum: &MuseumSettings) -> Self {
        let background = convert_colour(museum.background);
        let text = convert_colour(museum.text);
        let accent = convert_colour(museum.accent);
        let surface = Some(background.lerp_to_gamma(text, 0.08))
            .filter(|&surface| has_min_contrast(surface, text) && has_min_contrast(surface, accent))
            .unwrap_or(background);
        let muted_text = Some(text.lerp_to_gamma(background, 0.24))
            .filter(|&muted_text| has_min_contrast(muted_text, surface))
            .unwrap_or(text);
        Self {
            background,
            surface,
            outline: background.lerp_to_gamma(text, 0.36),
            text,
            muted_text,
            accent,
            secondary: Color32::from_rgb(0x3a, 0x9b, 0xe8),
        }
    }

    /// Dark on white, for pages that may be printed.
    pub fn to_print_theme(self) -> Self {
        Self {
            background: Color32::WHITE,
            surface: Color32::WHITE,
            outline: Color32::from_gray(0xb8),
            text: Color32::from_rgb(0x14, 0x1c, 0x36),
            muted_text: Color32::from_gray(0x50),
            accent: Color32::from_rgb(0xb8, 0x4a, 0x00),
            ..self
        }
    }

    /// `age_fraction` is 0 at the walker, and 1 at the end of their trail.
    pub fn compute_trail_colour(&self, age_fraction: f32) -> Color32 {
        // The path through the text colour avoids the grey between two complementary colours.
        let middle = self.secondary.lerp_to_gamma(self.text, 0.75);
        let position = 5.0 * age_fraction.clamp(0.0, 1.0);
        if position < 1.0 {
            self.accent.lerp_to_gamma(middle, position)
        } else {
            middle.lerp_to_gamma(self.secondary, (position - 1.0).min(1.5) / 1.5)
        }
    }

    /// The GEI colour map. `coverage` is the fraction of the cycle in which a pixel is foreground.
    pub fn compute_gei_colour(&self, coverage: f32) -> Color32 {
        let stops = [
            Color32::TRANSPARENT,
            self.secondary,
            self.secondary.lerp_to_gamma(self.text, 0.75),
            self.accent,
        ];
        let position = 2.999 * coverage.powf(0.8);
        let stop_index = position as usize;
        stops[stop_index].lerp_to_gamma(stops[stop_index + 1], position.fract())
    }
}

fn convert_colour(Colour([red, green, blue]): Colour) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

fn has_min_contrast(a: Color32, b: Color32) -> bool {
    Colour([a.r(), a.g(), a.b()]).compute_contrast_ratio(Colour([b.r(), b.g(), b.b()])) >= MIN_CONTRAST_RATIO
}

/// For the staff console, which also shows each severity as text.
pub fn get_severity_colour(severity: Severity) -> Color32 {
    match severity {
        Severity::Ok => Color32::from_rgb(0x3d, 0xc9, 0x7d),
        Severity::Warning => Color32::from_rgb(0xff, 0xb0, 0x20),
        Severity::Fault => Color32::from_rgb(0xff, 0x5c, 0x5c),
    }
}

#[derive(Clone, Copy)]
pub enum FontWeight {
    Regular,
    Bold,
}

impl FontWeight {
    pub fn create_font_id(self, font_size: f32) -> FontId {
        let family = match self {
            Self::Regular => FontFamily::Proportional,
            Self::Bold => FontFamily::Name(BOLD_FONT_NAME.into()),
        };
        FontId::new(font_size, family)
    }

    /// Line height as a multiple of the font size.
    pub fn get_line_spacing(self) -> f32 {
        match self {
            Self::Regular => 1.32,
            Self::Bold => 1.2,
        }
    }
}

pub fn configure_context(context: &egui::Context, appearance: &Appearance) {
    context.set_fonts(build_font_definitions(appearance));
    context.options_mut(|options| {
        // A press counts as a click however long it lasts and however far the finger moves.
        options.input_options.max_click_duration = f64::INFINITY;
        options.input_options.max_click_dist = f32::INFINITY;
        options.zoom_with_keyboard = false;
    });
}

/// The museum's font, if any, is the fallback for glyphs that the built-in fonts lack.
fn build_font_definitions(appearance: &Appearance) -> FontDefinitions {
    let mut fonts = FontDefinitions::empty();
    let regular_font = FontData::from_static(include_bytes!("../../assets/fonts/Mplus2-Medium.otf"));
    let bold_font = FontData::from_static(include_bytes!("../../assets/fonts/Mplus2-ExtraBold.otf"));
    fonts.font_data.insert(REGULAR_FONT_NAME.into(), regular_font.into());
    fonts.font_data.insert(BOLD_FONT_NAME.into(), bold_font.into());
    if let Some(bytes) = &appearance.font {
        fonts
            .font_data
            .insert(MUSEUM_FONT_NAME.into(), FontData::from_owned(bytes.clone()).into());
    }
    for (family, primary_font_name) in [
        (FontFamily::Proportional, REGULAR_FONT_NAME),
        (FontFamily::Monospace, REGULAR_FONT_NAME),
        (FontFamily::Name(BOLD_FONT_NAME.into()), BOLD_FONT_NAME),
    ] {
        let mut font_names = vec![primary_font_name.to_owned()];
        if appearance.font.is_some() {
            font_names.push(MUSEUM_FONT_NAME.to_owned());
        }
        fonts.families.insert(family, font_names);
    }
    fonts
}
