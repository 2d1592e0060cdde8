use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "MapNumberKeys", namespaced)]
pub struct MapNumberKeysSpec {
    #[serde(default = "default_a")]
    a: Vec<String>,
}

fn default_a() -> Vec<String> {
    BTreeMap::from([(80u16, "http"), (443, "https"), (1025, "smtp")])
        .values()
        .map(|s| s.to_string())
        .collect()
}
