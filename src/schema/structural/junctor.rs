//! Splits `oneOf`, `anyOf` and `allOf` into the structure that their branches share
//! and what each branch asks beyond it.

use std::collections::{BTreeMap, BTreeSet};

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use serde_json::Value;

use super::Pass;
use super::constraint::{Loss, constraint};
use super::unite::{Union, agree};
use crate::model::Quirk;
use crate::schema::node::{INT_OR_STRING, Node, PRESERVE, RULES};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Junctor {
    OneOf,
    AnyOf,
}

impl Pass<'_> {
    pub(super) fn join(&mut self, node: &mut Node, junctor: Junctor, mut branches: Vec<Node>) {
        if branches.is_empty() || self.keep_int_or_string(node, junctor, &branches) {
            return;
        }
        if branches.iter().any(Node::is_null) {
            branches.retain(|branch| !branch.is_null());
            node.set("nullable", true);
            match branches.as_slice() {
                [] => return node.set("type", "null"),
                [_] => return branches.into_iter().for_each(|only| unwrap_option(node, only)),
                _ => {}
            }
        }
        if merge_enums(node, junctor, &branches) {
            return;
        }
        if junctor == Junctor::OneOf || self.conventions.has(Quirk::UntaggedDocsMoveToField) {
            describe_variants(&mut branches);
        }
        // A branch that names no type has that of the node around it.
        for branch in branches.iter_mut().filter(|branch| {
            !branch.has("type") && !branch.is(INT_OR_STRING) && !branch.is(PRESERVE)
        }) {
            branch
                .keywords
                .extend(node.get("type").map(|json_type| ("type".to_owned(), json_type.clone())));
        }
        let as_kube = self.conventions.is_kube() && agree(&branches);
        let mut union = Union::new(as_kube);
        absorb(node, union.of_branches(&branches));
        if union.dropped_marker_default {
            self.lose_marker(
                "a default on one variant's field would apply to all variants",
                "use a serde default",
            );
        }
        for name in union.unreadable {
            let message =
                format!("serde needs `{name}` of a variant, and leaves it out when it is empty");
            self.report(
                Diagnostic::new(Code::SerdeRequires, message).with_help("add `#[serde(default)]`"),
            );
        }
        if node.is(INT_OR_STRING)
            && branches.iter().all(|branch| {
                branch.has_only(&["type", "format", "description", "title", INT_OR_STRING])
            })
        {
            return;
        }
        let mut loss = Loss::default();
        let mut constraints: Vec<Node> =
            branches.iter().map(|branch| constraint(branch, node, &mut loss)).collect();
        if junctor == Junctor::OneOf
            && !as_kube
            && !forbid_other_variants(&mut constraints, &branches, node)
        {
            let fault = Diagnostic::new(
                Code::TooLarge,
                "each variant must rule out the fields of all others, and they are too many",
            );
            self.report(fault.with_help("tag the enum externally, or split it"));
        }
        if junctor == Junctor::OneOf && !node.has("type") && is_externally_tagged(&branches) {
            // With no type, a second key would be stored, and serde could not read the object.
            node.set("maxProperties", 1);
        }
        self.report_loss(&loss);
        // Widened branches may overlap, and `oneOf` would then refuse what fits one of them.
        let overlaps = loss.map_values && branches.iter().any(|branch| branch.required.is_empty());
        match junctor {
            Junctor::OneOf if !overlaps && node.one_of.is_empty() => node.one_of = constraints,
            Junctor::OneOf if !overlaps => {
                node.all_of.push(Node { one_of: constraints, ..Node::default() })
            }
            _ if node.any_of.is_empty() => node.any_of = constraints,
            _ => node.all_of.push(Node { any_of: constraints, ..Node::default() }),
        }
    }

    pub(super) fn join_all(&mut self, node: &mut Node, branches: Vec<Node>) {
        let mut loss = Loss::default();
        for mut branch in branches {
            if let Some(Value::Array(rules)) = branch.keywords.remove(RULES) {
                rules.into_iter().for_each(|rule| node.push(RULES, rule));
            }
            // schemars 0.8 wraps a schema in `allOf` to give it a description.
            for keyword in ["description", "default"] {
                branch
                    .get(keyword)
                    .map(|value| node.keywords.entry(keyword).or_insert(value.clone()));
            }
            absorb(node, Union::new(true).of_branches(std::slice::from_ref(&branch)));
            let rest = constraint(&branch, node, &mut loss);
            if rest != Node::default() {
                node.all_of.push(rest);
            }
        }
        self.report_loss(&loss);
    }

    fn report_loss(&mut self, loss: &Loss) {
        if loss.rules {
            self.lose_marker(
                "a CEL rule cannot hold for one variant alone",
                "put a rule on the enum that tests the variant",
            );
        }
        if loss.map_values {
            self.widen(
                "the server cannot check a map's values for one variant alone",
                "give the variants fields of different names",
            );
        }
    }

    /// The server allows these two typed branches under an int-or-string. kube empties them.
    fn keep_int_or_string(&self, node: &mut Node, junctor: Junctor, branches: &[Node]) -> bool {
        let is_pair = junctor == Junctor::AnyOf
            && node.is(INT_OR_STRING)
            && branches == [Node::typed("integer"), Node::typed("string")];
        if is_pair {
            node.any_of = if self.conventions.is_kube()
                && !self.conventions.has(Quirk::TypedIntOrStringBranches)
            {
                vec![Node::default(); 2]
            } else {
                branches.to_vec()
            };
        }
        is_pair
    }
}

/// `anyOf: [X, null]`. Whose description wins is as in kube.
fn unwrap_option(node: &mut Node, mut inner: Node) {
    let is_object =
        !inner.properties.is_empty() || !inner.required.is_empty() || inner.values.is_some();
    let is_bare_scalar = inner.has_only(&["type", "description"])
        && node.has_only(&["nullable", "description", "default"]);
    if is_object || (is_bare_scalar && node.has("description")) {
        inner.keywords.remove("description");
    }
    let outer_rules = node.keywords.remove(RULES);
    let mut keywords = std::mem::take(&mut node.keywords);
    keywords.append(&mut inner.keywords);
    let outer = std::mem::replace(node, Node { keywords, ..inner });
    outer_rules
        .iter()
        .filter_map(Value::as_array)
        .flatten()
        .for_each(|rule| node.push(RULES, rule.clone()));
    let info = node.provenance.info.take();
    node.provenance = outer.provenance.clone();
    node.provenance.info = node.provenance.info.take().or(info);
    node.required.extend(outer.required.iter().cloned());
    if outer.has_junctor() {
        node.all_of.push(Node {
            all_of: outer.all_of.clone(),
            one_of: outer.one_of.clone(),
            ..Node::default()
        });
    }
    absorb(node, outer);
}

/// Branches that are only lists of values of one type become one list.
fn merge_enums(node: &mut Node, junctor: Junctor, branches: &[Node]) -> bool {
    let types: BTreeSet<_> = branches.iter().chain([&*node]).filter_map(Node::json_type).collect();
    let can_merge = match junctor {
        Junctor::OneOf => {
            branches.iter().all(|branch| branch.has("enum") && branch.children().next().is_none())
        }
        Junctor::AnyOf => {
            branches.iter().any(|branch| branch.has("enum"))
                && branches.iter().all(|branch| {
                    branch.has("type") && branch.has_only(&["type", "enum", "description"])
                })
        }
    };
    let Some(json_type) = types
        .first()
        .filter(|_| can_merge && types.len() == 1 && !node.has("enum"))
        .map(|value| value.to_string())
    else {
        return false;
    };
    node.set("type", json_type);
    if branches.iter().all(|branch| branch.has("enum")) {
        let mut listed = BTreeSet::new();
        for value in branches.iter().filter_map(Node::enum_values).flatten() {
            if listed.insert(value.to_string()) {
                node.push("enum", value.clone());
            }
        }
    }
    true
}

/// A junctor cannot hold a description, so that of a variant goes to its one key.
fn describe_variants(branches: &mut [Node]) {
    let mut uses: BTreeMap<String, usize> = BTreeMap::new();
    for name in branches.iter().flat_map(|branch| branch.properties.keys()) {
        *uses.entry(name.clone()).or_default() += 1;
    }
    for branch in branches.iter_mut().filter(|branch| branch.properties.len() == 1) {
        for (name, property) in &mut branch.properties {
            let is_own = uses[name] == 1;
            property
                .keywords
                .extend(branch.keywords.remove_entry("description").filter(|_| is_own));
        }
    }
}

/// Adds the structure of `shared` to `node`, whose own declarations win.
fn absorb(node: &mut Node, shared: Node) {
    let is_typed = node.has("type") || node.is(INT_OR_STRING);
    for (keyword, value) in shared.keywords {
        let is_ruled_out = match keyword.as_str() {
            "type" | INT_OR_STRING => is_typed,
            PRESERVE => {
                node.json_type().is_some_and(|json_type| json_type != "object")
                    || node.is(INT_OR_STRING)
            }
            _ => false,
        };
        if !is_ruled_out {
            node.keywords.entry(keyword).or_insert(value);
        }
    }
    for (name, property) in shared.properties {
        node.properties.entry(name).or_insert(property);
    }
    node.items = node.items.take().or(shared.items);
    node.values = node.values.take().or(shared.values);
}

/// Under a tag, the fields of the other variants would be stored and then ignored.
/// Gives `false` if that would take too many nodes.
fn forbid_other_variants(constraints: &mut [Node], branches: &[Node], node: &Node) -> bool {
    let is_tag = |name: &String| {
        branches.iter().all(|branch| branch.properties.get(name).is_some_and(|tag| tag.has("enum")))
    };
    if !node.properties.keys().any(is_tag) {
        return true;
    }
    if branches.len() * node.properties.len() > 4 * crdgen_base::limits::SCHEMA_NODES {
        return false;
    }
    let names: BTreeSet<&String> =
        branches.iter().flat_map(|branch| branch.properties.keys()).collect();
    for (constraint, branch) in constraints
        .iter_mut()
        .zip(branches)
        .filter(|(_, branch)| !branch.is(PRESERVE) && branch.values.is_none())
    {
        let others = names.iter().filter(|name| {
            !branch.properties.contains_key(**name) && !node.required.contains(**name)
        });
        let others = others.filter(|name| {
            node.properties.get(**name).is_none_or(|property| !property.has("default"))
        });
        let mut any_of: Vec<Node> = others
            .map(|name| Node { required: [(*name).clone()].into(), ..Node::default() })
            .collect();
        let forbidden =
            if any_of.len() > 1 { Some(Node { any_of, ..Node::default() }) } else { any_of.pop() };
        forbidden
            .into_iter()
            .for_each(|forbidden| super::constraint::forbid(constraint, forbidden));
    }
    true
}

/// Whether each branch is a name, or an object whose one key is a name.
fn is_externally_tagged(branches: &[Node]) -> bool {
    branches.iter().all(|branch| match branch.json_type() {
        Some("object") => {
            branch.properties.len() == 1 && branch.required.len() == 1 && !branch.is(PRESERVE)
        }
        json_type => json_type == Some("string") && branch.has("enum"),
    })
}
