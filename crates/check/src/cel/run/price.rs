//! What a call costs when it runs. `../call_cost.rs` has the estimate that comes before.

use super::program::{Call, Pricing};
use super::value::Val;
use crate::cel::call_cost::{NEW_LIST, PASS, scale, search};

fn size(value: &Val<'_>) -> u64 {
    match value {
        Val::Optional(Some(inner)) => size(inner),
        Val::Ip(address) if address.is_ipv4() => 4,
        Val::Ip(_) => 16,
        Val::Cidr(cidr) => u64::from(cidr.length).div_ceil(8),
        _ => value.size().unwrap_or(1) as u64,
    }
}

/// A pass over all that a value holds.
fn traversal(value: &Val<'_>) -> u64 {
    let of_bytes = |length: usize| (length as f64 * PASS) as u64;
    let of_part = |part: Result<Val<'_>, _>| part.map_or(1, |part| traversal(&part));
    match value {
        Val::String(text) => of_bytes(text.len()),
        Val::Bytes(bytes) => of_bytes(bytes.len()),
        Val::List(list) => list.iter().map(of_part).sum(),
        Val::Map(map) => {
            map.entries().into_iter().map(|(key, value)| traversal(&key) + of_part(value)).sum()
        }
        _ => 1,
    }
}

/// Each item is compared with each.
fn self_comparison(list: &Val<'_>) -> u64 {
    let Val::List(items) = list else { return 1 };
    let has_text = matches!(items.iter().next(), Some(Ok(Val::String(_) | Val::Bytes(_))));
    let factor = if has_text { 2.0 + PASS } else { 2.0 };
    (size(list).pow(2) as f64 * factor) as u64 + NEW_LIST
}

/// It is paid before the call, so that no call does more work than the limit allows.
pub(super) fn of_arguments(call: &Call, args: &[Val<'_>]) -> u64 {
    match call.pricing {
        Pricing::Free => 0,
        Pricing::ByName => by_name(call, args).unwrap_or(1),
        Pricing::ByOverload => by_name(call, args).unwrap_or_else(|| by_overload(call, args)),
    }
}

pub(super) fn of_result(call: &Call, result: &Val<'_>) -> u64 {
    match call.function {
        "join" => scale(size(result), 2.0 * PASS),
        "slice" | "reverse" => size(result),
        _ => 0,
    }
}

/// Kubernetes' own prices.
fn by_name(call: &Call, args: &[Val<'_>]) -> Option<u64> {
    let pass = |index: usize| scale(size(&args[index]), PASS);
    Some(match (call.function, args) {
        ("_==_", [Val::Ip(_) | Val::Cidr(_), _]) => 1,
        ("isSorted" | "sum" | "max" | "min" | "indexOf" | "lastIndexOf" | "includes", _) => {
            traversal(&args[0])
        }
        ("ip", [Val::Cidr(_)]) => 1,
        ("url" | "lowerAscii" | "upperAscii" | "substring" | "trim", _) => pass(0),
        ("ip" | "isIP" | "cidr" | "isCIDR" | "quantity" | "isQuantity", _) => pass(0),
        ("semver" | "isSemver", _) => pass(0),
        ("replace" | "split" | "ip.isCanonical", _) => scale(size(&args[0]), 2.0 * PASS),
        ("join", _) => 0,
        ("find" | "findAll", _) => search(size(&args[0]), size(&args[1])),
        (name @ ("containsIP" | "containsCIDR"), [cidr, other]) => {
            let parses = matches!(other, Val::String(_)) && call.pricing == Pricing::ByOverload;
            let masking = if name == "containsCIDR" { pass(0) + 1 } else { 0 };
            scale(2 * size(cidr), PASS) + masking + if parses { pass(1) } else { 0 }
        }
        ("validate", [Val::Format(format), text]) => search(size(text), format.regex_length),
        _ => return None,
    })
}

/// cel-go's prices.
fn by_overload(call: &Call, args: &[Val<'_>]) -> u64 {
    let pass = |index: usize| scale(size(&args[index]), PASS);
    let pairs = || size(&args[0]).saturating_mul(size(&args[1]));
    match (call.function, args) {
        ("_==_" | "_!=_", _)
        | ("_<_" | "_<=_" | "_>_" | "_>=_", [Val::String(_) | Val::Bytes(_), _]) => {
            pass(0).min(pass(1))
        }
        ("_+_", [first @ (Val::String(_) | Val::Bytes(_)), second]) => {
            scale(size(first) + size(second), PASS)
        }
        ("@in", [_, list @ Val::List(_)]) => size(list),
        ("startsWith" | "endsWith" | "strings.quote" | "format", _)
        | ("bytes", [Val::String(_)])
        | ("string", [Val::Bytes(_)]) => pass(0),
        ("matches", _) => search(size(&args[0]), size(&args[1])),
        ("contains", _) => pass(0).saturating_mul(pass(1)),
        ("sets.contains" | "sets.intersects", _) => pairs().saturating_add(1),
        ("sets.equivalent", _) => pairs().saturating_mul(2).saturating_add(1),
        ("distinct" | "sort", [list]) | ("sortBy", [_, list]) => self_comparison(list),
        ("flatten", [list]) => size(list) + NEW_LIST,
        ("flatten", [list, Val::Int(depth)]) => {
            size(list).saturating_mul(depth.unsigned_abs()).saturating_add(NEW_LIST)
        }
        ("lists.range", [Val::Int(count)]) => u64::try_from(*count).unwrap_or(0) + NEW_LIST,
        ("slice" | "reverse", _) => NEW_LIST,
        _ => 1,
    }
}
