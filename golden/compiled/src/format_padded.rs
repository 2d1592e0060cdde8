use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "FormatPadded", namespaced)]
pub struct FormatPaddedSpec {
    #[serde(default = "default_a")]
    a: String,
}

fn default_a() -> String {
    format!("{:02}:{:02}", 3, 0)
}
