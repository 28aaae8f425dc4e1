//! Resolves the settings file and the data directory from the global flags.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::store_connection::StoreConnection;
use crate::io::files::resolve_xdg_directory;
use crate::settings::Settings;
use crate::station::staff::pin::{self, PinState};
use crate::station::staff::setup::first_start::has_usage_files;
use crate::store::{RecordSettings, StoreError, StoreKind, peek_record_count};

const SYSTEM_SETTINGS_FILE: &str = "/etc/gaitbooth/gaitbooth.toml";
const SYSTEM_DATA_DIRECTORY: &str = "/var/lib/gaitbooth";

#[derive(clap::Args)]
pub struct AppPaths {
    /// The settings [default: /etc/gaitbooth/gaitbooth.toml if it exists, else ~/.config/gaitbooth/gaitbooth.toml]
    #[arg(long = "config", global = true, value_name = "FILE")]
    pub settings_file: Option<PathBuf>,
    /// The records and keys [default: /var/lib/gaitbooth if it exists, else ~/.local/share/gaitbooth]
    #[arg(long = "data-dir", global = true, value_name = "DIR")]
    pub data_directory: Option<PathBuf>,
}

/// The data directory of a simulation.
pub enum SimulationDirectory {
    /// Given with `--data-dir`.
    Persistent(PathBuf),
    /// Deleted on drop.
    Temporary(TempDir),
}

impl SimulationDirectory {
    pub fn get_path(&self) -> &Path {
        match self {
            Self::Persistent(path) => path,
            Self::Temporary(directory) => directory.path(),
        }
    }
}

impl AppPaths {
    /// The returned path may not exist.
    pub fn resolve_settings_file(&self) -> PathBuf {
        match &self.settings_file {
            Some(path) => path.clone(),
            None if Path::new(SYSTEM_SETTINGS_FILE).exists() => SYSTEM_SETTINGS_FILE.into(),
            None => resolve_xdg_directory("XDG_CONFIG_HOME", ".config").join("gaitbooth/gaitbooth.toml"),
        }
    }

    pub fn resolve_data_directory(&self) -> PathBuf {
        match &self.data_directory {
            Some(path) => path.clone(),
            None if Path::new(SYSTEM_DATA_DIRECTORY).exists() => SYSTEM_DATA_DIRECTORY.into(),
            None => resolve_xdg_directory("XDG_DATA_HOME", ".local/share").join("gaitbooth"),
        }
    }

    /// Whether a settings file is named or exists, or the data directory has been set up.
    pub fn has_booth(&self) -> bool {
        self.settings_file.is_some()
            || self.resolve_settings_file().exists()
            || has_usage_files(&self.resolve_data_directory())
    }

    /// A missing file is an error if it was given with `--config`, and otherwise yields the defaults.
    pub fn load_settings(&self) -> Result<Settings> {
        let path = self.resolve_settings_file();
        if self.settings_file.is_none() && !path.exists() {
            return Ok(Settings::default());
        }
        Ok(Settings::load_file(&path)?)
    }

    /// Reads only `--config`: a simulation ignores the settings of an installed booth.
    pub fn load_simulation_settings(&self) -> Result<Settings> {
        match &self.settings_file {
            Some(path) => Ok(Settings::load_file(path)?),
            None => Ok(Settings::default()),
        }
    }

    /// Returns `--data-dir`, or else a temporary directory. Rejects a directory that is set up for a real booth but
    /// still unused, because a store that has held simulated walks cannot accept real ones.
    pub fn prepare_simulation_directory(&self, settings: &Settings) -> Result<SimulationDirectory> {
        let Some(directory) = &self.data_directory else {
            return Ok(SimulationDirectory::Temporary(TempDir::with_prefix("gaitbooth-")?));
        };
        let has_pin = pin::read_state(directory) != PinState::Missing;
        ensure!(
            !(has_pin && is_store_unused(directory, &settings.records)),
            "{}: this directory is set up for a real booth; pass another --data-dir for simulated walks, or omit it",
            directory.display()
        );
        Ok(SimulationDirectory::Persistent(directory.clone()))
    }
}

/// Whether `data_directory` has no store, or a store that has no `StoreKind` yet.
fn is_store_unused(data_directory: &Path, settings: &RecordSettings) -> bool {
    // Opening a large store would delay the start.
    if peek_record_count(data_directory, StoreKind::Simulated).is_some() {
        return false;
    }
    match StoreConnection::open(data_directory, settings) {
        Ok(StoreConnection::Local(store)) => store.get_kind().is_none(),
        Err(StoreError::NoStore { .. }) => true,
        Ok(StoreConnection::Remote(_)) | Err(_) => false,
    }
}
