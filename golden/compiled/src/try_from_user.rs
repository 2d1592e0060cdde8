use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "TryFromUser", namespaced)]
pub struct TryFromUserSpec {
    #[serde(default = "default_a")]
    a: Name,
}

fn default_a() -> Name {
    "Web".try_into().unwrap()
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Name(String);
impl From<String> for Name {
    fn from(s: String) -> Self {
        Name(s)
    }
}
impl TryFrom<&str> for Name {
    type Error = ();
    fn try_from(s: &str) -> Result<Self, ()> {
        Ok(Name(s.to_lowercase()))
    }
}
