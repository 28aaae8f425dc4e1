//! Notifies systemd while the booth's threads are responsive. Without notifications, systemd restarts the booth.

use std::time::{Duration, Instant};

use sd_notify::NotifyState;

/// The vision thread and the window each record a heartbeat at least once a second.
const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct SystemdWatchdog {
    has_sent_ready: bool,
}

impl SystemdWatchdog {
    /// Sends `READY` the first time that all `heartbeats` are recent, and `WATCHDOG` each later time.
    pub fn notify_if_alive(&mut self, heartbeats: &[Option<Instant>]) {
        let is_recent = |heartbeat: &Option<Instant>| heartbeat.is_some_and(|time| time.elapsed() < HEARTBEAT_TIMEOUT);
        if !heartbeats.iter().all(is_recent) {
            return;
        }
        let state = if self.has_sent_ready {
            NotifyState::Watchdog
        } else {
            NotifyState::Ready
        };
        self.has_sent_ready = true;
        _ = sd_notify::notify(&[state]);
    }
}
