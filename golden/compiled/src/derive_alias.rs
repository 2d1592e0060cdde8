use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "DeriveAlias", namespaced)]
pub struct DeriveAliasSpec {
    a: Inner,
}

use schemars::JsonSchema as Schema;
use serde::{Deserialize as De, Serialize as Ser};
#[derive(Ser, De, Clone, Debug, Schema)]
#[serde(rename_all = "camelCase")]
pub struct Inner {
    some_key: u8,
}
