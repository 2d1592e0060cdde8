use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "RemoteDefault", namespaced)]
pub struct RemoteDefaultSpec {
    #[serde(with = "SpanDef", default)]
    a: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Span {
    pub low_end: u8,
}
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(remote = "Span", rename_all = "camelCase")]
pub struct SpanDef {
    low_end: u8,
}
