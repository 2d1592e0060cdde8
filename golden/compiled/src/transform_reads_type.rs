use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "TransformReadsType", namespaced)]
pub struct TransformReadsTypeSpec {
    a: Names,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[schemars(transform = bound_texts)]
pub struct Names {
    first: String,
    second: Option<String>,
}
fn bound_texts(s: &mut schemars::Schema) {
    if let Some(serde_json::Value::Object(all)) = s.get_mut("properties") {
        for p in all.values_mut() {
            if p["type"] == "string" {
                p.as_object_mut().unwrap().insert("maxLength".into(), 63.into());
            }
        }
    }
}
