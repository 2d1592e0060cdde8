use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "DebugAssertionActs", namespaced)]
pub struct DebugAssertionActsSpec {
    #[serde(default = "value")]
    a: u8,
}

fn value() -> u8 {
    let mut n = 1;
    if cfg!(debug_assertions) {
        debug_assert!({
            n += 0;
            true
        });
    }
    n
}
