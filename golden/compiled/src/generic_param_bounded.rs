use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "GenericParamBounded", namespaced)]
pub struct GenericParamBoundedSpec {
    a: Role<u32>,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Role<T: Default + Serialize> {
    #[serde(default)]
    config: T,
}
