//! A copy of the last valid settings, with the languages, logo and font that they name. The booth starts from it while
//! its settings file is invalid.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use rustix::fs::{CWD, RenameFlags, renameat_with};

use super::appearance::{Appearance, AppearanceError};
use crate::io::files::{self, FileError, PathContext};
use crate::io::text::read_text_file;
use crate::settings::language::list_museum_files;
use crate::settings::{MuseumSettings, Settings, SettingsError};

const SNAPSHOT_DIRECTORY: &str = "last-good-settings";
const STAGING_DIRECTORY: &str = "last-good-settings.new";
const TEXT_FILE: &str = "gaitbooth.toml";
/// Holds the absolute path of the original settings file, against which relative paths resolve.
const ORIGIN_FILE: &str = "origin.json";
const FILE_MODE: u32 = 0o640;

/// Serialises the jobs that write [`STAGING_DIRECTORY`].
static SAVE_LOCK: Mutex<()> = Mutex::new(());

#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Appearance(#[from] AppearanceError),
}

pub struct SettingsSnapshot {
    pub settings_file: PathBuf,
    pub text: String,
    pub appearance: Appearance,
}

impl SettingsSnapshot {
    /// Returns `None` if `data_directory` has no usable snapshot.
    pub fn load_saved(data_directory: &Path) -> Option<Self> {
        Self::load_directory(&data_directory.join(SNAPSHOT_DIRECTORY)).ok()
    }

    /// Whether the original settings file is now missing, emptied or invalid.
    pub fn is_original_unusable(&self) -> bool {
        let Ok(text) = read_settings_text(&self.settings_file, Some(&self.text)) else {
            return true;
        };
        let settings = Settings::parse_file_text(&self.settings_file, &text);
        !settings.is_ok_and(|settings| Appearance::from_settings(settings).is_ok())
    }

    /// Replaces the snapshot atomically with `text`, which `settings_file` held when it was last loaded. Does nothing
    /// if the file has changed since, so that a late job cannot overwrite a newer snapshot.
    pub fn save_copy(settings_file: &Path, text: &str, data_directory: &Path) -> Result<(), SnapshotError> {
        let _guard = SAVE_LOCK.lock();
        if read_text_file(settings_file).with_path(settings_file)? != text {
            return Ok(());
        }
        let staging_directory = data_directory.join(STAGING_DIRECTORY);
        _ = fs::remove_dir_all(&staging_directory);
        let result = stage_copy(settings_file, text, &staging_directory).and_then(|()| {
            // A file that the settings name may have become invalid since it was loaded.
            Self::load_directory(&staging_directory)?;
            let directory = data_directory.join(SNAPSHOT_DIRECTORY);
            swap_directories(&staging_directory, &directory).with_path(&directory)?;
            Ok(files::sync_path(data_directory)?)
        });
        _ = fs::remove_dir_all(&staging_directory);
        result
    }

    fn load_directory(directory: &Path) -> Result<Self, SnapshotError> {
        let settings_file: PathBuf = files::read_json(&directory.join(ORIGIN_FILE))?.unwrap_or_default();
        let text_file = directory.join(TEXT_FILE);
        let text = read_text_file(&text_file).with_path(&text_file)?;
        let settings = Settings::parse_file_text(&settings_file, &text)?;
        let copied_settings = Settings {
            museum: redirect_paths(&settings.museum, directory),
            ..settings.clone()
        };
        let appearance = Appearance {
            settings,
            ..Appearance::from_settings(copied_settings)?
        };
        Ok(Self {
            settings_file,
            text,
            appearance,
        })
    }
}

/// Rejects a blank file that replaces a `previous_text` with content. It is valid TOML, but results from a full disk or
/// an interrupted write, and would reset every setting.
pub fn read_settings_text(path: &Path, previous_text: Option<&str>) -> Result<String, SettingsError> {
    let text = read_text_file(path).map_err(|cause| SettingsError::new(path, cause))?;
    let is_blank = |text: &str| text.trim().is_empty();
    if is_blank(&text) && !previous_text.is_none_or(is_blank) {
        return Err(SettingsError::new(path, "the file is empty"));
    }
    Ok(text)
}

/// Returns `museum` with the paths that its files have in the snapshot at `directory`.
fn redirect_paths(museum: &MuseumSettings, directory: &Path) -> MuseumSettings {
    // The extension selects the image decoder.
    let redirect_file = |path: &PathBuf, name| {
        directory
            .join(name)
            .with_extension(path.extension().unwrap_or_default())
    };
    MuseumSettings {
        logo: museum.logo.as_ref().map(|path| redirect_file(path, "logo")),
        font: museum.font.as_ref().map(|path| redirect_file(path, "font")),
        language_dir: museum.language_dir.as_ref().map(|_| directory.into()),
        ..museum.clone()
    }
}

fn stage_copy(settings_file: &Path, text: &str, directory: &Path) -> Result<(), SnapshotError> {
    let museum = Settings::parse_file_text(settings_file, text)?.museum;
    let copied_museum = redirect_paths(&museum, directory);
    let language_files = list_museum_files(&museum).into_iter().map(|path| {
        let destination = directory.join(path.file_name().unwrap_or_default());
        (path, destination)
    });
    let copies = language_files
        .chain(museum.logo.zip(copied_museum.logo))
        .chain(museum.font.zip(copied_museum.font));

    fs::create_dir(directory).with_path(directory)?;
    for (source, destination) in copies {
        let bytes = fs::read(&source).with_path(&source)?;
        files::write_atomically(&destination, &bytes, FILE_MODE).with_path(&destination)?;
    }
    let origin = std::path::absolute(settings_file).with_path(settings_file)?;
    files::write_json(&directory.join(ORIGIN_FILE), &origin, FILE_MODE).with_path(directory)?;
    Ok(files::write_atomically(&directory.join(TEXT_FILE), text.as_bytes(), FILE_MODE).with_path(directory)?)
}

/// Falls back to a plain rename if `destination` does not exist, or if its file system has no atomic exchange.
fn swap_directories(source: &Path, destination: &Path) -> io::Result<()> {
    renameat_with(CWD, source, CWD, destination, RenameFlags::EXCHANGE).or_else(|_| {
        _ = fs::remove_dir_all(destination);
        fs::rename(source, destination)
    })
}
