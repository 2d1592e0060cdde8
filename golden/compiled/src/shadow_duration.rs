use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "ShadowDuration", namespaced)]
pub struct ShadowDurationSpec {
    a: Duration,
    b: Option<Value>,
    c: Vec<Condition>,
    d: Option<Result>,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Duration(pub String);
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Value {
    literal: String,
}
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Condition {
    ok: bool,
}
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub enum Result {
    Pass,
    Fail,
}
