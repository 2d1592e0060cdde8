use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "ImportOverVariable", namespaced)]
pub struct ImportOverVariableSpec {
    #[serde(default = "value")]
    a: u8,
}

fn value() -> u8 {
    let limit = || 1;
    let inner = {
        use limits::limit;
        limit()
    };
    inner + limit()
}

mod limits {
    pub fn limit() -> u8 {
        20
    }
}
