//! Validates parsed settings, and formats error messages with line numbers.

use std::ops::RangeInclusive;

use super::Settings;
use crate::capture::{BeamDriver, MAX_IMAGE_DIMENSION, MIN_IMAGE_DIMENSION};
use crate::io::text::get_line_number;

/// The number of characters that fit on the consent screen at a readable size.
pub const MAX_WORDING_LENGTH: usize = 700;
pub const MAX_NAME_LENGTH: usize = 100;
pub const MAX_LANGUAGE_COUNT: usize = 6;
/// The WCAG level AA minimum for text.
pub const MIN_CONTRAST_RATIO: f32 = 4.5;
pub const MAX_RETENTION_DAYS: u32 = 36_525;

pub struct InvalidSetting {
    table: &'static str,
    key: &'static str,
    /// Follows the key in the message, as in "must be 1 or 3".
    reason: String,
}

impl InvalidSetting {
    fn new(table: &'static str, key: &'static str, reason: impl Into<String>) -> Self {
        Self {
            table,
            key,
            reason: reason.into(),
        }
    }

    /// Starts with the line number if the key occurs in `source`.
    pub fn format_message(&self, source: &str) -> String {
        let message = format!("[{}] {} {}", self.table, self.key, self.reason);
        match self.find_line_number(source) {
            Some(line_number) => format!("line {line_number}: {message}"),
            None => message,
        }
    }

    fn find_line_number(&self, source: &str) -> Option<usize> {
        let document = toml_edit::Document::parse(source).ok()?;
        let span = document.get(self.table)?.get(self.key)?.span()?;
        Some(get_line_number(source, span.start))
    }
}

pub fn format_syntax_error(source: &str, error: &toml::de::Error) -> String {
    let Some(span) = error.span() else {
        return error.message().into();
    };
    let line_number = get_line_number(source, span.start);
    let line = source.lines().nth(line_number - 1).unwrap_or_default();
    let value = line
        .split_once('=')
        .and_then(|(_, value)| value.split('#').next())
        .unwrap_or_default()
        .trim();
    let as_decimal = value.replace(',', ".");
    if value.contains(',') && as_decimal.parse::<f64>().is_ok() {
        let as_integer = value.replace(',', "");
        return format!("line {line_number}: {value} could be {as_integer} or {as_decimal}; write whichever is meant");
    }
    format!("line {line_number}: {}", error.message().trim())
}

/// Returns the first invalid setting.
pub fn validate_settings(settings: &Settings) -> Result<(), InvalidSetting> {
    validate_ranges(settings)?;
    validate_constraints(settings)?;
    validate_legibility(settings)
}

/// Checks the numeric keys of one table.
struct RangeValidator {
    table: &'static str,
}

impl RangeValidator {
    fn check_value(
        &self,
        key: &'static str,
        value: impl Into<f64>,
        range: RangeInclusive<f64>,
    ) -> Result<(), InvalidSetting> {
        let value = value.into();
        if range.contains(&value) {
            return Ok(());
        }
        let reason = format!("is {value}, but must be from {} to {}", range.start(), range.end());
        Err(InvalidSetting::new(self.table, key, reason))
    }

    fn check_optional(
        &self,
        key: &'static str,
        value: Option<impl Into<f64>>,
        range: RangeInclusive<f64>,
    ) -> Result<(), InvalidSetting> {
        value.map_or(Ok(()), |value| self.check_value(key, value, range))
    }
}

fn validate_ranges(settings: &Settings) -> Result<(), InvalidSetting> {
    let Settings {
        scene,
        camera,
        beams,
        clip,
        age,
        consent,
        records,
        exhibit,
        display,
        ..
    } = settings;

    let validator = RangeValidator { table: "scene" };
    validator.check_optional("camera_height_m", scene.camera_height_m, 0.1..=20.0)?;
    validator.check_optional("lane_distance_m", scene.lane_distance_m, 0.5..=50.0)?;
    validator.check_optional("horizontal_fov_deg", scene.horizontal_fov_deg, 5.0..=150.0)?;
    validator.check_optional("tilt_deg", scene.tilt_deg, -30.0..=60.0)?;

    let validator = RangeValidator { table: "camera" };
    let dimension_range = f64::from(MIN_IMAGE_DIMENSION)..=f64::from(MAX_IMAGE_DIMENSION);
    validator.check_value("width", camera.width, dimension_range.clone())?;
    validator.check_value("height", camera.height, dimension_range)?;
    validator.check_value("fps", camera.fps, 5.0..=120.0)?;
    validator.check_optional("exposure_ms", camera.exposure_ms, 0.1..=100.0)?;
    validator.check_optional("white_balance_k", camera.white_balance_k, 2000.0..=10_000.0)?;

    let validator = RangeValidator { table: "beams" };
    validator.check_value("debounce_ms", beams.debounce_ms, 0.0..=100.0)?;

    let validator = RangeValidator { table: "clip" };
    validator.check_value("length_s", clip.length_s, 1.0..=10.0)?;
    validator.check_value("longest_s", clip.longest_s, 1.0..=15.0)?;

    let validator = RangeValidator { table: "age" };
    validator.check_value("minors_share", age.minors_share, 0.0..=1.0)?;

    let validator = RangeValidator { table: "consent" };
    validator.check_optional(
        "retention_days",
        consent.retention_days,
        1.0..=MAX_RETENTION_DAYS.into(),
    )?;
    validator.check_value("guardian_under", consent.guardian_under, 13.0..=25.0)?;

    let validator = RangeValidator { table: "records" };
    validator.check_value("backups_kept", records.backups_kept, 1.0..=366.0)?;
    validator.check_value("review_checks", records.review_checks, 1.0..=2.0)?;

    let validator = RangeValidator { table: "display" };
    validator.check_value("off_after_s", display.off_after_s, 10.0..=3600.0)?;

    let validator = RangeValidator { table: "exhibit" };
    validator.check_value("timeout_s", exhibit.timeout_s, 30.0..=600.0)
}

/// Checks the keys that depend on another key, or that allow only certain values.
fn validate_constraints(settings: &Settings) -> Result<(), InvalidSetting> {
    let Settings {
        beams, exhibit, hours, ..
    } = settings;
    if beams.left_line == beams.right_line {
        return Err(InvalidSetting::new("beams", "right_line", "must differ from left_line"));
    }
    if beams.driver == BeamDriver::Gpiocdev && beams.chip.is_none() {
        let reason = "gpiocdev needs chip, the label of the GPIO chip";
        return Err(InvalidSetting::new("beams", "driver", reason));
    }
    if !matches!(exhibit.passes, 1 | 3) {
        return Err(InvalidSetting::new("exhibit", "passes", "must be 1 or 3"));
    }
    match (hours.open, hours.close) {
        (Some(_), None) => Err(InvalidSetting::new("hours", "open", "needs close as well")),
        (None, Some(_)) => Err(InvalidSetting::new("hours", "close", "needs open as well")),
        _ => Ok(()),
    }
}

/// Checks that the museum's languages and texts fit on the screen, and that its colours have enough contrast.
fn validate_legibility(settings: &Settings) -> Result<(), InvalidSetting> {
    let Settings { museum, consent, .. } = settings;
    if !(1..=MAX_LANGUAGE_COUNT).contains(&museum.languages.len()) {
        let reason = format!("must list 1 to {MAX_LANGUAGE_COUNT} languages");
        return Err(InvalidSetting::new("museum", "languages", reason));
    }
    for (code, wording) in &consent.wording {
        let length = wording.chars().count();
        if length > MAX_WORDING_LENGTH {
            let reason = format!("for {code} has {length} characters, but only {MAX_WORDING_LENGTH} fit the screen");
            return Err(InvalidSetting::new("consent", "wording", reason));
        }
    }
    for (key, text) in [("name", &museum.name), ("contact", &museum.contact)] {
        if text.chars().count() > MAX_NAME_LENGTH {
            let reason = format!("is over {MAX_NAME_LENGTH} characters");
            return Err(InvalidSetting::new("museum", key, reason));
        }
    }
    for (key, colour) in [("text", museum.text), ("accent", museum.accent)] {
        let ratio = colour.compute_contrast_ratio(museum.background);
        if ratio < MIN_CONTRAST_RATIO {
            let reason =
                format!("has a contrast of {ratio:.1}:1 with the background, but needs {MIN_CONTRAST_RATIO}:1");
            return Err(InvalidSetting::new("museum", key, reason));
        }
    }
    Ok(())
}
