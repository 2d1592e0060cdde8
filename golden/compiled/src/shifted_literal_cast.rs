use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "ShiftedLiteralCast", namespaced)]
pub struct ShiftedLiteralCastSpec {
    #[serde(default = "value")]
    a: u64,
}

fn value() -> u64 {
    (1 << 31) as u64 >> 40
}
