use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "AssocDefault", namespaced)]
pub struct AssocDefaultSpec {
    #[serde(default = "AssocDefaultSpec::default_size")]
    a: u8,
    #[serde(default = "Vec::<String>::new")]
    b: Vec<String>,
    #[serde(default = "bool::default")]
    c: bool,
}

impl AssocDefaultSpec {
    const SIZE: u8 = 3;
    fn default_size() -> u8 {
        Self::SIZE
    }
}
