use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "NegatedLeast", namespaced)]
pub struct NegatedLeastSpec {
    #[serde(default = "value")]
    a: i8,
}

fn value() -> i8 {
    (-128i8).saturating_sub(1) / -2 % 5
}
