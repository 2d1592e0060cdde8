use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(
    group = "shapes.example.com",
    version = "v1",
    kind = "CelUnknownField",
    namespaced
)]
pub struct Spec {
    #[schemars(extend("x-kubernetes-validations" = [{"rule": "self.max_size > 0"}]))]
    pub value: S,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct S {
    pub max_size: i32,
}
