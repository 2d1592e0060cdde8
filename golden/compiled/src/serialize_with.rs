use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "SerializeWith", namespaced)]
pub struct SerializeWithSpec {
    #[serde(default = "ttl", serialize_with = "secs")]
    #[schemars(with = "String")]
    a: u64,
}

fn ttl() -> u64 {
    60
}
fn secs<S: serde::Serializer>(v: &u64, s: S) -> Result<S::Ok, S::Error> {
    s.serialize_str(&format!("{v}s"))
}
