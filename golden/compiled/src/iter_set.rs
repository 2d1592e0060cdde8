use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "IterSet", namespaced)]
pub struct IterSetSpec {
    #[serde(default = "default_a")]
    a: BTreeSet<String>,
}

fn default_a() -> BTreeSet<String> {
    ["write", "read", "write"].into_iter().map(String::from).collect()
}
