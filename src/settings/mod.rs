//! Parses and validates the settings file. `config/gaitbooth.toml` documents every key.

mod colour;
mod consent_lines;
mod display;
mod edit;
mod hours;
pub mod language;
mod repair;
mod unknown_messages;
mod validation;

use std::path::{Path, PathBuf};

use serde::Deserialize;

pub use colour::Colour;
pub use consent_lines::has_same_consent_lines;
pub use display::{DisplayRotation, DisplaySettings};
pub use edit::{SettingEdit, list_camera_edits, save_calibration, save_edits, write_settings_file};
pub use hours::{DayOfWeek, OpeningHours};
pub use unknown_messages::{UnknownMessage, list_unknown_messages};
pub use validation::{MAX_LANGUAGE_COUNT, MAX_NAME_LENGTH, MAX_RETENTION_DAYS, MAX_WORDING_LENGTH, MIN_CONTRAST_RATIO};

use crate::age::AgeSettings;
use crate::capture::{BeamSettings, CameraSettings, ClipSettings};
use crate::gait::SceneSettings;
use crate::io::text::read_text_file;
use crate::store::RecordSettings;
use crate::vision::pose::VisionSettings;
use crate::visit::ConsentSettings;

/// The commented example file, which is also the template for a new settings file.
pub const EXAMPLE_TOML: &str = include_str!("../../config/gaitbooth.toml");

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct SettingsError {
    path: PathBuf,
    cause: String,
}

impl SettingsError {
    pub fn new(path: &Path, cause: impl ToString) -> Self {
        Self {
            path: path.into(),
            cause: cause.to_string(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub scene: SceneSettings,
    pub vision: VisionSettings,
    pub camera: CameraSettings,
    pub beams: BeamSettings,
    pub clip: ClipSettings,
    pub age: AgeSettings,
    pub museum: MuseumSettings,
    pub consent: ConsentSettings,
    pub records: RecordSettings,
    pub exhibit: ExhibitSettings,
    pub display: DisplaySettings,
    pub hours: OpeningHours,
}

impl Settings {
    /// Resolves relative file paths in the settings against the directory of `path`. An empty one counts as unset.
    pub fn load_file(path: &Path) -> Result<Self, SettingsError> {
        let text = read_text_file(path).map_err(|cause| SettingsError::new(path, cause))?;
        Self::parse_file_text(path, &text)
    }

    /// Like [`Self::load_file`], with `text` as the contents of `path`.
    pub fn parse_file_text(path: &Path, text: &str) -> Result<Self, SettingsError> {
        let mut settings = Self::parse_toml(text).map_err(|cause| SettingsError::new(path, cause))?;
        settings.resolve_relative_paths(&path.with_file_name(""));
        Ok(settings)
    }

    fn parse_toml(text: &str) -> Result<Self, String> {
        let source = repair::repair_toml(text);
        let settings: Self =
            toml::from_str(&source).map_err(|error| validation::format_syntax_error(&source, &error))?;
        validation::validate_settings(&settings).map_err(|error| error.format_message(&source))?;
        Ok(settings)
    }

    fn resolve_relative_paths(&mut self, base_directory: &Path) {
        let paths = [
            &mut self.vision.model_dir,
            &mut self.camera.file,
            &mut self.museum.logo,
            &mut self.museum.font,
            &mut self.museum.language_dir,
            &mut self.records.key_file,
            &mut self.records.backup_dir,
            &mut self.records.exchange_dir,
        ];
        for path in paths {
            // An empty path would name `base_directory` itself.
            let specified_path = path.take().filter(|path| !path.as_os_str().is_empty());
            *path = specified_path.map(|path| base_directory.join(path));
        }
    }

    /// The keys that must still be set before the booth can accept donations.
    pub fn list_missing_donation_keys(&self) -> Vec<&'static str> {
        let Self { museum, consent, .. } = self;
        let has_wording = museum
            .languages
            .iter()
            .any(|code| language::find_wording(consent, code).is_some());
        let requirements = [
            ("[museum] name", museum.name.trim().is_empty()),
            ("[museum] contact", museum.contact.trim().is_empty()),
            ("[consent] retention_days", consent.retention_days.is_none()),
            ("[consent.wording] for one of [museum] languages", !has_wording),
        ];
        requirements
            .into_iter()
            .filter_map(|(key, is_missing)| is_missing.then_some(key))
            .collect()
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MuseumSettings {
    pub name: String,
    pub contact: String,
    pub logo: Option<PathBuf>,
    pub languages: Vec<String>,
    pub language_dir: Option<PathBuf>,
    pub font: Option<PathBuf>,
    pub background: Colour,
    pub text: Colour,
    pub accent: Colour,
}

impl Default for MuseumSettings {
    fn default() -> Self {
        Self {
            name: String::new(),
            contact: String::new(),
            logo: None,
            languages: ["en", "ja", "de", "es", "ja-Hira"].map(String::from).into(),
            language_dir: None,
            font: None,
            background: Colour([0x0b, 0x15, 0x30]),
            text: Colour([0xff; 3]),
            accent: Colour([0xff, 0xc5, 0x3d]),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExhibitSettings {
    pub mode: ExhibitMode,
    pub passes: u8,
    pub timeout_s: f64,
    pub fullscreen: bool,
    pub lane_screen: LaneScreen,
    pub reduce_motion: bool,
    pub sound: bool,
    pub sound_device: Option<String>,
    pub printer: Option<String>,
    pub usb_dir: PathBuf,
}

impl Default for ExhibitSettings {
    fn default() -> Self {
        Self {
            mode: ExhibitMode::Visit,
            passes: 1,
            timeout_s: 60.0,
            fullscreen: true,
            lane_screen: LaneScreen::None,
            reduce_motion: false,
            sound: true,
            sound_device: None,
            printer: None,
            usb_dir: "/media".into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExhibitMode {
    Visit,
    WalkThrough,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LaneScreen {
    None,
    Window,
    Right,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn example_file_equals_defaults() {
        assert_eq!(Settings::parse_toml(EXAMPLE_TOML).unwrap(), Settings::default());
        assert_eq!(Settings::default().list_missing_donation_keys().len(), 4);
    }

    #[test]
    fn example_file_is_valid_with_all_settings_uncommented() {
        let is_setting = |line: &&str| line.split_once(" = ").is_some_and(|(key, _)| !key.contains(' '));
        let lines = EXAMPLE_TOML
            .lines()
            .map(|line| line.strip_prefix("# ").filter(is_setting).unwrap_or(line));
        let settings = Settings::parse_toml(&lines.collect::<Vec<_>>().join("\n")).unwrap();
        assert!(settings.list_missing_donation_keys().is_empty());
        assert!(settings.scene.get_geometry().is_some());
    }

    #[test]
    fn empty_path_is_unset() {
        let settings = Settings::parse_file_text(Path::new("/etc/booth.toml"), "[records]\nbackup_dir = ''");
        assert_eq!(settings.unwrap(), Settings::default());
    }

    #[test]
    fn error_message_starts_with_line_number() {
        for (text, expected_prefix) in [
            (
                "[scene]\n\ncamera_hieght_m = 1",
                "line 3: unknown field `camera_hieght_m`",
            ),
            (
                "[scene]\ncamera_height_m = 100",
                "line 2: [scene] camera_height_m is 100, but must be from 0.1 to 20",
            ),
            ("[scene]\ntilt_deg = nan", "line 2: [scene] tilt_deg is NaN"),
            (
                "[scene]\ncamera_height_m = 1,200",
                "line 2: 1,200 could be 1200 or 1.200",
            ),
            ("[beams]\nright_line = 17", "line 2: [beams] right_line must differ"),
            (
                "[museum]\naccent = '#202040'",
                "line 2: [museum] accent has a contrast of 1.2:1",
            ),
            (
                "[display]\nrotation_deg = 45",
                "line 2: the rotation is 45, but must be",
            ),
            ("[hours]\nopen = '09:00'", "line 2: [hours] open needs"),
        ] {
            let message = Settings::parse_toml(text).unwrap_err();
            assert!(message.starts_with(expected_prefix), "{message}");
        }
    }
}
