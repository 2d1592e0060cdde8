//! `#[serde(default)]` through hand-written `Default`.
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "agree.example.com", version = "v1", kind = "ManualDefault", namespaced)]
pub struct ManualDefaultSpec {
    #[serde(default)]
    pub pool: Pool,
    #[serde(default)]
    pub strategy: Strategy,
    #[serde(default)]
    pub port: Port,
    pub retry: Retry,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Pool {
    pub max_size: u32,
    pub name: String,
    pub idle_seconds: Option<u64>,
    pub strategy: Strategy,
}

impl Default for Pool {
    fn default() -> Self {
        Self {
            max_size: 10,
            name: "main".into(),
            idle_seconds: Some(5 * 60),
            strategy: Default::default(),
        }
    }
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub enum Strategy {
    Recreate,
    RollingUpdate,
}

impl Default for Strategy {
    fn default() -> Self {
        Self::RollingUpdate
    }
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Port(pub u16);

impl Default for Port {
    fn default() -> Self {
        Port(8080)
    }
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(default = "Retry::standard")]
pub struct Retry {
    pub attempts: u8,
    pub factor: f64,
}

impl Retry {
    fn standard() -> Self {
        Retry { attempts: 3, factor: 1.5 }
    }
}
