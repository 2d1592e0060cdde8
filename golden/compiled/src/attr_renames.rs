use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "AttrRenames", namespaced)]
pub struct AttrRenamesSpec {
    #[serde(rename(serialize = "out", deserialize = "in"))]
    a: u8,
    #[serde(skip_deserializing)]
    b: u8,
    #[serde(skip_serializing)]
    c: u8,
    #[schemars(skip)]
    #[serde(default)]
    d: u8,
}
