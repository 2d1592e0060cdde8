//! The CEL rules of the one-of markers, in two forms.
//!
//! The list form is controller-gen 0.21's, and so it is in people's committed files. The cheaper
//! form takes its place only where the server would refuse it. The cost is worked out here, and
//! not by the CEL checker, since a build without that feature must write the same file.

use crdgen_check::budgets::{PER_EXPRESSION, PER_SCHEMA, REQUEST_BYTES};
use crdgen_check::cel_name;
use serde_json::Value;

use super::node::{INT_OR_STRING, Node, RULES};

const COUNT: &str = "].filter(x,x==true).size() ";

/// `test` compares the number of fields that are set, as in `== 1`.
pub(super) fn rule(fields: &[&str], test: &str) -> String {
    let terms = Vec::from_iter(fields.iter().map(|name| format!("has(self.{})", cel_name(name))));
    format!("[{}{COUNT}{test}", terms.join(","))
}

/// A rule in the list form.
struct OneOf<'a> {
    terms: Vec<&'a str>,
    test: &'a str,
}

impl<'a> OneOf<'a> {
    fn read(rule: &'a str) -> Option<Self> {
        let (terms, test) = rule.strip_prefix('[')?.split_once(COUNT)?;
        let terms = Vec::from_iter(terms.split(','));
        let is_presence = |term: &&str| {
            let name = term.strip_prefix("has(self.").and_then(|rest| rest.strip_suffix(')'));
            name.is_some_and(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
        };
        (terms.iter().all(is_presence) && ["<= 1", "== 1", ">= 1"].contains(&test))
            .then_some(Self { terms, test })
    }

    /// The server's estimate for one value.
    fn cost(&self) -> u64 {
        23 + 15 * self.terms.len() as u64
    }

    fn cheaper(&self) -> String {
        if self.test == ">= 1" {
            return self.terms.join("||");
        }
        let summands = Vec::from_iter(self.terms.iter().map(|term| format!("({term}?1:0)")));
        format!("{} {}", summands.join("+"), self.test)
    }
}

pub(super) fn fit_budget(root: &mut Node) {
    let mut rules = Vec::new();
    gather(root, Some(1), &mut rules);
    rules.sort_by_key(|(cost, _)| *cost);
    let mut total: u64 = 0;
    for (cost, rule) in rules {
        total = total.saturating_add(cost);
        if cost > PER_EXPRESSION || total > PER_SCHEMA {
            let cheaper = rule.as_str().and_then(OneOf::read).map(|one_of| one_of.cheaper());
            *rule = cheaper.into();
        }
    }
}

/// Finds each rule in the list form, with its cost. `count` is how many such nodes an object
/// may have, unless a list or a map above has no limit.
fn gather<'n>(node: &'n mut Node, count: Option<u64>, found: &mut Vec<(u64, &'n mut Value)>) {
    let within = |limit| Some(count?.saturating_mul(node.get(limit)?.as_u64()?));
    let (items, values) = (within("maxItems"), within("maxProperties"));
    let fitting = || REQUEST_BYTES / (least_bytes(node).unwrap_or_default() + 1);
    let times = if node.has(RULES) { count.unwrap_or_else(fitting) } else { 0 };
    let rules = node.keywords.get_mut(RULES).and_then(Value::as_array_mut);
    for rule in rules.into_iter().flatten().filter_map(|rule| rule.get_mut("rule")) {
        let cost = rule.as_str().and_then(OneOf::read).map(|one_of| one_of.cost());
        found.extend(cost.map(|cost| (cost.saturating_mul(times), rule)));
    }
    node.properties.values_mut().for_each(|property| gather(property, count, found));
    node.items.iter_mut().for_each(|part| gather(part, items, found));
    node.values.iter_mut().for_each(|part| gather(part, values, found));
}

/// The bytes of a schema's shortest value in JSON. `None` for one that CEL cannot see.
fn least_bytes(node: &Node) -> Option<u64> {
    if node.is(INT_OR_STRING) {
        return Some(1);
    }
    let format = node.get("format").and_then(Value::as_str).unwrap_or_default();
    let field_bytes = |name: &String| {
        let field = node.properties.get(name).filter(|field| !field.has("default"))?;
        Some(name.len() as u64 + 4 + least_bytes(field)?)
    };
    Some(match (node.json_type()?, format) {
        ("integer" | "number", _) => 1,
        ("boolean", _) => 4,
        ("string", "duration") => 3,
        ("string", "date") => 12,
        ("string", "date-time") => 21,
        _ => match node.items.as_ref().or(node.values.as_ref()) {
            Some(element) => least_bytes(element).map(|_| 2)?,
            None => 2 + node.required.iter().filter_map(field_bytes).sum::<u64>(),
        },
    })
}
