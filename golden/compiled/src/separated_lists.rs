use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[serde_with::serde_as]
#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "SeparatedLists", namespaced)]
pub struct SeparatedListsSpec {
    #[serde_as(as = "StringWithSeparator<CommaSeparator, u8>")]
    #[serde(default = "value")]
    a: Vec<u8>,
    #[serde_as(as = "StringWithSeparator<SpaceSeparator, u8>")]
    #[serde(default = "value")]
    b: Vec<u8>,
}

use serde_with::StringWithSeparator;
use serde_with::formats::{CommaSeparator, SpaceSeparator};

fn value() -> Vec<u8> {
    vec![1, 2]
}
