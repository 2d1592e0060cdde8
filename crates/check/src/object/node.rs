//! A schema that is read once, to judge many values.

use std::sync::{LazyLock, OnceLock};

use serde_json::Value;

use crate::KubernetesVersion;
use crate::format::StringFormat;
use crate::json::{list, text};
use crate::pattern::{self, Matcher};
use crate::schema::{JsonType, Keyword, ListType, OBJECT_FIELDS, StructuralSchema};

/// Among so few fields, a name is found sooner by its length than by its order.
const FEW_FIELDS: usize = 24;

#[derive(Default)]
pub(crate) struct Node {
    /// The release for which its rules are compiled.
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
    /// By name.
    pub(super) properties: Vec<(String, Node)>,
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
    /// Compiled when a value first reaches them, for an object sets few of a large API's fields.
    #[cfg(feature = "cel")]
    pub(super) rules: OnceLock<Vec<crate::cel::Rule>>,
    /// Whether it or a part of it has rules.
    pub(super) has_rules: bool,
    /// Whether a part of it has a default.
    pub(super) has_defaults: bool,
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

impl Node {
    pub fn compile(
        schema: StructuralSchema<'_>,
        mut scope: Scope,
        version: KubernetesVersion,
    ) -> Self {
        let mut node = Self { version, is_resource: scope.is_resource, ..Self::default() };
        // A schema has few of the many keywords.
        let entries = schema.0.as_object().into_iter().flatten();
        for (key, value) in entries.filter(|(_, value)| !value.is_null()) {
            if let Some(keyword) = Keyword::from_name(key) {
                node.add_keyword(keyword, value, schema, scope);
            }
        }
        node.bounds.sort_by_key(|bound| rank(bound.keyword));
        node.junctors.sort_by_key(|(junctor, _)| rank(*junctor));

        // The server runs no rule at or below a part that rules cannot see.
        scope.runs_rules &= node.json_type.is_some() || node.is_int_or_string;
        node.has_rules &= scope.runs_rules;
        if let Some(depth) = scope.depth.checked_sub(1) {
            node.add_parts(schema, Scope { depth, is_resource: false, ..scope });
        }
        node
    }

    fn add_keyword(
        &mut self,
        keyword: Keyword,
        value: &Value,
        schema: StructuralSchema<'_>,
        scope: Scope,
    ) {
        let names = || list(value).iter().filter_map(Value::as_str).map(str::to_owned).collect();
        match keyword {
            Keyword::Type => self.json_type = schema.json_type(),
            Keyword::IntOrString => self.is_int_or_string = *value == true,
            Keyword::Nullable => self.is_nullable = *value == true,
            Keyword::PreserveUnknownFields => self.preserves_unknown_fields = *value == true,
            Keyword::EmbeddedResource => self.is_resource |= *value == true,
            Keyword::Format => {
                self.format = text(value).to_owned();
                self.string_format = StringFormat::named(text(value));
            }
            Keyword::Default => self.default = Some(value.clone()),
            Keyword::ListType => self.list_type = schema.list_type().unwrap_or_default(),
            Keyword::ListMapKeys => self.map_keys = names(),
            Keyword::Required => self.required = names(),
            Keyword::Enum => self.enum_values = list(value).to_vec(),
            Keyword::Validations => self.has_rules = !list(value).is_empty(),
            Keyword::Pattern if let Some(text) = value.as_str() => {
                self.pattern = Some(Pattern { text: text.to_owned(), matcher: OnceLock::new() });
            }
            _ if BOUNDS.contains(&keyword) => {
                let is_exclusive = schema.is_exclusive(keyword);
                self.bounds.extend(value.as_f64().map(|limit| Bound {
                    keyword,
                    limit,
                    is_exclusive,
                }));
            }
            _ if JUNCTORS.contains(&keyword) => {
                let scope = Scope { is_resource: false, runs_rules: false, ..scope };
                let branches = list(value).iter().chain(Some(value).filter(|it| it.is_object()));
                let compile = |branch| Self::compile(StructuralSchema(branch), scope, self.version);
                let branches = Vec::from_iter(branches.map(compile));
                if !branches.is_empty() {
                    self.junctors.push((keyword, branches));
                }
            }
            _ => {}
        }
    }

    fn add_parts(&mut self, schema: StructuralSchema<'_>, scope: Scope) {
        let mut part = |schema: StructuralSchema<'_>| {
            let part = Self::compile(schema, scope, self.version);
            self.has_rules |= part.has_rules;
            self.has_defaults |= part.has_defaults || part.default.is_some();
            part
        };
        let properties = schema.properties().into_iter();
        self.properties = properties.map(|(name, it)| (name.to_owned(), part(it))).collect();
        self.items = Some(schema.items()).filter(|it| it.exists()).map(|it| Box::new(part(it)));
        self.other_fields = match schema.map_values() {
            StructuralSchema(Value::Bool(true)) => OtherFields::Allowed,
            StructuralSchema(Value::Bool(false)) => OtherFields::Refused,
            values if values.exists() => OtherFields::Of(Box::new(part(values))),
            _ => OtherFields::Unstated,
        };
    }
}

/// Each list is in the order in which a value's faults are reported.
const JUNCTORS: [Keyword; 4] = [Keyword::AllOf, Keyword::AnyOf, Keyword::OneOf, Keyword::Not];
const BOUNDS: [Keyword; 9] = [
    Keyword::Minimum,
    Keyword::Maximum,
    Keyword::MinLength,
    Keyword::MaxLength,
    Keyword::MinItems,
    Keyword::MaxItems,
    Keyword::MinProperties,
    Keyword::MaxProperties,
    Keyword::MultipleOf,
];

fn rank(keyword: Keyword) -> Option<usize> {
    JUNCTORS.iter().chain(&BOUNDS).position(|known| *known == keyword)
}

/// All that rules see of a whole object's own fields, unless its schema declares all of these.
static OBJECT_IN_RULES: LazyLock<Node> = LazyLock::new(|| {
    let text = || Node { json_type: Some(JsonType::String), ..Node::default() };
    let object = |properties: Vec<(&str, Node)>| Node {
        json_type: Some(JsonType::Object),
        properties: properties.into_iter().map(|(name, node)| (name.to_owned(), node)).collect(),
        ..Node::default()
    };
    let metadata = object(vec![("generateName", text()), ("name", text())]);
    object(vec![("apiVersion", text()), ("kind", text()), ("metadata", metadata)])
});

impl Node {
    pub fn items(&self) -> Option<&Self> {
        self.items.as_deref()
    }

    fn property(&self, name: &str) -> Option<&Self> {
        let all = &self.properties;
        let index = match all.len() {
            ..=FEW_FIELDS => all.iter().position(|(known, _)| known == name),
            _ => all.binary_search_by_key(&name, |(known, _)| known).ok(),
        };
        Some(&all[index?].1)
    }

    pub(super) fn property_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.properties.iter().map(|(name, _)| name.as_str())
    }

    /// The schema of a field: its property, or else that of a map's values.
    pub fn field(&self, name: &str) -> Option<&Self> {
        match (self.property(name), &self.other_fields) {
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
            let found = self.property(name);
            found.is_some_and(|found| found.json_type == wanted.json_type && found.declares(wanted))
        })
    }
}
