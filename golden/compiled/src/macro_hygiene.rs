use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "MacroHygiene", namespaced)]
pub struct MacroHygieneSpec {
    #[serde(default = "default_a")]
    a: u32,
}

fn default_a() -> u32 {
    let n = 3;
    scaled!(n + 1)
}

macro_rules! scaled {
    ($e:expr) => {{
        let n = 10;
        n * $e
    }};
}
use scaled;
