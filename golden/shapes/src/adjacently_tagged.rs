use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "shapes.example.com", version = "v1", kind = "AdjacentlyTagged", namespaced)]
pub struct Spec {
    pub value: E,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(tag = "type", content = "config")]
pub enum E {
    Git { url: String },
    Image { name: String },
}
