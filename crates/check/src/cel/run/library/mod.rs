//! The functions of CEL and of Kubernetes' libraries. `../../functions.rs` has their types.

mod conversions;
mod formatting;
mod lists;
mod named_formats;
mod network;
mod operators;
mod quantity;
mod strings;
mod time;
mod versions;

pub(super) use named_formats::NamedFormat;
pub(super) use network::Cidr;
pub(super) use operators::part;
pub(super) use quantity::Quantity;
pub(super) use time::Timestamp;

use super::value::{NO_OVERLOAD, Outcome, Stop, Val, error};
use crate::KubernetesVersion;
use crate::pattern::Matcher;

/// A rule can double a string for little cost, and so fill any memory.
const LONGEST_STRING: usize = 64 << 20;

fn require_room(bytes: usize) -> Result<(), Stop> {
    let too_long = Stop::Unsupported("it makes a string of more than 64 MiB");
    if bytes > LONGEST_STRING { Err(too_long) } else { Ok(()) }
}

/// A function may take its arguments apart. `matcher` is its regular expression, if that is a literal.
pub(super) fn call<'a>(
    function: &str,
    args: &mut [Val<'a>],
    matcher: Option<&Matcher>,
    version: KubernetesVersion,
) -> Outcome<'a> {
    if !function.starts_with(char::is_alphabetic) {
        return operators::call(function, args);
    }
    match (function, &*args) {
        ("size", [value]) => value.size().map(Val::count).ok_or(NO_OVERLOAD),
        ("dyn", [value]) => Ok(value.clone()),
        ("type", [value]) => Ok(Val::Type(value.type_name())),
        ("bool" | "bytes" | "double" | "duration" | "int" | "timestamp" | "uint", [value]) => {
            conversions::convert(function, value)
        }
        ("string", [value]) => conversions::text(value).map(Val::string),
        ("optional.none", []) => Ok(Val::Optional(None)),
        ("optional.of", [value]) => Ok(Val::optional(Some(value.clone()))),
        ("optional.ofNonZeroValue", [value]) => {
            Ok(Val::optional((!is_zero(value)).then(|| value.clone())))
        }
        ("hasValue", [Val::Optional(inner)]) => Ok(Val::Bool(inner.is_some())),
        ("value", [Val::Optional(inner)]) => {
            inner.as_deref().cloned().ok_or(error("`value()` is called on an empty optional"))
        }
        ("includes", [Val::List(_), _]) => lists::call(function, args),
        ("includes", [value, other]) => super::compare::surely_equals(value, other).map(Val::Bool),
        ("matches" | "find" | "findAll", _) => strings::search(function, args, matcher),
        ("format", [Val::String(template), Val::List(values)]) => {
            formatting::fill(template, values)
        }
        ("url" | "isURL" | "ip" | "isIP" | "ip.isCanonical" | "cidr" | "isCIDR", _)
        | (_, [Val::Url(_) | Val::Ip(_) | Val::Cidr(_), ..]) => network::call(function, args),
        ("quantity" | "isQuantity", _) | (_, [Val::Quantity(_), ..]) => {
            quantity::call(function, args)
        }
        ("semver" | "isSemver", _) | (_, [Val::Semver(_), ..]) => versions::call(function, args),
        ("format.named", _) | (_, [] | [Val::Format(_), ..]) => named_formats::call(function, args),
        ("lists.range", _) | (_, [Val::List(_), ..]) => lists::call(function, args),
        (_, [Val::Timestamp(_) | Val::Duration(_), ..]) => time::call(function, args, version),
        (_, [Val::String(text), rest @ ..]) => strings::call(function, text, rest, version),
        _ => Err(NO_OVERLOAD),
    }
}

/// The server never counts a list or a map of the object as zero.
fn is_zero(value: &Val<'_>) -> bool {
    use super::collections::{List, Map};
    match value {
        Val::Null | Val::Bool(false) | Val::Int(0) | Val::Uint(0) | Val::Duration(0) => true,
        Val::Double(number) => *number == 0.0,
        Val::Timestamp(time) => time.instant() == Timestamp::FIRST,
        Val::List(List { schema: Some(_), .. }) | Val::Map(Map::Stored { schema: Some(_), .. }) => {
            false
        }
        _ => value.size() == Some(0),
    }
}

/// `compareTo`, `isLessThan` and `isGreaterThan`.
fn comparison(function: &str, order: std::cmp::Ordering) -> Outcome<'static> {
    match function {
        "compareTo" => Ok(Val::Int(order as i64)),
        "isLessThan" => Ok(Val::Bool(order.is_lt())),
        "isGreaterThan" => Ok(Val::Bool(order.is_gt())),
        _ => Err(NO_OVERLOAD),
    }
}

fn unreadable(text: &str, what: &str) -> Stop {
    error(format!("`{text:.60}` is no {what}"))
}
