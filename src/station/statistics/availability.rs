//! Divides the opening hours into available time and downtime.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::daily::{DailyCounts, add_count};
use crate::settings::OpeningHours;
use crate::visit::UnavailableReason;

/// A longer interval between two observations means that the booth was not running. It is also the step in which
/// such an interval is compared with the opening hours.
const MAX_OBSERVATION_GAP: SignedDuration = SignedDuration::from_secs(60);
/// A longer interval is a closure of the exhibit, or a change of the clock.
const MAX_OUTAGE: SignedDuration = SignedDuration::from_hours(14 * 24);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DowntimeCause {
    Camera,
    Staff,
    Settings,
    NotRunning,
}

impl DowntimeCause {
    pub const ALL: [Self; 4] = [Self::Camera, Self::Staff, Self::Settings, Self::NotRunning];

    pub fn from_reason(reason: &UnavailableReason) -> Option<Self> {
        match reason {
            UnavailableReason::Closed => None,
            UnavailableReason::CameraNotReady => Some(Self::Camera),
            UnavailableReason::Paused => Some(Self::Staff),
            UnavailableReason::InvalidSettings(_) => Some(Self::Settings),
        }
    }

    pub fn get_name(self) -> &'static str {
        match self {
            Self::Camera => "camera",
            Self::Staff => "staff",
            Self::Settings => "settings",
            Self::NotRunning => "not_running",
        }
    }
}

/// The time between two observations of a booth.
pub struct ObservedInterval<'a> {
    pub start_time: Timestamp,
    pub end_time: Timestamp,
    /// At `end_time`.
    pub downtime_cause: Option<DowntimeCause>,
    pub hours: &'a OpeningHours,
}

impl ObservedInterval<'_> {
    pub fn add_to_counts(&self, counts: &mut DailyCounts) {
        let duration = self.end_time.duration_since(self.start_time);
        let was_running = duration <= MAX_OBSERVATION_GAP;
        // Without opening hours, a night with the power off cannot be told from an outage.
        if duration > MAX_OUTAGE || !was_running && self.hours.open.is_none() {
            return;
        }
        let cause = if was_running {
            self.downtime_cause
        } else {
            Some(DowntimeCause::NotRunning)
        };
        let time_zone = TimeZone::system();
        for start_s in
            (self.start_time.as_second()..self.end_time.as_second()).step_by(MAX_OBSERVATION_GAP.as_secs() as usize)
        {
            let local_time = time_zone.to_datetime(Timestamp::from_second(start_s).unwrap_or_default());
            if !self.hours.is_open(local_time) {
                continue;
            }
            let step_s = (self.end_time.as_second() - start_s).min(MAX_OBSERVATION_GAP.as_secs()) as u64;
            let day = counts.days.entry(local_time.date()).or_default();
            match cause {
                Some(cause) => add_count(&mut day.downtime_s, cause.get_name(), step_s),
                None => day.available_s += step_s,
            }
        }
    }
}
