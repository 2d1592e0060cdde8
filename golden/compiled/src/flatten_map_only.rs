use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "FlattenMapOnly", namespaced)]
pub struct FlattenMapOnlySpec {
    a: Open,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Open {
    #[serde(flatten)]
    rest: BTreeMap<String, String>,
}
