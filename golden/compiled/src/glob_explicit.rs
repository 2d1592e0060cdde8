use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "GlobExplicit", namespaced)]
pub struct GlobExplicitSpec {
    a: Probe,
    b: Volume,
    c: Option<Sysctl>,
}

use self::own::Volume;
use k8s_openapi::api::core::v1::*;
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Probe {
    path: String,
}
mod own {
    use super::*;
    #[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
    pub struct Volume {
        size: u32,
    }
}
