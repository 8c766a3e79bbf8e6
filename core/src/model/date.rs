//! Days of the calendar, as trackers and `--today` spell them.

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, NaiveDate};

/// A day in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date(NaiveDate);

impl Date {
    /// The day that holds this second of Unix time.
    pub fn of_unix_time(seconds: i64) -> Option<Self> {
        DateTime::from_timestamp(seconds, 0).map(|time| Self(time.date_naive()))
    }
}

/// Reads `2026-03-31`, or a time in RFC 3339.
impl FromStr for Date {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let of_time = || DateTime::parse_from_rfc3339(text).map(|time| time.naive_utc().date());
        // chrono would read `31-03-26` as a day of the year 31.
        let begins_with_a_year = text.find('-') == Some(4);
        match text.parse().or_else(|_| of_time()) {
            Ok(date) if begins_with_a_year => Ok(Self(date)),
            _ => Err(format!(
                "`{text}` is not a date: write the year, month and day, as in `2026-03-31`"
            )),
        }
    }
}

impl fmt::Display for Date {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_stands_for_its_day_in_utc() {
        for text in [
            "2026-03-31",
            "2026-3-31",
            "2026-03-31T23:59:59.5Z",
            "2026-04-01T01:00:00+02:00",
        ] {
            assert_eq!(text.parse::<Date>().unwrap().to_string(), "2026-03-31");
        }
    }

    #[test]
    fn refuses_what_it_would_have_to_guess() {
        for text in ["", "01/02/2026", "31-03-26", "2026-02-30", "tomorrow"] {
            assert!(text.parse::<Date>().is_err(), "{text}");
        }
    }
}
