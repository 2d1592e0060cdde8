use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[serde_inline_default]
#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "AttrMacroGlob", namespaced)]
pub struct AttrMacroGlobSpec {
    #[serde_inline_default(3)]
    a: u32,
}

mod prelude {
    pub use serde_inline_default::serde_inline_default;
}
use prelude::*;
