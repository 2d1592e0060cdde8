use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "DerivativeDefaults", namespaced)]
pub struct DerivativeDefaultsSpec {
    #[serde(default)]
    a: Opts,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema, derivative::Derivative)]
#[derivative(Default)]
pub struct Opts {
    #[derivative(Default(value = "true"))]
    x: bool,
}
