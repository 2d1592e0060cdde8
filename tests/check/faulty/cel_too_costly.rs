use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(
    group = "shapes.example.com",
    version = "v1",
    kind = "CelTooCostly",
    namespaced
)]
pub struct Spec {
    #[schemars(extend("x-kubernetes-validations" = [{"rule": "self.all(a, self.exists_one(b, a == b))"}]))]
    pub value: Vec<String>,
}
