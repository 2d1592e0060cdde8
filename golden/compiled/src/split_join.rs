use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "SplitJoin", namespaced)]
pub struct SplitJoinSpec {
    #[serde(default = "default_a")]
    a: Vec<String>,
    #[serde(default = "default_b")]
    b: String,
}

fn default_a() -> Vec<String> {
    "a, b,c".split(',').map(|s| s.trim().to_uppercase()).collect()
}

fn default_b() -> String {
    ["x", "y"].join(",")
}
