//! `int()`, `string()` and their like.

use super::super::value::{NO_OVERLOAD, Outcome, Stop, Val, error};
use super::{Timestamp, unreadable};
use crate::format::time::{self, SECOND};

pub(super) fn convert<'a>(target: &str, value: &Val<'a>) -> Outcome<'a> {
    let converted = match (target, value) {
        ("bool", Val::Bool(_))
        | ("bytes", Val::Bytes(_))
        | ("double", Val::Double(_))
        | ("duration", Val::Duration(_))
        | ("int", Val::Int(_))
        | ("timestamp", Val::Timestamp(_))
        | ("uint", Val::Uint(_)) => Some(value.clone()),
        (_, Val::String(text)) => return parse(target, text),
        ("double", &Val::Int(number)) => Some(Val::Double(number as f64)),
        ("double", &Val::Uint(number)) => Some(Val::Double(number as f64)),
        ("int", &Val::Uint(number)) => number.try_into().ok().map(Val::Int),
        ("int", &Val::Double(number)) => {
            (number.abs() < i64::MAX as f64).then_some(Val::Int(number as i64))
        }
        ("int", &Val::Duration(length)) => Some(Val::Int(length)),
        ("int", Val::Timestamp(time)) => {
            Some(Val::Int(time.instant().div_euclid(SECOND.into()) as i64))
        }
        ("uint", &Val::Int(number)) => number.try_into().ok().map(Val::Uint),
        ("uint", &Val::Double(number)) => {
            (0.0..u64::MAX as f64).contains(&number).then_some(Val::Uint(number as u64))
        }
        ("timestamp", &Val::Int(seconds)) => {
            return Timestamp::EPOCH.shifted(i128::from(seconds) * i128::from(SECOND));
        }
        _ => return Err(NO_OVERLOAD),
    };
    converted.ok_or_else(|| error(format!("a number does not fit `{target}`")))
}

fn parse(target: &str, text: &str) -> Outcome<'static> {
    let parsed = match (target, text) {
        ("bool", "1" | "t" | "T" | "true" | "True" | "TRUE") => Some(Val::Bool(true)),
        ("bool", "0" | "f" | "F" | "false" | "False" | "FALSE") => Some(Val::Bool(false)),
        ("bytes", _) => Some(Val::Bytes(text.as_bytes().into())),
        ("double", _) => double(text)?.map(Val::Double),
        ("duration", _) => time::duration(text).map(Val::Duration),
        ("int", _) => text.parse().ok().map(Val::Int),
        ("uint", _) if !text.starts_with('+') => text.parse().ok().map(Val::Uint),
        ("timestamp", _) => {
            time::DateTime::parse(text).and_then(|time| Timestamp::of(time).shifted(0).ok())
        }
        _ => None,
    };
    parsed.ok_or_else(|| unreadable(text, target))
}

fn double(text: &str) -> Result<Option<f64>, Stop> {
    let unsigned = text.trim_start_matches(['+', '-']);
    if unsigned.starts_with("0x") && unsigned.contains('p') {
        return Err(Stop::Unsupported("it reads a hexadecimal float"));
    }
    // Go refuses a number that is too large, and a sign before NaN.
    let is_taken = |number: &f64| match number.is_nan() {
        true => unsigned == text,
        false => number.is_finite() || unsigned.starts_with(['i', 'I']),
    };
    Ok(crdgen_base::go::float(text).filter(is_taken))
}

pub(super) fn text(value: &Val<'_>) -> Result<String, Stop> {
    Ok(match value {
        Val::Bool(flag) => flag.to_string(),
        Val::Int(number) => number.to_string(),
        Val::Uint(number) => number.to_string(),
        Val::Double(number) => shortest(*number),
        Val::String(text) => str::to_owned(text),
        Val::Bytes(bytes) => {
            str::from_utf8(bytes).map_err(|_| error("the bytes are not UTF-8"))?.to_owned()
        }
        Val::Duration(length) => {
            format!("{}s", (length / SECOND) as f64 + (length % SECOND) as f64 / SECOND as f64)
        }
        Val::Timestamp(time) => time.text()?,
        Val::Ip(address) => address.to_string(),
        Val::Cidr(cidr) => format!("{}/{}", cidr.address, cidr.length),
        _ => return Err(NO_OVERLOAD),
    })
}

/// Go's `%g`.
fn shortest(number: f64) -> String {
    let scientific = format!("{number:e}");
    let parts =
        scientific.split_once('e').and_then(|(digits, power)| Some((digits, power.parse().ok()?)));
    match parts {
        Some((_, -4..6_i32)) => number.to_string(),
        Some((digits, power)) => format!("{digits}e{power:+03}"),
        None if number.is_nan() => "NaN".to_owned(),
        None => if number > 0.0 { "+Inf" } else { "-Inf" }.to_owned(),
    }
}
