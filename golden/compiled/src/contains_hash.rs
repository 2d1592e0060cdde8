use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "ContainsHash", namespaced)]
pub struct ContainsHashSpec {
    #[schemars(contains(pattern = "#a&b"))]
    a: String,
}
