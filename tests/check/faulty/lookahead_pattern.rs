use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(
    group = "shapes.example.com",
    version = "v1",
    kind = "LookaheadPattern",
    namespaced
)]
pub struct Spec {
    #[schemars(pattern("^(?!kube-).*$"))]
    pub value: String,
}
