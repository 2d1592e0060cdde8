//! Functions of lists, and of lists as sets.

use std::cmp::Ordering;

use super::super::collections::List;
use super::super::compare::{equals, order, surely_equals};
use super::super::value::{NO_OVERLOAD, Outcome, Stop, Val, error};
use super::{operators, require_room};

pub(super) fn call<'a>(function: &str, args: &[Val<'a>]) -> Outcome<'a> {
    let (list, args) = match args {
        [Val::Int(count)] => {
            require_room(usize::try_from(*count).unwrap_or(0))?;
            return Ok((0..*count).map(Val::Int).collect());
        }
        [Val::List(list), rest @ ..] => (list, rest),
        _ => return Err(NO_OVERLOAD),
    };
    Ok(match (function, args) {
        ("first", []) => Val::optional(list.iter().next().transpose()?),
        ("last", []) => Val::optional(list.iter().next_back().transpose()?),
        ("indexOf", [item]) => find(list, item, 0..list.len())?.map_or(Val::Int(-1), Val::count),
        ("lastIndexOf", [item]) => {
            find(list, item, (0..list.len()).rev())?.map_or(Val::Int(-1), Val::count)
        }
        ("includes", [item]) => Val::Bool(find(list, item, 0..list.len())?.is_some()),
        ("isSorted", []) => {
            let items = ordered(list)?;
            Val::Bool(items.is_sorted_by(|a, b| !order(a, b).is_ok_and(Ordering::is_gt)))
        }
        ("min", []) => extreme(list, Ordering::Less)?,
        ("max", []) => extreme(list, Ordering::Greater)?,
        ("sum", zero) => {
            let mut terms = zero.iter().cloned().chain(list.to_vec()?);
            let first = terms.next().unwrap_or(Val::Int(0));
            if first.size().is_some() {
                return Err(NO_OVERLOAD);
            }
            terms.try_fold(first, |sum, term| operators::add(sum, &term))?
        }
        ("join", []) => join(list, "")?,
        ("join", [Val::String(separator)]) => join(list, separator)?,
        ("sets.contains", [Val::List(other)]) => Val::Bool(shared(list, other)? == other.len()),
        ("sets.intersects", [Val::List(other)]) => Val::Bool(shared(other, list)? > 0),
        ("sets.equivalent", [Val::List(other)]) => {
            Val::Bool(shared(list, other)? == other.len() && shared(other, list)? == list.len())
        }
        ("optional.unwrap" | "unwrapOpt", []) => {
            let unwrap = |item| match item {
                Ok(Val::Optional(inner)) => inner.as_deref().cloned().map(Ok),
                _ => Some(Err(NO_OVERLOAD)),
            };
            list.iter().filter_map(unwrap).collect::<Outcome<'a>>()?
        }
        ("reverse", []) => list.iter().rev().collect::<Outcome<'a>>()?,
        ("slice", [Val::Int(start), Val::Int(end)]) => {
            if !(0..=*end).contains(start) || *end > list.len() as i64 {
                return Err(error(format!("the list has no slice from {start} to {end}")));
            }
            (*start..*end).map(|index| list.get(index as usize)).collect::<Outcome<'a>>()?
        }
        ("flatten", []) => flatten(list, 1)?.into_iter().collect(),
        ("flatten", [Val::Int(depth @ 0..)]) => flatten(list, *depth)?.into_iter().collect(),
        ("distinct", []) => distinct(list)?,
        ("sort", []) => sorted(list, list)?,
        ("sortBy", [Val::List(keys)]) => sorted(list, keys)?,
        _ => return Err(NO_OVERLOAD),
    })
}

/// A match outweighs an item that cannot be compared.
pub(super) fn contains<'a>(list: &List<'a>, wanted: &Val<'a>) -> Result<bool, Stop> {
    let mut outcome = Ok(false);
    for item in list.iter() {
        let is_match = match list.schema {
            Some(_) => item.and_then(|item| equals(&item, wanted)),
            None => surely_equals(wanted, &item?),
        };
        match is_match {
            Ok(true) => return Ok(true),
            Ok(false) => {}
            Err(stop) => outcome = outcome.and(Err(stop)),
        }
    }
    outcome
}

/// How many items of `other` are in `list`.
fn shared<'a>(list: &List<'a>, other: &List<'a>) -> Result<usize, Stop> {
    other.iter().map(|item| contains(list, &item?).map(usize::from)).sum()
}

fn find<'a>(
    list: &List<'a>,
    wanted: &Val<'a>,
    indices: impl Iterator<Item = usize>,
) -> Result<Option<usize>, Stop> {
    for index in indices {
        if let Ok(item) = list.get(index)
            && surely_equals(&item, wanted)?
        {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

/// The items, if each is of a type that has an order.
fn ordered<'a>(list: &List<'a>) -> Result<Vec<Val<'a>>, Stop> {
    let items = list.to_vec()?;
    let has_order = |item: &Val<'_>| matches!(item, Val::Double(_)) || order(item, item).is_ok();
    if items.iter().all(has_order) { Ok(items) } else { Err(NO_OVERLOAD) }
}

fn extreme<'a>(list: &List<'a>, side: Ordering) -> Outcome<'a> {
    let better =
        |best, item| if order(&item, &best).is_ok_and(|order| order == side) { item } else { best };
    ordered(list)?
        .into_iter()
        .reduce(better)
        .ok_or(error("an empty list has no least or greatest item"))
}

fn join(list: &List<'_>, separator: &str) -> Outcome<'static> {
    let mut joined = String::new();
    for (index, item) in list.iter().enumerate() {
        let Val::String(text) = item? else { return Err(NO_OVERLOAD) };
        joined.extend([if index > 0 { separator } else { "" }, &text]);
        require_room(joined.len())?;
    }
    Ok(Val::string(joined))
}

fn flatten<'a>(list: &List<'a>, depth: i64) -> Result<Vec<Val<'a>>, Stop> {
    let mut items = Vec::new();
    for item in list.iter() {
        match item? {
            Val::List(inner) if depth > 0 => items.extend(flatten(&inner, depth - 1)?),
            other => items.push(other),
        }
        require_room(items.len() * 8)?;
    }
    Ok(items)
}

fn distinct<'a>(list: &List<'a>) -> Outcome<'a> {
    let mut kept = Vec::new();
    for (index, item) in list.to_vec()?.into_iter().enumerate() {
        if find(list, &item, 0..index)?.is_none() {
            kept.push(item);
        }
    }
    Ok(kept.into_iter().collect())
}

fn sorted<'a>(list: &List<'a>, keys: &List<'a>) -> Outcome<'a> {
    let keys = ordered(keys)?;
    if keys.iter().any(|key| key.type_name() != keys[0].type_name() || order(key, key).is_err()) {
        return Err(NO_OVERLOAD);
    }
    let mut indices: Vec<usize> = (0..keys.len()).collect();
    indices.sort_by(|a, b| order(&keys[*a], &keys[*b]).unwrap_or(Ordering::Equal));
    indices.into_iter().map(|index| list.get(index)).collect()
}
