use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "TraitUnderStdConstant", namespaced)]
pub struct TraitUnderStdConstantSpec {
    #[serde(default = "value")]
    a: u32,
}

fn value() -> u32 {
    u16::BITS
}
trait Width {
    const BITS: u32;
}

impl Width for u16 {
    const BITS: u32 = 7;
}
