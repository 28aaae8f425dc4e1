//! Adapts a booth's settings to the simulated lane.

use crate::capture::{BeamDriver, BeamSettings, CameraSettings};
use crate::gait::SceneSettings;
use crate::settings::language::Language;
use crate::settings::{OpeningHours, Settings};
use crate::sim::SimulatedLaneConfig;
use crate::store::RecordSettings;

const EXAMPLE_RETENTION_DAYS: u32 = 730;

/// The returned settings do not refer to a real booth's keys, backups or printer.
pub fn to_simulation_settings(mut settings: Settings) -> Settings {
    let lane = SimulatedLaneConfig::default();
    settings.scene = SceneSettings::new(lane.backdrop, lane.geometry);
    settings.records = RecordSettings::default();
    settings.hours = OpeningHours::default();
    settings.exhibit.printer = None;
    settings.camera = CameraSettings {
        // A rehearsal skips idle frames, which must not be reported as a low frame rate.
        fps: 1,
        ..CameraSettings::default()
    };
    settings.beams = BeamSettings {
        driver: BeamDriver::Gpiocdev,
        ..BeamSettings::default()
    };
    if !settings.list_missing_donation_keys().is_empty() {
        set_example_donation_keys(&mut settings);
    }
    settings
}

fn set_example_donation_keys(settings: &mut Settings) {
    settings.museum.name = "The Simulated Museum".into();
    settings.museum.contact = "privacy@museum.example".into();
    settings.consent.retention_days = Some(EXAMPLE_RETENTION_DAYS);
    for code in &settings.museum.languages {
        let wording = Language::load_bundle(code, &settings.museum)
            .map(|language| language.get_text("example-wording"))
            .unwrap_or_default();
        settings.consent.wording.insert(code.clone(), wording);
    }
}
