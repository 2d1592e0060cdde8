use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "DeriveNamedDefault", namespaced)]
pub struct DeriveNamedDefaultSpec {
    #[serde(default)]
    a: Opts,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema, better_default::Default)]
pub struct Opts {
    #[default(10)]
    retries: u32,
}
