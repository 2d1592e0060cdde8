use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(
    group = "shapes.example.com",
    version = "v1",
    kind = "Recursive",
    namespaced
)]
pub struct Spec {
    pub value: Node,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Node {
    pub name: String,
    pub children: Vec<Node>,
}
