use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "ZipTakesFirst", namespaced)]
pub struct ZipTakesFirstSpec {
    #[serde(default = "value")]
    a: Vec<u8>,
}

fn value() -> Vec<u8> {
    let mut first = 1..9u8;
    let taken = (&mut first).zip([0, 0]).count();
    vec![taken as u8, first.next().unwrap()]
}
