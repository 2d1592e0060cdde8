//! Validation attributes.
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const MAX_NAME: u64 = 63;
const DNS_LABEL: &str = "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$";

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "agree.example.com", version = "v1", kind = "Limit", namespaced)]
pub struct LimitSpec {
    #[schemars(range(min = 1, max = 10))]
    pub replicas: u8,
    #[schemars(range(min = -0.5, max = 1.5))]
    pub ratio: f64,
    #[schemars(range(min = 1))]
    pub maybe: Option<i32>,
    #[schemars(length(min = 1, max = MAX_NAME), regex(pattern = DNS_LABEL))]
    pub name: String,
    #[schemars(length(equal = 2))]
    pub country: Option<String>,
    #[schemars(pattern(r"^\d+s$"))]
    pub interval: String,
    #[schemars(length(min = 1, max = 8), inner(length(max = 253)))]
    pub hosts: Vec<String>,
    #[schemars(length(max = 4))]
    pub map: BTreeMap<String, String>,
    #[schemars(required)]
    pub needed: Option<String>,
    #[schemars(email)]
    pub contact: String,
    #[schemars(url)]
    pub home: String,
    #[schemars(contains(pattern = "a.b"))]
    pub contains: String,
    #[validate(range(min = 2), length(max = 3))]
    pub by_validator: i64,
    #[garde(length(min = 3))]
    pub by_garde: String,
}
