use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "DerefNumber", namespaced)]
pub struct DerefNumberSpec {
    #[serde(default = "default_a")]
    a: u32,
}

fn default_a() -> u32 {
    *Port::WEB
}

pub struct Port {
    number: u32,
}
impl Port {
    const WEB: Port = Port { number: 80 };
}
impl std::ops::Deref for Port {
    type Target = u32;
    fn deref(&self) -> &u32 {
        &self.number
    }
}
