//! Errors in the settings file and in the language files, and their effect on the booth.

use super::finding::{FindingMessage, HealthFinding, Severity};
use crate::settings::UnknownMessage;

#[derive(Clone, Debug, PartialEq)]
pub struct SettingsProblem {
    /// Names the file and, where it is known, the line.
    pub message: String,
    pub impact: SettingsImpact,
    /// Whether the settings file differs from its last valid text. If not, the error is in a file that it names.
    pub is_revertible: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SettingsImpact {
    /// The booth runs on the last valid settings.
    EditIgnored,
    /// Likewise, but the edit may concern consent or retention.
    DonationsStopped,
    /// The booth has never had valid settings.
    BoothClosed,
}

impl SettingsProblem {
    pub fn to_finding(&self) -> HealthFinding {
        let (name, level) = match self.impact {
            SettingsImpact::EditIgnored => ("settings-ignored", Severity::Warning),
            SettingsImpact::DonationsStopped => ("settings-in-doubt", Severity::Fault),
            SettingsImpact::BoothClosed => ("settings-error", Severity::Fault),
        };
        FindingMessage::new(name)
            .with_text("error", &self.message)
            .into_finding(level, "settings")
    }
}

/// Names the first of `unknown_messages`, and counts them.
pub fn check_language_files(unknown_messages: &[UnknownMessage]) -> Option<HealthFinding> {
    let first = unknown_messages.first()?;
    let message = FindingMessage::new("texts-unknown")
        .with_text("file", first.path.display())
        .with_count("line", first.line_number as u64)
        .with_text("id", &first.message_id)
        .with_text("nearest", first.nearest_id)
        .with_count("count", unknown_messages.len() as u64);
    Some(message.into_finding(Severity::Warning, "texts"))
}
