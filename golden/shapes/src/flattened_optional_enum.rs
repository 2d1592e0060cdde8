use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "shapes.example.com", version = "v1", kind = "FlattenedOptionalEnum", namespaced)]
pub struct Spec {
    pub name: String,
    #[serde(flatten)]
    pub a: Option<A>,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub enum A {
    Git(String),
    Image(String),
}
