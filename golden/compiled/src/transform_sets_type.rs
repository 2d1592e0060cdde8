use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "TransformSetsType", namespaced)]
pub struct TransformSetsTypeSpec {
    #[schemars(transform = as_text)]
    a: Option<u64>,
}

fn as_text(s: &mut schemars::Schema) {
    s.insert("type".into(), "string".into());
    s.remove("format");
    s.remove("minimum");
}
