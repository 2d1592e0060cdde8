//! Declares the further names by which serde reads a field.
//!
//! The server prunes a key that the schema lacks before the operator sees it. But serde cannot read
//! an object that has both names, so the server must neither take one nor make one by a default.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::names::has_word;
use crdgen_check::cel_name;
use crdgen_markers::{Marker, Role};

use super::Repair;
use crate::model::KindVersion;
use crate::schema::node::{Node, RULES, Subschema};

pub(in crate::schema) fn declare_aliases(root: &mut Node, kind_version: &KindVersion) {
    let paths = ["subresources", "selectableFields"].map(|key| kind_version.entries.get(key));
    declare_below(root, &mut paths.iter().flatten().map(ToString::to_string).collect());
}

/// `references` has the text of each rule and marker above that may name a field.
fn declare_below(node: &mut Node, references: &mut Vec<String>) {
    if node.provenance.is_of_kubernetes {
        return;
    }
    let outer = references.len();
    references.extend(node.get(RULES).map(ToString::to_string));
    for spanned in node.provenance.layers.iter().flat_map(|layer| &layer.markers) {
        // The value of `+crdgen:at` is a path, and its inner marker may be a rule.
        if may_name_a_field(spanned.marker.role()) || spanned.marker.inner().is_some() {
            references.push(spanned.marker.value().to_string());
            references.extend(spanned.marker.inner().map(|inner| inner.value().to_string()));
        }
    }

    node.children_mut().for_each(|child| declare_below(child, references));
    let with_aliases =
        node.properties.iter().filter(|(_, field)| !field.provenance.serde.aliases.is_empty());
    for name in Vec::from_iter(with_aliases.map(|(name, _)| name.clone())) {
        declare(node, &name, references);
    }
    references.truncate(outer);
}

fn may_name_a_field(role: Role) -> bool {
    matches!(
        role,
        Role::Rule | Role::AtMostOneOf | Role::ExactlyOneOf | Role::AtLeastOneOf | Role::ListMapKey
    )
}

fn declare(parent: &mut Node, name: &str, references: &[String]) {
    let obstacle = obstacle(parent, name, references);
    let Some(field) = parent.properties.get_mut(name) else { return };
    let aliases = std::mem::take(&mut field.provenance.serde.aliases);
    if let Some(obstacle) = obstacle {
        let faults = aliases.iter().map(|alias| undeclared(alias, name, obstacle));
        return field.provenance.faults.extend(faults);
    }

    // serde fills the default in by itself.
    field.keywords.remove("default");
    let mut twin = field.clone();
    twin.provenance.repairs.clear();
    twin.set_description(&format!("Another name for `{name}`. Give only one of them."));
    for layer in &mut twin.provenance.layers {
        layer.markers.retain(|spanned| spanned.marker.role() != Role::Column);
    }
    field.provenance.repairs.extend(aliases.iter().cloned().map(Repair::SecondName));
    parent.properties.extend(aliases.iter().map(|alias| (alias.clone(), twin.clone())));

    let names = Vec::from_iter([name.to_owned()].into_iter().chain(aliases));
    let constraint =
        if parent.required.remove(name) { exactly_one(&names) } else { at_most_one(&names) };
    parent.all_of.push(constraint);
}

/// Why an object would mean something else under a field's second name.
fn obstacle(parent: &Node, name: &str, references: &[String]) -> Option<&'static str> {
    let field = parent.properties.get(name)?;
    let mut markers = field.provenance.layers.iter().flat_map(|layer| &layer.markers);
    let is_named_in = |text: &String| has_word(text, name) || has_word(text, &cel_name(name));

    if field.provenance.serde.aliases.iter().any(|alias| parent.properties.contains_key(alias)) {
        Some("another field has that name")
    } else if markers.any(|spanned| matches!(spanned.marker.role(), Role::Default { .. })) {
        Some("the server would add the marker's default beside it, and serde cannot read both")
    } else if references.iter().any(is_named_in) {
        Some("a rule, a marker or a path names the field, and the alias would get round that")
    } else if has_transition_rule(field) {
        Some("an update could get round the field's `oldSelf` rule by changing the name")
    } else {
        None
    }
}

/// The server runs such a rule, at any depth, only if the old object has the same path.
fn has_transition_rule(node: &Node) -> bool {
    let compares_with_old = |marker: &Marker| {
        marker.role() == Role::Immutable || marker.value().to_string().contains("oldSelf")
    };
    let markers = node.provenance.layers.iter().flat_map(|layer| &layer.markers);
    let mut with_inner = markers.flat_map(|it| [Some(&it.marker), it.marker.inner()]).flatten();

    node.get(RULES).is_some_and(|rules| rules.to_string().contains("oldSelf"))
        || with_inner.any(compares_with_old)
        || node.children().any(has_transition_rule)
}

pub(super) fn undeclared(alias: &str, name: &str, obstacle: &str) -> Diagnostic {
    let message = format!("serde also reads `{name}` as `{alias}`, which the server prunes");
    Diagnostic::new(Code::PrunedName, message)
        .with_note(format!("the alias cannot be declared: {obstacle}"))
        .with_help(format!(
            "make `{alias}` an optional field of its own; if no stored object needs it, remove the alias or allow `pruned-name`"
        ))
}

fn requiring<'a>(names: impl IntoIterator<Item = &'a String>) -> Node {
    Node { required: names.into_iter().cloned().collect(), ..Node::default() }
}

fn exactly_one(names: &[String]) -> Node {
    Node { one_of: names.iter().map(|name| requiring([name])).collect(), ..Node::default() }
}

fn at_most_one(names: &[String]) -> Node {
    let mut pairs = Vec::new();
    for (index, first) in names.iter().enumerate() {
        pairs.extend(names[index + 1..].iter().map(|second| requiring([first, second])));
    }
    let any_pair = match <[Node; 1]>::try_from(pairs) {
        Ok([only]) => only,
        Err(any_of) => Node { any_of, ..Node::default() },
    };
    Node { not: Some(Subschema::new(any_pair)), ..Node::default() }
}
