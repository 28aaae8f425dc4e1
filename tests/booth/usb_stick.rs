//! A private mount point that simulates a USB stick.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::virtual_display::ChildGuard;

/// Prints a line once its working directory is the new file system, then blocks on standard input.
const MOUNT_SCRIPT: &str = "mount -t tmpfs stick \"$0\" && cd \"$0\" && echo && read line";

/// An empty tmpfs in the mount namespace of a child process, so no other test can access it.
pub struct SimulatedStick {
    process: ChildGuard,
    _mount_point: TempDir,
}

impl SimulatedStick {
    pub fn mount_at(link_path: &Path) -> Self {
        let mount_point = TempDir::new().unwrap();
        let mut command = Command::new("unshare");
        command
            .args(["--map-root-user", "--mount", "sh", "-c", MOUNT_SCRIPT])
            .arg(mount_point.path());
        let mut process = ChildGuard(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        process
            .0
            .stdout
            .take()
            .unwrap()
            .read_exact(&mut [0])
            .expect("the tmpfs is not mounted");
        let stick = Self {
            process,
            _mount_point: mount_point,
        };
        std::os::unix::fs::symlink(stick.get_path(), link_path).unwrap();
        stick
    }

    pub fn get_path(&self) -> PathBuf {
        format!("/proc/{}/cwd", self.process.0.id()).into()
    }
}
