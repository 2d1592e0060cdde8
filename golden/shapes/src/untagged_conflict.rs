use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "shapes.example.com", version = "v1", kind = "UntaggedConflict", namespaced)]
pub struct Spec {
    pub value: E,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(untagged)]
pub enum E {
    A { port: i32 },
    B { port: String },
}
