//! An Xvfb display with xdotool input, for tests of the real window.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::harness::{TestDirectory, assert_process_succeeds, wait_until};

/// Inside the last of two or three buttons in the button bar.
pub const RIGHT_BUTTON_POSITION: (u32, u32) = (1100, 650);
/// Inside the reveal's only button, and between two buttons of the page that follows it.
pub const SKIP_BUTTON_POSITION: (u32, u32) = (876, 650);
/// Inside the delete key of the screen that follows a walk, and on no button of the welcome screen.
pub const DELETE_KEY_POSITION: (u32, u32) = (1150, 495);
/// Covers the touch debounce interval and one slow frame.
const CLICK_DELAY: Duration = Duration::from_millis(1300);

/// Kills the child process on drop, so that a failed test leaves none running.
pub struct ChildGuard(pub Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub struct VirtualDisplay {
    pub name: String,
    _server: ChildGuard,
}

impl VirtualDisplay {
    pub fn start_server() -> Self {
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let display_number = BufReader::new(server.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Self {
            name: format!(":{display_number}"),
            _server: ChildGuard(server),
        }
    }

    pub fn click_positions(&self, positions: &[(u32, u32)]) {
        for (x, y) in positions {
            std::thread::sleep(CLICK_DELAY);
            self.run_xdotool(&format!("mousemove {x} {y} sleep 0.2 click 1"));
        }
    }

    /// Clicks `position` until the booth has counted `measured_count` walks. A walk is counted at its first touch.
    #[track_caller]
    pub fn claim_walk(&self, directory: &TestDirectory, position: (u32, u32), measured_count: u32) {
        wait_until("a walk is measured and claimed", || {
            self.click_positions(&[position]);
            std::fs::read_to_string(directory.resolve_path("data/counts.json"))
                .is_ok_and(|counts| counts.contains(&format!("\"measured\":{measured_count}")))
        });
    }

    pub fn press_keys(&self, keys: &str) {
        // Without a window manager, the keyboard focus must be set explicitly.
        self.run_xdotool("search --name ^gaitbooth$ windowfocus --sync sleep 0.3");
        self.run_xdotool(&format!("key {keys}"));
    }

    fn run_xdotool(&self, arguments: &str) {
        assert_process_succeeds(
            Command::new("xdotool")
                .args(arguments.split(' '))
                .env("DISPLAY", &self.name),
        );
    }
}
