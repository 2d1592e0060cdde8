use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "OrderOfOperands", namespaced)]
pub struct OrderOfOperandsSpec {
    #[serde(default = "value")]
    a: Vec<u8>,
}

fn value() -> Vec<u8> {
    let mut n = 1;
    let sum = n + {
        n = 5;
        n
    };
    n += {
        n = 7;
        1
    };
    vec![sum, n]
}
