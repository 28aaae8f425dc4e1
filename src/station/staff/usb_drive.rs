//! Lists the mounted USB drives, and finds the one to which a donor's copy is written.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::store::list_all_backups;

/// How many directory levels under `usb_directory` are searched for mount points.
const MAX_MOUNT_DEPTH: usize = 2;

/// Displayed on the console.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum UsbDriveError {
    #[error("no USB stick is plugged in")]
    NotFound,
    #[error("more than one USB stick is plugged in; leave only the donor's")]
    Ambiguous,
}

/// Returns the only mount point at or under `usb_directory` whose file system holds neither one of `booth_paths` nor a
/// backup. A directory that is not a mount point would be on the booth's own disk.
pub fn find_usb_drive(usb_directory: &Path, booth_paths: &[PathBuf]) -> Result<PathBuf, UsbDriveError> {
    let mut mount_points = list_usb_drives(usb_directory, booth_paths);
    mount_points.retain(|path| !has_backups(path) && !list_children(path).iter().any(|child| has_backups(child)));
    match &mount_points[..] {
        [] => Err(UsbDriveError::NotFound),
        [mount_point] => Ok(mount_point.clone()),
        _ => Err(UsbDriveError::Ambiguous),
    }
}

/// The mount points at or under `usb_directory` whose file systems hold none of `booth_paths`.
pub fn list_usb_drives(usb_directory: &Path, booth_paths: &[PathBuf]) -> Vec<PathBuf> {
    let mut mount_points = list_mount_points(usb_directory);
    let booth_device_ids: Vec<u64> = booth_paths
        .iter()
        .filter_map(|path| Some(path.metadata().ok()?.dev()))
        .collect();
    mount_points.retain(|path| get_device_id(path).is_some_and(|id| !booth_device_ids.contains(&id)));
    mount_points
}

/// A breadth-first search that does not descend into mount points.
fn list_mount_points(root: &Path) -> Vec<PathBuf> {
    let mut mount_points = Vec::new();
    let mut frontier = vec![root.to_owned()];
    for _ in 0..=MAX_MOUNT_DEPTH {
        mount_points.extend(frontier.extract_if(.., |path| is_mount_point(path)));
        frontier = frontier.iter().flat_map(|path| list_children(path)).collect();
    }
    mount_points
}

/// Returns an empty list if `directory` is unreadable.
fn list_children(directory: &Path) -> Vec<PathBuf> {
    let Ok(entries) = directory.read_dir() else {
        return Vec::new();
    };
    entries.flatten().map(|entry| entry.path()).collect()
}

fn is_mount_point(path: &Path) -> bool {
    get_device_id(path)
        .zip(get_device_id(&path.join("..")))
        .is_some_and(|(id, parent_id)| id != parent_id)
}

fn get_device_id(directory: &Path) -> Option<u64> {
    // The trailing dot triggers an automount, and fails if that has no device to mount.
    let metadata = directory.join(".").metadata().ok()?;
    metadata.is_dir().then(|| metadata.dev())
}

fn has_backups(directory: &Path) -> bool {
    list_all_backups(directory).is_ok_and(|backups| !backups.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn search_excludes_booth_disks_and_rejects_multiple_drives() {
        let temporary_directory = tempfile::tempdir().unwrap();
        let media = temporary_directory.path();
        let link_mount_point = |target: &str, name: &str| std::os::unix::fs::symlink(target, media.join(name)).unwrap();
        link_mount_point("/proc", "backups");
        let booth_paths = [media.join("backups/version")];
        assert_eq!(find_usb_drive(media, &booth_paths), Err(UsbDriveError::NotFound));
        link_mount_point("/dev", "stick");
        assert_eq!(find_usb_drive(media, &booth_paths), Ok(media.join("stick")));
        assert_eq!(find_usb_drive(media, &[]), Err(UsbDriveError::Ambiguous));
    }
}
