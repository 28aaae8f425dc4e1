//! Monotonic time. Wall time only dates records, and is a different type (`jiff::Timestamp`).

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

/// An instant on the clock that timestamps frames and beam edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MonotonicTime {
    nanos: i64,
}

impl MonotonicTime {
    /// Reads `CLOCK_MONOTONIC`, which the kernel also uses for GPIO timestamps.
    pub fn now() -> Self {
        let time = rustix::time::clock_gettime(rustix::time::ClockId::Monotonic);
        Self {
            nanos: time.tv_sec * 1_000_000_000 + time.tv_nsec,
        }
    }

    pub fn from_seconds(seconds: f64) -> Self {
        Self::default().add_seconds(seconds)
    }

    #[must_use]
    pub fn add_seconds(self, seconds: f64) -> Self {
        Self {
            nanos: self.nanos.saturating_add((seconds * 1e9).round() as i64),
        }
    }

    /// The result is negative if `earlier` is after `self`.
    pub fn get_seconds_since(self, earlier: Self) -> f64 {
        self.nanos.saturating_sub(earlier.nanos) as f64 / 1e9
    }

    /// Returns zero if `later` is not after `self`.
    pub fn get_duration_until(self, later: Self) -> Duration {
        Duration::from_secs_f64(later.get_seconds_since(self).max(0.0))
    }
}

impl From<Duration> for MonotonicTime {
    fn from(since_boot: Duration) -> Self {
        Self {
            nanos: since_boot.as_nanos() as i64,
        }
    }
}

/// The station's clock: the system's monotonic clock, or a simulated clock that advances without sleeping.
#[derive(Clone, Default)]
pub struct StationClock {
    /// `None` for the system's clock.
    simulated_time: Option<Arc<Mutex<MonotonicTime>>>,
}

impl StationClock {
    pub fn new_simulated() -> Self {
        Self {
            simulated_time: Some(Arc::default()),
        }
    }

    pub fn now(&self) -> MonotonicTime {
        match &self.simulated_time {
            Some(time) => *time.lock(),
            None => MonotonicTime::now(),
        }
    }

    pub fn wait_until(&self, deadline: MonotonicTime) {
        match &self.simulated_time {
            Some(time) => *time.lock() = deadline,
            None => std::thread::sleep(MonotonicTime::now().get_duration_until(deadline)),
        }
    }
}
