use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[serde_with::apply(Vec<String> => #[serde(default)], Option => #[serde(rename = "remark")])]
#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "AppliedAttributes", namespaced)]
pub struct AppliedAttributesSpec {
    name: String,
    aliases: Vec<String>,
    ports: Vec<u16>,
    #[serde_with(skip_apply)]
    hosts: Vec<String>,
    note: Option<String>,
}
