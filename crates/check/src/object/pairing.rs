//! Pairs the parts of an object with their old values, and tells which are unchanged.
//!
//! An update may keep a fault in an unchanged part. Kubernetes calls that ratcheting.

use std::collections::HashMap;

use serde_json::Value;

use super::node::Node;
use crate::schema::ListType;

/// The old items of a map list, by their keys. Those of any other list have no partners.
#[derive(Default)]
pub(super) struct OldItems<'a> {
    keys: &'a [String],
    by_key: HashMap<Vec<&'a Value>, &'a Value>,
}

impl<'a> OldItems<'a> {
    pub fn new(old: Option<&'a Value>, node: &'a Node) -> Self {
        let Some(Value::Array(items)) = old.filter(|_| node.list_type == ListType::Map) else {
            return Self::default();
        };
        let mut paired = Self { keys: &node.map_keys, by_key: HashMap::new() };
        for item in items {
            if let Some(key) = paired.key_of(item) {
                paired.by_key.entry(key).or_insert(item);
            }
        }
        paired
    }

    fn key_of(&self, item: &'a Value) -> Option<Vec<&'a Value>> {
        let is_scalar =
            |value: &&Value| value.is_string() || value.is_number() || value.is_boolean();
        self.keys.iter().map(|key| item.get(key).filter(is_scalar)).collect()
    }

    pub fn partner(&self, item: &'a Value) -> Option<&'a Value> {
        self.by_key.get(&self.key_of(item)?).copied()
    }
}

/// What is known of which parts are unchanged, by their addresses.
#[derive(Default)]
pub(super) struct Ratchet(HashMap<*const Value, bool>);

impl Ratchet {
    /// The server adds fields of its own to the metadata that no schema lists, so to it a whole
    /// object and its metadata have always changed.
    pub fn for_object(object: &Value) -> Self {
        let fields = crate::schema::OBJECT_FIELDS.into_iter().filter_map(|name| object.get(name));
        Self(fields.chain([object]).map(|value| (std::ptr::from_ref(value), false)).collect())
    }

    pub fn is_unchanged(&mut self, new: &Value, old: &Value, node: &Node) -> bool {
        if let Some(known) = self.0.get(&std::ptr::from_ref(new)) {
            return *known;
        }
        let is_unchanged = match (new, old, node.items()) {
            (Value::Array(items), Value::Array(old_items), Some(schema))
                if node.list_type == ListType::Map =>
            {
                let partners = OldItems::new(Some(old), node);
                items.len() == old_items.len()
                    && items.iter().all(|item| {
                        partners
                            .partner(item)
                            .is_some_and(|old| self.is_unchanged(item, old, schema))
                    })
            }
            // A field with no schema cannot be paired, and so counts as changed.
            (Value::Object(entries), Value::Object(old_entries), _) => {
                entries.len() == old_entries.len()
                    && entries.iter().all(|(name, field)| {
                        let pair = old_entries.get(name).zip(node.field(name));
                        pair.is_some_and(|(old, schema)| self.is_unchanged(field, old, schema))
                    })
            }
            _ => new == old,
        };
        self.0.insert(std::ptr::from_ref(new), is_unchanged);
        is_unchanged
    }
}
