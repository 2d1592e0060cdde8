use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "InherentDefault", namespaced)]
pub struct InherentDefaultSpec {
    #[serde(default = "default_a")]
    a: Cache,
}

fn default_a() -> Cache {
    Cache::default()
}

#[derive(Serialize, Deserialize, Clone, Debug, Default, JsonSchema)]
pub struct Cache {
    size: u32,
}
impl Cache {
    pub const fn default() -> Self {
        Self { size: 128 }
    }
}
