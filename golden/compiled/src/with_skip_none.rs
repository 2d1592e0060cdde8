use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "WithSkipNone", namespaced)]
pub struct WithSkipNoneSpec {
    #[serde(default)]
    a: Opts,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, Deserialize, Clone, Debug, Default, JsonSchema)]
#[serde(default)]
pub struct Opts {
    x: Option<u8>,
    y: u8,
}
