use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "PaddedOwnDisplay", namespaced)]
pub struct PaddedOwnDisplaySpec {
    #[serde(default = "value")]
    a: String,
}

fn value() -> String {
    format!("[{:>6}] [{:>6}]", Plain, Handed(3))
}

struct Plain;
struct Handed(u8);

impl std::fmt::Display for Plain {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}", 1)
    }
}
impl std::fmt::Display for Handed {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}
