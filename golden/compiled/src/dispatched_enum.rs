use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "DispatchedEnum", namespaced)]
pub struct DispatchedEnumSpec {
    a: Sink,
}

#[enum_dispatch::enum_dispatch]
trait Named {}

#[enum_dispatch::enum_dispatch(Named)]
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub enum Sink {
    Log,
    Other(Queue),
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Log {
    level: u8,
}
impl Named for Log {}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Queue {
    topic: String,
}
impl Named for Queue {}
