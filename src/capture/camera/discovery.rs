//! Lists the connected cameras.

use std::path::{Path, PathBuf};

/// The connected cameras, each by its most stable device path.
pub fn list_cameras() -> Vec<PathBuf> {
    let is_capture_node = |name: &str| name.contains("usb-") && name.ends_with("index0");
    let paths_by_id = list_device_paths("/dev/v4l/by-id", is_capture_node);
    let paths_by_port = list_device_paths("/dev/v4l/by-path", is_capture_node);
    // Cameras with the same serial number share one `by-id` path, so only their ports distinguish them.
    let stable_paths = if paths_by_id.len() >= paths_by_port.len() {
        paths_by_id
    } else {
        paths_by_port
    };
    if stable_paths.is_empty() {
        list_device_paths("/dev", |name| name.starts_with("video"))
    } else {
        stable_paths
    }
}

/// The sorted paths in `directory` whose file names satisfy `is_match`. An unreadable `directory` counts as empty.
fn list_device_paths(directory: &str, is_match: fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = Path::new(directory).read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries
        .filter(|entry| is_match(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    paths
}
