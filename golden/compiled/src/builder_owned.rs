use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "BuilderOwned", namespaced)]
pub struct BuilderOwnedSpec {
    #[serde(default = "default_a")]
    a: Retry,
}

fn default_a() -> Retry {
    Retry::new().attempts(5).jitter(true)
}

#[derive(Serialize, Deserialize, Clone, Debug, Default, JsonSchema)]
pub struct Retry {
    attempts: u32,
    jitter: bool,
}
impl Retry {
    fn new() -> Self {
        Self::default()
    }
    fn attempts(mut self, n: u32) -> Self {
        self.attempts = n;
        self
    }
    fn jitter(self, jitter: bool) -> Self {
        Self { jitter, ..self }
    }
}
