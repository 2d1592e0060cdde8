use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "shapes.example.com", version = "v1", kind = "TwoFlattenedEnum", namespaced)]
pub struct Spec {
    #[serde(flatten)]
    pub a: A,
    #[serde(flatten)]
    pub b: B,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub enum A {
    Git(String),
    Image(String),
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub enum B {
    Token(String),
    Key(String),
}
