//! The commands that the staff console sends.

use std::path::PathBuf;

use super::role::ConsoleRole;
use super::setup::SetupCommand;
use crate::gait::{CameraGeometry, CarryingLabel};
use crate::settings::ExhibitMode;
use crate::station::laptop::LaptopCommand;
use crate::station::statistics::DateRange;
use crate::store::RecordQuery;
use crate::visit::receipt::RecordId;

/// While the console is locked, every command except `Unlock` is ignored.
#[derive(Clone)]
pub enum StaffCommand {
    /// With the PIN that was entered.
    Unlock(String),
    Lock,
    /// Closes the displayed record, list or notice, and discards an unsaved calibration.
    ClearView,
    /// Restarts the lock timeout.
    KeepAlive,
    Pause,
    Resume,
    /// Overrides the mode in the settings until the end of the day.
    OverrideMode(ExhibitMode),
    ClearWall,
    ConfirmDate,
    ResetBackground,
    OpenRecord(RecordId),
    /// Closes the record, and keeps the search results.
    CloseRecord,
    FindRecords(RecordQuery),
    EraseRecord(RecordId),
    CopyToUsb(RecordId),
    /// Applies the decision to the displayed record, if any, and loads the next one.
    ReviewRecord(ReviewDecision, Option<CarryingLabel>),
    LoadStatistics,
    CopyReportToUsb(DateRange),
    /// Starts a calibration with this camera, or with the configured one. The settings file is unchanged until
    /// `SaveCalibration`.
    SetTrialCamera(Option<PathBuf>),
    /// Fixes the trial camera's exposure and white balance at their current values.
    LockExposure,
    SetTrialGeometry(CameraGeometry),
    SaveCalibration,
    /// For the set-up of a laptop, which has no console and no PIN.
    Laptop(LaptopCommand),
    Setup(SetupCommand),
}

impl StaffCommand {
    pub(super) fn is_permitted_for(&self, role: ConsoleRole) -> bool {
        match role {
            ConsoleRole::Staff => true,
            ConsoleRole::Installer => match self {
                Self::Setup(command) => !command.requires_staff_pin(),
                _ => matches!(
                    self,
                    Self::Lock
                        | Self::ClearView
                        | Self::KeepAlive
                        | Self::ResetBackground
                        | Self::SetTrialCamera(_)
                        | Self::LockExposure
                        | Self::SetTrialGeometry(_)
                        | Self::SaveCalibration
                ),
            },
            ConsoleRole::Approver => matches!(
                self,
                Self::Lock
                    | Self::ClearView
                    | Self::KeepAlive
                    | Self::Pause
                    | Self::Resume
                    | Self::OverrideMode(_)
                    | Self::ClearWall
            ),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum ReviewDecision {
    Skip,
    Reject,
    Accept,
    Erase,
}
