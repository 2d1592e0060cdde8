use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "FromTwoWidths", namespaced)]
pub struct FromTwoWidthsSpec {
    #[serde(default = "default_a")]
    a: Timeout,
}

fn default_a() -> Timeout {
    30u32.into()
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Timeout {
    millis: u64,
}
impl From<u64> for Timeout {
    fn from(millis: u64) -> Self {
        Timeout { millis }
    }
}
impl From<u32> for Timeout {
    fn from(seconds: u32) -> Self {
        Timeout { millis: seconds as u64 * 1000 }
    }
}
