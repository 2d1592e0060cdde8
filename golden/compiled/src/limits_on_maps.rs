use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "LimitsOnMaps", namespaced)]
pub struct LimitsOnMapsSpec {
    #[schemars(length(min = 1, max = 8))]
    a: BTreeMap<String, String>,
    #[schemars(inner(length(max = 8)))]
    b: Option<Vec<String>>,
    #[schemars(inner(range(min = 1)))]
    c: BTreeMap<String, u32>,
    #[schemars(length(equal = 2))]
    d: Option<Name>,
    #[schemars(contains(pattern = "a.b-c"))]
    e: String,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Name(String);
