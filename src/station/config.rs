//! The parameters with which a station starts.

use std::path::PathBuf;

use super::appearance::Appearance;
use crate::io::clock::StationClock;
use crate::store::StoreKind;

/// No file can be created under this path, so code that is unaware of a laptop cannot store anything on it either.
const NO_DATA_DIRECTORY: &str = "/dev/null";

pub struct StationConfig {
    pub appearance: Appearance,
    /// The file that is polled for changes, and in which a calibration is saved.
    pub settings_file: Option<PathBuf>,
    /// Why `settings_file` could not be loaded at startup.
    pub settings_error: Option<String>,
    /// The text of the snapshot that `appearance` comes from, if `settings_file` was unusable at startup.
    pub snapshot_text: Option<String>,
    pub data_directory: PathBuf,
    pub store_kind: StoreKind,
    pub clock: StationClock,
    /// Whether to open the configured camera and beams. If not, the caller sends frames to `StationHandle::vision`.
    pub uses_devices: bool,
    pub uses_speaker: bool,
    /// The socket of the service that turns the monitors off.
    pub display_socket: Option<PathBuf>,
    /// The socket of the service that sets the time and the time zone.
    pub clock_socket: Option<PathBuf>,
    /// Whether a booth that has never been set up opens the wizard.
    pub offers_wizard: bool,
    /// Opens the staff console without a PIN, for an operator who already has shell access.
    pub is_console_unlocked: bool,
    /// Replaces the console with the set-up of a laptop, and runs without a store, counts or a socket.
    pub is_laptop: bool,
}

impl StationConfig {
    /// Configures a station that uses no device and no settings file.
    pub fn new(appearance: Appearance, data_directory: PathBuf, store_kind: StoreKind, clock: StationClock) -> Self {
        Self {
            appearance,
            settings_file: None,
            settings_error: None,
            snapshot_text: None,
            data_directory,
            store_kind,
            clock,
            uses_devices: false,
            uses_speaker: false,
            display_socket: None,
            clock_socket: None,
            offers_wizard: false,
            is_console_unlocked: false,
            is_laptop: false,
        }
    }

    pub fn for_laptop(appearance: Appearance, clock: StationClock) -> Self {
        Self {
            is_laptop: true,
            ..Self::new(appearance, NO_DATA_DIRECTORY.into(), StoreKind::Real, clock)
        }
    }
}
