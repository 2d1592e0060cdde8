use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "LimitsInsideTwice", namespaced)]
pub struct LimitsInsideTwiceSpec {
    #[garde(inner(length(min = 1, max = 9)))]
    #[schemars(inner(length(max = 5)))]
    a: Vec<String>,
    #[garde(length(max = 3), inner(length(max = 9)))]
    #[schemars(inner(length(min = 2)))]
    b: Vec<String>,
}
