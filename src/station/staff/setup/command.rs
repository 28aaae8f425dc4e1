//! The commands that the wizard and the Settings tab send.

use std::path::PathBuf;

use jiff::civil::DateTime;

use crate::settings::SettingEdit;
use crate::station::staff::pin::PinKind;

#[derive(Clone)]
pub enum SetupCommand {
    OpenWizard,
    /// Sent periodically while a page is open. It does not restart the lock timeout.
    RefreshInventory,
    SaveSettings(Vec<SettingEdit>),
    /// Replaces an invalid settings file with its last valid text.
    RevertSettings,
    SetPin(PinKind, String),
    RemoveApprovalPin,
    /// Fails once the key has been confirmed, or printed by `gaitbooth setup`.
    ShowRecoveryKey,
    /// With the typed groups that the `KeyChallenge` asks for.
    ConfirmRecoveryKey(String),
    /// With an IANA name.
    SetTimeZone(String),
    SetLocalTime(DateTime),
    /// Copies the image to the settings file's directory.
    InstallLogo(PathBuf),
    LoadTextFile(PathBuf),
    /// With the drive's mount point.
    UseBackupDrive(PathBuf),
}

impl SetupCommand {
    pub fn requires_staff_pin(&self) -> bool {
        matches!(
            self,
            Self::ShowRecoveryKey
                | Self::ConfirmRecoveryKey(_)
                | Self::SetPin(PinKind::Approval, _)
                | Self::RemoveApprovalPin
        )
    }
}
