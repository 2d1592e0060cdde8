use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "OrderByDiscriminant", namespaced)]
pub struct OrderByDiscriminantSpec {
    #[serde(default = "value")]
    a: bool,
}

fn value() -> bool {
    Level::Low < Level::High
}
#[derive(PartialEq, PartialOrd)]
enum Level {
    Low = 9,
    High = 1,
}
