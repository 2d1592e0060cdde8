//! Sets and map lists have no item twice.

use std::collections::HashMap;

use serde_json::Value;

use super::node::Node;
use super::refusal::{Place, Refusal};
use crate::schema::{Keyword, ListType};

pub(super) fn duplicates(object: &Value, root: &Node) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    let mut visit = |value: &Value, node: &Node, at: &Place<'_>| {
        let Some(items) = value.as_array().filter(|items| items.len() > 1) else { return };
        let (what, help) = match node.list_type {
            ListType::Atomic => return,
            ListType::Set => ("value".to_owned(), "remove one; the list is a set"),
            ListType::Map => {
                (format!("`{}`", node.map_keys.join("` and `")), "remove one, or change its keys")
            }
        };
        let mut first_places = HashMap::new();
        for (index, item) in items.iter().enumerate() {
            let identity: Vec<Option<&Value>> = match node.list_type {
                ListType::Map => node.map_keys.iter().map(|key| item.get(key)).collect(),
                _ => vec![Some(item)],
            };
            let first = *first_places.entry(identity).or_insert(index);
            if first != index {
                let cause = format!("has the same {what} as item {first}");
                refusals.push(Refusal::new(&at.index(index), cause, help).by(Keyword::ListType));
            }
        }
    };
    // A value that is tried by itself may be such a list.
    visit(object, root, &Place::default());
    super::each_part(object, root, &Place::default(), &mut visit);
    refusals
}
