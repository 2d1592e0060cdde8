use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "ConcatFloat", namespaced)]
pub struct ConcatFloatSpec {
    #[serde(default = "default_a")]
    a: String,
}

fn default_a() -> String {
    concat!("v", 1.10).to_string()
}
