use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "LowerCaseConstant", namespaced)]
pub struct LowerCaseConstantSpec {
    #[serde(default = "value")]
    a: u8,
}

fn value() -> u8 {
    match 3 {
        usual => 1,
        _ => 2,
    }
}

mod names {
    pub const usual: u8 = 4;
}
use names::usual;
