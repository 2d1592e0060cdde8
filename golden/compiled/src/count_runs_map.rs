use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "CountRunsMap", namespaced)]
pub struct CountRunsMapSpec {
    #[serde(default = "value")]
    a: u8,
}

fn value() -> u8 {
    let mut calls = 0;
    let last = [1, 2, 3]
        .iter()
        .map(|n| {
            calls += 1;
            n
        })
        .last();
    calls + last.unwrap()
}
