use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "shapes.example.com", version = "v1", kind = "TupleSameType", namespaced)]
pub struct Spec {
    pub value: (i32, i32),
}
