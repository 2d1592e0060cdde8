use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "MacroIfOperand", namespaced)]
pub struct MacroIfOperandSpec {
    #[serde(default = "default_a")]
    a: u32,
}

fn default_a() -> u32 {
    twice!(if LARGE { 8 } else { 4 })
}

const LARGE: bool = true;
macro_rules! twice {
    ($e:expr) => {
        $e * 2
    };
}
use twice;
