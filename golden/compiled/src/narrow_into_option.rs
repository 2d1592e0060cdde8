use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "NarrowIntoOption", namespaced)]
pub struct NarrowIntoOptionSpec {
    #[serde(default = "default_a")]
    a: u64,
}

fn default_a() -> u64 {
    let n: Option<u32> = BYTES.try_into().ok();
    n.unwrap_or(u32::MAX) as u64
}

const BYTES: u64 = 1 << 40;
