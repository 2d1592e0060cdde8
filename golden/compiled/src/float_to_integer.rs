use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "FloatToInteger", namespaced)]
pub struct FloatToIntegerSpec {
    #[serde(default = "value")]
    a: Vec<u8>,
}

fn value() -> Vec<u8> {
    vec![300.7_f32 as u8, -1.5_f64 as u8, f64::MAX as u8, (0.0_f64 / 0.0) as u8]
}
