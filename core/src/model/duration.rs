//! Lengths of time, as files and flags spell them.

use std::fmt;
use std::str::FromStr;

use crate::limits::DURATION_MILLIS_MAX;

const UNITS: [(&str, u64); 5] = [
    ("d", 86_400_000),
    ("h", 3_600_000),
    ("m", 60_000),
    ("s", 1_000),
    ("ms", 1),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duration {
    pub millis: u64,
}

/// A length of time that is drawn uniformly, both ends included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DurationRange {
    pub shortest: Duration,
    pub longest: Duration,
}

impl DurationRange {
    pub const fn from_millis(shortest: u64, longest: u64) -> Self {
        Self {
            shortest: Duration { millis: shortest },
            longest: Duration { millis: longest },
        }
    }
}

/// Reads `250ms`, `1.5s` and `2m39s`.
impl FromStr for Duration {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut rest = text.trim();
        let mut millis = 0_u128;
        loop {
            let digits = rest.find(|c: char| !c.is_ascii_digit() && c != '.');
            let (number, tail) = rest.split_at(digits.unwrap_or(rest.len()));
            let letters = tail.find(|c: char| c.is_ascii_digit());
            let (unit, tail) = tail.split_at(letters.unwrap_or(tail.len()));
            millis += part_millis(number, unit.trim())
                .map_err(|cause| format!("`{text}` is not a duration: {cause}"))?;
            rest = tail;
            if rest.is_empty() {
                break;
            }
        }
        match u64::try_from(millis) {
            Ok(millis) if millis <= DURATION_MILLIS_MAX => Ok(Self { millis }),
            _ => Err(format!(
                "`{text}` is over the limit of 3650d for a duration"
            )),
        }
    }
}

fn part_millis(number: &str, unit: &str) -> Result<u128, &'static str> {
    const SHAPE: &str = "write a number and one of the units ms, s, m, h and d, as in `30s`";
    let (_, unit_millis) = UNITS.iter().find(|(name, _)| *name == unit).ok_or(SHAPE)?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits: u64 = format!("{whole}{fraction}").parse().map_err(|_| SHAPE)?;
    let scale = 10_u128.checked_pow(fraction.len() as u32).ok_or(SHAPE)?;
    let scaled = u128::from(digits) * u128::from(*unit_millis);
    if scaled % scale != 0 {
        return Err("it must be a whole number of milliseconds");
    }
    Ok(scaled / scale)
}

impl FromStr for DurationRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (shortest, longest) = text.split_once("..").unwrap_or((text, text));
        let (shortest, longest) = (shortest.parse()?, longest.parse()?);
        if shortest > longest {
            return Err(format!(
                "`{text}` runs backwards: write `{longest}..{shortest}`"
            ));
        }
        Ok(Self { shortest, longest })
    }
}

/// Uses the largest unit that leaves no remainder.
impl fmt::Display for Duration {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fits = |size: u64| self.millis >= size && self.millis.is_multiple_of(size);
        match UNITS.iter().find(|(_, size)| fits(*size)) {
            Some((unit, size)) => write!(formatter, "{}{unit}", self.millis / size),
            None => formatter.write_str("0s"),
        }
    }
}

impl fmt::Display for DurationRange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.shortest == self.longest {
            return self.shortest.fmt(formatter);
        }
        write!(formatter, "{}..{}", self.shortest, self.longest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_spelling() {
        let spellings = [
            ("250ms", 250),
            ("1.5s", 1_500),
            ("2m39s", 159_000),
            ("2m 39s", 159_000),
            ("14d", 1_209_600_000),
            ("0s", 0),
        ];
        for (text, millis) in spellings {
            assert_eq!(text.parse(), Ok(Duration { millis }), "{text}");
        }
    }

    #[test]
    fn refuses_what_it_would_have_to_guess() {
        for text in [
            "",
            "30",
            "s",
            "1,5s",
            "-1s",
            "0.5ms",
            "1.2.3s",
            "3651d",
            "5 minutes",
        ] {
            assert!(text.parse::<Duration>().is_err(), "{text}");
        }
        assert!("90s..30s".parse::<DurationRange>().is_err());
    }

    #[test]
    fn prints_what_it_reads() {
        for text in ["30s..90s", "5m", "0s..1500ms", "2h..3d"] {
            assert_eq!(text.parse::<DurationRange>().unwrap().to_string(), text);
        }
    }
}
