//! Where each part of a finished schema came from.

use crdgen_base::Step;
use crdgen_base::diagnostic::Span;

use super::RepairedField;
use super::node::{Node, Subschema};

#[derive(Clone, Default)]
pub(crate) struct SchemaOrigins {
    pub(super) root: Subschema,
    pub repairs: Vec<RepairedField>,
    /// Whether the project's own types in it have any, so that kube's derive gives less.
    pub has_markers: bool,
}

impl SchemaOrigins {
    /// The nodes on a path from the schema's root, and the steps that are left.
    fn follow<'p>(&self, mut path: &'p [Step<'p>]) -> (Vec<&Node>, &'p [Step<'p>]) {
        let mut nodes = vec![&*self.root];
        while let Some(node) = nodes.last() {
            let (next, rest) = match path {
                [Step::Key("properties"), Step::Name(name), rest @ ..] => {
                    (node.properties.get(*name).map(|property| &**property), rest)
                }
                [Step::Key("items"), rest @ ..] => (node.items.as_deref(), rest),
                [Step::Key("additionalProperties"), rest @ ..] => (node.values.as_deref(), rest),
                _ => (None, path),
            };
            let Some(next) = next else { break };
            nodes.push(next);
            path = rest;
        }
        (nodes, path)
    }

    #[cfg(feature = "docs")]
    pub fn type_at(&self, path: &[Step<'_>]) -> Option<&crdgen_check::TypeInfo> {
        let (nodes, rest) = self.follow(path);
        nodes.last().filter(|_| rest.is_empty())?.provenance.info.as_deref()
    }

    /// Visits the fields and types behind each part of the schema, with the JSON pointer of that
    /// part in the schema, and its path in an object. Kubernetes' own types are not entered.
    #[cfg(feature = "cli")]
    pub fn each_declaration(&self, visit: &mut dyn FnMut(&Span, &str, &str)) {
        let mut pending = vec![(&*self.root, String::new(), String::new())];
        while let Some((node, pointer, field)) = pending.pop() {
            for span in node.provenance.origin.iter().chain(&node.provenance.inner_origins) {
                visit(&span.visible(), &pointer, field.trim_start_matches('.'));
            }
            if node.provenance.is_of_kubernetes {
                continue;
            }
            for (name, property) in node.properties.iter().rev() {
                let step = name.replace('~', "~0").replace('/', "~1");
                pending.push((
                    property,
                    format!("{pointer}/properties/{step}"),
                    format!("{field}.{name}"),
                ));
            }
            for (keyword, part) in [("items", &node.items), ("additionalProperties", &node.values)]
            {
                pending.extend(
                    part.as_deref()
                        .map(|part| (part, format!("{pointer}/{keyword}"), format!("{field}[*]"))),
                );
            }
        }
    }

    pub fn is_inside_kubernetes_type(&self, path: &[Step<'_>]) -> bool {
        self.follow(path).0.iter().rev().skip(1).any(|node| node.provenance.is_of_kubernetes)
    }

    /// How many steps of a path lead to the last field on it that the user can put markers on.
    pub fn steps_to_own_field(&self, path: &[Step<'_>]) -> usize {
        let (nodes, _) = self.follow(path);
        let (mut taken, mut to_field) = (0, 0);
        for parent in &nodes[..nodes.len() - 1] {
            if parent.provenance.is_foreign || parent.provenance.is_of_kubernetes {
                break;
            }
            let is_field = path[taken] == Step::Key("properties");
            taken += if is_field { 2 } else { 1 };
            to_field = if is_field { taken } else { to_field };
        }
        to_field
    }

    /// The source behind a path from the schema's root: markers first, then fields and types, innermost first.
    pub fn spans<'a>(&'a self, path: &'a [Step<'a>]) -> impl Iterator<Item = &'a Span> {
        let (nodes, path) = self.follow(path);
        let keyword = match path.first() {
            Some(Step::Key(keyword)) => *keyword,
            _ => "",
        };
        // What is missing or wrong here may be so only for the list type that a marker chose.
        let is_topology = keyword.contains("-list-") || keyword.ends_with("-map-type");
        let near =
            Vec::from_iter(nodes.iter().rev().take(if is_topology { 2 } else { 0 }).copied());
        let markers =
            (nodes.last().copied().into_iter().flat_map(|node| markers_of(node, keyword))).chain(
                near.into_iter().flat_map(|node| markers_of(node, "x-kubernetes-list-type")),
            );
        let places = nodes.into_iter().rev().flat_map(|node| {
            node.provenance.origin.iter().chain(node.provenance.inner_origins.iter().rev())
        });
        markers.chain(places)
    }
}

fn markers_of<'a>(node: &'a Node, keyword: &'a str) -> impl Iterator<Item = &'a Span> {
    node.provenance
        .markers
        .iter()
        .rev()
        .filter(move |(set, _)| *set == keyword)
        .map(|(_, span)| span)
}
