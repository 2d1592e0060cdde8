//! A schema as CEL sees it: a type, fields under escaped names, and a greatest size.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::types::Type;
use crate::budgets::REQUEST_BYTES;
use crate::cel_name::{cel_name, json_name};
use crate::cursor::JsonCursor;
use crate::schema::{JsonType, Keyword, OBJECT_FIELDS};

/// All that rules see of an object's own fields, unless its schema declares all of these.
static OBJECT_SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let text = json!({ "type": "string" });
    let metadata =
        json!({ "type": "object", "properties": { "name": text, "generateName": text } });
    json!({ "properties": { "apiVersion": text, "kind": text, "metadata": metadata } })
});

#[derive(Clone)]
pub(super) struct Decl<'a> {
    pub at: JsonCursor<'a>,
    pub is_resource: bool,
}

impl PartialEq for Decl<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.at.value, other.at.value)
    }
}

/// Whether CEL can spell a property's name at all.
fn is_reachable(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c))
}

impl<'a> Decl<'a> {
    /// `None` for a schema that CEL cannot see, for want of a type.
    pub fn of(at: &JsonCursor<'a>, is_resource: bool) -> Option<Self> {
        let decl = Self { at: at.clone(), is_resource };
        let is_visible = match at.view().json_type() {
            _ if at.sets(Keyword::IntOrString) => true,
            _ if decl.is_list() || decl.is_map() => decl.element().is_some(),
            json_type => json_type.is_some_and(|json_type| json_type != JsonType::Array),
        };
        is_visible.then_some(decl)
    }

    fn part(at: &JsonCursor<'a>) -> Option<Self> {
        Self::of(at, at.sets(Keyword::EmbeddedResource))
    }

    fn is_a(&self, json_type: JsonType) -> bool {
        self.at.view().is(json_type) && !self.at.sets(Keyword::IntOrString)
    }

    pub fn is_list(&self) -> bool {
        self.is_a(JsonType::Array)
    }

    pub fn is_map(&self) -> bool {
        self.is_a(JsonType::Object) && self.at.view().map_values().exists()
    }

    /// A list's items, or a map's values.
    pub fn element(&self) -> Option<Self> {
        let key = if self.is_list() {
            Keyword::Items
        } else {
            self.is_map().then_some(Keyword::AdditionalProperties)?
        };
        Self::part(&self.at.object(key)?)
    }

    fn has_implied_fields(&self) -> bool {
        let pointers =
            ["apiVersion", "kind", "metadata/properties/name", "metadata/properties/generateName"];
        let is_declared = |name: &&str| {
            let type_name = self.at.value.pointer(&format!("/properties/{name}/type"));
            type_name.is_some_and(|type_name| type_name == "string")
        };
        self.is_resource && !pointers.iter().all(is_declared)
    }

    /// The most characters of its name, if `steps` lead there and the schema does not declare it.
    pub fn implied_name_length(&self, steps: &[String]) -> Option<u64> {
        let [metadata, name] = steps else { return None };
        let longest: u64 = match (metadata.as_str(), name.as_str()) {
            ("metadata", "name") => 253,
            ("metadata", "generateName") => 252,
            _ => return None,
        };
        let stated = self.at.view().field(metadata).field(name).count(Keyword::MaxLength);
        self.has_implied_fields().then(|| stated.map_or(longest, |stated| stated.min(longest)))
    }

    /// Its properties, by their names in JSON, and whether CEL sees each.
    pub fn properties(&self) -> Vec<(&'a str, Option<Self>)> {
        let mut all = if self.is_a(JsonType::Object) && !self.is_map() {
            self.at.entries(Keyword::Properties)
        } else {
            Vec::new()
        };
        if self.has_implied_fields() {
            all.retain(|(name, _)| !OBJECT_FIELDS.contains(name));
            all.extend(JsonCursor::root(&OBJECT_SCHEMA).entries(Keyword::Properties));
        }
        all.into_iter().map(|(name, at)| (name, Self::part(&at))).collect()
    }

    /// The property that a rule spells so.
    pub fn field(&self, escaped: &str) -> Option<(&'a str, Self)> {
        let is_it = |name: &str| is_reachable(name) && cel_name(name) == escaped;
        let declared = self.at.value[Keyword::Properties.name()].as_object();
        let entry = declared.and_then(|all| all.get_key_value(&*json_name(escaped)));
        // Most names are found at once, which a struct with many rules needs.
        if let Some((name, _)) =
            entry.filter(|(name, _)| is_it(name) && !OBJECT_FIELDS.contains(&name.as_str()))
            && self.is_a(JsonType::Object)
            && !self.is_map()
        {
            return Some((name, Self::part(&self.at.property(name))?));
        }
        let (name, decl) = self.properties().into_iter().find(|(name, _)| is_it(name))?;
        Some((name, decl?))
    }

    pub fn ty(&self) -> Type<'a> {
        let element = || self.element().map_or(Type::Dyn, |element| element.ty()).into();
        match (self.at.view().json_type(), self.at.view().format()) {
            _ if self.at.sets(Keyword::IntOrString) => Type::Dyn,
            (Some(JsonType::Array), _) => Type::List(element()),
            (Some(JsonType::Object), _) if self.is_map() => {
                Type::Map(Type::String.into(), element())
            }
            (Some(JsonType::Object), _) => Type::Object(self.clone()),
            (Some(JsonType::String), "byte") => Type::Bytes,
            (Some(JsonType::String), "duration") => Type::Duration,
            (Some(JsonType::String), "date" | "date-time") => Type::Timestamp,
            (Some(JsonType::String), _) => Type::String,
            (Some(JsonType::Boolean), _) => Type::Bool,
            (Some(JsonType::Number), _) => Type::Double,
            _ => Type::Int,
        }
    }

    /// The bytes of its shortest value in JSON.
    pub fn least_bytes(&self) -> u64 {
        match self.ty() {
            Type::Dyn | Type::Int | Type::Double => 1,
            Type::Bool => 4,
            Type::Duration => 3,
            Type::Timestamp if self.at.view().format() == "date" => 12,
            Type::Timestamp => 21,
            _ => {
                let required: HashSet<&str> = self.at.view().required().collect();
                let needed =
                    self.properties().into_iter().filter(|(name, _)| required.contains(name));
                let bytes = |(name, decl): (&str, Option<Self>)| {
                    Some(
                        name.len() as u64
                            + 4
                            + decl.filter(|field| !field.at.has(Keyword::Default))?.least_bytes(),
                    )
                };
                2 + needed.filter_map(bytes).sum::<u64>()
            }
        }
    }

    /// The keyword that limits its size.
    pub fn limit_keyword(&self) -> Option<Keyword> {
        match self.ty() {
            Type::List(_) => Some(Keyword::MaxItems),
            Type::Map(..) => Some(Keyword::MaxProperties),
            Type::Dyn | Type::String | Type::Bytes => Some(Keyword::MaxLength),
            _ => None,
        }
    }

    /// Its greatest number of items, entries or bytes, under a limit or none.
    pub fn greatest_size(&self, limit: Option<u64>) -> u64 {
        let room = REQUEST_BYTES - 2;
        let element = || self.element().map_or(0, |element| element.least_bytes());
        let longest =
            || self.at.list(Keyword::Enum).iter().map(|value| value.text().len() as u64).max();
        match (self.ty(), limit) {
            (Type::List(_) | Type::Map(..) | Type::Bytes, Some(limit)) => limit,
            // A limit counts characters, which take up to four bytes.
            (Type::String | Type::Dyn, Some(limit)) => limit.saturating_mul(4),
            (Type::List(_), None) => room / (element() + 1),
            (Type::Map(..), None) => room / (element() + 6),
            (Type::String, None) => longest().unwrap_or(room),
            (Type::Dyn | Type::Bytes, None) => room,
            (Type::Timestamp, _) if self.at.view().format() == "date" => 12,
            (Type::Timestamp | Type::Duration, _) => 32,
            _ => 0,
        }
    }
}
