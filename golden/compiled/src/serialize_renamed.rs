use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "SerializeRenamed", namespaced)]
pub struct SerializeRenamedSpec {
    #[serde(default = "default_a")]
    a: Mode,
}

fn default_a() -> Mode {
    Mode::ReadOnly
}

use serde::Serialize as Write;
#[derive(Deserialize, Clone, Debug, JsonSchema)]
#[schemars(with = "String")]
pub enum Mode {
    ReadOnly,
}
impl Write for Mode {
    fn serialize<S: serde::Serializer>(&self, s: S) -> Result<S::Ok, S::Error> {
        s.serialize_str("ro")
    }
}
