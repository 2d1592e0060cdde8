use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "DeriveByPrelude", namespaced)]
pub struct DeriveByPreludeSpec {
    #[serde(default = "default_a")]
    a: Priority,
}

fn default_a() -> Priority {
    Priority::High
}

mod prelude {
    pub use schemars::JsonSchema_repr as NumberSchema;
    pub use serde_repr::{Deserialize_repr as DeNumber, Serialize_repr as SerNumber};
}
use prelude::*;
#[derive(SerNumber, DeNumber, NumberSchema, Clone, Debug)]
#[repr(u8)]
pub enum Priority {
    Low = 1,
    High = 9,
}
