//! One schema, with its subschemas.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use crdgen_base::diagnostic::{Diagnostic, Span};
use crdgen_check::TypeInfo;
use crdgen_check::schema::Keyword;
use serde_json::{Map, Value};

use super::agreement::{Repair, SerdeView};
use crate::model::{Comment, SpannedMarker};

pub(super) const EMBEDDED: &str = Keyword::EmbeddedResource.name();
pub(super) const INT_OR_STRING: &str = Keyword::IntOrString.name();
pub(super) const PRESERVE: &str = Keyword::PreserveUnknownFields.name();
pub(super) const RULES: &str = Keyword::Validations.name();

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Node {
    /// Every keyword that holds no schema, `required` aside.
    pub keywords: Map<String, Value>,
    pub properties: BTreeMap<String, Subschema>,
    pub required: BTreeSet<String>,
    /// `additionalProperties`. An empty schema stands for `true`.
    pub values: Option<Subschema>,
    /// `additionalProperties: false`.
    pub is_closed: bool,
    pub items: Option<Subschema>,
    /// A schema for each position of a list.
    pub tuple: Vec<Node>,
    pub all_of: Vec<Node>,
    pub any_of: Vec<Node>,
    pub one_of: Vec<Node>,
    pub not: Option<Subschema>,
    pub provenance: Provenance,
}

/// With what [`Node::size`] gives for it.
pub(super) type SizedNode = (Node, usize);

/// A node below another. It is shared until it is changed, so a copy of a large schema costs one
/// level, and each use of a type pays only for the parts that it goes on to edit.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Subschema(Arc<Node>);

impl Subschema {
    pub fn new(node: Node) -> Self {
        Self(Arc::new(node))
    }

    pub fn into_node(self) -> Node {
        Arc::unwrap_or_clone(self.0)
    }
}

impl Deref for Subschema {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl DerefMut for Subschema {
    fn deref_mut(&mut self) -> &mut Node {
        Arc::make_mut(&mut self.0)
    }
}

/// What a node remembers of its source. It has no part in equality.
#[derive(Clone, Debug, Default)]
pub(super) struct Provenance {
    pub origin: Option<Span>,
    /// The types behind that field or type, innermost first.
    pub inner_origins: Vec<Span>,
    /// The markers that were applied, each with the keyword that it set.
    pub markers: Vec<(&'static str, Span)>,
    pub serde: SerdeView,
    /// They are recorded once the node's place in the object is known.
    pub repairs: Vec<Repair>,
    /// They are reported once the node's place in the object is known.
    pub faults: Vec<Diagnostic>,
    /// They apply once the node is structural, innermost first.
    pub layers: Vec<Layer>,
    /// Whether it is the schema of a type with a name, as opposed to a scalar or a collection.
    pub is_named: bool,
    /// Whether that type is one of k8s-openapi's.
    pub is_of_kubernetes: bool,
    /// For such a type, the size of its subschemas, for as long as no code can have changed them.
    pub size_below: Option<usize>,
    /// Whether it is another project's, so that the user cannot put markers in it.
    pub is_foreign: bool,
    /// That type, for the API reference and for `enum-docs`.
    pub info: Option<Arc<TypeInfo>>,
    pub has_marker_default: bool,
    /// Whether schemars writes its one value as `const`.
    pub is_constant: bool,
    /// What schemars writes and no CRD has, such as `uniqueItems`. Only hand-written schema code sees it.
    pub annotations: Vec<(&'static str, Value)>,
    /// For a field, its rank in the order that schemars lists the required ones.
    pub position: u32,
}

/// The markers of one type or field.
#[derive(Clone, Debug)]
pub(super) struct Layer {
    pub markers: Vec<SpannedMarker>,
    pub is_over_named: bool,
}

impl PartialEq for Provenance {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Provenance {
    /// Takes in the trail of a node that is merged into this one.
    pub fn absorb(&mut self, other: Self) {
        self.faults.extend(other.faults);
        self.repairs.extend(other.repairs);
        self.layers.extend(other.layers);
        self.inner_origins.extend(other.inner_origins);
    }
}

impl Node {
    pub fn typed(json_type: &str) -> Self {
        Self::default().with("type", json_type)
    }

    /// Keeps whatever it is given.
    pub fn anything() -> Self {
        Self::default().with(PRESERVE, true)
    }

    pub fn constant(value: &str) -> Self {
        let mut node = Self::one_of_strings([value]);
        node.provenance.is_constant = true;
        node
    }

    pub fn one_of_strings<'a>(values: impl IntoIterator<Item = &'a str>) -> Self {
        Self::typed("string").with("enum", values.into_iter().collect::<Value>())
    }

    /// An object whose properties are all required.
    pub fn object<'a>(properties: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        let properties: BTreeMap<_, _> = properties
            .into_iter()
            .map(|(name, node)| (name.to_owned(), Subschema::new(node)))
            .collect();
        Self { required: properties.keys().cloned().collect(), properties, ..Self::typed("object") }
    }

    pub fn list(item: Self) -> Self {
        Self { items: Some(Subschema::new(item)), ..Self::typed("array") }
    }

    pub fn map(value: Self) -> Self {
        Self { values: Some(Subschema::new(value)), ..Self::typed("object") }
    }

    pub fn tuple(tuple: Vec<Self>) -> Self {
        let sized =
            Self::typed("array").with("minItems", tuple.len()).with("maxItems", tuple.len());
        Self { tuple, ..sized }
    }

    pub fn with(mut self, keyword: &str, value: impl Into<Value>) -> Self {
        self.set(keyword, value);
        self
    }

    pub fn set(&mut self, keyword: &str, value: impl Into<Value>) {
        self.keywords.insert(keyword.to_owned(), value.into());
    }

    pub fn get(&self, keyword: &str) -> Option<&Value> {
        self.keywords.get(keyword)
    }

    pub fn has(&self, keyword: &str) -> bool {
        self.keywords.contains_key(keyword)
    }

    pub fn is(&self, flag: &str) -> bool {
        self.get(flag).is_some_and(|value| value == true)
    }

    pub fn json_type(&self) -> Option<&str> {
        self.get("type")?.as_str()
    }

    pub fn enum_values(&self) -> Option<&Vec<Value>> {
        self.get("enum")?.as_array()
    }

    pub fn is_null(&self) -> bool {
        self.json_type() == Some("null")
            || self.enum_values().is_some_and(|values| values[..] == [Value::Null])
    }

    pub fn has_junctor(&self) -> bool {
        !(self.all_of.is_empty() && self.any_of.is_empty() && self.one_of.is_empty())
    }

    /// Whether it has no subschema, and no keyword but these.
    pub fn has_only(&self, keywords: &[&str]) -> bool {
        self.keywords.keys().all(|keyword| keywords.contains(&keyword.as_str()))
            && self.required.is_empty()
            && !self.is_closed
            && self.children().next().is_none()
    }

    /// Appends to a keyword that holds a list.
    pub fn push(&mut self, keyword: &str, value: Value) {
        match self.keywords.get_mut(keyword) {
            Some(Value::Array(list)) => list.push(value),
            _ => self.set(keyword, vec![value]),
        }
    }

    pub fn set_description(&mut self, text: &str) {
        if !text.is_empty() {
            self.set("description", text);
        }
    }

    pub fn add_markers(&mut self, comment: &Comment) {
        self.provenance.faults.extend(comment.faults.iter().cloned());
        if !comment.markers.is_empty() {
            self.provenance.layers.push(Layer {
                markers: comment.markers.clone(),
                is_over_named: self.provenance.is_named,
            });
        }
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let single = [&self.values, &self.items, &self.not].into_iter().flatten();
        let lists = [&self.tuple, &self.all_of, &self.any_of, &self.one_of].into_iter().flatten();
        self.properties.values().chain(single).map(|child| &**child).chain(lists)
    }

    pub fn children_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        let single = [&mut self.values, &mut self.items, &mut self.not].into_iter().flatten();
        let lists = [&mut self.tuple, &mut self.all_of, &mut self.any_of, &mut self.one_of];
        let boxed = self.properties.values_mut().chain(single).map(|child| &mut **child);
        boxed.chain(lists.into_iter().flatten())
    }

    /// The subschemas that describe parts of the value, as opposed to those in junctors.
    pub fn parts_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        let single = [&mut self.values, &mut self.items].into_iter().flatten();
        self.properties.values_mut().chain(single).map(|child| &mut **child)
    }

    /// In nodes. Long texts and lists, in markers too, count as the nodes that would fill their room.
    pub fn size(&self) -> usize {
        let markers = self
            .provenance
            .layers
            .iter()
            .flat_map(|layer| &layer.markers)
            .map(|spanned| spanned.marker.value());
        let keyword_bytes = self
            .keywords
            .values()
            .chain(markers)
            .map(bytes)
            .chain(self.properties.keys().map(String::len))
            .sum::<usize>();
        let provenance = self.provenance.faults.len()
            + self.provenance.inner_origins.len()
            + self.provenance.layers.len();
        1 + keyword_bytes / 1024 + provenance / 16 + self.size_below()
    }

    pub fn size_below(&self) -> usize {
        self.provenance.size_below.unwrap_or_else(|| self.children().map(Self::size).sum())
    }
}

fn bytes(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(bytes).sum(),
            Value::Object(entries) => {
                entries.iter().map(|(key, inner)| key.len() + bytes(inner)).sum()
            }
            _ => 0,
        }
}
