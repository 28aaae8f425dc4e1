//! Changes keys in the settings file, preserving its comments.

use std::error::Error;
use std::path::Path;

use parking_lot::Mutex;
use toml_edit::{Document, DocumentMut, Item, Value};

use super::language::find_wording;
use super::repair::repair_toml;
use super::{EXAMPLE_TOML, Settings, SettingsError};
use crate::capture::CameraSettings;
use crate::gait::SceneSettings;
use crate::io::files::{get_parent_directory, write_atomically};
use crate::io::text::read_text_file;

const SETTINGS_FILE_MODE: u32 = 0o664;

/// Held from reading the file until writing it, so that concurrent jobs lose no edit.
static EDIT_LOCK: Mutex<()> = Mutex::new(());

#[derive(Clone, Debug)]
pub struct SettingEdit {
    /// A nested table's name has a dot, as in `consent.wording`.
    table_name: &'static str,
    key: String,
    /// `None` removes the key.
    value: Option<Value>,
}

impl SettingEdit {
    pub fn set_key(table_name: &'static str, key: &str, value: impl Into<Value>) -> Self {
        Self::set_or_remove_key(table_name, key, Some(value))
    }

    pub fn set_list(table_name: &'static str, key: &str, items: impl IntoIterator<Item: Into<Value>>) -> Self {
        Self::set_key(table_name, key, Value::from_iter(items))
    }

    pub fn remove_key(table_name: &'static str, key: &str) -> Self {
        Self::set_or_remove_key(table_name, key, None::<Value>)
    }

    pub fn set_or_remove_key(table_name: &'static str, key: &str, value: Option<impl Into<Value>>) -> Self {
        Self {
            table_name,
            key: key.into(),
            value: value.map(Into::into),
        }
    }

    fn apply_to_text(&self, text: &str) -> Result<String, Box<dyn Error>> {
        if self.value.is_none()
            && let Some(remaining_text) = self.remove_assignment(text)
        {
            return Ok(remaining_text);
        }
        let mut document: DocumentMut = text.parse()?;
        let mut table = document.as_item_mut();
        for name in self.table_name.split('.') {
            let new_table = if table.is_inline_table() {
                toml_edit::value(toml_edit::InlineTable::new())
            } else {
                toml_edit::table()
            };
            table = table[name].or_insert(new_table);
            // The deserialiser also accepts an array in place of a table.
            if !table.is_table_like() {
                return Err(format!("{name} must be a table, as in [{}]", self.table_name).into());
            }
        }
        if let Some(mut value) = self.value.clone() {
            if let Some(previous_value) = table.get(&self.key).and_then(Item::as_value) {
                *value.decor_mut() = previous_value.decor().clone();
            }
            table[&self.key] = Item::Value(value);
        } else if let Some(table) = table.as_table_like_mut() {
            table.remove(&self.key);
        }
        Ok(document.to_string())
    }

    /// Removes the key from the text itself, as `toml_edit` would also remove the comments above and beside it. Returns
    /// `None` if the key is absent or in an inline table.
    fn remove_assignment(&self, text: &str) -> Option<String> {
        let document = Document::parse(text).ok()?;
        let table = self.table_name.split('.').try_fold(document.as_item(), Item::get)?;
        let value_span = table.as_table()?.get(&self.key)?.span()?;
        let line_start = text[..value_span.start].rfind('\n').map_or(0, |index| index + 1);
        let suffix = text[value_span.end..].trim_start_matches([' ', '\t']);
        Some([&text[..line_start], suffix.strip_prefix('\n').unwrap_or(suffix)].concat())
    }
}

pub fn save_calibration(
    path: &Path,
    valid_text: Option<&str>,
    scene: SceneSettings,
    camera: &CameraSettings,
) -> Result<(), SettingsError> {
    let mut edits = list_camera_edits(camera);
    for (key, value) in scene.get_geometry_entries() {
        let rounded_value = value.map(|value| (value * 1000.0).round() / 1000.0);
        edits.push(SettingEdit::set_or_remove_key("scene", key, rounded_value));
    }
    save_edits(path, valid_text, &edits)
}

/// The edits that select the device of `camera`, and lock or release its controls.
pub fn list_camera_edits(camera: &CameraSettings) -> Vec<SettingEdit> {
    vec![
        SettingEdit::set_key("camera", "device", camera.device.display().to_string()),
        SettingEdit::set_or_remove_key("camera", "exposure_ms", camera.exposure_ms),
        SettingEdit::set_or_remove_key("camera", "white_balance_k", camera.white_balance_k.map(i64::from)),
        SettingEdit::set_or_remove_key("camera", "gain", camera.gain.map(i64::from)),
        SettingEdit::set_or_remove_key("camera", "focus", camera.focus.map(i64::from)),
    ]
}

/// If the file is missing or blank, edits `valid_text`, its last valid content. Without that, a missing file is created
/// from [`EXAMPLE_TOML`]. Advances `[consent] version` if `edits` change what donors have been reading. Writes nothing
/// if the file is invalid, or would become so.
pub fn save_edits(path: &Path, valid_text: Option<&str>, edits: &[SettingEdit]) -> Result<(), SettingsError> {
    let _guard = EDIT_LOCK.lock();
    let file_text = path
        .exists()
        .then(|| read_text_file(path))
        .transpose()
        .map_err(|cause| SettingsError::new(path, cause))?;
    let text = match file_text.as_deref() {
        Some(text) if text.trim().is_empty() => valid_text.unwrap_or(text),
        Some(text) => text,
        None => valid_text.unwrap_or(EXAMPLE_TOML),
    };
    let updated_text = apply_edits(text, edits).map_err(|cause| SettingsError::new(path, cause))?;
    write_settings_file(path, &updated_text)
}

/// Replaces the file atomically. If `path` is a symbolic link, its target is replaced.
pub fn write_settings_file(path: &Path, text: &str) -> Result<(), SettingsError> {
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    if target.exists() && !target.is_file() {
        return Err(SettingsError::new(path, "this is not a regular file"));
    }
    std::fs::create_dir_all(get_parent_directory(&target))
        .and_then(|()| write_atomically(&target, text.as_bytes(), SETTINGS_FILE_MODE))
        .map_err(|cause| SettingsError::new(path, cause))
}

fn apply_edits(text: &str, edits: &[SettingEdit]) -> Result<String, Box<dyn Error>> {
    let previous = Settings::parse_toml(text)?;
    let mut text = repair_toml(text);
    for edit in edits {
        text = edit.apply_to_text(&text)?;
    }
    let current = Settings::parse_toml(&text)?;
    if has_changed_terms(&previous, &current) {
        let version = compute_next_version(&previous.consent.version);
        text = SettingEdit::set_key("consent", "version", version).apply_to_text(&text)?;
    }
    Ok(text)
}

/// Filling in a text or a period for the first time is not a change.
fn has_changed_terms(previous: &Settings, current: &Settings) -> bool {
    let is_text_changed = |previous: &str, current: &str| !previous.is_empty() && previous != current;
    let is_wording_changed = |code: &String| {
        let [previous_text, current_text] = [previous, current].map(|settings| find_wording(&settings.consent, code));
        is_text_changed(previous_text.unwrap_or_default(), current_text.unwrap_or_default())
    };
    let previous_days = previous.consent.retention_days;
    previous
        .consent
        .wording
        .keys()
        .chain(current.consent.wording.keys())
        .any(is_wording_changed)
        || is_text_changed(&previous.museum.name, &current.museum.name)
        || is_text_changed(&previous.museum.contact, &current.museum.contact)
        || (previous_days.is_some() && previous_days != current.consent.retention_days)
}

/// Increments a number, or the number after the last dot. Any other version, such as a date, gets the suffix `.2`.
fn compute_next_version(version: &str) -> String {
    let (prefix, suffix) = version.split_at(version.rfind('.').map_or(0, |index| index + 1));
    match suffix.parse::<u32>() {
        Ok(number) => format!("{prefix}{}", u64::from(number) + 1),
        Err(_) => format!("{version}.2"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn save_calibration_preserves_comments() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "[camera]\n# The left port\ndevice = 'old' # by the door\n").unwrap();
        save_calibration(file.path(), None, SceneSettings::default(), &CameraSettings::default()).unwrap();
        let saved_text = std::fs::read_to_string(&file).unwrap();
        let expected_lines = "# The left port\ndevice = \"/dev/video0\" # by the door\n";
        assert!(saved_text.contains(expected_lines), "{saved_text}");
    }

    #[test]
    fn removing_key_keeps_comments_around_it() {
        let text = "[museum]\n# Ask the shop\nlogo = 'a.png' # 2026\nfont = 'b.ttf'\nname = 'Hall'\n";
        let edits = ["logo", "font", "contact"].map(|key| SettingEdit::remove_key("museum", key));
        assert_eq!(
            apply_edits(text, &edits).unwrap(),
            "[museum]\n# Ask the shop\n# 2026\nname = 'Hall'\n"
        );
    }

    #[test]
    fn only_changed_wording_advances_version_in_any_table_style() {
        for (text, expected_version) in [
            (EXAMPLE_TOML, "2"),
            ("", "2"),
            ("consent.version = 'v1.9'\nconsent.wording.de = 'Text'", "v1.10"),
            ("consent = { version = '2027-01-05' }", "2027-01-05.2"),
        ] {
            let set_wording = |text: &str, wording: &str| {
                apply_edits(text, &[SettingEdit::set_key("consent.wording", "en", wording)]).unwrap()
            };
            let parse_consent = |text: &str| Settings::parse_toml(text).unwrap().consent;
            let first_text = set_wording(&set_wording(text, "First"), "First");
            assert_eq!(parse_consent(&first_text).version, parse_consent(text).version);
            let consent = parse_consent(&set_wording(&first_text, "\"Second\"\nline"));
            assert_eq!(consent.version, expected_version);
            assert_eq!(consent.get_wording("en"), Some("\"Second\"\nline"));
        }
    }

    #[test]
    fn missing_or_blank_file_is_edited_from_last_valid_text() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("booth.toml");
        let valid_text = "[records]\nbackup_dir = '/mnt/backup'\n";
        for _ in ["missing", "blank"] {
            save_calibration(
                &path,
                Some(valid_text),
                SceneSettings::default(),
                &CameraSettings::default(),
            )
            .unwrap();
            assert!(std::fs::read_to_string(&path).unwrap().starts_with(valid_text));
            std::fs::write(&path, " \n").unwrap();
        }
    }

    #[test]
    fn array_in_place_of_table_is_reported() {
        let error = apply_edits("exhibit = []", &[SettingEdit::set_key("exhibit", "passes", 3)]).unwrap_err();
        assert_eq!(error.to_string(), "exhibit must be a table, as in [exhibit]");
    }

    #[test]
    fn invalid_result_is_not_written() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let error = save_edits(file.path(), None, &[SettingEdit::set_key("exhibit", "passes", 2)]).unwrap_err();
        assert!(error.to_string().contains("must be 1 or 3"), "{error}");
        assert_eq!(std::fs::read_to_string(&file).unwrap(), "");
    }
}
