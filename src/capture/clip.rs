//! Schedules clips. A clip is an interval of timestamps: its frames are processed on arrival, and are not buffered.

use serde::Deserialize;

use super::LaneSide;
use crate::io::clock::MonotonicTime;

/// A second leg, or a bag, breaks the same beam within this time.
const RETRIGGER_HOLDOFF_S: f64 = 1.0;
/// The step by which a clip is extended past its `end_time`.
const CLIP_EXTENSION_S: f64 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ClipSettings {
    pub length_s: f64,
    pub longest_s: f64,
}

impl Default for ClipSettings {
    fn default() -> Self {
        Self {
            length_s: 2.5,
            longest_s: 6.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clip {
    /// The beam that triggered the clip. The person walks away from this side.
    pub side: LaneSide,
    pub start_time: MonotonicTime,
    end_time: MonotonicTime,
    max_end_time: MonotonicTime,
}

impl Clip {
    pub fn is_extendable(&self) -> bool {
        self.end_time < self.max_end_time
    }
}

/// The active clips. Each beam starts at most one per `RETRIGGER_HOLDOFF_S`.
#[derive(Default)]
pub struct ClipScheduler {
    active_clips: Vec<Clip>,
}

impl ClipScheduler {
    pub fn start_clip(&mut self, side: LaneSide, start_time: MonotonicTime, settings: ClipSettings) {
        let is_in_holdoff =
            |clip: &Clip| clip.side == side && start_time.get_seconds_since(clip.start_time) < RETRIGGER_HOLDOFF_S;
        if self.active_clips.iter().any(is_in_holdoff) {
            return;
        }
        self.active_clips.push(Clip {
            side,
            start_time,
            end_time: start_time.add_seconds(settings.length_s),
            max_end_time: start_time.add_seconds(settings.longest_s.max(settings.length_s)),
        });
    }

    pub fn get_active_clips(&self) -> &[Clip] {
        &self.active_clips
    }

    /// Removes and returns the clips that end at or before `time`.
    pub fn take_ended_clips(&mut self, time: MonotonicTime) -> Vec<Clip> {
        self.active_clips.extract_if(.., |clip| clip.end_time <= time).collect()
    }

    /// Reactivates an ended `clip` for another `CLIP_EXTENSION_S`.
    pub fn extend_clip(&mut self, clip: Clip) {
        self.active_clips.push(Clip {
            end_time: clip.end_time.add_seconds(CLIP_EXTENSION_S),
            ..clip
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retrigger_is_ignored_and_extension_stops_at_max_end_time() {
        let mut scheduler = ClipScheduler::default();
        scheduler.start_clip(
            LaneSide::Left,
            MonotonicTime::from_seconds(1.0),
            ClipSettings::default(),
        );
        scheduler.start_clip(
            LaneSide::Left,
            MonotonicTime::from_seconds(1.4),
            ClipSettings::default(),
        );
        assert!(scheduler.take_ended_clips(MonotonicTime::from_seconds(3.4)).is_empty());
        let mut end_times_s = Vec::new();
        for time_s in (35..100).map(|tenths| f64::from(tenths) / 10.0) {
            for clip in scheduler.take_ended_clips(MonotonicTime::from_seconds(time_s)) {
                end_times_s.push(time_s);
                if clip.is_extendable() {
                    scheduler.extend_clip(clip);
                }
            }
        }
        assert_eq!(end_times_s.first(), Some(&3.5));
        assert_eq!(end_times_s.last(), Some(&7.1));
        assert_eq!(end_times_s.len(), 19);
    }
}
