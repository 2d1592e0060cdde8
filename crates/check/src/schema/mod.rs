//! One typed view of a CRD's schema, for the checks, the diff and the API reference.
//!
//! It borrows the JSON and takes any value, for the checks must look at schemas that break the
//! rules. A keyword that is absent, null or of the wrong type reads as not set.

mod keyword;

use serde_json::Value;

pub use self::keyword::{Bounds, Keyword};
use crate::json::{list, text};

/// The fields that the server adds to every whole object, whatever its schema lists.
pub const OBJECT_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StructuralSchema<'a>(pub &'a Value);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonType {
    Array,
    Boolean,
    Integer,
    Number,
    Object,
    String,
}

/// How server-side apply merges a list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ListType {
    #[default]
    Atomic,
    Set,
    Map,
}

/// An entry of `x-kubernetes-validations`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ValidationRule<'a>(pub &'a Value);

impl<'a> ValidationRule<'a> {
    pub fn expression(self) -> &'a str {
        text(&self.0["rule"])
    }

    pub fn message(self) -> &'a str {
        text(&self.0["message"])
    }

    /// Whether it is `self == oldSelf`.
    pub fn forbids_change(self) -> bool {
        let sides = self.expression().split_once("==");
        let sides = sides.map(|(left, right)| (left.trim(), right.trim()));
        matches!(sides, Some(("self", "oldSelf") | ("oldSelf", "self")))
    }

    pub fn has_optional_old_self(self) -> bool {
        self.0["optionalOldSelf"] == true
    }
}

impl<'a> StructuralSchema<'a> {
    /// The schema of one entry of a CRD's `versions`.
    pub fn of_version(version: &'a Value) -> Self {
        Self(&version["schema"]["openAPIV3Schema"])
    }

    /// `false` where there is no schema, and for `additionalProperties: true` or `false`.
    pub fn exists(self) -> bool {
        self.0.is_object()
    }

    pub fn get(self, keyword: Keyword) -> &'a Value {
        &self.0[keyword.name()]
    }

    pub fn has(self, keyword: Keyword) -> bool {
        !self.get(keyword).is_null()
    }

    /// The value of a keyword for which null is a value too, such as `default`.
    pub fn stated(self, keyword: Keyword) -> Option<&'a Value> {
        self.0.get(keyword.name())
    }

    pub fn number(self, keyword: Keyword) -> Option<f64> {
        self.get(keyword).as_f64()
    }

    pub fn count(self, keyword: Keyword) -> Option<u64> {
        self.get(keyword).as_u64()
    }

    /// The schema under `items`, `additionalProperties` or `not`.
    pub fn subschema(self, keyword: Keyword) -> Self {
        Self(self.get(keyword))
    }

    /// The schemas under `allOf`, `anyOf` or `oneOf`.
    pub fn branches(self, junctor: Keyword) -> impl ExactSizeIterator<Item = Self> + Clone {
        list(self.get(junctor)).iter().map(Self)
    }

    /// `type` as it is written, which may be no type at all.
    pub fn type_name(self) -> &'a str {
        text(self.get(Keyword::Type))
    }

    pub fn json_type(self) -> Option<JsonType> {
        Some(match self.type_name() {
            "array" => JsonType::Array,
            "boolean" => JsonType::Boolean,
            "integer" => JsonType::Integer,
            "number" => JsonType::Number,
            "object" => JsonType::Object,
            "string" => JsonType::String,
            _ => return None,
        })
    }

    pub fn is(self, json_type: JsonType) -> bool {
        self.json_type() == Some(json_type)
    }

    pub fn description(self) -> &'a str {
        text(self.get(Keyword::Description))
    }

    /// Whether it is what kube writes for a kind whose author wrote none.
    pub fn has_stand_in_description(self) -> bool {
        self.description().starts_with("Auto-generated derived type")
    }

    pub fn format(self) -> &'a str {
        text(self.get(Keyword::Format))
    }

    pub fn pattern(self) -> Option<&'a str> {
        self.get(Keyword::Pattern).as_str()
    }

    pub fn enum_values(self) -> &'a [Value] {
        list(self.get(Keyword::Enum))
    }

    /// The values of a nullable field whose `enum` stands in `allOf`, so that a null can pass.
    pub fn moved_enum(self) -> Option<&'a [Value]> {
        let [only] = list(self.get(Keyword::AllOf)) else { return None };
        let is_bare = only.as_object()?.len() == 1 && Self(only).has(Keyword::Enum);
        (is_bare && self.is_nullable() && !self.has(Keyword::Enum))
            .then(|| Self(only).enum_values())
    }

    /// The only values that it takes, wherever they are listed. Empty if it takes any.
    pub fn allowed_values(self) -> &'a [Value] {
        self.moved_enum().unwrap_or_else(|| self.enum_values())
    }

    pub fn is_nullable(self) -> bool {
        *self.get(Keyword::Nullable) == true
    }

    pub fn is_int_or_string(self) -> bool {
        *self.get(Keyword::IntOrString) == true
    }

    pub fn is_embedded_resource(self) -> bool {
        *self.get(Keyword::EmbeddedResource) == true
    }

    pub fn preserves_unknown_fields(self) -> bool {
        *self.get(Keyword::PreserveUnknownFields) == true
    }

    /// Whether the server keeps a field that `properties` does not list.
    pub fn keeps_unlisted_fields(self) -> bool {
        self.preserves_unknown_fields() || self.has(Keyword::AdditionalProperties)
    }

    /// Whether the bound itself is ruled out. Only `minimum` and `maximum` can say so.
    pub fn is_exclusive(self, bound: Keyword) -> bool {
        match bound {
            Keyword::Minimum => *self.get(Keyword::ExclusiveMinimum) == true,
            Keyword::Maximum => *self.get(Keyword::ExclusiveMaximum) == true,
            _ => false,
        }
    }

    /// By name, whatever features serde_json has in the user's build.
    pub fn properties(self) -> Vec<(&'a str, Self)> {
        let entries = self.get(Keyword::Properties).as_object().into_iter().flatten();
        let mut properties: Vec<_> =
            entries.map(|(name, schema)| (name.as_str(), Self(schema))).collect();
        properties.sort_unstable_by_key(|(name, _)| *name);
        properties
    }

    pub fn property(self, name: &str) -> Option<Self> {
        self.get(Keyword::Properties).get(name).map(Self)
    }

    /// The schema that governs a field of a value: its property, or else that of a map's values.
    pub fn field(self, name: &str) -> Self {
        self.property(name).unwrap_or_else(|| self.map_values())
    }

    pub fn items(self) -> Self {
        self.subschema(Keyword::Items)
    }

    pub fn map_values(self) -> Self {
        self.subschema(Keyword::AdditionalProperties)
    }

    pub fn required(self) -> impl Iterator<Item = &'a str> + Clone {
        list(self.get(Keyword::Required)).iter().filter_map(Value::as_str)
    }

    pub fn requires(self, name: &str) -> bool {
        // Most lists are sorted, and a long one is asked of each of its names.
        let listed = crate::json::list(self.get(Keyword::Required));
        listed.binary_search_by_key(&Some(name), Value::as_str).is_ok()
            || self.required().any(|required| required == name)
    }

    /// `None` for a name that the server does not know.
    pub fn list_type(self) -> Option<ListType> {
        match text(self.get(Keyword::ListType)) {
            "" | "atomic" => Some(ListType::Atomic),
            "set" => Some(ListType::Set),
            "map" => Some(ListType::Map),
            _ => None,
        }
    }

    pub fn list_map_keys(self) -> &'a [Value] {
        list(self.get(Keyword::ListMapKeys))
    }

    pub fn rules(self) -> impl Iterator<Item = ValidationRule<'a>> + Clone {
        list(self.get(Keyword::Validations)).iter().map(ValidationRule)
    }
}
