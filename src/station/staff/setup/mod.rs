//! Setting the booth up from its own screen: the state and the jobs behind the wizard and the Settings tab.

mod command;
pub mod first_start;
mod inventory;
mod jobs;
mod key_challenge;
mod state;
mod system_clock;

pub use command::SetupCommand;
pub use inventory::{BoothInventory, LanguageOption, UsbDrive};
pub use jobs::{SetupJob, SetupJobOutput};
pub use key_challenge::{KEY_GROUP_LENGTH, KeyChallenge};
pub use state::{SetupState, SetupView};
