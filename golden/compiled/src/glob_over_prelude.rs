use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "GlobOverPrelude", namespaced)]
pub struct GlobOverPreludeSpec {
    a: String,
}

use shared::bounded::*;
