//! Checks the power supply, and whether the processor is throttled.

use super::system_files::SystemFiles;
use crate::station::health::{HealthFinding, Severity};
use crate::station::subprocess::run_program;

// The bits of the Raspberry Pi firmware's `get_throttled` value.
const UNDER_VOLTAGE_BIT: u32 = 0x1;
/// Frequency capped, throttled, and soft temperature limit.
const THROTTLING_BITS: u32 = 0xe;
/// Shifts a bit to the one that records whether its condition has occurred since boot.
const SINCE_BOOT_SHIFT: u32 = 16;

/// With a weaker supply, a Raspberry Pi 5 limits its USB ports to 600 mA in total.
const MIN_SUPPLY_CURRENT_MA: u32 = 5000;
const SUPPLY_CURRENT_PATH: &str = "sys/firmware/devicetree/base/chosen/power/max_current";
const INTEL_THROTTLE_TIME_PATH: &str = "sys/devices/system/cpu/cpu0/thermal_throttle/package_throttle_total_time_ms";
/// A healthy Intel processor is throttled briefly during bursts of load.
const MAX_THROTTLE_TIME_MS: u64 = 60_000;

/// Returns the firmware's `get_throttled` value, or `None` on other machines than a Raspberry Pi.
pub fn read_firmware_flags(files: &SystemFiles) -> Option<u32> {
    let devices = files.list_entries("sys/bus/platform/devices");
    let mut firmware_devices = devices.iter().filter(|path| path.ends_with("firmware")).peekable();
    firmware_devices.peek()?;
    // Newer kernels lack the attribute.
    let text = firmware_devices
        .find_map(|path| files.read_text(&format!("{path}/get_throttled")))
        .or_else(|| run_program(&["vcgencmd", "get_throttled"], &[]).ok())?;
    parse_firmware_flags(&text)
}

/// Parses the attribute's `50005`, or vcgencmd's `throttled=0x50005`.
fn parse_firmware_flags(text: &str) -> Option<u32> {
    u32::from_str_radix(text.trim().trim_start_matches("throttled=0x"), 16).ok()
}

/// Returns `None` if the machine does not monitor its supply.
pub fn check_power_supply(files: &SystemFiles, firmware_flags: Option<u32>) -> Option<HealthFinding> {
    const PART: &str = "power";
    const REMEDY: &str = "Use the official supply: 5 A (27 W) for a Pi 5. Give USB disks their own power.";
    let flags = firmware_flags.or_else(|| read_voltage_alarm(files))?;
    let supply_current_ma = files
        .read_bytes(SUPPLY_CURRENT_PATH)
        .and_then(|bytes| Some(u32::from_be_bytes(bytes.try_into().ok()?)));
    let state = if flags & UNDER_VOLTAGE_BIT != 0 {
        "under-voltage now".into()
    } else if flags & (UNDER_VOLTAGE_BIT << SINCE_BOOT_SHIFT) != 0 {
        "under-voltage has occurred since boot".into()
    } else if let Some(current_ma @ ..MIN_SUPPLY_CURRENT_MA) = supply_current_ma {
        format!("the supply offers only {current_ma} mA, which limits the USB ports")
    } else {
        return Some(Severity::Ok.create_finding(PART, "no under-voltage", ""));
    };
    Some(Severity::Warning.create_finding(PART, state, REMEDY))
}

/// The alarm is 0 or 1, which equals [`UNDER_VOLTAGE_BIT`].
fn read_voltage_alarm(files: &SystemFiles) -> Option<u32> {
    let is_supply_monitor = |path: &String| files.read_text(&format!("{path}/name")).as_deref() == Some("rpi_volt");
    let path = files
        .list_entries("sys/class/hwmon")
        .into_iter()
        .find(is_supply_monitor)?;
    files.read_number(&format!("{path}/in0_lcrit_alarm"))
}

/// Returns `None` if the machine does not report throttling.
pub fn check_throttling(files: &SystemFiles, firmware_flags: Option<u32>) -> Option<HealthFinding> {
    const PART: &str = "processor";
    const REMEDY: &str = "Correct any under-voltage. Otherwise fit a fan, and ventilate the cabinet.";
    let problem = match firmware_flags {
        Some(flags) if flags & THROTTLING_BITS != 0 => Some("throttled now".into()),
        Some(flags) => (flags & (THROTTLING_BITS << SINCE_BOOT_SHIFT) != 0).then(|| "throttled since boot".into()),
        None => {
            let time_ms: u64 = files.read_number(INTEL_THROTTLE_TIME_PATH)?;
            (time_ms > MAX_THROTTLE_TIME_MS).then(|| format!("throttled for {} s since boot", time_ms / 1000))
        }
    };
    Some(match problem {
        Some(state) => Severity::Warning.create_finding(PART, state, REMEDY),
        None => Severity::Ok.create_finding(PART, "not throttled", ""),
    })
}

#[cfg(test)]
mod tests {
    use super::super::system_files::run_on_fake_tree;
    use super::*;

    const FLAGS_PATH: &str = "sys/bus/platform/devices/soc@107c000000:firmware/get_throttled";

    fn check_tree(files: &[(&str, &str)]) -> [String; 2] {
        [check_power_supply, check_throttling]
            .map(|check| run_on_fake_tree(files, |files| check(files, read_firmware_flags(files))))
    }

    #[test]
    fn firmware_flags_give_both_findings() {
        for (flags, expected_findings) in [
            ("0\n", ["Ok: no under-voltage", "Ok: not throttled"]),
            ("50005\n", ["Warning: under-voltage now", "Warning: throttled now"]),
            ("80000\n", ["Ok: no under-voltage", "Warning: throttled since boot"]),
            (
                "10000\n",
                ["Warning: under-voltage has occurred since boot", "Ok: not throttled"],
            ),
        ] {
            assert_eq!(check_tree(&[(FLAGS_PATH, flags)]), expected_findings);
        }
        assert_eq!(parse_firmware_flags("throttled=0x50005\n"), Some(0x50005));
    }

    #[test]
    fn supply_below_five_amperes_is_a_warning() {
        let check_current = |bytes| check_tree(&[(FLAGS_PATH, "0"), (SUPPLY_CURRENT_PATH, bytes)]);
        assert!(check_current("\0\0\u{0b}\u{b8}")[0].starts_with("Warning: the supply offers only 3000 mA"));
        assert_eq!(check_current("\0\0\u{13}\u{88}")[0], "Ok: no under-voltage");
    }

    #[test]
    fn other_sources_are_used_without_firmware_flags() {
        let files = [
            ("sys/class/hwmon/hwmon0/name", "cpu_thermal\n"),
            ("sys/class/hwmon/hwmon1/name", "rpi_volt\n"),
            ("sys/class/hwmon/hwmon1/in0_lcrit_alarm", "1\n"),
            (INTEL_THROTTLE_TIME_PATH, "90000\n"),
        ];
        assert_eq!(
            check_tree(&files),
            ["Warning: under-voltage now", "Warning: throttled for 90 s since boot"]
        );
        assert_eq!(check_tree(&[]), ["", ""]);
    }
}
