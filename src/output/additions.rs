//! Finds what a person has added to a file that is written whole.

use std::path::Path;

use crdgen_check::json::text;
use serde_json::Value;

use super::object::ObjectId;
use super::stored::objects_of;
use crate::settings::Format;

/// The first such template or object, as a message names it.
pub(super) fn addition(path: &Path, old: &str, new: &str) -> Option<String> {
    match new.lines().find_map(defined_name) {
        Some(own) => added_template(old, own),
        None if Format::of_path(path) == Some(Format::Yaml) => added_object(old, new),
        None => None,
    }
}

/// `own` is the name of the first template of rules.
fn added_template(old: &str, own: &str) -> Option<String> {
    let is_of_rules = |name: &&str| {
        name.strip_prefix(own).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    let (of_rules, others): (Vec<_>, Vec<_>) =
        old.lines().filter_map(defined_name).partition(is_of_rules);
    // A renamed set has none of the new name.
    others.first().filter(|_| !of_rules.is_empty()).map(|name| format!("the template `{name}`"))
}

/// crdgen writes one sample of each custom kind, under a name that starts with `my-` unless a rule gives another.
fn added_object(old: &str, new: &str) -> Option<String> {
    let (earlier, now) = (objects_of(old), objects_of(new));
    let group = |object: &Value| text(&object["apiVersion"]).split('/').next().map(str::to_owned);
    let is_alike =
        |a: &Value, b: &Value| a["apiVersion"] == b["apiVersion"] && a["kind"] == b["kind"];
    let name = |object: &Value| text(&object["metadata"]["name"]).to_owned();
    let is_sample = |object: &&Value| {
        let is_only_one = || earlier.iter().filter(|it| is_alike(it, object)).count() == 1;
        let is_of_own_group = || now.iter().any(|it| group(it) == group(object));
        let is_custom =
            || group(object).is_some_and(|it| it.contains('.') && !it.ends_with(".k8s.io"));
        now.iter().any(|it| is_alike(it, object) && name(it) == name(object))
            || (is_only_one()
                && (is_of_own_group() || (is_custom() && name(object).starts_with("my-"))))
    };
    earlier.iter().filter(|it| !is_sample(it)).find_map(ObjectId::of).map(|id| id.to_string())
}

fn defined_name(line: &str) -> Option<&str> {
    let action = line.strip_prefix("{{")?.trim_start_matches(['-', ' ']);
    action.strip_prefix("define \"")?.split('"').next()
}
