use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "ConstantRepeated", namespaced)]
pub struct ConstantRepeatedSpec {
    #[serde(default = "value")]
    a: [Vec<u8>; 2],
}

fn value() -> [Vec<u8>; 2] {
    const EMPTY: Vec<u8> = Vec::new();
    let mut lists = [EMPTY; 2];
    lists[0].push(1);
    lists
}
