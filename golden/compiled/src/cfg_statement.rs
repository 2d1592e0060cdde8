use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "CfgStatement", namespaced)]
pub struct CfgStatementSpec {
    #[serde(default = "default_a")]
    a: Vec<u16>,
}

fn default_a() -> Vec<u16> {
    let mut v = vec![443];
    #[cfg(feature = "enterprise")]
    for p in [9000, 9001] {
        v.push(p);
    }
    v
}
