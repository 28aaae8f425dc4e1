//! Staff access: the PIN, the console's state, its commands, and the jobs that they start.

mod command;
mod console;
mod jobs;
mod label_suggestion;
mod notice;
pub mod pin;
mod review;
mod role;
pub mod setup;
mod usb_drive;
mod view;

pub use command::{ReviewDecision, StaffCommand};
pub(super) use console::{BoothStatus, CalibrationUpdate, CommandContext, ConsoleAccess, ConsoleEffect, ConsoleState};
pub(super) use jobs::{ConsoleJob, ConsoleJobError, ConsoleJobOutput};
pub use notice::StaffNotice;
pub use role::ConsoleRole;
pub use view::StaffView;
