//! `gaitbooth run`, `demo` and `calibrate`: the commands that start a station with a window.

use anyhow::Result;

use super::{AppPaths, register_stop_signals};
use crate::capture::{Recording, RecordingOptions};
use crate::io::clock::StationClock;
use crate::settings::Settings;
use crate::sim::visitor::SIMULATED_STAFF_PIN;
use crate::station::simulation::{self, SimulationDriver};
use crate::station::staff::pin;
use crate::station::{Appearance, SettingsSnapshot, Station, StationConfig};
use crate::store::StoreKind;
use crate::ui::window::WindowOptions;
use crate::ui::{ScreenRenderer, StaffTab, window};

/// Set by the systemd unit, so that a booth on a desktop leaves the monitors alone.
const DISPLAY_SOCKET_VARIABLE: &str = "GAITBOOTH_DISPLAY_SOCKET";
/// Set by the systemd unit. On a desktop, the system's own settings change the clock.
const CLOCK_SOCKET_VARIABLE: &str = "GAITBOOTH_CLOCK_SOCKET";

#[derive(clap::Args)]
pub struct RunArgs {
    /// Never exit on a key press or a request to close the window, and show a settings error instead of exiting
    #[arg(long = "unattended")]
    is_unattended: bool,
}

#[derive(clap::Args)]
pub struct DemoArgs {
    /// The random seed. The same seed produces the same visitors
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

impl RunArgs {
    pub fn run_command(self, paths: &AppPaths) -> Result<()> {
        if !self.is_unattended && !paths.has_booth() {
            return run_on_laptop();
        }
        let config = match load_appearance(paths) {
            _ if let Some(config) = build_fallback_config(paths) => config,
            Ok(appearance) => build_station_config(paths, appearance),
            Err(error) if self.is_unattended => StationConfig {
                settings_error: Some(error.to_string()),
                ..build_station_config(paths, Appearance::from_settings(Settings::default())?)
            },
            Err(error) => return Err(error),
        };
        window::check_display()?;
        let options = WindowOptions {
            is_fullscreen: config.appearance.settings.exhibit.fullscreen,
            is_unattended: self.is_unattended,
        };
        disable_core_dumps();
        let station = Station::start(StationConfig {
            offers_wizard: self.is_unattended || paths.resolve_settings_file().exists(),
            ..config
        })?;
        open_window(&station, ScreenRenderer::default(), options)
    }
}

/// Returns a configuration with the last valid settings if their file is now unusable.
fn build_fallback_config(paths: &AppPaths) -> Option<StationConfig> {
    let snapshot = SettingsSnapshot::load_saved(&paths.resolve_data_directory())?;
    let settings_file = std::path::absolute(paths.resolve_settings_file()).ok()?;
    // Deleting the system's settings file changes the default path.
    let is_default_file_missing = paths.settings_file.is_none() && !settings_file.exists();
    let is_applicable = is_default_file_missing || snapshot.settings_file == settings_file;
    (is_applicable && snapshot.is_original_unusable()).then(|| StationConfig {
        settings_file: Some(snapshot.settings_file),
        snapshot_text: Some(snapshot.text),
        ..build_station_config(paths, snapshot.appearance)
    })
}

fn run_on_laptop() -> Result<()> {
    window::check_display()?;
    disable_core_dumps();
    tracing::info!("There is no settings file, so nothing is stored. docs/install.md says how to set up a booth.");
    let appearance = Appearance::from_settings(Settings::default())?;
    let station = Station::start(StationConfig {
        uses_devices: true,
        uses_speaker: true,
        ..StationConfig::for_laptop(appearance, StationClock::default())
    })?;
    open_window(&station, ScreenRenderer::default(), WindowOptions::default())
}

pub fn run_calibration(paths: &AppPaths) -> Result<()> {
    window::check_display()?;
    disable_core_dumps();
    let config = match build_fallback_config(paths) {
        Some(config) => config,
        None => build_station_config(paths, load_appearance(paths)?),
    };
    let station = Station::start(StationConfig {
        is_console_unlocked: true,
        ..config
    })?;
    let renderer = ScreenRenderer::with_staff_tab(StaffTab::Calibrate);
    open_window(&station, renderer, WindowOptions::default())
}

impl DemoArgs {
    pub fn run_command(self, paths: &AppPaths) -> Result<()> {
        let settings = simulation::to_simulation_settings(paths.load_simulation_settings()?);
        let appearance = Appearance::from_settings(settings)?;
        window::check_display()?;
        let directory = paths.prepare_simulation_directory(&appearance.settings)?;
        let station = Station::start(StationConfig {
            uses_speaker: true,
            ..StationConfig::new(
                appearance,
                directory.get_path().into(),
                StoreKind::Simulated,
                StationClock::default(),
            )
        })?;
        // `Station::start` fails on a real store, so this cannot overwrite the PIN of a real booth.
        pin::set_pin(directory.get_path(), SIMULATED_STAFF_PIN)?;
        tracing::info!(
            "This is a simulation. It plays by itself until you touch it. The staff PIN is {SIMULATED_STAFF_PIN}."
        );
        let driver = SimulationDriver::new(station.handle.clone(), self.seed);
        std::thread::spawn(move || driver.run_demo());
        open_window(&station, ScreenRenderer::default(), WindowOptions::default())
    }
}

fn build_station_config(paths: &AppPaths, appearance: Appearance) -> StationConfig {
    let data_directory = paths.resolve_data_directory();
    StationConfig {
        settings_file: Some(paths.resolve_settings_file()),
        display_socket: std::env::var_os(DISPLAY_SOCKET_VARIABLE).map(Into::into),
        clock_socket: std::env::var_os(CLOCK_SOCKET_VARIABLE).map(Into::into),
        uses_devices: true,
        uses_speaker: true,
        ..StationConfig::new(appearance, data_directory, StoreKind::Real, StationClock::default())
    }
}

fn load_appearance(paths: &AppPaths) -> Result<Appearance> {
    let appearance = Appearance::from_settings(paths.load_settings()?)?;
    // Fail early on a missing or corrupt video file: unlike a disconnected camera, it cannot recover.
    if let Some(video_path) = &appearance.settings.camera.file {
        Recording::open_path(video_path, RecordingOptions::default())?.read_frame()?;
    }
    Ok(appearance)
}

fn open_window(station: &Station, renderer: ScreenRenderer, options: WindowOptions) -> Result<()> {
    let stop_flag = register_stop_signals()?;
    window::run_window(station.handle.clone(), renderer, options, stop_flag)?;
    Ok(())
}

/// A core dump would contain colour frames and keys.
fn disable_core_dumps() {
    use rustix::process::{Resource, Rlimit, setrlimit};
    let limit = Rlimit {
        current: Some(0),
        maximum: Some(0),
    };
    _ = setrlimit(Resource::Core, limit);
    _ = std::fs::write("/proc/self/coredump_filter", "0");
}
