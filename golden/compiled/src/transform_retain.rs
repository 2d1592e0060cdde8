use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "TransformRetain", namespaced)]
pub struct TransformRetainSpec {
    #[schemars(transform = only_type)]
    a: u32,
}

fn only_type(s: &mut schemars::Schema) {
    s.ensure_object().retain(|k, _| k == "type");
}
