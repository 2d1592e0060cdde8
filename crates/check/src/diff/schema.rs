//! Changes in a version's schema. A keyword that has no rule here counts as breaking.

use std::collections::HashSet;

use crdgen_base::Step;
use crdgen_base::Step::{Index, Key, Name};
use crdgen_base::diagnostic::Code;
use serde_json::Value;

use super::Risk::{Breaking, ForClients, Safe};
use super::crd::{Version, path_of};
use super::{Finding, Risk, is_same, is_unset, junctors, keys, list, text};
use crate::json::{EMBEDDED, INT_OR_STRING, PRESERVE, RULES};

struct Walk<'a> {
    versions: [Version<'a>; 2],
    path: Vec<Step<'a>>,
    found: Vec<Finding<'a>>,
}

pub(super) fn changes<'a>(old: Version<'a>, new: Version<'a>) -> Vec<Finding<'a>> {
    let mut walk = Walk {
        versions: [old, new],
        path: vec![Key("schema"), Key("openAPIV3Schema")],
        found: Vec::new(),
    };
    walk.schema(&old.1["schema"]["openAPIV3Schema"], &new.1["schema"]["openAPIV3Schema"]);
    walk.found
}

fn type_of(schema: &Value) -> &str {
    match text(&schema["type"]) {
        _ if schema[INT_OR_STRING] == true => "integer or string",
        "" => "any",
        own => own,
    }
}

fn quoted(value: &Value) -> String {
    let whole = value.as_str().map_or_else(|| value.to_string(), str::to_owned).replace('\n', " ");
    let cut = whole.floor_char_boundary(100);
    crdgen_base::markdown::span(&format!(
        "{}{}",
        &whole[..cut],
        if cut < whole.len() { "..." } else { "" }
    ))
}

fn transition(what: &str, old: &Value, new: &Value) -> String {
    match (old, new) {
        (Value::Null, _) => format!("{what} {} was added", quoted(new)),
        (_, Value::Null) => format!("{what} {} was removed", quoted(old)),
        _ => format!("{what} changed from {} to {}", quoted(old), quoted(new)),
    }
}

/// A rule without the spaces between its tokens, and with what else decides whether it holds.
fn meaning(rule: &Value) -> (String, bool) {
    let (mut out, mut quote, mut is_escaped) = (String::new(), None, false);
    for c in text(&rule["rule"]).chars() {
        match quote {
            None if c.is_whitespace() => continue,
            None if c == '"' || c == '\'' => quote = Some(c),
            Some(own) if c == own && !is_escaped => quote = None,
            _ => {}
        }
        is_escaped = c == '\\' && !is_escaped;
        out.push(c);
    }
    (out, rule["optionalOldSelf"] == true)
}

impl<'a> Walk<'a> {
    fn add(
        &mut self,
        below: &[Step<'a>],
        code: Code,
        risk: Risk,
        message: String,
    ) -> &mut Finding<'a> {
        let path = [&self.path[..], below].concat();
        let steps = path.iter().map(|step| match step {
            Name(name) => format!(".{name}"),
            Key("items" | "additionalProperties") => "[*]".to_owned(),
            _ => String::new(),
        });
        let field = steps.collect::<String>().trim_start_matches('.').to_owned();
        let [old, new] = self.versions.map(|version| Some(path_of(version, &path)));
        self.found.push_mut(Finding {
            code,
            risk,
            message,
            version: text(&self.versions[1].1["name"]).to_owned(),
            field,
            old,
            new,
            is_within_new: false,
        })
    }

    fn descend(&mut self, steps: &[Step<'a>], old: &'a Value, new: &'a Value) {
        self.path.extend(steps);
        self.schema(old, new);
        self.path.truncate(self.path.len() - steps.len());
    }

    fn schema(&mut self, old: &'a Value, new: &'a Value) {
        if old == new {
            return;
        }
        if type_of(old) != type_of(new) {
            self.add(
                &[Key("type")],
                Code::ChangedType,
                Breaking,
                format!("the type changed from {} to {}", type_of(old), type_of(new)),
            );
            return;
        }
        self.properties(old, new);
        for key in keys(old, new).into_iter().filter(|key| !is_same(&old[key], &new[key])) {
            let (was, now) = (&old[key], &new[key]);
            let changed = || transition(&format!("`{key}`"), was, now);
            let (code, risk, message) = match key {
                "default" => (Code::ChangedDefault, Breaking, transition("the default", was, now)),
                "items" | "additionalProperties" => {
                    self.part(key, old, new);
                    continue;
                }
                _ if is_unset(was) && is_unset(now) => continue,
                "type" | INT_OR_STRING | "properties" | "required" => continue,
                "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => continue,
                "allOf" | "anyOf" | "oneOf" | "not" => match junctors::risk(key, old, new) {
                    Some(Safe) => {
                        (Code::OtherChange, Safe, format!("`{key}` takes all that it took"))
                    }
                    Some(risk) => (
                        Code::OtherChange,
                        risk,
                        format!("`{key}` changed, and may refuse what it took"),
                    ),
                    None => continue,
                },
                "enum" => {
                    self.values(list(was), list(now));
                    continue;
                }
                RULES => {
                    self.rules(list(was), list(now));
                    continue;
                }
                "description" => (Code::OtherChange, ForClients, "the description changed".into()),
                "title" | "example" | "externalDocs" => {
                    (Code::OtherChange, Safe, format!("`{key}` changed"))
                }
                "format" => (
                    Code::ChangedType,
                    if now.is_null() { Safe } else { Breaking },
                    transition("the format", was, now),
                ),
                "pattern" => (
                    Code::ChangedPattern,
                    if is_unset(now) { ForClients } else { Breaking },
                    transition("the pattern", was, now),
                ),
                "nullable" if *was == true => {
                    (Code::ChangedNullable, Breaking, "it can no longer be null".into())
                }
                "nullable" => (Code::ChangedNullable, ForClients, "it can now be null".into()),
                PRESERVE if *was == true => (
                    Code::LostUnknownFields,
                    Breaking,
                    "unknown fields in it are now pruned".into(),
                ),
                PRESERVE => {
                    (Code::LostUnknownFields, Safe, "unknown fields in it are now kept".into())
                }
                "minLength" | "minItems" | "minProperties" => match now.as_f64().unwrap_or(0.0)
                    - was.as_f64().unwrap_or(0.0)
                {
                    0.0 => continue,
                    rise => {
                        (Code::TighterBound, if rise > 0.0 { Breaking } else { Safe }, changed())
                    }
                },
                "maxLength" | "maxItems" | "maxProperties" => {
                    let [was, now] =
                        [was, now].map(|bound| bound.as_f64().unwrap_or(f64::INFINITY));
                    (Code::TighterBound, if now < was { Breaking } else { Safe }, changed())
                }
                "multipleOf" => {
                    let divides = now.is_null()
                        || was
                            .as_f64()
                            .zip(now.as_f64())
                            .is_some_and(|(was, now)| (was / now).fract() == 0.0);
                    (Code::TighterBound, if divides { Safe } else { Breaking }, changed())
                }
                "x-kubernetes-list-type"
                    if [was, now].iter().all(|own| own.is_null() || *own == "atomic") =>
                {
                    continue;
                }
                "x-kubernetes-map-type"
                    if [was, now].iter().all(|own| own.is_null() || *own == "granular") =>
                {
                    continue;
                }
                "x-kubernetes-list-map-keys"
                    if list(was).len() == list(now).len()
                        && list(was).iter().all(|own| list(now).contains(own)) =>
                {
                    continue;
                }
                "x-kubernetes-list-type"
                | "x-kubernetes-map-type"
                | "x-kubernetes-list-map-keys" => (Code::ChangedListType, Breaking, changed()),
                _ => (Code::OtherChange, Breaking, changed()),
            };
            self.add(&[Key(key)], code, risk, message);
        }
        self.bound(old, new, ("minimum", "exclusiveMinimum"), 1.0);
        self.bound(old, new, ("maximum", "exclusiveMaximum"), -1.0);
    }

    /// `sign` turns the bound so that a greater one is tighter.
    fn bound(&mut self, old: &Value, new: &Value, (key, flag): (&'a str, &str), sign: f64) {
        // Above 2^53, two bounds can be one float.
        let whole =
            |schema: &Value| schema[key].as_i64().map(|bound| i128::from(bound) * sign as i128);
        let tightness = |schema: &Value| {
            schema[key].as_f64().map(|bound| {
                (
                    bound * sign,
                    whole(schema).filter(|_| whole(old).and(whole(new)).is_some()),
                    schema[flag] == true,
                )
            })
        };
        let spelt = |schema: &Value| match &schema[key] {
            bound if schema[flag] == true && !bound.is_null() => {
                format!("{bound}, exclusive").into()
            }
            bound => bound.clone(),
        };
        if tightness(old) != tightness(new) {
            let risk = if tightness(new) > tightness(old) { Breaking } else { Safe };
            self.add(
                &[Key(key)],
                Code::TighterBound,
                risk,
                transition(&format!("`{key}`"), &spelt(old), &spelt(new)),
            );
        }
    }

    fn properties(&mut self, old: &'a Value, new: &'a Value) {
        let [was_required, is_required] = [old, new]
            .map(|schema| HashSet::<&str>::from_iter(list(&schema["required"]).iter().map(text)));
        let mut names = keys(&old["properties"], &new["properties"]);
        names.extend([old, new].iter().flat_map(|schema| list(&schema["required"])).map(text));
        let is_object =
            self.path.len() == 2 || [old, new].iter().all(|schema| schema[EMBEDDED] == true);
        for name in names {
            let (was, now, at) = (
                old["properties"].get(name),
                new["properties"].get(name),
                [Key("properties"), Name(name)],
            );
            let becomes_required = is_required.contains(name) && !was_required.contains(name);
            match (was, now) {
                (Some(was), Some(now)) => self.descend(&at, was, now),
                // The server keeps these, listed or not.
                _ if is_object
                    && matches!(name, "apiVersion" | "kind" | "metadata")
                    && was.or(now).is_none_or(|own| own.get("properties").is_none()) =>
                {
                    continue;
                }
                (Some(_), None) => {
                    self.add(&at, Code::RemovedField, Breaking, "the field was removed".into())
                        .new = None;
                    continue;
                }
                (None, Some(_))
                    if old[PRESERVE] == true || !old["additionalProperties"].is_null() =>
                {
                    self.add(
                        &at,
                        Code::LostUnknownFields,
                        Breaking,
                        "the field has a schema now, and stored values were free of one".into(),
                    )
                    .old = None;
                }
                (None, Some(_)) if !becomes_required => {
                    self.add(&at, Code::OtherChange, Safe, "the field is new".into()).old = None
                }
                (None, _) => {}
            }
            if becomes_required {
                let finding = self.add(
                    &at,
                    Code::NewRequired,
                    Breaking,
                    format!(
                        "the field is {} required",
                        if was.is_some() { "now" } else { "new and" }
                    ),
                );
                finding.old.take_if(|_| was.is_none());
            } else if was_required.contains(name) && !is_required.contains(name) {
                self.add(&at, Code::NewRequired, Safe, "the field is now optional".into());
            }
        }
    }

    /// A list's items, or a map's values.
    fn part(&mut self, key: &'a str, old: &'a Value, new: &'a Value) {
        let (code, risk, message) = match (&old[key], &new[key]) {
            (was @ Value::Object(_), now @ Value::Object(_)) => {
                return self.descend(&[Key(key)], was, now);
            }
            (Value::Object(_) | Value::Bool(true), Value::Null) => {
                (Code::RemovedField, Breaking, "its entries no longer have a schema")
            }
            (Value::Null, Value::Object(_)) if old[PRESERVE] == true => (
                Code::LostUnknownFields,
                Breaking,
                "its entries have a schema now, and stored values were free of one",
            ),
            (Value::Null, Value::Object(_)) if key != "items" => {
                (Code::OtherChange, Safe, "it can now hold entries")
            }
            _ => (Code::OtherChange, Breaking, "the schema of its entries changed its form"),
        };
        self.add(&[Key(key)], code, risk, message.into());
    }

    fn values(&mut self, old: &[Value], new: &[Value]) {
        let beyond = |values: &[Value], others: &[Value]| {
            let strings: HashSet<&str> = others.iter().filter_map(Value::as_str).collect();
            let is_among = |value: &Value| {
                value.as_str().map_or_else(
                    || others.iter().any(|other| is_same(value, other)),
                    |text| strings.contains(text),
                )
            };
            Vec::from_iter(values.iter().filter(|value| !is_among(value)).map(quoted)).join(", ")
        };
        let (gained, lost) = (beyond(new, old), beyond(old, new));
        let changes = match (old, new) {
            ([], _) => vec![(Breaking, format!("it can now only be one of {gained}"))],
            (_, []) => vec![(Safe, "it is no longer an enum".to_owned())],
            _ => [(Breaking, lost, "lost"), (ForClients, gained, "gained")]
                .into_iter()
                .filter(|(_, values, _)| !values.is_empty())
                .map(|(risk, values, verb)| (risk, format!("the enum {verb} {values}")))
                .collect(),
        };
        for (risk, message) in changes {
            self.add(&[Key("enum")], Code::ChangedEnum, risk, message);
        }
    }

    fn rules(&mut self, old: &[Value], new: &[Value]) {
        for (index, rule) in new.iter().enumerate() {
            let (risk, verb) = match old.iter().find(|own| meaning(own) == meaning(rule)) {
                Some(own) if own == rule => continue,
                Some(_) => (Safe, "has other words"),
                None => (Breaking, "is new"),
            };
            self.add(
                &[Key(RULES), Index(index), Key("rule")],
                Code::NewRule,
                risk,
                format!("the rule {} {verb}", quoted(&rule["rule"])),
            )
            .old = None;
        }
        for (index, rule) in old
            .iter()
            .enumerate()
            .filter(|(_, rule)| new.iter().all(|own| meaning(own) != meaning(rule)))
        {
            self.add(
                &[Key(RULES), Index(index), Key("rule")],
                Code::NewRule,
                Safe,
                format!("the rule {} was removed", quoted(&rule["rule"])),
            )
            .new = None;
        }
    }
}
