use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "OrderOfFields", namespaced)]
pub struct OrderOfFieldsSpec {
    #[serde(default = "value")]
    a: Vec<u8>,
}

fn value() -> Vec<u8> {
    let mut n = 0;
    let mut next = || {
        n += 1;
        n
    };
    let pair = Pair { b: next(), a: next() };
    vec![pair.a, pair.b]
}

struct Pair {
    a: u8,
    b: u8,
}
