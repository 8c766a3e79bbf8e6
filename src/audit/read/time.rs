//! The times of one file, as dates or as numbers.

use chrono::format::{Parsed, StrftimeItems, parse};
use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime};

use crate::audit::log::{MILLISECOND, SECOND, Time};

/// Each begins with a long year, or names its month.
const DATES: [&str; 11] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d/%B/%Y",
    "%d/%B/%y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%d-%B-%y",
    "%B %d, %Y",
    "%B %d %Y",
    "%Y年%m月%d日",
];
/// What comes first in a date that is all numbers.
const ORDERS: [(Dates, &str); 3] = [
    (Dates::DayFirst, "day"),
    (Dates::MonthFirst, "month"),
    (Dates::YearFirst, "year"),
];
/// In each of the [`ORDERS`] that it can have.
const AMBIGUOUS_DATES: [&[&str]; 6] = [
    &["%d/%m/%Y", "%m/%d/%Y"],
    &["%d-%m-%Y", "%m-%d-%Y"],
    &["%d.%m.%Y", "%m.%d.%Y"],
    &["%d/%m/%y", "%m/%d/%y", "%y/%m/%d"],
    &["%d-%m-%y", "%m-%d-%y", "%y-%m-%d"],
    &["%d.%m.%y", "%m.%d.%y", "%y.%m.%d"],
];
/// As `git log` writes it, with the year after the time of day.
const GIT_DATE: &str = "%a %b %e %H:%M:%S %Y";
const TIMES_OF_DAY: [&str; 4] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];
/// The digits of a nanosecond in each unit.
const UNITS: [(u32, &str); 4] = [
    (9, "seconds"),
    (6, "milliseconds"),
    (3, "microseconds"),
    (0, "nanoseconds"),
];

/// How to read the times that could mean two things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Dates {
    /// 01/02/2026 is in February
    DayFirst,
    /// 01/02/2026 is in January
    MonthFirst,
    /// 26/03/14 is in 2026
    YearFirst,
    /// 46054.5 is a spreadsheet's count of days
    Serial,
    /// 46054.5 is a count of seconds
    Seconds,
}

impl std::str::FromStr for Dates {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const ALL: [(&str, Dates); 5] = [
            ("day-first", Dates::DayFirst),
            ("month-first", Dates::MonthFirst),
            ("year-first", Dates::YearFirst),
            ("serial", Dates::Serial),
            ("seconds", Dates::Seconds),
        ];
        let found = ALL.into_iter().find(|&(name, _)| name == text);
        found.map(|(_, dates)| dates).ok_or_else(|| {
            let advice = crate::diagnostic::advice(text, ALL.into_iter().map(|(name, _)| name));
            format!(
                "there is no such way to read dates: {}",
                advice.unwrap_or_default()
            )
        })
    }
}

/// What a date means in each of the [`ORDERS`].
pub type Readings = [Option<Time>; 3];

pub enum Reading {
    Certain(Time),
    /// Only another date of the file can tell which it is.
    Ambiguous {
        readings: Readings,
        /// Its dots put the day first, if nothing tells otherwise.
        has_default: bool,
    },
}

/// Remembers how a file writes its times, so that one cannot be read unlike the others.
#[derive(Clone)]
pub struct TimeParser {
    /// Which of the [`ORDERS`] fit every date so far.
    orders: [bool; 3],
    /// "dates", or the unit of the numbers.
    notation: Option<&'static str>,
}

impl TimeParser {
    pub fn new(dates: Option<Dates>) -> Self {
        let is_given = ORDERS.iter().any(|it| dates == Some(it.0));
        Self {
            orders: ORDERS.map(|it| !is_given || dates == Some(it.0)),
            notation: None,
        }
    }

    /// Whether only one order of day, month and year is left.
    pub fn is_settled(&self) -> bool {
        self.orders.iter().filter(|&&fits| fits).count() == 1
    }

    /// The readings that fit every date so far.
    pub fn possible(&self, readings: Readings) -> impl Iterator<Item = Time> + use<> {
        let readings = readings.into_iter().zip(self.orders);
        readings.filter_map(|(time, fits)| time.filter(|_| fits))
    }

    /// The unit in which numbers were read, if the times are numbers.
    pub fn unit(&self) -> Option<&'static str> {
        self.notation.filter(|&it| it != "dates")
    }

    /// An error is the rest of a sentence that begins with the text.
    pub fn parse(&mut self, text: &str) -> Result<Reading, String> {
        let compact = compact_date(text).filter(|_| self.unit().is_none());
        let (reading, notation) = match (compact, number(text)) {
            (Some(time), _) => (Reading::Certain(time), "dates"),
            (None, Some((time, unit))) => (Reading::Certain(time), unit),
            (None, None) => (self.date(text)?, "dates"),
        };
        match *self.notation.get_or_insert(notation) {
            earlier if earlier == notation => Ok(reading),
            earlier => Err(format!("is not in {earlier}, as the times before it are")),
        }
    }

    fn date(&mut self, text: &str) -> Result<Reading, String> {
        let standard = DateTime::parse_from_rfc3339(text);
        let standard = standard.or_else(|_| DateTime::parse_from_rfc2822(text));
        let standard = standard.ok().and_then(|it| it.timestamp_nanos_opt());
        let time = standard.or_else(|| DATES.iter().find_map(|it| date_time(text, it)));
        if let Some(time) = time.or_else(|| git_date(text)) {
            return Ok(Reading::Certain(time));
        }
        let readings = readings(text).ok_or("is not a time that can be read")?;
        let mut possible = self.possible(readings);
        let Some(first) = possible.next() else {
            let order = ORDERS.iter().zip(readings).find(|it| it.1.is_some());
            let part = order.map_or("day", |(it, _)| it.1);
            return Err(format!(
                "has the {part} first, unlike the other dates or `--dates`"
            ));
        };
        self.orders = std::array::from_fn(|it| self.orders[it] && readings[it].is_some());
        if possible.all(|it| it == first) {
            return Ok(Reading::Certain(first));
        }
        let has_dots = text
            .trim_start_matches(|c: char| c.is_ascii_digit())
            .starts_with('.');
        Ok(Reading::Ambiguous {
            readings,
            has_default: has_dots && !self.orders[2],
        })
    }
}

/// Of a date that is all numbers, and does not begin with a long year.
fn readings(text: &str) -> Option<Readings> {
    // Those who put a short year first write two digits for it and for the month.
    let is_padded = text.split(['/', '-', '.']).take(2).all(|it| it.len() == 2);
    AMBIGUOUS_DATES.iter().find_map(|formats| {
        let [day, month, year] = std::array::from_fn(|it| date_time(text, formats.get(it)?));
        Some([day, month, year.filter(|_| is_padded)]).filter(|it| *it != [None; 3])
    })
}

fn git_date(text: &str) -> Option<Time> {
    let (local, zone) = NaiveDateTime::parse_and_remainder(text, GIT_DATE).ok()?;
    in_zone(local, zone)
}

/// What a number that was read as seconds means as a spreadsheet's date, if that is from 2000 to 2049.
pub fn serial_date(time: Time) -> Option<Time> {
    const DAY_OF_1970: Time = 25_569;
    let (second, millisecond) = (SECOND as Time, MILLISECOND as Time);
    let is_recent = (36_526..54_789).contains(&(time / second));
    let exact = is_recent.then(|| (time - DAY_OF_1970 * second) * 86_400)?;
    Some((exact + millisecond / 2) / millisecond * millisecond)
}

/// A date in this format, then perhaps a time of day, then perhaps a zone. The default zone is UTC.
fn date_time(text: &str, format: &str) -> Option<Time> {
    let (date, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
    let rest = rest.trim_start_matches(['T', ',', ' ']);
    // Python's logging puts a comma before the milliseconds.
    let rest = &*rest.replacen(',', ".", 1);
    let mut times = TIMES_OF_DAY.iter();
    let (time, zone) = match rest {
        "" => (NaiveTime::MIN, ""),
        _ => times.find_map(|format| NaiveTime::parse_and_remainder(rest, format).ok())?,
    };
    in_zone(date.and_time(time), zone)
}

fn in_zone(local: NaiveDateTime, zone: &str) -> Option<Time> {
    // `%Y` also takes a day or a short year, but such a year is too early to count in nanoseconds.
    let local = local.and_utc().timestamp_nanos_opt()?;
    local.checked_sub(i64::from(offset_seconds(zone)?) * 1_000_000_000)
}

fn offset_seconds(zone: &str) -> Option<i32> {
    let zone = zone.trim_start().trim_start_matches("GMT");
    let zone = zone.trim_start_matches("UTC").trim_end_matches(" UTC");
    if zone.is_empty() {
        return Some(0);
    }
    let mut parsed = Parsed::new();
    parse(&mut parsed, zone, StrftimeItems::new("%#z")).ok()?;
    parsed.offset()
}

/// ISO 8601 without its separators, which could be mistaken for a number.
fn compact_date(text: &str) -> Option<Time> {
    let text = text.trim_end_matches('Z');
    let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
    let format = match (whole.len(), whole.as_bytes().get(8), fraction) {
        (8, _, "") => None,
        (13, Some(b'T'), "") => Some("%Y%m%dT%H%M"),
        (15, Some(b'T'), _) => Some("%Y%m%dT%H%M%S%.f"),
        (12, _, "") => Some("%Y%m%d%H%M"),
        (14, _, _) => Some("%Y%m%d%H%M%S%.f"),
        (17, _, "") => Some("%Y%m%d%H%M%S%3f"),
        (20, _, "") => Some("%Y%m%d%H%M%S%6f"),
        _ => return None,
    };
    let date = match format {
        Some(format) => NaiveDateTime::parse_from_str(text, format),
        None => NaiveDate::parse_from_str(text, "%Y%m%d").map(NaiveDateTime::from),
    };
    let date = date.ok().filter(|it| (1970..2100).contains(&it.year()))?;
    date.and_utc().timestamp_nanos_opt()
}

/// The unit is the largest in which the number is a time before the year 2262.
fn number(text: &str) -> Option<(Time, &'static str)> {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    if !is_digits(whole) || !is_digits(fraction) {
        return None;
    }
    let whole: Time = whole.parse().ok()?;
    UNITS.into_iter().find_map(|(digits, unit)| {
        let decimals = fraction.bytes().chain(std::iter::repeat(b'0'));
        let time = decimals
            .take(digits as usize)
            .try_fold(whole, |time, digit| {
                time.checked_mul(10)?.checked_add((digit - b'0').into())
            });
        Some((time?, unit))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds(text: &str) -> Option<f64> {
        match TimeParser::new(None).parse(text) {
            Ok(Reading::Certain(time)) => Some((time / 1_000_000) as f64 / 1e3),
            _ => None,
        }
    }

    #[test]
    fn reads_every_spelling_of_one_time() {
        for text in [
            "2026-03-14T15:09:00Z",
            "2026-03-14T17:09:00+02:00",
            "2026-03-14 10:09:00-05",
            "2026-03-14 15:09:00 +0000 UTC",
            "2026-03-14 15:09 UTC",
            "2026/03/14 15:09:00.000",
            "14.03.2026, 15:09",
            "14/03/2026 15:09:00",
            "3/14/26 3:09 PM",
            "14 Mar 2026 15:09",
            "March 14, 2026 3:09:00 pm",
            "Sat, 14 Mar 2026 15:09:00 GMT",
            "20260314T150900Z",
            "20260314150900",
            "20260314150900.0",
            "202603141509",
            "20260314150900000",
            "14/Mar/26 3:09 PM",
            "2026-03-14 15:09:00,000",
            "Sat Mar 14 16:09:00 2026 +0100",
            "1773500940",
            "1773500940,0",
            "1773500940000",
            "1773500940000000",
            "1773500940000000000",
        ] {
            assert_eq!(seconds(text), Some(1_773_500_940.0), "{text}");
        }
        assert_eq!(seconds("12.345"), Some(12.345));
    }

    #[test]
    fn refuses_what_it_would_have_to_guess() {
        for text in [
            "01/02/2026",
            "26/03/14 10:00",
            "26-03-14",
            "26.03.14",
            "2026-02-30",
            "2026-03-14 15:09 CST",
            "15:09",
            "1.7735E+09",
            "0001-01-01T00:00:00Z",
            "99999999999999999999",
        ] {
            assert_eq!(seconds(text), None, "{text}");
        }
    }

    #[test]
    fn a_file_keeps_to_one_notation() {
        for [first, second] in [
            ["13/01/2026", "01/13/2026"],
            ["1773500940", "1773500940000"],
            ["2026-03-14", "2026"],
        ] {
            let mut parser = TimeParser::new(None);
            assert!(parser.parse(first).is_ok());
            assert!(parser.parse(second).is_err(), "{second}");
        }
    }
}
