use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "MadeTypeOverGlob", namespaced)]
pub struct MadeTypeOverGlobSpec {
    a: Volume,
}

mod common {
    use super::*;
    #[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
    pub struct Volume {
        pub size: u32,
    }
    #[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
    pub struct Other {
        pub n: u8,
    }
}
use common::*;
shared::string_newtype!(Volume);
