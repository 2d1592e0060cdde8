//! Timestamps, and the parts of them and of durations.

use jiff::SignedDuration;
use jiff::civil::{self, DateTime};

use super::super::value::{NO_OVERLOAD, Outcome, Stop, Val, error};
use super::unreadable;
use crate::format::time::{self, HOUR, MILLISECOND, MINUTE, SECOND};
use crate::{Feature, KubernetesVersion};

const START_OF_1970: DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

#[derive(Clone, Copy)]
pub(in crate::cel::run) struct Timestamp {
    /// Since 1970. Seconds and nanoseconds apart keep a value small.
    seconds: i64,
    nanoseconds: u32,
    /// That with which it was written, which `string()` keeps.
    offset_seconds: i32,
}

impl Timestamp {
    pub const EPOCH: Self = Self { seconds: 0, nanoseconds: 0, offset_seconds: 0 };
    /// CEL's times run from the year 1 to the year 9999.
    pub const FIRST: i128 = -62_135_596_800 * SECOND as i128;
    const END: i128 = 253_402_300_800 * SECOND as i128;

    fn at(instant: i128, offset_seconds: i32) -> Self {
        let seconds = instant.div_euclid(SECOND.into()) as i64;
        Self { seconds, nanoseconds: instant.rem_euclid(SECOND.into()) as u32, offset_seconds }
    }

    pub fn of(time: time::DateTime) -> Self {
        let midnight = civil::datetime(time.date.year, time.date.month, time.date.day, 0, 0, 0, 0);
        let since_midnight = time.nanoseconds_of_day - i64::from(time.offset_seconds) * SECOND;
        let instant =
            midnight.duration_since(START_OF_1970).as_nanos() + i128::from(since_midnight);
        Self::at(instant, time.offset_seconds)
    }

    /// In nanoseconds since 1970.
    pub fn instant(self) -> i128 {
        i128::from(self.seconds) * i128::from(SECOND) + i128::from(self.nanoseconds)
    }

    pub fn shifted(self, nanoseconds: i128) -> Outcome<'static> {
        let instant = self.instant() + nanoseconds;
        match (Self::FIRST..Self::END).contains(&instant) {
            true => Ok(Val::Timestamp(Self::at(instant, self.offset_seconds))),
            false => Err(error("a timestamp is out of range")),
        }
    }

    fn on_clock(self, offset_seconds: i32) -> Result<DateTime, Stop> {
        let seconds = self.seconds + i64::from(offset_seconds);
        let since_1970 = SignedDuration::new(seconds, self.nanoseconds as i32);
        START_OF_1970
            .checked_add(since_1970)
            .map_err(|_| Stop::Unsupported("it has a time after the year 9999"))
    }

    pub fn text(self) -> Result<String, Stop> {
        let (clock, minutes) =
            (self.on_clock(self.offset_seconds)?, self.offset_seconds.abs() / 60);
        let sign = if self.offset_seconds < 0 { '-' } else { '+' };
        Ok(match minutes {
            0 => format!("{clock}Z"),
            _ => format!("{clock}{sign}{:02}:{:02}", minutes / 60, minutes % 60),
        })
    }

    /// `zone` is an offset such as `-03:30`, or a name of the tz database.
    fn offset_in(self, zone: &str, version: KubernetesVersion) -> Option<i32> {
        if let Some((hours, minutes)) = zone.split_once(':') {
            let (hours, minutes) = (hours.parse::<i16>().ok()?, minutes.parse::<i16>().ok()?);
            let is_bounded = (-23..=23).contains(&hours) && (0..=59).contains(&minutes);
            if !is_bounded && version.has(Feature::BoundedOffsets) {
                return None;
            }
            let minutes = i32::from(minutes) * if zone.starts_with('-') { -1 } else { 1 };
            return Some((i32::from(hours) * 60 + minutes) * 60);
        }
        if matches!(zone, "" | "Local") {
            return Some(0);
        }
        // Go minds the case of a name, and jiff does not.
        let rules =
            jiff::tz::TimeZone::get(zone).ok().filter(|rules| rules.iana_name() == Some(zone))?;
        let instant = jiff::Timestamp::from_second(self.seconds).unwrap_or(jiff::Timestamp::MAX);
        Some(rules.to_offset(instant).seconds())
    }
}

pub(super) fn call(
    function: &str,
    args: &[Val<'_>],
    version: KubernetesVersion,
) -> Outcome<'static> {
    let clock = match args {
        [Val::Timestamp(time)] => time.on_clock(0)?,
        [Val::Timestamp(time), Val::String(zone)] => time.on_clock(
            time.offset_in(zone, version).ok_or_else(|| unreadable(zone, "time zone"))?,
        )?,
        [Val::Duration(length)] => {
            let unit = match function {
                "getHours" => HOUR,
                "getMinutes" => MINUTE,
                "getSeconds" => SECOND,
                "getMilliseconds" => MILLISECOND,
                _ => return Err(NO_OVERLOAD),
            };
            return Ok(Val::Int(length / unit));
        }
        _ => return Err(NO_OVERLOAD),
    };
    let part: i16 = match function {
        "getFullYear" => clock.year(),
        "getMonth" => (clock.month() - 1).into(),
        "getDayOfYear" => clock.day_of_year() - 1,
        "getDayOfMonth" => (clock.day() - 1).into(),
        "getDate" => clock.day().into(),
        "getDayOfWeek" => clock.weekday().to_sunday_zero_offset().into(),
        "getHours" => clock.hour().into(),
        "getMinutes" => clock.minute().into(),
        "getSeconds" => clock.second().into(),
        "getMilliseconds" => clock.millisecond(),
        _ => return Err(NO_OVERLOAD),
    };
    Ok(Val::Int(part.into()))
}
