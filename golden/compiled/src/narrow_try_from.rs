use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "NarrowTryFrom", namespaced)]
pub struct NarrowTryFromSpec {
    #[serde(default = "default_a")]
    a: i64,
}

fn default_a() -> i64 {
    i64::from(i32::try_from(LIMIT).unwrap_or(i32::MAX))
}

const LIMIT: u64 = 8 * 1024 * 1024 * 1024;
