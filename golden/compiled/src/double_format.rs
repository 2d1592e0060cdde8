use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "DoubleFormat", namespaced)]
pub struct DoubleFormatSpec {
    #[serde(default = "default_a")]
    a: String,
}

fn default_a() -> String {
    format!("--max-bytes={}", 4.0 * 1073741824.0_f64)
}
