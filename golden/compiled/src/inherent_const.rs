use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "InherentConst", namespaced)]
pub struct InherentConstSpec {
    #[serde(default = "default_a")]
    a: u32,
}

fn default_a() -> u32 {
    Pool::SIZE
}

trait Sized32 {
    const SIZE: u32;
}
struct Pool;
impl Sized32 for Pool {
    const SIZE: u32 = 4;
}
impl Pool {
    const SIZE: u32 = 16;
}
