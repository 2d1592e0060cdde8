//! Dates, times and durations in Go's syntax.

#![cfg_attr(not(feature = "cel"), allow(dead_code))]

use super::{fits_mask, is_digits, split_digits};

pub(crate) const MICROSECOND: i64 = 1000;
pub(crate) const MILLISECOND: i64 = 1000 * MICROSECOND;
pub(crate) const SECOND: i64 = 1000 * MILLISECOND;
pub(crate) const MINUTE: i64 = 60 * SECOND;
pub(crate) const HOUR: i64 = 60 * MINUTE;

#[derive(Clone, Copy)]
pub(crate) struct Date {
    pub year: i16,
    pub month: i8,
    pub day: i8,
}

impl Date {
    pub fn parse(text: &str) -> Option<Self> {
        if !fits_mask(text, "0000-00-00") {
            return None;
        }
        let year: i16 = text[..4].parse().ok()?;
        let (month, day) = (text[5..7].parse().ok()?, text[8..].parse().ok()?);
        let is_leap_year = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let days = match month {
            2 => 28 + i8::from(is_leap_year),
            4 | 6 | 9 | 11 => 30,
            1..=12 => 31,
            _ => return None,
        };
        (1..=days).contains(&day).then_some(Self { year, month, day })
    }
}

/// A time of RFC 3339.
#[derive(Clone, Copy)]
pub(crate) struct DateTime {
    pub date: Date,
    pub nanoseconds_of_day: i64,
    pub offset_seconds: i32,
}

/// `15:04:05` at the start of `text` as nanoseconds, and the rest.
fn clock(text: &str) -> Option<(i64, &str)> {
    let (digits, rest) = text.split_at_checked(8).filter(|(at, _)| fits_mask(at, "00:00:00"))?;
    let part =
        |at: usize, limit| digits[at..at + 2].parse().ok().filter(|part: &i64| *part < limit);
    Some((part(0, 24)? * HOUR + part(3, 60)? * MINUTE + part(6, 60)? * SECOND, rest))
}

impl DateTime {
    /// What Go's `time.Parse` takes: also an hour of one digit, and a comma before the fraction.
    pub fn parse(text: &str) -> Option<Self> {
        let (date, time) = text.split_once('T')?;
        let time = if time.find(':') == Some(1) { format!("0{time}") } else { time.to_owned() };
        let (mut nanoseconds_of_day, mut zone) = clock(&time)?;
        if let Some(rest) = zone.strip_prefix(['.', ',']) {
            let fraction;
            (fraction, zone) = Some(split_digits(rest)).filter(|(digits, _)| !digits.is_empty())?;
            nanoseconds_of_day += format!("{fraction:0<9.9}").parse::<i64>().ok()?;
        }
        let offset_seconds = match zone.strip_prefix(['+', '-']) {
            Some(offset) if fits_mask(offset, "00:00") => {
                let hours: i32 = offset[..2].parse().ok().filter(|hours| *hours <= 24)?;
                let minutes: i32 = offset[3..].parse().ok().filter(|minutes| *minutes <= 60)?;
                (hours * 60 + minutes) * if zone.starts_with('-') { -60 } else { 60 }
            }
            _ if zone == "Z" => 0,
            _ => return None,
        };
        Some(Self { date: Date::parse(date)?, nanoseconds_of_day, offset_seconds })
    }
}

/// `format: date-time`, which is looser: it ignores case and all after a second `t`, and takes any
/// offset, and any character before the fraction.
pub(super) fn is_date_time(text: &str) -> bool {
    let mut parts = text.split(['T', 't']);
    let (Some(_), Some((_, rest))) =
        (parts.next().and_then(Date::parse), parts.next().and_then(clock))
    else {
        return false;
    };
    let before_offset = || {
        let (fraction, offset) = rest.split_at_checked(rest.len().checked_sub(6)?)?;
        fits_mask(offset.strip_prefix(['+', '-'])?, "00:00").then_some(fraction)
    };
    let Some(fraction) = rest.strip_suffix(['Z', 'z']).or_else(before_offset) else { return false };
    fraction.is_empty() || fraction.strip_prefix(|c| c != '\n').is_some_and(is_digits)
}

/// The nanoseconds of a duration such as `-1h30.5m`.
pub(crate) fn duration(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let mut total: i128 = 0;
    loop {
        let (whole, after) = split_digits(rest);
        let (fraction, after) = after.strip_prefix('.').map_or(("", after), split_digits);
        let unit;
        (unit, rest) = after
            .split_at(after.find(|c: char| c.is_ascii_digit() || c == '.').unwrap_or(after.len()));
        let unit = match unit {
            _ if whole.is_empty() && fraction.is_empty() => return None,
            "ns" => 1,
            "us" | "µs" | "μs" => MICROSECOND,
            "ms" => MILLISECOND,
            "s" => SECOND,
            "m" => MINUTE,
            "h" => HOUR,
            _ => return None,
        };
        let whole: u64 = if whole.is_empty() { 0 } else { whole.parse().ok()? };
        // Go scales the fraction as a float, which decides the last digit.
        let fraction = &fraction[..fraction.len().min(18)];
        let scale = unit as f64 / 10_f64.powi(fraction.len() as i32);
        let part = fraction.parse::<u64>().unwrap_or(0) as f64 * scale;
        total = total.checked_add(i128::from(whole) * i128::from(unit) + part as i128)?;
        if rest.is_empty() {
            return (if text.starts_with('-') { -total } else { total }).try_into().ok();
        }
    }
}

/// Each unit of a loose duration: its short names, how its long name starts, and its length.
const LOOSE_UNITS: &[(&[&str], &str, i64)] = &[
    (&["ns"], "nano", 1),
    (&["us", "µs"], "micro", MICROSECOND),
    (&["ms"], "milli", MILLISECOND),
    (&["s"], "sec", SECOND),
    (&["m"], "min", MINUTE),
    (&["h", "hr"], "hour", HOUR),
    (&["d"], "day", 24 * HOUR),
    (&["w", "wk"], "week", 7 * 24 * HOUR),
];

/// `format: duration`, which also takes any text with a number and a unit in it, such as `3 days`.
pub(crate) fn loose_duration(text: &str) -> Option<i64> {
    if let Some(exact) = duration(text) {
        return Some(exact);
    }
    let (mut total, mut rest): (Option<i64>, _) = (None, text);
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let (count, after) = split_digits(&rest[start..]);
        let after = after.trim_ascii_start();
        rest = after.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == 'µ');
        let word = after[..after.len() - rest.len()].to_ascii_lowercase();
        if word.is_empty() {
            continue;
        }
        let count: i64 = count.parse().ok()?;
        for (short, long, length) in LOOSE_UNITS {
            if short.contains(&word.as_str()) || word.starts_with(long) {
                total = Some(total.unwrap_or(0).wrapping_add(count.wrapping_mul(*length)));
            }
        }
    }
    total
}
