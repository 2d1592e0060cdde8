use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "ConstGenericFn", namespaced)]
pub struct ConstGenericFnSpec {
    #[serde(default = "number::<3>")]
    a: u32,
    #[serde(default = "flag::<true>")]
    b: bool,
}

const fn number<const N: u32>() -> u32 {
    N
}
fn flag<const B: bool>() -> bool {
    B
}
