use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "TextKeepsKeyOrder", namespaced)]
pub struct TextKeepsKeyOrderSpec {
    #[serde(default = "value")]
    a: Vec<String>,
}

fn value() -> Vec<String> {
    let map: indexmap::IndexMap<String, u8> = serde_json::from_str(r#"{"z": 1, "a": 2}"#).unwrap();
    map.into_keys().collect()
}
