use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "TransformReadsConst", namespaced)]
pub struct TransformReadsConstSpec {
    a: Mode,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[schemars(transform = plain)]
pub enum Mode {
    /** Quick. */
    Fast,
    /** Careful. */
    Safe,
}
fn plain(s: &mut schemars::Schema) {
    if let Some(serde_json::Value::Array(all)) = s.remove("oneOf") {
        let names: Vec<serde_json::Value> = all.iter().map(|v| v["const"].clone()).collect();
        s.insert("type".into(), "string".into());
        s.insert("enum".into(), names.into());
    }
}
