//! The levels of access to the staff console.

/// Who unlocked the console.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ConsoleRole {
    /// Has the staff PIN, which permits everything.
    #[default]
    Staff,
    /// Has the approval PIN, which opens no record and changes no setting.
    Approver,
    /// Stands at a booth that has never had a PIN, and may only set it up.
    Installer,
}
