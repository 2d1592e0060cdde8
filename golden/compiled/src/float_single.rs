use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "FloatSingle", namespaced)]
pub struct FloatSingleSpec {
    #[serde(default = "default_a")]
    a: f32,
    #[serde(default = "default_b")]
    b: f32,
}

fn default_a() -> f32 {
    0.1
}

fn default_b() -> f32 {
    0.75
}
