//! The values of an object that a tool is yet to fill in, such as `${NAME}`.
//!
//! Whatever fills them in, the other values stay as they are. So only a refusal that may rest on a
//! gap is withdrawn.

use crdgen_base::diagnostic::Code;
use serde_json::Value;

use super::refusal::{Ground, Refusal, Segment};
use crate::schema::{Keyword, StructuralSchema};

/// Whether a string has a gap in it.
pub type IsGap<'a> = &'a dyn Fn(&str) -> bool;

pub(super) struct Gaps<'a> {
    pub object: &'a Value,
    pub schema: StructuralSchema<'a>,
    pub is_gap: IsGap<'a>,
}

impl Gaps<'_> {
    pub fn may_cause(&self, refusal: &Refusal) -> bool {
        let below = if let Ground::Rule { below, .. } = refusal.ground { below } else { 0 };
        let path = &refusal.path.0[..refusal.path.0.len() - below];

        let (mut value, mut schema) = (self.object, self.schema);
        for segment in path {
            if self.is_gap(value) {
                return true;
            }
            (value, schema) = match segment {
                Segment::Key(key) if (self.is_gap)(key) => return true,
                Segment::Key(key) => (&value[key], schema.field(key)),
                Segment::Index(index) => (&value[index], schema.subschema(Keyword::Items)),
            };
        }

        match refusal.ground {
            // No value makes a key known.
            _ if refusal.code == Code::UnknownField => false,
            _ if self.is_gap(value) => true,
            Ground::Rule { index, .. } => schema
                .rules()
                .nth(index)
                .is_some_and(|rule| self.is_read_by(value, rule.expression())),
            // These compare whole values, or choose a branch by one.
            Ground::Keyword(
                Keyword::AnyOf | Keyword::OneOf | Keyword::Not | Keyword::Enum | Keyword::ListType,
            ) => self.has_gap(value),
            _ => false,
        }
    }

    fn is_gap(&self, value: &Value) -> bool {
        value.as_str().is_some_and(self.is_gap)
    }

    fn has_gap(&self, value: &Value) -> bool {
        match value {
            Value::Array(items) => items.iter().any(|item| self.has_gap(item)),
            Value::Object(entries) => {
                entries.iter().any(|(key, it)| (self.is_gap)(key) || self.has_gap(it))
            }
            _ => self.is_gap(value),
        }
    }

    /// Whether a rule on `value` may read a gap. It cannot if it only selects fields that have none.
    fn is_read_by(&self, value: &Value, rule: &str) -> bool {
        let Some(fields) = value.as_object() else { return self.has_gap(value) };
        let selects_only_fields = rule.matches("self").count() == rule.matches("self.").count();
        let names = |key: &str| rule.contains(key) || rule.contains(&crate::cel_name(key));
        // `self.all(...)` reads a map whole.
        let calls_a_method = rule.split("self.").skip(1).any(|rest| {
            rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').starts_with('(')
        });
        if !selects_only_fields || calls_a_method {
            return self.has_gap(value);
        }
        fields.iter().any(|(key, field)| (self.is_gap)(key) || (names(key) && self.has_gap(field)))
    }
}
