use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "SelectedItems", namespaced)]
pub struct SelectedItemsSpec {
    #[serde(default = "workers")]
    a: u8,
}

cfg_select! {
    windows => { fn workers() -> u8 { 1 } }
    feature = "metrics" => { fn workers() -> u8 { 2 } }
    _ => { fn workers() -> u8 { 3 } }
}
