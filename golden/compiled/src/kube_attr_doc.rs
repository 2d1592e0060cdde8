use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "KubeAttrDoc", namespaced)]
#[kube(attr = "doc = \"A managed cache.\"")]
pub struct KubeAttrDocSpec {
    a: u8,
}
