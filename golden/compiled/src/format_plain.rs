use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "FormatPlain", namespaced)]
pub struct FormatPlainSpec {
    #[serde(default = "default_a")]
    a: String,
    #[serde(default = "default_b")]
    b: String,
}

fn default_a() -> String {
    format!("{REPO}/agent:{}", TAG)
}

fn default_b() -> String {
    concat!("v", 1, ".", "2").to_string()
}

const REPO: &str = "example.com";
const TAG: &str = "1.2";
