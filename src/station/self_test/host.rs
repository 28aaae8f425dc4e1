//! Checks the disk, the clock, file permissions, opening hours, the backup directory and the pose model.

use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use jiff::ZonedDateTime;

use crate::io::files;
use crate::settings::{OpeningHours, Settings};
use crate::station::health::{HealthFinding, Severity};
use crate::store;
use crate::vision::pose::{PoseModel, PoseModelError, VisionSettings};

/// Enough for about 50,000 records.
const MIN_FREE_SPACE_GB: f64 = 2.0;
const OTHER_PERMISSION_BITS: u32 = 0o007;
const GROUP_AND_OTHER_PERMISSION_BITS: u32 = 0o077;
/// A closing hour in this range that precedes the opening time is probably an afternoon time on the 12-hour clock.
const SUSPICIOUS_CLOSING_HOURS: Range<i8> = 3..12;

/// These checks work whether or not the booth is running.
pub fn check_host(data_directory: &Path, settings: &Settings) -> Vec<HealthFinding> {
    vec![
        check_pose_model(&settings.vision),
        check_free_space(data_directory),
        check_clock(),
        check_permissions(data_directory, settings),
        check_opening_hours(&settings.hours),
        check_backup_directory(settings.records.backup_dir.as_deref()),
    ]
}

/// Never a fault, as the booth runs without the model.
fn check_pose_model(settings: &VisionSettings) -> HealthFinding {
    const PART: &str = "pose model";
    const FETCH_REMEDY: &str = "Run `gaitbooth fetch-model`. Until then, more walks are rejected.";
    match PoseModel::load_model(settings) {
        Ok(_) => Severity::Ok.create_finding(PART, "loaded, with the right checksum", ""),
        Err(PoseModelError::NotFound { directory }) => {
            Severity::Warning.create_finding(PART, format!("not in {}", directory.display()), FETCH_REMEDY)
        }
        Err(PoseModelError::Damaged { path }) => {
            Severity::Warning.create_finding(PART, format!("{} is damaged", path.display()), FETCH_REMEDY)
        }
        Err(error @ PoseModelError::Runtime(_)) => {
            Severity::Warning.create_finding(PART, error.to_string(), "Update the libxnnpack package.")
        }
        Err(error) => {
            Severity::Warning.create_finding(PART, error.to_string(), "Make the file readable by the booth's user.")
        }
    }
}

/// If `data_directory` does not exist yet, checks its nearest existing ancestor.
fn check_free_space(data_directory: &Path) -> HealthFinding {
    let free_bytes = data_directory
        .ancestors()
        .chain([Path::new(".")])
        .find_map(|path| files::get_free_bytes(path).ok())
        .unwrap_or(0);
    let free_gb = free_bytes as f64 / 1e9;
    let state = format!("{free_gb:.1} GB free");
    if free_gb < MIN_FREE_SPACE_GB {
        Severity::Warning.create_finding("disk", state, "Free some space.")
    } else {
        Severity::Ok.create_finding("disk", state, "")
    }
}

fn check_clock() -> HealthFinding {
    let now = ZonedDateTime::now();
    let state = now.strftime("%F %R %Z").to_string();
    if now.timestamp() < store::EARLIEST_PLAUSIBLE_TIME {
        Severity::Fault.create_finding("clock", state, "Set the clock, and fit its battery.")
    } else {
        Severity::Ok.create_finding("clock", state, "")
    }
}

fn check_permissions(data_directory: &Path, settings: &Settings) -> HealthFinding {
    let key_file = store::resolve_key_file(data_directory, settings.records.key_file.as_deref());
    let protected_paths = [
        (data_directory.to_owned(), OTHER_PERMISSION_BITS),
        (data_directory.join("keys"), GROUP_AND_OTHER_PERMISSION_BITS),
        (key_file, GROUP_AND_OTHER_PERMISSION_BITS),
    ];
    for (path, forbidden_bits) in protected_paths {
        if path
            .metadata()
            .is_ok_and(|metadata| metadata.mode() & forbidden_bits != 0)
        {
            let state = format!("other users can open {}", path.display());
            return Severity::Warning.create_finding("permissions", state, "Close it with chmod.");
        }
    }
    Severity::Ok.create_finding("permissions", "only the booth can read its keys", "")
}

fn check_opening_hours(hours: &OpeningHours) -> HealthFinding {
    let Some((opening_time, closing_time)) = hours.open.zip(hours.close) else {
        return Severity::Ok.create_finding("hours", "open all day", "");
    };
    let state = format!(
        "open from {} to {}",
        opening_time.strftime("%R"),
        closing_time.strftime("%R")
    );
    if closing_time < opening_time && SUSPICIOUS_CLOSING_HOURS.contains(&closing_time.hour()) {
        Severity::Warning.create_finding(
            "hours",
            state + " the next morning",
            "Times are on the 24-hour clock: 5:30 pm is 17:30.",
        )
    } else {
        Severity::Ok.create_finding("hours", state, "")
    }
}

fn check_backup_directory(backup_directory: Option<&Path>) -> HealthFinding {
    let Some(directory) = backup_directory else {
        let remedy = "Set [records] backup_dir to a directory on another disk.";
        return Severity::Warning.create_finding("backups", "none are made", remedy);
    };
    match tempfile::tempfile_in(directory) {
        Ok(_) => Severity::Ok.create_finding("backups", "one a day", ""),
        Err(error) => Severity::Warning.create_finding(
            "backups",
            format!("{} cannot be written: {}", directory.display(), error.kind()),
            "Mount the disk, and give the directory to the booth's user.",
        ),
    }
}
