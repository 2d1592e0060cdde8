use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "TraitUnderStdName", namespaced)]
pub struct TraitUnderStdNameSpec {
    #[serde(default = "value")]
    a: String,
}

fn value() -> String {
    "a-b".split_at(1).0.into()
}
trait Halves {
    fn split_at(&self, at: usize) -> (&str, &str);
}

impl Halves for str {
    fn split_at(&self, _: usize) -> (&str, &str) {
        ("mine", "")
    }
}
