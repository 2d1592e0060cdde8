use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "EarlyReturn", namespaced)]
pub struct EarlyReturnSpec {
    #[serde(default = "default_a")]
    a: u32,
    #[serde(default = "default_b")]
    b: String,
}

fn default_a() -> u32 {
    if HA {
        return 3;
    }
    1
}

fn default_b() -> String {
    if cfg!(debug_assertions) && false { "debug" } else { "info" }.to_string()
}

const HA: bool = true;
