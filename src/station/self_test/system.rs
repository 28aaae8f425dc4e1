//! Checks the machine and its peripherals through the kernel's attributes.

use super::clock_battery::check_clock_battery;
use super::power::{check_power_supply, check_throttling, read_firmware_flags};
use super::swap::check_swap;
use super::system_files::SystemFiles;
use crate::settings::{LaneScreen, Settings};
use crate::station::health::{HealthFinding, Severity};
use crate::station::sound_device::{list_sound_cards, play_samples};

/// About 50 ms.
const SILENCE_PCM: [u8; 2048] = [0; 2048];

/// `booth_process_id` is the running booth's or, if there is none, the caller's. Omits what the machine cannot report.
pub fn check_system(settings: &Settings, booth_process_id: u32) -> Vec<HealthFinding> {
    let files = SystemFiles::new("/");
    let firmware_flags = read_firmware_flags(&files);
    let findings = [
        Some(check_clock_battery(&files)),
        check_power_supply(&files, firmware_flags),
        check_throttling(&files, firmware_flags),
        check_hardware_watchdog(&files),
        Some(check_swap(&files, booth_process_id)),
        check_monitors(&files, settings),
        (settings.exhibit.sound).then(|| check_sound(settings.exhibit.sound_device.as_deref())),
    ];
    findings.into_iter().flatten().collect()
}

fn check_hardware_watchdog(files: &SystemFiles) -> Option<HealthFinding> {
    const PART: &str = "watchdog";
    Some(if files.read_text("sys/class/watchdog/watchdog0/state")? == "active" {
        Severity::Ok.create_finding(PART, "the machine resets if it hangs", "")
    } else {
        let remedy = "Install the package, or set RuntimeWatchdogSec in systemd's system.conf.";
        Severity::Warning.create_finding(PART, "the hardware watchdog is not armed", remedy)
    })
}

fn check_monitors(files: &SystemFiles, settings: &Settings) -> Option<HealthFinding> {
    const PART: &str = "display";
    const REMEDY: &str = "Set [display] touch_output to the touch screen's output.";
    // A connector's directory has a name such as `card1-HDMI-A-1`.
    let connectors = files.list_entries("sys/class/drm");
    let names: Vec<&str> = connectors
        .iter()
        .filter(|path| files.read_text(&format!("{path}/status")).as_deref() == Some("connected"))
        .filter_map(|path| Some(path.split_once('-')?.1))
        .collect();
    let state = match names[..] {
        [] if connectors.is_empty() => return None,
        [] => return Some(Severity::Warning.create_finding(PART, "no monitor is connected", "Check its cable.")),
        _ => format!("connected to {}", names.join(" and ")),
    };
    Some(match &settings.display.touch_output {
        Some(output) if !names.iter().any(|name| name.eq_ignore_ascii_case(output)) => {
            Severity::Warning.create_finding(PART, format!("{state}, but not to {output}"), REMEDY)
        }
        None if names.len() > 1 && settings.exhibit.lane_screen == LaneScreen::Right => {
            Severity::Warning.create_finding(PART, state, REMEDY)
        }
        _ => Severity::Ok.create_finding(PART, state, ""),
    })
}

fn check_sound(device_name: Option<&str>) -> HealthFinding {
    const PART: &str = "sound";
    let card_ids: Vec<String> = list_sound_cards().into_iter().map(|card| card.id).collect();
    let card_list = if card_ids.is_empty() {
        "there is no sound card".into()
    } else {
        format!("the cards are {}", card_ids.join(", "))
    };
    let label = device_name.unwrap_or("the default device");
    match play_samples(&SILENCE_PCM, device_name) {
        Ok(()) => Severity::Ok.create_finding(PART, format!("plays on {label}; {card_list}"), ""),
        Err(error) => Severity::Warning.create_finding(
            PART,
            format!("cannot play on {label} ({error}); {card_list}"),
            "Install alsa-utils, and set [exhibit] sound_device to a card. Or set sound = false.",
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::super::system_files::run_on_fake_tree;
    use super::*;

    #[test]
    fn inactive_watchdog_is_a_warning() {
        let path = "sys/class/watchdog/watchdog0/state";
        assert_eq!(run_on_fake_tree(&[], check_hardware_watchdog), "");
        assert!(run_on_fake_tree(&[(path, "active\n")], check_hardware_watchdog).starts_with("Ok"));
        assert!(run_on_fake_tree(&[(path, "inactive\n")], check_hardware_watchdog).starts_with("Warning"));
    }

    #[test]
    fn touch_output_must_be_connected_and_set_for_two_monitors() {
        let files = [
            ("sys/class/drm/card1-DP-1/status", "disconnected\n"),
            ("sys/class/drm/card1-HDMI-A-1/status", "connected\n"),
            ("sys/class/drm/card1-HDMI-A-2/status", "connected\n"),
        ];
        let check_settings = |files, text| {
            let settings = toml::from_str(text).unwrap();
            run_on_fake_tree(files, |files| check_monitors(files, &settings))
        };
        assert_eq!(
            check_settings(&files[..], "display.touch_output = 'HDMI-A-2'"),
            "Ok: connected to HDMI-A-1 and HDMI-A-2"
        );
        assert!(check_settings(&files, "display.touch_output = 'DP-1'").ends_with("but not to DP-1"));
        assert!(check_settings(&files, "exhibit.lane_screen = 'right'").starts_with("Warning"));
        assert_eq!(check_settings(&files[..1], ""), "Warning: no monitor is connected");
    }
}
