//! Functions of strings. Their positions count characters.

use super::super::value::{NO_OVERLOAD, Outcome, Stop, Val, error};
use super::{require_room, unreadable};
use crate::pattern::{self, Matcher};
use crate::{Feature, KubernetesVersion};

pub(super) fn call<'a>(
    function: &str,
    text: &str,
    args: &[Val<'a>],
    version: KubernetesVersion,
) -> Outcome<'a> {
    Ok(match (function, args) {
        ("contains", [Val::String(part)]) => Val::Bool(text.contains(&**part)),
        ("startsWith", [Val::String(part)]) => Val::Bool(text.starts_with(&**part)),
        ("endsWith", [Val::String(part)]) => Val::Bool(text.ends_with(&**part)),
        ("lowerAscii", []) => Val::string(text.to_ascii_lowercase()),
        ("upperAscii", []) => Val::string(text.to_ascii_uppercase()),
        ("trim", []) => Val::string(text.trim()),
        ("strings.quote", []) => Val::string(quote(text)),
        ("charAt", [Val::Int(index)]) => {
            let rest = &text[offset(text, *index)?..];
            Val::string(&rest[..rest.ceil_char_boundary(1)])
        }
        ("substring", [Val::Int(start)]) => Val::string(&text[offset(text, *start)?..]),
        ("substring", [Val::Int(start), Val::Int(end)]) => {
            let part = text.get(offset(text, *start)?..offset(text, *end)?);
            Val::string(part.ok_or(error("a substring ends before it starts"))?)
        }
        ("indexOf", [Val::String(part)]) => position(text, text.find(&**part)),
        ("lastIndexOf", [Val::String(part)]) => position(text, text.rfind(&**part)),
        ("indexOf" | "lastIndexOf", [Val::String(part), Val::Int(from)]) => {
            if part.is_empty() {
                let most = if version.has(Feature::BoundedOffsets) {
                    text.chars().count() as i64
                } else {
                    i64::MAX
                };
                return Ok(Val::Int(most.min(*from)));
            }
            let start = match offset(text, *from) {
                Ok(start) if start < text.len() => start,
                Err(stop) if *from < 0 => return Err(stop),
                _ => return Ok(Val::Int(-1)),
            };
            let found = match function {
                "indexOf" => text[start..].find(&**part).map(|at| start + at),
                _ => text[..text.floor_char_boundary(start + part.len())].rfind(&**part),
            };
            position(text, found)
        }
        ("replace", [Val::String(old), Val::String(new), rest @ ..]) => {
            let most = limit(rest)?;
            let count = text.matches(&**old).take(most).count();
            require_room(count.saturating_mul(new.len()))?;
            Val::string(text.replacen(&**old, new, most))
        }
        ("split", [Val::String(separator), rest @ ..]) => split(text, separator, limit(rest)?),
        _ => return Err(NO_OVERLOAD),
    })
}

/// An optional last argument that limits a count, unless it is negative.
fn limit(args: &[Val<'_>]) -> Result<usize, Stop> {
    match args {
        [] => Ok(usize::MAX),
        [Val::Int(most)] => Ok(usize::try_from(*most).unwrap_or(usize::MAX)),
        _ => Err(NO_OVERLOAD),
    }
}

/// The byte at which a character starts. The end of the text counts as one.
fn offset(text: &str, index: i64) -> Result<usize, Stop> {
    let mut starts = text.char_indices().map(|(at, _)| at).chain([text.len()]);
    let found = usize::try_from(index).ok().and_then(|index| starts.nth(index));
    found.ok_or_else(|| error(format!("the index {index} is outside the string")))
}

fn position(text: &str, offset: Option<usize>) -> Val<'static> {
    offset.map_or(Val::Int(-1), |offset| Val::count(text[..offset].chars().count()))
}

fn split(text: &str, separator: &str, most: usize) -> Val<'static> {
    if !separator.is_empty() {
        return text.splitn(most, separator).map(Val::string).collect();
    }
    let starts: Vec<usize> = text.char_indices().map(|(at, _)| at).take(most).collect();
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    starts.iter().zip(ends).map(|(start, end)| Val::string(&text[*start..end])).collect()
}

pub(super) fn quote(text: &str) -> String {
    const ESCAPED: &str = "\x07\x08\x0c\n\r\t\x0b\\\"";
    let mut quoted = String::from('"');
    for c in text.chars() {
        match ESCAPED.find(c) {
            Some(at) => quoted.extend(["\\", &"abfnrtv\\\""[at..=at]]),
            None => quoted.push(c),
        }
    }
    quoted + "\""
}

/// `matches`, `find` and `findAll`.
pub(super) fn search(
    function: &str,
    args: &[Val<'_>],
    literal: Option<&Matcher>,
) -> Outcome<'static> {
    let [Val::String(text), Val::String(regex), rest @ ..] = args else { return Err(NO_OVERLOAD) };
    let compiled;
    let matcher = match literal {
        Some(matcher) => matcher,
        None => {
            let pattern =
                pattern::parse(regex).map_err(|_| unreadable(regex, "regular expression"))?;
            compiled = pattern
                .matcher()
                .ok_or(Stop::Unsupported("its regular expression is too large"))?;
            &compiled
        }
    };
    Ok(match function {
        "matches" => Val::Bool(matcher.is_match(text)),
        "find" => Val::string(matcher.find(text).map_or("", |found| found.as_str())),
        _ => matcher
            .find_iter(text)
            .take(limit(rest)?)
            .map(|found| Val::string(found.as_str()))
            .collect(),
    })
}
