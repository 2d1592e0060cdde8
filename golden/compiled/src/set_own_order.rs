use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "SetOwnOrder", namespaced)]
pub struct SetOwnOrderSpec {
    #[serde(default = "default_a")]
    a: BTreeSet<Level>,
}

fn default_a() -> BTreeSet<Level> {
    BTreeSet::from([Level::Error, Level::Debug])
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Error = 40,
    Info = 20,
    Debug = 10,
}
