use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "MutableStatic", namespaced)]
pub struct MutableStaticSpec {
    #[serde(default = "value")]
    a: u8,
}

fn value() -> u8 {
    unsafe {
        COUNT += 1;
        COUNT
    }
}
static mut COUNT: u8 = 4;
