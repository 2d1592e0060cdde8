use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "ForwardedPath", namespaced)]
pub struct ForwardedPathSpec {
    #[serde(default = "value")]
    a: u8,
}

macro_rules! inner {
    ($name:ident) => {
        1
    };
    ($other:expr) => {
        2
    };
}
macro_rules! outer {
    ($value:expr) => {
        inner!($value)
    };
}

fn value() -> u8 {
    outer!(name)
}
