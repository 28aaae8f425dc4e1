//! The checks that `doctor` runs itself: devices, the data directory, the host and its hardware.

mod camera_setup;
mod clock_battery;
mod data_directory;
mod devices;
mod host;
mod power;
mod swap;
mod system;
mod system_files;

pub use data_directory::check_data_directory;
pub use devices::SelfTest;
pub use host::check_host;
pub use system::check_system;
