use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "TypeValueNs", namespaced)]
pub struct TypeValueNsSpec {
    #[serde(default = "limits")]
    a: limits::Limits,
}

mod limits {
    use super::*;
    #[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
    pub struct Limits {
        pub n: u8,
    }
}
fn limits() -> limits::Limits {
    limits::Limits { n: 2 }
}
