use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "shapes.example.com", version = "v1", kind = "UnitStruct", namespaced)]
pub struct Spec {
    pub value: U,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct U;
