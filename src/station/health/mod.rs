//! Supervision of a running booth: health checks, reloading the settings file, and the systemd watchdog.

mod checks;
mod monitor;
mod settings_watcher;
mod store_checks;
mod watchdog;

pub use super::finding::{HealthFinding, Severity, get_max_severity};
pub(super) use checks::{
    CameraActivity, check_beams, check_calibration, check_camera, check_donations, check_pin, check_recovery_key,
    check_walks,
};
pub use monitor::HealthReport;
pub(super) use monitor::{HealthInput, HealthMonitor};
pub(super) use settings_watcher::SettingsWatcher;
pub(super) use store_checks::check_store;
