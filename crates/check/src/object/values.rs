//! Holds a value to the keywords of its schema, quirks included.

use crdgen_base::diagnostic::Code;
use serde_json::{Map, Value};

use super::node::{Bound, Node, OtherFields};
use super::numbers::{Number, NumberFormat, is_nearly_whole, truncated};
use super::pairing::{OldItems, Ratchet};
use super::refusal::{Place, Refusal, quoted, unknown_field};
use crate::format::StringFormat;
use crate::releases::{Feature, Release};
use crate::schema::{Bounds, JsonType, Keyword};

/// The server prepares a schema in one way for objects, and in another for a CRD's defaults.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Subject {
    Object,
    Default,
}

pub(crate) struct ValueCheck<'c> {
    pub(super) release: &'c Release,
    pub(super) subject: Subject,
    pub(super) ratchet: Ratchet,
    pub refusals: Vec<Refusal>,
}

impl<'c> ValueCheck<'c> {
    pub fn new(release: &'c Release, subject: Subject) -> Self {
        Self { release, subject, ratchet: Ratchet::default(), refusals: Vec::new() }
    }

    fn refuse(&mut self, at: &Place<'_>, keyword: Keyword, cause: String, help: impl Into<String>) {
        self.refusals.push(Refusal::new(at, cause, help).by(keyword));
    }

    /// All faults within an unchanged value are forgiven.
    pub fn check(&mut self, value: &Value, old: Option<&Value>, node: &Node, at: &Place<'_>) {
        let before = self.refusals.len();
        self.keywords(value, old, node, at);
        if self.refusals.len() > before
            && old.is_some_and(|old| self.ratchet.is_unchanged(value, old, node))
        {
            self.refusals.truncate(before);
        }
    }

    fn keywords(&mut self, value: &Value, old: Option<&Value>, node: &Node, at: &Place<'_>) {
        if !self.has_type(value, node) {
            return self.refusals.push(wrong_type(value, node, at));
        }
        if !node.enum_values.is_empty()
            && !node.enum_values.iter().any(|listed| passes_for(value, listed))
        {
            self.refusals.push(not_listed(value, node, at));
        }
        match value {
            // A null skips the junctors.
            Value::Null => return,
            Value::Bool(_) => {}
            Value::Number(_) => self.number(value, node, at),
            Value::String(text) => self.string(text, node, at),
            Value::Array(items) => {
                self.count(|| items.len(), Bounds::ITEMS, "items", node, at);
                let partners = OldItems::new(old, node);
                for (index, item) in items.iter().enumerate() {
                    if let Some(schema) = node.items() {
                        self.check(item, partners.partner(item), schema, &at.index(index));
                    }
                }
            }
            Value::Object(entries) => self.object(entries, old, node, at),
        }
        for (junctor, branches) in &node.junctors {
            self.junctor(value, *junctor, branches, at);
        }
    }

    /// The format that this release enforces on a string. `text` tells whether a later one would mind.
    fn string_format(&self, node: &Node, text: Option<&str>) -> Option<StringFormat> {
        let feature = match self.subject {
            Subject::Object => Feature::NameFormats,
            Subject::Default => Feature::NameFormatDefaults,
        };
        let is_dropped = self.subject == Subject::Object
            && self.release.has(Feature::NumberFormats)
            && node.json_type.is_some_and(|json_type| json_type != JsonType::String);
        node.string_format.filter(|format| match text {
            _ if !format.is_of_names() => !is_dropped,
            Some(text) if !(format.accepts)(text) => self.release.enforces(feature),
            _ => self.release.has(feature),
        })
    }

    fn has_type(&self, value: &Value, node: &Node) -> bool {
        let (is_int_or_string, has_format) = match self.subject {
            Subject::Object => (node.is_int_or_string, self.string_format(node, None).is_some()),
            Subject::Default => (false, !node.format.is_empty()),
        };
        let takes = |json_type| match is_int_or_string {
            true => matches!(json_type, JsonType::Integer | JsonType::String),
            false => node.json_type == Some(json_type),
        };
        let is_typed = is_int_or_string || node.json_type.is_some();
        match value {
            Value::Null => node.is_nullable || !is_typed,
            _ if !is_typed && !has_format => true,
            // With a format, the server overlooks the type of a string or a list.
            Value::String(_) | Value::Array(_)
                if has_format && !takes(JsonType::Integer) && !takes(JsonType::Number) =>
            {
                true
            }
            Value::String(_) => takes(JsonType::String),
            Value::Array(_) => takes(JsonType::Array),
            Value::Object(_) => takes(JsonType::Object),
            Value::Bool(_) => takes(JsonType::Boolean),
            Value::Number(number) => {
                let is_whole = number.is_i64() || number.as_f64().is_some_and(is_nearly_whole);
                takes(JsonType::Number) || (takes(JsonType::Integer) && is_whole)
            }
        }
    }

    fn number(&mut self, value: &Value, node: &Node, at: &Place<'_>) {
        let Some(number) = Number::of(value) else { return };
        let format = NumberFormat::of(node.json_type, &node.format);
        if let Some(format) = format.filter(|format| !format.holds_value(number))
            && self.release.enforces(Feature::NumberFormats)
        {
            let cause = format!("is {value}, which does not fit `{}`", format.name());
            self.refuse(
                at,
                Keyword::Format,
                cause,
                "use a smaller number, or a wider format in the schema",
            );
        }
        for bound @ Bound { keyword, limit, .. } in &node.bounds {
            if !matches!(keyword, Keyword::Minimum | Keyword::Maximum | Keyword::MultipleOf) {
                continue;
            }
            if let Some(format) = format.filter(|format| !format.holds(*limit))
                && self.release.enforces(Feature::NumberFormats)
            {
                let cause = format!(
                    "can have no value, for `{keyword}: {limit}` does not fit `{}`",
                    format.name()
                );
                self.refuse(at, *keyword, cause, "fix that bound in the schema");
            } else if !number.meets(bound) {
                let (cause, help) = broken_bound(number, bound);
                self.refuse(at, *keyword, format!("is {value}, {cause}"), help);
            }
        }
    }

    fn count(
        &mut self,
        count: impl Fn() -> usize,
        bounds: Bounds,
        unit: &str,
        node: &Node,
        at: &Place<'_>,
    ) {
        for &Bound { keyword, limit, .. } in &node.bounds {
            let (side, help) = match keyword {
                _ if keyword == bounds.lower && (count() as f64) < limit => {
                    ("least", "make it longer")
                }
                _ if keyword == bounds.upper && (count() as f64) > limit => {
                    ("most", "make it shorter")
                }
                _ => continue,
            };
            self.refuse(
                at,
                keyword,
                format!("has {} {unit}, and must have at {side} {limit}", count()),
                help,
            );
        }
    }

    fn string(&mut self, text: &str, node: &Node, at: &Place<'_>) {
        self.count(|| text.chars().count(), Bounds::LENGTH, "characters", node, at);
        if let Some(pattern) = &node.pattern {
            match pattern.is_match(text) {
                Some(true) => {}
                Some(false) => {
                    let cause = format!("does not match `{:.200}`", pattern.text);
                    self.refuse(at, Keyword::Pattern, cause, "change it to fit that pattern");
                }
                None => {
                    let refusal = Refusal::new(
                        at,
                        "has a pattern that crdgen cannot run",
                        "run `crdgen lint` on the API",
                    );
                    self.refusals.push(refusal.by(Keyword::Pattern).with_code(Code::UnrunRule));
                }
            }
        }
        if let Some(format) =
            self.string_format(node, Some(text)).filter(|format| !(format.accepts)(text))
        {
            let cause = format!("is not of the format {}", node.format);
            self.refuse(at, Keyword::Format, cause, format!("write it as `{}`", format.example));
        }
    }

    fn object(
        &mut self,
        entries: &Map<String, Value>,
        old: Option<&Value>,
        node: &Node,
        at: &Place<'_>,
    ) {
        self.count(|| entries.len(), Bounds::PROPERTIES, "fields", node, at);
        for name in node.required.iter().filter(|name| !entries.contains_key(*name)) {
            self.refuse(&at.key(name), Keyword::Required, "is required".to_owned(), "add it");
        }
        for (name, field) in entries {
            match (node.field(name), &node.other_fields) {
                (Some(schema), _) => {
                    self.check(field, old.and_then(|old| old.get(name)), schema, &at.key(name))
                }
                (None, OtherFields::Refused) => {
                    self.refusals.push(unknown_field(&at.key(name), name, node.property_names()));
                }
                (None, _) => {}
            }
        }
    }

    /// Nothing is forgiven within a branch.
    fn junctor(&mut self, value: &Value, junctor: Keyword, branches: &[Node], at: &Place<'_>) {
        let mut faults_of = |branch| {
            let before = self.refusals.len();
            self.keywords(value, None, branch, at);
            self.refusals.split_off(before)
        };
        let mut faults: Vec<Vec<Refusal>> = branches.iter().map(&mut faults_of).collect();
        if junctor == Keyword::AllOf {
            return self.refusals.extend(faults.into_iter().flatten());
        }
        let is_unsure = |faults: &Vec<Refusal>| {
            !faults.is_empty() && faults.iter().all(|fault| fault.code == Code::UnrunRule)
        };
        if let Some(unsure) = faults.iter().position(is_unsure) {
            return self.refusals.append(&mut faults[unsure]);
        }
        let fitting = faults.iter().filter(|faults| faults.is_empty()).count();
        let (cause, help) = match (junctor, fitting) {
            (Keyword::Not, 0) | (Keyword::OneOf, 1) | (Keyword::AnyOf, 1..) => return,
            (Keyword::Not, _) => ("is ruled out by `not`".to_owned(), "change it".to_owned()),
            (_, 0) => {
                let firsts = faults.iter().filter_map(|faults| faults.first()).take(6);
                let reasons =
                    firsts.map(|fault| format!("`{}` {}", fault.path.spelt(), fault.cause));
                let help = format!("fix one of these: {}", Vec::from_iter(reasons).join("; "));
                (format!("fits no branch of `{junctor}`"), help)
            }
            _ => (
                "fits more than one branch of `oneOf`".to_owned(),
                "keep the fields of one alone".to_owned(),
            ),
        };
        self.refuse(at, junctor, cause, help);
    }
}

/// The server converts the value to the type of the listed one, so a float passes for its whole
/// part, and an integer for the character with that code.
fn passes_for(value: &Value, listed: &Value) -> bool {
    match (Number::of(value), Number::of(listed)) {
        (Some(Number::Float(number)), Some(Number::Whole(listed))) => truncated(number) == listed,
        (Some(_), Some(Number::Float(listed))) => value.as_f64() == Some(listed),
        (Some(Number::Whole(code)), None) => {
            let character = u32::try_from(code).ok().and_then(char::from_u32);
            *listed == character.unwrap_or(char::REPLACEMENT_CHARACTER).to_string()
        }
        _ => !value.is_null() && value == listed,
    }
}

fn wrong_type(value: &Value, node: &Node, at: &Place<'_>) -> Refusal {
    let wanted = match node.json_type {
        _ if node.is_int_or_string => "an integer or a string",
        Some(JsonType::Array) => "a list",
        Some(JsonType::Boolean) => "a boolean",
        Some(JsonType::Integer) => "an integer",
        Some(JsonType::Number) => "a number",
        Some(JsonType::Object) => "an object",
        Some(JsonType::String) | None => "a string",
    };
    let help = match (value, node.json_type) {
        (Value::Null, _) => "remove it, or give it a value".to_owned(),
        (Value::Bool(_) | Value::Number(_), Some(JsonType::String)) => {
            "put it in quotes".to_owned()
        }
        (Value::String(_), Some(JsonType::Boolean | JsonType::Integer | JsonType::Number)) => {
            format!("write {wanted}, with no quotes")
        }
        _ => format!("write {wanted}"),
    };
    // By now such a value is pruned, and no longer what the file has.
    let found = match value {
        Value::Object(_) => "an object".to_owned(),
        Value::Array(_) => "a list".to_owned(),
        scalar => quoted(scalar),
    };
    Refusal::new(at, format!("must be {wanted}, and is {found}"), help).by(Keyword::Type)
}

fn not_listed(value: &Value, node: &Node, at: &Place<'_>) -> Refusal {
    let words = node.enum_values.iter().filter_map(Value::as_str);
    let help = match value.as_str().and_then(|word| crdgen_markers::closest(word, words)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if value.is_null() => {
            "leave the field out; the server takes no null beside `enum`".to_owned()
        }
        None => format!(
            "give one of {:.300}",
            Vec::from_iter(node.enum_values.iter().map(Value::to_string)).join(", ")
        ),
    };
    Refusal::new(at, format!("is {}, which is not among the values of `enum`", quoted(value)), help)
        .by(Keyword::Enum)
}

/// The cause and the remedy.
fn broken_bound(number: Number, bound: &Bound) -> (String, &'static str) {
    let Bound { keyword, limit, is_exclusive } = *bound;
    if matches!(number, Number::Whole(_)) && truncated(limit) as f64 != limit {
        let cause = format!(
            "and for a whole number the server reads `{keyword}: {limit}` as {}",
            truncated(limit)
        );
        return (cause, "make that bound a whole number below 2^63 in the schema");
    }
    let (relation, help) = match (keyword, is_exclusive) {
        (Keyword::Minimum, false) => ("at least", "raise it"),
        (Keyword::Minimum, true) => ("more than", "raise it"),
        (Keyword::Maximum, false) => ("at most", "lower it"),
        (Keyword::Maximum, true) => ("less than", "lower it"),
        _ => ("a multiple of", "round it"),
    };
    (format!("and must be {relation} {limit}"), help)
}
