use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "ConstBoolFlag", namespaced)]
pub struct ConstBoolFlagSpec {
    #[serde(default = "always::<true>")]
    a: bool,
}

const fn always<const B: bool>() -> bool {
    B
}
