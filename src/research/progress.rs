//! Progress output of a long evaluation.

use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use parking_lot::Mutex;

/// Minimum time between two progress log lines.
const MIN_LOG_INTERVAL: Duration = Duration::from_secs(10);
const BAR_REDRAW_INTERVAL: Duration = Duration::from_millis(500);

/// Shows the current stage on a progress bar, or logs it if the bar is hidden because there is no terminal.
pub struct ProgressReporter {
    bar: ProgressBar,
    job_name: Mutex<String>,
    last_log_time: Mutex<Instant>,
}

impl ProgressReporter {
    pub fn new(bar: ProgressBar) -> Self {
        bar.enable_steady_tick(BAR_REDRAW_INTERVAL);
        Self {
            bar,
            job_name: Mutex::default(),
            last_log_time: Instant::now().into(),
        }
    }

    /// Names the method or experiment that the next stages belong to.
    pub(super) fn set_job_name(&self, name: impl Into<String>) {
        *self.job_name.lock() = name.into();
    }

    pub(super) fn start_stage(&self, stage_name: &str, step_count: usize) {
        self.bar.reset();
        self.bar.set_length(step_count as u64);
        self.bar.set_message(format!("{}: {stage_name}", self.job_name.lock()));
        self.advance_steps(0);
    }

    pub(super) fn advance_steps(&self, step_count: usize) {
        self.bar.inc(step_count as u64);
        let mut last_log_time = self.last_log_time.lock();
        if self.bar.is_hidden() && last_log_time.elapsed() > MIN_LOG_INTERVAL {
            *last_log_time = Instant::now();
            tracing::info!(
                "{}, {} of {}",
                self.bar.message(),
                self.bar.position(),
                self.bar.length().unwrap_or(0)
            );
        }
    }
}
