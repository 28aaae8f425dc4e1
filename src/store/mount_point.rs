//! Detects a directory whose disk is not mounted, so that nothing meant for that disk is written to the system's.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::StoreError;

/// The directories under which disks and network shares are mounted.
const MOUNT_ROOTS: [&str; 2] = ["/mnt", "/media"];

/// Fails if `directory` is empty or missing, lies under one of [`MOUNT_ROOTS`], and is on the root file system.
pub(super) fn check_mounted(directory: &Path) -> Result<(), StoreError> {
    let absolute_directory = directory.canonicalize().or_else(|_| std::path::absolute(directory));
    let is_unmounted = absolute_directory.is_ok_and(|directory| {
        MOUNT_ROOTS.iter().any(|root| directory.starts_with(root)) && is_empty_on_device_of(&directory, Path::new("/"))
    });
    if is_unmounted {
        return Err(StoreError::NotMounted {
            directory: directory.into(),
        });
    }
    Ok(())
}

/// A missing `directory` is on the device of its nearest ancestor.
fn is_empty_on_device_of(directory: &Path, reference_path: &Path) -> bool {
    // Reading the directory first triggers an automount.
    let is_empty = directory.read_dir().into_iter().flatten().next().is_none();
    let find_device_id = |path: &Path| path.ancestors().find_map(|path| Some(path.metadata().ok()?.dev()));
    is_empty && find_device_id(directory) == find_device_id(reference_path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_empty_or_missing_directory_on_same_device_is_unmounted() {
        let root = tempfile::tempdir().unwrap();
        assert!(is_empty_on_device_of(root.path(), root.path()));
        assert!(is_empty_on_device_of(&root.path().join("stick/backups"), root.path()));
        assert!(!is_empty_on_device_of(root.path(), Path::new("/proc")));
        assert!(check_mounted(root.path()).is_ok(), "it is under no mount root");
        std::fs::write(root.path().join("backup"), "").unwrap();
        assert!(!is_empty_on_device_of(root.path(), root.path()));
    }
}
