use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "MapKeyForms", namespaced)]
pub struct MapKeyFormsSpec {
    a: BTreeMap<Noted, u8>,
    b: BTreeMap<uuid::Uuid, u8>,
    c: BTreeMap<Key, u8>,
    d: BTreeMap<bool, u8>,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
pub enum Noted {
    /** A. */
    A,
    /** B. */
    B,
}
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(#[schemars(length(max = 5))] String);
