use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "shapes.example.com", version = "v1", kind = "MixedDocumented", namespaced)]
pub struct Spec {
    pub value: E,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub enum E {
    /// Off.
    Disabled,
    /// On.
    Git { url: String },
}
