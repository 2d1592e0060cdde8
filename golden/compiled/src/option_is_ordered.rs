use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "OptionIsOrdered", namespaced)]
pub struct OptionIsOrderedSpec {
    #[serde(default = "value")]
    a: Vec<bool>,
}

fn value() -> Vec<bool> {
    vec![None < Some(0), Some(f32::MAX) > Some(1.0), [1, 2][..] < [1][..], "Z" < "a"]
}
