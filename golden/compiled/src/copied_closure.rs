use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "CopiedClosure", namespaced)]
pub struct CopiedClosureSpec {
    #[serde(default = "value")]
    a: Vec<u8>,
}

fn value() -> Vec<u8> {
    let mut count = 0u8;
    let mut next = move || {
        count += 1;
        count
    };
    next();
    let mut copy = next;
    copy();
    vec![next(), copy()]
}
