//! The functions on text that the stubs leave to Rust's own.

use std::net::{IpAddr, SocketAddr};

use serde_json::Value;

/// At most how many bytes a call makes.
pub(super) fn cost(name: &str, arguments: &[Value]) -> usize {
    let text = |index: usize| arguments.get(index).and_then(Value::as_str).unwrap_or_default();
    match name {
        "repeat" => text(0).len().saturating_mul(
            arguments[1].as_u64().and_then(|times| times.try_into().ok()).unwrap_or(usize::MAX),
        ),
        "text_replace" => text(0).matches(text(1)).count().saturating_mul(text(2).len()),
        "matches_ascii" => text(0).len().saturating_mul(text(1).len()) / 16,
        _ => 0,
    }
}

/// `None` for a function that is not known, and where Rust's would panic.
pub(super) fn apply(name: &str, arguments: &[Value]) -> Option<Value> {
    let number = |index: usize| usize::try_from(arguments.get(index)?.as_u64()?).ok();
    let (text, other) = (
        arguments.first()?.as_str()?,
        arguments.get(1).and_then(Value::as_str).unwrap_or_default(),
    );
    let first = text.chars().next().unwrap_or_default();
    Some(match name {
        "len" => text.len().into(),
        "trim" => text.trim().into(),
        "trim_start" => text.trim_start().into(),
        "trim_end" => text.trim_end().into(),
        "to_lowercase" => text.to_lowercase().into(),
        "to_uppercase" => text.to_uppercase().into(),
        "to_ascii_lowercase" => text.to_ascii_lowercase().into(),
        "to_ascii_uppercase" => text.to_ascii_uppercase().into(),
        "repeat" => text.repeat(number(1)?).into(),
        "is_ascii" => text.is_ascii().into(),
        // The small engine knows no Unicode classes, and agrees with the full one on ASCII.
        "matches_ascii" => {
            let pattern =
                regex_lite::Regex::new(text).ok().filter(|_| text.is_ascii() && other.is_ascii());
            pattern.map(|pattern| pattern.is_match(other)).into()
        }
        "as_bytes" => text.as_bytes().into(),
        "is_alphabetic" => first.is_alphabetic().into(),
        "is_alphanumeric" => first.is_alphanumeric().into(),
        "is_lowercase" => first.is_lowercase().into(),
        "is_uppercase" => first.is_uppercase().into(),
        "is_whitespace" => first.is_whitespace().into(),
        "text_joined" => [text, other].concat().into(),
        "text_between" => text.get(number(1)?..number(2)?)?.into(),
        "text_chars" => text.chars().map(String::from).collect(),
        "text_lines" => text.lines().collect(),
        "text_words" => text.split_whitespace().collect(),
        "text_find" => text.find(other).into(),
        "text_rfind" => text.rfind(other).into(),
        "text_split" => text.splitn(number(2)?, other).collect(),
        "text_replace" => text.replace(other, arguments.get(2)?.as_str()?).into(),
        "text_strip_prefix" => text.strip_prefix(other).into(),
        "text_strip_suffix" => text.strip_suffix(other).into(),
        "parse_json" => serde_json::from_str(text).ok()?,
        "usual_ip_address" => text.parse::<IpAddr>().ok().map(|address| address.to_string()).into(),
        "usual_socket_address" => {
            text.parse::<SocketAddr>().ok().map(|address| address.to_string()).into()
        }
        "usual_version" => {
            semver::Version::parse(text).ok().map(|version| version.to_string()).into()
        }
        _ => return None,
    })
}
