//! What a branch asks of a value beyond what the shared structure does, in the
//! keywords that a junctor may hold.

use super::unite::is_anything;
use crate::schema::node::{INT_OR_STRING, Node, RULES, Subschema};

const VALUE_KEYWORDS: &[&str] = &[
    "format",
    "enum",
    "pattern",
    "minLength",
    "maxLength",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
];

pub(in crate::schema) fn is_value_keyword(keyword: &str) -> bool {
    VALUE_KEYWORDS.contains(&keyword)
}

/// What a branch asked that no junctor can.
#[derive(Default)]
pub(super) struct Loss {
    pub rules: bool,
    pub map_values: bool,
}

pub(super) fn constraint(branch: &Node, shared: &Node, loss: &mut Loss) -> Node {
    let mut rest = Node::default();
    if branch.is_null() {
        return if shared.is_null() {
            rest
        } else {
            rest.with("enum", vec![serde_json::Value::Null])
        };
    }
    for (keyword, value) in branch.keywords.iter().filter(|(keyword, _)| is_value_keyword(keyword))
    {
        // Without a type beside it, the server holds a number's format against every number.
        let is_unsafe = keyword == "format"
            && branch.json_type().is_some_and(|json_type| json_type != "string");
        let is_bound = keyword.ends_with("imum")
            && branch.keywords.keys().any(|keyword| keyword.starts_with("exclusive"));
        if !is_unsafe && (shared.get(keyword) != Some(value) || is_bound) {
            rest.set(keyword, value.clone());
        }
    }
    rest.required = &branch.required - &shared.required;
    for (name, property) in &branch.properties {
        let inner = shared
            .properties
            .get(name)
            .filter(|declared| *declared != property)
            .map(|declared| constraint(property, declared, loss));
        rest.properties.extend(
            inner
                .filter(|inner| *inner != Node::default())
                .map(|inner| (name.clone(), Subschema::new(inner))),
        );
    }
    if let (Some(items), Some(declared)) = (&branch.items, &shared.items)
        && items != declared
    {
        rest.items = Some(Subschema::new(constraint(items, declared, loss)))
            .filter(|inner| **inner != Node::default());
    }
    (rest.all_of, rest.any_of, rest.one_of) =
        (branch.all_of.clone(), branch.any_of.clone(), branch.one_of.clone());
    rest.not = branch.not.clone();
    // The typed pair under an int-or-string is allowed nowhere else.
    rest.any_of.retain(|choice| !branch.is(INT_OR_STRING) || !choice.has("type"));
    loss.rules |= branch.has(RULES) && branch.get(RULES) != shared.get(RULES);
    loss.map_values |= branch
        .values
        .as_ref()
        .is_some_and(|values| !is_anything(values) && branch.values != shared.values);

    // A null skips junctors, but it fails any `enum` that stands outside one.
    if branch.is("nullable")
        && let Some(values) = rest.keywords.remove("enum")
    {
        rest.all_of.push(Node::default().with("enum", values));
    }
    match branch.json_type() {
        _ if branch.has("enum") && branch.get("enum") != shared.get("enum") => {}
        _ if branch.is(INT_OR_STRING) && !shared.is(INT_OR_STRING) => {
            let any_of =
                ["integer", "string"].map(|json_type| typed(Node::default(), json_type)).into();
            rest.all_of.push(Node { any_of, ..Node::default() });
        }
        Some(json_type) if shared.json_type() != Some(json_type) => rest = typed(rest, json_type),
        _ => {}
    }
    rest
}

/// Makes `node` hold only for one type, without the `type` that a junctor may not have.
///
/// A keyword passes every value of another type. So bounds that nothing can meet fail
/// exactly the values of their own type, and their negation tests for that type.
fn typed(mut node: Node, json_type: &str) -> Node {
    let family = match json_type {
        "boolean" => {
            node.all_of.push(Node::default().with("enum", vec![true, false]));
            return node;
        }
        "object" => "Properties",
        "array" => "Items",
        "string" => "Length",
        _ => "imum",
    };
    if json_type == "integer" {
        node.keywords.entry("multipleOf").or_insert(1.into());
    }
    forbid(
        &mut node,
        Node::default().with(&format!("min{family}"), 1).with(&format!("max{family}"), 0),
    );
    node
}

pub(super) fn forbid(node: &mut Node, forbidden: Node) {
    let not = Some(Subschema::new(forbidden));
    match node.not {
        None => node.not = not,
        Some(_) => node.all_of.push(Node { not, ..Node::default() }),
    }
}
