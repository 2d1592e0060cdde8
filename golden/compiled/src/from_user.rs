use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "FromUser", namespaced)]
pub struct FromUserSpec {
    #[serde(default = "default_a")]
    a: Port,
    #[serde(default = "default_b")]
    b: Port,
}

fn default_a() -> Port {
    8080.into()
}

fn default_b() -> Port {
    Port::from(443)
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Port {
    pub number: u16,
    pub protocol: String,
}
impl From<u16> for Port {
    fn from(number: u16) -> Self {
        Self { number, protocol: "TCP".into() }
    }
}
