use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "DebugOfText", namespaced)]
pub struct DebugOfTextSpec {
    #[serde(default = "value")]
    a: String,
}

fn value() -> String {
    format!("{:?} {:?} {:>5?} {:#?}", "it's\u{7f}", '"', Some(1), (1, "a"))
}
