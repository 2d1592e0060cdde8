use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "OwnEquality", namespaced)]
pub struct OwnEqualitySpec {
    #[serde(default = "upper", skip_serializing_if = "is_tcp")]
    a: Protocol,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Protocol(String);
impl PartialEq for Protocol {
    fn eq(&self, o: &Self) -> bool {
        self.0.to_lowercase() == o.0.to_lowercase()
    }
}
fn upper() -> Protocol {
    Protocol("TCP".into())
}
fn is_tcp(p: &Protocol) -> bool {
    *p == Protocol("tcp".into())
}
