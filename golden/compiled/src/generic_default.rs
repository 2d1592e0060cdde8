use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "GenericDefault", namespaced)]
pub struct GenericDefaultSpec {
    #[serde(default)]
    a: Role<Web>,
    #[serde(default)]
    b: Role<u32>,
}

#[derive(Serialize, Deserialize, Clone, Debug, Default, JsonSchema)]
pub struct Role<T: Default> {
    #[serde(default)]
    config: T,
    replicas: u8,
}
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Web {
    port: u16,
}
impl Default for Web {
    fn default() -> Self {
        Web { port: 80 }
    }
}
