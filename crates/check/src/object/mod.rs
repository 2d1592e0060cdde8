//! The server's verdict on an object. `admission` has its steps in their order.
//!
//! A CRD's defaults go through some of the same steps.

#![cfg_attr(not(feature = "cel"), allow(dead_code, reason = "that build checks only defaults"))]

#[cfg(feature = "cel")]
mod admission;
pub(crate) mod decode;
#[cfg(feature = "cel")]
mod gaps;
#[cfg(feature = "cel")]
mod lists;
#[cfg(feature = "cel")]
mod maker;
pub(crate) mod metadata;
mod node;
pub(crate) mod numbers;
mod pairing;
mod refusal;
#[cfg(feature = "cel")]
mod report;
#[cfg(feature = "cel")]
mod rules;
#[cfg(feature = "cel")]
mod scale;
#[cfg(feature = "cel")]
mod sending;
#[cfg(feature = "cel")]
mod stored;
mod values;

pub(crate) use node::{Node, Scope};
pub(crate) use refusal::{Ground, Place, Refusal, Segment};
use serde_json::Value;
pub(crate) use values::{Subject, ValueCheck};
#[cfg(feature = "cel")]
pub use {
    admission::{Definition, Request},
    gaps::IsGap,
    maker::Maker,
    metadata::split_api_version,
    report::{Blame, Locate},
    sending::Way,
    stored::{Cause, Damage, Harm},
};

/// Visits the lists and objects within a value that have a schema.
fn each_part(
    value: &Value,
    node: &Node,
    at: &Place<'_>,
    visit: &mut impl FnMut(&Value, &Node, &Place<'_>),
) {
    let mut descend = |part, schema, at: Place<'_>| {
        visit(part, schema, &at);
        each_part(part, schema, &at, visit);
    };
    match (value, node.items()) {
        (Value::Array(items), Some(schema)) => {
            items
                .iter()
                .enumerate()
                .for_each(|(index, item)| descend(item, schema, at.index(index)));
        }
        (Value::Object(entries), _) => {
            for (name, field) in
                entries.iter().filter(|(_, field)| field.is_object() || field.is_array())
            {
                if let Some(schema) = node.field(name) {
                    descend(field, schema, at.key(name));
                }
            }
        }
        _ => {}
    }
}
