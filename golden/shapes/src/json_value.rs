use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "shapes.example.com", version = "v1", kind = "JsonValue", namespaced)]
pub struct Spec {
    pub value: serde_json::Value,
}
