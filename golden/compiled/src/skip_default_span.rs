use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::time::Duration;

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "SkipDefaultSpan", namespaced)]
pub struct SkipDefaultSpanSpec {
    #[serde(default, skip_serializing_if = "is_default")]
    a: Duration,
}

fn is_default<T: Default + PartialEq>(t: &T) -> bool {
    *t == T::default()
}
