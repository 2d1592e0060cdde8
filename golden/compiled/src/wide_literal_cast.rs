use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "WideLiteralCast", namespaced)]
pub struct WideLiteralCastSpec {
    #[serde(default = "value")]
    a: u64,
}

fn value() -> u64 {
    (3_000_000_000 as u32 as u64) + (-1 as i8 as u8) as u64
}
