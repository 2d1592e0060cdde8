use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "WrapperDefault", namespaced)]
pub struct WrapperDefaultSpec {
    #[serde(default)]
    a: Wrap<u8>,
    #[serde(default = "default_b")]
    b: Vec<Option<u8>>,
    #[serde(default = "default_c")]
    c: u8,
}

fn default_b() -> Vec<Option<u8>> {
    vec![1.into(), None]
}

fn default_c() -> u8 {
    *Level(3)
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Wrap<T>(T);
impl Default for Wrap<String> {
    fn default() -> Self {
        Wrap("x".into())
    }
}
impl Default for Wrap<u8> {
    fn default() -> Self {
        Wrap(7)
    }
}
struct Level(u8);
impl std::ops::Deref for Level {
    type Target = u8;
    fn deref(&self) -> &u8 {
        &self.0
    }
}
