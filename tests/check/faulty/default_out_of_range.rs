use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(
    group = "shapes.example.com",
    version = "v1",
    kind = "DefaultOutOfRange",
    namespaced
)]
pub struct Spec {
    #[serde(default)]
    #[schemars(range(min = 1))]
    pub value: i32,
}
