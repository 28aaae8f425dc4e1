//! The set-up pages' identities, and when each counts as done.

use super::clock_page::is_clock_configured;
use crate::capture::BeamDriver;
use crate::settings::OpeningHours;
use crate::settings::language::find_wording;
use crate::station::ConsoleRole;
use crate::ui::widgets::Canvas;

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum SetupPage {
    Languages,
    Clock,
    Pins,
    RecoveryKey,
    Camera,
    Beams,
    Calibration,
    Museum,
    Wording,
    Hours,
    Backup,
    TestWalk,
    Visit,
    Appearance,
}

impl SetupPage {
    /// The same id with the suffix `-loss` says what is lost without this page, if it can be incomplete.
    pub fn get_title_id(self) -> &'static str {
        match self {
            Self::Languages => "setup-languages",
            Self::Clock => "setup-clock",
            Self::Pins => "setup-pins",
            Self::RecoveryKey => "setup-recovery-key",
            Self::Camera => "setup-camera",
            Self::Beams => "setup-beams",
            Self::Calibration => "setup-calibration",
            Self::Museum => "setup-museum",
            Self::Wording => "setup-wording",
            Self::Hours => "setup-hours",
            Self::Backup => "setup-backup",
            Self::TestWalk => "setup-test-walk",
            Self::Visit => "setup-visit",
            Self::Appearance => "setup-look",
        }
    }

    pub fn is_complete(self, canvas: &Canvas) -> bool {
        let settings = canvas.get_booth_settings();
        let (museum, consent) = (&settings.museum, &settings.consent);
        let snapshot = canvas.vision_snapshot;
        let setup = &canvas.view.staff.setup;
        match self {
            Self::Languages | Self::Visit | Self::Appearance => true,
            Self::Clock => is_clock_configured(),
            Self::Pins => canvas.view.staff.role != ConsoleRole::Installer,
            Self::RecoveryKey => setup
                .inventory
                .as_ref()
                .is_some_and(|inventory| !inventory.is_recovery_key_unconfirmed),
            Self::Camera => snapshot.frame_count > 0 && snapshot.camera_error.is_none(),
            Self::Beams => settings.beams.driver != BeamDriver::Virtual && !snapshot.beam_break_counts.contains(&0),
            Self::Calibration => settings.scene.get_geometry().is_some(),
            Self::Museum => {
                consent.retention_days.is_some() && !museum.name.trim().is_empty() && !museum.contact.trim().is_empty()
            }
            Self::Wording => museum
                .languages
                .iter()
                .all(|code| find_wording(consent, code).is_some()),
            Self::Hours => settings.hours != OpeningHours::default(),
            Self::Backup => settings.records.backup_dir.is_some(),
            Self::TestWalk => matches!(setup.test_walk, Some(Ok(_))),
        }
    }

    /// What is lost by leaving this page as it is. Empty if it is complete.
    pub fn format_skip_warning(self, canvas: &Canvas) -> String {
        if self.is_complete(canvas) {
            return String::new();
        }
        canvas.language.get_text(&format!("{}-loss", self.get_title_id()))
    }
}
