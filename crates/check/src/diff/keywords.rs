//! What a change to one keyword of a schema means. One that has no rule here counts as breaking.

use crdgen_base::diagnostic::Code;
use serde_json::Value;

use super::Risk::{Breaking, ForClients, Safe};
use super::{Risk, is_unset, junctors};
use crate::schema::{Keyword, StructuralSchema};

pub(super) const DESCRIPTION_CHANGED: &str = "the description changed";

pub(super) struct Difference {
    pub code: Code,
    pub risk: Risk,
    pub message: String,
}

fn breaking_if(is_breaking: bool) -> Risk {
    if is_breaking { Breaking } else { Safe }
}

/// `None` if the two values mean the same, or if the walk over both schemas reports this keyword.
pub(super) fn compare(
    key: &str,
    old: StructuralSchema<'_>,
    new: StructuralSchema<'_>,
) -> Option<Difference> {
    use Keyword::*;

    let (was, now) = (&old.0[key], &new.0[key]);
    let keyword = Keyword::from_name(key);
    // A default of `false` is a default all the same.
    if is_unset(was) && is_unset(now) && keyword != Some(Default) {
        return None;
    }
    let changed = || transition(&format!("`{key}`"), was, now);
    let are_both =
        |implied: &str| [was, now].iter().all(|value| value.is_null() || **value == *implied);
    let (code, risk, message) = match keyword {
        Some(Type | IntOrString | Properties | Required) => return None,
        Some(Minimum | Maximum | ExclusiveMinimum | ExclusiveMaximum) => return None,
        Some(Default) => (Code::ChangedDefault, Breaking, transition("the default", was, now)),
        Some(junctor @ (AllOf | AnyOf | OneOf | Not)) => match junctors::risk(junctor, old, new)? {
            Safe => (
                Code::OtherChange,
                Safe,
                format!(
                    "the forms that it may have (`{key}`) changed, and all the old ones stay valid"
                ),
            ),
            risk => (
                Code::OtherChange,
                risk,
                format!(
                    "the forms that it may have (`{key}`) changed, and an old one may be refused"
                ),
            ),
        },
        Some(Description) => (Code::OtherChange, ForClients, DESCRIPTION_CHANGED.into()),
        Some(Title | Example | ExternalDocs) => {
            (Code::OtherChange, Safe, format!("`{key}` changed"))
        }
        Some(Format) => {
            (Code::ChangedType, breaking_if(!now.is_null()), transition("the format", was, now))
        }
        Some(Pattern) => {
            let risk = if is_unset(now) { ForClients } else { Breaking };
            (Code::ChangedPattern, risk, transition("the pattern", was, now))
        }
        Some(Nullable) if old.is_nullable() => {
            (Code::ChangedNullable, Breaking, "it can no longer be null".into())
        }
        Some(Nullable) => (Code::ChangedNullable, ForClients, "it can now be null".into()),
        Some(PreserveUnknownFields) if old.preserves_unknown_fields() => {
            (Code::LostUnknownFields, Breaking, "unknown fields in it are now pruned".into())
        }
        Some(PreserveUnknownFields) => {
            (Code::LostUnknownFields, Safe, "unknown fields in it are now kept".into())
        }
        Some(limit @ (MinLength | MinItems | MinProperties)) => {
            let message = limit_change(limit, was, now);
            let [was, now] = [was, now].map(|bound| bound.as_f64().unwrap_or(0.0));
            if was == now {
                return None;
            }
            (Code::TighterBound, breaking_if(now > was), message)
        }
        Some(limit @ (MaxLength | MaxItems | MaxProperties)) => {
            let message = limit_change(limit, was, now);
            let [was, now] = [was, now].map(|bound| bound.as_f64().unwrap_or(f64::INFINITY));
            (Code::TighterBound, breaking_if(now < was), message)
        }
        Some(MultipleOf) => {
            let steps = was.as_f64().zip(now.as_f64());
            let divides =
                now.is_null() || steps.is_some_and(|(was, now)| (was / now).fract() == 0.0);
            (Code::TighterBound, breaking_if(!divides), limit_change(MultipleOf, was, now))
        }
        Some(ListType) if are_both("atomic") => return None,
        Some(MapType) if are_both("granular") => return None,
        Some(ListMapKeys) if has_same_keys(old, new) => return None,
        Some(ListType | MapType | ListMapKeys) => (
            Code::ChangedListType,
            Breaking,
            format!("an apply merges it in another way: {}", changed()),
        ),
        _ => (Code::OtherChange, Breaking, changed()),
    };
    Some(Difference { code, risk, message })
}

/// The order of a list's keys means nothing.
fn has_same_keys(old: StructuralSchema<'_>, new: StructuralSchema<'_>) -> bool {
    let (was, now) = (old.list_map_keys(), new.list_map_keys());
    was.len() == now.len() && was.iter().all(|key| now.contains(key))
}

/// A value in a message, on one line and cut short.
pub(super) fn quoted(value: &Value) -> String {
    // An empty string cannot be seen without its quotes.
    let bare = value.as_str().filter(|text| !text.trim().is_empty());
    let whole = bare.map_or_else(|| value.to_string(), str::to_owned).replace('\n', " ");
    let cut = whole.floor_char_boundary(100);
    crdgen_base::markdown::span(&format!(
        "{}{}",
        &whole[..cut],
        if cut < whole.len() { "..." } else { "" }
    ))
}

pub(super) fn limit_change(keyword: Keyword, old: &Value, new: &Value) -> String {
    let what = match keyword {
        Keyword::Minimum => "the minimum",
        Keyword::Maximum => "the maximum",
        Keyword::MinLength => "the least length (`minLength`)",
        Keyword::MaxLength => "the greatest length (`maxLength`)",
        Keyword::MinItems => "the least number of items (`minItems`)",
        Keyword::MaxItems => "the greatest number of items (`maxItems`)",
        Keyword::MinProperties => "the least number of entries (`minProperties`)",
        Keyword::MaxProperties => "the greatest number of entries (`maxProperties`)",
        _ => "the step (`multipleOf`)",
    };
    match old {
        Value::Null => format!("{what} is now {}", quoted(new)),
        _ if new.is_null() => format!("{what} was {}, and is gone", quoted(old)),
        _ => transition(what, old, new),
    }
}

fn transition(what: &str, old: &Value, new: &Value) -> String {
    match (old, new) {
        (Value::Null, _) => format!("{what} {} was added", quoted(new)),
        (_, Value::Null) => format!("{what} {} was removed", quoted(old)),
        _ => format!("{what} changed from {} to {}", quoted(old), quoted(new)),
    }
}
