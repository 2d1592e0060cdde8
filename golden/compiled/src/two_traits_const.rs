use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "TwoTraitsConst", namespaced)]
pub struct TwoTraitsConstSpec {
    #[serde(default = "default_a")]
    a: u16,
}

fn default_a() -> u16 {
    <Server as Https>::PORT
}

trait Http {
    const PORT: u16;
}
trait Https {
    const PORT: u16;
}
struct Server;
impl Http for Server {
    const PORT: u16 = 80;
}
impl Https for Server {
    const PORT: u16 = 443;
}
