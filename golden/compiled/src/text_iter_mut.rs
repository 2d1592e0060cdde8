use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "TextIterMut", namespaced)]
pub struct TextIterMutSpec {
    #[serde(default = "default_a")]
    a: Vec<String>,
}

fn default_a() -> Vec<String> {
    let mut v = vec!["a".to_string(), "b".to_string()];
    for h in v.iter_mut() {
        h.push_str(".example.com");
    }
    v
}
