//! A schema that is read once, to judge many values.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use serde_json::Value;

use crate::KubernetesVersion;
use crate::cursor::JsonCursor;
use crate::format::StringFormat;
use crate::pattern::{self, Matcher};
use crate::schema::{Bounds, JsonType, Keyword, ListType, OBJECT_FIELDS};

#[derive(Default)]
pub(crate) struct Node {
    /// The release for which its rules were compiled.
    pub version: KubernetesVersion,
    pub json_type: Option<JsonType>,
    pub is_int_or_string: bool,
    pub is_nullable: bool,
    pub preserves_unknown_fields: bool,
    /// Whether it has the `apiVersion`, `kind` and `metadata` of a whole object.
    pub is_resource: bool,
    pub format: String,
    pub(super) string_format: Option<StringFormat>,
    pub(super) default: Option<Value>,
    pub(super) properties: BTreeMap<String, Node>,
    pub(super) other_fields: OtherFields,
    pub(super) items: Option<Box<Node>>,
    pub list_type: ListType,
    pub map_keys: Vec<String>,
    pub(super) required: Vec<String>,
    pub(super) enum_values: Vec<Value>,
    pub(super) bounds: Vec<Bound>,
    pub(super) pattern: Option<Pattern>,
    /// `not` counts as a junctor of one branch.
    pub(super) junctors: Vec<(Keyword, Vec<Node>)>,
    #[cfg(feature = "cel")]
    pub(super) rules: Vec<crate::cel::Rule>,
    /// Whether it or a part of it has rules.
    pub(super) has_rules: bool,
}

/// What `additionalProperties` says.
#[derive(Default)]
pub(super) enum OtherFields {
    #[default]
    Unstated,
    Allowed,
    Refused,
    Of(Box<Node>),
}

/// A limit on a number, a length or a count, or `multipleOf`.
pub(super) struct Bound {
    pub keyword: Keyword,
    pub limit: f64,
    pub is_exclusive: bool,
}

pub(super) struct Pattern {
    pub text: String,
    matcher: OnceLock<Option<Matcher>>,
}

impl Pattern {
    /// `None` if crdgen cannot run it.
    pub fn is_match(&self, text: &str) -> Option<bool> {
        let matcher = self.matcher.get_or_init(|| pattern::parse(&self.text).ok()?.matcher());
        Some(matcher.as_ref()?.is_match(text))
    }
}

pub(crate) struct Compiler {
    pub version: KubernetesVersion,
    #[cfg(feature = "cel")]
    pub parsed: crate::cel::Parsed,
}

/// How much of a schema is wanted.
#[derive(Clone, Copy)]
pub(crate) struct Scope {
    /// The levels of parts below it. A shallow value needs few.
    pub depth: usize,
    pub is_resource: bool,
    runs_rules: bool,
}

impl Scope {
    pub const WHOLE_OBJECT: Self = Self { depth: usize::MAX, is_resource: true, runs_rules: true };

    pub fn for_value(value: &Value, is_resource: bool) -> Self {
        Self { depth: depth(value), is_resource, runs_rules: true }
    }
}

fn depth(value: &Value) -> usize {
    let below = match value {
        Value::Array(items) => items.iter().map(depth).max(),
        Value::Object(entries) => entries.values().map(depth).max(),
        _ => None,
    };
    below.map_or(0, |depth| depth + 1)
}

impl Compiler {
    pub fn new(version: KubernetesVersion) -> Self {
        Self {
            version,
            #[cfg(feature = "cel")]
            parsed: crate::cel::Parsed::default(),
        }
    }

    pub fn compile(&mut self, at: &JsonCursor<'_>, mut scope: Scope) -> Node {
        let schema = at.view();
        scope.is_resource |= schema.is_embedded_resource();
        // The server runs no rule at or below a part that rules cannot see.
        scope.runs_rules &= schema.json_type().is_some() || schema.is_int_or_string();
        let mut node = Node {
            version: self.version,
            json_type: schema.json_type(),
            is_int_or_string: schema.is_int_or_string(),
            is_nullable: schema.is_nullable(),
            preserves_unknown_fields: schema.preserves_unknown_fields(),
            is_resource: scope.is_resource,
            format: schema.format().to_owned(),
            string_format: StringFormat::named(schema.format()),
            default: at.has(Keyword::Default).then(|| schema.get(Keyword::Default).clone()),
            list_type: schema.list_type().unwrap_or_default(),
            map_keys: schema
                .list_map_keys()
                .iter()
                .filter_map(Value::as_str)
                .map(str::to_owned)
                .collect(),
            required: schema.required().map(str::to_owned).collect(),
            enum_values: schema.enum_values().to_vec(),
            bounds: bounds(at),
            pattern: schema
                .pattern()
                .map(|text| Pattern { text: text.to_owned(), matcher: OnceLock::new() }),
            ..Node::default()
        };
        let in_branch = Scope { is_resource: false, runs_rules: false, ..scope };
        for junctor in [Keyword::AllOf, Keyword::AnyOf, Keyword::OneOf, Keyword::Not] {
            let branches = at.list(junctor).into_iter().chain(at.object(junctor));
            let branches = Vec::from_iter(branches.map(|branch| self.compile(&branch, in_branch)));
            if !branches.is_empty() {
                node.junctors.push((junctor, branches));
            }
        }
        #[cfg(feature = "cel")]
        if scope.runs_rules {
            node.rules = self.rules(at, scope.is_resource);
            node.has_rules = !node.rules.is_empty();
        }
        if let Some(depth) = scope.depth.checked_sub(1) {
            self.add_parts(&mut node, at, Scope { depth, is_resource: false, ..scope });
        }
        node
    }

    fn add_parts(&mut self, node: &mut Node, at: &JsonCursor<'_>, scope: Scope) {
        let mut part = |at: JsonCursor<'_>| {
            let part = self.compile(&at, scope);
            node.has_rules |= part.has_rules;
            part
        };
        for (name, property) in at.entries(Keyword::Properties) {
            node.properties.insert(name.to_owned(), part(property));
        }
        node.items = at.object(Keyword::Items).map(|items| Box::new(part(items)));
        node.other_fields = match at.view().get(Keyword::AdditionalProperties) {
            Value::Bool(true) => OtherFields::Allowed,
            Value::Bool(false) => OtherFields::Refused,
            Value::Object(_) => {
                OtherFields::Of(Box::new(part(at.key(Keyword::AdditionalProperties))))
            }
            _ => OtherFields::Unstated,
        };
    }
}

fn bounds(at: &JsonCursor<'_>) -> Vec<Bound> {
    let pairs = [Bounds::VALUE, Bounds::LENGTH, Bounds::ITEMS, Bounds::PROPERTIES];
    let keywords = pairs.into_iter().flat_map(|pair| [pair.lower, pair.upper]);
    let bound = |keyword| {
        let limit = at.view().number(keyword)?;
        Some(Bound { keyword, limit, is_exclusive: at.view().is_exclusive(keyword) })
    };
    keywords.chain([Keyword::MultipleOf]).filter_map(bound).collect()
}

/// All that rules see of a whole object's own fields, unless its schema declares all of these.
static OBJECT_IN_RULES: LazyLock<Node> = LazyLock::new(|| {
    let text = || Node { json_type: Some(JsonType::String), ..Node::default() };
    let object = |properties: Vec<(&str, Node)>| Node {
        json_type: Some(JsonType::Object),
        properties: properties.into_iter().map(|(name, node)| (name.to_owned(), node)).collect(),
        ..Node::default()
    };
    let metadata = object(vec![("name", text()), ("generateName", text())]);
    object(vec![("apiVersion", text()), ("kind", text()), ("metadata", metadata)])
});

impl Node {
    pub fn items(&self) -> Option<&Self> {
        self.items.as_deref()
    }

    /// The schema of a field: its property, or else that of a map's values.
    pub fn field(&self, name: &str) -> Option<&Self> {
        match (self.properties.get(name), &self.other_fields) {
            (None, OtherFields::Of(values)) => Some(values),
            (property, _) => property,
        }
    }

    /// Whether rules see it as an object, and not as a map.
    pub fn has_properties(&self) -> bool {
        self.is_resource || !self.properties.is_empty()
    }

    pub fn field_in_rules(&self, name: &str) -> Option<&Self> {
        let is_implied =
            self.is_resource && OBJECT_FIELDS.contains(&name) && !self.declares(&OBJECT_IN_RULES);
        if is_implied { OBJECT_IN_RULES.field(name) } else { self.field(name) }
    }

    fn declares(&self, other: &Self) -> bool {
        other.properties.iter().all(|(name, wanted)| {
            let found = self.properties.get(name);
            found.is_some_and(|found| found.json_type == wanted.json_type && found.declares(wanted))
        })
    }
}
