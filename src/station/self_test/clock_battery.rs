//! Checks that the clock keeps its time while the machine is switched off.

use super::system_files::SystemFiles;
use crate::station::health::{HealthFinding, Severity};

const PART: &str = "battery";
/// A 3 V lithium cell is nearly exhausted below this. An empty socket reads about 0 V.
const MIN_BATTERY_VOLTAGE_V: f64 = 2.4;
const MICROVOLTS_PER_VOLT: f64 = 1e6;

pub fn check_clock_battery(files: &SystemFiles) -> HealthFinding {
    let clocks = files.list_entries("sys/class/rtc");
    // Only a Raspberry Pi 5's built-in clock measures its battery. Any other clock, such as a HAT's, takes precedence.
    let findings: Option<Vec<_>> = clocks.iter().map(|path| check_measured_battery(files, path)).collect();
    if let Some(findings) = findings {
        let remedy = "Fit a real-time clock, or keep the machine on a network that has a time server.";
        let missing_clock = || Severity::Warning.create_finding(PART, "there is no real-time clock", remedy);
        return findings.into_iter().next().unwrap_or_else(missing_clock);
    }
    if files.read_field("proc/driver/rtc", "batt_status").as_deref() == Some("dead") {
        return Severity::Warning.create_finding(PART, "flat", "Replace it.");
    }
    Severity::Ok.create_finding(PART, "the real-time clock reports no fault", "")
}

/// Returns `None` if the clock at `path` does not report its battery's voltage.
fn check_measured_battery(files: &SystemFiles, path: &str) -> Option<HealthFinding> {
    let read_voltage_v = |name| Some(files.read_number::<f64>(&format!("{path}/{name}"))? / MICROVOLTS_PER_VOLT);
    let voltage_v = read_voltage_v("battery_voltage")?;
    Some(if voltage_v < MIN_BATTERY_VOLTAGE_V {
        let remedy = "Fit one. Without it, the date is wrong after the machine has been switched off.";
        Severity::Warning.create_finding(PART, format!("missing or flat, at {voltage_v:.1} V"), remedy)
    } else if read_voltage_v("charging_voltage") == Some(0.0) {
        let remedy = "Only if it is rechargeable, add dtparam=rtc_bbat_vchg=3000000 to /boot/firmware/config.txt.";
        Severity::Warning.create_finding(PART, format!("{voltage_v:.1} V, and not charging"), remedy)
    } else {
        Severity::Ok.create_finding(PART, format!("{voltage_v:.1} V"), "")
    })
}

#[cfg(test)]
mod tests {
    use super::super::system_files::run_on_fake_tree;
    use super::*;

    const BATTERY_PATH: &str = "sys/class/rtc/rtc0/battery_voltage";
    const CHARGER_PATH: &str = "sys/class/rtc/rtc0/charging_voltage";

    fn check_tree(files: &[(&str, &str)]) -> String {
        run_on_fake_tree(files, |files| Some(check_clock_battery(files)))
    }

    #[test]
    fn raspberry_pi_battery_must_be_present_and_charging() {
        let check_voltages = |battery, charger| check_tree(&[(BATTERY_PATH, battery), (CHARGER_PATH, charger)]);
        assert_eq!(check_voltages("4273\n", "0\n"), "Warning: missing or flat, at 0.0 V");
        assert_eq!(check_voltages("2870082\n", "0\n"), "Warning: 2.9 V, and not charging");
        assert_eq!(check_voltages("2990082\n", "3000000\n"), "Ok: 3.0 V");
    }

    #[test]
    fn other_clocks_are_trusted_unless_they_report_a_flat_battery() {
        let second_clock = ("sys/class/rtc/rtc1/name", "ds3231");
        assert_eq!(check_tree(&[]), "Warning: there is no real-time clock");
        assert!(check_tree(&[(BATTERY_PATH, "0"), second_clock]).starts_with("Ok"));
        let status = ("proc/driver/rtc", "rtc_time\t: 09:30:00\nbatt_status\t: dead\n");
        assert_eq!(check_tree(&[second_clock, status]), "Warning: flat");
    }
}
