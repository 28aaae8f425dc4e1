//! The `[hours]` settings: when the booth is open.

use jiff::civil::{DateTime, Time};
use serde::{Deserialize, Deserializer};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OpeningHours {
    #[serde(deserialize_with = "deserialize_time_of_day")]
    pub open: Option<Time>,
    #[serde(deserialize_with = "deserialize_time_of_day")]
    pub close: Option<Time>,
    pub closed_on: Vec<DayOfWeek>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DayOfWeek {
    Monday,
    Tuesday,
    Wednesday,
    Thursday,
    Friday,
    Saturday,
    Sunday,
}

impl DayOfWeek {
    pub const ALL: [Self; 7] = [
        Self::Monday,
        Self::Tuesday,
        Self::Wednesday,
        Self::Thursday,
        Self::Friday,
        Self::Saturday,
        Self::Sunday,
    ];

    /// As the settings file spells it.
    pub fn format_name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

fn deserialize_time_of_day<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Time>, D::Error> {
    let text = String::deserialize(deserializer)?;
    Time::strptime("%H:%M", text.replace('.', ":").replace("24:00", "00:00"))
        .map(Some)
        .map_err(|_| serde::de::Error::custom(format!("{text:?} is not a time such as \"17:30\"")))
}

impl OpeningHours {
    /// An opening period that extends past midnight belongs to the day on which it starts. Without `open` and `close`,
    /// the period is the whole day.
    pub fn is_open(&self, now: DateTime) -> bool {
        let (open_time, close_time) = self.open.zip(self.close).unwrap_or_default();
        let closes_next_day = close_time <= open_time;
        let opening_day = if now.time() >= open_time && (closes_next_day || now.time() < close_time) {
            now.weekday()
        } else if closes_next_day && now.time() < close_time {
            now.weekday().previous()
        } else {
            return false;
        };
        self.closed_on
            .iter()
            .all(|&day| day as i8 != opening_day.to_monday_zero_offset())
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::{Date, date};

    use super::*;

    const MONDAY: Date = date(2027, 1, 4);
    const TUESDAY: Date = date(2027, 1, 5);

    #[test]
    fn hours_after_midnight_belong_to_previous_day() {
        let hours: OpeningHours = toml::from_str("open = '9:30'\nclose = '01:00'\nclosed_on = ['monday']").unwrap();
        let is_open_at = |day: Date, hour| hours.is_open(day.at(hour, 30, 0, 0));
        assert_eq!([0, 5, 12].map(|hour| is_open_at(MONDAY, hour)), [true, false, false]);
        assert_eq!(
            [0, 5, 9, 23].map(|hour| is_open_at(TUESDAY, hour)),
            [false, false, true, true]
        );
    }

    #[test]
    fn default_hours_are_open_all_day() {
        assert!(OpeningHours::default().is_open(MONDAY.at(3, 0, 0, 0)));
    }
}
