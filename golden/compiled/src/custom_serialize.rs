use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "CustomSerialize", namespaced)]
pub struct CustomSerializeSpec {
    #[serde(default = "default_a")]
    a: Percent,
}

fn default_a() -> Percent {
    Percent(50)
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[schemars(with = "String")]
pub struct Percent(u8);
impl Serialize for Percent {
    fn serialize<S: serde::Serializer>(&self, s: S) -> Result<S::Ok, S::Error> {
        s.serialize_str(&format!("{}%", self.0))
    }
}
