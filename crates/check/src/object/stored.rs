//! What a CRD does to an object that is stored already.
//!
//! A read prunes and fills in defaults, and validates nothing. So a value that no write would get
//! past the server reaches the operator all the same.

use std::collections::HashSet;
use std::net::IpAddr;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use serde_json::Value;

use super::admission::{Definition, Version, version_name};
use super::node::Node;
use super::numbers::integer_range;
use super::pairing::Ratchet;
use super::refusal::{Ground, Place, Refusal, Segment};
use super::report::Locate;
use super::values::{Subject, ValueCheck};
use super::{decode, lists, metadata, scale};
use crate::json::text;
use crate::releases::Release;
use crate::schema::{Keyword, StructuralSchema};

/// The formats that stand for a Rust type which cannot hold any other value.
const FORMATS_OF_TYPES: [&str; 9] =
    ["byte", "date", "date-time", "float", "int32", "int64", "ipv4", "ipv6", "uuid"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Harm {
    Pruned,
    Unreadable,
    /// The server refuses every update that leaves the value as it is.
    Frozen,
    /// The server refuses only an update that changes the value, and leaves it invalid.
    Forgiven,
    /// A rule or a pattern cannot be run.
    Unjudged,
    /// Only the webhook knows the object in the stored version.
    Unconverted,
    VersionGone,
}

/// What the objects that suffer alike have in common.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cause {
    pub harm: Harm,
    /// With `[*]` for any item of a list or entry of a map.
    pub field: String,
    /// The keyword, or the rule. For a pruned field, the field that it is in.
    ground: String,
}

impl Cause {
    /// For a pruned field, the cause that stands for it and all its siblings.
    pub fn of_siblings(&self) -> Option<Self> {
        (self.harm == Harm::Pruned).then(|| Self { field: self.ground.clone(), ..self.clone() })
    }
}

pub struct Damage {
    pub cause: Cause,
    refusal: Refusal,
    version_index: Option<usize>,
}

impl Definition {
    /// Turns a stored object into what a read in the storage version gives, which is also all
    /// that the next write keeps. Each cause is given once.
    pub fn read_stored(&self, object: &mut Value) -> Vec<Damage> {
        let Some(own) = self.version(|entry| entry["name"] == version_name(object)) else {
            return vec![self.version_gone(object)];
        };
        let storage = self.version(|entry| entry["storage"] == true).unwrap_or(own);
        let stored = object.clone();
        let mut found = own.prune(object, &stored);
        // Only the version that an object is stored in gives it defaults.
        decode::fill_defaults(object, own.schema);
        if own.index == storage.index || own.entry["served"] == true {
            found.extend(self.faults(object, own));
        }
        if own.index != storage.index && self.has_webhook() {
            found.push(self.unconverted(storage));
        } else if own.index != storage.index {
            found.extend(storage.prune(object, &stored));
            found.extend(self.faults(object, storage));
        }
        once_for_each_cause(found)
    }

    /// As `read_stored`, for the output of a conversion, which stays in its version.
    pub fn read_converted(&self, object: &mut Value) -> Vec<Damage> {
        let Some(own) = self.version(|entry| entry["name"] == version_name(object)) else {
            return vec![self.version_gone(object)];
        };
        let converted = object.clone();
        let mut found = own.prune(object, &converted);
        decode::fill_defaults(object, own.schema);
        found.extend(self.faults(object, own));
        once_for_each_cause(found)
    }

    /// About one object. Its message says what is wrong, and leaves the outcome to the caller.
    pub fn diagnose(&self, damage: Damage, locate: Locate<'_>) -> Diagnostic {
        let Damage { cause, refusal, version_index } = damage;
        let code = match cause.harm {
            Harm::Pruned => Code::PrunedData,
            Harm::Unreadable => Code::UnreadableObject,
            Harm::Frozen => Code::FrozenObject,
            Harm::Forgiven => Code::ForgivenValue,
            Harm::Unjudged | Harm::Unconverted | Harm::VersionGone => refusal.code,
        };
        self.reporter(version_index, locate)
            .diagnose(refusal)
            .with_code(code)
            .in_field(&cause.field)
    }

    fn version_gone(&self, object: &Value) -> Damage {
        let cause =
            format!("names the version `{}`, which the CRD does not have", version_name(object));
        let help = "keep that version until its objects are migrated; if they are, dump them through a version that stays";
        about_version(Harm::VersionGone, Code::UnknownKind, cause, help.to_owned())
    }

    fn unconverted(&self, storage: Version<'_>) -> Damage {
        let name = text(&storage.entry["name"]);
        let help = format!(
            "test the conversion with `Validator::round_trip`, and once the webhook runs, check a dump of `{}.{name}.{}`",
            self.plural(),
            self.group()
        );
        about_version(
            Harm::Unconverted,
            Code::NeedsConversion,
            format!("is not of the stored version, {name}"),
            help,
        )
    }

    fn faults(&self, object: &Value, version: Version<'_>) -> Vec<Damage> {
        let (release, root) = (Release::new(self.kubernetes), Place::default());
        let mut check = ValueCheck::new(&release, Subject::Object);
        check.check(object, None, version.schema, &root);
        let harm_of = |refusal: &Refusal| match refusal.code {
            Code::UnrunRule => Harm::Unjudged,
            _ if is_unreadable(refusal, version) => Harm::Unreadable,
            _ => Harm::Forgiven,
        };
        let mut faults = Vec::from_iter(
            check.refusals.drain(..).map(|refusal| version.damage(harm_of(&refusal), refusal)),
        );
        values_beyond_type(object, version.schema, &root, &mut check.refusals);
        for overflow in
            check.refusals.drain(..).map(|refusal| version.damage(Harm::Unreadable, refusal))
        {
            faults.retain(|fault| fault.refusal.path.spelt() != overflow.refusal.path.spelt());
            faults.push(overflow);
        }
        // Rules trust the types.
        if faults.iter().any(|fault| fault.cause.harm == Harm::Unreadable) {
            return faults;
        }

        check.rules(object, None, version.schema, version.written());
        check.refusals.extend(lists::duplicates(object, version.schema));
        let of_rules =
            check.refusals.into_iter().map(|refusal| version.damage(harm_of(&refusal), refusal));
        // With an optional `oldSelf`, a rule has just been run as for a create.
        faults.extend(of_rules.filter(|fault| !fault.cause.ground.contains("oldSelf")));
        for frozen in self.unforgiven(object, version) {
            let as_forgiven = Cause { harm: Harm::Forgiven, ..frozen.cause.clone() };
            faults.retain(|fault| fault.cause != as_forgiven);
            faults.push(frozen);
        }
        faults
    }

    /// What the server still refuses in an update that changes nothing. That gets the defaults
    /// which a read from another version did not.
    fn unforgiven(&self, stored: &Value, version: Version<'_>) -> impl Iterator<Item = Damage> {
        let mut update = stored.clone();
        decode::fill_defaults(&mut update, version.schema);
        let release = Release::new(self.kubernetes);
        let mut check = ValueCheck::new(&release, Subject::Object);
        check.ratchet = Ratchet::for_object(&update);
        check.check(&update, Some(stored), version.schema, &Place::default());
        metadata::check_embedded(&update, version.schema, &Place::default(), &mut check.refusals);
        let subresource = &version.entry["subresources"]["scale"];
        scale::check(&update, subresource, &scale::PATHS, &mut check.refusals);
        check.rules(&update, Some(stored), version.schema, version.written());
        let refusals = check.refusals.into_iter().filter(|refusal| refusal.code != Code::UnrunRule);
        refusals.map(move |refusal| version.damage(Harm::Frozen, refusal))
    }
}

impl Version<'_> {
    /// Only what `original` has can be lost: a default that was filled in since is no data.
    fn prune(self, object: &mut Value, original: &Value) -> Vec<Damage> {
        let pruned = self.decode(object).into_iter().filter(|refusal| {
            // serde writes a null for a `None`, which is none either.
            refusal.code == Code::UnknownField && !value_at(original, &refusal.path.0).is_null()
        });
        let in_this_version = |mut refusal: Refusal| {
            refusal.cause = format!("is not in the schema of {}", text(&self.entry["name"]));
            self.damage(Harm::Pruned, refusal)
        };
        pruned.map(in_this_version).collect()
    }

    fn damage(self, harm: Harm, refusal: Refusal) -> Damage {
        let path = &refusal.path.0[..];
        let ground = match refusal.ground {
            _ if harm == Harm::Pruned => self.follow(&path[..path.len().saturating_sub(1)]).0,
            Ground::Server => String::new(),
            Ground::Keyword(keyword) => keyword.name().to_owned(),
            Ground::Rule { index, below } => {
                let (_, schema) = self.follow(&path[..path.len() - below]);
                schema.rules().nth(index).map_or("", |rule| rule.expression()).to_owned()
            }
        };
        let cause = Cause { harm, field: self.follow(path).0, ground };
        Damage { cause, refusal, version_index: Some(self.index) }
    }

    /// The field that a path in an object belongs to, and its schema.
    fn follow(&self, path: &[Segment]) -> (String, StructuralSchema<'_>) {
        let (mut field, mut schema) = (String::new(), StructuralSchema::of_version(self.entry));
        for segment in path {
            match segment {
                Segment::Key(name) if !schema.map_values().exists() => field.extend([".", name]),
                _ => field += "[*]",
            }
            schema = match segment {
                Segment::Key(name) => schema.field(name),
                Segment::Index(_) => schema.items(),
            };
        }
        (field.strip_prefix('.').unwrap_or(&field).to_owned(), schema)
    }
}

fn value_at<'v>(object: &'v Value, path: &[Segment]) -> &'v Value {
    path.iter().fold(object, |value, segment| match segment {
        Segment::Key(name) => &value[name],
        Segment::Index(index) => &value[index],
    })
}

/// Whether the Rust type behind the schema cannot hold the value.
fn is_unreadable(refusal: &Refusal, version: Version<'_>) -> bool {
    let format = || version.follow(&refusal.path.0).1.format().to_owned();
    match refusal.ground {
        Ground::Keyword(
            Keyword::Type | Keyword::Enum | Keyword::Required | Keyword::OneOf | Keyword::AnyOf,
        ) => true,
        Ground::Keyword(Keyword::Format) => FORMATS_OF_TYPES.contains(&format().as_str()),
        _ => false,
    }
}

/// The server knows no format such as `uint32` or `ip`, so no keyword may refuse these.
fn values_beyond_type(value: &Value, node: &Node, at: &Place<'_>, refusals: &mut Vec<Refusal>) {
    match (value, node.items()) {
        (Value::Array(items), Some(schema)) => {
            for (index, item) in items.iter().enumerate() {
                values_beyond_type(item, schema, &at.index(index), refusals);
            }
        }
        (Value::Object(entries), _) => {
            for (name, field, schema) in
                entries.iter().filter_map(|(name, field)| Some((name, field, node.field(name)?)))
            {
                values_beyond_type(field, schema, &at.key(name), refusals);
            }
        }
        (Value::String(text), _) if node.format == "ip" && text.parse::<IpAddr>().is_err() => {
            let cause = format!("is {value}, which is no IP address");
            refusals.push(Refusal::new(at, cause, "keep it a string").by(Keyword::Format));
        }
        _ if value
            .as_i64()
            .zip(integer_range(&node.format))
            .is_some_and(|(number, range)| !range.contains(&number)) =>
        {
            let cause = format!("is {value}, which does not fit `{}`", node.format);
            refusals.push(Refusal::new(at, cause, "use a wider type").by(Keyword::Format));
        }
        _ => {}
    }
}

fn about_version(harm: Harm, code: Code, cause: String, help: String) -> Damage {
    let ground = cause.clone();
    let refusal = Refusal::new(&Place::default().key("apiVersion"), cause, help).with_code(code);
    Damage {
        cause: Cause { harm, field: "apiVersion".to_owned(), ground },
        refusal,
        version_index: None,
    }
}

fn once_for_each_cause(mut found: Vec<Damage>) -> Vec<Damage> {
    let mut seen = HashSet::new();
    found.retain(|damage| seen.insert(damage.cause.clone()));
    found
}
