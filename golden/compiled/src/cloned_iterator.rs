use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "ClonedIterator", namespaced)]
pub struct ClonedIteratorSpec {
    #[serde(default = "value")]
    a: Vec<u8>,
}

fn value() -> Vec<u8> {
    let mut first = 1..4u8;
    first.next();
    let second = first.clone();
    first.chain(second).collect()
}
