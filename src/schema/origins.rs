//! Where each part of a finished schema came from.

use super::node::Node;
use crate::diagnostic::Span;
use crate::model::Step;

#[derive(Default)]
pub(crate) struct SchemaOrigins(pub(super) Box<Node>);

impl SchemaOrigins {
    /// The source behind a path from the schema's root: markers first, then fields and types, innermost first.
    pub fn spans(&self, mut path: &[Step<'_>]) -> Vec<Span> {
        let mut nodes = vec![&*self.0];
        while let Some(node) = nodes.last() {
            let (next, rest) = match path {
                [Step::Key("properties"), Step::Name(name), rest @ ..] => {
                    (node.properties.get(*name), rest)
                }
                [Step::Key("items"), rest @ ..] => (node.items.as_deref(), rest),
                [Step::Key("additionalProperties"), rest @ ..] => (node.values.as_deref(), rest),
                _ => (None, path),
            };
            let Some(next) = next else { break };
            nodes.push(next);
            path = rest;
        }
        let markers = nodes.last().into_iter().flat_map(|node| node.trail.markers.iter().rev());
        let markers = markers
            .filter(|(keyword, _)| path.first() == Some(&Step::Key(keyword)))
            .map(|(_, span)| span);
        let places = nodes
            .iter()
            .rev()
            .flat_map(|node| node.trail.origin.iter().chain(node.trail.inner_origins.iter().rev()));
        markers.chain(places).cloned().collect()
    }
}
