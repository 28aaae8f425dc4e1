//! Validates the wall clock against the last trusted time. A wrong clock must neither misdate a consent nor expire
//! records early.

use jiff::{SignedDuration, Timestamp};

use crate::io::clock::MonotonicTime;

/// The start of 2024. A clock without a battery starts in 1970, or on the day that its system image was built.
pub const EARLIEST_PLAUSIBLE_TIME: Timestamp = Timestamp::constant(1_704_067_200, 0);
/// A wall clock that is further ahead of the last trusted time needs confirmation. It allows for a week's closure.
pub const MAX_FORWARD_JUMP: SignedDuration = SignedDuration::from_hours(7 * 24);
const MAX_BACKWARD_JUMP: SignedDuration = SignedDuration::from_hours(2);

/// A lower bound on the true time. Only [`TrustedClock`] constructs one, and expiry requires one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrustedTime(Timestamp);

impl TrustedTime {
    pub fn to_timestamp(self) -> Timestamp {
        self.0
    }
}

/// The wall clock and the monotonic clock, read together.
#[derive(Clone, Copy)]
pub struct ClockReading {
    pub wall_time: Timestamp,
    pub monotonic_time: MonotonicTime,
}

impl ClockReading {
    pub fn now() -> Self {
        Self {
            wall_time: Timestamp::now(),
            monotonic_time: MonotonicTime::now(),
        }
    }

    fn extrapolate_to(self, later: Self) -> Timestamp {
        self.wall_time
            .checked_add(self.monotonic_time.get_duration_until(later.monotonic_time))
            .unwrap_or(self.wall_time)
    }
}

/// What the wall clock is validated against.
#[derive(Clone, Copy)]
pub enum ClockReference {
    /// The store has no record that a wrong time could expire, so any plausible time is accepted.
    Unneeded,
    /// The store has records, and its last trusted time is unreadable, so no time is accepted.
    Lost,
    Known(ClockReading),
}

impl ClockReference {
    /// For a `time` that was trusted before this process started.
    pub fn from_saved_time(time: Timestamp) -> Self {
        Self::Known(ClockReading {
            wall_time: time,
            ..ClockReading::now()
        })
    }
}

#[derive(Clone, Copy)]
pub struct TrustedClock {
    reference: ClockReference,
    /// The first accepted reading. Expiry extrapolates from it, so no later jump brings an expiry forward.
    first_accepted: Option<ClockReading>,
}

impl TrustedClock {
    pub fn new(reference: ClockReference) -> Self {
        Self {
            reference,
            first_accepted: None,
        }
    }

    /// Returns whether `reading` is trusted. If so, it becomes the reference.
    pub fn validate_reading(&mut self, reading: ClockReading) -> bool {
        let matches_reference = match self.reference {
            ClockReference::Unneeded => true,
            ClockReference::Lost => false,
            ClockReference::Known(reference) => {
                let jump = reading.wall_time.duration_since(reference.extrapolate_to(reading));
                (-MAX_BACKWARD_JUMP..=MAX_FORWARD_JUMP).contains(&jump)
            }
        };
        let is_trusted = matches_reference && reading.wall_time >= EARLIEST_PLAUSIBLE_TIME;
        if is_trusted {
            self.reference = ClockReference::Known(reading);
            self.first_accepted.get_or_insert(reading);
        }
        is_trusted
    }

    /// The earliest time that any source gives: the reference may be what is wrong, if the wall clock is behind it.
    pub fn get_trusted_time(&self, reading: ClockReading) -> TrustedTime {
        let ClockReference::Known(reference) = self.reference else {
            return TrustedTime(Timestamp::MIN);
        };
        let extrapolations = self
            .first_accepted
            .into_iter()
            .chain([reference])
            .map(|past| past.extrapolate_to(reading));
        TrustedTime(extrapolations.fold(reading.wall_time, Timestamp::min))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn get_day(day_number: i64) -> Timestamp {
        EARLIEST_PLAUSIBLE_TIME + SignedDuration::from_hours(24 * (100 + day_number))
    }

    fn create_reading(wall_day: i64, uptime_days: f64) -> ClockReading {
        ClockReading {
            wall_time: get_day(wall_day),
            monotonic_time: MonotonicTime::from_seconds(86_400.0 * uptime_days),
        }
    }

    #[test]
    fn clock_jump_never_advances_trusted_time() {
        let mut clock = TrustedClock::new(ClockReference::Known(create_reading(0, 0.0)));
        for (wall_day, expected_day) in [(3650, 0), (-30, -30), (-20_000, -20_000)] {
            let reading = create_reading(wall_day, 0.0);
            assert!(!clock.validate_reading(reading));
            assert_eq!(clock.get_trusted_time(reading), TrustedTime(get_day(expected_day)));
        }
        assert!(clock.validate_reading(create_reading(2, 0.0)), "a weekend switched off");
        assert!(
            clock.validate_reading(create_reading(6, 1.0)),
            "a correction while running"
        );
        assert_eq!(clock.get_trusted_time(create_reading(6, 1.0)), TrustedTime(get_day(3)));
    }

    #[test]
    fn lost_reference_rejects_every_reading() {
        let mut clock = TrustedClock::new(ClockReference::Lost);
        assert!(!clock.validate_reading(create_reading(0, 0.0)));
        assert_eq!(
            clock.get_trusted_time(create_reading(0, 0.0)),
            TrustedTime(Timestamp::MIN)
        );
    }
}
