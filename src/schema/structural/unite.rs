//! The one structural schema that stores the values of several without loss.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::constraint::is_value_keyword;
use crate::schema::node::{INT_OR_STRING, Node, PRESERVE, Subschema};

const PROSE: &[&str] = &["description", "title", "example", "externalDocs"];

/// Whether a schema lets any value through.
pub(super) fn is_anything(node: &Node) -> bool {
    node.has_only(&[PRESERVE, "nullable", "description", "title"])
}

fn may_be(node: &Node, json_type: &str) -> bool {
    node.json_type().map_or(!node.is(INT_OR_STRING), |stated| stated == json_type)
}

/// Whether kube's rewriter can join these branches: they have one type, and no two differ on a property.
pub(super) fn agree(branches: &[Node]) -> bool {
    let mut seen = BTreeMap::new();
    let mut properties = branches.iter().flat_map(|branch| &branch.properties);
    branches.windows(2).all(|pair| pair[0].json_type() == pair[1].json_type())
        && properties.all(|(name, property)| *seen.entry(name).or_insert(property) == property)
}

pub(super) struct Union {
    /// kube lets the server put one variant's default into every variant.
    keeps_lone_defaults: bool,
    pub dropped_marker_default: bool,
    /// The fields that serde cannot read back without the default that they have lost.
    pub unreadable: Vec<String>,
}

impl Union {
    pub fn new(keeps_lone_defaults: bool) -> Self {
        Self { keeps_lone_defaults, dropped_marker_default: false, unreadable: Vec::new() }
    }

    /// Only the structure. What the branches ask of values stays in the junctor.
    pub fn of_branches(&mut self, branches: &[Node]) -> Node {
        let mut shared = self.structure(&branches.iter().collect::<Vec<_>>());
        shared.keywords.retain(|keyword, _| {
            !is_value_keyword(keyword) && !PROSE.contains(&keyword.as_str()) && keyword != "default"
        });
        shared
    }

    fn of(&mut self, nodes: &[&Node]) -> Node {
        match nodes {
            [first, rest @ ..] if rest.iter().all(|other| other == first) => (*first).clone(),
            _ => self.structure(nodes),
        }
    }

    fn structure(&mut self, all: &[&Node]) -> Node {
        let nodes: Vec<&Node> = all.iter().copied().filter(|node| !node.is_null()).collect();
        let Some(first) = nodes.first() else { return Node::typed("null") };
        let mut shared = Node { keywords: first.keywords.clone(), ..Node::default() };
        shared.provenance.origin = first.provenance.origin.clone();
        shared
            .keywords
            .retain(|keyword, value| nodes.iter().all(|node| node.get(keyword) == Some(value)));
        if !shared.has("minimum") || !shared.has("maximum") {
            shared.keywords.retain(|keyword, _| !keyword.starts_with("exclusive"));
        }
        let mut descriptions: Vec<&str> =
            nodes.iter().filter_map(|node| node.get("description")?.as_str()).collect();
        descriptions.dedup();
        shared.set_description(&descriptions.join("\n\n"));
        if nodes.len() < all.len() || nodes.iter().any(|node| node.is("nullable")) {
            shared.set("nullable", true);
        }
        unite_types(&mut shared, &nodes);
        self.unite_objects(&mut shared, &nodes);
        let anything = Node::anything().with("nullable", true);
        let items: Vec<&Node> = (nodes.iter().filter(|node| may_be(node, "array")))
            .filter_map(|node| node.items.as_deref().or(is_anything(node).then_some(&anything)))
            .collect();
        if nodes.iter().any(|node| node.items.is_some()) {
            shared.items = Some(Subschema::new(self.of(&items)));
        }
        shared
    }

    fn unite_objects(&mut self, shared: &mut Node, nodes: &[&Node]) {
        let objects: Vec<&Node> =
            nodes.iter().copied().filter(|node| may_be(node, "object")).collect();
        // The schema that a node has for keys it does not name.
        let anything = Node::anything().with("nullable", true);
        let others = |node: &'_ Node| -> Option<Node> {
            let keeps_all = node.is(PRESERVE)
                && (node.has("type") || !node.has_junctor() || !node.properties.is_empty());
            node.values
                .as_deref()
                .filter(|values| **values != Node::default())
                .cloned()
                .or((keeps_all || node.values.is_some()).then(|| anything.clone()))
        };
        let open: Vec<Option<Node>> = objects.iter().map(|node| others(node)).collect();
        let names: BTreeSet<&String> =
            objects.iter().flat_map(|node| node.properties.keys()).collect();
        for name in names {
            let schemas = objects.iter().zip(&open).filter_map(|(node, open)| {
                node.properties.get(name).map(|property| &**property).or(open.as_ref())
            });
            let schemas: Vec<&Node> = schemas.collect();
            let mut property = self.of(&schemas);
            if schemas.len() < objects.len() && !self.keeps_lone_defaults {
                property.keywords.remove("default");
            }
            self.dropped_marker_default |= !property.has("default")
                && schemas.iter().any(|schema| schema.provenance.has_marker_default);
            if !property.has("default")
                && schemas.iter().any(|it| it.provenance.serde.needs_default)
            {
                self.unreadable.push(name.clone());
            }
            shared.properties.insert(name.clone(), Subschema::new(property));
        }
        let open: Vec<&Node> = open.iter().flatten().collect();
        if objects.iter().any(|node| node.values.is_some())
            && shared.properties.is_empty()
            && shared.has("type")
        {
            shared.values = Some(Subschema::new(self.of(&open)));
        } else if !open.is_empty()
            && nodes.iter().any(|node| node.is(PRESERVE) || node.values.is_some())
        {
            shared.set(PRESERVE, true);
        }
    }
}

fn unite_types(shared: &mut Node, nodes: &[&Node]) {
    let types_of = |node: &&Node| match node.json_type() {
        _ if node.is(INT_OR_STRING) => vec!["integer".to_owned(), "string".to_owned()],
        json_type => vec![json_type.unwrap_or("any").to_owned()],
    };
    let types: BTreeSet<String> = nodes.iter().flat_map(types_of).collect();
    match types.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["any"] => {}
        ["integer", "string"] => shared.set(INT_OR_STRING, true),
        ["integer", "number"] => shared.set("type", "number"),
        // The server refuses a null wherever there is an `enum`, so a nullable union has none.
        [_] if nodes.iter().all(|node| node.has("enum"))
            && !shared.has("enum")
            && !shared.is("nullable") =>
        {
            let mut values: Vec<Value> = Vec::new();
            for value in nodes.iter().filter_map(|node| node.enum_values()).flatten() {
                if !values.contains(value) {
                    values.push(value.clone());
                }
            }
            shared.set("enum", values);
        }
        [_] => {}
        _ => shared.set(PRESERVE, true),
    }
}
