//! Equality and order.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::collections::{List, Map};
use super::value::{NO_OVERLOAD, Stop, Val, error};
use crate::Feature;
use crate::schema::ListType;

pub(super) fn order(a: &Val<'_>, b: &Val<'_>) -> Result<Ordering, Stop> {
    let whole = |value: &Val<'_>| match *value {
        Val::Int(number) => Some(i128::from(number)),
        Val::Uint(number) => Some(i128::from(number)),
        _ => None,
    };
    let float = |value: &Val<'_>| match *value {
        Val::Double(number) => Some(number),
        _ => whole(value).map(|number| number as f64),
    };
    match (a, b) {
        (Val::Bool(a), Val::Bool(b)) => Ok(a.cmp(b)),
        (Val::String(a), Val::String(b)) => Ok(str::cmp(a, b)),
        (Val::Bytes(a), Val::Bytes(b)) => Ok(a.cmp(b)),
        (Val::Duration(a), Val::Duration(b)) => Ok(a.cmp(b)),
        (Val::Timestamp(a), Val::Timestamp(b)) => Ok(a.instant().cmp(&b.instant())),
        _ if let Some((a, b)) = whole(a).zip(whole(b)) => Ok(a.cmp(&b)),
        _ => {
            let (a, b) = float(a).zip(float(b)).ok_or(NO_OVERLOAD)?;
            a.partial_cmp(&b).ok_or(error("NaN has no order"))
        }
    }
}

/// The left side decides how it is done. A part of the object cannot be compared with another sort of value.
pub(super) fn equals<'a>(a: &Val<'a>, b: &Val<'a>) -> Result<bool, Stop> {
    Ok(match (a, b) {
        (Val::Null, Val::Null) => true,
        (Val::Null, _) | (_, Val::Null) => false,
        (Val::String(a), Val::String(b)) => **a == **b,
        (Val::List(a), Val::List(b)) => a.len() == b.len() && lists(a, b)?,
        (Val::Map(a), Val::Map(b)) => a.len() == b.len() && maps(a, b)?,
        (Val::Optional(Some(a)), Val::Optional(Some(b))) => equals(a, b)?,
        (Val::Optional(a), Val::Optional(b)) => a.is_none() && b.is_none(),
        (Val::Type(a), Val::Type(b)) => a == b,
        (Val::Untyped(a), Val::Untyped(b)) => a == b,
        (Val::Quantity(a), Val::Quantity(b)) => a.compare(*b).is_eq(),
        (Val::Url(a), Val::Url(b)) => a == b,
        (Val::Ip(a), Val::Ip(b)) => a == b,
        (Val::Cidr(a), Val::Cidr(b)) => a == b,
        (Val::Semver(a), Val::Semver(b)) => a.cmp_precedence(b).is_eq(),
        (Val::Format(a), Val::Format(b)) => a.name == b.name,
        (
            Val::List(List { schema: Some(_), .. })
            | Val::Map(Map::Stored { schema: Some(_), .. })
            | Val::Quantity(_)
            | Val::Url(_)
            | Val::Ip(_)
            | Val::Cidr(_)
            | Val::Semver(_)
            | Val::Format(_),
            _,
        ) => return Err(NO_OVERLOAD),
        _ => order(a, b).is_ok_and(Ordering::is_eq),
    })
}

/// For the functions to which a failed comparison is just no match.
pub(super) fn surely_equals<'a>(a: &Val<'a>, b: &Val<'a>) -> Result<bool, Stop> {
    match equals(a, b) {
        Err(Stop::Error(_)) => Ok(false),
        outcome => outcome,
    }
}

fn lists<'a>(a: &List<'a>, b: &List<'a>) -> Result<bool, Stop> {
    if a.list_type() == ListType::Atomic {
        for (ours, theirs) in a.iter().zip(b.iter()) {
            if !equals(&ours?, &theirs?)? {
                return Ok(false);
            }
        }
        return Ok(true);
    }
    #[expect(
        clippy::mutable_key_type,
        reason = "keys are ordered by their values, not by their schemas"
    )]
    let mut by_identity = BTreeMap::new();
    for item in a.to_vec()? {
        by_identity.insert(a.identity(&item)?, item);
    }
    for theirs in b.to_vec()? {
        let identity = a.identity(&theirs)?;
        match by_identity.get(&identity) {
            Some(ours) if equals(ours, &theirs)? => {}
            _ => return Ok(false),
        }
        if a.schema.is_some_and(|list| list.version.has(Feature::StrictSetEquality)) {
            by_identity.remove(&identity);
        }
    }
    Ok(true)
}

fn maps<'a>(a: &Map<'a>, b: &Map<'a>) -> Result<bool, Stop> {
    let Map::Stored { entries, schema: Some(schema) } = a else {
        for (key, ours) in a.entries() {
            match b.find(&key)? {
                Some(theirs) if equals(&ours?, &theirs)? => {}
                _ => return Ok(false),
            }
        }
        return Ok(true);
    };
    for (name, value) in *entries {
        let is_same = match (schema.field_in_rules(name), b) {
            (Some(_), _) => match (a.field(name)?, b.field(name)?) {
                (Some(ours), Some(theirs)) => equals(&ours, &theirs)?,
                (ours, theirs) => ours.is_none() && theirs.is_none(),
            },
            // A field that the schema lacks counts only where both sides have it.
            (None, Map::Stored { entries, .. }) => {
                entries.get(name).is_none_or(|other| other == value)
            }
            (None, Map::Built(_)) => return Err(NO_OVERLOAD),
        };
        if !is_same {
            return Ok(false);
        }
    }
    Ok(true)
}
