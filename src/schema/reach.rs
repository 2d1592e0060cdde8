//! `+crdgen:at`: finds the part of a schema that a path names.

use std::collections::BTreeMap;
use std::fmt;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_markers::Role;

use super::literal::no_such_field;
use super::markers::{UNKNOWN, stays_set};
use super::node::{Node, RULES};
use crate::model::SpannedMarker;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step {
    Field(String),
    /// A list's items, or a map's values.
    Each,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(name) => write!(f, ".{name}"),
            Self::Each => f.write_str("[*]"),
        }
    }
}

fn steps(path: &str) -> Vec<Step> {
    let dotted = path.replace(".[*]", ".*").replace("[*]", ".*");
    let step = |name: &str| if name == "*" { Step::Each } else { Step::Field(name.to_owned()) };
    dotted.strip_prefix('.').unwrap_or(&dotted).split('.').map(step).collect()
}

/// The markers that `+crdgen:at` holds, by their paths. Inner parts come before outer ones.
pub(super) fn by_path(
    markers: &[SpannedMarker],
) -> impl Iterator<Item = (Vec<Step>, Vec<SpannedMarker>)> + use<> {
    let mut grouped: BTreeMap<Vec<Step>, Vec<SpannedMarker>> = BTreeMap::new();
    for spanned in markers {
        if let Some((path, inner)) = spanned.marker.value().as_str().zip(spanned.marker.inner()) {
            let inner = SpannedMarker { marker: inner.clone(), ..spanned.clone() };
            grouped.entry(steps(path)).or_default().push(inner);
        }
    }
    grouped.into_iter().rev()
}

/// The node at `path`, unless the way leads through a schema that is not known. What `markers`
/// say of its place in its parent is applied here.
pub(super) fn enter<'n>(
    mut node: &'n mut Node,
    path: &[Step],
    markers: &[SpannedMarker],
) -> Result<Option<&'n mut Node>, Vec<Diagnostic>> {
    let refuse = |cause: &str, help: &str| {
        let own = markers.iter().filter(|spanned| !spanned.is_foreign);
        let message = format!("`+crdgen:at` leads nowhere: {cause}");
        own.map(|spanned| spanned.diagnose(Code::MisplacedMarker, &message).with_help(help))
            .collect()
    };
    for (index, step) in path.iter().enumerate() {
        if node.has(UNKNOWN) {
            return Ok(None);
        }
        let is_collection = node.items.is_some() || node.values.is_some();
        let next = match step {
            Step::Field(name) if is_collection => {
                let cause = format!("`{name}` is looked for in a list or a map");
                return Err(refuse(&cause, "put `*` before it, for the items or the values"));
            }
            Step::Field(name) if !node.properties.contains_key(name) => {
                let help = "name the fields as JSON has them, from this value down";
                return Err(refuse(&no_such_field(name, node), help));
            }
            Step::Field(name) => {
                if index + 1 == path.len() {
                    apply_to_parent(node, name, markers);
                }
                node.properties.get_mut(name)
            }
            Step::Each => node.items.as_mut().or(node.values.as_mut()),
        };
        node = next.ok_or_else(|| refuse("`*` is for a list or a map", "name a field instead"))?;
    }
    let has =
        |wanted: fn(Role) -> bool| markers.iter().any(|spanned| wanted(spanned.marker.role()));
    if path.last() == Some(&Step::Each) && has(|role| matches!(role, Role::Presence { .. })) {
        return Err(refuse("only a field can be required or optional", "end the path at one"));
    }
    if has(|role| role == Role::Schemaless) {
        let provenance = std::mem::take(&mut node.provenance);
        let keywords = node.keywords.remove_entry("description").into_iter().collect();
        *node = Node { keywords, provenance, ..Node::default() };
    }
    Ok(Some(node))
}

fn apply_to_parent(parent: &mut Node, name: &str, markers: &[SpannedMarker]) {
    let roles = || markers.iter().map(|spanned| spanned.marker.role());
    let presence = roles().filter_map(|role| match role {
        Role::Presence { required, rank, .. } => Some((rank, required)),
        _ => None,
    });
    if let Some(((_, is_required), field)) = presence.max().zip(parent.properties.get_mut(name)) {
        let needs_key = &mut field.provenance.serde.needs_optional_key;
        if is_required {
            parent.required.insert(name.to_owned());
            *needs_key = false;
        } else {
            *needs_key |= parent.required.remove(name);
        }
    }
    if roles().any(|role| role == Role::Immutable) && !parent.required.contains(name) {
        parent.push(RULES, stays_set(name));
    }
}
