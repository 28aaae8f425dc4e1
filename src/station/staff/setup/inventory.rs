//! The devices and files that the set-up pages offer.

use std::path::{Path, PathBuf};

use super::first_start::is_recovery_key_unconfirmed;
use crate::capture;
use crate::io::files::{get_free_bytes, list_files_with_extension};
use crate::settings::Settings;
use crate::settings::language::{Language, list_available_codes};
use crate::station::staff::pin::{self, PinKind, PinState};
use crate::station::staff::usb_drive::list_usb_drives;

const IMAGE_EXTENSIONS: [&str; 4] = ["png", "jpg", "jpeg", "bmp"];
const TEXT_EXTENSIONS: [&str; 1] = ["txt"];

pub struct UsbDrive {
    pub mount_point: PathBuf,
    pub free_bytes: u64,
}

pub struct LanguageOption {
    pub code: String,
    /// In the language itself.
    pub name: String,
}

pub struct BoothInventory {
    pub camera_paths: Vec<PathBuf>,
    pub gpio_chip_labels: Vec<String>,
    pub drives: Vec<UsbDrive>,
    /// In the root directories of `drives`, as are `text_files`.
    pub image_files: Vec<PathBuf>,
    pub text_files: Vec<PathBuf>,
    /// Excludes a language whose file does not load.
    pub languages: Vec<LanguageOption>,
    pub has_approval_pin: bool,
    pub is_recovery_key_unconfirmed: bool,
}

impl BoothInventory {
    /// Blocks on the disk.
    pub(super) fn scan_booth(settings: &Settings, data_directory: &Path) -> Self {
        let mut mount_points = list_usb_drives(&settings.exhibit.usb_dir, &[data_directory.into()]);
        mount_points.sort();
        let list_files = |extensions: &[&str]| {
            let directories = mount_points.iter();
            directories
                .flat_map(|directory| list_files_with_extension(directory, extensions))
                .collect()
        };
        let load_language = |code: String| {
            let name = Language::load_bundle(&code, &settings.museum)
                .ok()?
                .get_text("language");
            Some(LanguageOption { code, name })
        };
        let inspect_drive = |mount_point: &PathBuf| UsbDrive {
            mount_point: mount_point.clone(),
            free_bytes: get_free_bytes(mount_point).unwrap_or_default(),
        };
        Self {
            camera_paths: capture::list_cameras(),
            gpio_chip_labels: capture::list_chips()
                .into_iter()
                .flatten()
                .map(|(_, label)| label)
                .collect(),
            drives: mount_points.iter().map(inspect_drive).collect(),
            image_files: list_files(&IMAGE_EXTENSIONS),
            text_files: list_files(&TEXT_EXTENSIONS),
            languages: list_available_codes(&settings.museum)
                .into_iter()
                .filter_map(load_language)
                .collect(),
            has_approval_pin: pin::read_pin_state(PinKind::Approval, data_directory) == PinState::Set,
            is_recovery_key_unconfirmed: is_recovery_key_unconfirmed(data_directory),
        }
    }
}
