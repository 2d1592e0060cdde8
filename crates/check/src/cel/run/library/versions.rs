//! Semantic versions.

use semver::Version;

use super::super::value::{NO_OVERLOAD, Outcome, Val};
use super::{comparison, unreadable};

/// With no `v` and no zeros in front, and with all three numbers.
fn normalized(text: &str) -> Option<String> {
    let trim = |part: &str| match part.trim_start_matches('0') {
        _ if part.len() < 2 => part.to_owned(),
        rest if rest.starts_with(|c: char| c.is_ascii_digit()) => rest.to_owned(),
        rest => format!("0{rest}"),
    };
    let mut parts: Vec<String> =
        text.strip_prefix('v').unwrap_or(text).splitn(3, '.').map(trim).collect();
    if parts.len() < 3 && parts.last()?.contains(['+', '-']) {
        return None;
    }
    parts.resize(3, "0".to_owned());
    Some(parts.join("."))
}

pub(super) fn call(function: &str, args: &[Val<'_>]) -> Outcome<'static> {
    let (text, parsed) = match (function, args) {
        ("major", [Val::Semver(version)]) => return Ok(Val::Int(version.major as i64)),
        ("minor", [Val::Semver(version)]) => return Ok(Val::Int(version.minor as i64)),
        ("patch", [Val::Semver(version)]) => return Ok(Val::Int(version.patch as i64)),
        (_, [Val::Semver(a), Val::Semver(b)]) => return comparison(function, a.cmp_precedence(b)),
        (_, [Val::String(text)] | [Val::String(text), Val::Bool(false)]) => {
            (text, Version::parse(text).ok())
        }
        (_, [Val::String(text), Val::Bool(true)]) => {
            (text, normalized(text).and_then(|text| Version::parse(&text).ok()))
        }
        _ => return Err(NO_OVERLOAD),
    };
    let is_too_large =
        |part: &str| part.bytes().all(|it| it.is_ascii_digit()) && part.parse::<u64>().is_err();
    let parsed = parsed.filter(|it| it.pre.is_empty() || !it.pre.split('.').any(is_too_large));
    match function {
        "isSemver" => Ok(Val::Bool(parsed.is_some())),
        _ => Ok(Val::Semver(parsed.ok_or_else(|| unreadable(text, "semantic version"))?.into())),
    }
}
