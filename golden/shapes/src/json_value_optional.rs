use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "shapes.example.com", version = "v1", kind = "JsonValueOptional", namespaced)]
pub struct Spec {
    /// Anything.
    pub value: Option<serde_json::Value>,
}
