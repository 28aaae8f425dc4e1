//! The timing of the reveal, which the screens animate and the visit plays sounds to.

use super::VisitResult;

/// Times are in seconds from the start of the reveal.
#[derive(Clone, Copy)]
pub struct RevealTimeline {
    step_count: usize,
}

impl RevealTimeline {
    /// When the poses have merged into the GEI, and the first evidence step appears.
    pub const EVIDENCE_START_S: f64 = 4.0;
    pub const STEP_DURATION_S: f64 = 1.6;

    pub fn new(result: &VisitResult) -> Self {
        Self {
            step_count: result.evidence.len(),
        }
    }

    pub fn get_step_start_s(step_index: usize) -> f64 {
        Self::EVIDENCE_START_S + step_index as f64 * Self::STEP_DURATION_S
    }

    pub fn get_duration_s(self) -> f64 {
        Self::get_step_start_s(self.step_count)
    }

    pub fn count_started_steps(self, elapsed_s: f64) -> usize {
        (0..self.step_count)
            .filter(|&step_index| Self::get_step_start_s(step_index) <= elapsed_s)
            .count()
    }
}
