use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "GlobOfDownloadedCrate", namespaced)]
pub struct GlobOfDownloadedCrateSpec {
    #[serde(default = "value")]
    a: u8,
}

use regex::bytes::*;
use serde_yaml::*;

fn value() -> u8 {
    let found: Result<u8> = Ok(3);
    found.unwrap_or(4)
}
