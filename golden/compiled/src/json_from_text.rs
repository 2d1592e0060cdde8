use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "JsonFromText", namespaced)]
pub struct JsonFromTextSpec {
    #[serde(default = "default_a")]
    a: Mode,
}

fn default_a() -> Mode {
    serde_json::from_str("\"safe\"").unwrap()
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Fast,
    Safe,
}
impl From<&str> for Mode {
    fn from(s: &str) -> Self {
        if s == "SAFE" { Mode::Safe } else { Mode::Fast }
    }
}
