use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "FromTwoNumbers", namespaced)]
pub struct FromTwoNumbersSpec {
    #[serde(default = "default_a")]
    a: Limit,
}

fn default_a() -> Limit {
    Limit::from(4096u64)
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Limit {
    Percent(u8),
    Bytes(u64),
}
impl From<u8> for Limit {
    fn from(n: u8) -> Self {
        Limit::Percent(n)
    }
}
impl From<u64> for Limit {
    fn from(n: u64) -> Self {
        Limit::Bytes(n)
    }
}
