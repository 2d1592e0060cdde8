//! Changes in a version's schema: its fields, types, enums, bounds and rules.

use std::collections::{BTreeSet, HashSet};

use crdgen_base::Step;
use crdgen_base::Step::{Index, Key, Name};
use crdgen_base::diagnostic::Code;
use serde_json::Value;

use super::Risk::{Breaking, ForClients, Safe};
use super::keywords::{self, Difference, limit_change, quoted};
use super::rollout::Rollout;
use super::rules::{self, RuleChange};
use super::versions::Version;
use super::{Finding, Risk, is_same, keys};
use crate::cursor::field_at;
use crate::schema::{Keyword, OBJECT_FIELDS, StructuralSchema};
use crate::traps::unusable_bounds;

/// Goes down the old and the new schema together.
struct Walk<'a> {
    versions: [Version<'a>; 2],
    /// From the version to the two schemas in hand.
    path: Vec<Step<'a>>,
    around: Around,
    subject: Subject,
    found: Vec<Finding<'a>>,
}

/// What a comparison is about.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    All,
    /// Rules are left out. They lose no data, and to compare them takes most of the time.
    Data,
}

/// What a schema's place says of its values.
#[derive(Clone, Copy, Default)]
pub(super) struct Around {
    /// They have `apiVersion`, `kind` and `metadata`, listed or not.
    pub is_resource: bool,
    /// Their unlisted fields were kept, as those of metadata are, or of the items of a list that preserves them.
    pub is_preserved: bool,
    has_rules: bool,
    /// A junctor further up looks into them.
    is_under_junctor: bool,
}

/// Rules see a string of one of these formats as another type.
const TYPED_FORMATS: [&str; 4] = ["byte", "date", "date-time", "duration"];

const ROOT_PATH: [Step<'static>; 2] = [Key("schema"), Key("openAPIV3Schema")];

pub(super) fn changes<'a>(
    old: Version<'a>,
    new: Version<'a>,
    subject: Subject,
) -> Vec<Finding<'a>> {
    let around = Around { is_resource: true, ..Around::default() };
    let mut walk =
        Walk { versions: [old, new], path: ROOT_PATH.to_vec(), around, subject, found: Vec::new() };
    walk.schema(StructuralSchema::of_version(old.entry), StructuralSchema::of_version(new.entry));
    walk.found
}

fn type_of(schema: StructuralSchema<'_>) -> &str {
    match schema.type_name() {
        _ if schema.is_int_or_string() => "integer or string",
        "" => "any",
        name => name,
    }
}

/// The branches of a schema's junctors, and of theirs.
fn all_branches(schema: StructuralSchema<'_>) -> Vec<StructuralSchema<'_>> {
    let junctors =
        [Keyword::AllOf, Keyword::AnyOf, Keyword::OneOf].map(|junctor| schema.branches(junctor));
    let negated = Some(schema.subschema(Keyword::Not)).filter(|branch| branch.exists());
    let own = junctors.into_iter().flatten().chain(negated);
    own.flat_map(|branch| [branch].into_iter().chain(all_branches(branch))).collect()
}

/// Whether an object may become invalid by gaining this field.
fn limits_presence(schema: StructuralSchema<'_>, name: &str) -> bool {
    let is_limit = |branch: &StructuralSchema<'_>| {
        branch.requires(name)
            || branch.property(name).is_some()
            || branch.has(Keyword::MaxProperties)
    };
    schema.has(Keyword::MaxProperties) || all_branches(schema).iter().any(is_limit)
}

/// Whether a junctor has more to say of a schema's fields or items than of their own values.
fn looks_deep(schema: StructuralSchema<'_>) -> bool {
    let is_of_parts = |part: StructuralSchema<'_>| {
        let keywords =
            [Keyword::Required, Keyword::Properties, Keyword::Items, Keyword::MaxProperties];
        keywords.into_iter().any(|keyword| part.has(keyword)) || !all_branches(part).is_empty()
    };
    all_branches(schema).into_iter().any(|branch| {
        let fields = branch.get(Keyword::Properties).as_object().into_iter().flatten();
        fields.map(|(_, field)| StructuralSchema(field)).chain([branch.items()]).any(is_of_parts)
    })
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
        let field = field_at(&path);
        let [old, new] = self.versions.map(|version| Some(version.path(&path)));
        let rollout = match code {
            _ if risk != Breaking => None,
            Code::RemovedField | Code::ChangedType => Some(Rollout::RemoveField),
            Code::NewRequired => Some(Rollout::RequireField),
            Code::ChangedEnum => Some(Rollout::RemoveValue),
            _ => None,
        };
        let version = self.versions[1].name().to_owned();
        self.found.push_mut(Finding {
            version,
            field,
            old,
            new,
            rollout,
            ..Finding::new(code, risk, message)
        })
    }

    fn descend(
        &mut self,
        steps: &[Step<'a>],
        [old, new]: [StructuralSchema<'a>; 2],
        is_preserved: bool,
    ) {
        let outer = self.around;
        let is_resource = old.is_embedded_resource() && new.is_embedded_resource();
        self.around = Around { is_resource, is_preserved, ..outer };
        self.path.extend(steps);
        self.schema(old, new);
        self.path.truncate(self.path.len() - steps.len());
        self.around = outer;
    }

    fn schema(&mut self, old: StructuralSchema<'a>, new: StructuralSchema<'a>) {
        if old == new {
            return;
        }
        if type_of(old) != type_of(new) {
            let message = format!("the type changed from {} to {}", type_of(old), type_of(new));
            self.add(&[Key(Keyword::Type.name())], Code::ChangedType, Breaking, message);
            return;
        }
        self.around.has_rules |= new.has(Keyword::Validations);
        let is_under_junctor = self.around.is_under_junctor;
        self.around.is_under_junctor |= looks_deep(new);
        self.properties(old, new, is_under_junctor);
        let has_moved_enum = self.moved_enum(old, new);
        for key in keys(old.0, new.0) {
            let keyword = Keyword::from_name(key);
            if keyword == Some(Keyword::Properties) || is_same(&old.0[key], &new.0[key]) {
                continue;
            }
            match keyword {
                Some(Keyword::Enum | Keyword::AllOf) if has_moved_enum => {}
                Some(keyword @ (Keyword::Items | Keyword::AdditionalProperties)) => {
                    self.element(keyword, old, new)
                }
                Some(Keyword::Enum) => self.enum_values(old.enum_values(), new.enum_values()),
                Some(Keyword::Format)
                    if self.around.has_rules && TYPED_FORMATS.contains(&old.format()) =>
                {
                    let message = format!(
                        "the format is no longer `{}`, so rules see another type",
                        old.format()
                    );
                    self.add(&[Key(key)], Code::ChangedType, Breaking, message);
                }
                Some(Keyword::Validations) if self.subject == Subject::Data => {}
                Some(Keyword::Validations) => self.rules(old, new),
                _ => {
                    if let Some(Difference { code, risk, message }) =
                        keywords::compare(key, old, new)
                    {
                        self.add(&[Key(key)], code, risk, message);
                    }
                }
            }
        }
        self.bound(Keyword::Minimum, old, new);
        self.bound(Keyword::Maximum, old, new);
        // A looser bound may be one under which the server takes nothing.
        for bound in unusable_bounds(new) {
            if unusable_bounds(old)
                .all(|earlier| earlier.needs.is_some() && earlier.needs != bound.needs)
            {
                let risk = bound.needs.map_or(Breaking, Risk::With);
                self.add(&[Key(bound.keyword.name())], Code::TighterBound, risk, bound.message);
            }
        }
    }

    /// Compares the values of a field whose `enum` is in `allOf` on either side. `false` if it is not.
    fn moved_enum(&mut self, old: StructuralSchema<'a>, new: StructuralSchema<'a>) -> bool {
        let has_other_branches = |schema: StructuralSchema<'_>| {
            schema.has(Keyword::AllOf) && schema.moved_enum().is_none()
        };
        if old.moved_enum().or(new.moved_enum()).is_none()
            || has_other_branches(old)
            || has_other_branches(new)
        {
            return false;
        }
        let [was, now] = [old, new].map(|schema| {
            Vec::from_iter(schema.allowed_values().iter().filter(|value| !value.is_null()).cloned())
        });
        if was != now {
            self.enum_values(&was, &now);
        }
        if new.is_nullable() && new.has(Keyword::Enum) {
            let message = "it can no longer be null, for no `enum` lets a null pass".to_owned();
            self.add(&[Key(Keyword::Enum.name())], Code::ChangedNullable, Breaking, message);
        }
        true
    }

    /// `minimum` or `maximum`, together with the keyword that makes it exclusive.
    fn bound(&mut self, keyword: Keyword, old: StructuralSchema<'_>, new: StructuralSchema<'_>) {
        // With this sign, a greater bound is a tighter one.
        let sign: i8 = if keyword == Keyword::Minimum { 1 } else { -1 };
        // Above 2^53, two bounds can be one float.
        let are_whole = old.get(keyword).is_i64() && new.get(keyword).is_i64();
        let tightness = |schema: StructuralSchema<'_>| {
            let rounded = schema.number(keyword)? * f64::from(sign);
            let exact = schema.get(keyword).as_i64().filter(|_| are_whole);
            let exact = exact.map(|bound| i128::from(bound) * i128::from(sign));
            Some((rounded, exact, schema.is_exclusive(keyword)))
        };
        let spelt = |schema: StructuralSchema<'_>| match schema.get(keyword) {
            bound if schema.is_exclusive(keyword) && !bound.is_null() => {
                format!("{bound}, exclusive").into()
            }
            bound => bound.clone(),
        };
        if tightness(old) != tightness(new) {
            let risk = if tightness(new) > tightness(old) { Breaking } else { Safe };
            let message = limit_change(keyword, &spelt(old), &spelt(new));
            self.add(&[Key(keyword.name())], Code::TighterBound, risk, message);
        }
    }

    fn properties(
        &mut self,
        old: StructuralSchema<'a>,
        new: StructuralSchema<'a>,
        is_under_junctor: bool,
    ) {
        let was_required: BTreeSet<&str> = old.required().collect();
        let is_required: BTreeSet<&str> = new.required().collect();
        let mut names = keys(old.get(Keyword::Properties), new.get(Keyword::Properties));
        names.extend(was_required.union(&is_required));
        let Around { is_resource, is_preserved, .. } = self.around;

        for name in names {
            let (was, now) = (old.property(name), new.property(name));
            let at = [Key(Keyword::Properties.name()), Name(name)];
            let becomes_required = is_required.contains(name) && !was_required.contains(name);
            // The server keeps these, listed or not.
            let is_implied = is_resource
                && OBJECT_FIELDS.contains(&name)
                && was.or(now).is_none_or(|field| field.stated(Keyword::Properties).is_none());
            match (was, now) {
                (Some(was), Some(now)) => {
                    self.descend(&at, [was, now], is_resource && name == "metadata")
                }
                _ if is_implied => continue,
                (Some(_), None) => {
                    self.add(&at, Code::RemovedField, Breaking, "the field was removed".into())
                        .new = None;
                    continue;
                }
                (None, Some(field))
                    if old.keeps_unlisted_fields()
                        || (is_preserved && !self.only_restates(field)) =>
                {
                    let message = "the field has a schema now, and stored values were free of one";
                    self.add(&at, Code::LostUnknownFields, Breaking, message.into()).old = None;
                }
                (None, Some(field))
                    if field.has(Keyword::Default)
                        && (is_under_junctor || limits_presence(new, name)) =>
                {
                    let message = "the field is new, and its default may make a valid object fail a limit on which fields are set";
                    self.add(&at, Code::ChangedDefault, Breaking, message.into()).old = None;
                }
                (None, Some(_)) if !becomes_required => {
                    self.add(&at, Code::OtherChange, Safe, "the field is new".into()).old = None;
                }
                (None, _) => {}
            }
            if becomes_required && was.is_some() {
                self.add(&at, Code::NewRequired, Breaking, "the field is now required".into());
            } else if becomes_required {
                self.add(
                    &at,
                    Code::NewRequired,
                    Breaking,
                    "the field is new and required".into(),
                )
                .old = None;
            } else if was_required.contains(name) && !is_required.contains(name) {
                self.add(&at, Code::NewRequired, Safe, "the field is now optional".into());
            }
        }
    }

    /// Whether a new field is one of metadata, whose types the server has always checked, and has no limit.
    fn only_restates(&self, field: StructuralSchema<'_>) -> bool {
        let is_plain = |key: &str| {
            matches!(Keyword::from_name(key), Some(Keyword::Type | Keyword::Description))
        };
        self.path.last() == Some(&Name("metadata"))
            && keys(field.0, field.0).into_iter().all(is_plain)
    }

    /// A list's items, or a map's values.
    fn element(&mut self, keyword: Keyword, old: StructuralSchema<'a>, new: StructuralSchema<'a>) {
        let at = [Key(keyword.name())];
        let (was, now) = (old.subschema(keyword), new.subschema(keyword));
        let (code, risk, message) = match (was.0, now.0) {
            (Value::Object(_), Value::Object(_)) => {
                let is_preserved = keyword == Keyword::Items
                    && (self.around.is_preserved || old.preserves_unknown_fields());
                return self.descend(&at, [was, now], is_preserved);
            }
            (Value::Object(_) | Value::Bool(true), Value::Null) => {
                (Code::RemovedField, Breaking, "its entries no longer have a schema")
            }
            (Value::Null, Value::Object(_)) if old.preserves_unknown_fields() => (
                Code::LostUnknownFields,
                Breaking,
                "its entries have a schema now, and stored values were free of one",
            ),
            (Value::Null, Value::Object(_)) if keyword == Keyword::AdditionalProperties => {
                (Code::OtherChange, Safe, "it can now hold entries")
            }
            _ => (Code::OtherChange, Breaking, "the schema of its entries changed its form"),
        };
        self.add(&at, code, risk, message.into());
    }

    fn enum_values(&mut self, old: &[Value], new: &[Value]) {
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
            ([], []) => Vec::new(),
            ([], _) => vec![(Breaking, format!("it can now only be one of {gained}"))],
            (_, []) => vec![(Safe, "it is no longer an enum".to_owned())],
            _ => [(Breaking, lost, "lost"), (ForClients, gained, "gained")]
                .into_iter()
                .filter(|(_, values, _)| !values.is_empty())
                .map(|(risk, values, verb)| (risk, format!("the enum {verb} {values}")))
                .collect(),
        };
        for (risk, message) in changes {
            self.add(&[Key(Keyword::Enum.name())], Code::ChangedEnum, risk, message);
        }
    }

    fn rules(&mut self, old: StructuralSchema<'_>, new: StructuralSchema<'_>) {
        let at = |index| [Key(Keyword::Validations.name()), Index(index), Key("rule")];
        for change in rules::changes(old, new, self.around) {
            match change {
                RuleChange::Added { index, risk, message, fingerprint } => {
                    let finding = self.add(&at(index), Code::NewRule, risk, message);
                    (finding.old, finding.fingerprint) = (None, Some(fingerprint));
                }
                RuleChange::Removed { index, message } => {
                    self.add(&at(index), Code::NewRule, Safe, message).new = None;
                }
            }
        }
    }
}
