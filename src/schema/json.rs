//! Nodes from and to JSON Schema, in any of its dialects.

use std::cell::RefCell;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_markers::{Role, Target};
use serde_json::{Map, Value};

use super::Options;
use super::node::{Node, Provenance, Subschema};
use crate::model::{Comment, Conventions, Dialect, STATE_SCHEMA_HELP};

/// The key under which a node's trail passes through hand-written schema code. Both have `HIDDEN_KEY_PREFIX`.
const TRAIL: &str = "$crdgen";
const SEALED: &str = "$crdgen-sealed";

const ANNOTATIONS: [&str; 5] = ["deprecated", "examples", "readOnly", "uniqueItems", "writeOnly"];

/// The trails of the nodes that were lent to such code, each with the description that it had.
#[derive(Default)]
pub(super) struct Trails {
    lent: RefCell<Vec<(Provenance, Option<Value>)>>,
    /// Whole nodes, of which such code was given only a number.
    sealed: RefCell<Vec<Option<Node>>>,
}

struct Reader<'a> {
    options: &'a Options,
    /// `None` for a schema that the user supplied, whose descriptions still hold their markers.
    trails: Option<&'a Trails>,
}

pub(super) fn read_supplied(schema: Value, options: &Options) -> Node {
    Reader { options, trails: None }.node(schema)
}

pub(super) fn read_computed(schema: Value, options: &Options, trails: &Trails) -> Node {
    Reader { options, trails: Some(trails) }.node(schema)
}

impl Reader<'_> {
    fn node(&self, schema: Value) -> Node {
        let mut keywords = match schema {
            Value::Object(keywords) => keywords,
            Value::Bool(true) => return Node::default(),
            Value::Bool(false) => {
                return Node { not: Some(Subschema::default()), ..Node::default() };
            }
            other => return malformed(Node::default(), format!("`{other}` is not a schema")),
        };
        let mut node = Node::default();
        let lent = keywords.remove(TRAIL).and_then(|id| {
            self.trails?.lent.borrow().get(usize::try_from(id.as_u64()?).ok()?).cloned()
        });
        let mut described = lent.and_then(|(provenance, description)| {
            node.provenance = Provenance { annotations: Vec::new(), ..provenance };
            description
        });
        if let Some((id, trails)) =
            keywords.remove(SEALED).and_then(|id| id.as_u64()).zip(self.trails)
        {
            let sealed = trails.sealed.borrow_mut().get_mut(id as usize).and_then(Option::take);
            node = sealed.unwrap_or_else(|| malformed(Node::default(), "it is used twice".into()));
            described = node.get("description").cloned();
            node.keywords.retain(|keyword, _| !keywords.contains_key(keyword));
        }
        for name in ANNOTATIONS {
            node.provenance.annotations.extend(keywords.remove(name).map(|value| (name, value)));
        }
        let examples = node.provenance.annotations.iter().find(|(name, _)| *name == "examples");
        keywords
            .extend(examples.and_then(|(_, all)| Some(("example".into(), all.get(0)?.clone()))));
        for (keyword, value) in keywords {
            node = self.keyword(node, keyword, value);
        }
        if node.get("description") != described.as_ref() {
            self.split_description(&mut node);
        }
        if self.trails.is_none() {
            settle_presence(&mut node);
        }
        node
    }

    fn list(&self, schemas: Vec<Value>) -> Vec<Node> {
        schemas.into_iter().map(|schema| self.node(schema)).collect()
    }

    fn keyword(&self, mut node: Node, keyword: String, value: Value) -> Node {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(all)) => {
                node.properties =
                    all.into_iter().map(|(k, v)| (k, Subschema::new(self.node(v)))).collect()
            }
            ("required", Value::Array(names)) => {
                for (name, position) in names.iter().filter_map(Value::as_str).zip(0..) {
                    node.required.insert(name.to_owned());
                    node.properties
                        .get_mut(name)
                        .into_iter()
                        .for_each(|field| field.provenance.position = position);
                }
            }
            ("additionalProperties" | "unevaluatedProperties", Value::Bool(false)) => {
                node.is_closed = node.values.is_none()
            }
            ("additionalProperties" | "unevaluatedProperties", schema) => {
                add_values(&mut node, self.node(schema))
            }
            ("patternProperties", Value::Object(all)) => {
                for (_, schema) in all {
                    add_values(&mut node, self.node(schema));
                    node.provenance.faults.push(unchecked_keys());
                }
            }
            ("items" | "prefixItems", Value::Array(each)) => node.tuple = self.list(each),
            ("items", schema) => node.items = Some(Subschema::new(self.node(schema))),
            ("allOf", Value::Array(each)) => node.all_of.extend(self.list(each)),
            ("anyOf", Value::Array(each)) => add_any_of(&mut node, self.list(each)),
            ("oneOf", Value::Array(each)) => node.one_of = self.list(each),
            ("not", schema) => node.not = Some(Subschema::new(self.node(schema))),
            ("type", Value::Array(mut types)) => {
                if types.len() > 1 && types.contains(&"null".into()) {
                    types.retain(|name| name != "null");
                    node.set("nullable", true);
                }
                match types.as_slice() {
                    [only] => node.set("type", only.clone()),
                    _ => add_any_of(
                        &mut node,
                        types.iter().filter_map(Value::as_str).map(Node::typed).collect(),
                    ),
                }
            }
            ("const", value) => {
                node.set("enum", vec![value]);
                node.provenance.is_constant = true;
            }
            // JSON Schema gives the bound itself where OpenAPI gives a flag.
            (bound @ ("exclusiveMinimum" | "exclusiveMaximum"), limit @ Value::Number(_)) => {
                node.set(&bound.replace("exclusiveM", "m"), limit);
                node.set(bound, true);
            }
            ("$ref", target) => {
                return malformed(
                    node,
                    format!("it refers to {target}, and a CRD cannot hold a `$ref`"),
                );
            }
            (name @ ("properties" | "required" | "allOf" | "anyOf" | "oneOf"), other) => {
                return malformed(node, format!("`{name}` cannot be `{other}`"));
            }
            (_, value) => drop(node.keywords.entry(keyword).or_insert(value)),
        }
        node
    }

    fn split_description(&self, node: &mut Node) {
        let Some(text) = node.get("description").and_then(Value::as_str) else { return };
        // Text that code wrote is cut at the separator, but its `+` lines are not markers.
        let comment = match self.trails {
            Some(_) if !text.contains("---") => return,
            None if !text.contains(['+', '-']) => return,
            trails => Comment::from_text(text, trails.is_some()),
        };
        let description = comment.description(Conventions::kube(), self.options.keep_separators);
        node.keywords.remove("description");
        node.set_description(&description);
        if self.trails.is_none() {
            // The description may be a type's or a field's, and the root's also speaks of the kind.
            node.add_markers(
                &comment.keep_for(&[Target::Type, Target::Field, Target::Kind], "a schema"),
            );
        }
    }
}

/// Lets the markers in a supplied schema's descriptions decide what is required.
fn settle_presence(node: &mut Node) {
    for (name, property) in &node.properties {
        let markers = property.provenance.layers.iter().flat_map(|layer| &layer.markers);
        let stated = markers.filter_map(|spanned| match spanned.marker.role() {
            Role::Presence { required, rank, .. } => Some((rank, required)),
            _ => None,
        });
        match stated.max() {
            Some((_, true)) => node.required.insert(name.clone()),
            Some((_, false)) => node.required.remove(name),
            None => continue,
        };
    }
}

fn add_values(node: &mut Node, schema: Node) {
    node.is_closed = false;
    node.values = Some(Subschema::new(match node.values.take() {
        Some(other) if *other != schema => {
            Node { any_of: vec![other.into_node(), schema], ..Node::default() }
        }
        _ => schema,
    }));
}

fn add_any_of(node: &mut Node, any_of: Vec<Node>) {
    match node.any_of.is_empty() {
        true => node.any_of = any_of,
        false => node.all_of.push(Node { any_of, ..Node::default() }),
    }
}

pub(super) fn unchecked_keys() -> Diagnostic {
    Diagnostic::new(Code::Widened, "a CRD cannot constrain a map's keys, so the server accepts any")
        .with_help("check them with a CEL rule, such as `self.all(k, k.matches('^[0-9]+$'))`")
}

fn malformed(mut node: Node, cause: String) -> Node {
    let fault =
        Diagnostic::new(Code::UnknownSchema, format!("this schema cannot be used: {cause}"));
    node.provenance.faults.push(fault.with_help(format!("fix it, or {STATE_SCHEMA_HELP}")));
    node
}

/// The node as JSON. Its keywords are moved there, and its provenance stays.
pub(super) fn take(node: &mut Node) -> Value {
    write(node, None, Dialect::OpenApi)
}

/// Writes a node so that [`read_computed`] can give it its trail back.
pub(super) fn to_tagged_json(mut node: Node, trails: &Trails, dialect: Dialect) -> Value {
    write(&mut node, Some(trails), dialect)
}

/// Stands for a node in code that will not look into it, which saves writing and reading all its parts.
pub(super) fn to_placeholder(node: Node, trails: &Trails) -> Value {
    let mut sealed = trails.sealed.borrow_mut();
    sealed.push(Some(node));
    Value::from_iter([(SEALED, sealed.len() - 1)])
}

fn as_json_schema(node: &mut Node) {
    if let Some(name) = node.json_type().filter(|name| *name != "null" && node.is("nullable")) {
        node.set("type", vec![name.to_owned(), "null".to_owned()]);
        node.keywords.remove("nullable");
    }
    if let Some([only]) =
        node.enum_values().map(Vec::as_slice).filter(|_| node.provenance.is_constant)
    {
        node.set("const", only.clone());
        node.keywords.remove("enum");
    }
}

fn write(node: &mut Node, trails: Option<&Trails>, dialect: Dialect) -> Value {
    let child = |child: &mut Node| write(child, trails, dialect);
    if dialect == Dialect::JsonSchema {
        as_json_schema(node);
    }
    let mut out: Map<String, Value> = std::mem::take(&mut node.keywords);
    let mut required = Vec::from_iter(std::mem::take(&mut node.required));
    if trails.is_some() {
        required
            .sort_by_key(|name| node.properties.get(name).map(|field| field.provenance.position));
        for (name, value) in &node.provenance.annotations {
            out.insert((*name).to_owned(), value.clone());
        }
        if out.contains_key("examples") {
            out.remove("example");
        }
    }
    let mut put = |keyword: &str, value: Value| out.insert(keyword.to_owned(), value);
    if !node.properties.is_empty() {
        let properties = node.properties.iter_mut();
        put("properties", properties.map(|(name, field)| (name.clone(), child(field))).collect());
    }
    if !required.is_empty() {
        put("required", required.into());
    }
    match node.values.as_deref_mut() {
        Some(values) if trails.is_none() && *values == Node::default() => {
            put("additionalProperties", true.into())
        }
        Some(values) => put("additionalProperties", child(values)),
        None => node.is_closed.then(|| put("additionalProperties", false.into())).flatten(),
    };
    for (keyword, single) in [("items", &mut node.items), ("not", &mut node.not)] {
        single.as_deref_mut().and_then(|single| put(keyword, child(single)));
    }
    for (keyword, list) in [
        ("prefixItems", &mut node.tuple),
        ("allOf", &mut node.all_of),
        ("anyOf", &mut node.any_of),
        ("oneOf", &mut node.one_of),
    ] {
        if !list.is_empty() {
            put(keyword, list.iter_mut().map(child).collect());
        }
    }
    if let Some(Trails { lent, .. }) = trails {
        put(TRAIL, lent.borrow().len().into());
        let description = out.get("description").cloned();
        node.provenance.size_below = None;
        lent.borrow_mut().push((std::mem::take(&mut node.provenance), description));
    }
    Value::Object(out)
}
