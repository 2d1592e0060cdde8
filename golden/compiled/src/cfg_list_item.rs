use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "CfgListItem", namespaced)]
pub struct CfgListItemSpec {
    #[serde(default = "default_a")]
    a: Vec<String>,
}

fn default_a() -> Vec<String> {
    vec![
        "core".to_string(),
        #[cfg(feature = "enterprise")]
        "audit".to_string(),
    ]
}
