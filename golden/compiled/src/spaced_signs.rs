use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "SpacedSigns", namespaced)]
pub struct SpacedSignsSpec {
    #[serde(default = "value")]
    a: u8,
}

macro_rules! sort {
    (=>) => {
        1
    };
    ($($any:tt)*) => {
        2
    };
}

fn value() -> u8 {
    sort!(= >)
}
