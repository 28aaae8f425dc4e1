//! Loads the settings together with the languages, logo and font that they name.

use std::path::{Path, PathBuf};

use image::{ImageError, RgbaImage};

use crate::settings::language::{Language, LanguageError};
use crate::settings::{Settings, SettingsError, UnknownMessage, list_unknown_messages};

/// A logo is displayed small, so it is scaled to fit a square of this size.
const MAX_LOGO_SIZE_PX: u32 = 512;

#[derive(Debug, thiserror::Error)]
pub enum AppearanceError {
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Language(#[from] LanguageError),
    #[error("{path}: {cause}")]
    UnreadableLogo { path: PathBuf, cause: ImageError },
    #[error("{path}: {cause}")]
    UnreadableFont { path: PathBuf, cause: std::io::Error },
    #[error("{path}: this is not a TrueType or OpenType font")]
    InvalidFont { path: PathBuf },
}

pub struct Appearance {
    pub settings: Settings,
    pub languages: Vec<Language>,
    /// The default is first.
    pub console_languages: Vec<Language>,
    /// The messages in the museum's Fluent files that are ignored.
    pub unknown_messages: Vec<UnknownMessage>,
    pub logo: Option<RgbaImage>,
    pub font: Option<Vec<u8>>,
}

impl Appearance {
    pub fn from_settings(settings: Settings) -> Result<Self, AppearanceError> {
        let museum = &settings.museum;
        Ok(Self {
            languages: museum
                .languages
                .iter()
                .map(|code| Language::load_bundle(code, museum))
                .collect::<Result<_, _>>()?,
            console_languages: Language::load_console_bundles(museum)?,
            unknown_messages: list_unknown_messages(museum),
            logo: museum.logo.as_deref().map(load_logo).transpose()?,
            font: museum.font.as_deref().map(load_font).transpose()?,
            settings,
        })
    }

    pub fn load_file(path: &Path) -> Result<Self, AppearanceError> {
        Self::from_settings(Settings::load_file(path)?)
    }
}

pub(super) fn load_logo(path: &Path) -> Result<RgbaImage, AppearanceError> {
    let logo = image::open(path).map_err(|cause| AppearanceError::UnreadableLogo {
        path: path.into(),
        cause,
    })?;
    Ok(logo.thumbnail(MAX_LOGO_SIZE_PX, MAX_LOGO_SIZE_PX).into_rgba8())
}

fn load_font(path: &Path) -> Result<Vec<u8>, AppearanceError> {
    let bytes = std::fs::read(path).map_err(|cause| AppearanceError::UnreadableFont {
        path: path.into(),
        cause,
    })?;
    // Validated here because egui panics on an invalid font.
    skrifa::FontRef::from_index(&bytes, 0).map_err(|_| AppearanceError::InvalidFont { path: path.into() })?;
    Ok(bytes)
}
