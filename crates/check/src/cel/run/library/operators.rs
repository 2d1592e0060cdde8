//! Arithmetic, comparison, membership and indexing.

use super::super::collections::Map;
use super::super::compare::{equals, order, surely_equals};
use super::super::value::{NO_OVERLOAD, Outcome, Stop, Val, error};
use super::{lists, require_room};

pub(super) fn call<'a>(operator: &str, args: &mut [Val<'a>]) -> Outcome<'a> {
    match (operator, args) {
        ("_==_", [a, b]) => equals(a, b).map(Val::Bool),
        ("_!=_", [a, b]) => Ok(Val::Bool(!surely_equals(a, b)?)),
        ("_<_", [a, b]) => Ok(Val::Bool(order(a, b)?.is_lt())),
        ("_<=_", [a, b]) => Ok(Val::Bool(order(a, b)?.is_le())),
        ("_>_", [a, b]) => Ok(Val::Bool(order(a, b)?.is_gt())),
        ("_>=_", [a, b]) => Ok(Val::Bool(order(a, b)?.is_ge())),
        ("!_", [Val::Bool(flag)]) => Ok(Val::Bool(!*flag)),
        ("-_", [Val::Int(number)]) => number.checked_neg().map(Val::Int).ok_or_else(overflow),
        ("-_", [Val::Duration(length)]) => {
            length.checked_neg().map(Val::Duration).ok_or_else(overflow)
        }
        ("-_", [Val::Double(number)]) => Ok(Val::Double(-*number)),
        ("@in", [item, Val::List(list)]) => lists::contains(list, item).map(Val::Bool),
        ("@in", [key, Val::Map(map)]) => Ok(Val::Bool(map.find(key)?.is_some())),
        ("@mapInsert", [Val::Map(map), added @ ..]) => {
            let mut map = std::mem::replace(map, Map::empty());
            match added {
                [key, value] => insert_new(&mut map, key, value.clone())?,
                [Val::Map(entries)] => {
                    for (key, value) in entries.entries() {
                        insert_new(&mut map, &key, value?)?;
                    }
                }
                _ => return Err(NO_OVERLOAD),
            }
            Ok(Val::Map(map))
        }
        ("_+_", [a, b]) => add(std::mem::replace(a, Val::Null), b),
        (_, [a, b]) => arithmetic(operator, a, b),
        _ => Err(NO_OVERLOAD),
    }
}

fn overflow() -> Stop {
    error("a number overflows")
}

fn insert_new<'a>(map: &mut Map<'a>, key: &Val<'a>, value: Val<'a>) -> Result<(), Stop> {
    match map.find(key)? {
        Some(_) => Err(error("a map gets one key twice")),
        None => map.insert(key, value),
    }
}

pub(super) fn add<'a>(a: Val<'a>, b: &Val<'a>) -> Outcome<'a> {
    match (a, b) {
        (Val::List(a), Val::List(b)) => {
            require_room((a.len() + b.len()) * size_of::<Val<'_>>() / 8)?;
            a.concatenate(b).map(Val::List)
        }
        (Val::String(a), Val::String(b)) => {
            require_room(a.len() + b.len())?;
            Ok(Val::string([&*a, &**b].concat()))
        }
        (Val::Bytes(a), Val::Bytes(b)) => {
            require_room(a.len() + b.len())?;
            Ok(Val::Bytes([&*a, &**b].concat().into()))
        }
        (a, b) => arithmetic("_+_", &a, b),
    }
}

/// In 128 bits, where only a product of two can overflow.
fn whole<T: TryFrom<i128>>(operator: &str, a: i128, b: i128) -> Result<T, Stop> {
    let result = match operator {
        "_+_" => a.checked_add(b),
        "_-_" => a.checked_sub(b),
        "_*_" => a.checked_mul(b),
        "_/_" | "_%_" if b == 0 => return Err(error("a number is divided by zero")),
        "_/_" => a.checked_div(b),
        // Go fails on a remainder whose quotient would overflow.
        "_%_" => T::try_from(a / b).ok().map(|_| a % b),
        _ => return Err(NO_OVERLOAD),
    };
    result.and_then(|result| result.try_into().ok()).ok_or_else(overflow)
}

fn arithmetic(operator: &str, a: &Val<'_>, b: &Val<'_>) -> Outcome<'static> {
    match (operator, a, b) {
        (_, &Val::Int(a), &Val::Int(b)) => whole(operator, a.into(), b.into()).map(Val::Int),
        (_, &Val::Uint(a), &Val::Uint(b)) => whole(operator, a.into(), b.into()).map(Val::Uint),
        ("_+_", Val::Double(a), Val::Double(b)) => Ok(Val::Double(a + b)),
        ("_-_", Val::Double(a), Val::Double(b)) => Ok(Val::Double(a - b)),
        ("_*_", Val::Double(a), Val::Double(b)) => Ok(Val::Double(a * b)),
        ("_/_", Val::Double(a), Val::Double(b)) => Ok(Val::Double(a / b)),
        ("_+_" | "_-_", &Val::Duration(a), &Val::Duration(b)) => {
            whole(operator, a.into(), b.into()).map(Val::Duration)
        }
        ("_+_", Val::Timestamp(time), &Val::Duration(length))
        | ("_+_", &Val::Duration(length), Val::Timestamp(time)) => time.shifted(length.into()),
        ("_-_", Val::Timestamp(time), &Val::Duration(length)) => time.shifted(-i128::from(length)),
        ("_-_", Val::Timestamp(a), Val::Timestamp(b)) => {
            whole(operator, a.instant(), b.instant()).map(Val::Duration)
        }
        _ => Err(NO_OVERLOAD),
    }
}

/// A map's value or a list's item. Any other value has no parts.
pub(in crate::cel::run) fn part<'a>(
    whole: &Val<'a>,
    key: &Val<'a>,
) -> Result<Option<Val<'a>>, Stop> {
    let list = match whole {
        Val::Map(map) => return map.find(key),
        Val::List(list) => list,
        _ => return Ok(None),
    };
    let index = match *key {
        Val::Int(index) => usize::try_from(index).ok(),
        // A list of the object takes only an int.
        Val::Uint(index) if list.schema.is_none() => usize::try_from(index).ok(),
        Val::Double(index) if list.schema.is_none() && index.fract() == 0.0 => {
            (index >= 0.0).then_some(index as usize)
        }
        _ => return Err(NO_OVERLOAD),
    };
    index.filter(|index| *index < list.len()).map(|index| list.get(index)).transpose()
}
