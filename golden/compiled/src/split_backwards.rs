use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "SplitBackwards", namespaced)]
pub struct SplitBackwardsSpec {
    #[serde(default = "value")]
    a: Vec<String>,
}

fn value() -> Vec<String> {
    "aaa".split("aa").map(String::from).chain("a,b,c".splitn(2, ',').map(String::from)).collect()
}
