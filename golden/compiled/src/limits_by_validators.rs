use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "LimitsByValidators", namespaced)]
pub struct LimitsByValidatorsSpec {
    #[validate(range(min = 1, max = 9))]
    a: u8,
    #[validate(url)]
    b: String,
    #[garde(length(chars, min = 2))]
    c: String,
    #[garde(inner(length(min = 1)))]
    d: Vec<String>,
    #[validate(required)]
    e: Option<u8>,
    #[garde(pattern("^a"))]
    f: String,
    #[validate(contains(pattern = "x"))]
    g: String,
    #[validate(range(exclusive_min = 0.0))]
    h: f64,
    #[garde(range(equal = 3))]
    i: u8,
    #[validate(ip)]
    j: String,
    #[garde(required)]
    k: Option<u8>,
}
