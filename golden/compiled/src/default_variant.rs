use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "DefaultVariant", namespaced)]
pub struct DefaultVariantSpec {
    #[serde(default)]
    a: Policy,
    #[serde(default = "default_b")]
    b: Option<Policy>,
}

fn default_b() -> Option<Policy> {
    Some(Policy::Always)
}

#[derive(Serialize, Deserialize, Clone, Debug, Default, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Policy {
    Always,
    #[default]
    IfNotPresent,
    #[serde(rename = "no")]
    Never,
}
