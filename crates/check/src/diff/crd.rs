//! Changes to a CRD as a whole: its names, its scope and its conversion.

use crdgen_base::Step::Key;
use crdgen_base::diagnostic::Code;
use serde_json::Value;

use super::Risk::{Breaking, Safe};
use super::{Finding, gaps, is_same, is_unset, keys, list, text, versions};
use crate::has_webhook;

pub(super) fn changes<'a>(old: Option<&'a Value>, new: Option<&'a Value>) -> Vec<Finding<'a>> {
    let at_name = Some(vec![Key("metadata"), Key("name")]);
    match (old, new) {
        // Most kinds are as they were, and the gaps between their versions with them.
        (Some(old), Some(new)) if old["spec"] == new["spec"] && old["status"] == new["status"] => {
            Vec::new()
        }
        (Some(old), Some(new)) => {
            let mut found = spec_changes(&old["spec"], &new["spec"]);
            found.extend(versions::changes(old, new));
            found.extend(gaps::changes(old, new, &found));
            found
        }
        (Some(_), None) => {
            vec![Finding {
                old: at_name,
                ..Finding::new(Code::RemovedKind, Breaking, "the kind was removed")
            }]
        }
        _ => vec![Finding {
            new: at_name,
            ..Finding::new(Code::OtherChange, Safe, "the kind is new")
        }],
    }
}

fn spec_changes<'a>(old: &'a Value, new: &'a Value) -> Vec<Finding<'a>> {
    let mut found = Vec::new();
    for key in keys(old, new) {
        let (was, now) = (&old[key], &new[key]);
        let endpoint = |risk, message| Finding::new(Code::ChangedEndpoint, risk, message);
        let change = match key {
            _ if is_same(was, now) || (is_unset(was) && is_unset(now)) => continue,
            "versions" => continue,
            "names" => {
                found.extend(name_changes(was, now));
                continue;
            }
            "scope" => {
                let message = format!("the scope changed from {} to {}", text(was), text(now));
                Finding::new(Code::ChangedScope, Breaking, message)
            }
            "conversion" => match (has_webhook(old), has_webhook(new)) {
                (false, false) => continue,
                (false, true) => endpoint(
                    Safe,
                    "a webhook now converts its versions, and must run before this CRD is applied",
                ),
                (true, true) => endpoint(Safe, "the conversion webhook changed"),
                (true, false) => {
                    let risk = if list(&new["versions"]).len() > 1 { Breaking } else { Safe };
                    endpoint(risk, "the conversion webhook was removed")
                }
            },
            "preserveUnknownFields" if *was == true => {
                Finding::new(Code::LostUnknownFields, Breaking, "unknown fields are now pruned")
            }
            _ => Finding::new(Code::OtherChange, Breaking, format!("`{key}` of the CRD changed")),
        };
        found.push(change.at(&[Key("spec"), Key(key)]));
    }
    found
}

fn name_changes<'a>(old: &Value, new: &Value) -> Vec<Finding<'a>> {
    let name = |names: &Value, key| match (text(&names[key]), key) {
        ("", "singular") => text(&names["kind"]).to_lowercase(),
        ("", "listKind") => format!("{}List", text(&names["kind"])),
        (name, _) => name.to_owned(),
    };
    let change = |key, risk, message| {
        Finding::new(Code::ChangedName, risk, message).at(&[Key("spec"), Key("names"), Key(key)])
    };

    let mut found = Vec::new();
    for key in ["kind", "singular", "listKind"] {
        let (was, now) = (name(old, key), name(new, key));
        if was != now {
            found.push(change(key, Breaking, format!("`{key}` changed from `{was}` to `{now}`")));
        }
    }
    for (key, what) in [("shortNames", "short name"), ("categories", "category")] {
        for (from, to, risk, verb) in [(old, new, Breaking, "removed"), (new, old, Safe, "added")] {
            for name in list(&from[key]).iter().filter(|name| !list(&to[key]).contains(name)) {
                found.push(change(key, risk, format!("the {what} `{}` was {verb}", text(name))));
            }
        }
    }
    found
}
