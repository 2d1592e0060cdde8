use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "JsonIntoList", namespaced)]
pub struct JsonIntoListSpec {
    #[serde(default = "default_a")]
    a: Vec<Port>,
}

fn default_a() -> Vec<Port> {
    serde_json::from_str(r#"[{"number": 80}]"#).unwrap()
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Port {
    number: u16,
    #[serde(default = "tcp")]
    protocol: String,
}
fn tcp() -> String {
    "TCP".into()
}
