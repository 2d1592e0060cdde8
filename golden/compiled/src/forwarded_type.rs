use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "ForwardedType", namespaced)]
pub struct ForwardedTypeSpec {
    #[serde(default = "value")]
    a: u8,
}

macro_rules! inner {
    (u8) => {
        1
    };
    ($other:ty) => {
        2
    };
}
macro_rules! outer {
    ($ty:ty) => {
        inner!($ty)
    };
}

fn value() -> u8 {
    outer!(u8)
}
