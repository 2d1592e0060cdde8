use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "MacroRedefined", namespaced)]
pub struct MacroRedefinedSpec {
    #[serde(default = "first")]
    a: u32,
    #[serde(default = "second")]
    b: u32,
}

macro_rules! unit {
    () => {
        1000
    };
}
fn first() -> u32 {
    2 * unit!()
}
macro_rules! unit {
    () => {
        1024
    };
}
fn second() -> u32 {
    2 * unit!()
}
