use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "LimitsTakenAway", namespaced)]
pub struct LimitsTakenAwaySpec {
    #[schemars(range(max = 5))]
    a: Bounded,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(transparent)]
pub struct Bounded(#[schemars(range(min = 2, max = 9))] u8);
