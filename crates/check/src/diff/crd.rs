//! Changes outside the schemas: names, scope, versions and what they serve.

use crdgen_base::Step;
use crdgen_base::Step::{Index, Key};
use crdgen_base::diagnostic::Code;
use serde_json::Value;

use super::Risk::{Breaking, Safe};
use super::{Finding, Risk, is_same, is_unset, keys, list, schema, text};

#[derive(Default)]
struct Findings<'a>(Vec<Finding<'a>>);

/// A version, and its index in its CRD.
pub(super) type Version<'a> = (usize, &'a Value);

pub(super) fn changes<'a>(old: Option<&'a Value>, new: Option<&'a Value>) -> Vec<Finding<'a>> {
    let mut found = Findings::default();
    match (old, new) {
        (Some(old), Some(new)) => {
            found.spec(&old["spec"], &new["spec"]);
            found.versions(old, new);
            found.between_versions(old, new);
        }
        (Some(_), None) => {
            found
                .add(
                    Code::RemovedKind,
                    Breaking,
                    "the kind was removed".into(),
                    &[Key("metadata"), Key("name")],
                )
                .new = None
        }
        _ => {
            found
                .add(
                    Code::OtherChange,
                    Safe,
                    "the kind is new".into(),
                    &[Key("metadata"), Key("name")],
                )
                .old = None
        }
    }
    found.0
}

fn versions(crd: &Value) -> impl Iterator<Item = Version<'_>> + Clone {
    list(&crd["spec"]["versions"]).iter().enumerate()
}

fn named<'a>(crd: &'a Value, name: &Value) -> Option<Version<'a>> {
    versions(crd).find(|(_, version)| version["name"] == *name)
}

pub(super) fn path_of<'a>((index, _): Version<'_>, rest: &[Step<'a>]) -> Vec<Step<'a>> {
    [&[Key("spec"), Key("versions"), Index(index)], rest].concat()
}

fn has_webhook(spec: &Value) -> bool {
    spec["conversion"]["strategy"] == "Webhook"
}

/// Oldest first: by the major number, and in it alpha, beta, stable.
fn age(name: &str) -> (u64, u8, u64) {
    let number = |text: &str| text.parse().unwrap_or(0);
    let rest = name.strip_prefix('v').unwrap_or(name);
    let staged = [("alpha", 0), ("beta", 1)]
        .into_iter()
        .find_map(|(stage, rank)| Some((rest.split_once(stage)?, rank)));
    staged
        .map_or((number(rest), 2, 0), |((major, minor), rank)| (number(major), rank, number(minor)))
}

impl<'a> Findings<'a> {
    fn add(
        &mut self,
        code: Code,
        risk: Risk,
        message: String,
        path: &[Step<'a>],
    ) -> &mut Finding<'a> {
        let (version, field, is_within_new) = Default::default();
        self.0.push_mut(Finding {
            code,
            risk,
            message,
            version,
            field,
            old: Some(path.to_vec()),
            new: Some(path.to_vec()),
            is_within_new,
        })
    }

    fn spec(&mut self, old: &'a Value, new: &'a Value) {
        for key in keys(old, new) {
            let (was, now) = (&old[key], &new[key]);
            let (code, risk, message) = match key {
                _ if is_same(was, now) || (is_unset(was) && is_unset(now)) => continue,
                "versions" => continue,
                "names" => {
                    self.names(was, now);
                    continue;
                }
                "scope" => (
                    Code::ChangedScope,
                    Breaking,
                    format!("the scope changed from {} to {}", text(was), text(now)),
                ),
                "conversion" => match (has_webhook(old), has_webhook(new)) {
                    (false, false) => continue,
                    (true, false) if list(&new["versions"]).len() > 1 => (
                        Code::ChangedEndpoint,
                        Breaking,
                        "the conversion webhook was removed".into(),
                    ),
                    _ => (Code::ChangedEndpoint, Safe, "the conversion webhook changed".into()),
                },
                "preserveUnknownFields" if *was == true => {
                    (Code::LostUnknownFields, Breaking, "unknown fields are now pruned".into())
                }
                _ => (Code::OtherChange, Breaking, format!("`{key}` of the CRD changed")),
            };
            self.add(code, risk, message, &[Key("spec"), Key(key)]);
        }
    }

    fn names(&mut self, old: &'a Value, new: &'a Value) {
        let name = |names: &Value, key| match (text(&names[key]), key) {
            ("", "singular") => text(&names["kind"]).to_lowercase(),
            ("", "listKind") => format!("{}List", text(&names["kind"])),
            (name, _) => name.to_owned(),
        };
        for key in ["kind", "singular", "listKind"]
            .into_iter()
            .filter(|key| name(old, *key) != name(new, *key))
        {
            let message =
                format!("`{key}` changed from `{}` to `{}`", name(old, key), name(new, key));
            self.add(Code::ChangedName, Breaking, message, &[Key("spec"), Key("names"), Key(key)]);
        }
        for (key, what) in [("shortNames", "short name"), ("categories", "category")] {
            for (from, to, risk, verb) in
                [(old, new, Breaking, "removed"), (new, old, Safe, "added")]
            {
                for name in list(&from[key]).iter().filter(|name| !list(&to[key]).contains(name)) {
                    self.add(
                        Code::ChangedName,
                        risk,
                        format!("the {what} `{}` was {verb}", text(name)),
                        &[Key("spec"), Key("names"), Key(key)],
                    );
                }
            }
        }
    }

    fn at_version(
        &mut self,
        (code, risk, message): (Code, Risk, String),
        old: Option<Version<'a>>,
        new: Option<Version<'a>>,
        key: &'a str,
    ) {
        let finding = self.add(code, risk, message, &[]);
        finding.version =
            old.or(new).map(|(_, version)| text(&version["name"]).to_owned()).unwrap_or_default();
        [finding.old, finding.new] =
            [old, new].map(|version| version.map(|version| path_of(version, &[Key(key)])));
        finding.field.clone_from(&finding.version);
    }

    fn versions(&mut self, old: &'a Value, new: &'a Value) {
        for was in versions(old) {
            let (name, now) = (&was.1["name"], named(new, &was.1["name"]));
            let is_stored =
                was.1["storage"] == true || list(&old["status"]["storedVersions"]).contains(name);
            let (risk, state) = match (now, is_stored, was.1["served"] == true) {
                (Some(now), ..) => {
                    self.version(was, now);
                    continue;
                }
                (None, true, _) => (Breaking, "objects are stored in it"),
                (None, _, true) => (Breaking, "it was served"),
                (None, ..) => (Safe, "it was neither served nor the storage version"),
            };
            self.at_version(
                (Code::RemovedVersion, risk, format!("the version was removed, and {state}")),
                Some(was),
                None,
                "name",
            );
        }
        for now in versions(new).filter(|(_, version)| named(old, &version["name"]).is_none()) {
            self.at_version(
                (Code::OtherChange, Safe, "the version is new".into()),
                None,
                Some(now),
                "name",
            );
        }
    }

    fn version(&mut self, old: Version<'a>, new: Version<'a>) {
        for key in keys(old.1, new.1) {
            let (was, now) = (&old.1[key], &new.1[key]);
            if key == "schema" || is_same(was, now) || (is_unset(was) && is_unset(now)) {
                continue;
            }
            for change in version_changes(key, was, now) {
                self.at_version(change, Some(old), Some(new), key);
            }
        }
        self.0.extend(schema::changes(old, new));
    }

    /// With no webhook, an object of one served version is read as the next with nothing but its
    /// `apiVersion` changed. What the old CRD already had between them is not reported again.
    fn between_versions(&mut self, old: &'a Value, new: &'a Value) {
        let served = versions(new).filter(|(_, version)| {
            (version["served"] == true || version["storage"] == true) && !has_webhook(&new["spec"])
        });
        for (from, to) in served.clone().flat_map(|from| served.clone().map(move |to| (from, to))) {
            if (age(text(&from.1["name"])), from.0) >= (age(text(&to.1["name"])), to.0) {
                continue;
            }
            let before = named(old, &from.1["name"])
                .zip(named(old, &to.1["name"]))
                .filter(|_| !has_webhook(&old["spec"]));
            let before = before.map(|(from, to)| schema::changes(from, to)).unwrap_or_default();
            for mut finding in
                schema::changes(from, to).into_iter().filter(|finding| finding.risk != Safe)
            {
                let is_it = |other: &Finding<'_>| {
                    (other.code, &other.field, &other.message)
                        == (finding.code, &finding.field, &finding.message)
                };
                if !before.iter().any(is_it)
                    && !self.0.iter().any(|other| is_it(other) && other.version == finding.version)
                {
                    finding.version = format!("{} to {}", text(&from.1["name"]), finding.version);
                    finding.is_within_new = true;
                    self.0.push(finding);
                }
            }
        }
    }
}

/// What a change to one field of a version, other than its schema, means.
fn version_changes(key: &str, was: &Value, now: &Value) -> Vec<(Code, Risk, String)> {
    let change = match key {
        "served" if *was == true => {
            (Code::RemovedVersion, Breaking, "the version is no longer served".into())
        }
        "served" | "storage" | "deprecated" => {
            (Code::OtherChange, Safe, format!("`{key}` is now {}", *now == true))
        }
        "deprecationWarning" | "additionalPrinterColumns" => {
            (Code::OtherChange, Safe, format!("`{key}` changed"))
        }
        "selectableFields" => match list(was).iter().find(|field| !list(now).contains(field)) {
            Some(lost) => {
                let message = format!("`{}` can no longer be selected on", text(&lost["jsonPath"]));
                (Code::ChangedEndpoint, Breaking, message)
            }
            None => (Code::ChangedEndpoint, Safe, "more fields can be selected on".into()),
        },
        "subresources" => {
            let changed = keys(was, now).into_iter().filter(|name| was[name] != now[name]);
            return changed.map(|name| subresource_change(name, &was[name], &now[name])).collect();
        }
        _ => (Code::OtherChange, Breaking, format!("`{key}` of the version changed")),
    };
    vec![change]
}

fn subresource_change(name: &str, was: &Value, now: &Value) -> (Code, Risk, String) {
    let (risk, what) = match (was, now) {
        (Value::Null, _) if name == "status" => {
            (Breaking, "is new, so a write of the whole object no longer sets its status")
        }
        (Value::Null, _) => (Safe, "is new"),
        (_, Value::Null) => (Breaking, "was removed"),
        _ => (Breaking, "changed"),
    };
    (Code::ChangedEndpoint, risk, format!("`/{name}` {what}"))
}
