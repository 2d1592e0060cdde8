use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "LifetimeTree", namespaced)]
pub struct LifetimeTreeSpec {
    #[serde(default = "value")]
    a: u8,
}

macro_rules! count {
    ($a:tt $b:tt) => {
        2
    };
    ($($any:tt)*) => {
        9
    };
}

fn value() -> u8 {
    count!('a ::)
}
