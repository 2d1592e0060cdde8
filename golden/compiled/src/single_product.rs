use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "SingleProduct", namespaced)]
pub struct SingleProductSpec {
    #[serde(default = "default_a")]
    a: u32,
}

fn default_a() -> u32 {
    (TOTAL as f32 * SHARE) as u32
}

const TOTAL: u32 = 1000;
const SHARE: f32 = 0.7;
