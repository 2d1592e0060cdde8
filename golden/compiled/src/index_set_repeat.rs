use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "IndexSetRepeat", namespaced)]
pub struct IndexSetRepeatSpec {
    #[serde(default = "default_a")]
    a: indexmap::IndexSet<String>,
}

fn default_a() -> indexmap::IndexSet<String> {
    ["a", "b", "a"].into_iter().map(String::from).collect()
}
