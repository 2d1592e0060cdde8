use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "SkipNoneLate", namespaced)]
pub struct SkipNoneLateSpec {
    #[serde(default)]
    a: Opts,
}

#[derive(Serialize, Deserialize, Clone, Debug, Default, JsonSchema)]
#[serde_with::skip_serializing_none]
pub struct Opts {
    x: Option<u8>,
    y: u8,
}
