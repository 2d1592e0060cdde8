use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "shapes.example.com", version = "v1", kind = "MixedVariant", namespaced)]
pub struct Spec {
    pub value: E,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub enum E {
    Disabled,
    Git { url: String },
}
